"""An article gets the same score and findings however it was saved."""

import pytest

import potka
from potka.services import api
from potka.services.parsing import parsers

from ..readers.articles import FORMATS, dressed, save
from .texts import lines


@pytest.mark.parametrize("suffix", FORMATS)
def test_the_format_and_the_headline_change_nothing(full, unseen, tmp_path, suffix):
    ranker = api.Ranker(full, parsers.resolve("lexical", "hr"))
    for text in unseen[:3]:
        sentences = [*lines(text), lines(text)[1]]
        paragraphs = [" ".join(sentences[at : at + 2]) for at in range(0, len(sentences), 2)]
        body, plain = [("paragraph", one) for one in paragraphs], "\n\n".join(paragraphs)
        front = ("Nova odluka u gradu", "Piše: Uredništvo Vijesti", "9. siječnja 2027.")
        expected = [(found.kind, plain[found.start : found.end]) for found in ranker.check(plain)]
        assert ("repeats", sentences[1]) in expected
        for article in (body, dressed(body, *front, "Pogled na luku. Foto: Lučka uprava")):
            document = potka.read(save(article, tmp_path / f"a.{suffix}"), language="hr")
            bare, saved = ranker.score([plain, document])
            assert saved.score == pytest.approx(bare.score)
            found = ranker.check(document)
            assert [(f.kind, document.text[f.start : f.end]) for f in found] == expected
