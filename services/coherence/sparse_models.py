"""Fitting tables to hashed features: count matrices, TF-IDF, truncated SVD and ridge regression."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np
lazy from scipy.sparse import csr_array
lazy from scipy.sparse.linalg import lsqr
lazy from sklearn.utils.extmath import randomized_svd

from .arrays import Floats, Ints, chunks
from .hashing import Keys
from .passage import Passage
from .tables import Table, Vocabulary, frequent_keys

ROWS_AT_ONCE = 50_000
"""Rows of keys that are counted together. Counting takes several times their memory."""


def fit_idf(texts: Sequence[Keys]) -> Table:
    """The smoothed inverse document frequency of each key."""
    keys = np.concatenate([np.unique(text) for text in texts])
    vocabulary = frequent_keys(keys, least=1)
    counts = np.bincount(vocabulary.find(keys), minlength=len(vocabulary) + 1)
    counts[-1] = 0
    return Table(vocabulary, np.log((len(texts) + 2) / (counts + 1)))


def count_matrix(
    vocabulary: Vocabulary, keys: Keys, rows: Ints, weights: Floats | float = 1.0
) -> csr_array:
    """The weights summed by row and key. The last column, which is for unknown keys, is empty."""
    matrix = csr_array((int(rows.max(initial=-1)) + 1, len(vocabulary) + 1))
    rows, values = np.broadcast_to(rows, keys.shape), np.broadcast_to(weights, keys.shape)
    for part in chunks(len(keys), ROWS_AT_ONCE):
        columns = vocabulary.find(keys[part])
        is_known = columns < len(vocabulary)
        cells = rows[part][is_known].astype(np.int32), columns[is_known].astype(np.int32)
        matrix += csr_array((values[part][is_known], cells), matrix.shape, np.float64)
    return matrix


def design_matrix(texts: Sequence[tuple[Keys, Floats]], rows: Ints) -> tuple[Vocabulary, csr_array]:
    """The keys that recur, and the sum of their weights by row.

    Each text has keys and weights by token and template, and `rows` has each token's row.
    """
    keys, weights = map(np.concatenate, zip(*texts, strict=True))
    vocabulary = frequent_keys(keys)
    return vocabulary, count_matrix(vocabulary, keys, rows[:, None], weights)


def ridge(matrix: csr_array, targets: Floats, penalty: float) -> Floats:
    """The weights of a ridge regression with no intercept, by column and target."""
    solutions = (lsqr(matrix, t, damp=penalty**0.5, atol=1e-3, btol=1e-3)[0] for t in targets.T)
    return np.column_stack(list(solutions))


def fit_ridge_table(keys: Keys, targets: Floats, penalty: float, least: int = 2) -> Table:
    """A weight for each key, such that the weights of a row's keys sum to about its target."""
    vocabulary = frequent_keys(keys, least=least)
    matrix = count_matrix(vocabulary, keys, np.arange(len(keys))[:, None])
    return Table(vocabulary, ridge(matrix, targets[:, None], penalty)[:, 0])


def tf_idf(counts: csr_array) -> tuple[csr_array, Floats]:
    """The rows as unit vectors of log counts times IDF, and each column's IDF."""
    idf = np.log((counts.shape[0] + 1) / (counts.sign().sum(axis=0) + 1))
    return normalise_sparse(counts.log1p() * idf), idf


def normalise_sparse(matrix: csr_array) -> csr_array:
    """The rows, scaled to unit length."""
    norms = np.sqrt(matrix.power(2).sum(axis=1) + 1e-24)
    return (matrix / norms[:, None]).tocsr()


def lsa_vectors(counts: csr_array, dimensions: int, seed: int) -> Floats:
    """A vector for each column, from the truncated SVD of the TF-IDF matrix.

    A row's vector is the sum of these over its counts.
    """
    matrix, idf = tf_idf(counts)
    *_, axes = randomized_svd(matrix, min(dimensions, *matrix.shape), n_iter=2, random_state=seed)
    vectors: Floats = axes.T * idf[:, None]
    vectors[-1] = 0
    return vectors


def sentence_rows(passages: Sequence[Passage]) -> Ints:
    """For each token of the passages, its sentence, numbered through all of them in text order."""
    return stacked_rows([passage.positions[passage.tokens.sentence] for passage in passages])


def sentence_spans(passages: Sequence[Passage]) -> list[slice]:
    """Each passage's range among the `sentence_rows`."""
    return [slice(*ends) for ends in pairwise(accumulate(map(len, passages), initial=0))]


def stacked_rows(rows: Sequence[Ints]) -> Ints:
    """Row numbers that start from 0 in each text, renumbered to run through all the texts."""
    starts = np.cumsum([0, *(text.max(initial=-1) + 1 for text in rows[:-1])])
    return np.concatenate([text + start for text, start in zip(rows, starts, strict=True)])
