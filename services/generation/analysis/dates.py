"""Finds dates in texts, such as "7. veljače 2021.", "Sunday, February 7th" or "7.2.2021"."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from functools import cache, lru_cache
from typing import NamedTuple

from ...languages import Language
from ..tokens import fold

_FIELDS = re.compile(
    r"(?:E,?)?(?:d(?:\.|s)?o?M(?:\.?,?o?y)?|M\.?ds?(?:,?y)?|M,?y)|n\.?|d/d/y|y-d-d"
)
"""The orders of a date's parts, each token as a letter: E a weekday, d a day, s its suffix, o a
word such as "of", M a month's name, y a year, and n a whole date in digits."""
_NUMERIC = re.compile(r"(\d\d?)\.(\d\d?)\.(\d{4})")


class WrittenDate(NamedTuple):
    """A date in a text, from token `start` to `end`."""

    start: int
    end: int
    parts: dict[str, int]
    """The parts that it gives, among day, month, year and weekday."""
    pattern: str
    """Its text, with a field of `date_fields` in place of each part."""

    @property
    def iso(self) -> str | None:
        """The date in ISO 8601, or None if it is partial or invalid."""
        with suppress(KeyError, ValueError):
            return date(self.parts["year"], self.parts["month"], self.parts["day"]).isoformat()
        return None


def date_fields(day: date, language: Language) -> dict[str, int | str]:
    """The values of the fields in a date pattern."""
    names = {
        field: names[day.weekday() if "weekday" in field else day.month - 1]
        for field, names in _names(language).items()
    }
    numbers = {"day": day.day, "month": day.month, "year": day.year, "weekday": day.weekday()}
    lower = {f"{field}_lower": name.lower() for field, name in names.items()}
    return {**numbers, **names, **lower, "suffix": language.ordinal_suffix(day.day) or ""}


def find_dates(tokens: Sequence[str], language: Language) -> Iterator[WrittenDate]:
    """The dates in a text. One with slashes comes twice: day first, and month first."""
    classes = "".join(_class(fold(token), language) for token in tokens)
    for found in _FIELDS.finditer(classes):
        start = found.start()
        if found[0][0] == "n":
            day, month, year = tokens[start].strip().split(".")
            pattern = f"{_digits('day', day)}.{_digits('month', month)}.{{year}}"
            parts = {"day": int(day), "month": int(month), "year": int(year)}
            yield WrittenDate(start, start + 1, parts, pattern)
            continue
        orders = {"d/d/y": [("day", "month"), ("month", "day")], "y-d-d": [("month", "day")]}
        for order in orders.get(found[0], [("day",)]):
            yield _written(tokens, start, found[0], list(order), language)


def _written(
    tokens: Sequence[str], start: int, classes: str, order: list[str], language: Language
) -> WrittenDate:
    parts, pattern = {}, ""
    for kind, token in zip(classes, tokens[start:], strict=False):
        word = field = token.strip()
        if kind in "dy":
            part = "year" if kind == "y" else order.pop(0)
            parts[part], field = int(word), _digits(part, word)
        elif kind in "EM":
            name, index = _words(language)[fold(word)]
            parts[name.partition("_")[0]] = index
            spelled = _names(language)[name][index - 1 if kind == "M" else index]
            field = f"{{{name}{'_lower' if word.islower() and not spelled.islower() else ''}}}"
        elif kind == "s":
            field = "{suffix}"
        pattern += token.removesuffix(word) + field
    return WrittenDate(start, start + len(classes), parts, pattern.strip())


def _digits(part: str, written: str) -> str:
    return f"{{{part}:02}}" if written[0] == "0" else f"{{{part}}}"


@lru_cache(1 << 14)
def _class(word: str, language: Language) -> str:
    if word.isdecimal():
        return "y" if len(word) == 4 else "d" if len(word) <= 2 and 0 < int(word) <= 31 else "_"
    if word in _words(language):
        return "M" if _words(language)[word][0].startswith("month") else "E"
    if word in {language.ordinal_suffix(day) for day in (1, 2, 3, 4)}:
        return "s"
    if word in ("of", "de"):
        return "o"
    return word if word in ".,/-" else "n" if _NUMERIC.fullmatch(word) else "_"


@cache
def _names(language: Language) -> dict[str, list[str]]:
    return {
        "month_name": language.months(),
        "month_alone": language.months(context="stand-alone"),
        "month_short": [name.rstrip(".") for name in language.months("abbreviated")],
        "weekday_name": language.weekdays(),
    }


@cache
def _words(language: Language) -> dict[str, tuple[str, int]]:
    """Each name's field, and its month from 1 or its weekday from 0."""
    return {
        name.casefold(): (field, index + 1 if field.startswith("month") else index)
        for field, names in reversed(_names(language).items())
        for index, name in enumerate(names)
    }
