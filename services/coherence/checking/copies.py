"""Good texts and damaged copies of them: the examples that the detectors learn from."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ...parsing.parse import Parse
from ..arrays import Floats
from ..folds import Folds
from .damage import damage, excerpt
from .kinds import NEW_TOPIC, OF_WHOLE_TEXT, POSITION_FREE
from .logistic import DetectorExample

MOST_TEXTS = 150
COPY_SENTENCES = 40
"""This many texts are damaged, and this many sentences of each are used."""
EXCERPT_SHARE = 0.3
"""The share of copies that are made from an excerpt, so that short texts are represented."""


class Copy(NamedTuple):
    """A training text, or an excerpt of it, with at most one fault put in."""

    parse: Parse
    kind: str | None
    """None for good text."""
    position: int | None
    """Of the fault."""
    source: int
    """The index of the training text."""

    def example(self, kind: str, rows: Floats) -> DetectorExample:
        """An example for the detector of a kind, given its evidence by position."""
        is_positive = self.kind is not None and kind in (self.kind, POSITION_FREE.get(self.kind))
        position = self.position if is_positive else None
        if kind in OF_WHOLE_TEXT:
            position = 0 if is_positive else None
        elif self.position is not None and kind != NEW_TOPIC:
            # Sentences further from the fault are much as they were in the good text.
            start = max(self.position - 1, 0)
            rows = rows[start : self.position + 2]
            position = None if position is None else position - start
        return DetectorExample(rows.astype(np.float32), position, len(self.parse), self.source)


def copies(
    folds: Folds,
    counts: Mapping[str, int],
    seed: Sequence[int],
    most: int = MOST_TEXTS,
    longest: int = COPY_SENTENCES,
) -> dict[tuple[int, str | None], list[Copy]]:
    """Copies of up to `most` texts, by fold and kind of fault.

    Each text gives three good ones (itself and two excerpts), and `counts` with each kind of fault.
    """
    texts = [passage.parse[:COPY_SENTENCES] for passage in folds.passages]
    made: defaultdict[tuple[int, str | None], list[Copy]] = defaultdict(list)
    for source in np.unique(np.linspace(0, len(texts) - 1, most, dtype=int)).tolist():
        text, rng, fold = (
            texts[source][:longest],
            folds.passages[source].rng(*seed),
            folds.of(source),
        )
        for good in (texts[source], excerpt(text, rng), excerpt(text, rng)):
            made[fold, None].append(Copy(good, None, None, source))
        others = [texts[other] for other in folds.unrelated(source)[:MOST_TEXTS].tolist()]
        for kind, count in counts.items():
            for _ in range(count):
                if damaged := damage(kind, _whole_or_excerpt(text, rng), others, rng):
                    made[fold, kind].append(Copy(damaged.parse, kind, damaged.position, source))
    return made


def _whole_or_excerpt(text: Parse, rng: Generator) -> Parse:
    return excerpt(text, rng) if rng.random() < EXCERPT_SHARE else text
