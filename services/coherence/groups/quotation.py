"""Quotations that run over several sentences: they open before they close, and hold speech."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import regex

from ..arrays import Arrays, Bools, Floats, Ints, Orders, gather, stack_columns
from ..batch import Batch
from ..hashing import Keys, stack_keys
from ..passage import Passage
from ..settings import RankerSettings
from ..sparse_models import design_matrix, ridge, sentence_rows
from ..tables import Table
from ..tokens import Tokens
from .base import FeatureFunction, FeatureGroup, per_link

PENALTY = 20.0
OPENS, NONE, CLOSES = 1, 0, -1

_MARK = regex.compile(r"``|''|[\"“”„«»]")
"""Languages differ in which mark opens a quotation, so that is told from the context."""


class Group(FeatureGroup):
    names = ("marks out of turn", "speech stands inside", "speech follows speech")

    @classmethod
    def learn(cls, passages: Sequence[Passage], settings: RankerSettings) -> Arrays:
        texts = [_word_features(passage.tokens) for passage in passages]
        vocabulary, matrix = design_matrix(texts, sentence_rows(passages))
        is_quoted = []
        for passage in passages:
            first, last = _marks([sentence.text for sentence in passage.parse])
            is_quoted.append(_is_open_before(last) | (first != NONE))
        targets = np.concatenate(is_quoted)[:, None].astype(float)
        weights = ridge(matrix, targets - targets.mean(), PENALTY)[:, 0]
        return Table(vocabulary, weights).named("cues")

    def prepare(self, batch: Batch) -> FeatureFunction:
        tokens = batch.tokens
        first, last = map(tokens.by_text, _marks(batch.sentence_texts))
        return _Quotations(first, last, tokens.embed(self.tables["cues"], *_word_features(tokens)))


@dataclass(frozen=True)
class _Quotations(FeatureFunction):
    """All the arrays are by text and sentence."""

    first: Ints
    last: Ints
    """The sentence's first and last quotation marks: `OPENS`, `CLOSES` or `NONE`."""
    speech: Floats
    """A linear model's score for the sentence being quoted speech."""

    def features(self, orders: Orders) -> Floats:
        is_open = _is_open_before(gather(self.last, orders))
        first, speech = gather(self.first, orders), gather(self.speech, orders)
        terms = [
            np.where(is_open, first == OPENS, first == CLOSES),
            np.where(is_open & (first == NONE), speech, 0),
            speech[..., 1:] * speech[..., :-1],
        ]
        return per_link(stack_columns(*(term.sum(axis=2) for term in terms)), orders)

    def links(self, weights: Floats) -> Floats:
        """It assumes that only the earlier sentence could have opened or closed a quotation."""
        last, first, speech = self.last[:, :, None], self.first[:, None], self.speech[:, None]
        out_of_turn = (last == first) & (first != NONE)
        inside = np.where((last == OPENS) & (first == NONE), speech, 0)
        terms = stack_columns(out_of_turn, inside, speech.mT * speech, ndim=4)
        links: Floats = (terms * weights[:, None, None]).sum(axis=3)
        return links


def _marks(sentences: Sequence[str]) -> Ints:
    """Two rows: each sentence's first and last quotation marks."""
    marks = np.full((2, len(sentences)), NONE, np.int8)
    for index, text in enumerate(sentences):
        if found := list(_MARK.finditer(text)):
            marks[:, index] = [_direction(text, *found[end].span()) for end in (0, -1)]
    return marks


def _direction(text: str, start: int, end: int) -> int:
    if text[start] == "`" or not start:
        return OPENS
    return OPENS if text[start - 1] in " ([" and text[end : end + 1].isalnum() else CLOSES


def _is_open_before(last: Ints) -> Bools:
    """By position, whether the latest mark in an earlier sentence opened a quotation."""
    # Marks are coded by position, with an odd code for an opening, so the latest has the highest.
    even = 2 * np.arange(1, last.shape[-1] + 1)
    codes = np.where(last == OPENS, even + 1, np.where(last == CLOSES, even, 0))
    is_open = np.zeros(last.shape, bool)
    is_open[..., 1:] = np.maximum.accumulate(codes, axis=-1)[..., :-1] & 1
    return is_open


def _word_features(tokens: Tokens) -> tuple[Keys, Floats]:
    keys = stack_keys(tokens.form, tokens.ending, tokens.shape)
    weights = np.where(tokens.is_quote, 0, (3 / np.sqrt(tokens.lengths))[tokens.sentence])
    return keys, np.broadcast_to(weights[:, None], keys.shape)
