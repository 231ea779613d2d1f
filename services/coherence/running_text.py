"""The running text of a document: its prose, without headings, bylines, captions and the like."""

from collections.abc import Sequence
from dataclasses import fields, replace
from typing import NamedTuple

from ..parsing.parse import RUNNING_TEXT, Parse, Sentence
from .settings import RankerSettings

FEWEST_TOKENS = 5
"""In a list item with no closing mark. A shorter one is a label, such as an ingredient."""


class SectionOpening(Sentence):
    """The first scored sentence under a heading."""

    __slots__ = ()


class ScoredText(NamedTuple):
    """The sentences of a document that a ranker reads."""

    parse: Parse
    places: Sequence[int]
    """The index of each in the whole document."""


def scored_text(parse: Parse, settings: RankerSettings) -> ScoredText:
    """The running text if the settings ask for it, and otherwise every sentence."""
    if not settings.running_text:
        return ScoredText(parse, range(len(parse)))
    sentences: list[Sentence] = []
    places, is_under_heading = [], False
    for place, sentence in enumerate(parse):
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
        places.append(place)
        is_under_heading = False
    return ScoredText(sentences, places)


def _with_full_stop(item: Sentence) -> Sentence:
    """A list item needs no full stop, but without one it would be taken for a cut-off sentence."""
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
