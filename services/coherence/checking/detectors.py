"""A detector for each kind of fault: from evidence to the log odds that a sentence has it."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from ..arrays import Arrays, Floats, Orders, by_owner
from ..folds import Folds
from ..passage import Passage
from ..settings import RankerSettings
from .cohesion import Cohesion, Ties
from .copies import copies
from .damage import SHORTEST_SPLICE
from .evidence import Evidence, Source
from .fluency import Ending, Endings, WordOrder
from .kinds import (
    CUT_OFF,
    DETECTED,
    FOREIGN,
    GARBLED,
    NEW_TOPIC,
    OFF_TOPIC,
    POSITION_FREE,
    REPEATS,
    TWO_TOPICS,
    UNFINISHED,
    UNRELATED,
)
from .lengths import blend, in_bands
from .logistic import NEVER, Example, Fitting, fit_by_length, log_ratios
from .repetition import Echoes, Repetition

SOURCES: dict[str, type[Source]] = {
    "cohesion": Cohesion,
    "repetition": Repetition,
    "order": WordOrder,
    "ending": Ending,
}
PRIOR = 0.1
"""The odds, before it is read, that a text has a fault of one kind in any of its sentences."""
WITH_SECTIONS = -4.0
"""What having sections adds to the log odds that a text's two topics are a fault."""
COPIES = {OFF_TOPIC: 10, NEW_TOPIC: 8, UNRELATED: 2, REPEATS: 3, GARBLED: 4, CUT_OFF: 5}
"""Damaged copies of each text."""
TEACHES = {
    OFF_TOPIC: (OFF_TOPIC, FOREIGN, NEW_TOPIC),
    NEW_TOPIC: (NEW_TOPIC, TWO_TOPICS, OFF_TOPIC),
    CUT_OFF: (CUT_OFF, UNFINISHED),
}
"""Copies with one fault of topic also teach the detector of the other what is not its own."""
FEWEST_SENTENCES = {GARBLED: 1, CUT_OFF: 1, UNFINISHED: 1, TWO_TOPICS: SHORTEST_SPLICE}
"""In a text that can have the fault. The other kinds need two."""
LEARNED = (*DETECTED, *POSITION_FREE.values())
FITTINGS = dict.fromkeys(LEARNED, Fitting(3.0)) | {
    OFF_TOPIC: Fitting(40.0),
    FOREIGN: Fitting(40.0),
    NEW_TOPIC: Fitting(40.0, jointly=True),
    UNRELATED: Fitting(10.0),
    REPEATS: Fitting(0.3, noise=0.3),
}


class Detectors:
    def __init__(self, learned: Arrays) -> None:
        parts = by_owner(learned)
        self.sources = {name: source(parts[name]) for name, source in SOURCES.items()}
        self.weights, self.usual = parts["weights"], parts["usual"]


