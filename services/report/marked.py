"""The page for an author: a whole document, with its findings marked and explained."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..coherence.checking import kinds
from ..models.findings import Finding
from ..parsing.parse import Block, Parsed
from ..parsing.spans import spans
from .page import render

ADVICE = {
    kinds.OFF_TOPIC: "Say how it bears on the subject, or take it out.",
    kinds.NEW_TOPIC: "Add a transition or a heading, or make two texts of this one.",
    kinds.REPEATS: "Keep one of the two, unless you mean to say it twice.",
    kinds.OUT_OF_PLACE: "Try moving it, or tie it to the sentence before.",
    kinds.GARBLED: "Read it aloud, and write it again.",
    kinds.CUT_OFF: "Finish it, or take it out.",
}
CONFIDENCE = ((0.8, "very likely"), (0.5, "likely"), (0.0, "possible"))
"""The word for a probability, after the lowest probability that gets that word."""


class Note(NamedTuple):
    """A finding as it is explained in the margin."""

    number: int
    finding: Finding
    confidence: str
    advice: str
    related_text: str | None


class TextSpan(NamedTuple):
    """A span of a block's text: a marked sentence, or the text between such sentences."""

    text: str
    sentence: int | None = None
    """The sentence's number, if a note marks it or refers to it."""
    note: Note | None = None


class MarkedBlock(NamedTuple):
    """A block, cut into segments at its marked sentences."""

    kind: str
    is_checked: bool
    segments: list[TextSpan]


@dataclass(frozen=True)
class MarkedDocument:
    """A document with its findings, which `html` renders as a page."""

    id: str
    document: Parsed
    findings: Sequence[Finding]
    """The reported findings, in the order of the text."""
    checked: frozenset[int]
    """The numbers of the sentences that the ranker read."""

    def html(self, language: str, model: str) -> str:
        text, parse, _ = self.document
        located = dict(enumerate(spans(text, parse), 1))
        named = {f"sentence {number}": number for number in located}
        notes, referred = {}, set()
        for number, finding in enumerate(self.findings, 1):
            related = named.get(finding.related or "")
            confidence = next(word for least, word in CONFIDENCE if finding.probability >= least)
            quoted = parse[related - 1].text if related else None
            notes[finding.sentence] = Note(
                number, finding, confidence, ADVICE[finding.kind], quoted
            )
            referred.add(related)
        marked = {n: span for n, span in located.items() if n in notes or n in referred}
        return render(
            "marked.html",
            id=self.id,
            language=language,
            model=model,
            notes=list(notes.values()),
            blocks=list(self._blocks(marked, notes)),
        )

    def _blocks(
        self, marked: Mapping[int, tuple[int, int]], notes: Mapping[int | None, Note]
    ) -> Iterator[MarkedBlock]:
        text, parse, blocks = self.document
        sentences = defaultdict(list)
        for number, sentence in enumerate(parse, 1):
            sentences[max(sentence.block, 1)].append(number)
        for block_number, (kind, done, end) in enumerate(
            blocks or [Block("paragraph", 0, len(text))], 1
        ):
            segments = []
            for number in filter(marked.__contains__, sentences[block_number]):
                start, stop = marked[number]
                start = max(start, done)
                segments += [
                    TextSpan(text[done:start]),
                    TextSpan(text[start:stop], number, notes.get(number)),
                ]
                done = stop
            is_checked = not self.checked.isdisjoint(sentences[block_number])
            yield MarkedBlock(kind, is_checked, [*segments, TextSpan(text[done:end])])


class IndexEntry(NamedTuple):
    """A document in the table of contents."""

    id: str
    file: str
    kinds: Sequence[str]
    """The kind of each finding."""


def contents(corpus: str, model: str, entries: Sequence[IndexEntry]) -> str:
    """The index of a folder of pages. Documents with the most findings come first."""
    ordered = sorted(entries, key=lambda entry: -len(entry.kinds))
    return render("contents.html", corpus=corpus, model=model, entries=ordered)
