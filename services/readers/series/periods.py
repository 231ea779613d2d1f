"""Periods longer than a day, such as 2026-03, Q1 2026 or 2025/26. Each is read as its first day."""

import re
from collections.abc import Iterable
from datetime import date, datetime
from typing import Literal

from ..diagnostics import ReadError, quoted
from ..strings import Cell
from .times import full_year, month_number

Period = Literal["month", "quarter", "half-year", "week", "year"]

_YEAR = r"(?:FY ?)?(?P<year>(?:1[6-9]|2[01])\d\d)\.?"
_SHORT_YEAR = r"(?:FY)?(?P<year>\d\d)"
_MONTH_NAME = r"(?P<number>[^\W\d]{3,})\.?"
_GAP = r"[-/ ,'_]{0,2}"


def _either_order(part: str) -> list[str]:
    return [_YEAR + _GAP + part, part + _GAP + _YEAR]


_FORMS: dict[Period, list[str]] = {
    "month": [
        rf"{_YEAR}(?:[-/]|[- ]?M)(?P<number>\d\d?)",
        rf"(?P<number>\d\d?)(?:[-/]|\. ){_YEAR}",
        *_either_order(_MONTH_NAME),
    ],
    "quarter": [*_either_order(r"[QK](?P<number>\d)"), rf"(?P<number>\d)Q{_GAP}{_YEAR}"],
    "half-year": _either_order(r"[HS](?P<number>\d)"),
    "week": _either_order(r"W(?P<number>\d\d?)"),
    "year": [rf"{_YEAR}[-/–](?:\d\d)?(?P<next>\d\d)", rf"(?=FY){_YEAR}"],
}
_LOOSE_FORMS: dict[Period, list[str]] = {
    "month": [
        rf"{_YEAR}(?P<number>\d\d)",
        rf"(?P<number>\d\d?)\.{_YEAR}",
        _MONTH_NAME + _GAP + _SHORT_YEAR,
    ],
    "quarter": [
        rf"[QK](?P<number>\d){_GAP}{_SHORT_YEAR}",
        rf"(?P<number>\d)Q{_GAP}{_SHORT_YEAR}",
        rf"{_SHORT_YEAR}{_GAP}Q(?P<number>\d)",
    ],
    "year": [rf"{_YEAR}(?:(?<=\.)0)?", rf"(?=FY){_SHORT_YEAR}"],
}
"""Forms that could be something else, such as a number, unless the column's name says a period."""
_LENGTH_IN_MONTHS = {"month": 1, "quarter": 3, "half-year": 6, "year": 12}
_LONGEST = 24


def parse_period(cell: Cell, period: Period, *, loose: bool = True) -> date | None:
    """The first day of the period that a cell names, if it names one of that length."""
    text = str(cell)
    forms = _FORMS[period] + (_LOOSE_FORMS.get(period, []) if loose else [])
    for form in forms if len(text) <= _LONGEST else ():
        if match := re.fullmatch(form, text, re.IGNORECASE):
            return _first_day(period, **match.groupdict())
    return None


def period_of(cells: Iterable[Cell], *, loose: bool) -> tuple[Period, list[Cell]]:
    """The length of period that reads the most cells, and those cells."""
    dated = [cell for cell in cells if re.search(r"\d\d", str(cell))]
    read = {
        period: [cell for cell in dated if parse_period(cell, period, loose=loose)]
        for period in _FORMS
    }
    return max(read.items(), key=lambda item: len(item[1]))


def read_period(cell: Cell, period: Period) -> datetime:
    """The start of the period in a cell. Raises ReadError if it is not such a period."""
    if day := parse_period(cell, period):
        return datetime(day.year, day.month, day.day)
    raise ReadError(f"{quoted(cell)} is not a {period}, as the others are")


def ordinal(cell: Cell) -> int | None:
    """The number of a month, quarter, week or day: 3, 03, 3.0, March, Q3 or Week 3."""
    match = re.fullmatch(
        r"(?:[QKWM]|(?:week|day|month|quarter) ?)?(\d{1,4})(?:[.,]0*)?", str(cell), re.IGNORECASE
    )
    return int(match[1]) if match else month_number(str(cell))


def _first_day(period: Period, year: str, number: str = "1", next: str = "") -> date | None:
    start, count = full_year(int(year)), ordinal(number)
    if count is None or (next and int(next) != (start + 1) % 100):
        return None
    try:
        if period == "week":
            return date.fromisocalendar(start, count, 1)
        return date(start, 1 + (count - 1) * _LENGTH_IN_MONTHS[period], 1)
    except ValueError:
        return None
