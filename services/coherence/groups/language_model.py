"""How likely a pretrained language model finds the text, as it stands and sentence by sentence.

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
from ..causal_model import Predicted, causal_model
from ..passage import Passage
from ..settings import RankerSettings
from ..terms import Constants, FeatureGroup

SAMPLE = 10
"""Texts that show what is usual."""
GREATEST_BONUS = 0.75
"""Nats a token. Text that is still likelier than good text is only duller."""
REPETITIVE = (0.15, 0.25)
"""Shares of repeated pairs of tokens between which the bonus fades away."""
PROBE = "Potka is the weft of a cloth."
"""Its probability is stored, since the files behind a model's name can change."""

_PREDICTED: WeakKeyDictionary[Passage, list[Predicted]] = WeakKeyDictionary()


class Group(FeatureGroup):
    names = ("log probability in context", "log probability of sentences alone")
    relative = False
    priors: ClassVar = dict(zip(names, (5.0, 1.0), strict=True))

    @classmethod
    def learn(cls, passages: Sequence[Passage], settings: RankerSettings) -> Arrays:
        usual = np.mean([_means(_predicted(p, settings)) for p in passages[:SAMPLE]], axis=0)
        return {"probe": _probe(settings), "usual": usual}

    @cached_property
    def _is_unchanged(self) -> bool:
        now, then = _probe(self.settings), self.learned["probe"]
        return now.shape == then.shape and np.allclose(now, then, atol=0.2)

    def terms(self, passage: Passage) -> Predictions:
        if not self._is_unchanged:
            raise SetupError(
                f"The language model {self.settings.language_model!r} is not the one that this "
                "ranker learned with. Restore it, or train again."
            )
        sentences = _predicted(passage, self.settings)
        repeated = 1 - np.concatenate([sentence.is_new for sentence in sentences]).mean()
        bonus = GREATEST_BONUS * np.interp(repeated, REPETITIVE, (1, 0))
        leads = np.minimum(_means(sentences) - self.learned["usual"], bonus)
        return Predictions(leads.tolist(), sentences)


@dataclass(frozen=True)
class Predictions(Constants):
    sentences: Sequence[Predicted]

    def evidence(self) -> Floats:
        """For the check, by place: how likely the sentence and its end are, and what it and the
        next one gain from the text before them."""
        rows = []
        for in_context, alone, _ in self.sentences:
            gain = in_context - alone
            gains = (gain.mean(), gain.sum() / np.sqrt(len(gain)), gain[:3].sum(), gain.max())
            rows.append([*gains, alone.mean(), in_context.mean(), in_context[-2:].min(), alone[-1]])
        own = np.array(rows)
        own[0, :4] = own[1:, :4].mean(axis=0) if len(own) > 1 else 0
        centred = own - np.median(own, axis=0)
        return np.hstack([own, centred, np.pad(centred[1:, :3], ((0, 1), (0, 0)))])


def _means(sentences: Sequence[Predicted]) -> Floats:
    """Over the new tokens. A model finds a repeated phrase very likely, which is no merit."""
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
