"""Conversion of table cells to typed values, by the kind and format of their column."""

import math
import shlex
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import get_args
from zoneinfo import ZoneInfo

from .diagnostics import AmbiguityError, ReadError, quoted
from .items import Column, Value
from .series.directions import read_direction
from .series.numbers import parse_number, read_number, without_unit
from .series.periods import Period, ordinal, period_of, read_period
from .series.times import iso_format, parse_time, read_time
from .settings import DateOrder, Decimal
from .strings import Cell, as_cell

GAPS = frozenset(
    {"", "-", "–", "—", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "\\N"}
)
"""The spellings of a missing value in any column."""
_MORE_GAPS = frozenset({gap.lower() for gap in GAPS} | {"none", "nat", "n.a.", "?", ".", "--"})
_BOOLEANS: dict[Cell, str] = {"True": "true", "TRUE": "true", "False": "false", "FALSE": "false"}
"""Booleans in one spelling, since programs differ in their letter case."""
_LONGEST_VALUE = 64
_LONGEST_CODE = 12


def option_for(option: str, column: str, value: object) -> str:
    """A command-line option for one column, quoted for a shell: --type 'wind dir=number'."""
    return f"{option} {shlex.quote(f'{column}={value}')}"


def is_gap(cell: Cell) -> bool:
    """Whether a cell is a missing value, outside a category, where `none` may be a value."""
    return isinstance(cell, str) and cell.lower() in _MORE_GAPS


def is_value(cell: Cell) -> bool:
    """Whether a cell is a number or a time, and so is unlikely to be a name."""
    if not any(map(str.isdigit, str(cell)[:_LONGEST_VALUE])):
        return False
    return bool(parse_number(cell) or parse_time(cell) or period_of([cell], loose=False)[1])


@dataclass(frozen=True)
class ColumnFormat:
    """How a column's cells are written, such as their decimal mark, unit and date order."""

    column: Column
    decimal: Decimal | None = None
    regional: bool = False
    """Whether regional settings shaped the file, so that 1.234 may be over a thousand."""
    unit: str | None = None
    """The only unit that its numbers may carry, if that is known."""
    scale: float | None = None
    period: Period | None = None
    """The length of the periods, such as a month, if the column has periods in place of dates."""
    orders: tuple[DateOrder, ...] = get_args(DateOrder)
    zone: ZoneInfo | None = None
    inferred: bool = False
    """Whether the column's kind was inferred, so that a bad cell may mean that it is wrong."""
    is_code: Callable[[float], bool] | None = None
    """Tests whether a number, such as -999, may be a code for a missing value."""

    def read(self, cell: Cell) -> Value:
        """The cell's value, or None for a gap. Raises ReadError if it does not fit the column."""
        if self.column.kind in ("category", "list"):
            return None if cell in GAPS else _BOOLEANS.get(cell, str(cell))
        if is_gap(cell):
            return None
        try:
            return self._read(cell)
        except ReadError as error:
            cause = f"in column {quoted(self.column.name)}, {error}"
            if self.inferred and not isinstance(error, AmbiguityError):
                ways = [option_for("--type", self.column.name, "category")]
                if len(str(cell)) <= _LONGEST_CODE:
                    ways.insert(
                        0, f"{option_for('--missing', self.column.name, cell)} if it is a gap"
                    )
                cause += f"; mend it, or pass {', or '.join(ways)}"
            raise ReadError(cause) from None

    def reader(self) -> Callable[[Cell], Value]:
        """A cached version of `read`, since most values in a table recur."""
        return lru_cache(maxsize=2048)(self.read)

    def number(self, cell: Cell) -> float:
        """The number in a cell, before it is scaled."""
        if self.unit and (number := parse_number(cell)) and number.unit not in ("", self.unit):
            raise ReadError(f"{quoted(cell)} is not in {self.unit}, as the others are")
        return read_number(without_unit(cell, self.unit), self.decimal, regional=self.regional)

    def _read(self, cell: Cell) -> Value:
        name, kind = self.column.name, self.column.kind
        if kind == "time" and self.period:
            return iso_format(read_period(cell, self.period))
        if kind == "time":
            return iso_format(read_time(cell, self.orders, self.zone))
        if kind == "direction":
            scaled = self.scale and parse_number(cell)
            degrees = as_cell(self._scaled(self.number(cell))) if scaled else cell
            return read_direction(degrees, self.column.compass)
        if kind == "step" and str(cell)[:1].isalpha() and (count := ordinal(cell)):
            return float(count)
        number = self.number(cell)
        if self.is_code and self.is_code(number):
            raise AmbiguityError(
                f"{cell} may stand for a gap; if it does, "
                f"pass {option_for('--missing', name, cell)}, "
                f"or --missing={shlex.quote(str(cell))} for all columns; "
                f"if not, pass {option_for('--type', name, kind)}"
            )
        return self._scaled(number)

    def _scaled(self, number: float) -> float:
        if self.scale is None:
            return number
        # Rounded, or 3 times 0.1 becomes 0.30000000000000004.
        scaled = float(f"{number * self.scale:.15g}")
        if not math.isfinite(scaled):
            raise ReadError(f"{number:g} is too large for --scale")
        return scaled
