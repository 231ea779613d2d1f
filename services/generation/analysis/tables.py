"""The fact table of a series, which evaluates expressions at each row that a text may be about."""

from bisect import bisect
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import accumulate, chain, repeat
from typing import Any

from ...languages import Language
from ...languages.compass import POINTS, bearing, turn
from ...readers.items import Series, members
from ..tokens import tokenize
from .dates import find_dates
from .facts import COLUMN, CONSTANT, Fact
from .functions import AGGREGATES, DISCOURSE, LOGIC, ROW_FUNCTIONS, SCALARS, moment_of, round_off

MAX_ROWS = 48
"""In a longer series, a clause can only be about the `key_rows`. Aggregates use every row."""
MAX_EXTREME_COLUMNS = 24
"""The most columns whose extremes become key rows."""

Said = Mapping[str, int]
"""What a text has said so far: for each column, the table's row at which it was last stated."""

NOTHING: Said = {}

_INAPPLICABLE = TypeError, ValueError, IndexError, ArithmeticError, AttributeError


class FactTable:
    """The values of facts at some rows of a series. Each fact is evaluated once."""

    def __init__(self, series: Series, language: Language, rows: Sequence[int]) -> None:
        """`rows` are the indices of the series' rows that the table has."""
        self.series, self.language, self.rows = series, language, rows
        self._indices = {column.name: index for index, column in enumerate(series.columns)}
        self.is_ordered = any(column.kind in ("time", "step") for column in series.columns)
        self._directions = {column.name for column in series.columns if column.kind == "direction"}
        self._cache: dict[Any, Sequence[Any]] = {}

    def __len__(self) -> int:
        return len(self.rows)

    def values(self, fact: Fact, said: Said = NOTHING) -> Sequence[Any]:
        """The fact's value at each row."""
        key: object = fact
        if fact.by_discourse:
            columns = fact.columns
            key = (
                (fact, bool(said), said.get(columns[0]))
                if len(columns) == 1
                else (fact, bool(said), *map(said.get, columns))
            )
        if (found := self._cache.get(key)) is None:
            found = self._cache[key] = self._evaluate(fact, said)
        return found

    def holds(self, conditions: Iterable[Fact], row: int, said: Said = NOTHING) -> bool:
        """Whether all the conditions hold at a row."""
        cached = self._cache.get
        for fact in conditions:  # noqa: SIM110 (a generator takes twice as long)
            if not (cached(fact) or self.values(fact, said))[row]:
                return False
        return True

    def differences(
        self, column: str, olds: Iterable[Any], news: Iterable[Any]
    ) -> list[float | None]:
        """The `difference` between each old value and its new one."""
        is_direction = column in self._directions
        return list(map(difference, olds, news, repeat(is_direction), repeat(self.language)))

    def difference(self, column: str, old: Any, new: Any) -> float | None:
        """The `difference` between two values of a column."""
        return difference(old, new, column in self._directions, self.language)

    def cell(self, column: str, row: int) -> Any:
        """A column's cell at a row of the table."""
        return self.series.rows[self.rows[row]][self._indices[column]]

    def source(self, fact: Fact, row: int) -> int:
        """The index of the series' row that a fact's value comes from. For a sum, it is 0."""
        if fact.operator in ("min", "max", "first", "last") and not fact.operands[0].by_discourse:
            cells, value = list(self._whole.values(fact.operands[0])), self.values(fact)[row]
            for kept in map(self._whole.values, fact.operands[1:]):
                cells = [cell if holds else None for cell, holds in zip(cells, kept, strict=True)]
            if fact.operator == "last" and value in cells:
                return len(cells) - 1 - cells[::-1].index(value)
            return cells.index(value) if value in cells else 0
        return self.rows[row] if fact.by_row else 0

    def _evaluate(self, fact: Fact, said: Said) -> Sequence[Any]:
        operator, count = fact.operator, len(self.rows)
        if operator == COLUMN:
            index, rows = self._indices[fact.value], self.series.rows
            cells = [rows[row][index] for row in self.rows]
            if self.series.columns[index].kind == "list":
                return [members(cell) or None if isinstance(cell, str) else None for cell in cells]
            return cells
        if operator == CONSTANT:
            return [fact.value] * count
        if operator in AGGREGATES:
            return [_safely(AGGREGATES[operator], self._gathered(*fact.operands))] * count
        if operator in ROW_FUNCTIONS or operator in DISCOURSE:
            return self._in_context(fact, said)
        if fact.is_membership:
            held = self._gathered(fact.operands[1])
            found = self.values(fact.operands[0], said)
            return [(value in held) == (operator == "in") for value in found]
        columns = [self.values(operand, said) for operand in fact.operands]
        if operator in LOGIC:
            return list(map(LOGIC[operator], *columns, strict=True))
        function = SCALARS.get(operator) or getattr(self, f"_{operator}")
        if not fact.by_row:
            return _mapped(function, [column[:1] for column in columns]) * count
        return _mapped(function, columns)

    def _in_context(self, fact: Fact, said: Said) -> Sequence[Any]:
        """Evaluate a function that depends on the other rows or on the text so far."""
        column = fact.columns[0] if fact.columns else ""
        if fact.operator == "said":
            return [column in said if column else bool(said)] * len(self)
        if fact.operator == "position":
            return [round_off(row / max(len(self.series.rows) - 1, 1)) for row in self.rows]
        values = self.values(fact.operands[0])
        if fact.operator == "change":
            old = values[said[column]] if column in said else None
            return self.differences(column, repeat(old), values)
        everywhere = self._whole.values(fact.operands[0])
        if fact.operator == "next":
            return [[*everywhere[row + 1 : row + 2], None][0] for row in self.rows]
        if fact.operator == "step":
            latest = [None, *accumulate(everywhere, lambda old, new: old if new is None else new)]
            olds = [latest[row] for row in self.rows]
            return self.differences(column, olds, values)
        numbers = sorted(value for value in everywhere if isinstance(value, float))
        return [
            float(1 + len(numbers) - bisect(numbers, value)) if isinstance(value, float) else None
            for value in values
        ]

    def _gathered(self, fact: Fact, condition: Fact | None = None) -> list[Any]:
        """The values of every row, without gaps, and with the members of lists one by one."""
        values = self._whole.values(fact)
        if condition:
            kept = self._whole.values(condition)
            values = [value for value, holds in zip(values, kept, strict=True) if holds]
        if tuple in map(type, values):
            values = [*chain.from_iterable(v if isinstance(v, tuple) else (v,) for v in values)]
        return [value for value in values if value is not None]

    @property
    def _whole(self) -> FactTable:
        """The table of all the series' rows."""
        return self if len(self.rows) == len(self.series.rows) else self._unabridged

    @cached_property
    def _unabridged(self) -> FactTable:
        return FactTable(self.series, self.language, range(len(self.series.rows)))

    def _plural(self, number: float) -> str:
        return self.language.plural_category(abs(number))

    def _weekday_name(self, cell: str) -> str | None:
        return self._date(cell) and self.language.weekdays()[moment_of(cell).weekday()]

    def _month_name(self, cell: str) -> str | None:
        months = self.language.months(context="stand-alone")
        return self._date(cell) and months[moment_of(cell).month - 1]

    def _date(self, cell: str) -> str | None:
        """The day of a time cell, or of a text that is a whole date in words, in ISO 8601."""
        with suppress(ValueError, IndexError):
            moment = moment_of(cell)
            return moment.date().isoformat() if moment.year > 1 else None
        tokens = tokenize(cell)
        whole = (d for d in find_dates(tokens, self.language) if d.end - d.start == len(tokens))
        return next((date.iso for date in whole), None)


