"""Readability statistics. Only ratings can say in which direction each of them counts."""

import numpy as np

from ..arrays import stack_columns
from ..batch import Batch
from .base import Constant, FeatureFunction, FeatureGroup


class Group(FeatureGroup):
    names = (
        "log sentences",
        "sentence length",
        "shortest sentence",
        "longest sentence",
        "word length",
        "content words",
        "distinct words",
        "distinct phrases",
    )
    measures_order = False

    def prepare(self, batch: Batch) -> FeatureFunction:
        tokens = batch.tokens
        lengths, words = tokens.by_text(np.log(tokens.lengths)), np.bincount(tokens.text)
        letters = [sum(len("".join(s.forms)) for s in passage.parse) for passage in batch.passages]
        columns = stack_columns(
            np.log(batch.sentences),
            lengths.mean(axis=1),
            lengths.min(axis=1),
            lengths.max(axis=1),
            letters / words,
            np.bincount(tokens.text, tokens.is_content) / words,
            tokens.lemma_unigrams.terms_per_text() / words,
            tokens.postings(tokens.bigrams(tokens.form)).terms_per_text() / words,
            ndim=2,
        )
        return Constant(columns)
