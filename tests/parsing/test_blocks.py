"""Blocks in plain text. The texts here are model-written."""

import textwrap
from itertools import groupby

import pytest
from hypothesis import given
from hypothesis import strategies as st

from potka.services.parsing import parsers
from potka.services.parsing.documents import parse_documents
from potka.services.parsing.line_kinds import line_classifier
from potka.services.parsing.parse import RUNNING_TEXT, Block
from potka.services.parsing.spans import spans
from potka.services.readers.items import Document

BODY = (
    "The harbour stayed closed for a third day, and nobody could say when it would open. "
    "The ferries waited at their moorings while the wind blew down from the mountains."
)


def parsed(text, language="en", by_line=False, blocks=()):
    spec = parsers.resolve("lexical", language, None, by_line)
    return parse_documents(spec, [Document("a", text, blocks=blocks)])[0]


def kinds(text, language="en", **options):
    return [block.kind for block in parsed(text, language, **options).blocks]


@pytest.mark.parametrize("width", [60, 1000])
@pytest.mark.parametrize(("above", "below"), [("\n\n", "\n\n"), ("\n", "\n\n"), ("\n", "\n")])
def test_an_article_however_its_lines_are_broken(above, below, width):
    head = ["Harbour closed as the gale enters its third day", "By Desk Reporter", "9 January 2027"]
    body = textwrap.fill(f"{BODY} So did we.", width)
    rest = [body, "What happens next", body, "The quay. Photograph: Harbour Office", body]
    text, parse, blocks = parsed(below.join([above.join(head), *rest]))
    assert [text[start:end] for _, start, end in blocks] == [*head, *rest]
    assert [block.kind for block in blocks] == [
        *("heading", "byline", "date", "paragraph", "heading", "paragraph", "caption", "paragraph")
    ]
    assert [sentence.block for sentence in parse] == [1, 2, 3, 4, 4, 4, 5, 6, 6, 6, 7, 7, 8, 8, 8]


@pytest.mark.parametrize(
    ("language", "line", "kind"),
    [
        ("en", "By Desk Reporter and Night Editor, transport correspondents", "byline"),
        ("en", "By Desk Reporter.", "byline"),
        ("hr", "Piše: Redakcija", "byline"),
        ("en", "Published Saturday, Jan. 9, 2027 at 10:15 a.m. GMT", "date"),
        ("en", "2027-01-09", "date"),
        ("hr", "Zagreb, 9. siječnja 2027.", "date"),
        ("en", "Figure 2. The harbour at dawn.", "caption"),
        ("en", "The harbour at dawn (Photo: Harbour Office)", "caption"),
        ("en", "The harbour at dawn. Photo by Harbour Office.", "caption"),
        ("en", "The harbour at dawn. (AP Photo/Desk Reporter)", "caption"),
        ("en", "The harbour at dawn. © Harbour Office", "caption"),
        ("hr", "Foto: Lučka uprava", "caption"),
        ("en", "[1] The office counts in knots.", "footnote"),
        ("en", "https://example.org/harbour", "navigation"),
        ("en", "Source: Harbour Office", "caption"),
        ("en", "© 2027 Harbour Office", "caption"),
        ("en", "Desk Reporter", "byline"),
        ("en", "It will open on Monday. (Source: Harbour Office)", "paragraph"),
        ("en", "It will open on Monday. © 2027 Harbour Office", "paragraph"),
        ("hr", "Luka se otvara u ponedjeljak. Izvor: Lučka uprava", "paragraph"),
        ("en", "By New Year the harbour had opened.", "paragraph"),
        ("en", "By Tuesday.", "paragraph"),
        ("en", "It opened on 9 January 2027.", "paragraph"),
        ("en", "Sold on 9 May.", "paragraph"),
        ("en", "“9 January 2027.”", "paragraph"),
        ("en", "Figure 2 shows the harbour at dawn.", "paragraph"),
        ("en", "She showed us one photo: Split at dawn.", "paragraph"),
    ],
)
def test_a_line_that_its_words_give_away(language, line, kind):
    assert kinds(f"{BODY}\n\n{line}", language) == ["paragraph", kind]


def test_a_language_with_no_labels_has_its_months():
    assert line_classifier("pl").kind("Sobota, 9 stycznia 2027") == "date"


@pytest.mark.parametrize(
    ("opening", "expected"),
    [
        ("Is the harbour safe?", ["heading"]),
        ("Harbour closed!\n\nBy Desk Reporter", ["heading", "byline"]),
        ("Harbour closed\n\nDesk Reporter", ["heading", "byline"]),
        ("Is it safe?\n\nDesk Reporter", ["heading", "byline"]),
        ("Day Knots\n------ -----\nFriday 60", ["table"]),
        ("iPhone sales fall\n\nBy Desk Reporter", ["heading", "byline"]),
        ("News\n\nTravel\n\nGale\n\nIt blows\n\n9 May 2027", [*["heading"] * 4, "date"]),
        ("‘We are stuck,’ say islanders", ["heading"]),
        ("What to do\n\n1. Wait\n\n2. Ring", ["heading", "list item", "list item"]),
        ("Take these:\n- a coat\n- a book", ["paragraph", "list item", "list item"]),
    ],
)
def test_openings(opening, expected):
    assert kinds(f"{opening}\n\n{BODY}") == [*expected, "paragraph"]


