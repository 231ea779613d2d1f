"""Daily windows, which cut a continuous table into series."""

import re
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Self

from ..limits import WINDOW_DAYS

_FORM = re.compile(r"([01]?\d|2[0-3]):([0-5]\d)\s*\+\s*(\d{1,4})\s*([hd])", re.IGNORECASE)
_DAY = timedelta(days=1)


@dataclass(frozen=True)
class Window:
    """A span that opens at the same time each day, such as 06:00+24h."""

    start: timedelta
    length: timedelta

    @classmethod
    def parse(cls, text: str) -> Self:
        match = _FORM.fullmatch(text.strip())
        if not match:
            raise ValueError(f"{text!r} is no window; write its start and length, like 06:00+24h")
        hour, minute, count, unit = match.groups()
        length = int(count) * (_DAY if unit in "dD" else timedelta(hours=1))
        if not timedelta() < length <= WINDOW_DAYS * _DAY:
            raise ValueError(f"a window lasts from an hour to {WINDOW_DAYS} days")
        return cls(timedelta(hours=int(hour), minutes=int(minute)), length)

    def days(self, moment: datetime) -> list[date]:
        """The days whose windows hold a moment: none, one, or several if windows overlap."""
        # By the wall clock, so 06:00+24h ends at 06:00 on the days when the clocks change too.
        shifted = moment.replace(tzinfo=None) - self.start
        first = (shifted - self.length).date() + _DAY
        return [first + n * _DAY for n in range((shifted.date() - first).days + 1)]
