"""Kernels for the ranking SVM, by Nyström's method.

A kernel SVM is a linear one over the whitened kernel values at some landmarks. So
the cost stays linear in the pairs, and the model is three arrays.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from .arrays import Floats

LANDMARKS = 400


@dataclass(frozen=True)
class Kernel:
    """An RBF or quadratic kernel, evaluated against landmarks from the training rows."""

    name: str
    landmarks: Floats
    scale: Floats
    """What the features are multiplied by. It gives the landmarks a total variance of 1."""

    @classmethod
    def fit(cls, name: str, rows: Floats, scale: Floats, seed: int) -> Self:
        landmarks = rows[np.random.default_rng(seed).permutation(len(rows))[:LANDMARKS]]
        return cls(name, landmarks, scale / (np.sqrt((landmarks * scale).var(axis=0).sum()) or 1))

    def __call__(self, rows: Floats) -> Floats:
        """The kernel's value, by row and landmark."""
        points, landmarks = self._standardised(rows), self._standardised(self.landmarks)
        products = points @ landmarks.T
        if self.name == "poly":
            return np.asarray((1 + products) ** 2)
        squares = (points**2).sum(axis=-1, keepdims=True) + (landmarks**2).sum(axis=1)
        values: Floats = np.exp(products - squares / 2)
        return values

    def gradients(self, row: Floats) -> Floats:
        """By landmark and feature, the derivative at this row."""
        point, landmarks = self._standardised(row), self._standardised(self.landmarks)
        if self.name == "poly":
            return np.asarray(2 * (1 + landmarks @ point)[:, None] * landmarks * self.scale)
        return self(row[None]).T * (landmarks - point) * self.scale

    def whitener(self) -> Floats:
        """The inverse square root of the landmarks' kernel matrix."""
        values, vectors = np.linalg.eigh(self(self.landmarks))
        kept = values > 1e-8 * values.max()
        whitener: Floats = vectors[:, kept] / np.sqrt(values[kept])
        return whitener

    def _standardised(self, rows: Floats) -> Floats:
        standardised: Floats = (rows - self.landmarks.mean(axis=0)) * self.scale
        return standardised
