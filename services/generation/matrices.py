"""Array types, and sparse indicator matrices of sets of names."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]


def incidence[Name: Hashable](
    rows: Sequence[Iterable[Name]], least: int = 1, most: int | None = None
) -> tuple[list[Name], csr_array]:
    """Build a vocabulary and its indicator matrix, with a row for each set of names.

    The vocabulary has the `most` commonest names among those in at least `least` rows.
    """
    distinct = [tuple(dict.fromkeys(row)) for row in rows]
    counts = Counter(name for row in distinct for name in row)
    names = [name for name, count in counts.most_common(most) if count >= least]
    return names, matrix(distinct, {name: column for column, name in enumerate(names)})


def matrix[Name: Hashable](rows: Sequence[Iterable[Name]], index: Mapping[Name, int]) -> csr_array:
    """The indicator matrix of sets of names. Names that `index` lacks are ignored."""
    indices = [[index[name] for name in row if name in index] for row in rows]
    starts = np.cumsum([0, *map(len, indices)])
    columns = np.array([column for row in indices for column in row], dtype=np.int64)
    return csr_array((np.ones(len(columns)), columns, starts), shape=(len(rows), len(index)))
