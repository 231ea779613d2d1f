"""Linear models of where in a text a sentence belongs, by its words, grammar and opening."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
lazy from scipy.sparse import eye_array

from ..arrays import Arrays, Floats, Orders, gather
from ..batch import Batch
from ..passage import Passage
from ..sentence_features import sentence_features
from ..settings import RankerSettings
from ..sparse_models import design_matrix, ridge, sentence_rows, sentence_spans
from ..tables import Table
from .base import Concatenated, FeatureFunction, FeatureGroup, Pairwise, per_link

POSITIONS = ("first", "second", "last", "early")
PENALTY = 50.0
STEP_PENALTY = 50.0
EARLY_DECAY = 3
"""The scale, in sentences, of the exponential target for "early"."""


class Group(FeatureGroup):
    names = ("runs forward to the next", "runs forward nearby", *(f"fits {p}" for p in POSITIONS))

    @classmethod
    def learn(cls, passages: Sequence[Passage], settings: RankerSettings) -> Arrays:
        vocabulary, matrix = design_matrix(
            [sentence_features(passage.tokens) for passage in passages], sentence_rows(passages)
        )
        targets = np.concatenate([_targets(len(passage))[:, :-1] for passage in passages])
        # Earliness is learned from differences between neighbours, in which the topic cancels.
        spans = sentence_spans(passages)
        earlier = np.concatenate([np.arange(text.start, text.stop - 1) for text in spans])
        steps = eye_array(len(targets), k=1, format="csr") - eye_array(len(targets), format="csr")
        lateness = ridge(steps[earlier] @ matrix, np.ones((len(earlier), 1)), STEP_PENALTY)
        weights = np.hstack([ridge(matrix, targets, PENALTY), -lateness])
        return Table(vocabulary, weights).named("cues")

    def prepare(self, batch: Batch) -> FeatureFunction:
        scores = batch.tokens.embed(self.tables["cues"], *sentence_features(batch.tokens))
        earliness = scores[..., -1]
        forward = np.tanh(2 * (earliness[:, :, None] - earliness[:, None]))
        return Concatenated(Pairwise([forward], [forward]), _PositionFit(scores))


@dataclass(frozen=True)
class _PositionFit(FeatureFunction):
    scores: Floats
    """By text and sentence, its score for each of `POSITIONS`."""

    def features(self, orders: Orders) -> Floats:
        sentences = orders.shape[2]
        fits: Floats = gather(self.scores, orders.mT) * _targets(sentences)[:, None]
        return per_link(fits.sum(axis=1), orders)


@lru_cache(maxsize=512)
def _targets(sentences: int) -> Floats:
    """By position, the degree to which it is each of `POSITIONS`, centred."""
    index = np.arange(sentences)
    early = np.exp(-index / EARLY_DECAY)
    targets = np.column_stack([index == 0, index == 1, index == sentences - 1, early])
    centred: Floats = targets - targets.mean(axis=0)
    return centred
