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

from .arrays import Bools, Floats, Ints, chunks

MOST_STEPS = 100


class FittedSvm(NamedTuple):
    """A fitted SVM."""

    weights: Floats
    cost: float
    right: Bools
    """For each pair, whether it was ordered rightly while it was held out."""


def fit_svm(differences: Floats, folds: Ints, non_negative: bool = False) -> FittedSvm:
    """Fit with the C that orders the most held-out pairs rightly. Each pair has a fold.

    If `non_negative`, no weight is below 0, and C is chosen by the loss, which is less noisy.
    """
    costs = cost_grid(differences)
    margins = np.empty((len(differences), len(costs)))
    for fold in np.unique(folds):
        held = folds == fold
        margins[held] = (
            differences[held]
            @ np.array([*regularisation_path(differences, costs, ~held, non_negative)]).T
        )
    losses = np.maximum(1 - margins, 0) ** 2 if non_negative else margins <= 0
    # A single fold leaves nothing to choose by.
    chosen = int(losses.sum(axis=0).argmin()) if margins.any() else len(costs) // 2
    *_, best = regularisation_path(
        differences, costs[: chosen + 1], np.ones(len(differences), bool), non_negative
    )
    return FittedSvm(best, costs[chosen], margins[:, chosen] > 0)


def cost_grid(differences: Floats) -> list[float]:
    """Seven powers of ten for C, from strong to weak regularisation at the scale of the data."""
    energy = np.einsum("ij,ij->", differences, differences) / differences.shape[1]
    lowest = -1 - round(math.log10(energy or 1))
    return [10.0**power for power in range(lowest, lowest + 7)]


def regularisation_path(
    differences: Floats, costs: Sequence[float], used: Bools, non_negative: bool = False
) -> Iterator[Floats]:
    """For each C, the weights that minimise |w|² / 2 + C Σ max(0, 1 - w·d)² over the used pairs."""
    width = differences.shape[1]
    weights, margins = np.zeros(width), np.zeros(len(differences))
    gram, total = np.zeros((width, width)), np.zeros(width)
    active = np.zeros(len(differences), bool)
    for cost in costs:
        for step in range(MOST_STEPS):
            violated = used & (margins < 1)
            if step and np.array_equal(violated, active):
                break
            # Few pairs cross the margin in a step, so the sums are updated and not recomputed.
            for sign, crossed in ((1, violated & ~active), (-1, active & ~violated)):
                for part in chunks(len(crossed)):
                    rows = differences[part][crossed[part]]
                    gram += sign * (rows.T @ rows)
                    total += sign * rows.sum(axis=0)
            active = violated
            direction = _solve(gram + np.eye(width) / (2 * cost), total, non_negative) - weights
            change = differences @ direction
            size = _step_size(weights, direction, margins[used], change[used], cost)
            size = min(size, 1)  # Any further, and a weight could fall below 0.
            weights, margins = weights + size * direction, margins + size * change
        yield weights


def _solve(matrix: Floats, total: Floats, non_negative: bool) -> Floats:
    """The weights that minimise w·Mw / 2 - w·total."""
    root = cholesky(matrix, check_finite=False)
    target = solve_triangular(root, total, trans="T")
    weights: Floats = nnls(root, target)[0] if non_negative else solve_triangular(root, target)
    return weights


def _step_size(
    weights: Floats, direction: Floats, margins: Floats, change: Floats, cost: float
) -> float:
    """An exact line search, by Newton's method: the derivative is piecewise linear."""
    size = 1.0
    for _ in range(MOST_STEPS):
        slack = np.maximum(1 - margins - size * change, 0)
        slope = (weights + size * direction) @ direction - 2 * cost * (slack @ change)
        curvature = direction @ direction + 2 * cost * (np.where(slack > 0, change, 0) @ change)
        if abs(slope) <= 1e-6 * curvature:
            break
        size -= float(slope / curvature)
    return size
