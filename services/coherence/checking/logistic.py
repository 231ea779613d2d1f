"""Log-linear models whose weights are a plain array."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
lazy from scipy.optimize import minimize
lazy from scipy.sparse import csr_array
lazy from sklearn.linear_model import LogisticRegression

from ..arrays import Floats
from .lengths import in_bands

NEVER = -30.0
"""The log odds of what cannot happen."""
FEWEST_FAULTS = 20


class Fitting(NamedTuple):
    penalty: float
    """On the squared weights of the standardised evidence."""
    noise: float = 0.03
    """The share of good texts that are taken to have a real fault of the kind."""
    jointly: bool = False
    """For a fault that shows at its neighbours too: the places of a text then compete."""


class Example(NamedTuple):
    rows: Floats
    """The evidence on each sentence of a text."""
    place: int | None
    """Of the fault. None for a text without one."""
    sentences: int
    """In the text, of which `rows` may show only some."""
    owner: int
    """The training text that it was made from."""


def fit_by_length(examples: Sequence[Example], fitting: Fitting) -> Floats:
    """The weights for short texts, and those for long ones."""
    enough = (band if _faults(band) >= FEWEST_FAULTS else examples for band in in_bands(examples))
    return np.array([fit_locator(band, fitting) for band in enough])


def _faults(examples: Sequence[Example]) -> int:
    return sum(example.place is not None for example in examples)


def fit_locator(examples: Sequence[Example], fitting: Fitting) -> Floats:
    """Weights, the intercept last, that give each sentence a log likelihood ratio.

    It is a logistic regression with noisy labels. Fitted jointly, it is a conditional logit over
    the places of a text and "no fault".
    """
    penalty, noise, jointly = fitting
    rows: Floats = np.concatenate([example.rows for example in examples])
    sizes = np.array([len(example.rows) for example in examples])
    is_good = np.array([example.place is None for example in examples])
    faults = (sizes.cumsum() - sizes + [example.place or 0 for example in examples])[~is_good]
    if not jointly:
        noise, sizes = noise / sizes.mean(), np.ones(len(rows), np.intp)
        is_good = ~np.isin(np.arange(len(rows)), faults)
    if is_good.all() or not is_good.any():
        return np.append(np.zeros(rows.shape[1]), NEVER)
    # The examples have far more faults than real texts do, and the noise is scaled to match.
    noise = min(noise * is_good.sum() / len(faults), fitting.noise)
    starts, text = sizes.cumsum() - sizes, np.repeat(np.arange(len(sizes)), sizes)
    mean, spread = rows.mean(axis=0), rows.std(axis=0)
    spread[spread < 1e-6] = np.inf
    rows = ((rows - mean) / spread).astype(np.float32)
    # The measures are much alike, and L-BFGS is several times quicker along their principal axes.
    variances, axes = np.linalg.eigh(rows.T @ rows / len(rows))
    axes /= np.sqrt(abs(variances) * len(faults) / 2 + penalty)
    rows, prior = rows @ axes, np.log(len(faults) / is_good.sum() / sizes)[text]
    gram, step = axes.T @ axes, 2 / np.sqrt(len(faults))

    def loss(solution: Floats) -> tuple[float, Floats]:
        slopes = solution[:-1]
        scores = rows @ slopes.astype(np.float32) + step * solution[-1] + prior
        peaks = np.maximum(np.maximum.reduceat(scores, starts), 0)
        odds = np.exp(scores - peaks[text])
        totals = np.exp(-peaks) + np.add.reduceat(odds, starts)
        none = np.exp(-peaks) / totals
        likelihood = noise + (1 - noise) * none
        losses = np.where(is_good, -np.log(likelihood), np.log(totals) + peaks)
        trust = np.where(is_good, (1 - noise) * none / likelihood, 1)
        errors = odds * (trust / totals)[text]
        errors[faults] -= 1
        pull = penalty * gram @ slopes
        gradient = np.append(errors.astype(np.float32) @ rows + pull, step * errors.sum())
        return losses.sum() - scores[faults].sum() + pull @ slopes / 2, gradient

    start = np.zeros(rows.shape[1] + 1)
    found = minimize(loss, start, jac=True, method="L-BFGS-B", options={"ftol": 1e-5}).x
    slopes = axes @ found[:-1] / spread
    return np.append(slopes, step * found[-1] - slopes @ mean)


def log_ratios(rows: Floats, weights: Floats) -> Floats:
    ratios: Floats = rows @ weights[:-1] + weights[-1]
    return ratios


def fit_sparse_logistic(cues: csr_array, targets: Floats, penalty: float) -> Floats:
    """A weight for each cue. A row's sum is its log odds, less the intercept."""
    if len(np.unique(targets)) < 2:
        return np.zeros(cues.shape[1])
    weights: Floats = LogisticRegression(alpha=penalty).fit(cues, targets).coef_[0]
    return weights
