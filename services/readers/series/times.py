"""Reading dates and times of day, independently of today's date and this machine's zone."""

import re
from collections.abc import Iterable
from datetime import UTC, date, datetime, time, timedelta, timezone
from typing import NamedTuple
from zoneinfo import ZoneInfo

from dateutil import parser

from ...languages import LANGUAGES
from ..diagnostics import AmbiguityError, ReadError, quoted
from ..settings import DateOrder
from ..strings import Cell

_CLOCK = (
    r"(?P<hour>\d\d?)(?:[:.](?P<minute>\d\d)(?::(?P<second>\d\d(?:[.,]\d+)?))?)?"
    r"\s*(?:h|(?P<half>[ap])\.?m\.?)?\s*(?P<zone>Z|UTC|GMT|CES?T)?\s*(?P<offset>[+-]\d\d?:?(?:\d\d)?)?"
)
_CLOCK_ALONE = re.compile(_CLOCK, re.IGNORECASE)
_DIGITS = r"(?P<a>\d{4}|\d\d?)(?P<mark>[./-])\s?(?P<b>\d\d?)(?P=mark)\s?(?P<c>\d{4}|\d\d?)\.?"
_DATED = re.compile(rf"{_DIGITS}(?:(?:T|,?\s+(?:u\s+|at\s+)?){_CLOCK})?", re.IGNORECASE)
_WORDED = re.compile(
    rf"(?P<day>(?=.*[^\W\d]{{3}}).*?\d\.?)(?:,?\s+(?:u\s+|at\s+)?(?=\d\d?(?::|\s*[ap]m)){_CLOCK})?",
    re.IGNORECASE,
)
_EPOCH = re.compile(r"(1[0-8]\d{8})(?:\d{3}){0,3}|([2-9]\d{8})000")
"""Unix time: from 2001 to 2030 in any unit, and from 1976 in the milliseconds of JSON."""
SERIAL = re.compile(r"[2-7]\d{4}([.,]\d+)?")
"""Days since 1899, as a spreadsheet counts them."""
_COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)(?:T?(\d\d)(\d\d)?(\d\d)?(Z)?)?")
_ZONES = {"Z": 0, "UTC": 0, "GMT": 0, "CET": 1, "CEST": 2}
_ORDERS: tuple[DateOrder, ...] = ("dmy", "mdy", "ymd")
_LONGEST = 64

_MONTHS = {
    form: number
    for language in LANGUAGES.values()
    for number, forms in enumerate(language.month_forms, 1)
    for form in forms
}


class _MonthNames(parser.parserinfo):
    """dateutil's month names, with those of every language in `LANGUAGES`."""

    def month(self, name: str) -> int | None:
        return _MONTHS.get(name.lower()) or super().month(name)


_MONTH_NAMES = _MonthNames()
_PARSER = parser.parser(_MONTH_NAMES)


def month_number(name: str) -> int | None:
    """The number of a month's name in any known language, from 1 for January."""
    return _MONTH_NAMES.month(name)


def full_year(year: int) -> int:
    """A year of two digits by POSIX's rule. dateutil's rule depends on today's date."""
    return year if year >= 100 else year + (1900 if year >= 69 else 2000)


class ParsedTime(NamedTuple):
    """The possible dates of a written time, with its time of day and offset."""

    days: dict[DateOrder, date]
    """Its date under each order that can read it. Empty for a time of day."""
    clock: timedelta | None
    offset: timezone | None = None


def parse_time(cell: Cell, *, bare: bool = False) -> ParsedTime | None:
    """The possible readings of a cell as a time, or None if it is not one.

    With `bare`, the column is known to hold times, so 6, 0600 and 20261231 are times too.
    """
    text = str(cell)
    if len(text) > _LONGEST:
        return None
    if bare:
        text = spelled_out(text)
    try:
        if match := _DATED.fullmatch(text):
            days = _days(*match.group("a", "b", "c", "mark"))
        elif match := _CLOCK_ALONE.fullmatch(text):
            plain = ":" in text or match["half"] or (bare and isinstance(cell, str))
            return ParsedTime({}, *_clock(match)) if plain else None
        elif match := _WORDED.fullmatch(text):
            days = _worded_days(match["day"])
        else:
            return None
        return ParsedTime(days, *_clock(match)) if days else None
    except ValueError, OverflowError:
        return None


def spelled_out(text: str) -> str:
    """A time that is written as one number, in ISO 8601. Anything else is left as it is."""
    if compact := _COMPACT.fullmatch(text):
        year, month, day, hour, minute, second, zone = compact.groups("")
        clock = f"T{hour}:{minute or '00'}:{second or '00'}{zone}" if hour else ""
        return f"{year}-{month}-{day}{clock}"
    if epoch := _EPOCH.fullmatch(text):
        return datetime.fromtimestamp(int(epoch[1] or epoch[2]), UTC).isoformat()
    if SERIAL.fullmatch(text):
        return (datetime(1899, 12, 30) + timedelta(float(text.replace(",", ".")))).isoformat()
    return f"{text[:-2]}:{text[-2:]}" if text.isdigit() and len(text) in (3, 4) else text


