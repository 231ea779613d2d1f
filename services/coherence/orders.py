"""Permutations of a text's sentences, for training, for tests and as a baseline for its score."""

import math
from functools import lru_cache
from itertools import permutations

import numpy as np
from numpy.random import Generator

from .arrays import Floats, Ints, Orders

ENUMERATE_UP_TO = 6
REFERENCES = 24


def shuffles(ids: Ints, count: int, rng: Generator, block: int = 1, pinned: int = 0) -> Orders:
    """Up to `count` random orders that read differently from the text and from each other.

    `ids` is equal for equal sentences. The first `pinned` sentences stay, and
    the rest move in runs of `block`.
    """
    sentences = len(ids)
    blocks = math.ceil((sentences - pinned) / block)
    if blocks <= ENUMERATE_UP_TO:
        # Short texts have too few orders for random draws to find them all.
        ranks = rng.permutation(_all_orders(blocks))
    else:
        ranks = rng.random((2 * count, blocks)).argsort(axis=1)
    moved = ranks[:, np.arange(sentences - pinned) // block].argsort(axis=1, kind="stable")
    orders = np.hstack([np.tile(np.arange(pinned), (len(moved), 1)), moved + pinned])
    return distinct(orders, ids, count)


def distinct(orders: Orders, ids: Ints, count: int | None = None) -> Orders:
    """The first `count` of the orders that read differently from the text and from each other."""
    seen = {ids.tobytes()}
    kept: list[int] = []
    for row, sequence in enumerate(ids[orders]):
        if len(kept) == count:
            break
        if (key := sequence.tobytes()) not in seen:
            seen.add(key)
            kept.append(row)
    return orders[kept]


def moves(sentences: int, sources: Ints, targets: Ints, span: Ints | int = 1) -> Orders:
    """For each source and target, the order with `span` sentences moved from one to the other."""
    position = np.arange(sentences)
    source, target = sources[..., None], targets[..., None]
    rest = np.where(position >= target, position - span, position)
    moved = (position >= target) & (position < target + span)
    orders: Orders = np.where(rest >= source, rest + span, rest)
    return np.where(moved, source + position - target, orders)


def swaps(ids: Ints) -> Orders:
    """Every exchange of two neighbours that differ."""
    first = np.flatnonzero(ids[:-1] != ids[1:])
    return moves(len(ids), first, first + 1)


def random_moves(ids: Ints, count: int, rng: Generator) -> Orders:
    """Up to `count` orders with one sentence moved."""
    sources, targets = rng.integers(len(ids), size=(2, 2 * count))
    return distinct(moves(len(ids), sources, targets), ids, count)


def noisy_orders(ids: Ints, count: int, rng: Generator) -> Orders:
    """Up to `count` orders, from nearly the original to thoroughly shuffled."""
    spread = len(ids) * np.geomspace(0.04, 4, count)[:, None]
    positions = np.arange(len(ids)) + spread * rng.standard_normal((count, len(ids)))
    return distinct(positions.argsort(axis=1), ids)


def kendall_distance(orders: Orders) -> Floats:
    """The normalised Kendall distance from the original: the share of pairs that are reversed."""
    earlier, later = np.triu_indices(orders.shape[1], 1)
    shares: Floats = (orders[:, earlier] > orders[:, later]).mean(axis=1)
    return shares


@lru_cache(maxsize=512)
def references(sentences: int) -> Orders:
    """The fixed shuffles that a text is scored against.

    They are rows of a Williams square, which puts every sentence in every position, and after
    every other sentence, equally often. Their mean varies far less than that of random ones.
    """
    if math.factorial(sentences) <= REFERENCES:
        return _all_orders(sentences)
    step = np.arange(sentences)
    zigzag = np.where(step % 2, (step + 1) // 2, -(step // 2))
    shifts = np.linspace(0, sentences, min(sentences, REFERENCES), endpoint=False).astype(np.intp)
    square = (zigzag + shifts[:, None]) % sentences
    # A square of odd size is balanced only together with its mirror image.
    mirrored = sentences % 2 and 2 * sentences <= REFERENCES
    return np.vstack([square, square[:, ::-1]]) if mirrored else square


@lru_cache(maxsize=ENUMERATE_UP_TO + 1)
def _all_orders(sentences: int) -> Orders:
    return np.array(list(permutations(range(sentences))), np.intp)
