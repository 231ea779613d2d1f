import csv
import tomllib
from pathlib import Path

import pytest

import potka as api

from ..made_up import write_levels

FLOOD = """
[replace]
"stands at" = "is at"

[[sentences]]
text = "Flood warning."
when = "max(level) > 300"
required = true
"""


@pytest.fixture
def river(potka):
    potka("dataset add river", write_levels("river.csv", 40))
    potka("dataset add today", write_levels("today.csv", 8, start=900, texts=False))
    Path("house.toml").write_text(FLOOD, encoding="utf-8-sig", newline="\r\n")
    return potka


def follows_the_rules(potka, model="bulletin"):
    drafts = potka.rows(f"generate today --model={model}")
    peaks = potka.column("""
        SELECT max(number) FROM observations WHERE dataset = 'today' GROUP BY id ORDER BY id
    """)
    return all(
        draft["text"].startswith("The river is at")
        and draft["text"].endswith("Flood warning.") == (peak > 300)
        for draft, peak in zip(drafts, peaks, strict=True)
    )


def test_rules_pass_to_later_versions_schedules_and_exports_until_replaced(river):
    said = river("induce river --name=bulletin --rules=house.toml").err
    assert "held-out series: 100% ok" in said and "A draft, for day-" in said
    river("dataset add river", write_levels("more.csv", 10, start=40))
    river("induce river --name=bulletin")
    assert follows_the_rules(river, "bulletin@2")
    assert river.value("""
        SELECT triggers FROM rules WHERE version = 2 AND right_side = 'Flood warning.'
    """).startswith("Required. Only if max(level) > 300")

    river("dataset add river", write_levels("more.csv", 10, start=50))
    river("schedule add bulletin --cron='0 3 1 1 *' --min-new=1")
    river("schedule run bulletin")
    river("model export bulletin@3 third.potka")
    river("model import third.potka")
    assert follows_the_rules(river, "third")
    printed = river("model rules third").out
    assert printed == api.load("third.potka").rules()
    assert tomllib.loads(printed)["replace"] == {"stands at": "is at"}

    Path("none.toml").write_text("# No rules.\n")
    river("induce river --name=bulletin --rules=none.toml")
    assert not follows_the_rules(river)


def test_a_table_with_no_texts_takes_rules_alone(river):
    Path("own.toml").write_text('[[sentences]]\ntext = "At most {max(level)} cm."')
    assert "series with a text" in river("induce today --name=new", code=2).err
    river("induce today --name=new --rules=own.toml")
    drafts = river.rows("generate river --model=new")
    assert {draft["status"] for draft in drafts} == {"ok"}
    assert drafts[0]["text"] == "At most {:g} cm.".format(
        river.value("SELECT max(number) FROM observations WHERE id = 'day-0'")
    )
    river("report new --output=new.html")


def test_a_mistake_is_refused_before_any_job(river):
    Path("house.toml").write_text(FLOOD.replace("max(level)", "max(height)"))
    said = river("induce river --name=bulletin --rules=house.toml", code=2).err
    assert "house.toml, line 7: there is no column 'height'" in said
    assert river.value("SELECT count(*) FROM jobs") == 0


def test_a_version_with_under_half_ok_does_not_replace_the_champion(river):
    river("induce river --name=bulletin")
    Path("house.toml").write_text('ban = ["river"]')
    said = river("induce river --name=bulletin --rules=house.toml").err
    assert "bulletin@2 does not replace bulletin@1" in said and "house rules" in said
    assert river.value("SELECT version FROM models WHERE champion") == 1


def test_check_prints_and_stores_findings_with_their_spans(river):
    river("induce river --name=bulletin")
    texts = {
        "true": "The river stands at 200 cm, rising to 260 cm by evening.",
        "false": "The river stands at 200 cm, falling to 260 cm by evening. Otters abound.",
    }
    with Path("drafts.csv").open("w", newline="") as file:
        levels = {"06:00": 200, "12:00": 230, "18:00": 260}
        rows = [(id, *cells, text) for id, text in texts.items() for cells in levels.items()]
        csv.writer(file).writerows([("id", "time", "level", "text"), *rows])
    river("dataset add drafts drafts.csv")

    found = river.rows("check drafts --model=bulletin")
    assert [(f["id"], f["sentence"], f["kind"]) for f in found] == [
        ("false", 1, "contradicts the data"),
        ("false", 2, "not in the data"),
    ]
    assert [texts["false"][f["start"] : f["end"]] for f in found] == ["falling", "Otters abound"]
    assert river.column("SELECT message FROM findings ORDER BY start") == [
        f["message"] for f in found
    ]
    tasks = river.value("SELECT count(*) FROM tasks")
    assert river.rows("check drafts --model=bulletin --top=1") == found[:1]
    assert "1 of 2 texts have findings" in river("check drafts --model=bulletin").err
    assert river.value("SELECT count(*) FROM tasks") == tasks
    assert "no texts to check" in river("check today --model=bulletin", code=2).err
    river("dataset remove drafts")
    assert not river.owner("SELECT * FROM store.checks")
