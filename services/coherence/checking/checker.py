"""From the detectors' odds to findings: which sentences to report, and as what.

Two kinds of evidence cost too much to compute for every order of a text, so they are used here and
not in the score: the gain from moving a sentence, and a language model's probabilities.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self, cast

import numpy as np

from ..arrays import Arrays, Bools, Floats, Ints, stack_columns
from ..batch import length_batches
from ..bound_scorer import BoundScorer
from ..features import Features
from ..folds import Folds
from ..groups.findings import FaultCosts
from ..groups.language_model import Predictions
from ..scorer import Scorer
from .copies import COPY_SENTENCES, MOST_TEXTS, copies
from .damage import SHORTEST_MOVE
from .detectors import BoundDetectors, prior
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
from .lengths import by_length_band, interpolate
from .logistic import NEVER, DetectorExample, Hyperparameters, fit_detector, log_ratios
from .placement import Placement, placement
from .thresholds import thresholds

MOVED_COPIES = 2
RESCORED = (OFF_TOPIC, NEW_TOPIC, GARBLED, CUT_OFF)
"""The kinds whose odds a language model revises."""
LANGUAGE_MODEL_TEXTS, LANGUAGE_MODEL_SENTENCES = 40, 7
"""With a language model, this many texts are damaged, and this many sentences of each are used."""
PENALTY = 5.0
PRIOR_ODDS = {OUT_OF_PLACE: 5.0, CUT_OFF: 1.7, NEW_TOPIC: 2.0, GARBLED: 2.0}
"""Against the other kinds. These have weak evidence, and would otherwise seldom come first."""
SHIFT_WINDOW = 5
"""Positions up to this far apart compete to be the start of one new topic."""
AT_A_HEADING = 5.0
"""Added to the log odds that a topic shift is at a heading, where it is no fault."""
LEAST_SHARE = 0.2
"""A position is reported only if it has this share of the odds of those that it competes with."""

_OFF_TOPIC, _NEW_TOPIC, _GARBLED, _UNRELATED, _OUT_OF_PLACE, _REPEATS = map(
    KINDS.index, (OFF_TOPIC, NEW_TOPIC, GARBLED, UNRELATED, OUT_OF_PLACE, REPEATS)
)


class Fault(NamedTuple):
    """The likeliest fault of one sentence."""

    position: int
    kind: str
    probability: float
    """That the sentence has a fault, of this kind or another."""
    is_reported: bool
    related: int | None = None
    """The position of the sentence that it repeats, or the position where it would fit better."""

    def renumbered(self, positions: Sequence[int]) -> Fault:
        """The same fault in the whole document, where the checked sentences are at `positions`."""
        position, kind, probability, is_reported, related = self
        related = None if related is None else positions[related]
        return Fault(positions[position], kind, probability, is_reported, related)


@dataclass(frozen=True)
class Checker:
    """The last stage of fault detection, which is fitted after the ranker."""

    learned: Arrays
    """`thresholds`, by length band and kind, and weights for each kind that is detected here."""

    @classmethod
    def fit(cls, folds: Folds, held_out: Sequence[Features], scorer: Scorer) -> Self:
        """`held_out` has, for each fold, features that did not learn from it."""
        settings = held_out[0].settings
        counts = {OUT_OF_PLACE: MOVED_COPIES} if _knows_order(held_out[0]) else {}
        limits = MOST_TEXTS, COPY_SENTENCES
        if "language_model" in settings.active_groups:
            counts = dict.fromkeys([*counts, *RESCORED], 1)
            limits = LANGUAGE_MODEL_TEXTS, LANGUAGE_MODEL_SENTENCES
        good: list[_Evidence] = []
        examples: defaultdict[str, list[DetectorExample]] = defaultdict(list)
        for (fold, damage), made in copies(folds, counts, (settings.seed, 5), *limits).items():
            for indices in length_batches([copy.parse for copy in made]):
                batch = [made[index] for index in indices]
                reader = _Reader(BoundScorer([c.parse for c in batch], held_out[fold], scorer))
                if damage is None:
                    good.append(reader.evidence())
                for kind, rows in reader.inputs([damage] if damage else list(counts)).items():
                    examples[kind] += (c.example(kind, r) for c, r in zip(batch, rows, strict=True))
        learned = {
            kind: fit_detector(every, Hyperparameters(PENALTY, conditional=kind == NEW_TOPIC))
            for kind, every in examples.items()
        }
        by_band: list[Floats] = []
        for band in by_length_band(good):
            maxima: list[Floats] = [part.pooled(learned)[0].max(axis=1) for part in band]
            by_band.append(thresholds(np.concatenate(maxima), settings.alarms))
        learned["thresholds"] = np.array(by_band)
        return cls(learned)

    def faults(self, bound: BoundScorer) -> list[list[Fault]]:
        """By text and position, the likeliest fault."""
        reader, count = _Reader(bound), bound.batch.sentences
        odds, shares = reader.evidence().pooled(self.learned)
        limits = interpolate(self.learned["thresholds"], count)
        is_reported = (odds > limits) & (shares >= LEAST_SHARE)
        probabilities: Floats = shares * np.exp(-np.logaddexp(0, -odds))
        # A reported kind comes first. Any sentence can be garbled, so that kind wins ties.
        priority: Floats = np.where(is_reported, probabilities + 1, probabilities)
        priority[..., _GARBLED] += 1e-9
        kinds = priority.argmax(axis=2)
        columns = (
            kinds,
            1 - (1 - probabilities).prod(axis=2),
            np.take_along_axis(is_reported, kinds[..., None], axis=2)[..., 0],
            reader.related(kinds),
        )
        return [
            [
                Fault(position, KINDS[kind], probability, reported, None if other < 0 else other)
                for position, (kind, probability, reported, other) in enumerate(
                    zip(*text, strict=True)
                )
            ]
            for text in zip(*(column.tolist() for column in columns), strict=True)
        ]


class _Evidence(NamedTuple):
    """All that the checker needs to know of a batch."""

    sentences: int
    odds: Floats
    """The detectors' log odds, by text, position and kind of `DETECTED`."""
    inputs: Mapping[str, Floats]
    """By kind, the input of the checker's own detectors."""
    opens_section: Bools

    def pooled(self, learned: Arrays) -> tuple[Floats, Floats]:
        """By text, position and kind: log odds pooled over competing positions, and its share."""
        odds = stack_columns(self.odds, NEVER)
        for kind in self.inputs.keys() & learned.keys():
            ratios = log_ratios(self.inputs[kind], learned[kind])
            odds[..., KINDS.index(kind)] = ratios + prior(self.sentences)
        odds[:, 0, _NEW_TOPIC] = NEVER
        odds += np.log([PRIOR_ODDS.get(kind, 1) for kind in KINDS])
        pooled, shares = odds.copy(), np.ones(odds.shape)
        shifts = odds[..., _NEW_TOPIC]
        pooled[..., _NEW_TOPIC] = _pool_window(shifts)
        with_headings = _pool_window(np.where(self.opens_section, shifts + AT_A_HEADING, shifts))
        shares[..., _NEW_TOPIC] = np.where(self.opens_section, 0, np.exp(shifts - with_headings))
        pooled[..., _UNRELATED] = np.logaddexp.reduce(odds[..., _UNRELATED], axis=1, keepdims=True)
        # A topic shift explains why sentences share little, or seem to fit better on one side.
        explained = np.logaddexp(0, pooled[..., _NEW_TOPIC].max(axis=1))
        pooled[..., [_UNRELATED, _OUT_OF_PLACE]] -= explained[:, None, None]
        least_related = odds[..., _OFF_TOPIC].argmax(axis=1, keepdims=True)
        shares[..., _UNRELATED] = np.arange(self.sentences) == least_related
        return pooled, shares


