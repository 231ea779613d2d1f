"""The interface of a feature group, and the forms that most features take.

A group reads a batch once and returns a feature function, which gives the features of any order by
indexing. That makes thousands of orders for each text affordable. Features of order are means over
a text's links (its pairs of adjacent sentences), so that their size does not depend on its length.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import ClassVar

import numpy as np

from ..arrays import Arrays, Floats, Ints, Orders, flat_indices, stack_columns
from ..batch import Batch
from ..passage import Passage
from ..settings import RankerSettings
from ..tables import tables_in

NEAR = 4
"""The greatest distance, in sentences, at which two sentences count as nearby."""


class FeatureFunction(ABC):
    """One group's features of one batch, as a function of the order of the sentences."""

    @abstractmethod
    def features(self, orders: Orders) -> Floats:
        """By text, order and feature."""

    def links(self, weights: Floats) -> Floats | float:
        """At [text, i, j], what these features add when sentence j directly follows sentence i.

        `weights` is by text and feature. The diagonals, and any constant, do not matter.
        """
        return 0.0

    def attribution(self, weights: Floats) -> Floats | float:
        """By text and position, what these features add for that sentence's faults."""
        return 0.0

    def adjust(
        self, features: Floats, order_scores: Floats | None
    ) -> tuple[Floats, Floats | float]:
        """The features, revised given the score from order alone, and a factor for that score."""
        return features, 1.0


class FeatureGroup(ABC):
    """Related features, with the parameters that they have learned."""

    names: Sequence[str]

    measures_order: ClassVar[bool] = True
    """True if the features measure order: they are taken relative to the text's shuffles."""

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
        """The parameters that the group learns from good text. They are stored with the model."""
        return {}

    @abstractmethod
    def prepare(self, batch: Batch) -> FeatureFunction:
        """Read a batch. A text's features must not depend on the other texts in it."""


@dataclass(frozen=True)
class Constant(FeatureFunction):
    """Features that do not depend on the order."""

    values: Floats
    """By text and feature."""

    def features(self, orders: Orders) -> Floats:
        return self.values[:, None].repeat(orders.shape[1], axis=1)


@dataclass(frozen=True)
class Pairwise(FeatureFunction):
    """Sums over pairs of sentences. Each matrix is by text, earlier and later sentence."""

    adjacent: Sequence[Floats]
    """Features that sum over neighbours."""
    nearby: Sequence[Floats] = ()
    """Features that sum over pairs 2 to `NEAR` apart, weighted by the inverse of the distance."""

    def features(self, orders: Orders) -> Floats:
        sentences = orders.shape[2]
        rows = flat_indices(orders, sentences) * sentences
        neighbours = rows[..., :-1] + orders[..., 1:]
        sums = [values.take(neighbours).sum(axis=2) for values in self.adjacent]
        if self.nearby:
            earlier, later, weights = _nearby_pairs(sentences)
            pairs = rows.take(earlier, axis=2) + orders.take(later, axis=2)
            sums += [values.take(pairs) @ weights for values in self.nearby]
        return per_link(stack_columns(*sums), orders)

    def links(self, weights: Floats) -> Floats | float:
        weighted = zip(weights.T[..., None, None], self.adjacent, strict=False)
        return sum((weight * values for weight, values in weighted), 0.0)


@dataclass(frozen=True)
class Concatenated(FeatureFunction):
    """The features of two functions side by side. Only the first contributes to links."""

    first: FeatureFunction
    second: FeatureFunction

    def features(self, orders: Orders) -> Floats:
        return stack_columns(self.first.features(orders), self.second.features(orders))

    def links(self, weights: Floats) -> Floats | float:
        return self.first.links(weights)


def per_link(sums: Floats, orders: Orders) -> Floats:
    """Sums over the texts, as means over their links."""
    links: int = orders.shape[2] - 1
    return sums / links


@lru_cache(maxsize=512)
def _nearby_pairs(sentences: int) -> tuple[Ints, Ints, Floats]:
    """The earlier and later positions of the pairs that are 2 to `NEAR` apart, and weights."""
    distances = np.arange(sentences) - np.arange(sentences)[:, None]
    earlier, later = np.nonzero((distances > 1) & (distances <= NEAR))
    return earlier, later, 1 / (later - earlier)
