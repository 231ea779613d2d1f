"""What the check finds, as costs: so a text with a likely fault cannot score well.

The detectors learn from all the folds at once, so training hands this group what they learned.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ..arrays import Arrays, Floats, Orders
from ..checking import kinds
from ..checking.detectors import Detectors, Reading
from ..checking.kinds import SCORED
from ..passage import Passage
from ..settings import RankerSettings
from ..terms import FeatureGroup, Terms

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
"""What each feature costs, where a typical good order earns 1. One for each kind of `SCORED`, one
for the mean of each of `AVERAGED`, and one for a poor order."""

AVERAGED = (kinds.FOREIGN, kinds.GARBLED, kinds.UNFINISHED)
GREATEST_BONUS = 0.15
"""For being less odd than good text is. More would reward a text for repeating itself."""
FEW_FOR_A_MEAN, FEW_FOR_A_TOPIC = 4, 12
"""Sentences at which a mean, and evidence of topic or of order, count half."""
TWO_TOPICS_SHIFT = 1.4
"""Added to the log odds of two topics, which are fainter than those of a seam in its place."""
POOR_ORDER, STEEPNESS = 0.42, 8.0
"""The score of order below which a text begins to pay for it again, and how abruptly."""

_FOREIGN, _SEAM, _UNRELATED = map(SCORED.index, (kinds.FOREIGN, kinds.TWO_TOPICS, kinds.UNRELATED))


class Group(FeatureGroup):
    names = tuple(PRICES)
    relative = False
    priors: ClassVar = {name: -price for name, price in PRICES.items()}

    def __init__(self, learned: Arrays, settings: RankerSettings) -> None:
        super().__init__({}, settings)
        self.learned = learned
        self.detectors = Detectors(learned)

    def terms(self, passage: Passage) -> Costs:
        return Costs(Reading(passage, self.detectors))


@dataclass(frozen=True)
class Costs(Terms):
    reading: Reading

    def features(self, orders: Orders) -> Floats:
        reading = self.reading
        if len(orders) == 1 and np.array_equal(orders[0], reading.passage.order):
            odds = reading.own_log_odds(SCORED)[None]
        else:
            odds = reading.log_odds(SCORED, orders)
        oddness = reading.oddness(odds[..., list(map(SCORED.index, AVERAGED))], AVERAGED)
        means = np.maximum(oddness, -GREATEST_BONUS) * self._trust(FEW_FOR_A_MEAN)
        means[:, 0] *= self._trust(FEW_FOR_A_TOPIC)
        return np.column_stack([self._costs(odds), means, np.zeros(len(orders))])

    def weigh_order(self, features: Floats, order_scores: Floats | None) -> Floats:
        """Order counts by the probability that the sentences are of one text: it is scored against
        shuffles, which are all the worse for mixing unrelated topics."""
        if order_scores is not None:
            shortfall = np.logaddexp(0, STEEPNESS * (POOR_ORDER - order_scores)) / STEEPNESS
            features[:, -1] = shortfall * self._trust(FEW_FOR_A_TOPIC)
        credit: Floats = np.exp(-np.expm1(features[:, [_SEAM, _UNRELATED]]).sum(axis=1))
        return credit

    def blame(self, weights: Floats) -> Floats:
        odds = self.reading.own_log_odds(SCORED)
        costs = weights[: len(SCORED)] * self._costs(odds[None])[0]
        odds[:, _SEAM] = self.reading.own_log_odds([kinds.NEW_TOPIC])[:, 0]
        shares = np.exp(odds - np.logaddexp.reduce(odds, axis=0))
        blame: Floats = shares @ costs
        return blame

    def _costs(self, log_odds: Floats) -> Floats:
        """By order and kind: the surprisal of the text's being free of it, on a log scale, so that
        one glaring fault does not drown out all else."""
        surprisal = np.logaddexp(0, log_odds).sum(axis=1)
        # These two are faults of the whole text, whose odds are shared out over its places.
        anywhere = np.asarray(np.logaddexp.reduce(log_odds, axis=1))
        trust = self._trust(FEW_FOR_A_TOPIC)
        surprisal[:, _UNRELATED] = trust * np.logaddexp(0, anywhere[:, _UNRELATED])
        surprisal[:, _SEAM] = np.logaddexp(0, anywhere[:, _SEAM] + TWO_TOPICS_SHIFT)
        costs: Floats = np.log1p(surprisal)
        costs[:, _FOREIGN] *= trust
        return costs

    def _trust(self, few: int) -> float:
        sentences = len(self.reading.passage)
        return sentences / (sentences + few)
