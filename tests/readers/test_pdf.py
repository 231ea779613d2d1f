"""PDFs, drawn line by line. The texts are model-written."""

import pytest

import potka
from potka.services.errors import InputError
from potka.services.readers import limits

from .articles import pdf_bytes

PICTURE = "q 595 0 0 842 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 80> EI Q"
FULL = "The harbour office said on Saturday that the"


def column(*lines, x=72, y=700, size=11):
    return [(x, y - 14 * at, size, line) for at, line in enumerate(lines)]


@pytest.fixture
def blocks(write):
    def blocks(*pages, language=None):
        document = potka.read(write("a.pdf", pdf_bytes(pages)), language=language)
        return [(kind, document.text[start:end]) for kind, start, end in document.blocks]

    return blocks


def test_a_sentence_goes_on_past_a_column_a_footnote_and_a_page(blocks):
    first = [
        *column(FULL, "ferries would not sail before Monday, and the"),
        *column("Islands Council agreed with what the office of", x=320),
        *column("1 It meets on Fridays.", y=90, size=8),
        *column("Page 1 of 2", y=40),
    ]
    assert blocks(first, [*column("Split had said."), *column("Page 2 of 2", y=40)]) == [
        (
            "paragraph",
            f"{FULL} ferries would not sail before Monday, and the Islands Council agreed with "
            "what the office of Split had said.",
        ),
        ("footnote", "1 It meets on Fridays."),
    ]


def test_a_footnote_in_the_type_of_the_body(blocks):
    first = [*column(FULL), (72, 104, 7, "1"), (80, 100, 11, "It opens at nine.")]
    assert blocks(first, column("gale would last.")) == [
        ("paragraph", f"{FULL} gale would last."),
        ("footnote", "1 It opens at nine."),
    ]


def test_a_paragraph_that_ends_at_the_top_of_a_page_is_no_running_head(blocks):
    full = column(*[FULL] * 9, y=770)
    ending = [*column("gale ends in 2027.", y=770), *column("It is cold.", y=700)]
    found = blocks(full, ending, full, ending)
    assert [text for _, text in found] == [
        f"{FULL} " * 9 + "gale ends in 2027.",
        "It is cold.",
    ] * 2


def test_paragraphs_with_no_space_between_them(blocks):
    page = column(FULL, "gale would last.", "What happens next", FULL, "Sunday ferry would sail.")
    assert [text for _, text in blocks(page)] == [
        f"{FULL} gale would last.",
        "What happens next",
        f"{FULL} Sunday ferry would sail.",
    ]


def test_a_table_and_the_call_of_a_footnote(blocks):
    cells = [*column("Weekday", "Friday", y=650), *column("Knots", "60", x=200, y=650)]
    page = [*column("It blew."), (110, 704, 7, "12"), *sorted(cells, key=lambda cell: -cell[1])]
    assert blocks(page) == [("paragraph", "It blew."), ("table", "Weekday Knots\nFriday 60")]


@pytest.mark.parametrize(
    ("lines", "language", "expected"),
    [
        (["The harbour is a har-", "bour."], None, "The harbour is a harbour."),
        (["It is NATO-", "led --", "or led."], "en", "It is NATO-led -- or led."),
        (["It is a wind-", "swept quay."], None, "It is a wind-swept quay."),
        (
            ["The har-", "bour is a well-", "sheltered one."],
            "en",
            "The harbour is a well-sheltered one.",
        ),
        (["The ter-", "minal is pro-", "European."], "en", "The terminal is pro-European."),
        (
            ["The ter-", "minal may re-", "open, or re-open."],
            "en",
            "The terminal may re-open, or re-open.",
        ),
    ],
)
def test_broken_words_are_mended(blocks, lines, language, expected):
    assert blocks(column(*lines), language=language) == [("paragraph", expected)]


def test_a_page_on_its_side_with_a_watermark(blocks):
    lines = "BT /F 11 Tf 0 1 -1 0 100 72 Tm (The gale blew for three) Tj 0 -14 Td (days.) Tj ET"
    mark = "BT /F 60 Tf 1 1 -1 1 200 200 Tm (DRAFT) Tj ET"
    assert blocks(f"{mark} {lines}") == [("paragraph", "The gale blew for three days.")]


def test_a_scanned_page_among_others_is_named(blocks):
    with pytest.warns(UserWarning, match="1 page with a picture and no text layer, from page 2"):
        assert blocks(column("It blew."), PICTURE) == [("paragraph", "It blew.")]


ENCRYPTED = f"/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'1' * 64}>/U<{'2' * 64}>>>"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (pdf_bytes([PICTURE]), "is a scan"),
        (pdf_bytes([f"{PICTURE} BT /F 8 Tf 9 9 Td (Scanned on Friday) Tj ET"]), "is a scan"),
        (pdf_bytes([column("It blew.")], ENCRYPTED), "is encrypted"),
        (pdf_bytes([column("It blew.")])[:300], "is damaged"),
        (b"", "is damaged"),
        (pdf_bytes([""] * (limits.PDF_PAGES + 1)), "has more than 1,000 pages"),
    ],
    ids=range(6),
)
def test_a_refusal_names_the_cause(write, content, message):
    with pytest.raises(InputError, match=f"a.pdf: {message}"):
        potka.read(write("a.pdf", content))
