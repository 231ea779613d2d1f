import random
from collections import defaultdict
from uuid import UUID

import pytest

from potka.services.evaluation import holdout


def made_up(count):
    """Items whose texts share no word."""
    return {UUID(int=n): " ".join(f"w{n}x{word}" for word in range(20)) for n in range(count)}


def test_a_version_is_not_tested_on_its_training_items_or_their_updates():
    contents = made_up(4)
    trained, update, *fresh = contents
    contents[update] = f"{contents[trained]} More soon."
    not_here = UUID(int=99)
    test, system, notes = holdout.hold_out("m@1", list(contents), [trained, not_here], contents)
    assert (test, system) == (fresh, "m@1")
    assert "Left out 2 items" in notes[0]


def test_a_version_that_learned_from_everything_is_measured_under_another_name():
    items = list(made_up(3))
    test, system, notes = holdout.hold_out("m@1", items, items, {})
    assert (test, system) == (items, "m@1 on its own training items")
    assert "flatter" in notes[0]


@pytest.mark.parametrize("seed", range(3))
def test_all_versions_get_the_same_items_and_no_model_has_learned_its_own(seed, monkeypatch):
    monkeypatch.setattr(holdout, "ITEMS_PER_TRIAL", 4)
    rng, contents = random.Random(seed), made_up(60)
    held_out = rng.sample(list(contents), 20)
    trainable = [item for item in contents if item not in held_out]
    training = {1: rng.sample(list(contents), 30), 2: trainable}
    leaked = held_out[0]
    contents[leaked] = contents[trainable[0]]

    tested = defaultdict(list)
    for trial in holdout.comparison_trials(held_out, training, set(trainable), contents):
        learned = training[trial.version_id] if trial.retrain_on is None else trial.retrain_on
        assert not set(learned) & set(trial.test)
        assert set(learned) <= set(training[trial.version_id])
        tested[trial.version_id] += trial.test
    assert tested[1] == tested[2]
    assert sorted(tested[1]) == sorted(held_out[1:])
