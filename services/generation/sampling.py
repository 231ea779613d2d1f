"""Samples that are the same on every run."""

from collections.abc import Sequence
from functools import lru_cache
from random import Random


def sampled[Member](population: Sequence[Member], most: int) -> Sequence[Member]:
    """A fixed random sample of at most `most` members, in their order.

    Taking every nth member would be biased where the texts repeat a pattern.
    """
    if len(population) <= most:
        return population
    return [population[index] for index in _indices(len(population), most)]


@lru_cache(256)
def _indices(size: int, count: int) -> list[int]:
    return sorted(Random(0).sample(range(size), count))
