"""The fault detectors' odds as costs, so that a text with a likely fault cannot score well.

The detectors are fitted across all the folds at once, so training hands this group its parameters.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from ..arrays import Arrays, Floats, Orders, stack_columns
from ..batch import Batch
from ..checking import kinds
from ..checking.detectors import BoundDetectors, Detectors
from ..checking.kinds import SCORED
from ..settings import RankerSettings
from .base import FeatureFunction, FeatureGroup

PRICES = {
    kinds.OFF_TOPIC: 4.5,
    kinds.NEW_TOPIC: 1.3,
    kinds.REPEATS: 1.2,
    kinds.GARBLED: 1.4,
    kinds.CUT_OFF: 0.2,
    kinds.UNRELATED: 4.0,
    "loose ties on average": 9.0,
    "odd wording on average": 2.2,
    "open endings on average": 4.0,
    "order like a shuffle's": 6.0,
}
"""What each feature costs, where a typical good order earns 1. There is one for each kind of
`SCORED`, one for the mean of each of `AVERAGED`, and one for a poor order."""

AVERAGED = (kinds.FOREIGN, kinds.GARBLED, kinds.UNFINISHED)
GREATEST_BONUS = 0.15
"""The most that a text gains by having lower odds than good text. More would reward repetition."""
MEAN_SHRINKAGE, TOPIC_SHRINKAGE = 4, 12
"""The lengths in sentences at which a mean, and evidence of topic or of order, count half."""
TWO_TOPICS_SHIFT = 1.4
"""Added to the log odds of two topics, which are weaker than those of a located topic shift."""
POOR_ORDER, STEEPNESS = 0.42, 8.0
"""The threshold and the steepness of the softplus penalty on a low score of order."""

_FOREIGN, _TWO_TOPICS, _UNRELATED, _REPEATS = map(
    SCORED.index, (kinds.FOREIGN, kinds.TWO_TOPICS, kinds.UNRELATED, kinds.REPEATS)
)


class Group(FeatureGroup):
    names = tuple(PRICES)
    measures_order = False
    priors: ClassVar = {name: -price for name, price in PRICES.items()}

    def __init__(self, learned: Arrays, settings: RankerSettings) -> None:
        super().__init__({}, settings)
        self.learned = learned
        self.detectors = Detectors(learned)

    def prepare(self, batch: Batch) -> FaultCosts:
        return FaultCosts(BoundDetectors(batch, self.detectors))


@dataclass(frozen=True)
class FaultCosts(FeatureFunction):
    """The features of `PRICES`. Only the cost of repeats depends on the order."""

    detectors: BoundDetectors

    def features(self, orders: Orders) -> Floats:
        excess = self.detectors.excess_surprisal(AVERAGED)
        means = np.maximum(excess, -GREATEST_BONUS) * self._shrinkage(MEAN_SHRINKAGE)
        means[:, 0] *= self._shrinkage(TOPIC_SHRINKAGE)
        rows = stack_columns(self._costs[:, None], means[:, None], np.zeros(orders.shape[:2]))
        repeats = np.logaddexp(0, self.detectors.repeat_log_odds(orders))
        rows[..., _REPEATS] = np.log1p(repeats.sum(axis=2))
        return rows

    def adjust(self, features: Floats, order_scores: Floats | None) -> tuple[Floats, Floats]:
        """Fill in the cost of a poor order, and weigh order by the probability of a single topic.

        Order is scored against shuffles, and those are worse when the text mixes topics. Without
        this weight, joining two unrelated texts would raise the score.
        """
        if order_scores is not None:
            shortfall = np.logaddexp(0, STEEPNESS * (POOR_ORDER - order_scores)) / STEEPNESS
            cost = shortfall * self._shrinkage(TOPIC_SHRINKAGE)
            features = stack_columns(features[..., :-1], cost)
        surprisal: Floats = np.expm1(features.take([_TWO_TOPICS, _UNRELATED], axis=2))
        return features, np.exp(-surprisal.sum(axis=2, keepdims=True))

    def attribution(self, weights: Floats) -> Floats:
        """Each kind's cost is shared among the sentences in proportion to their odds of it."""
        located = [kinds.NEW_TOPIC if kind == kinds.TWO_TOPICS else kind for kind in SCORED]
        odds = self.detectors.log_odds(located)
        shares: Floats = np.exp(odds - np.logaddexp.reduce(odds, axis=1, keepdims=True))
        costs: Floats = weights[: len(SCORED)] * self._costs
        by_sentence: Floats = shares @ costs[..., None]
        return by_sentence[..., 0]

    @cached_property
    def _costs(self) -> Floats:
        """By text and kind, log(1 + the surprisal of having no such fault).

        The logarithm keeps one glaring fault from outweighing everything else.
        """
        log_odds = self.detectors.log_odds(SCORED)
        surprisal: Floats = np.logaddexp(0, log_odds).sum(axis=1)
        # These two are faults of the whole text, whose odds are spread over its sentences.
        total: Floats = np.asarray(np.logaddexp.reduce(log_odds, axis=1))
        shrinkage = self._shrinkage(TOPIC_SHRINKAGE)
        surprisal[:, _UNRELATED] = shrinkage * np.logaddexp(0, total[:, _UNRELATED])
        surprisal[:, _TWO_TOPICS] = np.logaddexp(0, total[:, _TWO_TOPICS] + TWO_TOPICS_SHIFT)
        costs: Floats = np.log1p(surprisal)
        costs[:, _FOREIGN] *= shrinkage
        return costs

    def _shrinkage(self, half_length: int) -> float:
        sentences = self.detectors.batch.sentences
        return sentences / (sentences + half_length)
