"""The page for an author, and the files that it goes to."""

import html
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from potka.services.errors import InputError
from potka.services.models.findings import Finding
from potka.services.parsing import parsers
from potka.services.parsing.documents import parse_documents
from potka.services.parsing.spans import spans
from potka.services.readers.items import Document
from potka.services.report.files import write_folder, write_page
from potka.services.report.marked import MarkedDocument

from .browser import having, look_at

MARKUP = "\"'></style></mark><img src=x onerror=alert(1)><script>alert(1)</script>{{7*7}}"


def marked(text, faulty=(), id="a"):
    [parsed] = parse_documents(parsers.resolve("lexical", "en"), [Document(id, text)])
    findings = [
        Finding(number, *span, "repeats", 0.9, "sentence 1", "This repeats sentence 1.")
        for number, span in enumerate(spans(text, parsed.parse), 1)
        if number in faulty
    ]
    running = (n for n, sentence in enumerate(parsed.parse, 1) if sentence.kind == "paragraph")
    return MarkedDocument(id, parsed, findings, frozenset(running))


def text_of(markup):
    return html.unescape(re.sub("<[^>]*>", "", markup))


pieces = st.sampled_from(
    [
        "The boat left. ",
        "A <b>bold</b> & plain claim! ",
        "\n\n",
        "\n",
        "Harbour news\n\n",
        "- one\n",
    ]
)


@settings(max_examples=50)
@given(text=st.lists(pieces, min_size=1).map("".join), faulty=st.sets(st.integers(1, 6)))
def test_the_page_has_the_whole_text_and_marks_just_the_findings(text, faulty):
    document = marked(text, faulty)
    page = document.html("en", "editor@1")
    blocks = re.findall(r'<(?:p|h2) lang="en".*?</(?:p|h2)>', page, re.DOTALL)
    assert " ".join(map(text_of, blocks)).split() == text.split()
    marks = re.findall("<mark.*?</mark>", page, re.DOTALL)
    assert list(map(text_of, marks)) == [text[f.start : f.end] for f in document.findings]
    targets = set(re.findall('id="(sentence-.*?)"', page))
    assert set(re.findall('href="#(.*?)"', page)) <= targets


def test_in_a_browser_text_stays_text_and_nothing_overflows(tmp_path):
    text = f"Harbour news\n\nThe boat left at dawn. Then {MARKUP} \u202e{'long' * 80}. It sank."
    page = marked(text, faulty=(3, 4), id=MARKUP).html("en", "editor@1")
    for seen in look_at(page, tmp_path):
        assert seen["overflow"] == 0 and seen["fetched"] == 0
        assert not having(seen, "script") and not having(seen, "img")
        assert f"Then {MARKUP}" in seen["text"] and "\u202e" not in seen["text"]
        assert len(having(seen, "mark")) == len(having(seen, "note")) == 2
        assert all(note["width"] > 200 for note in having(seen, "note"))
        assert len(having(seen, "unchecked")) == 1


def test_every_id_gets_a_file_of_its_own_inside_the_folder(tmp_path):
    ids = ["a", "A", "index", "../a", "news/a", "news-a", "", "...", "č" * 500, "č" * 499]
    documents = [marked("The boat left.", id=id) for id in ids]
    for _ in range(2):
        entries = write_folder(tmp_path / "pages", documents, "news", "en", "editor@1")
    written = [path.name for path in tmp_path.rglob("*.html") if path.parent.name == "pages"]
    assert sorted(written) == sorted(["index.html", *(entry.file for entry in entries)])
    assert len({name.casefold() for name in written}) == len(ids) + 1
    assert entries[0].file == "a.html"

    write_page(tmp_path / "pages/other.html", documents[0].html("en", "editor@1"))
    write_folder(tmp_path / "pages", documents[:1], "news", "en", "editor@1")
    left = sorted(path.name for path in (tmp_path / "pages").iterdir())
    assert left == ["a.html", "index.html", "other.html"]


def test_an_authors_own_file_is_never_overwritten(tmp_path):
    source = tmp_path / "a.html"
    source.write_text("<p>The boat left.</p>")
    with pytest.raises(InputError, match="Potka did not write it"):
        write_folder(tmp_path, [marked("The boat left.")], "news", "en", "editor@1")
    assert source.read_text() == "<p>The boat left.</p>"
    with pytest.raises(InputError, match="cannot be written"):
        write_page(source / "page.html", "")
