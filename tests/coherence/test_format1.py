"""A ranker that Potka 0.1 exported, from five packaged articles, with the scores that it gave."""

import json
import lzma
from pathlib import Path

import pytest

import potka
from potka.services.parsing import checksums

FOLDER = Path(__file__).with_name("format1")


@pytest.fixture
def stored(tmp_path):
    path = tmp_path / "editor.potka"
    path.write_bytes(lzma.decompress((FOLDER / "editor.potka.xz").read_bytes()))
    return potka.load(path)


def test_it_gives_the_same_scores_and_links(stored, examples):
    rows = map(json.loads, (examples / "vijesti.jsonl").read_text(encoding="utf-8").splitlines())
    texts = {row["id"]: row["text"] for row in rows}
    for id, then in json.loads((FOLDER / "scores.json").read_text(encoding="utf-8")).items():
        [now] = stored.score([texts[id]])
        assert now.score == pytest.approx(then["score"], abs=1e-5)
        assert now.links == pytest.approx(then["links"], abs=1e-5)


def test_asked_to_check_it_says_to_train_again(stored):
    with pytest.raises(potka.InputError, match="Train it again"):
        stored.check("Trajekt je ostao u luci. Luku je zatvorila bura.")


def test_it_splits_sentences_as_this_release_does(stored):
    [scored] = stored.score(["More ima 19 °C. Bura nosi 90 km/h. Trajekt ostaje u luci."])
    assert len(scored.links) == 2


def test_it_still_scores_after_its_parsers_libraries_are_upgraded(
    stored, tmp_path, monkeypatch, caplog
):
    texts = ["Trajekt je ostao u luci. Luku je zatvorila bura."]
    before = stored.score(texts)
    monkeypatch.setattr(checksums, "version", lambda name: "99.0")
    assert potka.load(tmp_path / "editor.potka").score(texts) == before
    assert "other versions of sentencex" in caplog.text
