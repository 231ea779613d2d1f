"""Rule-based sentence splitting, for the lexical parser and the generator.

sentencex supplies only the abbreviations. Its own splitter breaks Croatian dates ("20. ožujka") and
never splits inside a quotation.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import regex

from ..languages.dictionary import Dictionary

LONGEST_ABBREVIATION = 4
CONTEXT = 24
"""The most characters that are examined on either side of a stop."""
LONGEST_OPENING = 200
"""The most characters of a phrase that opens a sentence and has no verb."""
LABELS = "ABCDEX"
"""The letters that usually name a thing after its noun: "plan B", "vitamin D"."""

_STOP = regex.compile(
    r"""
    [。！？｡]++ [\p{Pe}\p{Pf}]*+                     # Scripts with no spaces.
    | (?<![\p{STerm}…]) (?P<mark>[\p{STerm}…]++)
      (?P<closers>[\p{Pe}\p{Pf}\p{Pi}"']*+
        (?:\[[^\[\]]{1,24}\](?::\d{1,4})?|[⁰¹²³⁴-⁹†‡]++(?:[,⁻–](?=[⁰¹²³⁴-⁹]))?)*+  # .[1] and .¹
        (?:[ ](?:''?|[\p{Pe}”])(?=[ ]|$))*+         # Tokenised text: he left . '' Then
      )
      (?:(?<=\p{Ll}{3}\.)\d{1,3}(?:[,–-]\d{1,3})*+(?=[ ]\p{Lu}|$))?+  # A superscript, flattened.
      (?:(?:[ ]?\[\d[\d, –-]{0,20}\])++(?=[ ]|$))?+  # A citation after a space.
      (?:(?=[ ]|$)|(?P<unspaced>(?=\p{Lu})))
    """,
    regex.VERBOSE,
)
_CAPITAL_START = regex.compile(r"\p{STerm}\W+\p{Lu}")
_WORD = regex.compile(r"(?r)\w")
_WORDS = regex.compile(r"\p{L}+")
_LAST_WORD = regex.compile(r"(?r)(?:[\w.'’-]|(?<=\d\.?)[:,/–](?=\d))*+")
_NEXT_WORD = regex.compile(r"[^\w,;:]*+(\w*+)(\.?)")
_DOTTED = regex.compile(r"(?:\p{L}{1,2}\.)+\p{L}{1,2}|[\p{Lu}\p{Ll}]")
_VOWEL = regex.compile(r"(?i)[aeiouy\P{ASCII}]")
_ORDINAL = regex.compile(r"(?:\d{1,2}\.[-–/])?\d{1,3}|[IVX]+")
_DAY_AND_MONTH = regex.compile(r"(?:[0-2]?\d|3[01])\.(?:0?[1-9]|1[0-2])")
_YEAR = regex.compile(r"(?:\d{1,2}\.){0,2}(?:1\d|20)\d\d(?:\.?[-–/](?:\d\d){1,2})?")

# These match backwards from the start of the word before a stop.
_AFTER_NUMBER = regex.compile(r"(?r)(?P<number>\d++) ?(?P<compound>[°º] ?|\w+/)?")
_IN_SCORE = regex.compile(r"(?r)\d(?: ?[-–:] | [-–:])")
_AFTER_LETTER = regex.compile(r"(?r)\b\p{L}\. ")
_AFTER_LOWER_CASE = regex.compile(r"(?r)\b(\p{Ll}{2,24}) ")
_IN_ADDRESS = regex.compile(r"(?r)[/\\@=#][^ ]{0,200}")

# These match from the end of a stop.
_REFERENCE = regex.compile(r" [(\[]| \d")
_CITED_YEAR = regex.compile(r" \([^()]{0,40}\d{4}[^()]{0,20}\)(?! ?\p{Lu})")
_REST_OF_RANGE = regex.compile(r" ?[-–—/] ?\d")
_LETTER = regex.compile(r" \p{L}\.")
_PLAIN_WORD = regex.compile(r"(?!(?:Com|Net|Org)\b)\p{Lu}\p{Ll}*+(?:['’]\p{Ll}++)?+(?=[,;:]? )")


class _Stop(NamedTuple):
    """A mark that may end a sentence, with the words on either side of it."""

    passage: str
    start: int
    """The offset at which the current sentence starts."""
    match: regex.Match[str]
    word: str
    following: str
    following_has_dot: bool

    def before_word(self, pattern: regex.Pattern[str]) -> regex.Match[str] | None:
        return pattern.match(self.passage, self.start, self.match.start() - len(self.word))

    def after(self, pattern: regex.Pattern[str]) -> regex.Match[str] | None:
        return pattern.match(self.passage, self.match.end())


class Splitter:
    """Splits a passage, which is one line with single spaces, into sentences."""

    def __init__(self, dictionary: Dictionary, units: bool = False) -> None:
        """With `units`, any abbreviation after a number is a unit, and may end a sentence."""
        self._units = units
        self._dictionary = dictionary
        self._takes_dot = lru_cache(maxsize=1 << 15)(self._may_take_dot)

    def __call__(self, passage: str) -> Iterator[str]:
        # A stray capital, as in "I-95", does not show that the text capitalises its sentences.
        cased = not (
            passage.islower() or (passage[0].islower() and not _CAPITAL_START.search(passage))
        )
        start = 0
        for match in _STOP.finditer(passage):
            end = match.end()
            if end == len(passage):
                break
            is_plain = self._is_plain_boundary(passage, start, match)
            if is_plain or self._is_boundary(passage, start, match, cased):
                yield passage[start:end].lstrip()
                start = end
        yield passage[start:].lstrip()

    def _is_plain_boundary(self, passage: str, start: int, match: regex.Match[str]) -> bool:
        """Whether this is a dot between an ordinary word and a capital, as most boundaries are."""
        dot, end = match.span()
        space = passage.rfind(" ", max(start + 1, dot - CONTEXT), dot)
        if space < 0 or passage[dot : end + 1] != ". ":
            return False
        word, initial = passage[space + 1 : dot], passage[end + 1 : end + 2]
        return word.isalpha() and initial.isupper() and not self._takes_dot(word)

    def _is_boundary(self, passage: str, start: int, match: regex.Match[str], cased: bool) -> bool:
        """Whether a stop ends the sentence. `cased` says that sentences begin with capitals."""
        if not match["mark"]:
            return bool(_WORD.search(passage, match.end()))
        before = _LAST_WORD.match(passage, max(start, match.start() - CONTEXT), match.start())
        after = _NEXT_WORD.match(passage, match.end(), match.end() + CONTEXT)
        assert before and after
        stop = _Stop(passage, start, match, before[0], after[1], bool(after[2]))
        if not stop.following or not _WORD.search(passage, start, match.start()):
            return False
        if match["unspaced"] is not None and not self._lacks_space(stop):
            return False
        if match["mark"] == "." and passage[match.start() - 1 : match.start()] == " ":
            return True  # A tokeniser leaves the dot of an abbreviation on its word.
        if cased and stop.following.islower():
            return False
        return match["mark"] != "." or bool(match["closers"]) or self._is_full_stop(stop, cased)

    def _lacks_space(self, stop: _Stop) -> bool:
        """Whether the words around a stop are prose ("school.It is"), and not one name or URL."""
        word, following, dictionary = stop.word, stop.following, self._dictionary
        is_dotted = "." in word or len(word) == len(following) == 1
        if is_dotted or "_" in word or not stop.after(_PLAIN_WORD):
            return False
        if not self._is_unit(stop) and (self._takes_dot(word) or stop.before_word(_IN_ADDRESS)):
            return False
        if dictionary.is_function_word(following):
            return True
        # "System.Console" and "notes.Rmd" are names, by the capital and by the unknown word.
        return not (word[:1].isupper() or dictionary.is_unknown(following) or len(following) == 1)

    def _is_full_stop(self, stop: _Stop, cased: bool) -> bool:
        """Whether a dot ends the sentence, though it may also belong to the word before it."""
        word, dictionary = stop.word, self._dictionary
        is_alone = stop.match.start() - len(word) <= stop.start + 1
        if is_alone and (word.isdecimal() or self._is_short_and_unknown(word)):
            return False  # The number of an item in a list, or a title.
        if stop.after(_CITED_YEAR):
            return False
        if dictionary.has_year_dot and (_YEAR.fullmatch(word) or _DAY_AND_MONTH.fullmatch(word)):
            return self._ends_at_date(stop)
        if cased and self._is_unit(stop) and not stop.after(_REFERENCE):
            return True
        if word.isdecimal() and stop.before_word(_IN_SCORE):
            return True
        if not self._takes_dot(word):
            # A stop list may hold an abbreviation, as it does the "al" of "et al. (in press)".
            return not (stop.after(_REFERENCE) and self._is_listed_abbreviation(word))
        return (
            cased and not is_alone and self._is_letter_as_word(stop)
        ) or self._next_word_opens_sentence(stop)

    def _ends_at_date(self, stop: _Stop) -> bool:
        """Whether a date ends the sentence. That takes a verb before it, which "Od 2019." lacks."""
        if stop.after(_REST_OF_RANGE) or stop.following.isdecimal():
            return False
        if stop.match.start() - stop.start > LONGEST_OPENING or self._next_word_opens_sentence(
            stop
        ):
            return True
        words = _WORDS.findall(stop.passage, stop.start, stop.match.start())
        return any(map(self._dictionary.is_verb, words))

    def _is_unit(self, stop: _Stop) -> bool:
        """Whether the word before a stop is the unit of a number: "25 °C", "90 km/h", "20 mm"."""
        number = stop.word.isalpha() and stop.before_word(_AFTER_NUMBER)
        if not number:
            return False
        if self._units or number["compound"]:
            return True
        if stop.word not in self._dictionary.unit_symbols or stop.after(_LETTER):
            return False
        # After a year it may be an initial or a title: "In 1905 A. Kos", "1990 dr. Horvat".
        return not _YEAR.fullmatch(number["number"]) or (
            stop.word.islower() and self._dictionary.is_common_word(stop.following)
        )

    def _is_letter_as_word(self, stop: _Stop) -> bool:
        """Whether the word before a stop is a single letter but not an initial, as in vitamin C."""
        letter, dictionary = stop.word, self._dictionary
        if len(letter) > 1 or not letter.isalpha():
            return False
        if stop.before_word(_AFTER_LETTER) or stop.after(_LETTER) or stop.after(_REFERENCE):
            return False
        if letter in dictionary.one_letter_words:
            return True
        labelled = stop.before_word(_AFTER_LOWER_CASE) if letter in LABELS else None
        if not labelled or dictionary.is_function_word(labelled[1]):
            return False
        return dictionary.is_common_word(stop.following)

    def _next_word_opens_sentence(self, stop: _Stop) -> bool:
        """Whether the next word is a capitalised function word, which only starts a sentence."""
        word, following = stop.word, stop.following
        if not following.istitle() or (len(following) == 1 and stop.following_has_dot):
            return False
        # A long function word may be a surname too: "Mr. Young".
        is_name = word.istitle() and word.isalpha() and len(following) > LONGEST_ABBREVIATION
        return not is_name and self._dictionary.is_function_word(following)

    def _may_take_dot(self, word: str) -> bool:
        """Whether a dot may belong to this word, as to an abbreviation, initial or ordinal."""
        dictionary = self._dictionary
        is_ordinal = _ORDINAL.fullmatch(word) or _DAY_AND_MONTH.fullmatch(word)
        if is_ordinal and dictionary.has_ordinal_dot:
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

    def _is_listed_abbreviation(self, word: str) -> bool:
        return word.isalpha() and word.islower() and self._dictionary.is_abbreviation(word)

    def _is_short_and_unknown(self, word: str) -> bool:
        return 0 < len(word) <= LONGEST_ABBREVIATION and self._dictionary.is_unknown(word)
