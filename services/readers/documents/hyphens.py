"""Dehyphenation: joining typeset lines, and the words that were broken at their ends."""

from collections.abc import Sequence
from itertools import pairwise

import regex

lazy from ...languages.dictionary import Dictionary

_WORD = regex.compile(r"\p{L}+(?:-\p{L}+)*")
_BROKEN = regex.compile(r"(?r)(\p{L}+)([-‐])")
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}。，、]"
# A line may also break after a dash or a slash that has no space before it.
_TIGHT = regex.compile(rf"(?r)[^\s-]--?|\S[‐–—/]|\xad|{_UNSPACED}")


class Joiner:
    """Joins lines. The document's words, and then a dictionary, decide if a hyphen stays."""

    def __init__(self, lines: Sequence[str], language: str | None) -> None:
        self._dictionary = Dictionary(language) if language else None
        self._words = {word.lower() for line in lines for word in _WORD.findall(line)}
        breaks = (_halves(line, following) for line, following in pairwise(lines))
        # Most documents break a line only at a hyphen that the writer typed.
        self._hyphenates = any(self._is_broken(*halves) for halves in breaks if halves)

    def __call__(self, lines: Sequence[str]) -> str:
        return "".join([*(self._ended(*pair) for pair in pairwise(lines)), lines[-1]])

    def _ended(self, line: str, following: str) -> str:
        """A line with what joins it to the next."""
        if (halves := _halves(line, following)) and self._is_one_word(*halves, line[-1]):
            return line[:-1]
        return line if _TIGHT.match(line) else line + " "

    def _is_one_word(self, first: str, second: str, hyphen: str) -> bool:
        """Whether a hyphen at the end of a line only breaks a word, and should be removed."""
        whole = first + second
        if f"{first}-{second}".lower() in self._words:
            return False
        # A word keeps its case across a break, unlike "pro-European" or "NATO-led".
        if second[0].isupper() != first[-1].isupper():
            return False
        # Typists write the hyphen-minus. A browser puts a true hyphen where it breaks a word.
        if hyphen == "\N{HYPHEN}" or self._is_broken(first, second):
            return True
        is_compound = self._is_unknown(whole) and not any(map(self._is_unknown, (first, second)))
        return self._hyphenates and not is_compound

    def _is_broken(self, first: str, second: str) -> bool:
        """Whether the joined word is in the document, or is a word while its second half is not."""
        whole = first + second
        is_word = self._is_unknown(second) and not self._is_unknown(whole)
        return is_word or whole.lower() in self._words

    def _is_unknown(self, word: str) -> bool:
        return self._dictionary is not None and self._dictionary.is_unknown(word)


def _halves(line: str, following: str) -> tuple[str, str] | None:
    """The letters on each side of a hyphen that ends a line."""
    before, after = _BROKEN.match(line), _WORD.match(following)
    return (before[1], after[0].partition("-")[0]) if before and after else None
