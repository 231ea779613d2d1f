"""Similarity and next-sentence prediction in the space of a pretrained sentence encoder."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from ...errors import SetupError
from ..arrays import Arrays, Floats, normalise
from ..batch import Batch
from ..passage import Passage
from ..settings import RankerSettings
from .base import FeatureFunction, FeatureGroup, Pairwise
from .succession import centred, successor_maps

DIMENSIONS = 64
PENALTY = 3.0
"""In units of a dimension's mean variance."""
PROBE = "Potka"
"""A text whose vector is stored, to notice if the files behind the encoder's name change."""

# Training reads each text once for every fold.
_ENCODED: WeakKeyDictionary[Passage, Floats] = WeakKeyDictionary()


class Group(FeatureGroup):
    names = (
        "cosine with the next",
        "meaning leads to the next",
        "meaning runs forward to the next",
        "cosine nearby",
        "meaning leads on nearby",
        "meaning runs forward nearby",
    )

    @classmethod
    def learn(cls, passages: Sequence[Passage], settings: RankerSettings) -> Arrays:
        texts = [centred(_vectors(passage, settings))[passage.order] for passage in passages]
        _, axes = np.linalg.eigh(sum(text.T @ text for text in texts))
        axes = axes[:, -DIMENSIONS:].copy()
        steps = np.concatenate([np.diff(text, axis=0) for text in texts])
        gram = steps.T @ steps
        gram += (PENALTY * gram.trace() / len(gram) + 1e-9) * np.eye(len(gram))
        return {
            "probe": _model(settings.encoder).encode(PROBE, show_progress_bar=False),
            "axes": axes,
            "maps": successor_maps([text @ axes for text in texts]),
            "lateness": np.linalg.solve(gram, steps.sum(axis=0)),
        }

    @cached_property
    def _is_unchanged(self) -> bool:
        then = self.learned["probe"]
        now = _model(self.settings.encoder).encode(PROBE, show_progress_bar=False)
        return now.shape == then.shape and np.allclose(now, then, atol=1e-3)

    def prepare(self, batch: Batch) -> FeatureFunction:
        if not self._is_unchanged:
            raise SetupError(
                f"The encoder {self.settings.encoder!r} is not the one that this ranker learned "
                "with. Restore it, or train again."
            )
        vectors = centred(np.array([_vectors(p, self.settings) for p in batch.passages]))
        units, reduced = normalise(vectors), vectors @ self.learned["axes"]
        cosines, lateness = units @ units.mT, vectors @ self.learned["lateness"]
        to_next, to_nearby = (reduced @ weights @ reduced.mT for weights in self.learned["maps"])
        forward = np.tanh(2 * (lateness[:, None] - lateness[:, :, None]))
        return Pairwise([cosines, to_next, forward], [cosines, to_nearby, forward])


def _vectors(passage: Passage, settings: RankerSettings) -> Floats:
    # One text to a call: padding changes the last bits, and a score must not depend on the batch.
    if passage not in _ENCODED:
        sentences = [sentence.text for sentence in passage.sentences]
        _ENCODED[passage] = _model(settings.encoder).encode(sentences, show_progress_bar=False)
    return _ENCODED[passage]


@lru_cache(maxsize=1)
def _model(name: str) -> Any:
    try:
        from sentence_transformers import SentenceTransformer
    except ImportError as error:
        raise SetupError("A sentence encoder needs: pip install sentence-transformers") from error
    try:
        return SentenceTransformer(name, device="cpu")
    except (OSError, ValueError) as error:
        raise SetupError(
            f"The sentence encoder {name!r} could not be loaded. Name a sentence-transformers "
            f"model on the Hugging Face hub, or a folder that holds one. The cause: {error}"
        ) from error
