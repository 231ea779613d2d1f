"""Detecting series whose rows run backwards in a time column that Potka cannot sort by."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from itertools import pairwise

from ... import languages
from ...errors import InputError
from ..cells import is_gap, option_for
from ..diagnostics import ReadError, quoted
from ..headers import folded, stem, usual_names
from ..settings import SeriesOptions
from ..strings import Cell
from .inference import infer_time_format
from .periods import ordinal
from .samples import ColumnSample
from .time_columns import TimeColumns
from .time_parts import RANGES, holds_unit
from .times import month_number

Comparison = Callable[[Cell, Cell], int]
"""Compares the cells of two rows. The result is negative if the second is earlier."""

_COUNTER = re.compile(r"year|period|horizon|(forecast|lead|time)(hours?|days?|step|horizon)")
"""Names of numbers that count time from some start."""
_CYCLES = ("month", "quarter", "week", "day", "day of year")
_DATE_NAMES = usual_names("date day", "date", "day")
_DAY_AND_MONTH = re.compile(r"(\d\d?)\.?[ -]?(\w+)\.?")
_MONTH_AND_DAY = re.compile(r"([^\W\d]+)\.? (\d\d?)")
_LONGEST_MONTH = 31
_WEEK = 7


def refuse_newest_first(time_columns: TimeColumns, options: SeriesOptions) -> None:
    """Raise an InputError if some column shows that the rows run from newest to oldest."""
    for index, sample in time_columns.samples.items():
        if folded(sample.name) in map(folded, options.types) or sample.orders_rows:
            continue
        if (step := _comparison_for(sample, options)) is None:
            continue
        steps = []
        with suppress(ReadError):
            for rows in time_columns.data.series_cells([index]):
                steps += [step(*pair) for pair in pairwise(c for (c,) in rows if not is_gap(c))]
        if steps and min(steps) < 0 and max(steps) <= 0:
            raise InputError(
                f"By column {quoted(sample.name)}, the rows run from the newest to the oldest. "
                "Put the oldest first, or name the column or columns that hold the whole time "
                "with --time, as in --time year,month. To keep the order of the file, pass "
                f"{option_for('--type', sample.name, time_columns.column(index).kind)}."
            )


def _comparison_for(sample: ColumnSample, options: SeriesOptions) -> Comparison | None:
    """A comparison of the column's cells, or None if the column holds no part of a time."""
    timed = sample.as_times if sample.says_time else sample
    if timed.period or timed.has_dates:
        read = infer_time_format(timed, options).read
        return lambda a, b: _compare(str(read(a)), str(read(b)))
    name = stem(sample.name)
    if _COUNTER.fullmatch(name) and sample.mostly(sample.numbers):
        return lambda a, b: (ordinal(b) or 0) - (ordinal(a) or 0)
    for unit in _CYCLES:
        # A short name, such as mm, says too little without the other parts of a date.
        if len(name) > 2 and holds_unit(sample, unit):
            return _cyclic(ordinal, len(RANGES[unit]))
    if sample.mostly(filter(_weekday, sample.cells)):
        # Monday and then Friday is more likely four days on than three days back.
        step = _cyclic(_weekday, _WEEK)
        return lambda a, b: days if (days := step(a, b)) >= -1 else 0
    if name in _DATE_NAMES and sample.mostly(filter(_day_of_year, sample.cells)):
        return _cyclic(_day_of_year, 12 * _LONGEST_MONTH)
    return None


def _compare(first: str, second: str) -> int:
    if first == second:
        return 0
    return 1 if first < second else -1


def _cyclic(position: Callable[[Cell], int | None], size: int) -> Comparison:
    """A comparison by the shorter way round a cycle, so that December to January is forwards."""
    half = size // 2
    return lambda a, b: half - (half + (position(a) or 0) - (position(b) or 0)) % size


def _weekday(cell: Cell) -> int | None:
    """The number of a weekday's name, from 1 for Monday."""
    return _weekdays().get(str(cell).lower().rstrip("."))


@cache
def _weekdays() -> dict[str, int]:
    return {
        name.lower().rstrip("."): number
        for code in languages.LANGUAGES
        for width in ("wide", "abbreviated")
        for number, name in enumerate(languages.get(code).weekdays(width), 1)
    }


def _day_of_year(cell: Cell) -> int | None:
    """The rank of a date with no year, such as Mar 3 or 3.3., as if all months were as long."""
    if found := _MONTH_AND_DAY.fullmatch(str(cell)):
        month, day = month_number(found[1]), found[2]
    elif found := _DAY_AND_MONTH.fullmatch(str(cell)):
        month, day = (ordinal if "." in str(cell) else month_number)(found[2]), found[1]
    else:
        return None
    return month and (month - 1) * _LONGEST_MONTH + int(day)
