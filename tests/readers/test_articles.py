"""The same article has the same running text in every format, in files and in the database."""

import gzip
from pathlib import Path

import pytest

import potka as api
from potka.services.errors import InputError
from potka.services.parsing import parsers
from potka.services.parsing.documents import parse_documents
from potka.services.parsing.parse import RUNNING_TEXT
from potka.services.parsing.spans import spans
from potka.services.readers.files import data_files

from ..made_up import stories, write_jsonl
from .articles import BODY, FORMATS, as_html, as_markdown, dressed, save


def parsed(path):
    return parse_documents(parsers.resolve("lexical", "en"), [api.read(path)])[0]


def running(path):
    return [(s.kind, s.text) for s in parsed(path).parse if s.kind in RUNNING_TEXT]


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize(
    "article",
    [BODY, dressed(BODY), dressed(BODY, headline=None), dressed(BODY, byline=None, date=None)],
    ids=["bare", "dressed", "no headline", "no byline"],
)
def test_the_running_sentences_are_the_same(form, article):
    expected = running(save([block for block in BODY if block[0] != "heading"], "bare.txt"))
    assert len(expected) == 13
    assert running(save(article, f"article.{form}")) == expected


@pytest.mark.parametrize("form", FORMATS)
def test_the_blocks_are_the_same(form):
    article = dressed(BODY)
    text, parse, blocks = parsed(save(article, f"article.{form}"))
    found = [(kind, text[start:end].removeprefix("- ")) for kind, start, end in blocks]
    assert [block for block in found if block[0] not in ("navigation", "front matter")] == article
    for sentence, (start, end) in zip(parse, spans(text, parse), strict=True):
        block = blocks[sentence.block - 1]
        assert block.kind == sentence.kind and block.start <= start < end <= block.end


def test_a_folder_of_documents(documents, dataset, write, notes):
    write("in/a.txt", "It rains.")
    write("in/a.markdown.gz", as_markdown(BODY))
    write("in/b.htm", as_html(BODY))
    write("in/b_files/advert.html", "<p>Buy it.")
    write("in/README.md", "These are the texts.")
    write("in/old.doc", b"\xd0\xcf\x11\xe0")
    assert [document.id for document in documents("in")] == ["a.markdown", "a", "b.htm"]
    assert "other formats: 'old.doc'" in notes[0] and "'README.md', 'advert.html'" in notes[1]
    assert [path.name for path in data_files(Path("in"), markup=True)] == [
        *("a.markdown.gz", "a.txt", "b.htm")
    ]
    assert data_files(Path("in")) == [Path("in/a.txt")]
    assert documents("in/README.md")[0].text == "These are the texts."
    write("in/data.csv", "id,speed\nx,12\n")
    assert [series.id for series in dataset(Path("in"))] == ["x"]


def test_a_format_can_be_named(documents, write):
    assert documents(write("a.txt", "<p>It &amp; I."), input_format="html")[0].text == "It & I."
    assert documents(write("a.md", "*It* rains."), input_format="txt")[0].text == "*It* rains."
    assert documents("a.md", input_format="html")[0].text == "It rains."


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.doc", b"\xd0\xcf\x11\xe0", r"\.doc files cannot be read. Save it as \.docx"),
        ("a.html", b"<script>write()</script>", "has no text"),
        ("a.html.gz", gzip.compress(b" " * 20_000_001, 1), "larger than 20,000,000 bytes"),
        ("a.html", b"Word." * 200_001, "longer than 1,000,000 characters"),
        ("a.html", b"<p>" * 200_001, "more than 200,000 tags"),
        ("a.html", b"<div>" * 5001, "more than 5,000 deep"),
        ("a.md", "Kiša.".encode("cp1250"), "--encoding"),
        ("a.jsonl", b'"One."\n"Two."\n', "several documents"),
    ],
    ids=range(8),
)
def test_a_refusal_names_the_file_and_the_cause(name, content, message):
    Path(name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        api.read(name)


def test_files_are_stored_with_their_blocks(potka):
    paths = [save(dressed(BODY), f"article.{form}") for form in FORMATS]
    potka("corpus add news --lang=en --parser=lexical", *paths)
    assert "5 there already" in potka("corpus add news", *paths).err
    potka("parse news")
    for path, id in zip(paths, ["article", *map(str, paths[1:])], strict=True):
        text, parse, blocks = parsed(path)
        stored = potka.sql(f"SELECT kind, text FROM blocks WHERE id = '{id}' ORDER BY block")
        assert stored == [{"kind": kind, "text": text[start:end]} for kind, start, end in blocks]
        numbers = potka.column(f"SELECT block FROM sentences WHERE id = '{id}' ORDER BY sentence")
        assert numbers == [sentence.block for sentence in parse]


def test_a_schedule_collects_documents_and_no_readme(potka, write):
    write("in/README.md", "These are the texts.")
    save(BODY, "in/a.docx")
    potka("corpus add news --lang=en --parser=lexical", write_jsonl("old.jsonl", stories(30, 0)))
    potka("train news --name=m --preset=classic")
    potka("schedule add m --cron='0 3 1 1 *' --folder=in")
    potka("schedule run m")
    assert potka.column("SELECT id FROM documents WHERE id LIKE '%.%'") == ["a.docx"]
