"""Next-sentence prediction by a bilinear map between sentence vectors.

Each sentence has two vectors. One is of its grammar (function words, endings and roles), which
carries tense, pronouns and reported speech from sentence to sentence. The other is of its words.
"""

from collections.abc import Sequence

import numpy as np

from ..arrays import Arrays, Floats, normalise
from ..batch import Batch
from ..hashing import Keys, combine, stack_keys
from ..passage import Passage
from ..settings import RankerSettings
from ..sparse_models import count_matrix, lsa_vectors, sentence_rows, sentence_spans
from ..tables import Table, frequent_keys
from ..tokens import Tokens
from .base import FeatureFunction, FeatureGroup, Pairwise

DIMENSIONS = {"grammar": 24, "words": 48}
KEYS = 10_000
PENALTY = 3.0
"""In units of the mean variance of a dimension."""
LAGS = 3


class Group(FeatureGroup):
    names = (
        "grammar leads to the next",
        "words lead to the next",
        "grammar leads on nearby",
        "words lead on nearby",
    )

    @classmethod
    def learn(cls, passages: Sequence[Passage], settings: RankerSettings) -> Arrays:
        learned: dict[str, Floats] = {}
        rows, texts = sentence_rows(passages)[:, None], sentence_spans(passages)
        for view, dimensions in DIMENSIONS.items():
            keys = np.concatenate([_keys(passage.tokens, view) for passage in passages])
            vocabulary = frequent_keys(keys, KEYS, least=3)
            counts = count_matrix(vocabulary, keys, rows)
            key_vectors = lsa_vectors(counts, dimensions, settings.seed)
            vectors = counts @ key_vectors
            learned |= Table(vocabulary, key_vectors).named(view)
            learned[f"{view}_maps"] = successor_maps([centred(vectors[text]) for text in texts])
        return learned

    def prepare(self, batch: Batch) -> FeatureFunction:
        tokens, adjacent, nearby = batch.tokens, [], []
        for view in DIMENSIONS:
            vectors = centred(tokens.embed(self.tables[view], _keys(tokens, view)))
            to_next, to_nearby = self.learned[f"{view}_maps"]
            adjacent.append(vectors @ to_next @ vectors.mT)
            nearby.append(vectors @ to_nearby @ vectors.mT)
        return Pairwise(adjacent, nearby)


def _keys(tokens: Tokens, view: str) -> Keys:
    if view == "words":
        return stack_keys(tokens.lemma)
    closing = np.where(tokens.to_end < 2, tokens.to_end + 3, 0)
    edge = np.where(tokens.from_start < 2, tokens.from_start + 1, closing)
    return stack_keys(
        combine(edge.astype(np.uint64), tokens.delexicalised),
        combine(tokens.tag, tokens.ending),
        combine(tokens.relation, tokens.delexicalised),
    )


def centred(vectors: Floats) -> Floats:
    """A text's unit sentence vectors less their mean, which says nothing of their order."""
    units = normalise(vectors)
    centred: Floats = units - units.mean(axis=-2, keepdims=True)
    return centred


def successor_maps(texts: Sequence[Floats]) -> Floats:
    """The cross-covariances at lag 1 and at lags 1 to `LAGS`, whitened on both sides."""
    covariance = sum(text.T @ text for text in texts) + 1e-9 * np.eye(texts[0].shape[1])
    unit = covariance.trace() / len(covariance)
    whiten = np.linalg.inv(covariance + PENALTY * unit * np.eye(len(covariance)))
    lagged = [sum(text[:-lag].T @ text[lag:] for text in texts) for lag in range(1, LAGS + 1)]
    maps: Floats = unit * whiten @ np.array([lagged[0], sum(lagged)]) @ whiten
    return maps
