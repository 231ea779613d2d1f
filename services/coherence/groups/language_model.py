"""A text's log probability under a pretrained language model, whole and sentence by sentence.

Reading a text takes the model about a second, so other orders of it are given the same features.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar
from weakref import WeakKeyDictionary

import numpy as np

from ...errors import SetupError
from ..arrays import Arrays, Floats
from ..batch import Batch
from ..causal_model import Predicted, causal_model
from ..passage import Passage
from ..settings import RankerSettings
from .base import Constant, FeatureGroup

SAMPLE = 10
"""Training texts whose mean log probability is the baseline."""
GREATEST_BONUS = 0.75
"""The most, in nats a token, that a text gains by being likelier than good text."""
REPETITIVE = (0.15, 0.25)
"""Shares of repeated pairs of tokens between which the bonus fades away."""
PROBE = "Potka is the weft of a cloth."
"""A text whose probability is stored, to notice if the files behind the model's name change."""

_PREDICTED: WeakKeyDictionary[Passage, list[Predicted]] = WeakKeyDictionary()


class Group(FeatureGroup):
    names = ("log probability in context", "log probability of sentences alone")
    measures_order = False
    priors: ClassVar = dict(zip(names, (5.0, 1.0), strict=True))

    @classmethod
    def learn(cls, passages: Sequence[Passage], settings: RankerSettings) -> Arrays:
        usual = np.mean([_means(_predicted(p, settings)) for p in passages[:SAMPLE]], axis=0)
        return {"probe": _probe(settings), "usual": usual}

    @cached_property
    def _is_unchanged(self) -> bool:
        now, then = _probe(self.settings), self.learned["probe"]
        return now.shape == then.shape and np.allclose(now, then, atol=0.2)

    def prepare(self, batch: Batch) -> Predictions:
        if not self._is_unchanged:
            raise SetupError(
                f"The language model {self.settings.language_model!r} is not the one that this "
                "ranker learned with. Restore it, or train again."
            )
        texts = [_predicted(passage, self.settings) for passage in batch.passages]
        return Predictions(np.array([self._features(text) for text in texts]), texts)

    def _features(self, sentences: Sequence[Predicted]) -> Floats:
        repeated = 1 - np.concatenate([sentence.is_new for sentence in sentences]).mean()
        bonus = GREATEST_BONUS * np.interp(repeated, REPETITIVE, (1, 0))
        features: Floats = np.minimum(_means(sentences) - self.learned["usual"], bonus)
        return features


@dataclass(frozen=True)
class Predictions(Constant):
    """The group's features, with the token probabilities behind them."""

    texts: Sequence[Sequence[Predicted]]

    def evidence(self) -> Floats:
        """The measures that the checker uses, by text and position."""
        return np.array([_evidence(text) for text in self.texts])


def _evidence(sentences: Sequence[Predicted]) -> Floats:
    """How likely each sentence and its end are, and what it and the next gain from context."""
    rows = []
    for in_context, alone, _ in sentences:
        gain = in_context - alone
        gains = (gain.mean(), gain.sum() / np.sqrt(len(gain)), gain[:3].sum(), gain.max())
        rows.append([*gains, alone.mean(), in_context.mean(), in_context[-2:].min(), alone[-1]])
    measures = np.array(rows)
    measures[0, :4] = measures[1:, :4].mean(axis=0) if len(measures) > 1 else 0
    centred = measures - np.median(measures, axis=0)
    return np.hstack([measures, centred, np.pad(centred[1:, :3], ((0, 1), (0, 0)))])


def _means(sentences: Sequence[Predicted]) -> Floats:
    """Mean log probabilities of the tokens that repeat no bigram. Repeats are easy to predict."""
    in_context, alone, is_new = map(np.concatenate, zip(*sentences, strict=True))
    return np.array([in_context[is_new].mean(), alone[is_new].mean()])


def _predicted(passage: Passage, settings: RankerSettings) -> list[Predicted]:
    # Training reads each text once for every fold.
    if passage not in _PREDICTED:
        sentences = [sentence.text for sentence in passage.parse]
        _PREDICTED[passage] = causal_model(settings.language_model).read(sentences)
    return _PREDICTED[passage]


def _probe(settings: RankerSettings) -> Floats:
    return causal_model(settings.language_model).read([PROBE])[0].alone
