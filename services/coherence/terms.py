"""What a feature group is, and the shapes that most features take.

A group reads a passage once, into terms. Terms then give the features of any order by indexing,
which is what makes thousands of orders per text affordable. Features are means over the text's
links, so that their size does not depend on its length.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import ClassVar

import numpy as np

from .arrays import Arrays, Floats, Ints, Orders
from .passage import Passage
from .settings import RankerSettings
from .tables import tables_in

NEAR = 4
"""Sentences up to this far apart are near each other."""


class Terms(ABC):
    @abstractmethod
    def features(self, orders: Orders) -> Floats:
        """A row for each order."""

    def links(self, weights: Floats) -> Floats | float:
        """At [i, j], what these features add when sentence j directly follows sentence i."""
        return 0.0

    def blame(self, weights: Floats) -> Floats | float:
        """By place in the text as it stands, what these features add for that sentence's faults."""
        return 0.0

    def weigh_order(self, features: Floats, order_scores: Floats | None) -> Floats | float:
        """How much of each order's features of order should count, given these features of it.

        It may fill in those of its `features` that depend on what the order alone scores.
        """
        return 1.0


class FeatureGroup(ABC):
    names: Sequence[str]

    relative: ClassVar[bool] = True
    """False if the features are not set against the text's shuffles, nor weighed by reordering."""

    reads_ratings: ClassVar[bool] = False
    """True to learn from all the rated texts, and not only from the better ones."""

    priors: ClassVar[Mapping[str, float]] = {}
    """Added to the weights, unless those come from ratings. A typical good order scores 1."""

    def __init__(self, learned: Arrays, settings: RankerSettings) -> None:
        self.learned = learned
        self.tables = tables_in(learned)
        self.settings = settings

    @classmethod
    def learn(cls, passages: Sequence[Passage], settings: RankerSettings) -> Arrays:
        """What the group needs to know of good text. It is stored with the model."""
        return {}

    @abstractmethod
    def terms(self, passage: Passage) -> Terms: ...


@dataclass(frozen=True)
class Constants(Terms):
    """Features that every order shares."""

    values: Sequence[float]

    def features(self, orders: Orders) -> Floats:
        return np.tile(np.array(self.values, np.float64), (len(orders), 1))


@dataclass(frozen=True)
class Pairs(Terms):
    """A value for each earlier and later sentence, summed over those that stand near each other."""

    next: Sequence[Floats]
    """Features that sum over neighbours."""
    near: Sequence[Floats] = ()
    """Features that sum over the pairs a little further apart, less for the more distant."""

    def features(self, orders: Orders) -> Floats:
        sentences = orders.shape[1]
        earlier, later, weights = _nearby(sentences)
        pairs = orders[:, earlier] * sentences + orders[:, later]
        neighbours, others = pairs[:, : sentences - 1], pairs[:, sentences - 1 :]
        sums = [values.take(neighbours).sum(axis=1) for values in self.next]
        sums += [values.take(others) @ weights[sentences - 1 :] for values in self.near]
        means: Floats = np.array(sums).T / (sentences - 1)
        return means

    def links(self, weights: Floats) -> Floats | float:
        return sum((w * values for w, values in zip(weights, self.next, strict=False)), 0.0)


@dataclass(frozen=True)
class Joined(Terms):
    """The features of some terms, and then those of others that say nothing of links."""

    first: Terms
    second: Terms

    def features(self, orders: Orders) -> Floats:
        return np.hstack([self.first.features(orders), self.second.features(orders)])

    def links(self, weights: Floats) -> Floats | float:
        return self.first.links(weights)


@lru_cache(maxsize=512)
def _nearby(sentences: int) -> tuple[Ints, Ints, Floats]:
    """The places of the pairs within reach, neighbours first, and their weights."""
    gaps = range(1, min(NEAR, sentences - 1) + 1)
    earlier = np.concatenate([np.arange(sentences - gap) for gap in gaps])
    later = np.concatenate([np.arange(gap, sentences) for gap in gaps])
    return earlier, later, 1 / (later - earlier)


def unit_rows(vectors: Floats) -> Floats:
    """An empty row stays empty."""
    wide = vectors.astype(np.float64)
    units: Floats = wide / np.sqrt(np.einsum("ij,ij->i", wide, wide) + 1e-24)[:, None]
    return units
