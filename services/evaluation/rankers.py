"""The metrics of a ranker: sentence ordering and damage by document, and ratings by group."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from ..coherence.checking.kinds import KINDS
from ..coherence.settings import RankerSettings
from ..models.base import Outcome
from .intervals import MetricStats, percent, ratio
from .ratings import accuracy_stats, rating_stats

COMPARISONS = ("shuffle", "first pinned", "swap", "block shuffle", "insertion")
PROMOTION_TESTS = ("shuffle", "first pinned", "swap", "block shuffle")
DAMAGE = ("lower", "located", "reported")
LENGTHS = {
    "2-5 sentences": range(2, 6),
    "6-10 sentences": range(6, 11),
    "11-20 sentences": range(11, 21),
    "over 20 sentences": range(21, 2**31),
}
TRANSITIONS_SHOWN = 20
"""The number of transitions that an error analysis lists."""


def metric_stats(outcomes: Sequence[Outcome]) -> list[MetricStats]:
    """The statistics of every test in the outcomes. A test that fits no text is left out."""
    all_stats = [
        *(_comparison(test, outcomes, [o.get(test) for o in outcomes]) for test in COMPARISONS),
        _mean("reorder tau", outcomes, [outcome.get("reorder") for outcome in outcomes]),
        *_damage(outcomes),
        *rating_stats(outcomes),
        *_by_distance(outcomes),
        *_by_length(outcomes),
        *_transitions(outcomes),
    ]
    # If nothing could be measured, the first metric is kept so that its nulls are reported.
    return [stats for stats in all_stats if len(stats.units)] or all_stats[:1]


def promotion_metric(outcomes: Sequence[Outcome], settings: RankerSettings) -> MetricStats:
    """The percentage by which two versions are compared, which is stored as "merit".

    It is the mean of a document's accuracies on the ordering and damage tests, since shuffles alone
    are too easy to tell good models apart. For a model that learned from ratings, it is a group's
    pairwise accuracy.
    """
    if settings.from_ratings:
        [pairs] = [stats for stats in rating_stats(outcomes) if stats.measure == "pairs"]
        return replace(pairs, measure="merit", counts=pairs.counts / pairs.counts[:, 1:])
    accuracies = [
        [
            won / total
            for won, _, total in (o[test] for test in PROMOTION_TESTS if test in o)
            if total
        ]
        + _damage_accuracy(o)
        for o in outcomes
    ]
    means = [sum(shares) / len(shares) if shares else None for shares in accuracies]
    return replace(_mean("merit", outcomes, means), value=percent)


def _damage_accuracy(outcome: Outcome) -> list[float]:
    """The share of a text's damaged copies that scored lower and were located, if it has any."""
    passed = [result for test in ("lower", "located") for result in outcome.get(test, {}).values()]
    return [sum(passed) / len(passed)] if passed else []


def _damage(outcomes: Sequence[Outcome]) -> Iterator[MetricStats]:
    for measure in DAMAGE:
        results = [outcome.get(measure, {}) for outcome in outcomes]
        counts = [(sum(passed.values()), 0, len(passed)) for passed in results]
        yield _comparison(measure, outcomes, counts)
        for kind in KINDS:
            of_kind = [(passed[kind], 0, 1) if kind in passed else None for passed in results]
            yield _comparison(measure, outcomes, of_kind, kind)
    alarms = _mean("alarms", outcomes, [outcome.get("alarm") for outcome in outcomes])
    yield replace(alarms, value=percent)


def _comparison(
    measure: str,
    outcomes: Sequence[Outcome],
    results: Sequence[Sequence[int] | None],
    subset: str = "all",
) -> MetricStats:
    """An accuracy, from each document's counts of comparisons: won, tied and all."""
    counts = np.array([result or (0, 0, 0) for result in results], np.float64)
    stats = accuracy_stats(measure, [outcome["id"] for outcome in outcomes], counts, nulls=0)
    return replace(stats, subset=subset, nulls=len(outcomes) - len(stats.units))


def _mean(measure: str, outcomes: Sequence[Outcome], values: Sequence[float | None]) -> MetricStats:
    measured = [(o["id"], v) for o, v in zip(outcomes, values, strict=True) if v is not None]
    counts = np.array([(value, 1) for _, value in measured], np.float64).reshape(-1, 2)
    units = [unit for unit, _ in measured]
    return MetricStats(measure, units, counts, ratio, nulls=len(outcomes) - len(units))


def _by_distance(outcomes: Sequence[Outcome]) -> Iterator[MetricStats]:
    bands = {band for outcome in outcomes for band in outcome.get("distance", ())}
    for band in sorted(bands):
        results = [outcome.get("distance", {}).get(band) for outcome in outcomes]
        yield _comparison("shuffle", outcomes, results, band)


def _by_length(outcomes: Sequence[Outcome]) -> Iterator[MetricStats]:
    for band, lengths in LENGTHS.items():
        within = [outcome for outcome in outcomes if outcome["sentences"] in lengths]
        yield _comparison("shuffle", within, [o.get("shuffle") for o in within], band)


def _transitions(outcomes: Sequence[Outcome]) -> Iterator[MetricStats]:
    """The commonest transitions in each set of orders, as percentages of all in that set."""
    sets: defaultdict[str, list[tuple[str, Mapping[str, int]]]] = defaultdict(list)
    for outcome in outcomes:
        for name, counts in outcome.get("transitions", {}).items():
            if counts:
                sets[name].append((outcome["id"], counts))
    for name, documents in sorted(sets.items()):
        overall: Counter[str] = Counter()
        for _, counts in documents:
            overall.update(counts)
        units, totals = [unit for unit, _ in documents], [sum(c.values()) for _, c in documents]
        for transition in sorted(overall, key=lambda t: (-overall[t], t))[:TRANSITIONS_SHOWN]:
            occurrences = [counts.get(transition, 0) for _, counts in documents]
            rows = np.column_stack([occurrences, totals]).astype(np.float64)
            yield MetricStats(f"transitions in {name}", units, rows, subset=transition)
