"""The time zone of the training data, on which the meaning of words such as "noon" depends."""

from collections.abc import Iterable, Iterator
from datetime import datetime, time, timedelta, timezone
from functools import lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo, available_timezones

from ...readers.items import Value


class Zones(NamedTuple):
    """The UTC offsets of the training times, and the time zones that fit them."""

    offsets: tuple[str, ...]
    """The offsets, such as +0100."""
    names: tuple[str, ...]
    """The zones that have those offsets at those times, so that summer time is accepted too."""

    def foreign(self, cells: Iterable[Value]) -> str | None:
        """The first offset among these times that none of the zones would give."""
        for moment in _aware(cells):
            offset = _offset(moment.utcoffset() or timedelta())
            if offset not in self.offsets and not any(_in(name, moment) for name in self.names):
                return offset
        return None


def zones_of(cells: Iterable[Value]) -> Zones | None:
    """The zones of some time cells, or None if they have no offsets."""
    moments = {(moment.utcoffset(), moment.month): moment for moment in _aware(cells)}.values()
    if not moments:
        return None
    names = (name for name in available_timezones() if all(_in(name, m) for m in moments))
    return Zones(tuple(sorted({f"{moment:%z}" for moment in moments})), tuple(sorted(names)))


@lru_cache(maxsize=256)
def _offset(offset: timedelta) -> str:
    """As `strftime` writes it, such as +0100."""
    return f"{time(tzinfo=timezone(offset)):%z}"


def _aware(cells: Iterable[Value]) -> Iterator[datetime]:
    dated = (cell for cell in cells if isinstance(cell, str) and cell[2] != ":")
    return (moment for moment in map(datetime.fromisoformat, dated) if moment.tzinfo)


def _in(zone: str, moment: datetime) -> bool:
    # Compare wall clocks, since converting can overflow the year. An autumn hour has two folds.
    walls = (moment.replace(tzinfo=ZoneInfo(zone), fold=fold) for fold in (0, 1))
    return any(wall.utcoffset() == moment.utcoffset() for wall in walls)
