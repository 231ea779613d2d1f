"""How a dataset's texts write numbers: marks, signs, scale words, and bounds ("8 or less")."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from ...languages import Language
from ..analysis.functions import round_off
from ..tokens import fold

_NUMERAL = re.compile(r"[-−]?\d{1,15}(?:\.\d+)?")
_CLOCK = re.compile(r"(\d\d?):(\d\d)")


class Numeral(NamedTuple):
    """A number in a text, with its sign and its scale word."""

    start: int
    end: int
    value: float
    decimals: int = 0
    exponent: int = 0
    variant: str = ""
    """As in `Form`, or "clock" for a time of day, whose value is then in hours."""

    @property
    def precision(self) -> float:
        """The unit of its last digit."""
        return float(10.0 ** (self.exponent - self.decimals))


class Bound(NamedTuple):
    """Words around a number that leave one end open."""

    before: tuple[str, ...]
    after: tuple[str, ...]
    upper: bool


@dataclass(frozen=True)
class NumberFormat:
    """The decimal mark, grouping, minus sign and bounds that a dataset's texts use."""

    mark: str = "."
    grouped: bool = False
    """Whether thousands are set apart, by the mark that is not the decimal one."""
    minus: str = "-"
    """The minus sign, or the word for it with its trailing space."""
    bounds: tuple[Bound, ...] = ()

    @property
    def _separator(self) -> str:
        return "," if self.mark == "." else "."

    def write(self, number: float, decimals: int, padding: int, grouped: bool = True) -> str:
        """A number in digits."""
        grouping = "," if self.grouped and grouped else ""
        digits = f"{abs(number):{grouping}.{max(decimals, 0)}f}".zfill(padding)
        marks = str.maketrans(".,", self.mark + self._separator)
        return (self.minus if number < 0 else "") + digits.translate(marks)

    def numerals(self, tokens: Sequence[str], language: Language) -> list[Numeral]:
        """The numbers in a text, in digits or in words."""
        found, number_words = [], _number_words(language)
        for index, word in enumerate(map(fold, tokens)):
            is_numeral = word[-1].isdecimal() or word in number_words
            if not is_numeral or (numeral := self._read(word, index, language)) is None:
                continue
            following = tokens[index + 1] if index + 1 < len(tokens) else ""
            if exponent := language.scale_exponents.get(fold(following)):
                value = round_off(numeral.value * 10**exponent)
                numeral = numeral._replace(end=index + 2, value=value, exponent=exponent)
            elif following.isalpha() and following == language.ordinal_suffix(int(numeral.value)):
                numeral = numeral._replace(end=index + 2, variant="ordinal")
            if index and f"{fold(tokens[index - 1])} " == self.minus:
                numeral = numeral._replace(start=index - 1, value=-numeral.value)
            found.append(numeral)
        return found

    def bound(self, tokens: Sequence[str], numeral: Numeral) -> tuple[int, int, bool] | None:
        """The start and end of the bound that the numeral is in, and whether it is an upper one."""
        for before, after, upper in self.bounds:
            start, end = numeral.start - len(before), numeral.end + len(after)
            around = (*tokens[max(start, 0) : numeral.start], *tokens[numeral.end : end])
            if tuple(map(fold, around)) == before + after:
                return start, end, upper
        return None

    def _read(self, word: str, index: int, language: Language) -> Numeral | None:
        if not word[-1].isdecimal():
            known = _number_words(language).get(word)
            return known and Numeral(index, index + 1, known[0], variant=known[1])
        if len(word) <= 15 and word.isdecimal():
            return Numeral(index, index + 1, float(word))
        if clock := _CLOCK.fullmatch(word):
            return Numeral(index, index + 1, int(clock[1]) + int(clock[2]) / 60, variant="clock")
        whole, *groups = word.split(self._separator)
        digits = "".join([whole, *groups]).replace(self.mark, ".")
        well_grouped = all(len(group.partition(self.mark)[0]) == 3 for group in groups)
        if not well_grouped or not _NUMERAL.fullmatch(digits):
            return None
        decimals = len(digits.partition(".")[2])
        return Numeral(index, index + 1, float(digits.replace("−", "-")), decimals)


def fit_number_format(texts: Iterable[Sequence[str]]) -> NumberFormat:
    """Learn the marks from texts. A mark before exactly three digits is ambiguous, so others
    decide."""
    decimal: Counter[str] = Counter()
    triple: Counter[str] = Counter()
    signs: Counter[str] = Counter()
    for tokens in texts:
        for token in map(fold, tokens):
            if token[-1].isdecimal() and not re.fullmatch(r"\d+\.\d\d?\.\d+", token):
                signs[token[0]] += 1
                for mark, digits in re.findall(r"([.,])(\d+)", token):
                    (triple if len(digits) == 3 else decimal)[mark] += 1
    mark = "," if decimal[","] > decimal["."] else "."
    grouped = triple["," if mark == "." else "."] > 0
    return NumberFormat(mark, grouped, minus="−" if signs["−"] > signs["-"] else "-")


@cache
def _number_words(language: Language) -> dict[str, tuple[float, str]]:
    variants = {"words": language.numerals, "ordinal words": language.ordinals}
    return {
        word: (float(number), variant)
        for variant, words in variants.items()
        for number, word in words.items()
    }
