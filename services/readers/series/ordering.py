"""A series' rows in order of time, with one row for each time."""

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
    origin: str
    values: tuple[Value, ...]
    cells: Sequence[Cell]
    issued: float = 0.0


def ordering_column(columns: Sequence[Column], *, dated: bool = False) -> int | None:
    """Steps, since a series may state one time twice; else the time with the most usual name."""

    def rank(index: int) -> tuple[bool, int]:
        name = folded(columns[index].name)
        usual = TIME.usual.index(name) if name in TIME.usual else len(TIME.usual)
        return (columns[index].kind == "step") == dated, usual

    indices = [index for index, column in enumerate(columns) if column.kind in ("step", "time")]
    return min(indices, key=rank, default=None)


def in_order(
    entries: list[SeriesRow], index: int | None, zone: ZoneInfo | None = None
) -> list[SeriesRow]:
    """By the column at `index`. Of rows for one time the newest run wins, and copies count once."""
    if index is None or len(entries) == 1:
        return entries
    times = [entry.values[index] for entry in entries]
    clocks = {_is_clock(time) for time in times if time is not None}
    if True not in clocks and None in times and clocks:
        raise ReadError(f"{entries[times.index(None)].origin} has no time or step")
    if len(clocks) > 1:
        raise ReadError("some of its times have a date and some have none")
    if None in times:
        return entries
    if clocks == {True}:
        return _around_the_clock(entries, index)
    runs: dict[tuple[float, float], SeriesRow] = {}
    for entry in entries:
        key = _position(entry, index), entry.issued
        if key in runs and zone:
            entry = _second_time_round(entry, index, zone)
            key = _position(entry, index), entry.issued
        _refuse_rival(runs.setdefault(key, entry), entry, index)
    return list({position: runs[position, issued] for position, issued in sorted(runs)}.values())


def joined_in_order(entries: list[SeriesRow], index: int) -> list[SeriesRow]:
    """Like `in_order`, for rows of several files, where 12, 18, 06 may only be how they came."""
    if all(_is_clock(entry.values[index]) for entry in entries):
        minutes = [_minute(entry, index) for entry in entries]
        rising = sorted(set(minutes))
        if len(rising) == len(minutes) and rising != minutes and (span := _shortest_span(rising)):
            return [entries[minutes.index(minute)] for minute in span]
    return in_order(entries, index)


def _is_clock(time: Value) -> bool:
    return isinstance(time, str) and len(time) == len("06:00")


def _position(entry: SeriesRow, index: int) -> float:
    time = entry.values[index]
    return time if isinstance(time, float) else instant(datetime.fromisoformat(str(time)))


def _refuse_rival(first: SeriesRow, second: SeriesRow, index: int) -> None:
    if first.values != second.values:
        raise ReadError(
            f"{first.origin} and {second.origin} differ, and both are for "
            f"{quoted(second.cells[index])}. If they are two runs, name the issue time with "
            "--issued; if two series, what tells them apart with --id or --by; if another "
            "column orders the rows, name it with --time"
        )


def _second_time_round(entry: SeriesRow, index: int, zone: ZoneInfo) -> SeriesRow:
    """When the clocks go back, a table in local time has one hour twice."""
    time = entry.values[index]
    if not isinstance(time, str):
        return entry
    later = datetime.fromisoformat(time).replace(tzinfo=zone, fold=1).isoformat()
    return entry._replace(values=(*entry.values[:index], later, *entry.values[index + 1 :]))


def _around_the_clock(entries: list[SeriesRow], index: int) -> list[SeriesRow]:
    """With no dates, 18, 21, 00, 03 is in order and 12, 06, 09 is not."""
    one_run = len({entry.issued for entry in entries}) == 1
    if one_run and _forwards([_minute(entry, index) for entry in entries]):
        return entries
    newest: dict[int, SeriesRow] = {}
    for entry in sorted(entries, key=lambda entry: -entry.issued):
        if (kept := newest.setdefault(_minute(entry, index), entry)).issued == entry.issued:
            _refuse_rival(kept, entry, index)
    minutes = _shortest_span(sorted(newest))
    if minutes is None:
        raise ReadError("its times are out of order and have no dates; add dates or a step column")
    return [newest[minute] for minute in minutes]


def _minute(entry: SeriesRow, index: int) -> int:
    hours, minutes = str(entry.values[index]).split(":")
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
