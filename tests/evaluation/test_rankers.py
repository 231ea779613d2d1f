import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr

from potka.services.coherence.settings import RankerSettings
from potka.services.evaluation.intervals import estimate
from potka.services.evaluation.rankers import metric_stats, promotion_metric


def outcome(id, score=0.0, sentences=4, group=None, rating=None, **tests):
    return {
        "id": id,
        "score": score,
        "sentences": sentences,
        "group": group,
        "rating": rating,
    } | tests


def rated(group, *rivals):
    """Each rival is a score, a rating and perhaps a count of sentences."""
    return [
        outcome(f"{group}{number}", score, *sentences, group=group, rating=rating)
        for number, (score, rating, *sentences) in enumerate(rivals)
    ]


def value(outcomes, measure):
    [stats] = [t for t in metric_stats(outcomes) if (t.measure, t.subset) == (measure, "all")]
    return stats.value(stats.counts.sum(axis=0))


def table(outcomes):
    return {(found.measure, found.subset): found for found in map(estimate, metric_stats(outcomes))}


def test_ties_count_as_wrong_and_are_reported_with_nulls_and_lengths():
    found = table(
        [
            outcome("a", shuffle=[18, 1, 20], reorder=1.0),
            outcome("b", sentences=30, shuffle=[12, 3, 20], reorder=0.5),
            outcome("c", None, sentences=1),
        ]
    )
    shuffle = found["shuffle", "all"]
    assert (shuffle.value, shuffle.ties, shuffle.nulls, shuffle.units) == (75, 10, 1, 2)
    assert (shuffle.low, shuffle.high) == (60, 90)
    assert found["shuffle", "2-5 sentences"].value == 90
    assert found["shuffle", "over 20 sentences"].value == 60
    assert found["reorder tau", "all"].value == 0.75
    assert ("swap", "all") not in found


def test_when_nothing_can_be_measured_the_nulls_say_so():
    [found] = table([outcome("a", None, sentences=1)]).values()
    assert (found.value, found.nulls) == (None, 1)


def test_transitions_are_shares_of_their_set():
    counts = [{"SS": 1, "--": 3}, {"--": 4}]
    found = table([outcome(str(n), transitions={"originals": c}) for n, c in enumerate(counts)])
    assert found["transitions in originals", "SS"].value == 12.5


def test_ratings_are_compared_within_groups_only():
    outcomes = [
        *rated("a", (1, 1), (2, 2), (3, 3, 9), (None, 5, 1)),
        *rated("b", (20, 1), (20, 2), (10, 3, 9)),
        *rated("all rated alike", (1, 4), (2, 4)),
    ]
    found = table(outcomes)
    assert found["spearman", "all"].value == pytest.approx((1 - 0.75**0.5) / 2)
    pairs, best = found["pairs", "all"], found["best picked", "all"]
    assert (pairs.value, pairs.ties, pairs.nulls, pairs.units) == (50, pytest.approx(100 / 6), 1, 2)
    assert found["pairs of equal length", "all"].value == 50
    assert (best.value, best.ties) == (50, 0)


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 3)), max_size=12))
def test_without_groups_all_texts_compete(more):
    rivals = [(0, 0), (1, 1), *more]
    outcomes, (scores, ratings) = rated(None, *rivals), np.array(rivals).T
    assert value(outcomes, "spearman") == pytest.approx(spearmanr(scores, ratings).statistic)
    right = np.greater.outer(scores, scores)[np.greater.outer(ratings, ratings)]
    assert value(outcomes, "pairs") == pytest.approx(100 * right.mean())


def test_merit_gives_each_test_and_each_unit_one_vote():
    outcomes = [outcome("a", shuffle=[20, 0, 20], swap=[1, 0, 2]), outcome("b", swap=[1, 0, 4])]
    assert estimate(promotion_metric(outcomes, RankerSettings())).value == 50
    outcomes = [*rated("a", (1, 1), (2, 2), (3, 3)), *rated("b", (2, 1), (1, 2))]
    assert estimate(promotion_metric(outcomes, RankerSettings(from_ratings=True))).value == 50


def test_scores_of_different_models_are_never_compared():
    one, other = rated(None, (1, 3), (2, 4)), rated(None, (10, 1), (20, 2), (30, 5))
    outcomes = [o | {"scale": "one"} for o in one] + [o | {"scale": "other"} for o in other]
    assert (value(outcomes, "pairs"), value(outcomes, "spearman")) == (100, pytest.approx(1))


def test_damage_is_told_by_kind_and_counts_in_the_merit():
    lower, located = {"repeats": True, "garbled": False}, {"repeats": True, "garbled": False}
    outcomes = [outcome("a", shuffle=[20, 0, 20], lower=lower, located=located, alarm=True)]
    found = table(outcomes)
    assert [found["lower", kind].value for kind in ("all", "repeats", "garbled")] == [50, 100, 0]
    assert found["alarms", "all"].value == 100
    assert estimate(promotion_metric(outcomes, RankerSettings())).value == 75
