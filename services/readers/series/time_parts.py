"""A time that a table writes in several columns: year, month and day, or a date and a clock."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta

from ...errors import InputError
from ..cells import is_gap
from ..diagnostics import quoted_list
from ..headers import CALENDAR, TIME, name_words, stem
from ..strings import Cell
from .periods import ordinal, parse_period
from .samples import ColumnSample
from .times import full_year, spelled_out

RANGES = {
    "month": range(1, 13),
    "quarter": range(1, 5),
    "week": range(1, 54),
    "day": range(1, 32),
    "day of year": range(1, 367),
    "hour": range(25),
    "minute": range(60),
    "second": range(61),
}
_NEXT = {
    "year": ("month", "day of year", "week", "quarter"),
    "year and month": ("day",),
    "month": ("day",),
    "day": ("hour",),
    "day of year": ("hour",),
    "date": ("hour",),
    "hour": ("minute",),
    "minute": ("second",),
}
"""The units that may follow each unit, the likeliest first."""
_HHMM = re.compile(r"([01]?\d|2[0-4])?[0-5]\d|\d")
_MIDNIGHT = re.compile(r"[T ]0?0:00(:00(\.0+)?)?Z?$")


@dataclass(frozen=True)
class TimeParts:
    """The columns that make up one time, from its largest unit to its smallest."""

    indices: tuple[int, ...]
    units: tuple[str, ...] = ()
    """The unit of each column. Empty for a single column."""
    hhmm: bool = False
    """Whether the hour has its minutes in it, so that 15 is 00:15."""

    @property
    def target(self) -> int:
        """The index of the column that the others are joined into."""
        return self.indices[self.units.index("hour") if "hour" in self.units else -1]

    def joined(self, cells: Sequence[Cell]) -> Cell:
        """A row's time as one cell. An invalid time is reported later, when the cell is read."""
        texts = [str(cells[index]) for index in self.indices]
        if any(map(is_gap, texts)):
            return ""
        part = dict(zip(self.units, texts, strict=True))
        with suppress(TypeError, ValueError, OverflowError):
            return f"{_day(part)} {_clock(part, self.hhmm)}".strip()
        return " ".join(texts)


def calendar_parts(samples: Mapping[int, ColumnSample]) -> TimeParts | None:
    """The columns whose names and values make them a year and its smaller units."""
    for index, sample in samples.items():
        if (
            holds_unit(sample, "year")
            and len((parts := extended(samples, {"year": index})).indices) > 1
        ):
            return parts
    return None


def extended(samples: Mapping[int, ColumnSample], found: Mapping[str, int]) -> TimeParts:
    """The `found` columns, by unit, extended with the columns named for smaller units."""
    found = dict(found)
    while True:
        unit, last = list(found.items())[-1]
        following = (
            (smaller, index)
            for smaller in _NEXT.get(unit, ())
            for index, sample in samples.items()
            if index not in found.values() and holds_unit(sample, smaller)
            # Elsewhere in the table, `mm` may be rain and `minute` the minute of a goal.
            if smaller not in ("minute", "second")
            or (index == last + 1 and _holds_small_integers(samples[last]))
        )
        if (step := next(following, None)) is None:
            return _parts(samples, found)
        found[step[0]] = step[1]


def named_parts(samples: Mapping[int, ColumnSample], indices: Sequence[int]) -> TimeParts:
    """The columns that --time names, taken in its order unless their names show another."""
    named = {index: samples[index] for index in indices}
    if (parts := calendar_parts(named)) and len(parts.indices) == len(indices):
        return parts
    indices = sorted(indices, key=lambda index: not samples[index].as_times.has_dates)
    first = samples[indices[0]]
    unit: str | None = "year"
    if first.as_times.has_dates:
        unit = "date"
    elif first.period == "month":
        unit = "year and month"
    elif holds_unit(first, "hour"):
        unit = "hour"
    elif not first.mostly(first.numbers) or stem(first.name) in CALENDAR["month"] + CALENDAR["day"]:
        unit = None
    found = {}
    for index in indices:
        if unit is None:
            names = quoted_list(samples[index].name for index in indices)
            raise InputError(
                f"--time cannot make a time of {names}. "
                "Name a date and a time of day, or a year and then its month, day, hour and minute."
            )
        found[unit] = index
        following = _NEXT.get(unit, ())
        rest = [samples[later] for later in indices[len(found) :]]
        fitting = [smaller for smaller in following if rest and holds_unit(rest[0], smaller)]
        unit = next(iter([*fitting, *following]), None)
    return _parts(samples, found)


def holds_unit(sample: ColumnSample, unit: str) -> bool:
    """Whether a column is named for a unit of the calendar or the clock, and its values fit."""
    if unit == "hour":
        has_time_name = not {*TIME.usual, *CALENDAR[unit]}.isdisjoint(name_words(sample.name))
        if has_time_name and sample.has_only_clocks:
            return True
        if _is_hhmm(sample):
            return stem(sample.name) in ("time", *CALENDAR[unit])
    if stem(sample.name) not in CALENDAR[unit]:
        return False
    if unit == "year":
        short = stem(sample.name) == "yy"
        return sample.mostly(cell for cell in sample.numbers if short or parse_period(cell, "year"))
    return sample.mostly(cell for cell in sample.cells if ordinal(cell) in RANGES[unit])


def _holds_small_integers(sample: ColumnSample) -> bool:
    return sample.mostly(cell for cell in sample.cells if ordinal(cell) in RANGES["minute"])


def _is_hhmm(sample: ColumnSample) -> bool:
    """Whether a column has an hour and its minutes as one number, from 0 to 2400."""
    texts = list(map(str, sample.cells))
    return any(len(text) > 2 for text in texts) and all(map(_HHMM.fullmatch, texts))


def _parts(samples: Mapping[int, ColumnSample], found: Mapping[str, int]) -> TimeParts:
    hhmm = "hour" in found and _is_hhmm(samples[found["hour"]])
    return TimeParts(tuple(found.values()), tuple(found), hhmm)


def _number(text: str) -> int:
    if (number := ordinal(text)) is None:
        raise ValueError(text)
    return number


def _day(part: Mapping[str, str]) -> str:
    if "date" in part:
        return _MIDNIGHT.sub("", spelled_out(part["date"]))
    if "year and month" in part:
        if (first := parse_period(part["year and month"], "month")) is None:
            raise ValueError(part)
        return f"{first:%Y-%m}-{_number(part['day']):02}"
    if "year" not in part:
        return ""
    year = full_year(_number(part["year"]))
    if "day of year" in part:
        day = date(year, 1, 1) + timedelta(_number(part["day of year"]) - 1)
        if day.year != year:
            raise ValueError(part)
        return str(day)
    forms = {"quarter": "-Q{}", "week": "-W{:02}", "month": "-{:02}", "day": "-{:02}"}
    return str(year) + "".join(forms[u].format(_number(part[u])) for u in part if u in forms)


def _clock(part: Mapping[str, str], hhmm: bool) -> str:
    if "minute" in part:
        units = [unit for unit in ("hour", "minute", "second") if unit in part]
        return ":".join(f"{_number(part[unit]):02}" for unit in units)
    hour = part.get("hour", "")
    if hhmm and hour.isdigit():
        return spelled_out(hour.zfill(4))
    return f"{_number(hour):02}:00" if re.fullmatch(r"\d\d?([.,]0)?", hour) else spelled_out(hour)
