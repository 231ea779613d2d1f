"""Ridge regressions of a text's rating on its words and on its phrasing."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Arrays, Floats, stack_columns
from ..batch import Batch
from ..hashing import Keys, combine, stack_keys
from ..passage import Passage
from ..sentence_features import sentence_features
from ..settings import RankerSettings
from ..sparse_models import design_matrix, ridge
from ..tables import Table
from ..tokens import Tokens
from .base import Constant, FeatureFunction, FeatureGroup

PENALTY = 2.0
"""In units of the mean squared norm of a text's features."""


class Group(FeatureGroup):
    names = ("worded like well-rated texts", "phrased like well-rated texts")
    measures_order = False
    reads_ratings = True

    @classmethod
    def learn(cls, passages: Sequence[Passage], settings: RankerSettings) -> Arrays:
        rows = np.repeat(np.arange(len(passages)), [passage.token_count for passage in passages])
        # Centred ratings sum to 0 in a group, so the words of its common topic get no weight.
        ratings = np.array([[passage.centred_rating] for passage in passages])
        learned: dict[str, Floats] = {}
        for view, features in _VIEWS.items():
            vocabulary, matrix = design_matrix([features(p.tokens) for p in passages], rows)
            penalty = PENALTY * matrix.power(2).sum() / len(passages)
            learned |= Table(vocabulary, ridge(matrix, ratings, penalty)[:, 0]).named(view)
        return learned

    def prepare(self, batch: Batch) -> FeatureFunction:
        tokens = batch.tokens
        scores = (tokens.embed(self.tables[view], *read(tokens)) for view, read in _VIEWS.items())
        return Constant(stack_columns(*(score.sum(axis=1) for score in scores), ndim=2))


def _words(tokens: Tokens) -> tuple[Keys, Floats]:
    keys, weights = sentence_features(tokens)
    return keys, weights / tokens.batch_shape[1]


def _phrasing(tokens: Tokens) -> tuple[Keys, Floats]:
    """Delexicalised n-grams, the case of words, and which kinds of word are repeated."""
    delexicalised, bigrams = tokens.delexicalised, tokens.bigrams(tokens.delexicalised)
    repeats = (
        combine(np.minimum(postings.token_frequencies(), 3).astype(np.uint64), delexicalised)
        for postings in (tokens.lemma_unigrams, tokens.lemma_bigrams)
    )
    trigrams = combine(tokens.before(bigrams), delexicalised)
    keys = stack_keys(bigrams, trigrams, combine(tokens.shape, tokens.form), *repeats)
    weights = (np.bincount(tokens.text) ** -0.75)[tokens.text, None]
    return keys, np.broadcast_to(weights, keys.shape)


_VIEWS = {"words": _words, "phrasing": _phrasing}
