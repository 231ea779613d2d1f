"""Evidence that a sentence says again what an earlier one said."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Arrays, Floats, Ints, Orders
from ..folds import Folds
from ..passage import Passage
from ..tables import rarity
from ..tokens import Keys, Tokens
from .evidence import Source, by_place

RIVALS = 3
"""A sentence is set against the first earlier one among so many that are most like it."""


class Repetition(Source):
    @classmethod
    def learn(cls, folds: Folds, seed: int) -> list[Arrays]:
        stems = [passage.tokens.stem for passage in folds.passages]
        return [rarity([stems[at] for at in used]).named("rarity") for used in folds.held_in()]

    def read(self, passage: Passage) -> Echoes:
        tokens = passage.tokens
        idf = self.tables["rarity"].lookup(tokens.stem) + 0.5
        even, pairs = np.ones(len(idf)), tokens.with_previous(tokens.lemma)
        words, content, phrases = (
            _containment(tokens, keys, weights)
            for keys, weights in (
                (tokens.lemma, even),
                (tokens.stem, idf * tokens.is_content),
                (pairs, even),
            )
        )
        both = [f(m, m.T) for m in (words, content, phrases) for f in (np.maximum, np.minimum)]
        shorter = np.log(np.minimum.outer(tokens.lengths, tokens.lengths))
        likeness = both[0] + both[2] + both[3] + both[4]
        np.fill_diagonal(likeness, -1)
        rivals = np.argsort(-likeness, axis=1, kind="stable")[:, :RIVALS]
        measures = np.dstack([*both, both[4] * shorter, shorter])
        return Echoes(rivals, measures[np.arange(len(passage))[:, None], rivals])


@dataclass(frozen=True, eq=False)
class Echoes:
    rivals: Ints
    """By sentence, those that are most like it, the likest first."""
    measures: Floats
    """By sentence and rival."""

    def __call__(self, orders: Orders) -> Floats:
        rank, source = self.sources(orders)
        found = self.measures[orders, rank] * (source >= 0)[..., None]
        # A lead often says its headline again.
        return np.dstack([found, by_place(orders, 1.0 * (source == 0), 1.0 * (source < 0))])

    def sources(self, orders: Orders) -> tuple[Ints, Ints]:
        """By order and place: which rival it would repeat, and that one's place, or -1."""
        rows = np.arange(len(orders))[:, None, None]
        places = orders.argsort(axis=1)[rows, self.rivals[orders]]
        is_earlier = places < np.arange(orders.shape[1])[:, None]
        rank = is_earlier.argmax(axis=2)
        source = np.take_along_axis(np.where(is_earlier, places, -1), rank[..., None], axis=2)
        return rank, source[..., 0]


def _containment(tokens: Tokens, keys: Keys, weights: Floats) -> Floats:
    """At [i, j], the share of sentence i's weight that is in keys which j has too."""
    shared, cells, width = tokens.cells(keys)
    sums = np.bincount(cells, weights[shared], len(tokens.starts) * width)
    held = sums.reshape(len(tokens.starts), width)
    shares: Floats = held @ np.sign(held).T / (tokens.by_sentence(weights) + 1)[:, None]
    return shares
