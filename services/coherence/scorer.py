"""From features to a score, and fitting that to pairs of a better and a worse text."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from .arrays import Arrays, Bools, Floats, Ints, blocks
from .kernels import Kernel
from .settings import RankerSettings
from .svm import Fit, fit_svm, path

WAYPOINTS = 32


@dataclass(frozen=True)
class Scorer:
    """A weighted sum of the features and, under a kernel, of its values. Zeros score 0."""

    weights: Floats
    kernel: Kernel | None = None
    kernel_weights: Floats = field(default_factory=lambda: np.empty(0))

    def __call__(self, rows: Floats) -> Floats:
        scores: Floats = rows @ self.weights
        if self.kernel:
            values = self.kernel(rows) - self.kernel(np.zeros((1, len(self.weights))))
            scores += values @ self.kernel_weights
        return scores

    def slopes(self, row: Floats) -> Floats:
        """The mean slope of the score along the way from zeros to this row: its weights."""
        if self.kernel:
            way = (np.arange(WAYPOINTS) + 0.5) / WAYPOINTS
            slopes = np.mean([self.kernel.slopes(share * row) for share in way], axis=0)
            return np.asarray(self.weights + self.kernel_weights @ slopes)
        return self.weights

    def times(self, factor: float) -> Self:
        return replace(
            self, weights=self.weights * factor, kernel_weights=self.kernel_weights * factor
        )

    def plus(self, weights: Floats) -> Self:
        return replace(self, weights=self.weights + weights)

    def arrays(self) -> Arrays:
        if not self.kernel:
            return {"weights": self.weights}
        return {
            "weights": self.weights,
            "landmarks": self.kernel.landmarks,
            "scale": self.kernel.scale,
            "kernel_weights": self.kernel_weights,
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays, settings: RankerSettings) -> Self:
        if settings.kernel == "linear":
            return cls(arrays["weights"])
        kernel = Kernel(settings.kernel, arrays["landmarks"], arrays["scale"])
        return cls(arrays["weights"], kernel, arrays["kernel_weights"])


@dataclass(frozen=True)
class Preferences:
    """Rows of features, and pairs of them in which the first should score higher."""

    rows: Floats
    better: Ints
    worse: Ints
    stretch: Floats
    """What each pair's difference is multiplied by."""
    folds: Ints

    @classmethod
    def for_the_first(cls, rows: Floats, fold: int, stretch: float = 1.0) -> Self:
        """The first row against each of the others."""
        worse = np.arange(1, len(rows))
        each = np.ones_like(worse)
        return cls(rows, 0 * each, worse, stretch * each, fold * each)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        starts = np.cumsum([0, *(len(part.rows) for part in parts[:-1])])
        offsets = np.repeat(starts, [len(part.better) for part in parts])
        return cls(
            np.concatenate([part.rows for part in parts]),
            np.concatenate([part.better for part in parts]) + offsets,
            np.concatenate([part.worse for part in parts]) + offsets,
            np.concatenate([part.stretch for part in parts]),
            np.concatenate([part.folds for part in parts]),
        )

    def differences(self, rows: Floats) -> Floats:
        """Of any values that have a row for each row of features."""
        differences = rows[self.better]
        for some in blocks(len(differences)):
            differences[some] -= rows[self.worse[some]]
        differences *= self.stretch[:, None]
        return differences


def fit_scorer(
    preferences: Preferences, groups: Sequence[slice], settings: RankerSettings
) -> tuple[Scorer, Fit]:
    rows, folds = preferences.rows, preferences.folds
    differences = preferences.differences(rows)
    scale = _scale(differences, groups, settings.shrink)
    if settings.kernel == "linear":
        differences *= scale
        fit = fit_svm(differences, folds, cautious=settings.shrink)
        del differences
        if settings.shrink:
            fit = fit._replace(right=_right_when_held_out(preferences, groups, fit.cost))
        return Scorer(fit.weights * scale), fit
    kernel = Kernel.around(settings.kernel, rows, scale, settings.seed)
    whitener = kernel.whitener()
    fit = fit_svm(preferences.differences(kernel(rows) @ whitener), folds)
    return Scorer(np.zeros(len(scale)), kernel, whitener @ fit.weights), fit


def _right_when_held_out(preferences: Preferences, groups: Sequence[slice], cost: float) -> Bools:
    """With the scale fitted in each fold too. One from all the pairs makes noise look learnable."""
    right = np.zeros(len(preferences.folds), bool)
    for fold in np.unique(preferences.folds):
        held = preferences.folds == fold
        differences = preferences.differences(preferences.rows)
        unseen, differences[held] = differences[held], 0
        scale = _scale(differences, groups, shrink=True)
        differences *= scale
        [weights] = path(differences, [cost], ~held, positive=True)
        right[held] = unseen @ (weights * scale) > 0
        del differences
    return right


def _scale(differences: Floats, groups: Sequence[slice], shrink: bool) -> Floats:
    """A feature's scale is its share of the SVM's budget for weights.

    With `shrink`, one that says little on its own gets little, and a large group gets no more than
    a small one. Otherwise the many rare transitions would be fitted to noise. The scale also has
    the sign that the feature has on its own, and its weight keeps that sign: features that cancel
    each other in training fail to on other kinds of text, and make explanations absurd.
    """
    spread = np.sqrt(np.einsum("ij,ij->j", differences, differences) / len(differences))
    varies = spread > 1e-9
    if not shrink:
        return np.asarray(varies, np.float64)
    spread[~varies] = np.inf
    signal = differences.mean(axis=0) / spread
    scale: Floats = signal * abs(signal) / spread
    for columns in groups:
        scale[columns] /= np.sqrt(max(varies[columns].sum(), 1))
    return scale
