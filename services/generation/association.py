"""The test of association that the learners share."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import rel_entr


def log_likelihood_ratio(
    hits: ArrayLike, trials: ArrayLike, rate: ArrayLike
) -> NDArray[np.float64]:
    """The evidence that hits are commoner than the rate predicts: half of the G statistic."""
    hits, trials = np.asarray(hits), np.asarray(trials)
    expected = trials * np.clip(rate, 1e-9, 1 - 1e-9)
    ratio = rel_entr(hits, expected) + rel_entr(np.maximum(trials - hits, 0), trials - expected)
    return np.asarray(np.where(hits > expected, ratio, 0.0))
