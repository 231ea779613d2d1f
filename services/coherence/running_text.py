"""The running text of a document: its prose, without headings, bylines, captions and the like."""

from collections.abc import Sequence
from dataclasses import fields, replace
from itertools import pairwise
from typing import NamedTuple

from ..parsing.parse import RUNNING_TEXT, Parse, Sentence
from .settings import RankerSettings

FEWEST_TOKENS = 5
"""A list item with no closing mark and fewer tokens is a label, such as an ingredient."""


class SectionOpening(Sentence):
    """The first scored sentence under a heading."""

    __slots__ = ()


class ScoredText(NamedTuple):
    """The sentences of a document that a ranker reads."""

    parse: Parse
    positions: Sequence[int]
    """The index of each in the whole document."""
    left_out: int
    """The number of the document's other sentences."""

    def document_links(self, strengths: Sequence[float]) -> list[float | None]:
        """The links between these sentences, as links between those of the whole document."""
        links: list[float | None] = [None] * (len(self.parse) + self.left_out - 1)
        for (earlier, later), strength in zip(pairwise(self.positions), strengths, strict=True):
            if later == earlier + 1:
                links[earlier] = strength
        return links


def scored_text(parse: Parse, settings: RankerSettings) -> ScoredText:
    """The running text if the settings ask for it, and otherwise every sentence."""
    if not settings.running_text:
        return ScoredText(parse, range(len(parse)), 0)
    sentences: list[Sentence] = []
    positions, is_under_heading = [], False
    for position, sentence in enumerate(parse):
        is_bare_item = sentence.kind == "list item" and sentence.text[-1].isalnum()
        if sentence.kind not in RUNNING_TEXT or (
            is_bare_item and len(sentence.forms) < FEWEST_TOKENS
        ):
            is_under_heading |= sentence.kind == "heading"
            continue
        if is_bare_item:
            sentence = _with_full_stop(sentence)
        if is_under_heading and sentences:
            sentence = SectionOpening(*(getattr(sentence, f.name) for f in fields(sentence)))
        sentences.append(sentence)
        positions.append(position)
        is_under_heading = False
    return ScoredText(sentences, positions, len(parse) - len(sentences))


def _with_full_stop(item: Sentence) -> Sentence:
    """The list item with a full stop added, so that it is not taken for a cut-off sentence."""
    closed = replace(
        item,
        text=f"{item.text}.",
        forms=[*item.forms, "."],
        lemmas=[*item.lemmas, "."],
        tags=[*item.tags, "PUNCT"],
    )
    if not item.heads:
        return closed
    return replace(
        closed, heads=[*item.heads, len(item.heads)], relations=[*item.relations, "punct"]
    )
