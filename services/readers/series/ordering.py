"""A series' rows in order of time, with one row for each time."""

from collections.abc import Sequence
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple
from zoneinfo import ZoneInfo

from ...items import Column, Value
from ..findings import Unreadable, quoted
from ..headers import TIME, folded
from ..strings import Cell
from .times import instant

_DAY = 24 * 60


class Entry(NamedTuple):
    origin: str
    values: tuple[Value, ...]
    cells: Sequence[Cell]
    issued: float = 0.0


def ordering_column(columns: Sequence[Column], *, dated: bool = False) -> int | None:
    """Steps, since a series may state one time twice; else the time with the most usual name."""

    def rank(place: int) -> tuple[bool, int]:
        name = folded(columns[place].name)
        usual = TIME.usual.index(name) if name in TIME.usual else len(TIME.usual)
        return (columns[place].kind == "step") == dated, usual

    places = [place for place, column in enumerate(columns) if column.kind in ("step", "time")]
    return min(places, key=rank, default=None)


def in_order(entries: list[Entry], place: int | None, zone: ZoneInfo | None = None) -> list[Entry]:
    """By the column at `place`. Of rows for one time the newest run wins, and copies count once."""
    if place is None or len(entries) == 1:
        return entries
    times = [entry.values[place] for entry in entries]
    clocks = {_is_clock(time) for time in times if time is not None}
    if True not in clocks and None in times and clocks:
        raise Unreadable(f"{entries[times.index(None)].origin} has no time or step")
    if len(clocks) > 1:
        raise Unreadable("some of its times have a date and some have none")
    if None in times:
        return entries
    if clocks == {True}:
        return _around_the_clock(entries, place)
    runs: dict[tuple[float, float], Entry] = {}
    for entry in entries:
        key = _position(entry, place), entry.issued
        if key in runs and zone:
            entry = _second_time_round(entry, place, zone)
            key = _position(entry, place), entry.issued
        _refuse_rival(runs.setdefault(key, entry), entry, place)
    return list({position: runs[position, issued] for position, issued in sorted(runs)}.values())


def _is_clock(time: Value) -> bool:
    return isinstance(time, str) and len(time) == len("06:00")


def _position(entry: Entry, place: int) -> float:
    time = entry.values[place]
    return time if isinstance(time, float) else instant(datetime.fromisoformat(str(time)))


def _refuse_rival(first: Entry, second: Entry, place: int) -> None:
    if first.values != second.values:
        raise Unreadable(
            f"{first.origin} and {second.origin} differ, and both are for "
            f"{quoted(second.cells[place])}. If they are two runs, name the issue time with "
            "--issued; if two series, what tells them apart with --id or --by; if another "
            "column orders the rows, name it with --time"
        )


def _second_time_round(entry: Entry, place: int, zone: ZoneInfo) -> Entry:
    """When the clocks go back, a table in local time has one hour twice."""
    time = entry.values[place]
    if not isinstance(time, str):
        return entry
    later = datetime.fromisoformat(time).replace(tzinfo=zone, fold=1).isoformat()
    return entry._replace(values=(*entry.values[:place], later, *entry.values[place + 1 :]))


def _around_the_clock(entries: list[Entry], place: int) -> list[Entry]:
    """With no dates, 18, 21, 00, 03 is in order and 12, 06, 09 is not."""

    def minute(entry: Entry) -> int:
        hours, minutes = str(entry.values[place]).split(":")
        return 60 * int(hours) + int(minutes)

    one_run = len({entry.issued for entry in entries}) == 1
    if one_run and _forwards(list(map(minute, entries))):
        return entries
    newest: dict[int, Entry] = {}
    for entry in sorted(entries, key=lambda entry: -entry.issued):
        if (kept := newest.setdefault(minute(entry), entry)).issued == entry.issued:
            _refuse_rival(kept, entry, place)
    minutes = sorted(newest)
    gaps = [(minutes[n] - minutes[n - 1]) % _DAY for n in range(len(minutes))]
    if gaps.count(max(gaps)) > 1:
        raise Unreadable("its times are out of order and have no dates; add dates or a step column")
    start = gaps.index(max(gaps))
    return [newest[minute] for minute in minutes[start:] + minutes[:start]]


def _forwards(minutes: list[int]) -> bool:
    """Whether times rise through one day, or go round the clock in steps of at most half a day."""
    within_a_day = [*minutes[:-1], minutes[-1] or _DAY]
    return all(a < b for a, b in pairwise(within_a_day)) or all(
        0 < (b - a) % _DAY <= _DAY / 2 for a, b in pairwise(minutes)
    )
