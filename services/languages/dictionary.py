"""Lemmas, function words and abbreviations, from simplemma, stopwords-iso and sentencex."""

import re
from functools import cached_property

import sentencex
import stopwordsiso
from babel.units import format_unit
from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

from . import lemmas
from .codes import base_language, locale_of

# The codes that the libraries use, where they differ from the language's.
_LEMMAS_OF = dict.fromkeys(("hr", "bs", "sr", "sh", "cnr"), "hbs") | {"no": "nb", "fil": "tl"}
_STOP_WORDS_OF = {"hbs": "hr", "nb": "no", "nn": "no"}
# Serbian has two alphabets, and the lists of function words and abbreviations are in the Latin one.
_SERBIAN = "абвгдђежзијклмнопрстћуфхцчш", "abvgdđežzijklmnoprstćufhcčš"
_TO_LATIN = {"hbs": str.maketrans(*_SERBIAN) | str.maketrans({"љ": "lj", "њ": "nj", "џ": "dž"})}
# Languages that write "20th" as "20.".
_ORDINAL_DOT = frozenset({
    "bs", "cnr", "cs", "da", "de", "et", "eu", "fi", "fo", "hbs", "hr", "hu",
    "is", "lb", "lv", "nb", "nn", "no", "pl", "sh", "sk", "sl", "sr", "tr",
})  # fmt: skip
# Languages whose years take that dot too, with the endings of their verbs' lemmas.
_INFINITIVES = {"hbs": ("ti", "ći", "ти", "ћи")}
# Words of one letter that abbreviate nothing. Some stop lists hold the whole alphabet.
_ONE_LETTER_WORDS = {"hbs": "aiuаиу", "cs": "aiu", "sk": "aiu", "pl": "ai", "ru": "аия"}
_LETTERS = re.compile(r"[^\W\d]{2,}")

SHORT_WORD = 3
"""In a language with no stop list, words of up to this many letters count as function words."""


class Dictionary:
    """Word lookups for one language. Simple rules stand in where a library lacks the language."""

    def __init__(self, language: str) -> None:
        self.language = base_language(language)
        self.has_ordinal_dot = self.language in _ORDINAL_DOT
        code = _LEMMAS_OF.get(self.language, self.language)
        self._code = code if code in SUPPORTED_LANGUAGES else None
        self._stop_words = stopwordsiso.stopwords(_STOP_WORDS_OF.get(code, code))
        self._infinitives = _INFINITIVES.get(code, ())
        self.has_year_dot = bool(self._infinitives)
        self.one_letter_words = frozenset(_ONE_LETTER_WORDS.get(code, ""))
        self._to_latin = _TO_LATIN.get(code, {})

    def lemma(self, word: str) -> str:
        """The word's lemma, or the word in lower case if the language has no dictionary."""
        return lemmas.lemmatise(word, self._code) if self._code else word.lower()

    def is_function_word(self, word: str) -> bool:
        """Whether the word is on the language's stop list."""
        if not self._stop_words:
            return len(word) <= SHORT_WORD and word[-1].islower()
        return word.lower().replace("’", "'").translate(self._to_latin) in self._stop_words

    def is_unknown(self, word: str) -> bool:
        """Whether the language has a dictionary and the word is not in it."""
        return self._code is not None and not lemmas.is_known(word, self._code)

    def is_common_word(self, word: str) -> bool:
        """Whether the dictionary has this capitalised word in lower case, and not as a name."""
        return self._code is not None and not self.is_unknown(word) and self.lemma(word).islower()

    def is_verb(self, word: str) -> bool:
        """Whether this is a form of a verb. It is known only for languages with `has_year_dot`."""
        return self.lemma(word).endswith(self._infinitives) and not self.is_unknown(word)

    @cached_property
    def unit_symbols(self) -> frozenset[str]:
        """The short names of units, such as mm and mph, in this language and in English."""
        native = locale_of(self.language)
        symbols = frozenset(
            format_unit("", str(unit), length, locale=locale).strip()
            for locale in (native, locale_of("en"))
            for unit in locale.unit_display_names
            for length in ("short", "narrow")
        )
        # Abbreviated scale words are not units, even if English has such a unit: Croatian "mil."
        scales = native.compact_decimal_formats["short"].get("other", {}).values()
        return symbols - {word for scale in scales for word in _LETTERS.findall(scale.pattern)}

    def is_abbreviation(self, word: str) -> bool:
        """Whether sentencex lists the word as an abbreviation."""
        word = word.translate(self._to_latin)
        # sentencex does not show its lists, but it does not split after what is on them.
        return len(sentencex.segment(self.language, f"Xx {word}. Xx")) == 1
