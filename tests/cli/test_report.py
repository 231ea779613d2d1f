import csv
import re
from pathlib import Path

from ..made_up import stories, write_jsonl, write_levels
from ..report.browser import having, look_at

MARKUP = "\"'></style></svg><img src=x onerror=alert(1)><script>alert(1)</script>{{7*7}}"
COLUMN = "<img src=x>\"'"


def assert_sound(seen):
    assert seen["overflow"] == 0 and seen["fetched"] == 0
    assert not any(having(seen, tag) for tag in ("script", "img", "a", "iframe"))
    attributes = {name for element in seen["elements"] for name in element["attributes"]}
    assert not attributes & {"src", "href", "onerror"}
    assert "\u202e" not in seen["text"]


def classic_ranker(potka, documents=12):
    potka("corpus add good --lang=en --parser=lexical", write_jsonl("a.jsonl", stories(documents)))
    potka("train good --name=editor --preset=classic --set", 'tests=["shuffle"]')


def test_a_rankers_page_in_a_browser(potka, tmp_path):
    classic_ranker(potka)
    drafts = [
        {"id": f"{n}{MARKUP}", "text": f"{story['text']} Then {MARKUP} \u202e{'long' * 60}."}
        for n, story in enumerate(stories(8, start=50, shuffled=True))
    ]
    potka("corpus add drafts --lang=en --parser=lexical", write_jsonl("b.jsonl", drafts))
    potka("evaluate drafts --model=editor")
    potka("report editor --on=drafts")

    # The stored evaluation gained its baselines, and the page has the database's own figures.
    figures = potka.sql("SELECT * FROM evaluations WHERE subset = 'all' AND system = 'no links'")
    worst = potka.value("SELECT id FROM scores WHERE corpus = 'drafts' ORDER BY score, id LIMIT 1")
    for seen in look_at(Path("report.html").read_text(encoding="utf-8"), tmp_path):
        assert_sound(seen)
        assert f"{figures[0]['low']:.1f} to {figures[0]['high']:.1f}" in seen["text"]
        assert (
            re.search(r"\d\"'>", seen["text"])[0] == worst[:4] and f"Then {MARKUP}" in seen["text"]
        )
        assert len(having(seen, "interval", "measures")) > 3
        assert len(having(seen, "document")) == 6 and "Train it again" in seen["text"]
        assert len({cell["background"] for cell in having(seen, "role", "weakest")}) == 4
        assert all(bar["width"] > 0 for bar in having(seen, "filled", "scores"))
        assert having(seen, "up", "weights") and having(seen, "down", "weights")


def test_a_generators_page_in_a_browser(potka, tmp_path):
    with write_levels(Path("plain.csv"), 24).open() as plain, Path("odd.csv").open("w") as odd:
        _, *rows = csv.reader(plain)
        csv.writer(odd).writerows(
            [
                ["id", "time", COLUMN, "sky", "text"],
                *(
                    [id + MARKUP, time, x, time + MARKUP, f"{text} {COLUMN}"]
                    for id, time, x, text in rows
                ),
            ]
        )
    potka("dataset add river odd.csv")
    potka("induce river --name=writer")
    potka("evaluate river --folds=2")
    potka("generate river --model=writer")
    page = potka("report writer --stored -o -").out
    held_out = potka.column("SELECT outcome ->> 'text' FROM outcomes")
    for seen in look_at(page, tmp_path):
        assert_sound(seen)
        assert f"day-23{MARKUP}" in seen["text"] and COLUMN in seen["text"]
        assert any(text in seen["text"] for text in held_out if text)
        assert len(having(seen, "generated")) == len(having(seen, "reference")) == 10
        for section in ("texts", "clusters", "dendrogram"):
            assert max(path["width"] for path in having(seen, "path", section)) > 30
        assert len(having(seen, "tr", "rules")) > 3 and having(seen, "interval", "measures")


def test_it_runs_what_it_lacks_and_only_once(potka):
    classic_ranker(potka)
    potka("evaluate good --model=editor")
    jobs = "SELECT title FROM jobs ORDER BY job"
    before = potka.column(jobs)
    # Figures on its own training documents would flatter it.
    assert "It has not been measured" in potka("report editor --stored -o -").out
    assert potka.column(jobs) == before

    page = potka("report editor -o -").out
    assert "5 folds" in page and "took it for good text" in page
    assert len(after := potka.column(jobs)) == len(before) + 2
    assert potka("report editor -o -").out == page and potka.column(jobs) == after


def test_what_cannot_be_measured_still_has_a_page(potka):
    classic_ranker(potka, documents=6)
    assert "cannot be measured" in potka("report editor").err
    potka("model export editor editor.potka")
    potka("model import editor.potka --name=copy")
    page = potka("report copy -o -").out
    assert "another database" in page and "--on CORPUS" in page and "transitions" in page
    assert "no folder" in potka("report editor -o missing/report.html", code=2).err
    assert "no corpus" in potka("report editor --on=nothing", code=2).err
