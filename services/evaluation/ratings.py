"""The agreement of a ranker's scores with human ratings, among texts that compete."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import compress

import numpy as np

from ..models.base import Outcome
from .intervals import Floats, MetricStats, ratio


def rating_stats(outcomes: Sequence[Outcome]) -> list[MetricStats]:
    """Spearman's correlation and pairwise accuracies.

    The units are the groups. Texts with no group all compete, and if there is only one group its
    texts are the units.
    """
    rated = [outcome for outcome in outcomes if outcome["rating"] is not None]
    scored = [outcome for outcome in rated if outcome["score"] is not None]
    nulls = len(rated) - len(scored)
    competing = defaultdict(list)
    for outcome in scored:
        competing[outcome["group"] or "", outcome.get("scale")].append(outcome)
    groups: defaultdict[str, list[_RatedSet]] = defaultdict(list)
    for (name, _), members in competing.items():
        if len({outcome["rating"] for outcome in members}) > 1:
            groups[name].append(_RatedSet(members))

    def by_text(count: Callable[[_RatedSet], Floats]) -> list[Floats]:
        """The counts of each group. It has a rated set for each model that scored part of it."""
        return [np.vstack([count(part) for part in rated_sets]) for rated_sets in groups.values()]

    moments = by_text(_RatedSet.rank_moments)
    pairs = {
        "pairs": by_text(_RatedSet.pairs),
        "pairs of equal length": by_text(_RatedSet.pairs_of_equal_length),
    }
    if len(groups) == 1:
        units = [id for rated_set in next(iter(groups.values())) for id in rated_set.ids]
        spearman = MetricStats("spearman", units, moments[0], _correlation, nulls=nulls)
        counts = {name: rows for name, [rows] in pairs.items()}
    else:
        units, pairs["best picked"] = list(groups), by_text(_RatedSet.best_picked)
        means = [(_correlation(group.sum(axis=0)), 1) for group in moments]
        spearman = MetricStats("spearman", units, np.reshape(means, (-1, 2)), ratio, nulls=nulls)
        counts = {
            name: np.array([part.sum(axis=0) for part in by_group])
            for name, by_group in pairs.items()
        }
    return [spearman, *(accuracy_stats(name, units, rows, nulls) for name, rows in counts.items())]


class _RatedSet:
    """Rated texts whose scores are comparable. Its counts are comparisons won, tied and all."""

    def __init__(self, competing: Sequence[Outcome]) -> None:
        self.ids = [outcome["id"] for outcome in competing]
        self.scores, self.ratings, self.lengths = (
            np.array([outcome[field] for outcome in competing], np.float64)
            for field in ("score", "rating", "sentences")
        )

    def rank_moments(self) -> Floats:
        x, y = _ranks(self.scores), _ranks(self.ratings)
        return np.column_stack([np.ones_like(x), x, y, x * x, y * y, x * y])

    def pairs(self) -> Floats:
        return _pairs(self.scores, self.ratings)

    def pairs_of_equal_length(self) -> Floats:
        counts = np.zeros((len(self.ids), 3))
        for length in np.unique(self.lengths):
            same_length = self.lengths == length
            counts[same_length] = _pairs(self.scores[same_length], self.ratings[same_length])
        return counts

    def best_picked(self) -> Floats:
        """Won if every text with the top score has the top rating; tied if only some do."""
        best = self.ratings[self.scores == self.scores.max()] == self.ratings.max()
        return np.array([best.all(), best.any() and not best.all(), 1], np.float64)


def _pairs(scores: Floats, ratings: Floats) -> Floats:
    """For each text, the counts over its pairs with texts of another rating."""
    counts = np.zeros((len(scores), 3))
    for sign in (1, -1):
        for level, lower in _levels(sign * scores, sign * ratings):
            level_scores = sign * scores[level]
            beaten, reached = (
                lower.searchsorted(level_scores),
                lower.searchsorted(level_scores, side="right"),
            )
            counts[level] += np.column_stack(
                [beaten, reached - beaten, [len(lower)] * len(level_scores)]
            )
    return counts / 2


def _levels(scores: Floats, ratings: Floats) -> Iterator[tuple[np.ndarray, Floats]]:
    """The texts at each rating, and the sorted scores of all that are rated lower."""
    order = np.lexsort((scores, ratings))
    lower = np.empty(0)
    for level in np.split(order, np.flatnonzero(np.diff(ratings[order])) + 1):
        yield level, lower
        lower = np.insert(lower, lower.searchsorted(scores[level]), scores[level])


def _ranks(values: Floats) -> Floats:
    """Ranks scaled to -0.5 to 0.5, so that sets can be pooled. Ties share their mean rank."""
    _, inverse, counts = np.unique(values, return_inverse=True, return_counts=True)
    ranks: Floats = (counts.cumsum() - (counts - 1) / 2)[inverse]
    return (ranks - (len(ranks) + 1) / 2) / len(ranks)


def _correlation(sums: Floats) -> float:
    """Pearson's correlation from summed moments. It is 0 if either side is constant."""
    count, x, y, xx, yy, xy = sums
    spread = (count * xx - x * x) * (count * yy - y * y)
    return float((count * xy - x * y) / np.sqrt(spread)) if spread > 1e-12 else 0.0


def accuracy_stats(measure: str, units: Sequence[str], counts: Floats, nulls: int) -> MetricStats:
    """An accuracy, from each unit's comparisons won, tied and all. Units with none are dropped."""
    counts = counts.reshape(-1, 3)
    _, tied, total = counts.sum(axis=0)
    kept = counts[:, 2] > 0
    return MetricStats(
        measure,
        list(compress(units, kept)),
        counts[kept][:, [0, 2]],
        ties=float(100 * tied / total) if total else None,
        nulls=nulls,
    )
