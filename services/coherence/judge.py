"""A trained ranker's view of one passage: its score, and which other orders it would prefer."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

from ..parsing.parse import Parse
from .arrays import Floats, Orders
from .features import Description, Features
from .passage import Passage
from .scorer import Scorer

TIE = 1e-9
"""Scores this close are equal: the same terms, summed in another order, differ by rounding."""


@dataclass(frozen=True)
class Judge:
    description: Description
    scorer: Scorer

    @classmethod
    def of(cls, parse: Parse, features: Features, scorer: Scorer) -> Self:
        return cls(Description(Passage(parse, features.settings.grid), features, scorer), scorer)

    def __call__(self, orders: Orders) -> Floats:
        """The score of each order of the passage."""
        return self.scorer(self.description.rows(orders))

    def of_order_alone(self, orders: Orders) -> Floats:
        """The same, by the features of order and with no cost for faults."""
        return self.scorer(self.description.order_rows(orders))

    @cached_property
    def score(self) -> float:
        """Of the passage as it stands."""
        return float(self.scorer(self.description.row[None])[0])

    @cached_property
    def links(self) -> Floats:
        """At [i, j], how well sentence j would follow sentence i."""
        # A linear scorer's slopes are its weights, and the features need not be read for them.
        slopes = (
            self.scorer.slopes(self.description.row) if self.scorer.kernel else self.scorer.weights
        )
        return self.description.links(slopes)

    @cached_property
    def own_links(self) -> Floats:
        """From each sentence to the next, less what the next one's faults cost."""
        description = self.description
        blame = description.blame(self.scorer.weights)
        blame[1] += blame[0]
        return self.links.diagonal(1) + blame[1:] * (len(blame) - 1 + description.features.ends)
