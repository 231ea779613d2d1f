"""Generators that Potka 0.1 exported, from the packaged example, with the texts that they wrote."""

import json
import lzma
from pathlib import Path

import pytest

from potka.services.models import modelfile

from .test_corpora import read

FOLDER = Path(__file__).with_name("format1")


def stored(kind):
    return lzma.decompress((FOLDER / f"{kind}.potka.xz").read_bytes())


@pytest.fixture
def series(examples):
    return read(examples / "vrijeme-podaci.csv", examples / "vrijeme-prognoze.csv")[:12]


@pytest.mark.parametrize("kind", ["classic", "template"])
def test_it_writes_the_same_texts(kind, series):
    _, generator = modelfile.read(stored(kind))
    expected = json.loads((FOLDER / "texts.json").read_text(encoding="utf-8"))[kind]
    assert [draft.text for draft in generator.apply(series)] == expected


def test_a_full_generator_writes_true_prose_and_prints_its_rulebook(series):
    _, generator = modelfile.read(stored("full"))
    drafts = generator.apply(series)
    statuses = [draft.status for draft in drafts]
    assert {*statuses} <= {"ok", "incomplete"} and statuses.count("ok") > len(drafts) / 2
    for one, draft in zip(series, drafts, strict=True):
        assert not generator.contradictions_in(one, draft.text)
    assert "[[sentences]]" in generator.rulebook()
