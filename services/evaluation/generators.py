"""The metrics of a generator: similarity to reference texts, and faithfulness to the data.

An outcome holds a series' "id" and "cluster", the "text" that was generated (or None), that text's
"status" and "contradictions", and the series' "references" with their "ratings" and
"reference_contradictions".
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import nan, sqrt
from typing import Any

import numpy as np

from ..generation.settings import STATUSES
from ..models.base import Outcome, Settings
from .intervals import Floats, MetricStats
from .text_scores import CHRF_METRIC, TEXT_METRICS

NOT_OK_WEIGHT = 0.5
"""The weight of the chrF of a draft that is not ok. At zero, `classic` models would all tie."""
MAX_REFERENCES = 10
"""The most texts that a rated text is compared with, which keeps the work linear."""


def metric_stats(outcomes: Sequence[Outcome]) -> list[MetricStats]:
    """Each metric overall, then the correlations with ratings, then each metric by cluster.

    A missing draft counts as a null and is scored as empty. A series with no references counts as a
    null, and is left out of the metrics that need them.
    """
    measures = [*_scores(outcomes), *_statuses(outcomes)]
    clusters: dict[int, list[Outcome]] = {}
    for outcome in outcomes:
        if outcome["cluster"] is not None:
            clusters.setdefault(outcome["cluster"], []).append(outcome)
    subsets = {f"cluster {number}": clusters[number] for number in sorted(clusters)}
    return [
        *(measure.over("all", outcomes) for measure in measures),
        *_correlations(outcomes),
        *(measure.over(*subset) for subset in subsets.items() for measure in measures),
    ]


def promotion_metric(outcomes: Sequence[Outcome], settings: Settings) -> MetricStats:
    """The mean chrF of the drafts, with a lower weight for those that are not ok.

    Unlike BLEU, chrF is smooth on one short text, so a few series can tell two models apart.
    """
    with_references = [outcome for outcome in outcomes if outcome["references"]]
    shares = CHRF_METRIC.each(*_texts_and_references(with_references)) / 100
    shares *= [1 if outcome["status"] == "ok" else NOT_OK_WEIGHT for outcome in with_references]
    return MetricStats(
        "faithful chrf",
        _ids(with_references),
        np.column_stack([shares, np.ones(len(with_references))]),
        nulls=sum(map(_unscored, outcomes)),
        signature=f"{CHRF_METRIC.signature}|mean:texts|not ok:x{NOT_OK_WEIGHT}",
    )


class _SubsetMetric:
    """A metric's statistics on all series, from which those of any subset can be taken."""

    def __init__(self, stats: MetricStats, nulls: Sequence[Outcome]) -> None:
        self._stats = stats
        self._rows = {unit: row for row, unit in enumerate(stats.units)}
        self._nulls = set(_ids(nulls))

    def over(self, subset: str, outcomes: Sequence[Outcome]) -> MetricStats:
        ids = _ids(outcomes)
        units = [unit for unit in ids if unit in self._rows]
        counts = self._stats.counts[[self._rows[unit] for unit in units]]
        nulls = len(self._nulls.intersection(ids))
        return replace(self._stats, subset=subset, units=units, counts=counts, nulls=nulls)


def _scores(outcomes: Sequence[Outcome]) -> Iterator[_SubsetMetric]:
    with_references = [outcome for outcome in outcomes if outcome["references"]]
    if not with_references:
        return
    sizes = {len(outcome["references"]) for outcome in with_references}
    nrefs = sizes.pop() if len(sizes) == 1 else "var"
    nulls = list(filter(_unscored, outcomes))
    for metric in TEXT_METRICS:
        counts = metric.counts(*_texts_and_references(with_references))
        signature = f"nrefs:{nrefs}|{metric.signature}"
        stats = MetricStats(
            metric.name, _ids(with_references), counts, metric.value, signature=signature
        )
        yield _SubsetMetric(stats, nulls)


def _statuses(outcomes: Sequence[Outcome]) -> Iterator[_SubsetMetric]:
    signature = "check:the model's tolerances"
    for status in STATUSES:
        rows = np.array([[outcome["status"] == status, 1] for outcome in outcomes], np.float64)
        yield _SubsetMetric(MetricStats(status, _ids(outcomes), rows, signature=signature), [])

    if checked := [outcome for outcome in outcomes if outcome["reference_contradictions"]]:
        by_series = [outcome["reference_contradictions"] for outcome in checked]
        counts = np.array(
            [
                [sum(not contradictions for contradictions in per_reference), len(per_reference)]
                for per_reference in by_series
            ],
            np.float64,
        )
        stats = MetricStats("faithful references", _ids(checked), counts, signature=signature)
        yield _SubsetMetric(stats, [outcome for outcome in outcomes if not outcome["references"]])


def _correlations(outcomes: Sequence[Outcome]) -> Iterator[MetricStats]:
    """Pearson's correlation of each metric with human ratings, after Belz and Reiter (2006).

    Each rated text is scored against the other texts of its series. A text with no others counts as
    a null, since scoring it against the draft would measure the generator and not the metric.
    """
    rated: list[tuple[Any, ...]] = [
        (
            outcome["id"],
            references[index],
            [*references[index + 1 :], *references[:index]][:MAX_REFERENCES],
            rating,
        )
        for outcome in outcomes
        for references in [outcome["references"]]
        for index, rating in enumerate(outcome["ratings"])
        if rating is not None
    ]
    if not rated:
        return
    scored = [row for row in rated if row[2]]
    ids, texts, others, ratings = ([row[field] for row in scored] for field in range(4))
    units, series = np.unique(ids, return_inverse=True)
    y = np.array(ratings, np.float64)
    for metric in TEXT_METRICS:
        x = metric.each(texts, others)
        counts = np.zeros((len(units), 6))
        np.add.at(counts, series, np.column_stack([np.ones(len(x)), x, y, x * x, y * y, x * y]))
        yield MetricStats(
            f"pearson {metric.name}",
            units.tolist(),
            counts,
            _pearson,
            nulls=len(rated) - len(scored),
            signature=f"refs:up to {MAX_REFERENCES} others|{metric.signature}".replace(
                "eff:no", "eff:yes"
            ),
        )


def _pearson(sums: Floats) -> float:
    n, x, y, xx, yy, xy = sums.tolist()
    spread_x, spread_y = n * xx - x * x, n * yy - y * y
    # Rounding gives a constant a tiny variance, which could yield any correlation.
    if spread_x <= 1e-12 * n * xx or spread_y <= 1e-12 * n * yy:
        return nan
    return float((n * xy - x * y) / sqrt(spread_x * spread_y))


def _texts_and_references(outcomes: Sequence[Outcome]) -> tuple[list[str], list[list[str]]]:
    return [outcome["text"] or "" for outcome in outcomes], [
        outcome["references"] for outcome in outcomes
    ]


def _unscored(outcome: Outcome) -> bool:
    return outcome["text"] is None or not outcome["references"]


def _ids(outcomes: Sequence[Outcome]) -> list[str]:
    return [outcome["id"] for outcome in outcomes]
