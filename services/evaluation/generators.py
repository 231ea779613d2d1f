"""What a generator's outcomes come to: nearness to people's texts, and truth to the data.

An outcome holds a series' "id" and "cluster", the "text" made for it (or None), that text's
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
from .text_scores import CHRF_SCORE, SCORES

FLAWED = 0.5
"""The share of its merit that a text keeps if it is not ok. At zero, `classic` models would tie."""
OTHERS = 10
"""The most texts that a rated one is compared with, or the work would grow as their square."""


def metric_stats(outcomes: Sequence[Outcome]) -> list[MetricStats]:
    """Every measure overall, then the correlations with ratings, then every measure by cluster.

    A text that could not be made is a null, and counts as empty. A series with
    no references is a null, and is left out of the scores that need them.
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
    """Each series' chrF, less if its status is not ok: what promotion goes by.

    Unlike BLEU, chrF is smooth on a single short text, so few series can tell two models apart.
    """
    written = [outcome for outcome in outcomes if outcome["references"]]
    shares = CHRF_SCORE.each(*_compared(written)) / 100
    shares *= [1 if outcome["status"] == "ok" else FLAWED for outcome in written]
    return MetricStats(
        "faithful chrf",
        _ids(written),
        np.column_stack([shares, np.ones(len(written))]),
        nulls=sum(map(_unscored, outcomes)),
        signature=f"{CHRF_SCORE.signature}|mean:texts|not ok:x{FLAWED}",
    )


class _Measure:
    """A tally of all the series, of which any subset can be taken."""

    def __init__(self, stats: MetricStats, nulls: Sequence[Outcome]) -> None:
        self._tally = stats
        self._places = {unit: place for place, unit in enumerate(stats.units)}
        self._nulls = set(_ids(nulls))

    def over(self, subset: str, outcomes: Sequence[Outcome]) -> MetricStats:
        ids = _ids(outcomes)
        units = [unit for unit in ids if unit in self._places]
        counts = self._tally.counts[[self._places[unit] for unit in units]]
        nulls = len(self._nulls.intersection(ids))
        return replace(self._tally, subset=subset, units=units, counts=counts, nulls=nulls)


def _scores(outcomes: Sequence[Outcome]) -> Iterator[_Measure]:
    written = [outcome for outcome in outcomes if outcome["references"]]
    if not written:
        return
    sizes = {len(outcome["references"]) for outcome in written}
    nrefs = sizes.pop() if len(sizes) == 1 else "var"
    nulls = list(filter(_unscored, outcomes))
    for score in SCORES:
        counts = score.counts(*_compared(written))
        signature = f"nrefs:{nrefs}|{score.signature}"
        stats = MetricStats(score.name, _ids(written), counts, score.value, signature=signature)
        yield _Measure(stats, nulls)


def _statuses(outcomes: Sequence[Outcome]) -> Iterator[_Measure]:
    signature = "check:the model's tolerances"
    for status in STATUSES:
        rows = np.array([[outcome["status"] == status, 1] for outcome in outcomes], np.float64)
        yield _Measure(MetricStats(status, _ids(outcomes), rows, signature=signature), [])

    if checked := [outcome for outcome in outcomes if outcome["reference_contradictions"]]:
        found = [outcome["reference_contradictions"] for outcome in checked]
        counts = np.array([[sum(not some for some in own), len(own)] for own in found], np.float64)
        stats = MetricStats("faithful references", _ids(checked), counts, signature=signature)
        yield _Measure(stats, [outcome for outcome in outcomes if not outcome["references"]])


def _correlations(outcomes: Sequence[Outcome]) -> Iterator[MetricStats]:
    """How well each score agrees with people, after Belz and Reiter (2006).

    Each rated text is scored against the other texts of its series. One that has no others is a
    null: its nearness to the generator's text would say how good the generator is, not the score.
    """
    rated: list[tuple[Any, ...]] = [
        (outcome["id"], own[place], [*own[place + 1 :], *own[:place]][:OTHERS], rating)
        for outcome in outcomes
        for own in [outcome["references"]]
        for place, rating in enumerate(outcome["ratings"])
        if rating is not None
    ]
    if not rated:
        return
    scored = [row for row in rated if row[2]]
    ids, texts, others, ratings = ([row[field] for row in scored] for field in range(4))
    units, series = np.unique(ids, return_inverse=True)
    y = np.array(ratings, np.float64)
    for score in SCORES:
        x = score.each(texts, others)
        counts = np.zeros((len(units), 6))
        np.add.at(counts, series, np.column_stack([np.ones(len(x)), x, y, x * x, y * y, x * y]))
        yield MetricStats(
            f"pearson {score.name}",
            units.tolist(),
            counts,
            _pearson,
            nulls=len(rated) - len(scored),
            signature=f"refs:up to {OTHERS} others|{score.signature}".replace("eff:no", "eff:yes"),
        )


def _pearson(sums: Floats) -> float:
    n, x, y, xx, yy, xy = sums.tolist()
    spread_x, spread_y = n * xx - x * x, n * yy - y * y
    # Rounding leaves a constant a tiny spread, and any correlation at all.
    if spread_x <= 1e-12 * n * xx or spread_y <= 1e-12 * n * yy:
        return nan
    return float((n * xy - x * y) / sqrt(spread_x * spread_y))


def _compared(outcomes: Sequence[Outcome]) -> tuple[list[str], list[list[str]]]:
    return [one["text"] or "" for one in outcomes], [one["references"] for one in outcomes]


def _unscored(outcome: Outcome) -> bool:
    return outcome["text"] is None or not outcome["references"]


def _ids(outcomes: Sequence[Outcome]) -> list[str]:
    return [outcome["id"] for outcome in outcomes]
