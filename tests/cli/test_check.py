import json
from pathlib import Path

import pytest

import potka as library

from ..made_up import write_jsonl

CUT = "Gradsko vijeće u srijedu je donijelo odluku o gradnji nove škole koja će se u"
FIELDS = ("sentence", "start", "end", "kind", "probability", "related", "message")


def test_findings_reach_the_terminal_sql_explain_the_report_and_python(news, examples):
    rows = (examples / "sazeci.jsonl").read_text(encoding="utf-8").splitlines()
    good = json.loads(rows[0])["text"]
    first = good[: good.index(". ") + 1]
    twice = f"{good}\n\n{first.replace(' ', '  ', 1)}"
    faulty = [{"id": "twice", "text": twice}, {"id": "cut", "text": CUT}]
    news("corpus add drafts", write_jsonl("faulty.jsonl", faulty))
    news("train news --name=editor")

    worst = news("rank drafts --model=editor --worst=10% --format=json")
    *scored, cut = json.loads(worst.out)
    assert len(scored) == 2 and "twice" in [row["id"] for row in scored]
    assert (cut["id"], cut["score"]) == ("cut", None) and "break off" in cut["reason"]
    assert "No score for 1 " in worst.err and "1 of them have findings" in worst.err
    assert news.value("SELECT count(*) FROM findings") == 0

    page = news("page drafts twice --model=editor -o -").out
    assert "This repeats sentence 1." in page and news.value("SELECT count(*) FROM findings") == 0

    checked = news("check drafts --model=editor --format=json")
    found = json.loads(checked.out)
    assert "of 14 texts have findings" in checked.err
    [repeat] = [row for row in found if row["id"] == "twice" and row["kind"] == "repeats"]
    stored = news.value("SELECT text FROM documents WHERE id = 'twice'")
    assert stored[repeat["start"] : repeat["end"]].split() == first.split()
    assert repeat["related"] == "sentence 1" and repeat["text"].split() == first.split()
    assert (
        news.value("SELECT max(sentence) FROM sentences WHERE id = 'twice'") == repeat["sentence"]
    )
    assert news.value("SELECT count(*) FROM findings WHERE collection = 'drafts'") == len(found)

    tasks = news.value("SELECT count(*) FROM tasks")
    top = news.rows("check drafts --model=editor --top=1")
    assert sorted(row["id"] for row in top) == sorted({row["id"] for row in top}) and len(top) == 14
    assert "Wrote 14 pages" in news("page drafts --model=editor").err
    assert Path("pages/twice.html").read_text(encoding="utf-8") == page
    assert 'href="cut.html"' in Path("pages/index.html").read_text(encoding="utf-8")
    assert news.value("SELECT count(*) FROM tasks") == tasks

    news("model export editor editor.potka")
    ranker = library.load("editor.potka")
    own = [{name: row[name] for name in FIELDS} for row in found if row["id"] == "twice"]
    assert [finding._asdict() for finding in ranker.check(stored)] == [
        pytest.approx(f) for f in own
    ]
    assert ranker.check([stored, CUT], top=1)[1][0].kind == "cut off"
    [why] = news.rows("explain drafts twice --model=editor")
    assert why["findings"] == [pytest.approx(finding) for finding in own]
    told = news("explain drafts twice --model=editor").out
    assert told.index("This repeats sentence 1.") < told.index("role in each sentence")
    assert "This repeats sentence 1." in news("report editor --stored -o -").out

    # Findings follow the parse that the corpus has now.
    news("parse drafts --sentence-per-line")
    news("check drafts --model=editor")
    assert set(news.column("SELECT sentence FROM findings")) <= {1, 2}


def test_a_ranker_that_cannot_check_is_refused_at_once(news):
    news("train news --name=editor --preset=classic")
    jobs = news.value("SELECT count(*) FROM jobs")
    assert "potka train" in news("check drafts --model=editor", code=2).err
    for share in ("0", "0%", "101%", "five", "-1"):
        assert "5%" in news(f"rank drafts --model=editor --worst={share}", code=2).err
    assert news.value("SELECT count(*) FROM jobs") == jobs


def test_rank_says_when_a_corpus_is_of_another_kind(news, examples):
    news("train news --name=editor --preset=classic")
    assert "unlike" not in news("rank news --model=editor").err
    lines = (examples / "vrijeme-prognoze.csv").read_text(encoding="utf-8").splitlines()
    forecasts = [{"id": str(n), "text": line.partition(",")[2]} for n, line in enumerate(lines)]
    news("corpus add forecasts --lang=hr --parser=lexical", write_jsonl("a.jsonl", forecasts))
    assert "forecasts is unlike the texts" in news("rank forecasts --model=editor").err
