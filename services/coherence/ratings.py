"""Learning from ratings, with a fall-back to length alone if nothing beats it.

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
PRIOR_DEVIATIONS = {
    "size": 0.55,
    "wording": 0.28,
    "language_model": 0.28,
    "style": 0.16,
    "faults": 0.16,
    "findings": 0.11,
    "transitions": 0.005,
}
"""The prior standard deviation of the weight of each standardised feature of a group."""
OTHER_DEVIATION = 0.03
MARGIN = 1.0
"""The standard errors by which the rest must beat length in cross-validation, to be used."""
FEW_RATINGS = 60
"""Below this many ratings the margin is doubled, since a gain by chance is likelier."""


class RatedGroup(NamedTuple):
    """The features and ratings of texts that compete."""

    rows: Floats
    ratings: Floats
    """Centred within the group."""
    fold: int

    def preferences(self, columns: Bools) -> Preferences:
        better, worse = np.nonzero(self.ratings[:, None] > self.ratings)
        folds = np.full_like(worse, self.fold)
        return Preferences(
            np.where(columns, self.rows, 0), better, worse, np.ones(len(worse)), folds
        )


class FittedScorer(NamedTuple):
    scorer: Scorer
    cost: float
    accuracy: float
    """The share of pairs that it ordered rightly in cross-validation."""
    notes: list[str]


def fit_ratings(rated: Sequence[RatedGroup], features: Features) -> FittedScorer:
    """The scorer that the ratings teach, and how well it does in cross-validation."""
    settings = features.settings
    groups = np.array([group for group, _ in features.names])
    if not settings.shrink or settings.kernel != "linear":
        every = np.ones(len(groups), bool)
        scorer, fit = fit_scorer(_joined(rated, every), features.slices, settings)
        return FittedScorer(scorer, fit.cost, float(fit.right.mean()), [])
    right, pairs = _cross_validated(rated, groups)
    accuracy, notes, is_length = right.sum() / pairs.sum(), [], groups == "size"
    if is_length.any():
        by_length, _ = _cross_validated(rated, groups, is_length)
        gains = right - by_length
        # A pair counts for both of its texts, which halves what can be taken as independent.
        error = np.sqrt(2 * len(gains)) * gains.std()
        length_accuracy = by_length.sum() / pairs.sum()
        if gains.sum() <= (2 * MARGIN if len(gains) < FEW_RATINGS else MARGIN) * error:
            scorer, fit = fit_scorer(_joined(rated, is_length), features.slices, CLASSIC)
            note = (
                "Length does as well as anything that these ratings could teach, so this ranker "
                "goes by length alone."
            )
            return FittedScorer(scorer, fit.cost, float(fit.right.mean()), [note])
        notes.append(f"Length alone orders {length_accuracy:.1%} of those pairs rightly.")
    return FittedScorer(Scorer(_ridge(rated, groups)), 1 / PENALTY, float(accuracy), notes)


def _joined(rated: Sequence[RatedGroup], columns: Bools) -> Preferences:
    return Preferences.joined([texts.preferences(columns) for texts in rated])


def _ridge(rated: Sequence[RatedGroup], groups: np.ndarray, only: Bools | None = None) -> Floats:
    """Ridge weights. The prior of a feature is wider if it clearly correlates with the ratings."""
    rows = np.vstack([texts.rows - texts.rows.mean(axis=0) for texts in rated])
    ratings = np.concatenate([texts.ratings for texts in rated])
    deviation = rows.std(axis=0)
    deviation[(deviation < 1e-9) | (False if only is None else ~only)] = np.inf
    rows /= deviation
    correlations = ratings @ rows / (len(ratings) * ratings.std())
    excess = np.maximum(correlations**2 - 2 / len(ratings), 0)
    sizes = (groups == groups[:, None]).sum(axis=1)
    priors = np.array([PRIOR_DEVIATIONS.get(group, OTHER_DEVIATION) for group in groups])
    scale = np.sqrt(priors**2 + excess / np.sqrt(sizes))
    rows *= scale
    scaled = np.linalg.solve(rows.T @ rows + PENALTY * np.eye(len(scale)), ratings @ rows)
    weights: Floats = scaled * scale / deviation
    return weights


def _cross_validated(
    rated: Sequence[RatedGroup], groups: np.ndarray, only: Bools | None = None
) -> tuple[Floats, Floats]:
    """By text: its pairs that are ordered rightly while its fold is held out, and all its pairs."""
    right, pairs = [], []
    for fold in sorted({texts.fold for texts in rated}):
        rest = [texts for texts in rated if texts.fold != fold]
        weights = _ridge(rest, groups, only) if rest else np.zeros(len(groups))
        for rows, ratings, _ in (texts for texts in rated if texts.fold == fold):
            scores, differs = rows @ weights, np.sign(ratings - ratings[:, None])
            right.append((differs * (scores - scores[:, None]) > 0).sum(axis=1))
            pairs.append(abs(differs).sum(axis=1))
    return np.concatenate(right), np.concatenate(pairs)
