import csv
import json
import struct
from itertools import groupby
from pathlib import Path

import pytest

import potka as api

from ..deployment import Deployment


def champions(potka):
    return [row["version"] for row in potka.rows("model list") if row["champion"]]


def test_promote_rollback_and_remove(news):
    for seed in range(3):
        news(f"train news --name=m --preset=classic --seed={seed}")
    assert champions(news) == [3]
    news("model rollback m")
    news("model rollback m")
    assert champions(news) == [1]
    assert "replaced no version" in news("model rollback m", code=2).err
    news("model promote m@3")
    assert "champion" in news("model remove m@3", code=2).err
    news("model remove m@2")
    assert news.rows("train news --name=m --preset=classic --seed=9")[-1]["version"] == 4
    assert "potka model remove m" in news("corpus remove news", code=2).err
    news("model remove m")
    news("corpus remove news")


def test_show_gives_inputs_settings_and_scores(news):
    news("train news --name=m --preset=classic --seed=7")
    news("evaluate drafts --model=m")
    (shown,) = news.rows("model show m@1")
    facts = [shown[name] for name in ("trained_on", "items", "seed", "parser", "potka")]
    assert facts == ["news", 48, 7, "lexical", api.__version__]
    assert shown["scores"][0]["measure"] == "shuffle"


def test_current_scores_never_mix_versions(news):
    for seed in (1, 2):
        news(f"train news --name=m --preset=classic --seed={seed}")
        assert news.column("SELECT DISTINCT version FROM current_scores") == [1] * (seed - 1)
        news("rank drafts --model=m")
    assert news.column("SELECT version FROM current_scores") == [2] * 12
    news("model rollback m")
    assert news.column("SELECT version FROM current_scores") == [1] * 12


def test_models_are_the_same_in_a_new_database_and_in_process(news, weather, examples):
    news("train news --name=editor")
    weather("induce weather --name=writer")
    scores = news.rows("rank drafts --model=editor")
    texts = weather.rows("generate tomorrow --model=writer")
    for name in ("editor", "writer"):
        news(f"model export {name} {name}.potka")

    with Deployment.private(POTKA_CONCURRENCY=1) as other:
        other("model import editor.potka")
        other("model import writer.potka")
        other("corpus add drafts --lang=hr --parser=lexical", examples / "sazeci.jsonl")
        other("dataset add tomorrow", examples / "vrijeme-sutra.csv")
        assert other.rows("rank drafts --model=editor") == scores
        assert other.rows("generate tomorrow --model=writer") == texts
        backwards = (examples / "vijesti.jsonl").read_text().splitlines(keepends=True)[::-1]
        Path("backwards.jsonl").write_text("".join(backwards))
        other("corpus add news backwards.jsonl --lang=hr --parser=lexical")
        other("train news --name=again")
        other("model export again again.potka")
    assert Path("again.potka").read_bytes() == Path("editor.potka").read_bytes()

    drafts = list(map(json.loads, (examples / "sazeci.jsonl").read_text().splitlines()))
    in_process = api.load("editor.potka").score(draft["text"] for draft in drafts)
    assert {d["id"]: s.score for d, s in zip(drafts, in_process, strict=True)} == {
        row["id"]: row["score"] for row in scores
    }
    writer = api.load("writer.potka")
    table = csv.DictReader((examples / "vrijeme-sutra.csv").read_text().splitlines())
    days = [list(rows) for _, rows in groupby(table, lambda row: row["id"])]
    assert [writer.generate(day).text for day in days] == [row["text"] for row in texts]
    assert writer.check(days[0], texts[0]["text"]) == []
    assert writer.check(days[0], texts[2]["text"])


def newer(content):
    (length,) = struct.unpack_from("<Q", content)
    return content[: 8 + length].replace(b'"potka":"2 ', b'"potka":"9 ') + content[8 + length :]


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda content: content[:-100], "damaged"),
        (lambda content: content[:-1] + bytes([content[-1] ^ 1]), "damaged"),
        (lambda content: b"", "damaged"),
        (lambda content: b"\x80\x04 a pickle", "not a Potka model"),
        (newer, "Upgrade Potka"),
    ],
)
def test_a_damaged_or_newer_file_is_refused(news, spoil, said):
    news("train news --name=m --preset=classic")
    news("model export m m.potka")
    Path("bad.potka").write_bytes(spoil(Path("m.potka").read_bytes()))
    assert said in news("model import bad.potka", code=2).err
    assert len(news.rows("model list")) == 1
