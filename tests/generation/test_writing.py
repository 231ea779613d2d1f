"""Drafts on the writing benchmark, judged by checkers that share no code with Potka."""

import re
from pathlib import Path

import pytest

from ..conftest import outside_data
from .made_up_sets.faults import FALSE, GARBLED, NOT_PROSE, OMITTED
from .writing import MADE_UP, REAL, Benchmark

LEAST_GOOD = {
    "weathergov": 85,
    "canada": 60,
    "viggo": 85,
    "nba": 97,
    "laptops": 90,
    "czech": 80,
    "hockey": 70,
    "wikibio": 30,
    **dict.fromkeys(MADE_UP, 95),
}
"""By set, the percentage of drafts that must be good."""
TRAINING_SERIES = {"viggo": 200, "nba": 300, "laptops": 500, **dict.fromkeys(MADE_UP, 200)}
"""These sets are trained and tested on a part, which keeps the tests quick."""
CHECKED = ("weathergov", "viggo", "nba", "laptops", "czech")


def top_speed(series):
    return max(row[1] for row in series.rows)


@pytest.mark.parametrize("name", LEAST_GOOD)
def test_a_sets_drafts_are_true_and_complete(name):
    if name in REAL:
        benchmark = Benchmark(name, outside_data("writing") / name)
    else:
        benchmark = Benchmark.made_up(name)
    count = TRAINING_SERIES.get(name)
    generator = benchmark.generator(count)
    if name == "house":
        # A speed between two words' bands has no word in training, so its draft is incomplete.
        known = set(map(top_speed, benchmark.train[:count]))
        benchmark.test = [series for series in benchmark.test if top_speed(series) in known]
    figures = benchmark.figures(generator, 60 if count else None)
    most_false, most_flawed = (10, 15) if name in ("canada", "wikibio") else (2, 5)
    assert figures["good"] >= LEAST_GOOD[name]
    assert figures["false, of prose"] <= most_false
    assert figures["omitted, of ok"] + figures["garbled, of ok"] <= most_flawed
    if name in CHECKED:
        counts = benchmark.check_counts(generator)
        found, damaged = (
            sum(number for key, number in counts.items() if key[1] == outcome)
            for outcome in ("found", "damaged")
        )
        assert found >= 0.9 * damaged > 0


def test_rules_alone_write_every_forecast():
    benchmark = Benchmark.made_up("house")
    assert benchmark.figures(benchmark.generator(rules=True, texts=False))["good"] == 100


@pytest.mark.parametrize("name", MADE_UP)
def test_a_checker_passes_the_writers_texts_and_fails_damaged_ones(name):
    benchmark = Benchmark.made_up(name)
    for series, other in zip(benchmark.test[:20], benchmark.test[20:40], strict=True):
        (text,) = series.texts
        assert not benchmark.fault_kinds(series, text)
        assert FALSE in benchmark.fault_kinds(series, other.texts[0])
        assert FALSE in benchmark.fault_kinds(series, re.sub(r"\d+", "777", text, count=1))
        assert OMITTED in benchmark.fault_kinds(series, re.sub(r"\d+", "", text))
        assert GARBLED in benchmark.fault_kinds(series, f"{text} {text}")
        assert benchmark.fault_kinds(series, "") == {NOT_PROSE}


def test_the_made_up_sets_import_nothing_of_potka():
    modules = list(Path(__file__).with_name("made_up_sets").glob("*.py"))
    assert modules
    for module in modules:
        assert not re.search(r"(from|import) (potka|\.\.)", module.read_text(encoding="utf-8"))
