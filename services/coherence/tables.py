"""Lookup tables from hashed keys to learned numbers."""

from typing import NamedTuple

import numpy as np
lazy from scipy.sparse import csr_array

from .arrays import Arrays, Floats, Ints
from .hashing import Keys

MOST_KEYS = 100_000


class Vocabulary:
    """A sorted set of keys.

    Keys are uniform hashes, so a table indexed by their high bits finds most without a search.
    """

    def __init__(self, keys: Keys) -> None:
        self.keys = keys
        bits = len(keys).bit_length() + 2
        self._shift = np.uint64(64 - bits)
        self._padded = np.append(keys, ~np.uint64(0))
        sizes = np.bincount((keys >> self._shift).astype(np.intp), minlength=2**bits)
        self._starts = (sizes.cumsum() - sizes).astype(np.int32)

    def __len__(self) -> int:
        return len(self.keys)

    def find(self, keys: Keys) -> Ints:
        """Each key's index, or `len(self)` if it is unknown."""
        flat = keys.ravel()
        index = self._starts.take((flat >> self._shift).view(np.int64))
        found = self._padded.take(index)
        # Linear probing, for the few keys that share their high bits with a smaller one.
        pending = (found < flat).nonzero()[0]
        while len(pending):
            index[pending] = following = index[pending] + 1
            found[pending] = candidates = self._padded.take(following)
            pending = pending[candidates < flat[pending]]
        return np.where(found == flat, index, len(self)).reshape(keys.shape)


class Table(NamedTuple):
    """A number, or a vector, for each key of a vocabulary."""

    vocabulary: Vocabulary
    values: Floats
    """A row for each key, and a last one for any other key."""

    def named(self, name: str) -> Arrays:
        """The table as arrays to store. `tables_in` reads them back."""
        values = self.values.astype(np.float32, order="C")
        return {f"{name}_keys": self.vocabulary.keys, f"{name}_values": values}

    def lookup(self, keys: Keys) -> Floats:
        return self.values.take(self.vocabulary.find(keys), axis=0)

    def sum_rows(
        self, keys: Keys, weights: Floats | None = None, starts: Ints | None = None
    ) -> Floats:
        """The weighted sum of the values of each row's keys, as in an embedding bag.

        With `starts`, there is one sum for each run of rows that begins at one of them.
        """
        columns = self.vocabulary.find(keys).ravel()
        edges = np.arange(len(keys) + 1) if starts is None else np.append(starts, len(keys))
        pointers = (edges * keys.shape[1] if keys.ndim > 1 else edges).astype(columns.dtype)
        data = np.empty(keys.shape, self.values.dtype)
        data[:] = 1 if weights is None else weights
        bags = csr_array((data.ravel(), columns, pointers), (len(edges) - 1, len(self.values)))
        sums: Floats = bags @ self.values
        return sums.astype(np.float64)


def tables_in(learned: Arrays) -> dict[str, Table]:
    """The tables that `Table.named` stored among some arrays."""
    names = (key.removesuffix("_keys") for key in learned if key.endswith("_keys"))
    return {n: Table(Vocabulary(learned[f"{n}_keys"]), learned[f"{n}_values"]) for n in names}


def frequent_keys(keys: Keys, most: int = MOST_KEYS, least: int = 2) -> Vocabulary:
    """The `most` commonest keys among those that occur at least `least` times."""
    distinct, counts = np.unique(keys, return_counts=True)
    is_frequent = counts >= least
    distinct, counts = distinct[is_frequent], counts[is_frequent]
    if len(distinct) > most:
        distinct = np.sort(distinct[np.argsort(-counts, kind="stable")[:most]])
    return Vocabulary(distinct)
