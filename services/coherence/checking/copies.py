"""Good texts and damaged copies of them, as the examples that a detector learns from."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ...parsing.parse import Parse
from ..arrays import Floats
from ..folds import Folds
from .damage import damage, excerpt
from .kinds import NEW_TOPIC, OF_WHOLE_TEXT, POSITION_FREE
from .logistic import Example

MOST_TEXTS = 150
MOST_SENTENCES = 40
"""So many texts are damaged, and so much of each."""
EXCERPTS = 0.3
"""The share of copies that are made from a few sentences, so that short texts are known too."""


class Copy(NamedTuple):
    parse: Parse
    kind: str | None
    """None for good text."""
    place: int | None
    owner: int
    """The index of the training text."""

    def example(self, kind: str, rows: Floats) -> Example:
        """For the detector of a kind, given its evidence on each sentence."""
        is_at_fault = self.kind is not None and kind in (self.kind, POSITION_FREE.get(self.kind))
        place = self.place if is_at_fault else None
        if kind in OF_WHOLE_TEXT:
            rows, place = rows[:1], 0 if is_at_fault else None
        elif self.place is not None and kind != NEW_TOPIC:
            # The other sentences are much as they were in the good text.
            start = max(self.place - 1, 0)
            rows, place = rows[start : self.place + 2], None if place is None else place - start
        return Example(rows, place, len(self.parse), self.owner)


def copies(
    folds: Folds,
    counts: Mapping[str, int],
    stream: Sequence[int],
    most: int = MOST_TEXTS,
    longest: int = MOST_SENTENCES,
) -> Iterator[Copy]:
    """Of up to `most` texts: the text, two excerpts, and so many copies with each kind of fault."""
    texts = [passage.parse[:MOST_SENTENCES] for passage in folds.passages]
    for owner in np.unique(np.linspace(0, len(texts) - 1, most, dtype=int)).tolist():
        text, rng = texts[owner][:longest], folds.passages[owner].rng(*stream)
        for good in (texts[owner], excerpt(text, rng), excerpt(text, rng)):
            yield Copy(good, None, None, owner)
        others = [texts[other] for other in folds.strangers(owner)[:MOST_TEXTS].tolist()]
        for kind, count in counts.items():
            made = (damage(kind, _part(text, rng), others, rng) for _ in range(count))
            yield from (Copy(copy.parse, kind, copy.place, owner) for copy in made if copy)


def _part(text: Parse, rng: Generator) -> Parse:
    return excerpt(text, rng) if rng.random() < EXCERPTS else text
