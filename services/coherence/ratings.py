"""Learning from ratings: better-rated texts against worse, and never worse than by length alone.

Ratings are few and noisy. A ridge regression on them does better than an SVM on their pairs, which
is kept for the presets and kernels that ask for it.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .arrays import Bools, Floats
from .features import Features
from .scorer import Preferences, Scorer, fit_scorer
from .settings import CLASSIC

PENALTY = 10.0
PRIOR_SPREADS = {
    "size": 0.55,
    "wording": 0.28,
    "language_model": 0.28,
    "style": 0.16,
    "faults": 0.16,
    "findings": 0.11,
    "transitions": 0.005,
}
"""How large a weight each standardised feature of a group is expected to have."""
OTHER_SPREAD = 0.03
CLEARLY = 1.0
"""The standard errors by which the rest must beat length in cross-validation, to be used."""
FEW_RATINGS = 60
"""Below this it takes twice as many, since a lucky lead costs more."""


class Rivals(NamedTuple):
    """Rated texts that compete."""

    rows: Floats
    leads: Floats
    fold: int

    def preferences(self, columns: Bools) -> Preferences:
        better, worse = np.nonzero(self.leads[:, None] > self.leads)
        folds = np.full_like(worse, self.fold)
        return Preferences(self.rows * columns, better, worse, np.ones(len(worse)), folds)


class Fitted(NamedTuple):
    scorer: Scorer
    cost: float
    accuracy: float
    """The share of pairs that it ordered rightly in cross-validation."""
    notes: list[str]


def fit_ratings(units: Sequence[Rivals], features: Features) -> Fitted:
    settings = features.settings
    groups = np.array([group for group, _ in features.names])
    if not settings.shrink or settings.kernel != "linear":
        every = np.ones(len(groups), bool)
        scorer, fit = fit_scorer(_joined(units, every), features.slices, settings)
        return Fitted(scorer, fit.cost, float(fit.right.mean()), [])
    right, pairs = _cross_validated(units, groups)
    accuracy, notes, is_length = right.sum() / pairs.sum(), [], groups == "size"
    if is_length.any():
        by_length, _ = _cross_validated(units, groups, is_length)
        gains = right - by_length
        # A pair counts for both of its texts, which halves what can be taken as independent.
        error = np.sqrt(2 * len(gains)) * gains.std()
        length_accuracy = by_length.sum() / pairs.sum()
        if gains.sum() <= CLEARLY * (1 + (len(gains) < FEW_RATINGS)) * error:
            scorer, fit = fit_scorer(_joined(units, is_length), features.slices, CLASSIC)
            note = (
                "Length does as well as anything that these ratings could teach, so this ranker "
                "goes by length alone."
            )
            return Fitted(scorer, fit.cost, float(fit.right.mean()), [note])
        notes.append(f"Length alone orders {length_accuracy:.1%} of those pairs rightly.")
    return Fitted(Scorer(_ridge(units, groups)), 1 / PENALTY, float(accuracy), notes)


def _joined(units: Sequence[Rivals], columns: Bools) -> Preferences:
    return Preferences.joined([unit.preferences(columns) for unit in units])


def _ridge(units: Sequence[Rivals], groups: np.ndarray, only: Bools | None = None) -> Floats:
    """A feature is held back by its group's prior, less so if it clearly goes with the ratings."""
    rows = np.vstack([unit.rows - unit.rows.mean(axis=0) for unit in units])
    leads = np.concatenate([unit.leads for unit in units])
    spread = rows.std(axis=0)
    spread[(spread < 1e-9) | (False if only is None else ~only)] = np.inf
    rows /= spread
    correlations = leads @ rows / (len(leads) * leads.std())
    evident = np.maximum(correlations**2 - 2 / len(leads), 0)
    sizes = (groups == groups[:, None]).sum(axis=1)
    priors = np.array([PRIOR_SPREADS.get(group, OTHER_SPREAD) for group in groups])
    scale = np.sqrt(priors**2 + evident / np.sqrt(sizes))
    rows *= scale
    scaled = np.linalg.solve(rows.T @ rows + PENALTY * np.eye(len(scale)), leads @ rows)
    weights: Floats = scaled * scale / spread
    return weights


def _cross_validated(
    units: Sequence[Rivals], groups: np.ndarray, only: Bools | None = None
) -> tuple[Floats, Floats]:
    """By text: its pairs that are ordered rightly while its fold is held out, and all its pairs."""
    right, pairs = [], []
    for fold in sorted({unit.fold for unit in units}):
        rest = [unit for unit in units if unit.fold != fold]
        weights = _ridge(rest, groups, only) if rest else np.zeros(len(groups))
        for rows, leads, _ in (unit for unit in units if unit.fold == fold):
            scores, differs = rows @ weights, np.sign(leads - leads[:, None])
            right.append((differs * (scores - scores[:, None]) > 0).sum(axis=1))
            pairs.append(abs(differs).sum(axis=1))
    return np.concatenate(right), np.concatenate(pairs)
