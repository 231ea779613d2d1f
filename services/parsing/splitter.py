"""Sentence boundaries for the lexical parser and the generator.

sentencex alone splits Croatian dates ("20. ožujka") and never splits inside a quotation, so it is
asked only which words are abbreviations.
"""

from collections.abc import Iterator
from functools import lru_cache

import regex

from ..languages.dictionary import Dictionary

LONGEST_ABBREVIATION = 4
CONTEXT = 24

_STOP = regex.compile(
    r"""
    [。！？｡]++ [\p{Pe}\p{Pf}]*+                     # Scripts with no spaces.
    | (?<![\p{STerm}…]) (?P<mark>[\p{STerm}…]++) [\p{Pe}\p{Pf}\p{Pi}"']*+
      (?P<detached>(?:[ ](?:''?|[\p{Pe}”])(?=[ ]|$))*+)  # Tokenised text: he left . '' Then
      (?=[ ]|$)
    """,
    regex.VERBOSE,
)
_CAPITAL_START = regex.compile(r"\p{STerm}\W+\p{Lu}")
_WORD = regex.compile(r"(?r)\w")
_LAST_WORD = regex.compile(r"(?r)[\w.'’-]*+")
_NEXT_WORD = regex.compile(r"[^\w,;:]*+(\w*+)(\.?)")
_DOTTED = regex.compile(r"(?:\p{L}{1,2}\.)+\p{L}{1,2}|[\p{Lu}\p{Ll}]")
_AFTER_NUMBER = regex.compile(r"(?r)\d ?(?:°|\w+/)?")
_VOWEL = regex.compile(r"(?i)[aeiouy\P{ASCII}]")
_ORDINAL = regex.compile(r"(?:\d{1,2}[.-])*\d{1,3}|[IVX]+")


class Splitter:
    def __init__(self, dictionary: Dictionary, units: bool = False) -> None:
        """With `units`, an abbreviation after a number may end a sentence: "20 mph. Rain"."""
        self._units = units
        self._dictionary = dictionary
        self._takes_dot = lru_cache(maxsize=1 << 15)(self._may_take_dot)

    def __call__(self, passage: str) -> Iterator[str]:
        # One capital, as in "I-95", does not show that sentences begin with one.
        cased = not (
            passage.islower() or (passage[0].islower() and not _CAPITAL_START.search(passage))
        )
        start = 0
        for stop in _STOP.finditer(passage):
            if stop.end() < len(passage) and self._ends(passage, start, stop, cased):
                yield passage[start : stop.end()].lstrip()
                start = stop.end()
        yield passage[start:].lstrip()

    def _ends(self, passage: str, start: int, stop: regex.Match[str], cased: bool) -> bool:
        if not stop["mark"]:
            return bool(_WORD.search(passage, stop.end()))
        before = _LAST_WORD.match(passage, max(start, stop.start() - CONTEXT), stop.start())
        after = _NEXT_WORD.match(passage, stop.end(), stop.end() + CONTEXT)
        assert before and after
        word, following = before[0], after[1]
        if not following or not _WORD.search(passage, start, stop.start()):
            return False
        if stop["mark"] == "." and passage[stop.start() - 1 : stop.start()] == " ":
            return True  # A tokeniser leaves the dot of an abbreviation on its word.
        if cased and following.islower():
            return False
        if stop["mark"] != "." or stop.end() > stop.end("mark"):
            return True
        is_alone = stop.start() - len(word) <= start + 1
        if is_alone and (word.isdecimal() or self._is_short_and_unknown(word)):
            return False  # The number of an item in a list, or a title.
        is_unit = word.isalpha() and _AFTER_NUMBER.match(passage, 0, stop.start() - len(word))
        if not self._takes_dot(word) or (self._units and is_unit and cased):
            return True
        # After "U.S." or "20." a capital proves nothing, unless only a sentence's start has it.
        is_initial = len(following) == 1 and after[2]
        # A long function word may be a surname too: "Mr. Young".
        is_name = word.istitle() and word.isalpha() and len(following) > LONGEST_ABBREVIATION
        return (
            following.istitle()
            and not (is_initial or is_name)
            and self._dictionary.is_function_word(following)
        )

    def _may_take_dot(self, word: str) -> bool:
        """Whether a dot after this word may be its own: an abbreviation, initial or ordinal."""
        dictionary = self._dictionary
        if _ORDINAL.fullmatch(word) and dictionary.has_ordinal_dot:
            return True
        if _DOTTED.fullmatch(word):
            return True
        if not word.isalpha() or word.isupper():
            return False
        has_vowel = _VOWEL.search(word)
        if has_vowel and word.islower() and dictionary.is_function_word(word):
            return False  # "me." and "se." end more sentences than they abbreviate.
        may_be_name = has_vowel and word.istitle()
        return dictionary.is_abbreviation(word) or (
            not may_be_name and self._is_short_and_unknown(word)
        )

    def _is_short_and_unknown(self, word: str) -> bool:
        return 0 < len(word) <= LONGEST_ABBREVIATION and self._dictionary.is_unknown(word)
