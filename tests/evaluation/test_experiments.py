from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from potka.services.coherence.settings import CLASSIC, PRESETS
from potka.services.errors import InputError
from potka.services.evaluation.experiments import EXPERIMENTS
from potka.services.evaluation.splits import split
from potka.services.evaluation.trials import Member, folds


def members(count, start=0, together=1):
    keys = range(start, start + count)
    return [Member(key, f"unit {key // together}", length(key)) for key in keys]


def length(key):
    return 2 + key * 7 % 40


def run(name, settings=CLASSIC, count=300, together=1):
    corpora = {"a": members(count, 0, together), "b": members(count, 3000, together)}
    trials = EXPERIMENTS[name](corpora if name == "domain" else {"a": corpora["a"]}, settings)
    return {trial.system: trial for trial in trials}


@given(st.integers(6, 60), st.floats(0.01, 0.99), st.integers(0, 9), st.booleans())
def test_a_split_takes_its_share_and_parts_no_group(count, share, seed, matched):
    given = members(count, together=3)
    first, second = split(given, share, seed, matched)
    assert sorted(first + second) == given
    units, others = ({member.unit for member in part} for part in (first, second))
    assert units and others and units.isdisjoint(others)
    assert len(units) == pytest.approx(share * len(units | others), abs=1)
    assert split(given[::-1], share, seed, matched)[0] == first[::-1]


def test_a_matched_split_has_the_same_lengths_on_both_sides():
    first, second = split(members(80), 0.5, 0, matched=True)
    assert sorted(m.length for m in first) == sorted(m.length for m in second)


@pytest.mark.parametrize(("count", "share"), [(1, 0.5), (9, 0), (9, 1)])
def test_an_impossible_split_is_refused(count, share):
    with pytest.raises(InputError, match="split"):
        split(members(count), share, 0, matched=False)


def test_folds_test_each_member_once_and_part_no_group():
    trials = folds(members(30, together=3), {"m": CLASSIC}, 5, 0)
    assert sorted(key for trial in trials for key in trial.test) == list(range(30))
    for trial in trials:
        assert {key // 3 for key in trial.train}.isdisjoint(key // 3 for key in trial.test)


@pytest.mark.parametrize("name", EXPERIMENTS)
@pytest.mark.parametrize(("count", "together"), [(10, 1), (300, 1), (300, 3)])
def test_no_experiment_tests_on_what_it_learned_from(name, count, together):
    for trial in run(name, count=count, together=together).values():
        assert len(trial.train) >= 2 and trial.test
        assert {k // together for k in trial.train}.isdisjoint(k // together for k in trial.test)


def test_base_takes_a_hundred_and_a_hundred():
    sizes = {name: (len(trial.train), len(trial.test)) for name, trial in run("base").items()}
    assert sizes == {"base": (100, 100), "no links": (100, 100)}


def test_length_crosses_the_halves():
    trials = run("length")
    trial = trials["train on shorter, test on longer"]
    assert len(trials) == 6
    assert fmean(map(length, trial.train)) + 15 < fmean(map(length, trial.test))


def test_domain_mixes_the_corpora_equally():
    trials = run("domain")
    mix = trials["train on a + b, test on b"].train
    assert (len(trials), len(mix), sum(key < 3000 for key in mix)) == (6, 100, 50)


def test_ablation_has_six_grids_and_then_drops_each_group():
    assert len({trial.settings.grid for trial in run("ablation").values()}) == 6
    full = PRESETS["full"]
    trials = run("ablation", full)
    assert len(trials) == 6 + len(full.active_groups)
    assert "graph" not in trials["without graph"].settings.active_groups


def test_the_learning_curve_adds_ten_documents_at_a_time():
    trains = [set(trial.train) for trial in run("learning-curve").values()]
    assert list(map(len, trains)) == list(range(10, 101, 10))
    assert trains == sorted(trains)


def test_the_wrong_corpora_are_refused():
    with pytest.raises(InputError, match="two or more"):
        EXPERIMENTS["domain"]({"a": members(50)}, CLASSIC)
    with pytest.raises(InputError, match="one corpus"):
        EXPERIMENTS["base"]({"a": members(50), "b": members(50)}, CLASSIC)
    with pytest.raises(InputError, match="at least 8"):
        run("base", count=7)
