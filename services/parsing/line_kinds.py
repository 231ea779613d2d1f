"""Recognise a byline, a date line or a caption by its words alone."""

from functools import cache
from itertools import product

import regex

from .. import languages
from ..languages.labels import labels
from .parse import BlockKind

LONGEST_LINE = 120
"""The most characters in a byline or a date line."""
LONGEST_CAPTION = 400
PLACE_WORDS = 3
"""A date line may have this many other words, if they are names: a place, a time zone."""

_WORD = regex.compile(r"(?<![\d\p{L}])\p{L}[\p{L}\p{M}'’-]*")
_NUMERIC_DATE = regex.compile(
    r"\b(?:\d{4}[-/.年] ?\d\d?[-/.月] ?\d\d?|\d\d?[-/.] ?\d\d?[-/.] ?\d{4}|\d\d?/\d\d?/\d\d)(?!\d)"
)
_DIGIT = regex.compile(r"\d")
_YEAR = regex.compile(r"\b[12]\d{3}\b")
_MERIDIEM = regex.compile(r"(?i)\b([ap])\.m\.")
_NAME = r"\p{Lu}[\p{L}\p{M}'’.-]*"
_FULL_NAME = rf"{_NAME}(?: \p{{Ll}}{{2,3}}){{0,2}} {_NAME}"
_SPEECH = regex.compile(r"""^[\p{Pi}\p{Pf}\p{Pd}"'`„]|[!?…:,;"”]$""")


class LineClassifier:
    """Classifies lines by the labels and month names of one language and of English."""

    def __init__(self, code: str) -> None:
        self._months: set[str] = set()
        self._date_words = set(labels(code, "date"))
        for language, width, context in product(
            map(languages.get, (code, "en")), ("wide", "abbreviated"), ("format", "stand-alone")
        ):
            self._months.update(map(_folded, language.months(width, context)))
            self._date_words.update(map(_folded, language.weekdays(width, context)))
        self._date_words |= self._months
        by, caption, source = (
            "|".join(labels(code, kind)) for kind in ("byline", "caption", "source")
        )
        self._byline = regex.compile(rf"\(?(?i:{by})(?: ?: {_NAME}| {_FULL_NAME})")
        label = rf"(?=\p{{Lu}})(?i:{caption})"
        # "Figure 2. The harbour", or "Photo: the harbour". A source or a copyright notice counts
        # only at the start of a line, since an article's last paragraph may end with one.
        numbered = rf"{label}(?:\.? \d+(?:\.\d+)*+ ?[.:|–—-]| ?:) "
        self._caption = regex.compile(rf"[(\[]?(?:{numbered}|(?=\p{{Lu}})(?i:{source}) ?: |©)")
        # "The harbour. Photo: Agency", "(Agency Photo/Name)" or "© Agency", at the end of a line.
        credit = rf"{label}(?: ?:| (?i:{by})) |(?:\p{{Lu}}+ )?{label}/|©(?! ?\d) ?"
        self._credit = regex.compile(
            rf"(?r)(?:^|[.!?|/] |[(\[])(?:{credit})(?!\p{{Ll}})\S+(?: \S+){{0,7}}"
        )

    def kind(self, text: str) -> BlockKind | None:
        """The line's kind, or None if it is no byline, date line or caption."""
        if len(text) > LONGEST_CAPTION:
            return None
        if len(text) <= LONGEST_LINE and not _SPEECH.search(text):
            if self._is_byline(text):
                return "byline"
            if self._is_date(text):
                return "date"
        return "caption" if self._caption.match(text) or self._credit.match(text) else None

    def _is_byline(self, text: str) -> bool:
        if not (found := self._byline.match(text)):
            return False
        # Lower-case words and a full stop make it a sentence: "By New Year it had opened."
        rest = self._other_words(text[found.end() :])
        return not (text.endswith(".") and any(word.islower() for word in rest))

    def _is_date(self, text: str) -> bool:
        if not _DIGIT.search(text):
            return False
        text = _MERIDIEM.sub(r"\1m", text)
        has_month = not self._months.isdisjoint(map(_folded, _WORD.findall(text)))
        if not (has_month or _NUMERIC_DATE.search(text)):
            return False
        others = self._other_words(text)
        if text.endswith(".") and others:
            # "Zagreb, 9. siječnja 2027." is a date line, and "Sold on 9 May." is a sentence.
            return bool(_YEAR.search(text)) and text.startswith(f"{' '.join(others)},")
        return len(others) <= PLACE_WORDS and not any(word.islower() for word in others)

    def _other_words(self, text: str) -> list[str]:
        """The words that are no part of a date."""
        return [word for word in _WORD.findall(text) if _folded(word) not in self._date_words]


def _folded(word: str) -> str:
    return word.lower().rstrip(".")


@cache
def line_classifier(language: str) -> LineClassifier:
    """The shared classifier for a language."""
    return LineClassifier(language)
