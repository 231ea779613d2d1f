"""From the detectors' odds to findings: which sentences to report, and as what.

Two kinds of evidence cost too much to gather for every order of a text, so they come in here and
not in the score: what the ranker would gain by moving a sentence, and a language model's view.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self, cast

import numpy as np
lazy from scipy.special import expit

from ..arrays import Arrays, Floats, Ints
from ..features import Features
from ..folds import Folds
from ..groups.findings import Costs
from ..groups.language_model import Predictions
from ..judge import Judge
from ..scorer import Scorer
from .copies import MOST_SENTENCES, MOST_TEXTS, copies
from .damage import SHORTEST_MOVE
from .detectors import Reading, prior
from .kinds import (
    CUT_OFF,
    DETECTED,
    GARBLED,
    KINDS,
    NEW_TOPIC,
    OFF_TOPIC,
    OUT_OF_PLACE,
    REPEATS,
    UNRELATED,
)
from .lengths import blend, in_bands
from .logistic import NEVER, Fitting, fit_locator, log_ratios
from .placement import Placement, placement
from .thresholds import thresholds

MOVED_COPIES = 2
REVISED = (OFF_TOPIC, NEW_TOPIC, GARBLED, CUT_OFF)
"""The kinds on which a language model gives a second opinion."""
READ_TEXTS, READ_SENTENCES = 40, 7
"""So many texts are damaged for a language model to read, and so much of each."""
PENALTY = 5.0
LEANINGS = {OUT_OF_PLACE: 5.0, CUT_OFF: 1.7, NEW_TOPIC: 2.0, GARBLED: 2.0}
"""Prior odds against the other kinds'. These leave faint or scattered traces, and would seldom come
first without it."""
SEAM = 5
"""Places this near each other are rivals for the start of one new topic."""
AT_A_HEADING = 5.0
"""What a heading adds to the log odds that a change of topic is there, where it is no fault, and
not at a rival place."""
RIVAL_SHARE = 0.2
"""A place is reported beside the likeliest if it has this share of their odds."""

_NEW_TOPIC, _UNRELATED = KINDS.index(NEW_TOPIC), KINDS.index(UNRELATED)


class Fault(NamedTuple):
    """The likeliest fault of one sentence."""

    place: int
    kind: str
    probability: float
    """That the sentence has a fault, of this kind or another."""
    is_reported: bool
    related: int | None = None
    """The place of the sentence that it repeats, or the place that it would better have."""

    def renumbered(self, places: Sequence[int]) -> Fault:
        """In the whole document, where the checked sentences stand at `places`."""
        related = None if self.related is None else places[self.related]
        return self._replace(place=places[self.place], related=related)


@dataclass(frozen=True)
class Checker:
    learned: Arrays
    """`thresholds`, by length of text and kind, and weights for each kind that is judged here."""

    @classmethod
    def fit(cls, folds: Folds, held_out: Sequence[Features], scorer: Scorer) -> Self:
        """`held_out` has, for each fold, features that did not learn from it."""
        settings = held_out[0].settings
        counts = {OUT_OF_PLACE: MOVED_COPIES} if _knows_order(held_out[0]) else {}
        limits = MOST_TEXTS, MOST_SENTENCES
        if "language_model" in settings.active_groups:
            counts, limits = dict.fromkeys([*counts, *REVISED], 1), (READ_TEXTS, READ_SENTENCES)
        good, examples = [], defaultdict(list)
        for copy in copies(folds, counts, (settings.seed, 5), *limits):
            text = _Text(Judge.of(copy.parse, held_out[folds.of(copy.owner)], scorer))
            for kind in [copy.kind] if copy.kind else counts:
                if (rows := text.evidence(kind)) is not None:
                    examples[kind].append(copy.example(kind, rows))
            if copy.kind is None:
                good.append(text.summary())
        learned = {
            kind: fit_locator(every, Fitting(PENALTY, jointly=kind == NEW_TOPIC))
            for kind, every in examples.items()
        }
        by_band: list[Floats] = []
        for band in in_bands(good):
            peaks: list[Floats] = [text.pooled(learned)[0].max(axis=0) for text in band]
            by_band.append(thresholds(np.array(peaks), settings.alarms))
        learned["thresholds"] = np.array(by_band)
        return cls(learned)

    def faults(self, judge: Judge) -> list[Fault]:
        """For each sentence."""
        text = _Text(judge)
        odds, shares = text.summary().pooled(self.learned)
        limits = blend(self.learned["thresholds"], len(odds))
        is_reported = (odds > limits) & (shares >= RIVAL_SHARE)
        probabilities = shares * expit(odds)
        of_any_kind: Floats = 1 - (1 - probabilities).prod(axis=1)
        # Any sentence can be garbled, so that is the answer where nothing else is possible.
        merit: Floats = probabilities + is_reported
        merit[:, KINDS.index(GARBLED)] += 1e-9
        return [
            Fault(
                place,
                KINDS[kind],
                float(of_any_kind[place]),
                bool(is_reported[place, kind]),
                text.related(KINDS[kind], place),
            )
            for place, kind in enumerate(merit.argmax(axis=1).tolist())
        ]


class _Summary(NamedTuple):
    """All that is known of a text."""

    sentences: int
    odds: Floats
    """The detectors' log odds, by place and kind of `DETECTED`."""
    evidence: dict[str, Floats]
    sections: Ints
    """The places where one opens."""

    def pooled(self, learned: Arrays) -> tuple[Floats, Floats]:
        """By place and kind: the log odds of a fault there or at a rival place, and its share."""
        odds = np.full((self.sentences, len(KINDS)), NEVER)
        odds[:, : len(DETECTED)] = self.odds
        for kind in self.evidence.keys() & learned.keys():
            ratios = log_ratios(self.evidence[kind], learned[kind])
            odds[:, KINDS.index(kind)] = ratios + prior(self.sentences)
        odds[0, _NEW_TOPIC] = NEVER
        odds += [math.log(LEANINGS.get(kind, 1)) for kind in KINDS]
        pooled, shares, place = odds.copy(), np.ones(odds.shape), np.arange(self.sentences)
        is_near = abs(place - place[:, None]) <= SEAM
        rivals: Floats = np.where(is_near, odds[:, _NEW_TOPIC], -np.inf)
        pooled[:, _NEW_TOPIC] = np.logaddexp.reduce(rivals, axis=1)
        rivals[:, self.sections] += AT_A_HEADING
        shares[:, _NEW_TOPIC] = np.exp(odds[:, _NEW_TOPIC] - np.logaddexp.reduce(rivals, axis=1))
        shares[self.sections, _NEW_TOPIC] = 0
        pooled[:, _UNRELATED] = np.logaddexp.reduce(odds[:, _UNRELATED])
        # A seam explains why sentences share little, or would seem to fit better on one side.
        seam = np.logaddexp(0, pooled[:, _NEW_TOPIC].max())
        pooled[:, [_UNRELATED, KINDS.index(OUT_OF_PLACE)]] -= seam
        shares[:, _UNRELATED] = place == odds[:, KINDS.index(OFF_TOPIC)].argmax()
        return pooled, shares


