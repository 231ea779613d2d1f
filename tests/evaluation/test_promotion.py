import random
from types import SimpleNamespace

import numpy as np

from potka.services.evaluation.intervals import MetricStats
from potka.services.evaluation.promotion import (
    PromotionDecision,
    check_growth,
    decide,
    finalise,
    rivals,
)
from potka.services.models.near_duplicates import near_duplicate_clusters, near_duplicates

from ..made_up import stories


def accuracy_of(outcomes):
    counts = np.array([(outcome["right"], 20) for outcome in outcomes], dtype=float)
    return MetricStats("accuracy", [outcome["id"] for outcome in outcomes], counts)


def outcomes(accuracy, count=200, age="old", seed=0, **more):
    right = np.random.default_rng(seed).binomial(20, accuracy, count)
    return [{"id": f"{age}-{n}", "right": int(some), **more} for n, some in enumerate(right)]


def decision(*versions):
    """The last challenges the one before it."""
    old = {outcome["id"] for outcome in versions[0] if outcome["id"].startswith("old")}
    return decide(
        dict(enumerate(versions, 1)), len(versions), len(versions) - 1, old, accuracy_of, 1
    )


def test_a_better_or_equal_challenger_is_promoted():
    assert decision(outcomes(0.8), outcomes(0.85, seed=1)).outcome == "promoted"
    assert decision(outcomes(0.8), outcomes(0.8)).outcome == "promoted"


def test_one_that_is_two_points_worse_hardly_ever_passes():
    trials = [
        decision(outcomes(0.9, 30, seed=n), outcomes(0.88, 30, seed=n + 50)) for n in range(40)
    ]
    assert sum(trial.outcome == "promoted" for trial in trials) <= 1


def test_too_few_items_is_no_pass():
    assert decision(outcomes(0.5, 19), outcomes(1.0, 19)).outcome == "too few items"


def test_it_must_match_the_best_earlier_version_too():
    found = decision(outcomes(0.9), outcomes(0.8), outcomes(0.85))
    assert found.outcome == "refused"
    assert "version 1" in found.reason


def test_a_gain_on_bad_new_items_does_not_hide_a_loss_on_the_old():
    champion = outcomes(0.9, 50) + outcomes(0.4, 1000, "new")
    found = decision(champion, outcomes(0.8, 50) + outcomes(0.6, 1000, "new"))
    assert found.outcome == "refused"


def test_the_share_of_ok_drafts_may_not_fall():
    challenger = outcomes(0.9, text="Calm.", status="ok")
    challenger[0]["status"] = "incomplete"
    found = decision(outcomes(0.8, text="Calm.", status="ok"), challenger)
    assert found.outcome == "refused"
    assert "ok is" in found.reason


def test_an_update_of_a_training_text_is_a_near_copy():
    known, other = (story["text"] for story in stories(2))
    assert near_duplicates([f"{known} More soon.", other], [known]) == [True, False]


def test_an_extract_is_no_mutual_copy_of_its_source():
    known = next(stories(1))["text"]
    assert near_duplicates([f"{known} More soon.", known[:100]], [known], mutual=True) == [
        True,
        False,
    ]


def test_more_ok_drafts_decide_before_the_metric():
    champion = outcomes(0.9, status="ok")
    for outcome in champion[:40]:
        outcome["status"] = "false"
    assert decision(champion, outcomes(0.8, status="ok")).outcome == "promoted"
    assert decision(outcomes(0.9, status="ok"), outcomes(0.8, status="ok")).outcome == "refused"


def test_an_unfit_challenger_is_refused_even_beside_a_worse_champion():
    versions = {1: outcomes(0.8, status="plain"), 2: outcomes(0.9, status="plain")}
    versions[2][0]["status"] = "ok"
    old = {outcome["id"] for outcome in versions[1]}
    found = decide(versions, 2, 1, old, accuracy_of, 1, is_unfit=lambda share: share < 0.5)
    assert found.outcome == "refused" and "It takes half" in found.reason


def test_retraining_takes_enough_new_items():
    assert check_growth("news", 100, 100) is None
    assert check_growth("news", 99, 100).outcome == "no growth"


def test_the_best_version_is_a_rival_only_while_the_setup_is_the_same():
    champion, best = SimpleNamespace(number=2, setup="a"), SimpleNamespace(number=1, setup="a")
    assert rivals(champion, best) == [champion, best]
    for other in (None, champion, SimpleNamespace(number=1, setup="b")):
        assert rivals(champion, other) == [champion]


def test_a_promotion_yields_to_a_person_and_is_not_tried_twice():
    promoted = PromotionDecision("promoted", "It is better.")
    assert finalise(promoted, "m@2", was_tried=False, champion_changed=False) == promoted
    assert finalise(promoted, "m@2", was_tried=False, champion_changed=True).outcome == "overtaken"
    assert finalise(promoted, "m@2", was_tried=True, champion_changed=True).outcome == "no growth"


def test_near_duplicates_are_found_in_a_script_without_spaces():
    rng = random.Random(0)
    texts = ["".join(chr(0x4E00 + rng.randrange(3000)) for _ in range(200)) for _ in range(6)]
    edited = f"{texts[0][:100]}的{texts[0][101:]}"
    assert near_duplicates([edited, texts[1]], texts[:1]) == [True, False]
    assert near_duplicate_clusters([*texts, edited]) == [0, 1, 2, 3, 4, 5, 0]
