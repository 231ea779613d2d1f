"""Chooses the number of clusters by leave-one-out validation and the one-standard-error rule."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from ...readers.items import Series
from ..matrices import Floats

Assignments = NDArray[np.intp]

MAX_CLUSTERS = 20
VOCABULARY = 300
PRIOR = 10
"""The pseudo-count, in series, with which a cluster's word rates are smoothed to the overall
ones."""


def choose_count(
    series: Sequence[Series], points: Floats, cuts: Sequence[Assignments]
) -> tuple[int, str]:
    """The number of clusters, and a sentence on why. `cuts` has the labels for 1, 2, ... clusters.

    Each series is left out in turn, and scored against the rest of its cluster.
    """
    written = [index for index, item in enumerate(series) if item.texts]
    uses = _word_uses([series[index] for index in written])
    if uses.size:
        scores = np.array([_word_likelihoods(uses, labels[written]) for labels in cuts])
        ground = "predict the words of held-out texts"
    else:
        scores = np.array([_silhouettes(points, labels) for labels in cuts])
        ground = "set held-out series apart"
    # More clusters must win by over one standard error.
    shortfalls = scores[scores.mean(axis=1).argmax()] - scores
    errors = shortfalls.std(axis=1) / np.sqrt(scores.shape[1])
    count = 1 + int(np.argmax(shortfalls.mean(axis=1) <= errors))
    return count, f"Of 1 to {len(cuts)} clusters, {count} was chosen, by how well they {ground}."


def _word_uses(series: Sequence[Series]) -> Floats:
    """For each series and common word, the share of its texts that have the word."""
    texts = [[set(re.findall(r"[^\W\d_]+", text.casefold())) for text in s.texts] for s in series]
    seen = Counter(word for word_sets in texts for word in set().union(*word_sets))
    common = sorted((word for word in seen if seen[word] > 1), key=lambda w: (-seen[w], w))
    columns = {word: index for index, word in enumerate(common[:VOCABULARY])}
    uses = np.zeros((len(series), len(columns)))
    for row, of_series in zip(uses, texts, strict=True):
        for words in of_series:
            row[[columns[word] for word in words if word in columns]] += 1
        row /= len(of_series)
    return uses


def _word_likelihoods(uses: Floats, labels: Assignments) -> Floats:
    """The log-likelihood of which words each series' texts have, from its cluster's others."""
    overall = (uses.sum(axis=0) - uses + 0.5) / len(uses)
    sums, sizes = _totals(uses, labels)
    rates = (sums[labels] - uses + PRIOR * overall) / (sizes[labels] - 1 + PRIOR)
    return np.asarray((uses * np.log(rates) + (1 - uses) * np.log1p(-rates)).sum(axis=1))


def _silhouettes(points: Floats, labels: Assignments) -> Floats:
    """The simplified silhouette of each series, with the series left out of its cluster's
    centre."""
    sums, sizes = _totals(points, labels)
    if len(sizes) == 1:
        return np.zeros(len(points))
    others = sizes[labels] - 1
    within = np.linalg.norm(points - (sums[labels] - points) / np.maximum(others, 1), axis=1)
    distances = cdist(points, sums / sizes)
    distances[np.arange(len(points)), labels] = np.inf
    foreign = distances.min(axis=1)
    scores = (foreign - within) / np.maximum(np.maximum(foreign, within), np.finfo(float).tiny)
    return np.asarray(np.where(others.ravel() > 0, scores, 0))


def _totals(rows: Floats, labels: Assignments) -> tuple[Floats, Floats]:
    members = np.eye(labels.max() + 1)[labels].T
    return members @ rows, members.sum(axis=1, keepdims=True)
