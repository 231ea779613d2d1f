"""Quotations that run over several sentences: they open before they close, and hold speech."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import regex

from ..arrays import Arrays, Bools, Floats, Ints, Orders
from ..passage import Passage
from ..settings import RankerSettings
from ..tables import Table, cue_matrix, ridge, sentence_rows
from ..terms import FeatureGroup, Terms
from ..tokens import Keys, Tokens, side_by_side

PENALTY = 20.0

_MARK = regex.compile(r"``|''|[\"“”„«»]")
"""Languages differ in which mark opens, so that is told by where it stands."""


class Group(FeatureGroup):
    names = ("marks out of turn", "speech stands inside", "speech follows speech")

    @classmethod
    def learn(cls, passages: Sequence[Passage], settings: RankerSettings) -> Arrays:
        known, cues = cue_matrix([_cues(p.tokens) for p in passages], sentence_rows(passages))
        inside = []
        for passage in passages:
            first, last = _marks(passage)
            is_open = _open_before(last, passage.order[None])[0]
            inside.append(is_open | (first[passage.order] != 0))
        targets = np.concatenate(inside)[:, None] * 1.0
        return Table(known, ridge(cues, targets - targets.mean(), PENALTY)[:, 0]).named("cues")

    def terms(self, passage: Passage) -> Terms:
        keys, weights = _cues(passage.tokens)
        votes = (self.tables["cues"].lookup(keys) * weights).sum(axis=1)
        first, last = _marks(passage)
        return _Turns(first, last, passage.tokens.by_sentence(votes))


@dataclass(frozen=True)
class _Turns(Terms):
    first: Ints
    last: Ints
    """By sentence, its first and its last mark: 1 opens, -1 closes, and 0 is none."""
    speech: Floats
    """How much each sentence reads like quoted words."""

    def features(self, orders: Orders) -> Floats:
        is_open, first, speech = (
            _open_before(self.last, orders),
            self.first[orders],
            self.speech[orders],
        )
        sums = [
            np.where(is_open, first > 0, first < 0),
            is_open * (first == 0) * speech,
            speech[:, 1:] * speech[:, :-1],
        ]
        means: Floats = np.array([one.sum(axis=1) for one in sums]).T / (orders.shape[1] - 1)
        return means

    def links(self, weights: Floats) -> Floats:
        """As if only the earlier sentence could have opened or closed a quotation."""
        last = self.last[:, None]
        out_of_turn = (last * self.first > 0) * 1.0
        inside = (last > 0) * (self.first == 0) * self.speech
        links: Floats = (
            np.dstack([out_of_turn, inside, np.outer(self.speech, self.speech)]) @ weights
        )
        return links


def _marks(passage: Passage) -> Ints:
    found = []
    for sentence in passage.sentences:
        text = sentence.text
        signs = [_sign(text, *mark.span()) for mark in _MARK.finditer(text)] or [0]
        found.append((signs[0], signs[-1]))
    return np.array(found).T


def _sign(text: str, start: int, end: int) -> int:
    if text[start] == "`" or not start:
        return 1
    opens = text[start - 1] in " ([" and text[end : end + 1].isalnum()
    return 1 if opens else -1


def _open_before(last: Ints, orders: Orders) -> Bools:
    """By order and place, whether the last mark so far opened a quotation."""
    marks, place = np.pad(last[orders], ((0, 0), (1, 0)))[:, :-1], np.arange(orders.shape[1])
    latest = np.maximum.accumulate(place * (marks != 0), axis=1)
    return np.take_along_axis(marks, latest, axis=1) > 0


def _cues(tokens: Tokens) -> tuple[Keys, Floats]:
    keys = side_by_side(tokens.form, tokens.ending, tokens.shape)
    weights = ~tokens.is_quote.astype(bool) * (3 / np.sqrt(tokens.lengths))[tokens.sentence]
    return keys, np.broadcast_to(weights[:, None], keys.shape)
