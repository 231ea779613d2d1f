"""Sorting a series' rows by time, with one row for each time."""

from collections.abc import Sequence
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple
from zoneinfo import ZoneInfo

from ..diagnostics import ReadError, quoted
from ..headers import TIME, folded
from ..items import Column, Value
from ..strings import Cell
from .times import instant

_DAY = 24 * 60


class SeriesRow(NamedTuple):
    """A row's values, with its location, its cells as written and its issue time."""

    origin: str
    values: tuple[Value, ...]
    cells: Sequence[Cell]
    issued: float = 0.0


def ordering_column(columns: Sequence[Column], *, dated: bool = False) -> int | None:
    """The index of the column to sort by, if there is one.

    Steps are preferred, since a series may state one time twice, unless `dated` asks for times.
    Among several, the one with the most usual name is chosen.
    """

    def rank(index: int) -> tuple[bool, int]:
        name = folded(columns[index].name)
        usual = TIME.usual.index(name) if name in TIME.usual else len(TIME.usual)
        return (columns[index].kind == "step") == dated, usual

    indices = [index for index, column in enumerate(columns) if column.kind in ("step", "time")]
    return min(indices, key=rank, default=None)


def in_order(
    rows: list[SeriesRow], index: int | None, zone: ZoneInfo | None = None
) -> list[SeriesRow]:
    """The rows sorted by column `index`, with only the newest run's row for each time."""
    if index is None or len(rows) == 1:
        return rows
    times = [row.values[index] for row in rows]
    clocks = {_is_clock(time) for time in times if time is not None}
    if True not in clocks and None in times and clocks:
        raise ReadError(f"{rows[times.index(None)].origin} has no time or step")
    if len(clocks) > 1:
        raise ReadError("some of its times have a date and some have none")
    if None in times:
        return rows
    if clocks == {True}:
        return _sort_times_of_day(rows, index)
    runs: dict[tuple[float, float], SeriesRow] = {}
    for row in rows:
        key = _position(row, index), row.issued
        if key in runs and zone:
            row = _in_repeated_hour(row, index, zone)
            key = _position(row, index), row.issued
        _refuse_conflict(runs.setdefault(key, row), row, index)
    return list({position: runs[position, issued] for position, issued in sorted(runs)}.values())


def joined_in_order(rows: list[SeriesRow], index: int) -> list[SeriesRow]:
    """Like `in_order`, for rows from several files, whose given order means nothing."""
    if all(_is_clock(row.values[index]) for row in rows):
        minutes = [_minute(row, index) for row in rows]
        rising = sorted(set(minutes))
        if len(rising) == len(minutes) and rising != minutes and (span := _shortest_span(rising)):
            return [rows[minutes.index(minute)] for minute in span]
    return in_order(rows, index)


def _is_clock(time: Value) -> bool:
    return isinstance(time, str) and len(time) == len("06:00")


def _position(row: SeriesRow, index: int) -> float:
    time = row.values[index]
    return time if isinstance(time, float) else instant(datetime.fromisoformat(str(time)))


def _refuse_conflict(first: SeriesRow, second: SeriesRow, index: int) -> None:
    if first.values != second.values:
        raise ReadError(
            f"{first.origin} and {second.origin} differ, and both are for "
            f"{quoted(second.cells[index])}. If they are two runs, name the issue time with "
            "--issued; if two series, what tells them apart with --id or --by; if another "
            "column orders the rows, name it with --time"
        )


def _in_repeated_hour(row: SeriesRow, index: int, zone: ZoneInfo) -> SeriesRow:
    """The row, moved to the second occurrence of the hour that repeats when clocks go back."""
    time = row.values[index]
    if not isinstance(time, str):
        return row
    later = datetime.fromisoformat(time).replace(tzinfo=zone, fold=1).isoformat()
    return row._replace(values=(*row.values[:index], later, *row.values[index + 1 :]))


def _sort_times_of_day(rows: list[SeriesRow], index: int) -> list[SeriesRow]:
    """Sort times that have no dates, which may pass midnight, as 18, 21, 00, 03 does."""
    one_run = len({row.issued for row in rows}) == 1
    if one_run and _forwards([_minute(row, index) for row in rows]):
        return rows
    newest: dict[int, SeriesRow] = {}
    for row in sorted(rows, key=lambda row: -row.issued):
        if (kept := newest.setdefault(_minute(row, index), row)).issued == row.issued:
            _refuse_conflict(kept, row, index)
    minutes = _shortest_span(sorted(newest))
    if minutes is None:
        raise ReadError("its times are out of order and have no dates; add dates or a step column")
    return [newest[minute] for minute in minutes]


def _minute(row: SeriesRow, index: int) -> int:
    hours, minutes = str(row.values[index]).split(":")
    return 60 * int(hours) + int(minutes)


def _shortest_span(minutes: list[int]) -> list[int] | None:
    """Sorted times of day, from the one after the longest gap. None if two gaps are longest."""
    gaps = [(minutes[n] - minutes[n - 1]) % _DAY for n in range(len(minutes))]
    start = gaps.index(max(gaps))
    return minutes[start:] + minutes[:start] if gaps.count(max(gaps)) == 1 else None


def _forwards(minutes: list[int]) -> bool:
    """Whether times rise through one day, or go round the clock in steps of at most half a day."""
    within_a_day = [*minutes[:-1], minutes[-1] or _DAY]
    return all(a < b for a, b in pairwise(within_a_day)) or all(
        0 < (b - a) % _DAY <= _DAY / 2 for a, b in pairwise(minutes)
    )
