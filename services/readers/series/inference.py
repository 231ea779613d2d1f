"""Inferring a column's kind and format from its name and a sample of its cells.

This serves imports, stored series that a model rereads, and rows given through the Python API.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import cast

from ..cells import ColumnFormat
from ..diagnostics import ReadError
from ..headers import STEP, TIME, folded, name_words, usual_names
from ..items import Column, Compass, Kind, members
from ..settings import Decimal, SeriesOptions
from ..strings import Cell
from .directions import compasses, names_no_point, points
from .gaps import code_test
from .numbers import decimal_marks, other_unit, parse_number, without_unit
from .periods import ordinal
from .samples import ColumnSample
from .times import date_orders

_DIRECTION_WORDS = frozenset(
    usual_names("direction dir wdir winddir winddirection wd dd bearing", "direction")
)
_LABEL_WORDS = frozenset(usual_names("flag flags quality qc id status source attributes", "label"))
"""In a name, these say that the column labels a measurement, and is not one."""
_CODE_WORDS = _LABEL_WORDS.union(usual_names("code zip postcode phone station number", "code"))
_CODE = re.compile(r"0\d{2,}|[+-]0\d+,\d")
"""Speeds are padded to 08, but 007 is a code, and +0084,1 is a value with its flag."""
_BRACKETED = re.compile(r"\(\d+\)")


def declared_column(name: str, kind: str) -> Column:
    """The column that `--type name=kind` asks for."""
    kind, _, compass = kind.partition(":")
    return Column(name, cast(Kind, kind), compass=cast(Compass, compass) or None)


def infer_kind(sample: ColumnSample, options: SeriesOptions) -> Kind:
    """The kind of a column, by its name and the majority of its cells."""
    name = folded(sample.name)
    if not sample.cells or name in map(folded, options.by):
        return "category"
    if sample.orders_rows and sample.period:
        return "time"
    words = name_words(sample.name)
    labels = not _LABEL_WORDS.isdisjoint(words)
    named_direction = not (_DIRECTION_WORDS.isdisjoint(words) or labels or sample.orders_rows)
    unpointed = [cell for cell in sample.cells if names_no_point(cell)]
    if named_direction and sample.mostly([*sample.numbers, *unpointed]):
        return "direction"
    if sample.mostly(sample.numbers):
        if sample.has_bare_times or (sample.orders_rows and options.window):
            return "time"
        if sample.orders_rows or name in STEP.usual or name in TIME.usual:
            return "step"
        if name in map(folded, options.scale) or not may_be_labels(sample):
            return "number"
    elif sample.orders_rows and sample.mostly(c for c in sample.cells if ordinal(c)):
        return "step"
    elif sample.orders_rows or sample.mostly(sample.times):
        return "time"
    if (sample.changes or name in map(folded, options.scale)) and may_be_labels(sample):
        return "number"
    if not labels and _are_points(sample, unpointed, named_direction):
        return "direction"
    return "list" if _are_lists(sample) else "category"


def may_be_labels(sample: ColumnSample) -> bool:
    """Whether a column's numbers are padded, bracketed or before a word: 007, (2), 320 gb.

    They are quantities only if they change over the time of a series.
    """
    if not sample.mostly(sample.numbers):
        unit = other_unit(sample.cells)
        if not unit or points(unit, "en") or points(unit, "hr"):
            return False
        measured = {cell for cell in sample.cells if parse_number(without_unit(cell, unit))}
        # A column of mixed units, such as "2 ft" and "5 in", stays a category.
        return sample.mostly(measured) and not other_unit(set(sample.cells) - measured)
    texts = list(map(str, sample.numbers))
    return any(map(_CODE.fullmatch, texts)) or all(map(_BRACKETED.fullmatch, texts))


def may_be_measured(sample: ColumnSample) -> bool:
    """Whether a column that `may_be_labels` could be a quantity: it has no flags or code name."""
    flagged = any("," in str(cell) and _CODE.fullmatch(str(cell)) for cell in sample.numbers)
    named = not _CODE_WORDS.isdisjoint(name_words(sample.name))
    return not flagged and not named and may_be_labels(sample)


def infer_compass(sample: ColumnSample) -> Compass | None:
    """How a column spells its directions. None if it could be either language's points."""
    pointed = [cell for cell in sample.cells if not names_no_point(cell)]
    if 2 * len(sample.numbers) > len(pointed):
        return "degrees"
    fitting = compasses(pointed)
    return fitting[0] if len(fitting) == 1 else None


