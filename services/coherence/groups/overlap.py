"""Lexical cohesion: the IDF-weighted stems that a sentence shares with those just before it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Arrays, Floats, Orders, flat_indices, normalise
from ..batch import Batch
from ..passage import Passage
from ..settings import RankerSettings
from ..sparse_models import fit_idf
from .base import Concatenated, FeatureFunction, FeatureGroup, Pairwise

OPENING_DECAY = 4
"""The scale, in tokens, of the exponential weights that pick out a sentence's opening."""
CACHE_SIZE = 12
"""The earlier sentences that a sentence is compared with, weighted by inverse distance."""
FLOOR = 0.02
"""A similarity that every sentence is granted, so that its logarithm stays finite."""


class Group(FeatureGroup):
    names = (
        "words shared with the next",
        "words that open the next",
        "most alike is just before",
        "alike to the same sentences as the next",
        "words shared nearby",
        "recall of what came before",
    )

    @classmethod
    def learn(cls, passages: Sequence[Passage], settings: RankerSettings) -> Arrays:
        return fit_idf([passage.tokens.stem for passage in passages]).named("rarity")

    def prepare(self, batch: Batch) -> FeatureFunction:
        tokens, stems = batch.tokens, batch.tokens.stems
        idf = self.tables["rarity"].lookup(tokens.stem).astype(np.float64)
        words = stems.unit_vectors(idf)
        opening = stems.unit_vectors(idf * np.exp(-tokens.from_start / OPENING_DECAY))
        cosines = stems.products(words, words)
        closest = (cosines / np.maximum(cosines.max(axis=1, keepdims=True), FLOOR)) ** 2
        shared = np.sqrt(cosines)
        second_order = normalise(shared + np.eye(batch.sentences) / 2)
        opens = np.sqrt(stems.products(words, opening))
        return Concatenated(
            Pairwise([shared, opens, closest**2, second_order @ second_order.mT], [shared]),
            _CacheSimilarity(cosines),
        )


@dataclass(frozen=True)
class _CacheSimilarity(FeatureFunction):
    """The mean log similarity of each sentence to those before it, as in a cache language model."""

    cosines: Floats

    def features(self, orders: Orders) -> Floats:
        sentences = orders.shape[2]
        later = orders.mT.copy()
        earlier = flat_indices(later, sentences) * sentences
        similarity = np.full(later.shape, FLOOR)
        for gap in range(1, min(CACHE_SIZE + 1, sentences)):
            similarity[:, gap:] += self.cosines.take(earlier[:, :-gap] + later[:, gap:]) / gap
        logs: Floats = np.log(similarity)
        return logs[:, 1:].mean(axis=1)[..., None]
