"""The clock that a model's words of time belong to. Noon in Zagreb is not noon in UTC."""

from collections.abc import Iterable, Iterator
from datetime import datetime, time, timedelta, timezone
from functools import lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo, available_timezones

from ...readers.items import Value


class Zones(NamedTuple):
    offsets: tuple[str, ...]
    """Of the training times, such as +0100."""
    names: tuple[str, ...]
    """The zones that have those offsets at those times, so that summer may follow winter."""

    def foreign(self, cells: Iterable[Value]) -> str | None:
        """The first offset among these times that none of the zones would give."""
        for moment in _aware(cells):
            offset = _offset(moment.utcoffset() or timedelta())
            if offset not in self.offsets and not any(_in(name, moment) for name in self.names):
                return offset
        return None


def zones_of(cells: Iterable[Value]) -> Zones | None:
    """None if the times do not say their offsets."""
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
    # From the wall clock, since converting a moment can overflow the years; in autumn it has two.
    walls = (moment.replace(tzinfo=ZoneInfo(zone), fold=fold) for fold in (0, 1))
    return any(wall.utcoffset() == moment.utcoffset() for wall in walls)
