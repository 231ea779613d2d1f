"""The generic language, from CLDR: plural categories, month names, scale words, list patterns."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar

lazy from babel import Locale

from .codes import base_language, locale_of
from .negations import NEGATIONS
lazy from .dictionary import Dictionary

ENGLISH_POINTS = (
    "N", "NNE", "NE", "ENE", "E", "ESE", "SE", "SSE",
    "S", "SSW", "SW", "WSW", "W", "WNW", "NW", "NNW",
)  # fmt: skip
_CAPITALISED_NOUNS = ("de", "lb")
_SHORT = 3
_SCALES = (6, 9, 12)


class Language:
    """What Potka knows of a language. Subclasses add the rules that no library provides."""

    points: ClassVar[tuple[str, ...]] = ENGLISH_POINTS
    """The sixteen points of the compass in letters, clockwise from north."""
    cardinal_points: ClassVar[tuple[str, ...]] = ()
    """North, east, south and west in words, of which the other points are compounds."""
    numerals: ClassVar[dict[int, str]] = {}
    """Small numbers in words, where the word does not change with what is counted."""
    ordinals: ClassVar[dict[int, str]] = {}
    hours: ClassVar[dict[str, tuple[int, int]]] = {}
    """Additions and corrections to CLDR's `times_of_day`."""
    halves: ClassVar[tuple[str, ...]] = ()
    """The words for the first half of a time of day and for the second: "early", "late"."""
    variable_winds: ClassVar[tuple[str, ...]] = ()
    """Words for a wind of variable direction, in lower case."""
    calm_winds: ClassVar[tuple[str, ...]] = ()
    month_forms: ClassVar[tuple[list[str], ...]] = ()
    """The spellings of each month that a table may use beside English, from January."""
    headers: ClassVar[dict[str, str]] = {}
    """Usual column names beside the English ones, separated by spaces, by the column's purpose."""
    connectives: ClassVar[frozenset[str]] = frozenset()
    """Conjunctions, articles, auxiliaries and other words that state no fact."""
    sequences: ClassVar[frozenset[str]] = frozenset()
    """Words such as "then" and "later", which compare rows and so need more than one."""
    negations: frozenset[str] = frozenset()
    bounds: ClassVar[dict[str, bool]] = {}
    """Patterns for open ranges, such as "up to _", and whether the number is the upper bound."""
    inflects_names: ClassVar[bool] = True
    """Whether a name's form may depend on its role in the sentence."""
    declines: ClassVar[bool] = False
    """Whether `declension` knows the language's rules."""
    joins: ClassVar[dict[str, str]] = {}
    """Words whose form depends on the next word, with their other form: "a" and "an"."""

    def __init__(self, code: str) -> None:
        self.code = code
        self.capitalises_nouns = base_language(code) in _CAPITALISED_NOUNS
        self.negations = self.negations or NEGATIONS.get(base_language(code), frozenset())
        self.short_joins = {long: short for short, long in self.joins.items()}

    def join(self, word: str, following: str) -> str:
        """The form that a key of `joins` has before the following words."""
        return word

    def joined(self, word: str, following: str, like: str) -> str:
        """`join`'s form and any space after it, with a capital if the word `like` has one."""
        form = self.join(word, following)
        if like[0].isupper():
            form = form[0].upper() + form[1:]
        return f"{form} " if form[-1].isalpha() else form

    def is_connective(self, word: str) -> bool:
        """Whether a word is in `connectives`, or, if that is empty, is a short function word."""
        if self.connectives:
            return word in self.connectives
        is_short = 0 < len(word) <= _SHORT and word not in self.negations
        return is_short and self.dictionary.is_function_word(word)

    def ordinal_suffix(self, number: int) -> str | None:
        """The letters that make an ordinal of digits, as in "3rd"."""
        return None

    def declension(self, name: str) -> Sequence[str] | None:
        """A name in each grammatical case, with "" for an uncertain form. None if it is unknown."""
        return None

    def point_names(self, separator: str) -> tuple[str, ...]:
        """The sixteen points in words, such as "north-northeast". Empty if they are not known."""
        return ()

    def plural_category(self, number: float) -> str:
        """The CLDR plural category of a number: zero, one, two, few, many or other."""
        return str(self._locale.plural_form(int(number) if number.is_integer() else number))

    def months(self, width: str = "wide", context: str = "format") -> list[str]:
        """The month names from January. The `format` context gives the case used in dates."""
        return [str(self._locale.months[context][width][month]) for month in range(1, 13)]

    def weekdays(self, width: str = "wide", context: str = "stand-alone") -> list[str]:
        """The weekday names from Monday."""
        return [str(self._locale.days[context][width][day]) for day in range(7)]

    @cached_property
    def times_of_day(self) -> dict[str, tuple[int, int]]:
        """Words such as "evening", in lower case, with the first and last hour that they mean."""
        found: dict[str, tuple[int, int]] = {}
        names, all_rules = (
            self._locale.day_periods["stand-alone"]["wide"],
            self._locale.day_period_rules,
        )
        for period, rules in all_rules.get(None, {}).items():
            name = str(names.get(period, "")).casefold()
            start, end = (
                rules[0].get(key, rules[0].get("at", 0)) // 3600 for key in ("from", "before")
            )
            if name.isalpha():
                found.setdefault(name, ((start - 1) % 24, 0))
                last = end + 1 if start == end else end
                found[name] = found[name][0], last % 24
        return found | self.hours

    @cached_property
    def halved_times(self) -> dict[tuple[str, ...], tuple[int, int]]:
        """Phrases such as ("late", "evening"), with the first and last hour that they may mean."""
        found: dict[tuple[str, ...], tuple[int, int]] = {}
        for word, (first, last) in self.times_of_day.items():
            half = (last - first) % 24 // 2
            spans = (first, (first + half) % 24), ((last - half) % 24, last)
            found |= {
                (modifier, word): span for modifier, span in zip(self.halves, spans, strict=False)
            }
        return found

    @cached_property
    def calendar_words(self) -> frozenset[str]:
        """The names of weekdays, months and times of day, in lower case."""
        names = [*self.weekdays(), *self.weekdays(context="format"), *self.months()]
        return frozenset([*self.times_of_day, *map(str.casefold, names)])

    def scale_word(self, exponent: int, mantissa: float) -> str | None:
        """The word for a power of ten, such as "million" for 6, inflected to follow `mantissa`."""
        words = self._scale_words.get(exponent, {})
        return words.get(self.plural_category(mantissa), words.get("other"))

    @cached_property
    def scale_exponents(self) -> dict[str, int]:
        """The power of ten that each form of each scale word stands for."""
        return {word: n for n, words in self._scale_words.items() for word in words.values()}

    @cached_property
    def decimal_mark(self) -> str:
        return "," if self._locale.number_symbols["latn"]["decimal"] == "," else "."

    @cached_property
    def list_separators(self) -> tuple[str, str]:
        """The separator between the members of a list, and the one before the last member."""
        patterns = self._locale.list_patterns["standard"]
        middle, last = (str(patterns[part]).format("", "") for part in ("middle", "2"))
        return middle, last.replace("\N{NO-BREAK SPACE}", " ")

    @cached_property
    def conjunctions(self) -> frozenset[str]:
        """The words that may stand before the last member of a list: "and" and "or"."""
        patterns = (self._locale.list_patterns.get(kind, {}) for kind in ("standard", "or"))
        return frozenset(str(parts.get("2", "")).format("", "").strip() for parts in patterns)

    @cached_property
    def date_pattern(self) -> str:
        """The long date, as a format string with the fields day, month, month_name and year."""
        fields = {"MMMM": "{month_name}", "d": "{day}", "M": "{month}", "y": "{year}"}
        pattern = self._locale.date_formats["long"].pattern.replace(
            "\N{NARROW NO-BREAK SPACE}", " "
        )
        parts = re.findall(r"'[^']*'|MMMM|d+|M+|y+|.", pattern)
        return "".join(fields.get(part, fields.get(part[0], part.strip("'"))) for part in parts)

    @cached_property
    def dictionary(self) -> Dictionary:
        return Dictionary(self.code)

    @cached_property
    def _scale_words(self) -> dict[int, dict[str, str]]:
        found: dict[int, dict[str, str]] = {}
        for category, patterns in self._locale.compact_decimal_formats.get("long", {}).items():
            for exponent in _SCALES:
                pattern = patterns.get(str(10**exponent))
                digits, *words = pattern.pattern.split() if pattern else [""]
                if digits == "0" and len(words) == 1 and words[0].isalpha():
                    found.setdefault(exponent, {})[category] = words[0]
        return found

    @cached_property
    def _locale(self) -> Locale:
        return locale_of(self.code)
