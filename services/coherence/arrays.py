"""Array types and operations that the coherence modules share.

Arrays over a batch have one text on each index of their first axis. The operations here give each
text the same result, bit for bit, whatever else is in its batch.
"""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
lazy from scipy.sparse import csc_array

Bools = NDArray[np.bool_]
Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]

Order = Ints
"""A permutation: the index of the sentence at each position."""

Orders = Ints
"""Permutations along the last axis. For a batch, the shape is (texts, orders, sentences)."""

Arrays = Mapping[str, NDArray[Any]]
"""The learned parameters of one part of a model, by name."""


def chunks(length: int, size: int = 10_000) -> list[slice]:
    """Consecutive slices of at most `size` indices that cover `length`."""
    return [slice(start, start + size) for start in range(0, length, size)]


def by_prefix(arrays: Arrays) -> defaultdict[str, dict[str, NDArray[Any]]]:
    """Arrays named PREFIX.NAME, grouped by prefix."""
    grouped: defaultdict[str, dict[str, NDArray[Any]]] = defaultdict(dict)
    for key, array in arrays.items():
        prefix, _, name = key.partition(".")
        grouped[prefix][name] = array
    return grouped


def flat_indices(indices: Ints, size: int) -> Ints:
    """Indices within each text of a batch, renumbered to run through texts of this size."""
    offsets = np.arange(0, len(indices) * size, size).reshape(-1, *[1] * (indices.ndim - 1))
    flat: Ints = indices + offsets
    return flat


def gather(values: NDArray[Any], indices: Ints) -> NDArray[Any]:
    """`values[text][indices[text]]` for each text of a batch."""
    texts, size, *rest = values.shape
    flat = flat_indices(indices, size)
    gathered: NDArray[Any] = values.reshape(texts * size, *rest).take(flat, axis=0)
    return gathered


def gather_pairs(values: NDArray[Any], first: Ints, second: Ints) -> NDArray[Any]:
    """`values[text][first[text], second[text]]` for each text of a batch."""
    texts, size, _, *rest = values.shape
    return gather(values.reshape(texts, size * size, *rest), first * size + second)


def sorted_by_group(indices: Ints, groups: Ints) -> Ints:
    """The indices, sorted by their groups and ascending within each. Both must fit 31 bits.

    One vectorised sort of packed integers is several times faster than a stable sort.
    """
    packed: Ints = np.sort(groups << 32 | indices)
    return packed & 0xFFFFFFFF


def segment_sum(
    values: NDArray[Any], segments: Ints, count: int, weights: Floats | None = None
) -> Floats:
    """The weighted sum of the rows of `values` in each of `count` segments, which may be empty."""
    if values.ndim == 1:
        weighted = values if weights is None else values * weights
        return np.bincount(segments, weighted, count).astype(np.float64, copy=False)
    data = np.ones(len(segments)) if weights is None else weights
    membership = csc_array((data, segments, np.arange(len(segments) + 1)), (count, len(segments)))
    sums: Floats = membership @ values
    return sums


def stack_columns(*columns: ArrayLike, ndim: int = 3) -> Floats:
    """Arrays joined along the last axis, after broadcasting.

    An array of `ndim` axes is a block of columns, and one with fewer is a single column.
    """
    arrays = map(np.asarray, columns)
    blocks = [array if array.ndim == ndim else array[..., None] for array in arrays]
    shape = np.broadcast_shapes(*{block.shape[:-1] for block in blocks})
    stacked, start = np.empty((*shape, sum(block.shape[-1] for block in blocks))), 0
    for block in blocks:
        stacked[..., start : start + block.shape[-1]] = block
        start += block.shape[-1]
    return stacked


def fill_diagonals(matrices: NDArray[Any], value: float) -> None:
    """`np.fill_diagonal` for each text of a batch."""
    index = np.arange(matrices.shape[1])
    matrices[:, index, index] = value


def normalise(vectors: Floats) -> Floats:
    """Vectors along the last axis, scaled to unit length. A zero vector stays zero."""
    wide = vectors.astype(np.float64, copy=False)
    norms: Floats = np.sqrt(np.vecdot(wide, wide) + 1e-24)
    return wide / norms[..., None]
