"""A ranking SVM: weights under which each difference, better less worse, has a margin of 1.

It minimises the same objective as scikit-learn's `LinearSVC` with no intercept. There are few
features and many pairs, so Newton's method ends in a few steps, and in fewer still when it starts
from the answer for the last C (Chapelle & Keerthi 2010).
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
lazy from scipy.linalg import cholesky, solve_triangular
lazy from scipy.optimize import nnls

from .arrays import Bools, Floats, Ints, blocks

MOST_STEPS = 100


class Fit(NamedTuple):
    weights: Floats
    cost: float
    right: Bools
    """For each pair, whether it was ordered rightly while it was held out."""


def fit_svm(differences: Floats, folds: Ints, cautious: bool = False) -> Fit:
    """With the C that orders the most held-out pairs rightly. Each pair has a fold.

    If `cautious`, no weight goes below 0, and C is chosen by the loss, which luck moves less.
    """
    costs = cost_grid(differences)
    margins = np.empty((len(differences), len(costs)))
    for fold in np.unique(folds):
        held = folds == fold
        margins[held] = differences[held] @ np.array([*path(differences, costs, ~held, cautious)]).T
    losses = np.maximum(1 - margins, 0) ** 2 if cautious else margins <= 0
    # A single fold leaves nothing to choose by.
    chosen = int(losses.sum(axis=0).argmin()) if margins.any() else len(costs) // 2
    *_, best = path(differences, costs[: chosen + 1], np.ones(len(differences), bool), cautious)
    return Fit(best, costs[chosen], margins[:, chosen] > 0)


def cost_grid(differences: Floats) -> list[float]:
    """Powers of ten, from where the penalty on the weights rules to where the data does."""
    energy = np.einsum("ij,ij->", differences, differences) / differences.shape[1]
    lowest = -1 - round(math.log10(energy or 1))
    return [10.0**power for power in range(lowest, lowest + 7)]


def path(
    differences: Floats, costs: Sequence[float], used: Bools, positive: bool = False
) -> Iterator[Floats]:
    """For each C, the weights that minimise |w|² / 2 + C Σ max(0, 1 - w·d)² over the used pairs."""
    width = differences.shape[1]
    weights, margins = np.zeros(width), np.zeros(len(differences))
    gram, total = np.zeros((width, width)), np.zeros(width)
    short = np.zeros(len(differences), bool)
    for cost in costs:
        for step in range(MOST_STEPS):
            now = used & (margins < 1)
            if step and np.array_equal(now, short):
                break
            # Few pairs cross the margin in a step, so the sums are corrected and not made anew.
            for sign, crossed in ((1, now & ~short), (-1, short & ~now)):
                for some in blocks(len(crossed)):
                    rows = differences[some][crossed[some]]
                    gram += sign * (rows.T @ rows)
                    total += sign * rows.sum(axis=0)
            short = now
            direction = _solve(gram + np.eye(width) / (2 * cost), total, positive) - weights
            change = differences @ direction
            size = _step_size(weights, direction, margins[used], change[used], cost)
            size = min(size, 1)  # Any further, and a weight could fall below 0.
            weights, margins = weights + size * direction, margins + size * change
        yield weights


def _solve(matrix: Floats, total: Floats, positive: bool) -> Floats:
    """The weights that minimise w·Mw / 2 - w·total."""
    root = cholesky(matrix, check_finite=False)
    target = solve_triangular(root, total, trans="T")
    weights: Floats = nnls(root, target)[0] if positive else solve_triangular(root, target)
    return weights


def _step_size(
    weights: Floats, direction: Floats, margins: Floats, change: Floats, cost: float
) -> float:
    """The minimum along a Newton step, itself by Newton's method: the slope is piecewise linear."""
    size = 1.0
    for _ in range(MOST_STEPS):
        slack = np.maximum(1 - margins - size * change, 0)
        slope = (weights + size * direction) @ direction - 2 * cost * (slack @ change)
        curvature = direction @ direction + 2 * cost * ((change * (slack > 0)) @ change)
        if abs(slope) <= 1e-6 * curvature:
            break
        size -= float(slope / curvature)
    return size
