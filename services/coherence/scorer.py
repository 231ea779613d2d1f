"""The scoring function over features, and its pairwise training."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from .arrays import Arrays, Bools, Floats, Ints, chunks
from .kernels import Kernel
from .settings import RankerSettings
from .svm import FittedSvm, fit_svm, regularisation_path

INTEGRATION_STEPS = 32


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

    def integrated_gradients(self, row: Floats) -> Floats:
        """The mean gradient of the score from zeros to this row. With no kernel, the weights."""
        if self.kernel:
            steps = (np.arange(INTEGRATION_STEPS) + 0.5) / INTEGRATION_STEPS
            gradients = np.mean([self.kernel.gradients(step * row) for step in steps], axis=0)
            return np.asarray(self.weights + self.kernel_weights @ gradients)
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
    factor: Floats
    """What each pair's difference is multiplied by."""
    folds: Ints

    @classmethod
    def of_first_row(cls, rows: Floats, fold: int, factor: float = 1.0) -> Self:
        """The first row against each of the others."""
        worse = np.arange(1, len(rows))
        count = len(worse)
        return cls(rows, np.zeros_like(worse), worse, np.full(count, factor), np.full(count, fold))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        starts = np.cumsum([0, *(len(part.rows) for part in parts[:-1])])
        offsets = np.repeat(starts, [len(part.better) for part in parts])
        return cls(
            np.concatenate([part.rows for part in parts]),
            np.concatenate([part.better for part in parts]) + offsets,
            np.concatenate([part.worse for part in parts]) + offsets,
            np.concatenate([part.factor for part in parts]),
            np.concatenate([part.folds for part in parts]),
        )

    def differences(self, rows: Floats) -> Floats:
        """Better less worse for each pair, of any array with a row for each row of features."""
        differences = rows[self.better]
        for part in chunks(len(differences)):
            differences[part] -= rows[self.worse[part]]
        differences *= self.factor[:, None]
        return differences


def fit_scorer(
    preferences: Preferences, groups: Sequence[slice], settings: RankerSettings
) -> tuple[Scorer, FittedSvm]:
    rows, folds = preferences.rows, preferences.folds
    differences = preferences.differences(rows)
    scale = _scale(differences, groups, settings.shrink)
    if settings.kernel == "linear":
        differences *= scale
        fit = fit_svm(differences, folds, non_negative=settings.shrink)
        del differences
        if settings.shrink:
            fit = fit._replace(right=_right_when_held_out(preferences, groups, fit.cost))
        return Scorer(fit.weights * scale), fit
    kernel = Kernel.fit(settings.kernel, rows, scale, settings.seed)
    whitener = kernel.whitener()
    fit = fit_svm(preferences.differences(kernel(rows) @ whitener), folds)
    return Scorer(np.zeros(len(scale)), kernel, whitener @ fit.weights), fit


def _right_when_held_out(preferences: Preferences, groups: Sequence[slice], cost: float) -> Bools:
    """By pair, whether it is ordered rightly while held out. The scale is refitted in each fold."""
    right = np.zeros(len(preferences.folds), bool)
    for fold in np.unique(preferences.folds):
        held = preferences.folds == fold
        differences = preferences.differences(preferences.rows)
        unseen, differences[held] = differences[held], 0
        scale = _scale(differences, groups, shrink=True)
        differences *= scale
        [weights] = regularisation_path(differences, [cost], ~held, non_negative=True)
        right[held] = unseen @ (weights * scale) > 0
        del differences
    return right


def _scale(differences: Floats, groups: Sequence[slice], shrink: bool) -> Floats:
    """A factor for each feature. The SVM regularises a feature less if its factor is larger.

    With `shrink`, the factor grows with the feature's effect size and shrinks with the size of its
    group, or the many rare transitions would be fitted to noise. The factor also has the sign of
    the effect, and the SVM's weights are non-negative. That prevents pairs of features that cancel
    each other in training but not on other kinds of text.
    """
    size = np.sqrt(np.einsum("ij,ij->j", differences, differences) / len(differences))
    varies = size > 1e-9
    if not shrink:
        return np.asarray(varies, np.float64)
    size[~varies] = np.inf
    effect = differences.mean(axis=0) / size
    scale: Floats = effect * abs(effect) / size
    for columns in groups:
        scale[columns] /= np.sqrt(max(varies[columns].sum(), 1))
    return scale
