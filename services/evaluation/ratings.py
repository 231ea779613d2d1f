"""How well a ranker's scores agree with ratings, among texts that compete."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import compress

import numpy as np

from ..models.base import Outcome
from .intervals import Floats, MetricStats, ratio


def rating_stats(outcomes: Sequence[Outcome]) -> list[MetricStats]:
    """By group. Texts without one all compete, and if no text has one they are the units."""
    rated = [outcome for outcome in outcomes if outcome["rating"] is not None]
    scored = [outcome for outcome in rated if outcome["score"] is not None]
    nulls = len(rated) - len(scored)
    rivals = defaultdict(list)
    for outcome in scored:
        rivals[outcome["group"] or "", outcome.get("scale")].append(outcome)
    groups: defaultdict[str, list[_Contest]] = defaultdict(list)
    for (name, _), some in rivals.items():
        if len({rival["rating"] for rival in some}) > 1:
            groups[name].append(_Contest(some))

    def by_text(count: Callable[[_Contest], Floats]) -> list[Floats]:
        """For each group, over its contests: one for each model that scored some of its texts."""
        return [np.vstack([count(one) for one in contests]) for contests in groups.values()]

    moments = by_text(_Contest.rank_moments)
    pairs = {
        "pairs": by_text(_Contest.pairs),
        "pairs of equal length": by_text(_Contest.pairs_of_equal_length),
    }
    if len(groups) == 1:
        units = [id for contest in next(iter(groups.values())) for id in contest.ids]
        spearman = MetricStats("spearman", units, moments[0], _correlation, nulls=nulls)
        counts = {name: rows for name, [rows] in pairs.items()}
    else:
        units, pairs["best picked"] = list(groups), by_text(_Contest.best_picked)
        means = [(_correlation(group.sum(axis=0)), 1) for group in moments]
        spearman = MetricStats("spearman", units, np.reshape(means, (-1, 2)), ratio, nulls=nulls)
        counts = {name: np.array([one.sum(axis=0) for one in each]) for name, each in pairs.items()}
    return [spearman, *(comparisons(name, units, rows, nulls) for name, rows in counts.items())]


class _Contest:
    """Rated texts that compete. Counts are won, tied and all."""

    def __init__(self, rivals: Sequence[Outcome]) -> None:
        self.ids = [rival["id"] for rival in rivals]
        self.scores, self.ratings, self.lengths = (
            np.array([rival[field] for rival in rivals], np.float64)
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
            alike = self.lengths == length
            counts[alike] = _pairs(self.scores[alike], self.ratings[alike])
        return counts

    def best_picked(self) -> Floats:
        """Won if every text with the top score has the top rating; tied if only some do."""
        best = self.ratings[self.scores == self.scores.max()] == self.ratings.max()
        return np.array([best.all(), best.any() and not best.all(), 1], np.float64)


def _pairs(scores: Floats, ratings: Floats) -> Floats:
    """For each text, over the pairs that it forms with texts rated otherwise."""
    counts = np.zeros((len(scores), 3))
    for sign in (1, -1):
        for level, lower in _levels(sign * scores, sign * ratings):
            own = sign * scores[level]
            beaten, reached = lower.searchsorted(own), lower.searchsorted(own, side="right")
            counts[level] += np.column_stack([beaten, reached - beaten, [len(lower)] * len(own)])
    return counts / 2


def _levels(scores: Floats, ratings: Floats) -> Iterator[tuple[np.ndarray, Floats]]:
    """The texts at each rating, and the sorted scores of all that are rated lower."""
    order = np.lexsort((scores, ratings))
    lower = np.empty(0)
    for level in np.split(order, np.flatnonzero(np.diff(ratings[order])) + 1):
        yield level, lower
        lower = np.insert(lower, lower.searchsorted(scores[level]), scores[level])


def _ranks(values: Floats) -> Floats:
    """From -0.5 to 0.5, so that contests can be pooled. Equal values share their mean rank."""
    _, inverse, counts = np.unique(values, return_inverse=True, return_counts=True)
    ranks: Floats = (counts.cumsum() - (counts - 1) / 2)[inverse]
    return (ranks - (len(ranks) + 1) / 2) / len(ranks)


def _correlation(sums: Floats) -> float:
    """Scores that are all equal say nothing, which counts as 0."""
    count, x, y, xx, yy, xy = sums
    spread = (count * xx - x * x) * (count * yy - y * y)
    return float((count * xy - x * y) / np.sqrt(spread)) if spread > 1e-12 else 0.0


def comparisons(measure: str, units: Sequence[str], counts: Floats, nulls: int) -> MetricStats:
    """From each unit's comparisons: won, tied and all. A unit with none is left out."""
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
