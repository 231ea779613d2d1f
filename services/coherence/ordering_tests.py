"""Tests of a ranker on one text: does it prefer the author's order to others?

The other orders depend on the text alone, so any two rankers are tested on the same ones.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from ..models.base import Outcome
from .arrays import Floats, Ints, Orders
from .bound_scorer import TIE, TextScorer
from .orders import distinct, kendall_distance, moves, noisy_orders, shuffles, swaps
from .search import best_order
from .settings import GridSettings
from .transitions import count_transitions, transition_names

ORDERS = 20
BLOCK = 3
DISTANCES = (0.1, 0.2, 0.4, 1.0)
"""Upper ends of the bands, as shares of sentence pairs reversed."""
INSERTION_BUDGET = 250_000
"""Orders times sentences. Past it, which is past 63 sentences, a sample of sentences is moved."""

_PERMUTATIONS: dict[str, Callable[[Ints, Generator], Orders]] = {
    "shuffle": lambda ids, rng: shuffles(ids, ORDERS, rng),
    "first pinned": lambda ids, rng: shuffles(ids, ORDERS, rng, pinned=1),
    "swap": lambda ids, rng: swaps(ids),
    "block shuffle": lambda ids, rng: shuffles(ids, ORDERS, rng, block=BLOCK),
}


def run_tests(scorer: TextScorer) -> Outcome:
    """Each test's result by its name. A comparison gives counts: won, tied, and all."""
    passage, settings = scorer.passage, scorer.settings
    results: dict[str, Any] = {}
    for test in settings.tests if passage.sentence_ids.any() else ():
        rng = passage.rng()
        if test in _PERMUTATIONS:
            results[test] = _counts(
                _margins(scorer, _PERMUTATIONS[test](passage.sentence_ids, rng))
            )
        elif test == "insertion":
            results[test] = _insertion(scorer, rng)
        elif test == "distance":
            results[test] = _by_distance(scorer, rng)
        elif test == "reorder":
            results[test] = _reordering_tau(scorer, rng)
        elif test == "transitions":
            results[test] = _transitions(scorer, rng, settings.grid)
    return results


def _margins(scorer: TextScorer, orders: Orders) -> Floats:
    """By how much the original beats each order."""
    return scorer.score - scorer(orders)


def _counts(margins: Floats) -> list[int]:
    return [int((margins > TIE).sum()), int((abs(margins) <= TIE).sum()), len(margins)]


def _insertion(scorer: TextScorer, rng: Generator) -> list[int]:
    """A sentence wins if its own position beats every other."""
    ids = scorer.passage.sentence_ids
    count = len(ids)
    sources = rng.permutation(count)[: INSERTION_BUDGET // count**2]
    alternatives = [
        distinct(moves(count, np.full(count, source), np.arange(count)), ids) for source in sources
    ]
    starts = np.cumsum([0, *map(len, alternatives[:-1])])
    return _counts(np.minimum.reduceat(_margins(scorer, np.vstack(alternatives)), starts))


def _by_distance(scorer: TextScorer, rng: Generator) -> dict[str, list[int]]:
    orders = noisy_orders(scorer.passage.sentence_ids, 2 * ORDERS, rng)
    margins, bands = _margins(scorer, orders), np.searchsorted(DISTANCES, kendall_distance(orders))
    return {
        f"{100 * low:.0f}-{high:.0%} of pairs reversed": _counts(margins[bands == band])
        for band, (low, high) in enumerate(zip((0, *DISTANCES), DISTANCES, strict=False))
    }


def _reordering_tau(scorer: TextScorer, rng: Generator) -> float:
    """Kendall's tau between the original and the best order found from a random start."""
    found = best_order(scorer, rng.permutation(len(scorer.passage)))
    return float(1 - 2 * kendall_distance(found[None])[0])


def _transitions(scorer: TextScorer, rng: Generator, grid: GridSettings) -> Outcome:
    """Counts of each transition in the original, its shuffles, and the shuffles that won."""
    passage = scorer.passage
    orders = _PERMUTATIONS["shuffle"](passage.sentence_ids, rng)
    everything = np.vstack([passage.order, passage.order[orders]])
    by_length = count_transitions(scorer.bound.batch.grid, everything[None], grid)
    by_class = np.concatenate(by_length, axis=3)
    counts = by_class.reshape(len(everything), -1)
    sets = {
        "originals": counts[:1],
        "permutations": counts[1:],
        "wrongly preferred": counts[1:][_margins(scorer, orders) <= TIE],
    }
    names = transition_names(grid)
    return {
        name: {names[index]: int(n) for index, n in enumerate(rows.sum(axis=0)) if n}
        for name, rows in sets.items()
    }
