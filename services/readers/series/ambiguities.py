"""Columns that could be read in two ways. Each is refused, with the option that settles it."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ...errors import InputError
from ..cells import option_for
from ..diagnostics import Diagnostics, quoted, quoted_list
from ..headers import TIME, folded
from ..items import Column
from ..settings import SeriesOptions
from .directions import names_no_point
from .inference import infer_compass
from .numbers import decimal_marks
from .samples import ColumnSample
from .times import SERIAL

_NOT_DEGREES = re.compile(
    r"10'?s\b|[x×*] ?10\b|(?<![a-z])(tens|de[ck]a|rad(ians?)?(?![a-z]))", re.I
)
_TENS_OF_DEGREES = 36


def refuse_serial_dates(sample: ColumnSample) -> None:
    """Refuse a time column whose numbers may be a spreadsheet's serial dates."""
    is_time = sample.orders_rows or folded(sample.name) in TIME.usual
    numeric = is_time and sample.mostly(sample.numbers)
    if numeric and all(SERIAL.fullmatch(str(cell)) for cell in sample.numbers):
        raise InputError(
            f"Column {quoted(sample.name)} holds {quoted_list(sample.numbers, 3)}, which may be a "
            f"spreadsheet's dates. Pass {option_for('--type', sample.name, 'time')} if they are, "
            f"or {option_for('--type', sample.name, 'step')} if not."
        )


def refuse_mixed_zones(sample: ColumnSample, options: SeriesOptions) -> None:
    """Refuse times of which only some have an offset, unless a time zone is given."""
    dated = [time for time in sample.times.values() if time.days and time.clock is not None]
    if not options.timezone and len({time.offset is None for time in dated}) > 1:
        raise InputError(
            f"Some times in column {quoted(sample.name)} have an offset from UTC and some have "
            "none. Name the zone of the latter with --timezone."
        )


def refuse_other_angles(sample: ColumnSample, *, inferred: bool) -> None:
    """Refuse directions whose name, or whose small values, say that they are not in degrees."""
    values = {min(number.values.values()) for number in sample.numbers.values()}
    # Whole degrees are mostly given to the nearest 5 or 10.
    small = len(values) > 2 and max(values) <= _TENS_OF_DEGREES and any(v % 5 for v in values)
    if _NOT_DEGREES.search(sample.name) or (inferred and small):
        raise InputError(
            f"Column {quoted(sample.name)} holds {quoted_list(sample.numbers, 3)}, "
            "which may not be degrees. "
            f"Pass {option_for('--scale', sample.name, 10)} for tens of degrees, "
            f"57.29578 for radians, or 1 for degrees."
        )


def refuse_two_decimal_marks(
    inferred: Sequence[ColumnSample], numbers: Sequence[ColumnSample]
) -> None:
    """Refuse an inferred column of decimal commas beside `numbers` that have decimal points."""
    marks = {sample.name: decimal_marks(sample.numbers.values()) for sample in numbers}
    pointed = [name for name, found in marks.items() if found == {"."}]
    for sample in inferred:
        if pointed and marks.get(sample.name) == {","}:
            commas = (cell for cell in sample.numbers if "," in str(cell))
            raise InputError(
                f"Column {quoted(sample.name)} holds {quoted_list(commas, 3)}, but column "
                f"{quoted(pointed[0])} has decimal points. Pass "
                f"{option_for('--type', sample.name, 'number')} if its comma is a decimal mark, or "
                f"{option_for('--type', sample.name, 'category')} if it parts two values."
            )


def with_compass(
    column: Column, sample: ColumnSample, diagnostics: Diagnostics, *, has_texts: bool
) -> Column:
    """A direction column with its compass detected. Refuses one that fits both languages."""
    if compass := infer_compass(sample):
        return replace(column, compass=compass)
    problem = (
        f"Column {quoted(column.name)} holds {quoted_list(sample.cells, 4) or 'nothing'}, "
        "which does not tell English points (S is south) from Croatian ones (S is north)."
    )
    if has_texts or any(str(c).upper() != "S" and not names_no_point(c) for c in sample.cells):
        flags = f"{option_for('--type', column.name, 'direction:en')}, direction:hr or category"
        raise InputError(f"{problem} Pass {flags}.")
    diagnostics.notes.append(
        f"{problem} It is kept as a category, and a model reads it its own way."
    )
    return Column(column.name, "category")
