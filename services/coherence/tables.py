"""What groups learn about words: tables from keys to numbers, and the ways to fill them."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
lazy from scipy.sparse import csr_array
lazy from scipy.sparse.linalg import lsqr
lazy from sklearn.utils.extmath import randomized_svd

from .arrays import Arrays, Floats, Ints, blocks
from .passage import Passage
from .tokens import Keys

MOST_KEYS = 100_000
KEYS_AT_ONCE = 50_000
"""Rows of keys that are counted together. Counting takes several times their memory."""


class Vocabulary:
    """Distinct keys. They are hashes, so a key's first bits say nearly where it stands."""

    def __init__(self, keys: Keys) -> None:
        self.keys = keys
        """Sorted."""
        bits = len(keys).bit_length() + 2
        self._shift = np.uint64(64 - bits)
        self._padded = np.append(keys, ~np.uint64(0))
        sizes = np.bincount((keys >> self._shift).astype(np.intp), minlength=2**bits)
        self._starts = (sizes.cumsum() - sizes).astype(np.int32)

    def __len__(self) -> int:
        return len(self.keys)

    def find(self, keys: Keys) -> Ints:
        """Each key's index, or the count of known keys if it is not one of them."""
        flat = keys.ravel()
        at = self._starts.take((flat >> self._shift).view(np.int64))
        found = self._padded.take(at)
        crowded = (found < flat).nonzero()
        at[crowded] = further = self.keys.searchsorted(flat[crowded])
        found[crowded] = self._padded.take(further)
        return np.where(found == flat, at, len(self)).reshape(keys.shape)


class Table(NamedTuple):
    known: Vocabulary
    values: Floats
    """A row for each key, and a last one for any other key."""

    def named(self, name: str) -> Arrays:
        return {f"{name}_keys": self.known.keys, f"{name}_values": self.values.astype(np.float32)}

    def lookup(self, keys: Keys) -> Floats:
        return self.values.take(self.known.find(keys), axis=0)


def tables_in(learned: Arrays) -> dict[str, Table]:
    """Those that were stored by `Table.named`."""
    names = (key.removesuffix("_keys") for key in learned if key.endswith("_keys"))
    return {n: Table(Vocabulary(learned[f"{n}_keys"]), learned[f"{n}_values"]) for n in names}


def vocabulary(keys: Keys, most: int = MOST_KEYS, least: int = 2) -> Vocabulary:
    """The commonest keys that occur at least `least` times."""
    distinct, counts = np.unique(keys, return_counts=True)
    commonest = np.argsort(-counts, kind="stable")[:most]
    return Vocabulary(np.sort(distinct[commonest[counts[commonest] >= least]]))


def rarity(texts: Sequence[Keys]) -> Table:
    """Inverse document frequencies."""
    keys = np.concatenate([np.unique(text) for text in texts])
    known = vocabulary(keys, least=1)
    counts = np.bincount(known.find(keys), minlength=len(known) + 1)
    counts[-1] = 0
    return Table(known, np.log((len(texts) + 2) / (counts + 1)))


def count_matrix(
    known: Vocabulary, keys: Keys, rows: Ints, weights: Floats | float = 1.0
) -> csr_array:
    """The weights summed by row and known key. The last column, for other keys, is empty."""
    matrix = csr_array((int(rows.max(initial=-1)) + 1, len(known) + 1))
    rows, values = np.broadcast_to(rows, keys.shape), np.broadcast_to(weights, keys.shape)
    for part in blocks(len(keys), KEYS_AT_ONCE):
        columns = known.find(keys[part])
        found = columns < len(known)
        cells = rows[part][found].astype(np.int32), columns[found].astype(np.int32)
        matrix += csr_array((values[part][found], cells), matrix.shape, np.float64)
    return matrix


def cue_matrix(texts: Sequence[tuple[Keys, Floats]], rows: Ints) -> tuple[Vocabulary, csr_array]:
    """Of each text's weighted cues, by token: those that recur, and their sums by row."""
    keys, weights = map(np.concatenate, zip(*texts, strict=True))
    known = vocabulary(keys)
    return known, count_matrix(known, keys, rows[:, None], weights)


def ridge(matrix: csr_array, targets: Floats, penalty: float) -> Floats:
    """Weights by column and target, with no intercept."""
    solve = (lsqr(matrix, t, damp=penalty**0.5, atol=1e-3, btol=1e-3)[0] for t in targets.T)
    return np.column_stack(list(solve))


def fit_votes(cues: Keys, targets: Floats, penalty: float, least: int = 2) -> Table:
    """A number for each cue, such that those of a row sum to about its target."""
    known = vocabulary(cues, least=least)
    matrix = count_matrix(known, cues, np.arange(len(cues))[:, None])
    return Table(known, ridge(matrix, targets[:, None], penalty)[:, 0])


def weigh_by_rarity(counts: csr_array) -> tuple[csr_array, Floats]:
    """The rows as unit vectors of log counts times rarity, and each column's rarity."""
    weights = np.log((counts.shape[0] + 1) / (counts.sign().sum(axis=0) + 1))
    return unit_sparse_rows(counts.log1p() * weights), weights


def unit_sparse_rows(matrix: csr_array) -> csr_array:
    norms = np.sqrt(matrix.power(2).sum(axis=1) + 1e-24)
    return (matrix / norms[:, None]).tocsr()


def main_axes(counts: csr_array, dimensions: int, seed: int) -> Floats:
    """Latent semantic analysis: a vector for each column, to be summed over a row's counts."""
    matrix, weights = weigh_by_rarity(counts)
    *_, axes = randomized_svd(matrix, min(dimensions, *matrix.shape), n_iter=2, random_state=seed)
    vectors: Floats = axes.T * weights[:, None]
    vectors[-1] = 0
    return vectors


def sentence_rows(passages: Sequence[Passage]) -> Ints:
    """For each token of the passages, its sentence, counted through all of them as they read."""
    return stacked_rows([passage.places[passage.tokens.sentence] for passage in passages])


def spans(passages: Sequence[Passage]) -> list[slice]:
    """Each passage's sentences among all of them."""
    return [slice(*ends) for ends in pairwise(accumulate(map(len, passages), initial=0))]


def stacked_rows(rows: Sequence[Ints]) -> Ints:
    """Row numbers that count from 0 in each text, made to run on through all of them."""
    starts = np.cumsum([0, *(text.max(initial=-1) + 1 for text in rows[:-1])])
    return np.concatenate([text + start for text, start in zip(rows, starts, strict=True)])
