"""Tests of a ranker on one text: does it prefer the author's order to others?

The other orders depend on the text alone, so any two rankers meet the same ones.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from ..models.base import Outcome
from .arrays import Floats, Ints, Orders
from .judge import TIE, Judge
from .orders import distinct, inverted_share, jitters, moves, shuffles, swaps
from .search import best_order
from .settings import GridSettings
from .transitions import count_transitions, transition_names

ORDERS = 20
BLOCK = 3
DISTANCES = (0.1, 0.2, 0.4, 1.0)
"""Upper ends of the bands, as shares of sentence pairs reversed."""
INSERTION_PLACES = 250_000
"""Orders times sentences. Past it, which is past 63 sentences, a sample of sentences is moved."""

_RIVALS: dict[str, Callable[[Ints, Generator], Orders]] = {
    "shuffle": lambda wording, rng: shuffles(wording, ORDERS, rng),
    "first pinned": lambda wording, rng: shuffles(wording, ORDERS, rng, pinned=1),
    "swap": lambda wording, rng: swaps(wording),
    "block shuffle": lambda wording, rng: shuffles(wording, ORDERS, rng, block=BLOCK),
}


def run_tests(judge: Judge) -> Outcome:
    """Each test's result by its name. A comparison gives counts: won, tied, and all."""
    passage, settings = judge.description.passage, judge.description.features.settings
    results: dict[str, Any] = {}
    for test in settings.tests if passage.wording.any() else ():
        rng = passage.rng()
        if test in _RIVALS:
            results[test] = _counts(_leads(judge, _RIVALS[test](passage.wording, rng)))
        elif test == "insertion":
            results[test] = _insertion(judge, rng)
        elif test == "distance":
            results[test] = _by_distance(judge, rng)
        elif test == "reorder":
            results[test] = _reordering_tau(judge, rng)
        elif test == "transitions":
            results[test] = _transitions(judge, rng, settings.grid)
    return results


def _leads(judge: Judge, orders: Orders) -> Floats:
    """By how much the original beats each order."""
    return judge.score - judge(orders)


def _counts(leads: Floats) -> list[int]:
    return [int((leads > TIE).sum()), int((abs(leads) <= TIE).sum()), len(leads)]


def _insertion(judge: Judge, rng: Generator) -> list[int]:
    """A sentence wins if its own place beats every other."""
    wording = judge.description.passage.wording
    count = len(wording)
    sources = rng.permutation(count)[: INSERTION_PLACES // count**2]
    rivals = [
        distinct(moves(count, np.full(count, source), np.arange(count)), wording)
        for source in sources
    ]
    starts = np.cumsum([0, *map(len, rivals[:-1])])
    return _counts(np.minimum.reduceat(_leads(judge, np.vstack(rivals)), starts))


def _by_distance(judge: Judge, rng: Generator) -> dict[str, list[int]]:
    orders = jitters(judge.description.passage.wording, 2 * ORDERS, rng)
    leads, bands = _leads(judge, orders), np.searchsorted(DISTANCES, inverted_share(orders))
    return {
        f"{100 * low:.0f}-{high:.0%} of pairs reversed": _counts(leads[bands == band])
        for band, (low, high) in enumerate(zip((0, *DISTANCES), DISTANCES, strict=False))
    }


def _reordering_tau(judge: Judge, rng: Generator) -> float:
    """Kendall's tau between the original and the best order found from a random start."""
    found = best_order(judge, rng.permutation(len(judge.description.passage)))
    return float(1 - 2 * inverted_share(found[None])[0])


def _transitions(judge: Judge, rng: Generator, grid: GridSettings) -> Outcome:
    """Counts of each transition in the original, its shuffles, and the shuffles that won."""
    passage = judge.description.passage
    orders = _RIVALS["shuffle"](passage.wording, rng)
    everything = np.vstack([passage.order, passage.order[orders]])
    by_class = np.concatenate(count_transitions(passage.grid, everything, grid), axis=2)
    counts = by_class.reshape(len(everything), -1)
    sets = {
        "originals": counts[:1],
        "permutations": counts[1:],
        "wrongly preferred": counts[1:][_leads(judge, orders) <= TIE],
    }
    names = transition_names(grid)
    return {
        name: {names[at]: int(n) for at, n in enumerate(rows.sum(axis=0)) if n}
        for name, rows in sets.items()
    }
