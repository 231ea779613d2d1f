"""A trained scorer bound to particular texts, to score them in their own or any other order."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ..parsing.parse import Parse
from .arrays import Floats, Orders
from .batch import Batch
from .features import CachedFeatures, Features
from .passage import Passage
from .scorer import Scorer

TIE = 1e-9
"""Scores this close are equal: the same terms, summed in another order, differ by rounding."""


class BoundScorer:
    """A scorer bound to texts that have the same number of sentences."""

    def __init__(self, parses: Sequence[Parse], features: Features, scorer: Scorer) -> None:
        self.batch = Batch([Passage(parse) for parse in parses], features.settings.grid)
        self.cache = CachedFeatures(self.batch, features, scorer)
        self.scorer = scorer

    def order_scores(self, orders: Orders) -> Floats:
        """By text and order, the score from the features of order, with no cost for faults."""
        return self.scorer(self.cache.order_rows(orders))

    @cached_property
    def scores(self) -> Floats:
        """By text, its score as written."""
        # A product for each text, since the rounding of one large product depends on its size.
        return self.scorer(self.cache.as_written[:, None])[:, 0]

    @cached_property
    def links(self) -> Floats:
        """At [text, i, j], how well the sentence at position j would follow the one at i."""
        if self.scorer.kernel:
            weights = [self.scorer.integrated_gradients(row) for row in self.cache.as_written]
            return self.cache.links(np.array(weights))
        return self.cache.links(np.tile(self.scorer.weights, (self.batch.texts, 1)))

    @cached_property
    def link_strengths(self) -> Floats:
        """By text, the link from each sentence to the next, less the cost of the next one's faults.

        The first sentence's faults count against the first link.
        """
        costs = self.cache.attribution(self.scorer.weights)
        costs[:, 1] += costs[:, 0]
        scale = self.batch.sentences - 1 + self.cache.features.ends
        return self.links.diagonal(1, axis1=1, axis2=2) + costs[:, 1:] * scale


class TextScorer:
    """A scorer bound to one text, for searches and tests that try many of its orders."""

    def __init__(self, parse: Parse, features: Features, scorer: Scorer) -> None:
        self.bound = BoundScorer([parse], features, scorer)
        self.passage = self.bound.batch.passages[0]
        self.settings = features.settings

    def __call__(self, orders: Orders) -> Floats:
        """The score of each order."""
        scores: Floats = self.bound.scorer(self.bound.cache.rows(orders[None])[0])
        return scores

    @property
    def score(self) -> float:
        """The score as written."""
        return float(self.bound.scores[0])

    @property
    def links(self) -> Floats:
        """At [i, j], how well the sentence at position j would follow the one at i."""
        links: Floats = self.bound.links[0]
        return links
