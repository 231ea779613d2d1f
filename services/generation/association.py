"""The test of association that the learners share."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import rel_entr


def log_likelihood_ratio(
    hits: ArrayLike, trials: ArrayLike, rate: ArrayLike
) -> NDArray[np.float64]:
    """The evidence that hits are commoner than the rate gives: half of the G statistic."""
    expected = np.multiply(trials, np.clip(rate, 1e-9, 1 - 1e-9))
    misses = np.maximum(np.subtract(trials, hits), 0)
    ratio = rel_entr(hits, expected) + rel_entr(misses, np.subtract(trials, expected))
    return np.where(np.greater(hits, expected), ratio, 0.0)