class Reading:
    """One passage as the detectors see it. Each source reads it when it is first asked."""

    def __init__(self, passage: Passage, detectors: Detectors) -> None:
        self.passage = passage
        self._detectors = detectors
        self._own: dict[str, Floats] = {}

    def own_log_odds(self, kinds: Sequence[str]) -> Floats:
        """By place and kind, for the text as it stands."""
        if lacking := [kind for kind in kinds if kind not in self._own]:
            [found] = self.log_odds(lacking, self.passage.order[None])
            self._own.update(zip(lacking, found.T, strict=True))
        return np.column_stack([self._own[kind] for kind in kinds])

    def log_odds(self, kinds: Sequence[str], orders: Orders) -> Floats:
        """By order, place and kind. The orders are of the passage's own sentences."""
        count = len(self.passage)
        possible = [kind for kind in kinds if count >= FEWEST_SENTENCES.get(kind, 2)]
        found = np.full((*orders.shape, len(kinds)), NEVER)
        for kind, rows in self.evidence(possible, orders).items():
            odds = log_ratios(rows, blend(self._detectors.weights[kind], count)) + prior(count)
            if kind == NEW_TOPIC:
                odds[:, 0] = NEVER
            if kind == TWO_TOPICS and len(self.passage.sections):
                odds += WITH_SECTIONS
            if kind in (REPEATS, CUT_OFF, UNFINISHED):
                # Their last measure marks the sentences that cannot have the fault.
                odds[rows[..., -1] > 0] = NEVER
            found[..., kinds.index(kind)] = odds
        return found

    def oddness(self, log_odds: Floats, kinds: Sequence[str]) -> Floats:
        """By order and kind: the mean evidence against a sentence, less what good texts have."""
        count = len(self.passage)
        usual = [blend(self._detectors.usual[kind], count) for kind in kinds]
        oddness: Floats = _oddness(log_odds - prior(count)) - usual
        return oddness

    def evidence(self, kinds: Sequence[str], orders: Orders) -> dict[str, Floats]:
        sources = {kind: self._source(kind) for kind in kinds}
        rows = {source: source(orders) for source in dict.fromkeys(sources.values())}
        return {kind: rows[source] for kind, source in sources.items()}

    @cached_property
    def echoes(self) -> Echoes:
        echoes: Echoes = self._read("repetition")
        return echoes

    @cached_property
    def ties(self) -> Ties:
        ties: Ties = self._read("cohesion")
        return ties

    def _source(self, kind: str) -> Evidence:
        if kind == GARBLED:
            return self._word_order
        if kind in (CUT_OFF, UNFINISHED):
            return self._endings if kind == CUT_OFF else self._endings.anywhere
        if kind == REPEATS:
            return self.echoes
        ties = self.ties
        by_kind = {UNRELATED: ties.unity, TWO_TOPICS: ties.division, FOREIGN: ties.anywhere}
        return by_kind.get(kind, ties)

    @cached_property
    def _word_order(self) -> Evidence:
        word_order: Evidence = self._read("order")
        return word_order

    @cached_property
    def _endings(self) -> Endings:
        endings: Endings = self._read("ending")
        return endings

    def _read(self, source: str) -> Any:
        return self._detectors.sources[source].read(self.passage)


def prior(sentences: int) -> float:
    """The log odds of a fault in one sentence, before it is read."""
    return float(np.log(PRIOR / sentences))


def fit_detectors(folds: Folds, settings: RankerSettings) -> list[Arrays]:
    """For each fold, detectors that have not seen it; and last, those that have seen all."""
    learned: list[dict[str, Any]] = [{} for _ in folds.held_in()]
    for owner, source in SOURCES.items():
        for own, arrays in zip(learned, source.learn(folds, settings.seed), strict=True):
            own |= {f"{owner}.{name}": array for name, array in arrays.items()}
    readers = [Detectors(arrays) for arrays in learned[:-1]]
    examples: defaultdict[str, list[Example]] = defaultdict(list)
    good: defaultdict[str, list[Example]] = defaultdict(list)
    for copy in copies(folds, COPIES, (settings.seed, 4)):
        passage = Passage(copy.parse, settings.grid)
        reading = Reading(passage, readers[folds.of(copy.owner)])
        kinds = TEACHES.get(copy.kind, (copy.kind,)) if copy.kind else LEARNED
        for kind, [rows] in reading.evidence(kinds, passage.order[None]).items():
            examples[kind].append(copy.example(kind, rows.astype(np.float32)))
            if copy.kind is None:
                good[kind].append(examples[kind][-1])
    for own, used in zip(learned, map(set, folds.held_in()), strict=True):
        for kind, every in examples.items():
            some = [example for example in every if example.owner in used] or every
            weights = fit_by_length(some, FITTINGS[kind])
            own |= {f"weights.{kind}": weights, f"usual.{kind}": _usual(good[kind], weights)}
    return [*learned]


def _oddness(log_ratios: Floats) -> Floats:
    """The mean over the places, which are the last axis but one."""
    mean: Floats = np.logaddexp(0, log_ratios).mean(axis=-2)
    return mean


def _usual(good: Sequence[Example], weights: Floats) -> Floats:
    """The median oddness of short and of long good texts."""
    return np.array(
        [
            np.median([_oddness(log_ratios(one.rows, own)[:, None]) for one in band])
            for band, own in zip(in_bands(good), weights, strict=True)
        ]
    )