@dataclass(frozen=True)
class _Text:
    judge: Judge

    def summary(self) -> _Summary:
        evidence = ((kind, self.evidence(kind)) for kind in (OUT_OF_PLACE, *REVISED))
        known = {kind: rows for kind, rows in evidence if rows is not None}
        passage, odds = self._reading.passage, self._reading.own_log_odds(DETECTED)
        return _Summary(len(passage), odds, known, passage.sections)

    def evidence(self, kind: str) -> Floats | None:
        """By place. None if there is nothing here to judge the kind by."""
        sentences, read = len(self.judge.description.passage), self._language_model
        if kind == OUT_OF_PLACE:
            return np.hstack([self._placement.rows, *read]) if self._placement else None
        if not read or (sentences == 1 and kind not in (GARBLED, CUT_OFF)):
            return None
        ratios = self._reading.own_log_odds([kind]) - prior(sentences)
        floored: Floats = ratios.clip(min=NEVER / 3)
        return np.hstack([floored, *read])

    def related(self, kind: str, place: int) -> int | None:
        if kind == OUT_OF_PLACE and self._placement:
            return int(self._placement.targets[place])
        return int(self._repeated[place]) if kind == REPEATS else None

    @cached_property
    def _reading(self) -> Reading:
        return cast(Costs, self.judge.description.terms("findings")).reading

    @cached_property
    def _repeated(self) -> Ints:
        sources: Ints = self._reading.echoes.sources(self._reading.passage.order[None])[1][0]
        return sources

    @cached_property
    def _placement(self) -> Placement | None:
        description = self.judge.description
        can_move = len(description.passage) >= 2 * SHORTEST_MOVE
        return placement(self.judge) if can_move and _knows_order(description.features) else None

    @cached_property
    def _language_model(self) -> list[Floats]:
        """Its evidence, if there is one."""
        description = self.judge.description
        if "language_model" not in description.features.groups:
            return []
        return [cast(Predictions, description.terms("language_model")).evidence()]


def _knows_order(features: Features) -> bool:
    """Ratings need not be of order, so a ranker that learned from them has no view on places."""
    return not features.settings.from_ratings and bool(features.relative.any())
