"""Transitions: runs of consecutive cells down a grid's columns, counted for many orders at once."""

import math
from functools import cache
from itertools import product

import numpy as np

from .arrays import Floats, Ints, Orders
from .grid import SYMBOLS, Grid
from .settings import GridSettings

_OUTSIDE = 256
"""The role beyond a text's ends. It lifts a run's code above that of any real transition."""


def symbols(settings: GridSettings) -> str:
    """The grid's symbols in the order of the features, which is the reverse of their codes."""
    return SYMBOLS[: 4 if settings.roles else 2][::-1]


def transition_names(settings: GridSettings) -> list[str]:
    """The names of the features, such as "salient SO-"."""
    return [
        salience + "".join(run)
        for salience in (("not salient ", "salient ") if settings.salience else ("",))
        for length in settings.lengths
        for run in product(symbols(settings), repeat=length)
    ]


def transition_features(grid: Grid, settings: GridSettings) -> Floats:
    """By text, the probability of each named transition, with the sentences as they stand."""
    orders = np.tile(np.arange(grid.sentences), (grid.texts, 1, 1))
    return probabilities(grid, orders, settings)[:, 0]


def probabilities(grid: Grid, orders: Orders, settings: GridSettings) -> Floats:
    """By text and order, the probability of each named transition."""
    sizes = class_sizes(grid, settings)[:, None, :, None]
    shares = [
        counts / np.maximum(sizes * (grid.sentences - length + 1), 1)
        for length, counts in zip(
            settings.lengths, count_transitions(grid, orders, settings), strict=True
        )
    ]
    joined: Floats = np.concatenate(shares, axis=3)
    return joined.reshape(*orders.shape[:2], -1)


def class_sizes(grid: Grid, settings: GridSettings) -> Ints:
    """By text and salience class, the number of entities."""
    classes = 2 if settings.salience else 1
    sizes = np.bincount(grid.text * classes + grid.salience_class, minlength=grid.texts * classes)
    return sizes.reshape(grid.texts, classes)


def count_transitions(grid: Grid, orders: Orders, settings: GridSettings) -> list[Floats]:
    """For each length of transition, counts by text, order, salience class and transition.

    Only the runs that pass through a filled cell are visited, so the work grows with the mentions
    and not with the grid's area. The empty runs are the remainder.
    """
    base, sizes = len(symbols(settings)), class_sizes(grid, settings)
    cells, multiplicity = _distinct_cells(grid)
    around = _roles_around(grid, cells, orders, max(settings.lengths) - 1)
    entity, shape = grid.entity[cells, None], (*orders.shape[:2], sizes.shape[1])
    histogram = (grid.text[entity] * shape[1] + np.arange(shape[1])) * shape[2]
    histogram += grid.salience_class[entity]
    weights = multiplicity.repeat(shape[1])

    counted = []
    for length in settings.lengths:
        # Runs that leave the text fall into one more bin, which is dropped.
        bins, starts = base**length, histogram * (base**length + 1)
        counts = np.zeros(math.prod(shape) * (bins + 1))
        for offset in range(length):
            code = around[-offset]
            for step in range(1, length):
                code = code * base + around[step - offset]
            counts += np.bincount((starts + np.minimum(code, bins)).ravel(), weights, len(counts))
        # Each run was met once at each of its filled cells.
        by_code = counts.reshape(*shape, bins + 1)[..., :-1] / _filled_cells(base, length)
        runs = max(grid.sentences - length + 1, 0)
        by_code[..., 0] = sizes[:, None] * runs - by_code.sum(axis=3)
        counted.append(by_code[..., ::-1])
    return counted


def _distinct_cells(grid: Grid) -> tuple[Ints, Floats]:
    """Some of the filled cells, and how many cells each stands for.

    Entities that are in one sentence only, with one role and class, have equal columns.
    """
    is_single = (np.bincount(grid.entity) == 1)[grid.entity]
    single, others = is_single.nonzero()[0], (~is_single).nonzero()[0]
    kinds = (grid.sentence * len(SYMBOLS) + grid.role) * 2 + grid.salience_class[grid.entity]
    _, first, counts = np.unique(kinds[single], return_index=True, return_counts=True)
    return np.append(others, single[first]), np.append(np.ones(len(others)), counts)


def _roles_around(grid: Grid, cells: Ints, orders: Orders, reach: int) -> dict[int, Ints]:
    """By step, cell and order: the role this many sentences further down the cell's column."""
    texts, count, sentences = orders.shape
    columns = np.full((len(cells), sentences + 1), _OUTSIDE, np.uint16)
    columns[:, :-1] = grid.roles[grid.entity[cells]]
    column_starts = np.arange(len(cells))[:, None] * (sentences + 1)
    padded = np.full((texts, count, sentences + 2 * reach), sentences)
    padded[..., reach : reach + sentences] = orders
    # By sentence and order, its flat index in `padded`.
    row_starts = np.arange(texts * count).reshape(texts, count, 1) * padded.shape[2]
    index = (orders.argsort(axis=2) + row_starts + reach).mT.reshape(texts * sentences, count)
    around: dict[int, Ints] = {0: grid.role[cells, None].astype(np.uint16)}
    for step in (*range(-reach, 0), *range(1, reach + 1)):
        neighbours = padded.take(index + step).take(grid.sentence[cells], axis=0)
        around[step] = columns.take(neighbours + column_starts)
    return around


@cache
def _filled_cells(base: int, length: int) -> Ints:
    """By transition, how many of its cells are filled, and at least 1."""
    runs = np.array(list(product(range(base), repeat=length)))
    filled: Ints = np.maximum(np.count_nonzero(runs, axis=1), 1)
    return filled
