"""The operators and functions of the expression language.

A gap in the data is None. Whatever is computed from a gap is None too, which counts as false.
"""

import operator
from collections.abc import Callable, Sequence
from datetime import datetime, time
from functools import lru_cache
from math import floor, fsum
from statistics import median
from typing import Any

from ...languages.compass import POINT, POINTS


@lru_cache(1 << 14)
def moment_of(cell: str) -> datetime:
    """A time cell as a naive datetime on its own clock. A time with no date falls in the year 1."""
    if cell[2] == ":":
        return datetime.combine(datetime.min, time.fromisoformat(cell))
    return datetime.fromisoformat(cell).replace(tzinfo=None)


def round_off(number: float) -> float:
    """The number rounded to 12 significant digits, so that 0.1 + 0.2 equals 0.3."""
    if number % 1 == 0 and -1e12 < number < 1e12:
        return float(number)  # Most data is whole numbers, and formatting is slow.
    return float(f"{number:.12g}")


def nearest(number: float) -> int:
    """The nearest integer, with halves rounded away from zero as people round them."""
    return floor(abs(number) + 0.5 + 1e-9) * (1 if number >= 0 else -1)


def _hour(cell: str) -> float:
    moment = moment_of(cell)
    return moment.hour + moment.minute / 60


def _within(value: float, low: float, high: float) -> bool:
    return low <= value <= high if low <= high else value >= low or value <= high


def _point(value: float | str) -> str:
    return value if isinstance(value, str) else POINTS["en"][round(value / POINT) % 16]


def _arithmetic(function: Callable[[float, float], float]) -> Callable[[float, float], float]:
    # The unary plus refuses text, which + and * would join and repeat.
    return lambda left, right: round_off(function(+left, +right))


SCALARS: dict[str, Callable[..., Any]] = {
    "+": _arithmetic(operator.add),
    "-": _arithmetic(operator.sub),
    "*": _arithmetic(operator.mul),
    "/": _arithmetic(operator.truediv),
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "in": lambda value, options: value in options,
    "not in": lambda value, options: value not in options,
    "abs": abs,
    "round": lambda number: float(nearest(number)),
    "within": _within,
    "point": _point,
    "hour": _hour,
    "weekday": lambda cell: float(moment_of(cell).isoweekday()),
    "day": lambda cell: float(moment_of(cell).day),
    "month": lambda cell: float(moment_of(cell).month),
    "year": lambda cell: float(moment_of(cell).year),
}
"""Functions of values at one row."""

LOGIC: dict[str, Callable[..., bool]] = {
    "and": lambda *values: all(values),
    "or": lambda *values: any(values),
    "not": operator.not_,
    "given": lambda value: value is not None,
}
"""Functions of values at one row that also accept gaps."""

AGGREGATES: dict[str, Callable[[Sequence[Any]], Any]] = {
    "min": min,
    "max": max,
    "sum": lambda values: round_off(fsum(values)) if values else None,
    "mean": lambda values: round_off(fsum(values) / len(values)),
    "median": lambda values: round_off(median(values)),
    "spread": lambda values: round_off(max(values) - min(values)),
    "first": lambda values: values[0],
    "last": lambda values: values[-1],
    "count": lambda values: float(sum(value is not False for value in values)),
    "any": any,
    "all": lambda values: bool(values) and all(values),
}
"""Functions of all rows' values other than gaps. A second argument selects the rows."""

ROW_FUNCTIONS = ("rank", "step", "next", "position")
"""Functions of a row among the others. `FactTable` computes these and the two groups below."""
DISCOURSE = ("change", "said")
LINGUISTIC = ("plural", "weekday_name", "month_name", "date")

ARITIES: dict[str, tuple[int, ...]] = {
    **{name: (1,) for name in (*SCALARS, *ROW_FUNCTIONS, *LINGUISTIC) if name.isidentifier()},
    **dict.fromkeys(AGGREGATES, (1, 2)),
    "given": (1,),
    "within": (3,),
    "position": (0,),
    "change": (1,),
    "said": (0, 1),
}
del ARITIES["in"]
