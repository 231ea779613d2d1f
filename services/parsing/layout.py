"""What line breaks mean, and how long a sentence may be. Every parser of raw text starts here."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

MAX_SENTENCE_TOKENS = 250
"""A dependency parser's memory grows with the square of this."""

MAX_CHUNK_CHARACTERS = 2000
"""Characters that a neural tokeniser reads at once. It pads a batch to the longest."""

HEADING_WIDTH = 2 / 3
"""Wrapping, even by hand or in a proportional font, fills a line beyond this share."""

# Control characters, soft hyphens, zero-width spaces and byte-order marks.
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\ufeff]")
_SENTENCE_END = re.compile(r"[.!?…:][\"'”’“»«)\]]*$")
_NUMBER = re.compile(r"(\d{1,2})\. ")
_LIST_MARK = re.compile(r"([-*•·▪]|\d{1,2}\)) ")
_BROKEN_AT_HYPHEN = re.compile(r"\w-$")
# Each matches up to the last such place: a sure end of a sentence, a likely one, a space, any.
_CUTS = [re.compile(p) for p in (r".*[^\W\d]{5}[.!?] (?=\w)", r".*([.!?] |。)", ".* ", ".*")]
_PAUSES = (frozenset(".!?…;。；"), frozenset(":—–"), frozenset(",，、"))


class Line(NamedTuple):
    text: str
    """With single spaces, and without invisible characters."""
    start: int
    end: int
    """Where it stands in the document."""


def passages(text: str, sentence_per_line: bool) -> list[str]:
    """The stretches of a text that no sentence crosses, each on one line with single spaces."""
    if sentence_per_line:
        return [line.text for lines in paragraphs(text) for line in lines]
    return [joined(passage) for lines in paragraphs(text) for passage in cut(lines)]


def paragraphs(text: str, start: int = 0) -> list[list[Line]]:
    """The runs of lines between blank lines. `start` is where `text` stands in its document."""
    found: list[list[Line]] = [[]]
    for raw in text.splitlines(keepends=True):
        trimmed = raw.strip()
        if clean := _clean(trimmed):
            end = start + len(raw.rstrip())
            found[-1].append(Line(clean, end - len(trimmed), end))
        else:
            found.append([])
        start += len(raw)
    return [lines for lines in found if lines]


def _clean(line: str) -> str:
    if not line.isprintable() or "  " in line:
        line = " ".join(_INVISIBLE.sub("", line).split())
    return unicodedata.normalize("NFC", line)


def cut(lines: list[Line]) -> list[list[Line]]:
    """A paragraph's passages: it is cut before each item of a list, and around headings."""
    if len(lines) == 1:
        return [lines]
    starts = [at for at, line in enumerate(lines) if _LIST_MARK.match(line.text)]
    numbered = {at: int(n[1]) for at, line in enumerate(lines) if (n := _NUMBER.match(line.text))}
    # A wrapped line may open with an ordinal, but not line after line with 1., 2. and so on.
    if list(numbered.values()) == list(range(1, len(numbered) + 1)) and len(numbered) > 1:
        starts += numbered
    # One dash may be a wrapped line's.
    edges = sorted({0, *(starts if len(starts) > 1 else ()), len(lines)})
    return [part for start, end in pairwise(edges) for part in _around_headings(lines[start:end])]


def _around_headings(lines: list[Line]) -> Iterator[list[Line]]:
    """A heading has no full stop to end it, so it is kept apart from the lines that follow."""
    full = HEADING_WIDTH * width(lines)
    start = 0
    starts_sentence = True
    for at, (line, following) in enumerate(pairwise(lines)):
        is_closed = ends_sentence(line.text)
        if starts_sentence and not is_closed and stops_short(line.text, following.text, full):
            if start < at:
                yield lines[start:at]
            yield [line]
            start = at + 1
        else:
            starts_sentence = is_closed
    yield lines[start:]


def joined(lines: Sequence[Line]) -> str:
    """Lines as one. No space follows the hyphen at which a word was broken."""
    if len(lines) == 1:
        return lines[0].text
    parts = [
        line.text
        if _BROKEN_AT_HYPHEN.search(line.text[-2:]) and following.text[0].isalnum()
        else line.text + " "
        for line, following in pairwise(lines)
    ]
    return "".join(parts) + lines[-1].text


def width(lines: Iterable[Line]) -> int:
    """The length of the longest line. One of a single word, such as a URL, may overrun it."""
    return max((len(line.text) for line in lines if " " in line.text), default=0)


def ends_sentence(line: str) -> bool:
    return bool(_SENTENCE_END.search(line[-8:]))


def stops_short(line: str, following: str, width: float) -> bool:
    """Whether the writer broke this line: a wrapper would have fitted the next word on it."""
    word = following.partition(" ")[0]
    return len(line) + 1 + len(word) <= width and line[-1] not in ",;-–—" and not word[0].islower()


def chunks(text: str, sentence_per_line: bool) -> Iterator[str]:
    """`passages`, with the very long ones cut between sentences."""
    for passage in passages(text, sentence_per_line):
        start = 0
        while len(passage) - start > MAX_CHUNK_CHARACTERS:
            cuts = (cut.match(passage, start, start + MAX_CHUNK_CHARACTERS) for cut in _CUTS)
            end = next(filter(None, cuts)).end()
            yield passage[start:end].strip()
            start = end
        yield passage[start:].strip()


def sentence_slices(forms: Sequence[str]) -> Iterator[slice]:
    """A sentence whole, or an endless one in pieces, cut after the strongest pause in reach."""
    start = 0
    while len(forms) - start > MAX_SENTENCE_TOKENS:
        reach = range(start + MAX_SENTENCE_TOKENS, start + MAX_SENTENCE_TOKENS // 4, -1)
        pauses = (end for marks in _PAUSES for end in reach if forms[end - 1] in marks)
        end = next(pauses, reach[0])
        yield slice(start, end)
        start = end
    yield slice(start, len(forms))
