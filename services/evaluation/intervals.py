"""Figures with bootstrap intervals, for any measure that is a function of summed counts."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

RESAMPLES = 1000


def ratio(sums: Floats) -> float:
    return float(sums[0] / sums[1]) if sums[1] else float("nan")


def percent(sums: Floats) -> float:
    return 100 * ratio(sums)


@dataclass(frozen=True)
class MetricStats:
    """A measure before it is summed: a row of counts for each unit (document, group or series)."""

    measure: str
    units: Sequence[str]
    counts: Floats
    value: Callable[[Floats], float] = percent
    """From the sum of the rows to the figure."""
    subset: str = "all"
    """Which of the items: "all", "cluster 3", "2-5 sentences"."""
    ties: float | None = None
    """Percent of comparisons that were tied, and so counted as wrong."""
    nulls: int = 0
    """Items that could not be measured."""
    signature: str = ""


class Estimate(NamedTuple):
    """A tally's value, with its 95% interval."""

    measure: str
    subset: str
    value: float | None
    low: float | None
    high: float | None
    units: int
    ties: float | None
    nulls: int
    signature: str


def estimate(stats: MetricStats, seed: int = 0) -> Estimate:
    value = low = high = None
    if len(stats.units):
        value = _finite(stats.value(stats.counts.sum(axis=0)))
    if len(stats.units) > 1:
        draws = [stats.value(times @ stats.counts) for times in resamples(len(stats.units), seed)]
        low, high = bounds(draws)
    return Estimate(
        stats.measure,
        stats.subset,
        value,
        low,
        high,
        len(stats.units),
        stats.ties,
        stats.nulls,
        stats.signature,
    )


def resamples(units: int, seed: int) -> Iterator[Floats]:
    """How many times each unit is drawn, in each resample."""
    rng = np.random.default_rng(seed)
    for _ in range(RESAMPLES):
        yield np.bincount(rng.integers(units, size=units), minlength=units).astype(np.float64)


def bounds(draws: Sequence[float]) -> tuple[float | None, float | None]:
    finite = [draw for draw in draws if np.isfinite(draw)]
    if not finite:
        return None, None
    low, high = np.percentile(finite, [2.5, 97.5])
    return float(low), float(high)


def _finite(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None
