import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from potka.services.parsing.layout import (
    MAX_CHUNK_CHARACTERS,
    MAX_SENTENCE_TOKENS,
    chunks,
    passages,
    sentence_slices,
)

BODY = "The harbour stayed closed for a third day, and nobody could say when it would open."
WORDS = [
    "a",
    "Split",
    "IT",
    "20.",
    "ended.",
    "well-known",
    "north-westerly",
    "-",
    "said:",
    "x" * 50,
]


@given(st.lists(st.sampled_from(WORDS), min_size=1, max_size=80), st.integers(10, 100))
def test_wrapped_text_is_the_clean_text(words, width):
    clean = " ".join(words)
    wrapped = textwrap.fill(clean, width, break_long_words=False)
    assert passages(wrapped.replace("\n", " \r\n"), False) == [clean]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("one\n \t\ntwo", ["one", "two"]),
        (f"Harbour closed\n{BODY}", ["Harbour closed", BODY]),
        (f"Harbour closed\nBy a reporter\n{BODY}", ["Harbour closed", "By a reporter", BODY]),
        (f"{BODY}\nWhat next\n{BODY}", [BODY, "What next", BODY]),
        (f"Today\n{BODY.lower()}", [f"Today {BODY.lower()}"]),
        (f"{BODY[:-1]}\nin\nSplit.", [f"{BODY[:-1]} in Split."]),
        ("\ufeffku\u00adc\u0301a\u00a0 i\x00\tvrt", ["kuća i vrt"]),
    ],
)
def test_passages(text, expected):
    assert passages(text, False) == expected


def test_sentence_per_line():
    assert passages("a\n\n b  c\rd", True) == ["a", "b c", "d"]


def test_a_long_paragraph_is_cut_between_sentences():
    cut = list(chunks("Dr. Kos closed the harbour. " * 200, False))
    assert len(cut) == 3
    assert all(part.endswith("harbour.") and len(part) <= MAX_CHUNK_CHARACTERS for part in cut)


@given(st.lists(st.tuples(st.integers(0, 600), st.sampled_from(",;:a")), max_size=5))
def test_pieces_are_bounded_and_cover_the_sentence(runs):
    forms = ["a"] + [form for length, mark in runs for form in ["a"] * length + [mark]]
    parts = [forms[piece] for piece in sentence_slices(forms)]
    assert [form for part in parts for form in part] == forms
    assert all(0 < len(part) <= MAX_SENTENCE_TOKENS for part in parts)


def test_the_strongest_pause_is_preferred():
    forms = ["a"] * 99 + [";"] + ["a"] * 99 + [","] + ["a"] * 100
    assert list(sentence_slices(forms)) == [slice(0, 100), slice(100, 300)]


def test_lines_that_count_from_one_are_a_list():
    items = ["1. Engineers will survey the piers in March", "2. A footbridge will open in summer"]
    assert passages("\n".join(items), False) == items
    assert (
        len(
            passages("Most će se otvoriti u subotu\n2. ožujka, a cesta u utorak\n5. ožujka.", False)
        )
        == 1
    )
