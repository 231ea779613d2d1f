"""An aligned text: its clauses, each with its words, its values and the row that it is about."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..analysis.tables import FactTable, Said
from ..columns.base import Stated
from ..lexicon import END, START, Entry, Phrase
from ..matrices import Floats

LIKELY = 1 / 8
"""A row is likely if it has at least this share of the likeliest row's probability."""

_ONE_ROW = np.ones(1)


class Segment(NamedTuple):
    """A word of a sentence, a mention, or the lexicon's term for a value."""

    start: int
    end: int
    symbol: str
    type: int | None = None
    """The index of the type of the value that it gives."""
    stated: Stated | None = None
    """What it states, if it is a mention."""
    entry: Entry | None = None
    """Its entry, if it is a term."""
    expected: float = 1
    """The probability of a mention's type, given only the words around it."""


@dataclass(eq=False)
class Clause:
    """A run of segments that is about one row."""

    segments: list[Segment]
    opens: bool
    closes: bool
    """Whether it starts a sentence, and whether it ends one."""
    stop: str = ""
    """The mark that follows it, if it ends a sentence."""
    row: int = 0
    said: Said = field(default_factory=dict)
    """What the text had said before it."""
    weights: Floats = field(default_factory=lambda: _ONE_ROW)
    """The posterior probability of each row, given the text's values but not its other words."""

    @cached_property
    def values(self) -> list[Segment]:
        """The segments that give a value."""
        return [segment for segment in self.segments if segment.type is not None]

    @cached_property
    def likely_rows(self) -> NDArray[np.bool_]:
        """For each row, whether the clause could as well be about it."""
        return np.asarray(self.weights >= self.weights.max() * LIKELY)

    @cached_property
    def words(self) -> list[Segment]:
        """Its segments, with terms split into words and with marks for the sentence's edges."""
        first, last = self.segments[0].start, self.segments[-1].end
        words = [Segment(first, first, START)] if self.opens else []
        for segment in self.segments:
            if segment.entry and len(segment.entry.phrase) > 1:
                words += _words_of(segment, segment.entry.phrase)
            else:
                words.append(segment)
        if self.closes:
            words.append(Segment(last, last, END))
        return words

    @cached_property
    def symbols(self) -> Phrase:
        """The symbol of each of its `words`."""
        return tuple([word.symbol for word in self.words])


class Alignment(NamedTuple):
    """A text that is aligned with its data."""

    tokens: Sequence[str]
    table: FactTable
    clauses: list[Clause]


def _words_of(term: Segment, phrase: Phrase) -> Iterator[Segment]:
    for index, symbol in enumerate(phrase, term.start):
        yield term._replace(start=index, end=index + 1, symbol=symbol)