def _pool_window(log_odds: Floats) -> Floats:
    """By text and position, the log of the summed odds within `SHIFT_WINDOW`."""
    position = np.arange(log_odds.shape[1])
    is_near = abs(position - position[:, None]) <= SHIFT_WINDOW
    return np.asarray(np.logaddexp.reduce(np.where(is_near, log_odds[:, None], -np.inf), axis=2))


@dataclass(frozen=True)
class _Reader:
    """Computes the evidence on a batch, each part when it is first needed."""

    bound: BoundScorer

    def evidence(self) -> _Evidence:
        batch, odds = self.bound.batch, self._detectors.log_odds(DETECTED)
        inputs = self.inputs([OUT_OF_PLACE, *RESCORED])
        return _Evidence(batch.sentences, odds, inputs, batch.opens_section)

    def inputs(self, kinds: Sequence[str]) -> dict[str, Floats]:
        """The input of the checker's detector, for those of the kinds that it can judge here."""
        count, predictions = self.bound.batch.sentences, self._language_model
        inputs = {}
        for kind in kinds:
            if kind == OUT_OF_PLACE:
                if self._placement:
                    inputs[kind] = stack_columns(self._placement.evidence, *predictions)
            elif predictions and (count > 1 or kind in (GARBLED, CUT_OFF)):
                ratios: Floats = self._detectors.log_odds([kind]) - prior(count)
                inputs[kind] = stack_columns(ratios.clip(min=NEVER / 3), *predictions)
        return inputs

    def related(self, kinds: Ints) -> Ints:
        """By text and position, `Fault.related` for the kind with the given index, or -1."""
        related = np.full(kinds.shape, -1)
        if self._placement:
            related = np.where(kinds == _OUT_OF_PLACE, self._placement.targets, related)
        if (kinds == _REPEATS).any():
            _, sources = self._detectors.neighbours.sources(self.bound.batch.order[:, None])
            related = np.where(kinds == _REPEATS, sources[:, 0], related)
        return related

    @cached_property
    def _detectors(self) -> BoundDetectors:
        return cast(FaultCosts, self.bound.cache.function("findings")).detectors

    @cached_property
    def _placement(self) -> Placement | None:
        can_move = self.bound.batch.sentences >= 2 * SHORTEST_MOVE
        return (
            placement(self.bound) if can_move and _knows_order(self.bound.cache.features) else None
        )

    @cached_property
    def _language_model(self) -> list[Floats]:
        """The language model's evidence, or nothing if the ranker has none."""
        if "language_model" not in self.bound.cache.features.groups:
            return []
        return [cast(Predictions, self.bound.cache.function("language_model")).evidence()]


def _knows_order(features: Features) -> bool:
    """Whether the ranker can say where a sentence belongs. Ratings need not teach that."""
    return not features.settings.from_ratings and bool(features.measures_order.any())
