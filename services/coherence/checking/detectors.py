"""A detector for each kind of fault: from evidence to the log odds that a sentence has it."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from ..arrays import Arrays, Floats, Orders, by_prefix, stack_columns
from ..batch import Batch, length_batches
from ..folds import Folds
from ..passage import Passage
from ..settings import RankerSettings
from .cohesion import Cohesion, Similarities
from .copies import copies
from .damage import SHORTEST_SPLICE
from .evidence import Extractor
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
from .lengths import by_length_band, interpolate
from .logistic import NEVER, DetectorExample, Hyperparameters, fit_by_length, log_ratios
from .repetition import Neighbours, Repetition

EXTRACTORS: dict[str, type[Extractor[Any]]] = {
    "cohesion": Cohesion,
    "repetition": Repetition,
    "order": WordOrder,
    "ending": Ending,
}
PRIOR = 0.1
"""The prior odds that a text has a fault of one kind in any of its sentences."""
WITH_SECTIONS = -4.0
"""Added to the log odds that two topics are a fault, in a text that has sections."""
COPIES = {OFF_TOPIC: 10, NEW_TOPIC: 8, UNRELATED: 2, REPEATS: 3, GARBLED: 4, CUT_OFF: 5}
"""Damaged copies of each training text."""
TRAINS = {
    OFF_TOPIC: (OFF_TOPIC, FOREIGN, NEW_TOPIC),
    NEW_TOPIC: (NEW_TOPIC, TWO_TOPICS, OFF_TOPIC),
    CUT_OFF: (CUT_OFF, UNFINISHED),
}
"""The detectors that each kind of copy trains. One fault of topic is a negative for the other."""
FEWEST_SENTENCES = {GARBLED: 1, CUT_OFF: 1, UNFINISHED: 1, TWO_TOPICS: SHORTEST_SPLICE}
"""The shortest text that can have the fault. The other kinds need two sentences."""
HAS_EXEMPTIONS = (REPEATS, CUT_OFF, UNFINISHED)
"""The kinds whose last measure marks the sentences that cannot have the fault."""
LEARNED = (*DETECTED, *POSITION_FREE.values())
HYPERPARAMETERS = dict.fromkeys(LEARNED, Hyperparameters(3.0)) | {
    OFF_TOPIC: Hyperparameters(40.0),
    FOREIGN: Hyperparameters(40.0),
    NEW_TOPIC: Hyperparameters(40.0, conditional=True),
    UNRELATED: Hyperparameters(10.0),
    REPEATS: Hyperparameters(0.3, noise=0.3),
}


class Detectors:
    """The fitted extractors, and the weights of each kind's detector."""

    def __init__(self, learned: Arrays) -> None:
        parts = by_prefix(learned)
        self.extractors = {name: extractor(parts[name]) for name, extractor in EXTRACTORS.items()}
        self.weights, self.baselines = parts["weights"], parts["usual"]


