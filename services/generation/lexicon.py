"""The lexicon: what words mean, as conditions on facts."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from pydantic import GetCoreSchemaHandler
from pydantic_core import CoreSchema, core_schema

from ..languages import Language
from .analysis.facts import Fact
from .tokens import fold, tokenize

START, END = "<s>", "</s>"
"""In a phrase, the start and the end of a sentence."""
WORDS, RANGE = "words", "range"
"""The styles of a slot that takes the lexicon's words for a value, and of one for a range."""

CACHED = 1 << 14
"""The most runs of symbols whose matches are remembered."""

Phrase = tuple[str, ...]
"""Tokens in lower case, with a slot such as {speed} for each value."""


class Entry(NamedTuple):
    """A phrase with its meaning."""

    phrase: Phrase
    when: tuple[Fact, ...]
    """All of these hold wherever the phrase is used."""
    states: tuple[Fact, ...] = ()
    """The conditions that the phrase tells its reader. They all have the same subject."""
    seen: int = 0
    """The number of its uses in training. It is 0 for a house rule."""
    precision: float = 1
    """The share of its uses in which the conditions held."""

    @property
    def is_house(self) -> bool:
        """Whether it comes from house rules."""
        return not self.seen

    @property
    def subject(self) -> Fact:
        """The fact that the phrase states something about."""
        return self.states[0].subject

    @property
    def probability(self) -> float:
        """The probability that the conditions hold at the phrase's next use, by Laplace's rule."""
        return (self.precision * self.seen + 1) / (self.seen + 2) if self.seen else 1


class Match(NamedTuple):
    """An entry's phrase, found from `start` to `end` in a run of symbols."""

    start: int
    end: int
    entry: Entry


class Lexicon:
    """The entries, by phrase.

    A longer phrase overrides the phrases in it: "as high as" does not mean what "high" does.
    """

    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        self.entries: dict[Phrase, Entry] = {}
        self._prefixes: set[Phrase] = set()
        self._found: dict[Phrase, tuple[list[Match], list[Match]]] = {}
        for entry in entries:
            self.add(entry)

    @classmethod
    def __get_pydantic_core_schema__(cls, _: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        """Store a lexicon as the list of its entries."""
        entries = handler.generate_schema(list[Entry])
        listed = core_schema.plain_serializer_function_ser_schema(
            lambda lexicon: list(lexicon.entries.values()), return_schema=entries
        )
        return core_schema.no_info_after_validator_function(cls, entries, serialization=listed)

    def add(self, entry: Entry) -> None:
        """Add an entry, or replace the one with the same phrase."""
        self.entries[entry.phrase] = entry
        self._prefixes.update(entry.phrase[:n] for n in range(1, len(entry.phrase) + 1))
        self._found.clear()

    def conditions(self, symbols: Phrase) -> Sequence[Match]:
        """The entries that apply to a run of symbols: those that no longer one contains."""
        return (self._found.get(symbols) or self._look_up(symbols))[0]

    def statements(self, symbols: Phrase) -> Sequence[Match]:
        """The phrases that state something, in order."""
        return (self._found.get(symbols) or self._look_up(symbols))[1]

    def _look_up(self, symbols: Phrase) -> tuple[list[Match], list[Match]]:
        if len(self._found) >= CACHED:
            self._found.clear()
        matches = list(self._matches(symbols))
        longest = _longest(matches)
        self._found[symbols] = found = longest, _stating(matches, longest)
        return found

    def _matches(self, symbols: Phrase) -> Iterator[Match]:
        for start in range(len(symbols)):
            end = start + 1
            while end <= len(symbols) and (phrase := symbols[start:end]) in self._prefixes:
                if entry := self.entries.get(phrase):
                    yield Match(start, end, entry)
                end += 1


def _stating(matches: Sequence[Match], longest: Sequence[Match]) -> list[Match]:
    """The matches that state a fact, unless a longer one drops or refines that fact."""
    found: list[Match] = []
    taken: set[tuple[tuple[str, ...], int]] = set()
    stating = (match for match in matches if match.entry.states)
    for match in sorted(stating, key=lambda match: match.start - match.end):
        subject = match.entry.subject
        first = bisect_left(longest, match.end, key=lambda other: other.end)
        around = longest[first : bisect_right(longest, match.start, key=lambda other: other.start)]
        is_dropped = any(
            all(f.subject is not subject for f in other.entry.when) for other in around
        )
        covered = {(subject.columns, index) for index in range(match.start, match.end)}
        if not is_dropped and taken.isdisjoint(covered):
            found.append(match)
            taken |= covered
    return sorted(found, key=lambda match: match.start)


def _longest(matches: Sequence[Match]) -> list[Match]:
    """The matches that no other one contains. They come by their start, and then by their end."""
    found: list[Match] = []
    for match in matches:
        if found and found[-1].start == match.start:
            found[-1] = match
        elif not found or match.end > found[-1].end:
            found.append(match)
    return found


def symbol_of(token: str, language: Language) -> str:
    """A token as a symbol: in lower case, and with "an" as "a"."""
    word = fold(token)
    return language.short_joins.get(word, word)


def phrase_of(words: str, language: Language) -> Phrase:
    """The symbols of a text."""
    return tuple(symbol_of(token, language) for token in tokenize(words))


def slot_symbol(expression: str, style: str = "") -> str:
    """The symbol of a slot, such as "{speed:range}"."""
    return f"{{{expression}:{style}}}" if style else f"{{{expression}}}"


def is_slot(symbol: str) -> bool:
    """Whether a symbol is a slot, and not a word or a mark."""
    return len(symbol) > 2 and symbol[0] == "{"


def outline(symbols: Phrase) -> Phrase:
    """The symbols with every slot replaced by "{}"."""
    return tuple("{}" if is_slot(symbol) else symbol for symbol in symbols)
