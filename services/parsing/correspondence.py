"""Recognise the header, greeting, signature and quoted mail of a letter or an e-mail."""

from collections.abc import Sequence

import regex

from .layout import Line, ends_sentence
from .parse import BlockKind

GREETING_WORDS = 5
"""The most words in a greeting or a closing."""
SIGNATURE_WORDS = 10
"""The most words in a line of a signature."""

_FIELD = regex.compile(r"(\p{Lu}[\p{L}-]*): ")
_SENDER = "From"
_SIGNATURE_MARK = "--"
_QUOTATION_MARK = ">"


def letter_kinds(paragraphs: Sequence[list[Line]]) -> dict[int, BlockKind]:
    """The kind of each paragraph that is not the letter's body, by its starting offset.

    The result is empty for a text that opens with neither a header nor a greeting.
    """
    kinds: dict[int, BlockKind] = {}
    rest = list(paragraphs)
    if len(rest) > 1 and _is_header(rest[0]):
        kinds[rest.pop(0)[0].start] = "front matter"
    if len(rest) > 1 and len(rest[0]) == 1 and _is_salutation(rest[0][0]):
        kinds[rest.pop(0)[0].start] = "heading"
    if not kinds:
        return kinds
    is_signed = False
    for lines in rest[1:]:
        is_short = all(len(line.text.split()) <= SIGNATURE_WORDS for line in lines)
        goes_on = is_signed and not ends_sentence(lines[-1].text)
        begins = _is_salutation(lines[0]) or lines[0].text == _SIGNATURE_MARK
        is_signed = is_short and (begins or goes_on)
        if is_signed:
            kinds[lines[0].start] = "byline"
    return kinds | {lines[0].start: "navigation" for lines in rest if _is_quoted(lines)}


def _is_header(lines: list[Line]) -> bool:
    fields = [found[1] for line in lines if (found := _FIELD.match(line.text))]
    return _SENDER in fields and len(fields) > 1 and bool(_FIELD.match(lines[0].text))


def _is_salutation(line: Line) -> bool:
    """Whether this is a line such as "Dear Ana," or "Best regards,"."""
    text = line.text
    return text[0].isupper() and text.endswith(",") and len(text.split()) <= GREETING_WORDS


def _is_quoted(lines: list[Line]) -> bool:
    """Whether this is quoted mail, perhaps under a line such as "On Monday, Ana wrote:"."""
    quoted = lines[1:] if len(lines) > 1 and lines[0].text.endswith(":") else lines
    return all(line.text.startswith(_QUOTATION_MARK) for line in quoted)
