import json

import pytest

from ..made_up import stories, write_jsonl

TRAIN = "train news --name=editor --preset=classic"


def test_rank_orders_each_group_and_a_rerun_adds_nothing(news):
    news(TRAIN)
    first = news.rows("rank drafts --model=editor")
    assert list(first[0])[:4] == ["id", "group", "score", "rank"]
    for group in {row["group"] for row in first}:
        rivals = [row for row in first if row["group"] == group]
        assert [row["score"] for row in rivals] == sorted(
            (r["score"] for r in rivals), reverse=True
        )
        assert rivals[0]["rank"] == 1
    tasks = news.value("SELECT count(*) FROM tasks")
    assert "nothing to do" in news(TRAIN).err
    assert news.rows("rank drafts --model=editor") == first
    assert news.value("SELECT count(*) FROM tasks") == tasks
    assert news.value("SELECT count(*) FROM scores") == 12
    assert len(news.rows("model list")) == 1


def test_only_new_documents_are_parsed(potka):
    potka("corpus add news --lang=en --parser=lexical", write_jsonl("a.jsonl", stories(20)))
    potka(TRAIN)
    potka("corpus add news", write_jsonl("b.jsonl", stories(10, 20)))
    assert "replaces editor@1" in potka(TRAIN).err
    assert potka.column("SELECT items FROM tasks WHERE stage = 'parse' ORDER BY task") == [20, 10]


def test_every_stage_can_be_queried(news):
    news(TRAIN)
    news("rank drafts --model=editor")
    of = "WHERE corpus = 'drafts' AND id = 'berba-a'"
    sentences = news.value(f"SELECT count(*) FROM sentences {of}")
    assert news.value(f"SELECT max(sentence) FROM tokens {of}") == sentences
    assert news.value(f"SELECT max(sentence) FROM grid_cells {of}") == sentences
    assert news.value(f"SELECT count(*) FROM links {of}") == sentences - 1
    assert news.value(f"SELECT count(*) FROM grid_features {of}") == 160
    total = news.value(f"SELECT sum(value * weight) FROM features {of}")
    assert total == pytest.approx(news.value(f"SELECT score FROM scores {of}"), abs=1e-4)


def test_a_single_sentence_gets_a_reason_and_best_says_so(news):
    news(TRAIN)
    short = {"id": "short", "group": "berba", "text": "Samo jedna rečenica."}
    news("corpus add drafts", write_jsonl("short.jsonl", [short]))
    (row,) = [row for row in news.rows("rank drafts --model=editor") if row["id"] == "short"]
    assert (row["score"], row["rank"], row["percentile"]) == (None, None, None)
    assert "one sentence" in row["reason"]
    best = news.rows("rank drafts --model=editor --best")
    assert {row["group"]: row["unscored"] for row in best if row["unscored"]} == {"berba": 1}
    assert [row["rank"] for row in best] == [1] * 4
    worst = news.column("SELECT id FROM scores WHERE score IS NOT NULL ORDER BY score, id LIMIT 2")
    assert [row["id"] for row in news.rows("rank drafts --model=editor --worst=2")] == worst


def test_ranking_the_training_corpus_is_said(news):
    news(TRAIN)
    assert "learned from 48 of these" in news("rank news --model=editor").err


def test_a_model_brings_its_own_parser_and_says_so(news, examples):
    news(TRAIN)
    news("corpus add raw --lang=hr", examples / "sazeci.jsonl")
    result = news("rank raw --model=editor --format=json")
    assert "lexical" in result.err and "not stanza" in result.err
    assert json.loads(result.out) == news.rows("rank drafts --model=editor")


def test_another_language_is_refused(news):
    news(TRAIN)
    news("corpus add tales --lang=en --parser=lexical", write_jsonl("a.jsonl", stories(2)))
    assert "'en'" in news("rank tales --model=editor", code=2).err


def test_without_stanzas_model_the_job_is_refused_with_the_ways_out(potka, examples, tmp_path):
    potka("corpus add news --lang=hr --parser-model", tmp_path, examples / "vijesti.jsonl")
    assert "potka parse news --parser lexical" in potka(TRAIN, code=2).err
    assert potka.rows("job list") == []
    potka("parse news --parser lexical")
    assert potka.rows(TRAIN)[0]["parser"] == "lexical"


def test_stanza_runs_in_the_workers(potka, examples, stanza_models):
    potka("corpus add drafts --lang=hr --parser-model", stanza_models, examples / "sazeci.jsonl")
    potka("grid drafts")
    assert set(potka.column("SELECT DISTINCT role FROM grid_cells")) == set("SOX-")


def test_a_ranker_keeps_its_stanza_package(potka, stanza_models, tmp_path):
    index = json.loads((stanza_models / "resources.json").read_text())
    packages = index["en"]["packages"]
    packages["default_fast"] = packages["default"] | {"lemma": "identity"}
    (tmp_path / "resources.json").write_text(json.dumps(index))
    (tmp_path / "en").symlink_to(stanza_models / "en")
    texts = write_jsonl("a.jsonl", stories(6))
    potka("corpus add old --lang=en --parser-package=default --parser-model", tmp_path, texts)
    potka("corpus add new --lang=en --parser-model", tmp_path, texts)
    potka("train old --name=editor --preset=classic")
    potka("parse new")
    lemmatised = "SELECT DISTINCT corpus FROM tokens WHERE lower(form) <> lower(lemma)"
    assert potka.column(lemmatised) == ["old"]
    notes = " ".join(potka("rank new --model=editor").err.split())
    assert "package default, so that parses new here" in notes and "may suffer" not in notes
    scores = "SELECT score FROM scores WHERE corpus = '{}' ORDER BY id"
    potka("rank old --model=editor")
    new, old = (potka.column(scores.format(corpus)) for corpus in ("new", "old"))
    assert new == old and len(old) == 6


def test_explain_agrees_with_rank_and_reorders(news):
    news("train news --name=editor")
    (why,) = news.rows("explain drafts berba-a --model=editor --reorder")
    assert news.value("SELECT sum(items) FROM tasks WHERE stage = 'parse'") == 48 + 1
    scores = {row["id"]: row["score"] for row in news.rows("rank drafts --model=editor")}
    assert why["score"] == pytest.approx(scores["berba-a"])
    assert sum(why["features"].values()) == pytest.approx(why["score"])
    assert sorted(why["order"]) == list(range(1, len(why["sentences"]) + 1))
    assert why["reordered_score"] >= why["score"]
    assert "weakest links" in news("explain drafts berba-a --model=editor").out


def test_train_from_ratings(potka):
    rated = [
        story | {"id": f"{story['id']}-{rating}", "group": story["id"], "rating": rating}
        for rating in (1, 5)
        for story in stories(30, shuffled=rating == 1)
    ]
    potka("corpus add rated --lang=en --parser=lexical", write_jsonl("a.jsonl", rated))
    potka("train rated --name=judge --from-ratings")
    best = potka.rows("rank rated --model=judge --best")
    assert sum(row["id"].endswith("-5") for row in best) >= 27


@pytest.mark.parametrize("option", ["--set=nonsense=1", "--set=grid.salience=0", "--without=x"])
def test_a_wrong_setting_is_refused(news, option):
    assert "settings" in news(TRAIN, option, code=2).err
