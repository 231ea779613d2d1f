"""Line breaks, paragraphs and length limits, which all parsers of raw text treat alike."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

MAX_SENTENCE_TOKENS = 250
"""Longer sentences are cut, since a dependency parser needs quadratic memory."""

MAX_CHUNK_CHARACTERS = 2000
"""The most that a neural tokeniser reads at once, since it pads a batch to the longest input."""

HEADING_WIDTH = 2 / 3
"""A line shorter than this share of the paragraph's width was not broken by word wrapping."""

LIST_MARK = re.compile(r"(?:[-*•·▪◦‣]|\d{1,2}[.)]) ")
"""The bullet or number that opens an item of a list."""

# Control characters, soft hyphens, zero-width spaces and byte-order marks.
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\ufeff]")
_SENTENCE_END = re.compile(r"[.!?…:][\"'”’“»«)\]]*$")
_NUMBER = re.compile(r"(\d{1,2})\. ")
_BROKEN_AT_HYPHEN = re.compile(r"\w-$")
# Where to cut a long passage, best first: a sure sentence end, a likely one, a space, anywhere.
_CUTS = [re.compile(p) for p in (r".*[^\W\d]{5}[.!?] (?=\w)", r".*([.!?] |。)", ".* ", ".*")]
_PAUSES = (frozenset(".!?…;。；"), frozenset(":—–"), frozenset(",，、"))


class Line(NamedTuple):
    """A line of a document that is not blank."""

    text: str
    """The line with single spaces, and without invisible characters."""
    start: int
    end: int
    """With `start`, its character offsets in the document."""


def passages(text: str, sentence_per_line: bool) -> list[str]:
    """The parts of a text that no sentence may cross, each as one line with single spaces."""
    if sentence_per_line:
        return [line.text for lines in paragraphs(text) for line in lines]
    return [joined(passage) for lines in paragraphs(text) for passage in split_paragraph(lines)]


def paragraphs(text: str, start: int = 0) -> list[list[Line]]:
    """The runs of lines between blank lines. `start` is the offset of `text` in its document."""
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


def split_paragraph(lines: list[Line]) -> list[list[Line]]:
    """Split a paragraph into passages, before each list item and around each heading."""
    if len(lines) == 1:
        return [lines]
    numbered = {
        index: int(n[1]) for index, line in enumerate(lines) if (n := _NUMBER.match(line.text))
    }
    starts = [
        index
        for index, line in enumerate(lines)
        if LIST_MARK.match(line.text) and index not in numbered
    ]
    # A wrapped line may begin with an ordinal, so numbers mark a list only if they count from 1.
    if list(numbered.values()) == list(range(1, len(numbered) + 1)) and len(numbered) > 1:
        starts += numbered
    # A single mark is not enough: a wrapped line may begin with a dash.
    edges = sorted({0, *(starts if len(starts) > 1 else ()), len(lines)})
    return [part for start, end in pairwise(edges) for part in _split_at_headings(lines[start:end])]


def _split_at_headings(lines: list[Line]) -> Iterator[list[Line]]:
    """Make each heading a passage, since it has no full stop to end its sentence."""
    full = HEADING_WIDTH * width(lines)
    start = 0
    starts_sentence = True
    for index, (line, following) in enumerate(pairwise(lines)):
        is_closed = ends_sentence(line.text)
        if starts_sentence and not is_closed and stops_short(line.text, following.text, full):
            if start < index:
                yield lines[start:index]
            yield [line]
            start = index + 1
        else:
            starts_sentence = is_closed
    yield lines[start:]


def joined(lines: Sequence[Line]) -> str:
    """The lines joined by spaces, except after a hyphen that breaks a word."""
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
    """The length of the longest line that has a space. A URL may overrun the wrapping width."""
    return max((len(line.text) for line in lines if " " in line.text), default=0)


def ends_sentence(line: str) -> bool:
    """Whether a line ends with a sentence-final mark or a colon."""
    return bool(_SENTENCE_END.search(line[-8:]))


def stops_short(line: str, following: str, width: float) -> bool:
    """Whether a line break is deliberate, because the next word would have fitted in `width`."""
    word = following.partition(" ")[0]
    return len(line) + 1 + len(word) <= width and line[-1] not in ",;-–—" and not word[0].islower()


def chunks(text: str, sentence_per_line: bool) -> Iterator[str]:
    """The text's passages, with those over `MAX_CHUNK_CHARACTERS` cut between sentences."""
    for passage in passages(text, sentence_per_line):
        start = 0
        while len(passage) - start > MAX_CHUNK_CHARACTERS:
            cuts = (
                pattern.match(passage, start, start + MAX_CHUNK_CHARACTERS) for pattern in _CUTS
            )
            end = next(filter(None, cuts)).end()
            yield passage[start:end].strip()
            start = end
        yield passage[start:].strip()


def sentence_slices(forms: Sequence[str]) -> Iterator[slice]:
    """Cut a sentence into slices of at most `MAX_SENTENCE_TOKENS`, at its strongest pauses."""
    start = 0
    while len(forms) - start > MAX_SENTENCE_TOKENS:
        reach = range(start + MAX_SENTENCE_TOKENS, start + MAX_SENTENCE_TOKENS // 4, -1)
        pauses = (end for marks in _PAUSES for end in reach if forms[end - 1] in marks)
        end = next(pauses, reach[0])
        yield slice(start, end)
        start = end
    yield slice(start, len(forms))
