"""A cell to its value, by its column's kind and the way that the column is written."""

import re
import shlex
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, get_args
from zoneinfo import ZoneInfo

from ..items import Column, Value
from .findings import Ambiguous, Unreadable, counted, quoted
from .series.directions import read_direction
from .series.numbers import parse_number, read_number
from .series.times import read_time, written
from .settings import DateOrder, Decimal
from .strings import Cell, as_cell

GAPS = frozenset(
    {"", "-", "–", "—", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "\\N"}
)
_MORE_GAPS = frozenset({gap.lower() for gap in GAPS} | {"none", "nat", "n.a.", "?", ".", "--"})
_TRUTHS: dict[Cell, str] = {"True": "true", "TRUE": "true", "False": "false", "FALSE": "false"}
"""Each program has its own letter case for them."""
_SENTINEL = re.compile(r"-(9{3,}([.,][09]+)?|99[.,]9+)")


def type_flag(name: str, kind: str) -> str:
    return f"--type {shlex.quote(f'{name}={kind}')}"


def is_gap(cell: Cell) -> bool:
    """In any column but a category, where `none` and `na` may be values."""
    return isinstance(cell, str) and cell.lower() in _MORE_GAPS


def is_sentinel(cell: Cell) -> bool:
    return bool(_SENTINEL.fullmatch(str(cell)))


@dataclass(frozen=True)
class Notation:
    """A column, and what one of its cells alone may not tell."""

    column: Column
    decimal: Decimal | None = None
    regional: bool = False
    unit: str | None = None
    """The only unit that its numbers may carry, if that is known."""
    orders: tuple[DateOrder, ...] = get_args(DateOrder)
    zone: ZoneInfo | None = None
    inferred: bool = False
    """Its kind is a guess, which a bad cell may prove wrong."""
    wary: bool = False
    """Of numbers such as -999, which may be gaps."""

    def read(self, cell: Cell) -> Value:
        if self.column.kind in ("category", "list"):
            return None if cell in GAPS else _TRUTHS.get(cell, str(cell))
        if is_gap(cell):
            return None
        try:
            return self._read(cell)
        except Unreadable as error:
            cause = f"in column {quoted(self.column.name)}, {error}"
            if self.inferred and not isinstance(error, Ambiguous):
                cause += f"; mend it, or pass {type_flag(self.column.name, 'category')}"
            raise Unreadable(cause) from None

    def reader(self) -> Callable[[Cell], Value]:
        """`read`, for the many cells of a table, where most values recur."""
        return lru_cache(maxsize=2048)(self.read)

    def _read(self, cell: Cell) -> Value:
        if self.column.kind == "time":
            return written(read_time(cell, self.orders, self.zone))
        if self.wary and is_sentinel(cell):
            raise Ambiguous(
                f"{cell} may stand for a gap; pass --missing={cell} if it does, "
                f"or {type_flag(self.column.name, 'number')} if not"
            )
        if self.column.kind == "direction":
            return read_direction(cell, self.column.compass)
        if self.unit and (number := parse_number(cell)) and number.unit not in ("", self.unit):
            raise Unreadable(f"{quoted(cell)} is not in {self.unit}, as the others are")
        return read_number(cell, self.decimal, regional=self.regional)


def read_ratings(value: Any, count: int, decimal: Decimal | None) -> list[float | None]:
    """A rating for each of a row's texts, from a list of as many or from one for all."""
    if isinstance(value, str) and value.startswith("[") and value.endswith("]"):
        value = value[1:-1].split(",")
    cells = list(map(as_cell, value)) if isinstance(value, list) else [as_cell(value)] * count
    if len(cells) != count:
        raise Unreadable(f"has {counted(len(cells), 'rating')} for {counted(count, 'text')}")
    try:
        return [None if is_gap(cell) else read_number(cell, decimal) for cell in cells]
    except Unreadable as error:
        raise Unreadable(f"the rating {error}") from None
