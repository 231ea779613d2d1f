"""Naive Bayes over the words around mentions."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ..matrices import Floats, incidence
from .mentions import ContextWeights

DAMPING = 0.6
"""The weight of each feature's logit. It is below 1 because the features are correlated."""


def fit_contexts(
    around: Sequence[Sequence[str]], shares: NDArray[Any], classes: Sequence[int]
) -> dict[int, ContextWeights]:
    """Fit the weights of each class. `shares` are soft labels, by mention and class."""
    names, marks = incidence(around, least=2)
    priors = _priors(shares)
    logits = _logits(marks.T @ shares.astype(float), priors).round(3).T.tolist()
    return {
        index: ContextWeights(float(np.log(prior)), dict(zip(names, row, strict=True)))
        for index, prior, row in zip(classes, priors, logits, strict=True)
    }


class LeaveOneOut:
    """Classifies each mention by the labels of the others, so that it cannot confirm itself."""

    def __init__(self, around: Sequence[Sequence[str]]) -> None:
        _, marks = incidence(around, least=2)
        self._by_clue, (self._mentions, self._clues) = marks.T.tocsr(), marks.nonzero()
        shape = marks.shape[0], marks.nnz
        self._sum_by_mention = csr_array((marks.data, np.arange(marks.nnz), marks.indptr), shape)

    def logits(self, shares: Floats) -> Floats:
        """By mention and class, given soft labels of the same shape."""
        priors, counts = _priors(shares), (self._by_clue @ shares).T
        others = counts.take(self._clues, axis=1) - shares.T.take(self._mentions, axis=1)
        return np.asarray(np.log(priors) + self._sum_by_mention @ _logits(others.T, priors))


def _priors(shares: NDArray[Any]) -> Floats:
    return np.asarray((shares.sum(axis=0) + 1) / (shares.sum() + shares.shape[1]))


def _logits(counts: Floats, priors: Floats) -> Floats:
    posteriors = (counts.clip(0) + priors) / (counts.sum(axis=1, keepdims=True) + 1)
    return np.asarray(DAMPING * np.log(posteriors / priors))
