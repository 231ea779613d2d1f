"""Evidence that a sentence says again what an earlier one said."""

from dataclasses import dataclass

import numpy as np

from ..arrays import (
    Arrays,
    Floats,
    Ints,
    Orders,
    fill_diagonals,
    flat_indices,
    gather_pairs,
    stack_columns,
)
from ..batch import Batch
from ..folds import Folds
from ..postings import Postings
from ..sparse_models import fit_idf
from .evidence import Extractor

NEIGHBOURS = 3
"""A sentence is compared with the first of this many nearest neighbours that stands before it."""


@dataclass(frozen=True)
class Neighbours:
    """Each sentence's most similar sentences in its text."""

    sentences: Ints
    """By text, sentence and rank."""
    measures: Floats
    """By text, sentence, rank and measure."""

    def evidence(self, orders: Orders) -> Floats:
        """By text, order, position and measure. The last is 1 where no neighbour is earlier."""
        cell, source = self.sources(orders)
        measures = self.measures.reshape(-1, self.measures.shape[3]).take(cell, axis=0)
        measures[source < 0] = 0
        # An article's lead often repeats its headline.
        return stack_columns(measures, source == 0, source < 0, ndim=4)

    def sources(self, orders: Orders) -> tuple[Ints, Ints]:
        """By text, order and position, the neighbour that the sentence would repeat.

        It is given as a flat index into `sentences`, and as its position, which is -1 for none.
        """
        texts, count, length = orders.shape
        ranks = self.sentences.shape[2]
        rows = flat_indices(orders, length)
        cells = rows[..., None] * ranks + np.arange(ranks)
        starts = length * np.arange(texts * count).reshape(texts, count, 1, 1)
        positions = orders.argsort(axis=2).take(self.sentences.take(cells) + starts)
        is_earlier = positions < np.arange(length)[:, None]
        rank = is_earlier.argmax(axis=3)
        source = np.take_along_axis(np.where(is_earlier, positions, -1), rank[..., None], axis=3)
        return rows * ranks + rank, source[..., 0]


class Repetition(Extractor[Neighbours]):
    """Measures how much of a sentence's words, content words and bigrams another one contains."""

    @classmethod
    def learn(cls, folds: Folds, seed: int) -> list[Arrays]:
        stems = [passage.tokens.stem for passage in folds.passages]
        return [
            fit_idf([stems[index] for index in used]).named("rarity")
            for used in folds.training_sets()
        ]

    def read(self, batch: Batch) -> Neighbours:
        tokens = batch.tokens
        idf = self.tables["rarity"].lookup(tokens.stem).astype(np.float64) + 0.5
        ones = np.ones(len(tokens))
        words = _containment(tokens.lemma_unigrams, ones)
        content = _containment(tokens.stems, np.where(tokens.is_content, idf, 0))
        bigrams = _containment(tokens.lemma_bigrams, ones)
        similarity = words[0] + content[0] + content[1] + bigrams[0]
        fill_diagonals(similarity, -1)
        nearest = np.argsort(-similarity, axis=2, kind="stable")[..., :NEIGHBOURS].copy()
        log_lengths = tokens.by_text(np.log(tokens.lengths))
        shorter = np.minimum(log_lengths[:, :, None], log_lengths[:, None])
        sentence = np.arange(batch.sentences)[:, None]
        matrices = (*words, *content, *bigrams, bigrams[0] * shorter, shorter)
        measures = (gather_pairs(matrix, sentence, nearest) for matrix in matrices)
        return Neighbours(nearest, stack_columns(*measures, ndim=4))


def _containment(postings: Postings, weights: Floats) -> tuple[Floats, Floats]:
    """For two sentences, the share of each one's token weight that is in terms which both have.

    The greater share comes first, and then the smaller. Both are by text, sentence and sentence.
    """
    totals = postings.pool(np.add, weights)
    shared = postings.products(totals, np.sign(totals))
    shares = shared / (postings.sum_by_sentence(totals) + 1)[..., None]
    return np.maximum(shares, shares.mT, order="C"), np.minimum(shares, shares.mT, order="C")
