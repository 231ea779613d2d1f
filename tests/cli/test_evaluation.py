from pathlib import Path

import pytest

from ..made_up import stories, write_jsonl, write_levels


def figure(rows, measure, system=None):
    wanted = [r for r in rows if (r["measure"], r["subset"]) == (measure, "all")]
    return next(row for row in wanted if system in (None, row["system"]))


def test_classic_matches_an_independent_implementation(potka, corpora):
    for part in ("train", "test"):
        potka("corpus add --lang=en", part, corpora / "en-accidents" / f"{part}.conllu")
    potka("train train --name=m --preset=classic --set", 'tests=["shuffle"]')
    shuffle = figure(potka.rows("evaluate test --model=m"), "shuffle")
    assert shuffle["value"] == pytest.approx(91, abs=3)
    assert shuffle["low"] < shuffle["value"] < shuffle["high"]


@pytest.mark.results
def test_wind_in_folds_gets_a_text_for_every_series(potka, corpora):
    folder = corpora / "sumtime-wind"
    potka("dataset add wind", folder / "data.csv", "--texts", folder / "texts.csv")
    rows = potka.rows("evaluate wind --folds=2 --preset=classic")
    bleu = figure(rows, "bleu")
    assert (bleu["units"], bleu["nulls"]) == (892, 0) and "13a" in bleu["signature"]
    by_cluster = [r["units"] for r in rows if r["measure"] == "bleu" and r["subset"] != "all"]
    assert sum(by_cluster) == 892
    unfilled = "outcome ->> 'text' ~ '(DIRECTION|SPEED|GUST)_?[0-9]'"
    assert potka.value(f"SELECT count(*) FROM outcomes WHERE {unfilled}") == 0


def test_folds_test_each_document_once_and_are_not_run_twice(news):
    command = "evaluate news --folds=3 --preset=classic --set", 'tests=["shuffle"]'
    rows = news.rows(*command)
    assert figure(rows, "shuffle")["units"] == 48
    tasks = news.value("SELECT count(*) FROM tasks")
    assert news.rows(*command) == rows
    assert news.value("SELECT count(*) FROM tasks") == tasks


def test_training_items_are_left_out_or_named(news):
    news("corpus select news half --split=0.5")
    news("train half --name=m --preset=classic")
    assert figure(news.rows("evaluate news --model=m"), "shuffle")["units"] == 24
    assert "own training items" in news.rows("evaluate half --model=m")[0]["system"]


def test_baselines_of_a_generator_and_peoples_contradictions(potka):
    potka("dataset add river", write_levels("a.csv", 60))
    potka("induce river --name=m")
    later = write_levels("b.csv", 10, start=500)
    Path(later).write_text(Path(later).read_text().replace("rising", "falling"))
    potka("dataset add later", later)
    rows = potka.rows("evaluate later --model=m --baselines")
    assert {row["system"] for row in rows} == {"m@1", "classic", "nearest text"}
    assert figure(rows, "ok", "m@1")["value"] == 100
    listed = potka.rows("evaluate later --model=m --contradictions")
    assert listed and {row["writer"] for row in listed} == {"person"}
    assert all("falling" in row["reason"] for row in listed)


@pytest.mark.parametrize(
    "name", ["base", "length", "domain", "ablation", "learning-curve", "error-analysis"]
)
def test_each_experiment_prints_its_table(potka, name):
    for corpus, start in (("a", 0), ("b", 100)):
        file = write_jsonl(f"{corpus}.jsonl", stories(40, start))
        potka("corpus add --lang=en --parser=lexical", corpus, file)
    rows = potka.rows("experiment", name, *("ab" if name == "domain" else "a"))
    assert rows and all(row["units"] for row in rows)
    assert name != "ablation" or len({row["system"] for row in rows}) == 6


@pytest.mark.parametrize("group", [None, "one prompt"])
def test_ratings_without_groups_are_compared_within_each_fold(potka, group):
    texts = (f"The {'a' * n} came. The {'b' * n} left." for n in range(1, 41))
    rated = [{"id": text[:50], "text": text, "rating": len(text), "group": group} for text in texts]
    potka("corpus add rated --lang=en --parser=lexical", write_jsonl("a.jsonl", rated))
    asked = "--from-ratings --preset=classic --set='groups=[\"length\"]' --set='tests=[]'"
    found = {row["measure"]: row["value"] for row in potka.rows(f"evaluate rated {asked}")}
    assert (found["pairs"], found["spearman"]) == (100, pytest.approx(1))
