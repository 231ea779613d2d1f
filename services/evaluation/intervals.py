"""Estimates with bootstrap confidence intervals, for any metric that depends on summed counts."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

RESAMPLES = 1000


def ratio(sums: Floats) -> float:
    """The first sum divided by the second, or NaN if that is zero."""
    return float(sums[0] / sums[1]) if sums[1] else float("nan")


def percent(sums: Floats) -> float:
    return 100 * ratio(sums)


@dataclass(frozen=True)
class MetricStats:
    """A metric's sufficient statistics: a row of counts for each document, group or series."""

    measure: str
    units: Sequence[str]
    counts: Floats
    value: Callable[[Floats], float] = percent
    """Computes the metric from the sum of the rows."""
    subset: str = "all"
    """The items that it covers, such as "all", "cluster 3" or "2-5 sentences"."""
    ties: float | None = None
    """Percent of comparisons that were tied, and so counted as wrong."""
    nulls: int = 0
    """The number of items that could not be measured."""
    signature: str = ""


class Estimate(NamedTuple):
    """A metric's value with its 95% interval: one row of the table `figures`."""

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
    """Compute a metric, and its interval by resampling the units."""
    value = low = high = None
    if len(stats.units):
        value = _finite(stats.value(stats.counts.sum(axis=0)))
    if len(stats.units) > 1:
        draws = [
            stats.value(weights @ stats.counts) for weights in resamples(len(stats.units), seed)
        ]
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
    """Yield, for each bootstrap resample, how many times each unit is drawn."""
    rng = np.random.default_rng(seed)
    for _ in range(RESAMPLES):
        yield np.bincount(rng.integers(units, size=units), minlength=units).astype(np.float64)


def bounds(draws: Sequence[float]) -> tuple[float | None, float | None]:
    """The 95% percentile interval of the finite draws."""
    finite = [draw for draw in draws if np.isfinite(draw)]
    if not finite:
        return None, None
    low, high = np.percentile(finite, [2.5, 97.5])
    return float(low), float(high)


def _finite(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None
