"""A ranker's report: its measures, its weights, and the documents that it finds weakest."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..coherence.ranker import Weight
from ..coherence.settings import CANNOT_CHECK, GridSettings
from .excerpts import ScoredDocument, excerpt
from .measures import Evaluation, panels
from .page import ModelInfo, render, share

TOP_WEIGHTS = 16
LISTED_WEIGHTS = 400
LISTED_FINDINGS = 5
CAUSES = 3
NEGLIGIBLE = 0.005
MOST_BINS = 40


@dataclass(frozen=True)
class Ranking:
    """The results of a ranker on one corpus."""

    corpus: str
    learned_from: bool
    scores: Sequence[float]
    unscored: int
    features: Sequence[Sequence[float]]
    """The feature vectors of a sample of the documents."""
    weakest: Sequence[ScoredDocument]


@dataclass(frozen=True)
class RankerReport:
    """The contents of a ranker's report."""

    about: ModelInfo
    evaluation: Evaluation | None
    weights: Sequence[Weight]
    grid: GridSettings
    ranking: Ranking | None

    def html(self) -> str:
        ranking = self.ranking if self.ranking and self.ranking.scores else None
        return render(
            "ranker.html",
            about=self.about,
            evaluation=self.evaluation,
            panels=panels(self.evaluation),
            weights=_by_effect(self.weights, ranking)[:LISTED_WEIGHTS],
            features=len(self.weights),
            top=TOP_WEIGHTS,
            listed=LISTED_FINDINGS,
            cannot_check=CANNOT_CHECK,
            ranking=ranking,
            histogram=ranking and _histogram(ranking.scores),
            weakest=[
                (document, excerpt(document, self.grid), _causes(document, self.weights))
                for document in (ranking.weakest if ranking else ())
            ],
        )


class Effect(NamedTuple):
    """A feature's weight times its standard deviation."""

    weight: Weight
    effect: float
    length: float
    """The length of its bar, in percent of the longest."""


class Bin(NamedTuple):
    """One bar of the histogram. `height` is in percent of the tallest."""

    low: float
    high: float
    documents: int
    height: float


class Histogram(NamedTuple):
    """The distribution of the scores."""

    bins: list[Bin]
    ticks: list[tuple[float, float]]
    """The score and the position, in percent, of each tick on the axis."""
    quartiles: list[float]


def _by_effect(weights: Sequence[Weight], ranking: Ranking | None) -> list[Effect]:
    """The features by the size of their effect, which unlike a weight is free of scale."""
    spreads = np.ones(len(weights))
    if ranking and len(ranking.features) > 1:
        spreads = np.std(ranking.features, axis=0)
    effects = [
        (weight, weight.weight * spread)
        for weight, spread in zip(weights, spreads.tolist(), strict=True)
        if weight.weight
    ]
    effects.sort(key=lambda pair: -abs(pair[1]))
    return [
        Effect(weight, effect, 100 * abs(effect) / (abs(effects[0][1]) or 1))
        for weight, effect in effects
    ]


def _causes(document: ScoredDocument, weights: Sequence[Weight]) -> list[tuple[float, Weight]]:
    """The features that lower the document's score most."""
    amounts = (
        (value * weight.weight, weight)
        for value, weight in zip(document.features, weights, strict=True)
        if weight.weight
    )
    return sorted(pair for pair in amounts if pair[0] < -NEGLIGIBLE)[:CAUSES]


def _histogram(scores: Sequence[float]) -> Histogram:
    low, high = min(scores), max(scores)
    if np.isclose(low, high):
        low, high = low - 1, high + 1
    count = min(MOST_BINS, 2 * int(np.sqrt(len(scores))) + 10)
    counts, edges = np.histogram(scores, count, (low, high))
    bins = [
        Bin(edges[n], edges[n + 1], documents, 100 * documents / counts.max())
        for n, documents in enumerate(counts.tolist())
    ]
    magnitude = 10 ** np.floor(np.log10((high - low) / 2))
    step = next(magnitude * n for n in (0.5, 1, 2, 5) if (high - low) / (magnitude * n) <= 7)
    ticks = (np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step).tolist()
    quartiles = np.percentile(scores, [25, 50, 75]).tolist()
    return Histogram(bins, [(tick, share(tick, low, high)) for tick in ticks], quartiles)