class BoundDetectors:
    """The detectors, bound to a batch. Each extractor reads it once, when it is first needed."""

    def __init__(self, batch: Batch, detectors: Detectors) -> None:
        self.batch = batch
        self._detectors = detectors
        self._log_odds: dict[str, Floats] = {}

    def log_odds(self, kinds: Sequence[str]) -> Floats:
        """By text, position and kind, the log odds of a fault."""
        for kind in kinds:
            if kind not in self._log_odds:
                odds = self._log_odds[kind] = np.full(self.batch.order.shape, NEVER)
                if self.batch.sentences >= FEWEST_SENTENCES.get(kind, 2):
                    odds[:] = self._detect(kind, self.evidence(kind))
        return stack_columns(*(self._log_odds[kind] for kind in kinds))

    def repeat_log_odds(self, orders: Orders) -> Floats:
        """By text, canonical order and position, the log odds of a repeat."""
        return self._detect(REPEATS, self.neighbours.evidence(orders))

    def excess_surprisal(self, kinds: Sequence[str]) -> Floats:
        """By text and kind, the sentences' `_mean_surprisal` less that of good texts."""
        count = self.batch.sentences
        baselines = [interpolate(self._detectors.baselines[kind], count) for kind in kinds]
        excess: Floats = _mean_surprisal(self.log_odds(kinds) - prior(count)) - baselines
        return excess

    def evidence(self, kind: str) -> Floats:
        """The input of one kind's detector."""
        sources: dict[str, Callable[[], Floats]] = {
            OFF_TOPIC: lambda: self._similarities.in_context,
            NEW_TOPIC: lambda: self._similarities.in_context,
            FOREIGN: lambda: self._similarities.position_free,
            TWO_TOPICS: lambda: self._similarities.of_two_topics(),
            UNRELATED: lambda: self._similarities.of_unrelated_sentences(),
            REPEATS: lambda: self.neighbours.evidence(self.batch.order[:, None])[:, 0],
            GARBLED: lambda: self._read("order"),
            CUT_OFF: lambda: self._endings.evidence(),
            UNFINISHED: lambda: self._endings.position_free(),
        }
        return sources[kind]()

    @cached_property
    def neighbours(self) -> Neighbours:
        neighbours: Neighbours = self._read("repetition")
        return neighbours

    @cached_property
    def _similarities(self) -> Similarities:
        similarities: Similarities = self._read("cohesion")
        return similarities

    @cached_property
    def _endings(self) -> Endings:
        endings: Endings = self._read("ending")
        return endings

    def _read(self, extractor: str) -> Any:
        return self._detectors.extractors[extractor].read(self.batch)

    def _detect(self, kind: str, evidence: Floats) -> Floats:
        count = self.batch.sentences
        weights = interpolate(self._detectors.weights[kind], count)
        odds = log_ratios(evidence, weights) + prior(count)
        if kind == NEW_TOPIC:
            odds[:, 0] = NEVER
        if kind == TWO_TOPICS:
            odds[self.batch.opens_section.any(axis=1)] += WITH_SECTIONS
        if kind in HAS_EXEMPTIONS:
            odds[evidence[..., -1] > 0] = NEVER
        return odds


def prior(sentences: int) -> float:
    """The prior log odds of a fault in one sentence of a text."""
    return float(np.log(PRIOR / sentences))


def fit_detectors(folds: Folds, settings: RankerSettings) -> list[Arrays]:
    """The parameters of the detectors, for each of `Folds.training_sets`."""
    learned: list[dict[str, Any]] = [{} for _ in folds.training_sets()]
    for prefix, extractor in EXTRACTORS.items():
        for arrays, fitted in zip(learned, extractor.learn(folds, settings.seed), strict=True):
            arrays |= {f"{prefix}.{name}": array for name, array in fitted.items()}
    examples: defaultdict[str, list[DetectorExample]] = defaultdict(list)
    good: defaultdict[str, list[DetectorExample]] = defaultdict(list)
    held_out = [Detectors(arrays) for arrays in learned[:-1]]
    for (fold, damage), made in copies(folds, COPIES, (settings.seed, 4)).items():
        kinds = TRAINS.get(damage, (damage,)) if damage else LEARNED
        for indices in length_batches([copy.parse for copy in made]):
            batch = [made[index] for index in indices]
            passages = [Passage(copy.parse) for copy in batch]
            bound = BoundDetectors(Batch(passages, settings.grid), held_out[fold])
            for kind in kinds:
                rows = zip(batch, bound.evidence(kind), strict=True)
                examples[kind] += (copy.example(kind, evidence) for copy, evidence in rows)
                if damage is None:
                    good[kind] += examples[kind][-len(batch) :]
    for arrays, used in zip(learned, map(set, folds.training_sets()), strict=True):
        for kind, every in examples.items():
            training = [example for example in every if example.source in used] or every
            weights = fit_by_length(training, HYPERPARAMETERS[kind])
            arrays |= {f"weights.{kind}": weights, f"usual.{kind}": _baseline(good[kind], weights)}
    return [*learned]


def _mean_surprisal(log_ratios: Floats) -> Floats:
    """The surprisal of having no fault, at even odds, averaged over the last axis but one."""
    mean: Floats = np.logaddexp(0, log_ratios).mean(axis=-2)
    return mean


def _baseline(good: Sequence[DetectorExample], weights: Floats) -> Floats:
    """The median `_mean_surprisal` of short good texts, and of long ones."""
    medians = []
    for band, band_weights in zip(by_length_band(good), weights, strict=True):
        ratios = (log_ratios(example.rows, band_weights)[:, None] for example in band)
        medians.append(np.median(list(map(_mean_surprisal, ratios))))
    return np.array(medians)