def difference(old: Any, new: Any, is_direction: bool, language: Language) -> float | None:
    """The change from one value to another: degrees clockwise for directions, and 0 or 1 for
    categories. None if either is missing or is a variable direction."""
    if isinstance(old, float) and isinstance(new, float):
        return turn(old, new) if is_direction else round_off(new - old)
    if old is None or new is None or is_direction:
        return None
    return 0.0 if old == new else _label_difference(str(old), str(new), language)


@lru_cache(1 << 12)
def _label_difference(old: str, new: str, language: Language) -> float | None:
    # Ranges of points, such as S-SW, are read as categories, but they turn as directions do.
    for points in (language.points, *POINTS.values()):
        start, end = bearing(old, points), bearing(new, points)
        if start is not None and end is not None:
            return turn(start, end)
    return None if _is_point(old) != _is_point(new) else 1.0


def key_rows(series: Series, preferred: Sequence[str] = ()) -> Sequence[int]:
    """The rows that a clause can be about: both ends, each number's extremes, and some between."""
    count = len(series.rows)
    if count <= MAX_ROWS:
        return range(count)
    numeric = [index for index, column in enumerate(series.columns) if column.kind == "number"]
    rows = set()
    for index in sorted(numeric, key=lambda i: series.columns[i].name not in preferred)[
        :MAX_EXTREME_COLUMNS
    ]:
        cells = [row[index] for row in series.rows]
        if numbers := [cell for cell in cells if cell is not None]:
            rows |= {cells.index(min(numbers)), cells.index(max(numbers))}
    spaced = max(MAX_ROWS - len(rows), MAX_ROWS // 4)
    return sorted(rows | {step * (count - 1) // (spaced - 1) for step in range(spaced)})


def _is_point(label: Any) -> bool:
    return any(bearing(str(label), points) is not None for points in POINTS.values())


def _mapped(function: Callable[..., Any], columns: Sequence[Sequence[Any]]) -> list[Any]:
    """The function of each row's arguments, or None where one is a gap or it does not apply."""
    for column in columns:
        if None in column:
            break
    else:
        try:
            return list(map(function, *columns, strict=True))
        except _INAPPLICABLE:
            pass
    return [None if None in row else _safely(function, *row) for row in zip(*columns, strict=True)]


def _safely(function: Callable[..., Any], *arguments: Any) -> Any:
    """The function's result, or None where it does not apply, as to a zero divisor or to text."""
    try:
        return function(*arguments)
    except _INAPPLICABLE:
        return None