def date_orders(times: Iterable[ParsedTime]) -> list[DateOrder]:
    """The orders that read the most dates."""
    read = dict.fromkeys(_ORDERS, 0)
    for parsed in times:
        for order in parsed.days:
            read[order] += 1
    return [order for order, count in read.items() if count == max(read.values())]


def read_time(
    cell: Cell, orders: Iterable[DateOrder] = _ORDERS, zone: ZoneInfo | None = None
) -> datetime | time:
    """A moment, on the clock of `zone` if there is one, or a time of day."""
    parsed = parse_time(cell, bare=True)
    if parsed is None:
        raise ReadError(f"{quoted(cell)} is not a date or a time of day")
    clock = parsed.clock or timedelta()
    if not parsed.days:
        if zone and parsed.offset is not None:
            raise ReadError(f"{quoted(cell)} needs a date to be converted to {zone}")
        return (datetime.min + clock).time()
    days = {order: parsed.days[order] for order in orders if order in parsed.days}
    if not days:
        raise AmbiguityError(f"{quoted(cell)} is no date with --date-order {' or '.join(orders)}")
    if len(set(days.values())) > 1:
        ways = " or ".join(f"{day} with --date-order {order}" for order, day in days.items())
        raise AmbiguityError(f"{quoted(cell)} is {ways} (pass one)")
    moment = datetime.combine(days.popitem()[1], time(), parsed.offset) + clock
    if zone is None:
        return moment
    if parsed.offset is not None:
        return moment.astimezone(zone)
    if moment.replace(tzinfo=zone).astimezone(UTC).astimezone(zone).replace(tzinfo=None) != moment:
        raise AmbiguityError(f"{quoted(cell)} was skipped by the clocks of --timezone {zone}")
    return moment.replace(tzinfo=zone)


def read_moment(cell: Cell, orders: Iterable[DateOrder], zone: ZoneInfo | None) -> datetime:
    """Like `read_time`, but raises ReadError for a time with no date."""
    moment = read_time(cell, orders, zone)
    if not isinstance(moment, datetime):
        raise ReadError(f"{quoted(cell)} has no date")
    return moment


def iso_format(moment: datetime | time) -> str:
    """A time as it is stored: ISO 8601, or HH:MM if it has no date."""
    return moment.isoformat() if isinstance(moment, datetime) else moment.isoformat("minutes")


def instant(moment: datetime) -> float:
    """A moment as Unix time. One with no offset is taken as UTC."""
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def _days(first: str, second: str, third: str, mark: str) -> dict[DateOrder, date]:
    if len(first) == 4:
        return dict.fromkeys(_ORDERS, _date(first, second, third)) if len(third) <= 2 else {}
    if mark == ".":
        # Dates with full stops are always read with the day first.
        return dict.fromkeys(_ORDERS, _date(third, second, first))
    parts: dict[DateOrder, tuple[str, str, str]] = {
        "dmy": (third, second, first),
        "mdy": (third, first, second),
        "ymd": (first, second, third),
    }
    days = {}
    for order, (year, month, day) in parts.items():
        try:
            days[order] = _date(year, month, day)
        except ValueError:
            continue
    return days


def _date(year: str, month: str, day: str) -> date:
    if len(year) == 2:
        return date(full_year(int(year)), int(month), int(day))
    if not 1000 <= int(year) <= 9000:
        raise ValueError(year)
    return date(int(year), int(month), int(day))


def _worded_days(text: str) -> dict[DateOrder, date]:
    """The date in a text whose month is a word.

    It is parsed with two different defaults, which agree only if the text gives a complete date.
    """
    spaced = text.replace(".", " ")
    first, second = (
        _PARSER.parse(spaced, datetime(year, month, month), ignoretz=True)
        for year, month in ((2000, 1), (2004, 3))
    )
    whole = first == second and first.time() == time() and 1000 <= first.year <= 9000
    return dict.fromkeys(_ORDERS, first.date()) if whole else {}


def _clock(match: re.Match[str]) -> tuple[timedelta | None, timezone | None]:
    if match["hour"] is None:
        return None, None
    hour, minute = int(match["hour"]), int(match["minute"] or 0)
    second = float((match["second"] or "0").replace(",", "."))
    if match["half"] and hour <= 12:
        hour = hour % 12 + (12 if match["half"] in "pP" else 0)
    # A spreadsheet's 06:00 is often 05:59:59.999.
    clock = timedelta(hours=hour, minutes=minute, seconds=round(second))
    if minute > 59 or second > 60 or clock > timedelta(hours=24):
        raise ValueError(match[0])
    if offset := match["offset"]:
        digits = offset[1:].replace(":", "")
        hours, minutes = (digits, "0") if len(digits) <= 2 else (digits[:-2], digits[-2:])
        shift = timedelta(hours=int(hours), minutes=int(minutes))
        return clock, timezone(-shift if offset[0] == "-" else shift)
    if match["zone"]:
        return clock, timezone(timedelta(hours=_ZONES[match["zone"].upper()]))
    return clock, None
