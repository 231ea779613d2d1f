"""The cosine of adjacent sentences in a latent semantic space (Foltz, Kintsch & Landauer 1998)."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Arrays, normalise
from ..batch import Batch
from ..passage import Passage
from ..settings import RankerSettings
from ..sparse_models import count_matrix, lsa_vectors, sentence_rows
from ..tables import Table, frequent_keys
from .base import FeatureFunction, FeatureGroup, Pairwise

DIMENSIONS = 48
WORDS = 20_000


class Group(FeatureGroup):
    names = ("cosine with the next",)

    @classmethod
    def learn(cls, passages: Sequence[Passage], settings: RankerSettings) -> Arrays:
        lemmas = np.concatenate([passage.tokens.lemma for passage in passages])
        vocabulary = frequent_keys(lemmas, WORDS)
        counts = count_matrix(vocabulary, lemmas, sentence_rows(passages))
        return Table(vocabulary, lsa_vectors(counts, DIMENSIONS, settings.seed)).named("space")

    def prepare(self, batch: Batch) -> FeatureFunction:
        vectors = normalise(batch.tokens.embed(self.tables["space"], batch.tokens.lemma))
        return Pairwise([vectors @ vectors.mT])