def infer_format(
    column: Column,
    sample: ColumnSample,
    options: SeriesOptions,
    *,
    table_marks: frozenset[Decimal] = frozenset(),
    regional: bool = False,
) -> ColumnFormat:
    """The format in which a sample's cells are read as `column`.

    `table_marks` are the decimal marks of the table's other columns.
    """
    if column.kind == "time":
        return replace(infer_time_format(sample, options), column=column)
    if column.kind in ("category", "list"):
        return ColumnFormat(column)
    units = Counter(number.unit for number in sample.numbers.values() if number.unit)
    unit = units.most_common(1)[0][0] if units else None
    numbers = list(sample.numbers.values())
    if not unit and len(numbers) < len(sample.cells) and (unit := other_unit(sample.cells)):
        measured = [n for cell in sample.cells if (n := parse_number(without_unit(cell, unit)))]
        # Letters after a few of a column's numbers are more likely slips than a unit.
        numbers, unit = (measured, unit) if len(measured) >= 2 * len(numbers) else (numbers, None)
    marks = decimal_marks(numbers) or table_marks
    return ColumnFormat(
        column,
        decimal=options.decimal or (next(iter(marks)) if len(marks) == 1 else None),
        regional=regional or len(marks) > 1,
        unit=unit,
        scale={folded(name): by for name, by in options.scale.items()}.get(folded(sample.name)),
    )


def with_code_test(column_format: ColumnFormat, sample: ColumnSample) -> ColumnFormat:
    """The format, changed to refuse numbers that may be gap codes in this column."""

    def values() -> Iterator[float]:
        for cell in sample.whole():
            with suppress(ReadError):
                yield column_format.number(cell)

    return replace(column_format, is_code=code_test(values))


def infer_time_format(sample: ColumnSample, options: SeriesOptions) -> ColumnFormat:
    """The format of a column of times: its period, date order and zone."""
    orders = (options.date_order,) if options.date_order else date_orders(sample.times.values())
    if not options.date_order and "ymd" in orders and len(orders) == 2:
        # Year-first dates with two-digit years, as in 31/12/26 for 2031, need --date-order.
        orders = [order for order in orders if order != "ymd"]
    column = Column(sample.name, "time")
    return ColumnFormat(column, period=sample.period, orders=tuple(orders), zone=options.zone)


def _are_lists(sample: ColumnSample) -> bool:
    """Whether cells combine the same members freely, unlike "Leeds, England" or "Smith, John"."""
    cells = [members(str(cell)) for cell in sample.cells]
    positions = defaultdict(list)
    for cell in cells:
        for position, member in enumerate(cell):
            positions[member].append(position)
    combined = [member for cell in cells if len(cell) > 1 for member in cell]
    recurring = sum(len(positions[member]) > 1 for member in combined)
    moving = sum(len(set(positions[member])) > 1 for member in combined)
    whole = all(member.count("(") == member.count(")") for member in combined)
    common = 10 * sum(len(cell) > 1 for cell in cells) > len(cells)
    return common and whole and recurring > 0.75 * len(combined) and moving > 0.25 * len(combined)


def _are_points(sample: ColumnSample, unpointed: list[Cell], named: bool) -> bool:
    """Whether the cells are compass points. `named` says that the column's name suggests it."""
    found = {
        cell: ends for cell in sample.cells if (ends := points(cell, "en") or points(cell, "hr"))
    }
    # A direction has one value, so ranges such as SW-W would lose their ends.
    if not sample.mostly([*found, *unpointed]) or any(len(ends) > 1 for ends in found.values()):
        return False
    if named:
        return True
    # North may be a region, N and NE may mean no, and E may be a grade.
    letters = {str(cell) for cell in found if len(str(cell)) <= 3 and str(cell).isupper()}
    if len(found) + len(unpointed) < len(sample.cells):
        return len(letters) >= 4
    return len(letters) >= 2 or bool(letters - {"N", "NE", "E", "SE", "W", "I", "J", "Z", "SI"})
