"""Logistic regression and conditional logit for the fault detectors, with noisy labels."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
lazy from scipy.optimize import minimize
lazy from scipy.sparse import csr_array
lazy from sklearn.linear_model import LogisticRegression

from ..arrays import Floats
from .lengths import by_length_band

NEVER = -30.0
"""The log odds of an impossible fault."""
FEWEST_FAULTS = 20


class Hyperparameters(NamedTuple):
    """The settings of one detector's regression."""

    penalty: float
    """The L2 penalty on the weights of the standardised evidence."""
    noise: float = 0.03
    """The share of good texts that are taken to have a real fault of the kind."""
    conditional: bool = False
    """Whether the positions of a text compete, for a fault that shows at its neighbours too."""


class DetectorExample(NamedTuple):
    """A training text for a detector."""

    rows: Floats
    """The evidence on each sentence of a text."""
    position: int | None
    """Of the fault. None for a text without one."""
    sentences: int
    """The length of the text. `rows` may cover only a part of it."""
    source: int
    """The training text that it was made from."""


def fit_by_length(examples: Sequence[DetectorExample], settings: Hyperparameters) -> Floats:
    """The weights for short texts, and those for long ones."""
    enough = (
        band if _faults(band) >= FEWEST_FAULTS else examples for band in by_length_band(examples)
    )
    return np.array([fit_detector(band, settings) for band in enough])


def _faults(examples: Sequence[DetectorExample]) -> int:
    return sum(example.position is not None for example in examples)


def fit_detector(examples: Sequence[DetectorExample], settings: Hyperparameters) -> Floats:
    """Weights, the intercept last, that give each sentence a log likelihood ratio.

    It is a logistic regression with noisy labels. If `conditional`, it is a conditional logit over
    the positions of a text and "no fault".
    """
    penalty, noise, conditional = settings
    rows: Floats = np.concatenate([example.rows for example in examples])
    sizes = np.array([len(example.rows) for example in examples])
    is_good = np.array([example.position is None for example in examples])
    faults = (sizes.cumsum() - sizes + [example.position or 0 for example in examples])[~is_good]
    if not conditional:
        noise, sizes = noise / sizes.mean(), np.ones(len(rows), np.intp)
        is_good = ~np.isin(np.arange(len(rows)), faults)
    if is_good.all() or not is_good.any():
        return np.append(np.zeros(rows.shape[1]), NEVER)
    # The examples have far more faults than real texts do, and the noise is scaled to match.
    noise = min(noise * is_good.sum() / len(faults), settings.noise)
    starts, text = sizes.cumsum() - sizes, np.repeat(np.arange(len(sizes)), sizes)
    mean, deviation = rows.mean(axis=0), rows.std(axis=0)
    deviation[deviation < 1e-6] = np.inf
    rows = ((rows - mean) / deviation).astype(np.float32)
    # The measures are correlated, and L-BFGS is several times faster on their principal axes.
    variances, axes = np.linalg.eigh(rows.T @ rows / len(rows))
    axes /= np.sqrt(abs(variances) * len(faults) / 2 + penalty)
    rows, prior = rows @ axes, np.log(len(faults) / is_good.sum() / sizes)[text]
    gram, step = axes.T @ axes, 2 / np.sqrt(len(faults))

    def loss(solution: Floats) -> tuple[float, Floats]:
        coefficients = solution[:-1]
        scores = rows @ coefficients.astype(np.float32) + step * solution[-1] + prior
        peaks = np.maximum(np.maximum.reduceat(scores, starts), 0)
        odds = np.exp(scores - peaks[text])
        totals = np.exp(-peaks) + np.add.reduceat(odds, starts)
        none = np.exp(-peaks) / totals
        likelihood = noise + (1 - noise) * none
        losses = np.where(is_good, -np.log(likelihood), np.log(totals) + peaks)
        posterior = np.where(is_good, (1 - noise) * none / likelihood, 1)
        errors = odds * (posterior / totals)[text]
        errors[faults] -= 1
        shrinkage = penalty * gram @ coefficients
        gradient = np.append(errors.astype(np.float32) @ rows + shrinkage, step * errors.sum())
        return losses.sum() - scores[faults].sum() + shrinkage @ coefficients / 2, gradient

    start = np.zeros(rows.shape[1] + 1)
    found = minimize(loss, start, jac=True, method="L-BFGS-B", options={"ftol": 1e-5}).x
    coefficients = axes @ found[:-1] / deviation
    return np.append(coefficients, step * found[-1] - coefficients @ mean)


def log_ratios(rows: Floats, weights: Floats) -> Floats:
    """The log likelihood ratio of a fault, for each row of evidence."""
    ratios: Floats = rows @ weights[:-1] + weights[-1]
    return ratios


def fit_sparse_logistic(matrix: csr_array, targets: Floats, penalty: float) -> Floats:
    """A weight for each column. A row's sum is its log odds, less the intercept."""
    if len(np.unique(targets)) < 2:
        return np.zeros(matrix.shape[1])
    weights: Floats = LogisticRegression(alpha=penalty).fit(matrix, targets).coef_[0]
    return weights
