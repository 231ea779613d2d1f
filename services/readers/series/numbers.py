"""Numbers as people write them: with either decimal mark, thousands set apart, or a unit."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterable
from typing import NamedTuple

from ..diagnostics import AmbiguityError, ReadError, quoted
from ..settings import Decimal
from ..strings import Cell
from .times import month_number

_UNIT = r"[%€$£]|°\s?[CF]?|EUR|USD|kts?|kn|m/s|km/h|mph|hPa|mbar|[mck]?m|kg|[kM]Wh?"
_MEASURE = re.compile(rf"([+-]?)([€$£]?)\s?([+-]?[\d.,](?:[\d.,'’\s]|[eE][+-]?\d)*?)\s?({_UNIT})?")
_OTHER_UNIT = re.compile(r"[^a-zA-Z]*?[\d.)](\s[^\W\d_]|\s?(?:[°‰µ]|[^\W\d_](?=\S)))\S{0,11}")
"""A number and one word, which is longer than a letter unless a space sets it apart."""
_ACCOUNTING_NEGATIVE = re.compile(r"([€$£]?)\s?\(([^()+-]+)\)(.*)|()([^+-]*\d[.,]\d+)-()")
"""A negative number as accountants write it: (120.50) or 120.50-."""
_THOUSANDS: dict[Decimal, str] = {".": ",", ",": "."}
_FORMS = {
    mark: re.compile(
        rf"[+-]?(?=[{mark}]?\d)(\d*|[1-9]\d{{0,2}}([{other}'’\s]\d{{3}})+)"
        rf"([{mark}]\d*)?([eE][+-]?\d+)?"
    )
    for mark, other in _THOUSANDS.items()
}
_PLAIN = re.compile(r"-?\d{1,20}([.,](\d\d?|\d{4,20}))?")
"""A number that cannot have a thousands separator, as is true of nearly all."""
_MINUS = str.maketrans("−–", "--")
_LONGEST = 64


class ParsedNumber(NamedTuple):
    """The possible values of a written number, and its unit."""

    values: dict[Decimal, float]
    """The value under each decimal mark that can read it."""
    unit: str = ""


def parse_number(cell: Cell) -> ParsedNumber | None:
    """The possible readings of a cell as a number, or None if it is not one."""
    if isinstance(cell, float):
        return ParsedNumber({".": cell, ",": cell}) if math.isfinite(cell) else None
    if len(cell) > _LONGEST:
        return None
    if negative := _ACCOUNTING_NEGATIVE.fullmatch(cell):
        cell = "-" + "".join(negative.groups(""))
    match = _MEASURE.fullmatch(cell.translate(_MINUS))
    if not match:
        return None
    sign, currency, digits, unit = match.groups("")
    values = {
        mark: float(re.sub(rf"[^\d{mark}eE+-]", "", sign + digits).replace(",", "."))
        for mark, form in _FORMS.items()
        if form.fullmatch(sign + digits)
    }
    if values and all(map(math.isfinite, values.values())):
        return ParsedNumber(values, currency + unit)
    return None


def other_unit(cells: Collection[Cell]) -> str | None:
    """The word that follows the most numbers, where `parse_number` knows it as no unit."""
    units = Counter(
        text[match.start(1) :].strip()
        for text in map(str, cells)
        if (match := _OTHER_UNIT.fullmatch(text)) and parse_number(text[: match.start(1)])
        if not parse_number(text)
    )
    return next((unit for unit, _ in units.most_common(1) if not month_number(unit)), None)


def without_unit(cell: Cell, unit: str | None) -> Cell:
    return cell.removesuffix(unit).rstrip() if unit and isinstance(cell, str) else cell


def decimal_marks(numbers: Iterable[ParsedNumber]) -> set[Decimal]:
    """The marks that some number can only be read with."""
    return {mark for number in numbers if len(number.values) == 1 for mark in number.values}


def read_number(cell: Cell, decimal: Decimal | None, *, regional: bool = False) -> float:
    """The number in a cell.

    `decimal` decides how 1,234 is read. Without it, 1.234 is a fraction unless the file is
    `regional`.
    """
    if isinstance(cell, str) and _PLAIN.fullmatch(cell):
        return float(cell.replace(",", "."))
    number = parse_number(cell)
    if number is None:
        raise ReadError(f"{quoted(cell)} is not a number")
    if len(set(number.values.values())) == 1:
        return next(iter(number.values.values()))
    if decimal is None and (regional or "," in str(cell)):
        raise AmbiguityError(
            f"{quoted(cell)} is {number.values['.']:g} with --decimal=. "
            f"or {number.values[',']:g} with --decimal=, (pass one)"
        )
    return number.values[decimal or "."]
