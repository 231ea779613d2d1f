"""Samples that are the same on every run."""

from collections.abc import Sequence
from random import Random


def sampled[Member](population: Sequence[Member], most: int) -> Sequence[Member]:
    """In order. Every nth member would not do: texts repeat a pattern that the stride may meet."""
    if len(population) <= most:
        return population
    return [population[index] for index in sorted(Random(0).sample(range(len(population)), most))]