@pytest.mark.parametrize(
    "text",
    [
        "The harbour is closed",
        "9 January 2027",
        f"{BODY}\n\nThe mayor said",
        f"{BODY}\n\nThe mayor said that he would open the\n\n{BODY}",
        "the harbour closed\n\nthe ferries waited . nobody came .",
        f"“Is it open?”\n\n“Not yet”\n\n— Then we wait\n\n{BODY}",
        f"{BODY}\n\n“Not yet”\n\n{BODY}",
        f"The wind is up\n\nThe sea is high\n\nThe boats are in\n\nThe gulls go by\n\n{BODY}",
        f"The sign said:\n\nNo ferries today\n\n{BODY}",
        "The harbour stayed closed for a third\n\nday, and nobody could say why.",
        "The harbour was closed by the authorities until\n9 January 2027.",
        *(f"It was closed.{mark}\n\n{BODY}" for mark in ("[1]", "¹", "12", " 🌧")),
        "Nobody came\n\nNothing moved",
    ],
)
def test_running_text_is_not_lost(text):
    assert set(kinds(text)) <= RUNNING_TEXT


def test_only_the_body_of_an_email_is_running_text():
    header = "From: Desk <desk@example.org>\nDate: Sat, 9 Jan 2027\nSubject: The harbour"
    closing = ["Best regards,\nDesk", "-- \nDesk Reporter | Harbour Office"]
    rest = ["P.S. Bring a coat.", "On Friday, you wrote:\n> Is it open? I have not\n> heard."]
    assert kinds("\n\n".join([header, "Dear all,", textwrap.fill(BODY, 70), *closing, *rest])) == [
        *("front matter", "heading", "paragraph", "byline", "byline", "paragraph", "navigation")
    ]


def test_a_sentence_that_crosses_a_line_break_keeps_its_paragraph_whole():
    text = f"{BODY} They asked Dr.\nKos about it.\n{BODY}"
    _, parse, blocks = parsed(text)
    assert parse[2].text == "They asked Dr. Kos about it."
    assert [text[start:end] for _, start, end in blocks] == [text[: -len(BODY) - 1], BODY]


def test_with_a_sentence_per_line_every_line_is_running_text():
    _, parse, _ = parsed(f"Harbour closed\nBy Desk Reporter\n\n{BODY}", by_line=True)
    assert [(s.block, s.kind) for s in parse] == [(1, "paragraph")] * 2 + [(2, "paragraph")]


def test_markup_outweighs_layout_and_a_sentence_per_line():
    text = f"{BODY}\n\nBy Desk Reporter\n\n{BODY}"
    marked = [Block("code", 0, len(BODY)), Block("paragraph", len(BODY) + 2, len(text))]
    _, parse, _ = parsed(text, by_line=True, blocks=tuple(marked))
    assert [s.kind for s in parse] == ["code", "code", "byline", "paragraph", "paragraph"]


LINES = ["", " ", "Closed", "By Desk Reporter", "9 May 2027", "- a", "1. B", "well-", "Dr.", BODY]


@given(st.lists(st.sampled_from(LINES) | st.text(max_size=6), max_size=12), st.booleans())
def test_blocks_hold_every_sentence_and_nothing_else(lines, by_line):
    text, parse, blocks = parsed("\n".join(lines), by_line=by_line)
    found = [
        (number, "".join(sentence.text for sentence in own).replace(" ", ""))
        for number, own in groupby(parse, lambda sentence: sentence.block)
    ]
    alone = [parsed(text[start:end], by_line=True).parse for _, start, end in blocks]
    expected = ["".join(sentence.text for sentence in own).replace(" ", "") for own in alone]
    assert found == list(enumerate(expected, 1))


def test_stanza_gives_blocks(stanza_models):
    spec = parsers.resolve("stanza", "hr", str(stanza_models))
    text = "Bura zatvorila luku\nPiše: Redakcija\n\nTrajekt je jutros ostao u luci. Puše bura."
    [(_, parse, blocks)] = parse_documents(spec, [Document("a", text)])
    assert [block.kind for block in blocks] == ["heading", "byline", "paragraph"]
    for sentence, (start, end) in zip(parse, spans(text, parse), strict=True):
        block = blocks[sentence.block - 1]
        assert block.kind == sentence.kind and block.start <= start < end <= block.end
