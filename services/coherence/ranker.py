"""The ranker: it learns from good text or from ratings, and then scores and checks any text."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice
from typing import NamedTuple, Self

import numpy as np

from ..errors import InputError
from ..models.base import Outcome, State
from ..models.findings import Finding
from ..parsing.parse import Parse, ParsedText
from .arrays import Floats, by_prefix
from .batch import map_batches
from .bound_scorer import BoundScorer, TextScorer
from .checking.checker import LANGUAGE_MODEL_SENTENCES, Checker, Fault
from .checking.copies import COPY_SENTENCES
from .checking.messages import select_findings
from .damage_tests import run_damage_tests
from .features import Features
from .ordering_tests import run_tests
from .passage import split_long, unscorable_reason
from .running_text import ScoredText, scored_text
from .scorer import Scorer
from .settings import CANNOT_CHECK, RankerSettings
from .training import train

DONORS = 25
"""Consecutive texts that lend each other sentences in the tests of damage. A task of an evaluation
holds a whole number of such runs."""


class Weight(NamedTuple):
    """The weight of one feature."""

    group: str
    feature: str
    weight: float | None
    """None under a kernel."""


class DetailedScore(NamedTuple):
    """A text's score, with its parts."""

    score: float | None
    reason: str | None
    """Why there is no score."""
    links: Sequence[float | None]
    """The strength of the link from each sentence to the next. A random pair would have 0. It is
    None if either sentence is not scored."""
    features: Floats
    """In the order of the weights, by which they sum to the score. Empty if there is no score."""


class _Part(NamedTuple):
    """The results for one passage. What was not asked for is empty."""

    score: tuple[float, Floats, list[float]] | None
    """With its features and links."""
    faults: list[Fault]


@dataclass(frozen=True)
class Ranker:
    """A trained model of coherence.

    The methods that take many texts are several times faster than a loop, and give each text
    exactly the result that it gets alone.
    """

    features: Features
    scorer: Scorer
    cost: float
    """The SVM's C."""
    notes: Sequence[str] = ()
    checker: Checker | None = None

    @classmethod
    def fit(cls, texts: Sequence[ParsedText], settings: RankerSettings) -> Self:
        return cls(*train(_scored_texts(texts, settings), settings))

    @classmethod
    def from_state(cls, state: State, settings: RankerSettings) -> Self:
        learned = by_prefix(state.arrays)
        features = Features(learned, settings, state.values["ends"])
        if [list(name) for name in features.names] != state.values["features"]:
            raise InputError("This version of Potka has other features. Train the ranker again.")
        scorer = Scorer.from_arrays(learned["scorer"], settings)
        checker = Checker(learned["checker"]) if "checker" in learned else None
        return cls(features, scorer, state.values["cost"], state.values["notes"], checker)

    def state(self) -> State:
        parts = {**self.features.learned, "scorer": self.scorer.arrays()}
        if self.checker:
            parts["checker"] = self.checker.learned
        return State(
            values={
                "features": [list(name) for name in self.features.names],
                "ends": self.features.ends,
                "cost": self.cost,
                "notes": list(self.notes),
            },
            arrays={
                f"{prefix}.{name}": np.ascontiguousarray(array)
                for prefix, arrays in parts.items()
                for name, array in arrays.items()
            },
        )

    @property
    def settings(self) -> RankerSettings:
        return self.features.settings

    def weights(self) -> list[Weight]:
        linear = self.settings.kernel == "linear"
        return [
            Weight(group, name, float(self.scorer.weights[column]) if linear else None)
            for column, (group, name) in enumerate(self.features.names)
        ]

    def apply(self, texts: Sequence[ParsedText]) -> list[DetailedScore]:
        return self.score_all([text.parse for text in texts])

    def score(self, parse: Parse) -> DetailedScore:
        return self.score_all([parse])[0]

    def score_all(self, parses: Sequence[Parse]) -> list[DetailedScore]:
        return [self._score(*read) for read in self._read(parses, score=True, check=False)]

    def check(self, parse: Parse) -> list[Fault]:
        """The likeliest fault of each sentence that is scored."""
        return self.check_all([parse])[0]

    def check_all(self, parses: Sequence[Parse]) -> list[list[Fault]]:
        return [_faults(*read) for read in self._read(parses, score=False, check=True)]

    def score_and_check(self, parses: Sequence[Parse]) -> list[tuple[DetailedScore, list[Fault]]]:
        """Both results, for little more than the cost of checking."""
        return [(self._score(*r), _faults(*r)) for r in self._read(parses, score=True, check=True)]

    def findings(self, text: str, parse: Parse, top: int | None = None) -> list[Finding]:
        """The reported findings, or else the `top` likeliest, in the order of the text."""
        return select_findings(text, parse, self.check(parse), top)

    def bind(self, parse: Parse) -> TextScorer:
        """A scorer of other orders of a text, which has 2 to `LONGEST` sentences."""
        return TextScorer(parse, self.features, self.scorer)

    def measure(self, texts: Sequence[ParsedText]) -> list[Outcome]:
        """The outcome of the settings' tests on each text."""
        outcomes: list[Outcome] = []
        scored = _scored_texts(texts, self.settings)
        for index, (text, result) in enumerate(zip(scored, self.apply(texts), strict=True)):
            outcome: Outcome = {
                "id": text.id,
                "sentences": len(text.parse),
                "score": result.score,
                "scale": self._scale,
                "group": text.group,
                "rating": text.rating,
            }
            if result.score is not None and self.settings.tests:
                start = index - index % DONORS
                outcome |= self._run_tests(text, scored[start : start + DONORS])
            outcomes.append(outcome)
        return outcomes

    def _read(
        self, parses: Sequence[Parse], score: bool, check: bool
    ) -> Iterator[tuple[ScoredText, list[_Part]]]:
        """Each text's scored sentences, and the results for its passages."""
        if check and self.checker is None:
            raise InputError(f"This ranker {CANNOT_CHECK}.")
        texts = [scored_text(parse, self.settings) for parse in parses]
        split = [split_long(text.parse) for text in texts]
        passages = [passage for parts in split for passage in parts]
        results = iter(map_batches(partial(self._read_batch, score, check), passages))
        for text, parts in zip(texts, split, strict=True):
            yield text, list(islice(results, len(parts)))

    def _read_batch(self, score: bool, check: bool, parses: Sequence[Parse]) -> list[_Part]:
        bound = BoundScorer(parses, self.features, self.scorer)
        faults = self.checker.faults(bound) if check and self.checker else [[] for _ in parses]
        if not score or bound.batch.sentences < 2:
            return [_Part(None, found) for found in faults]
        links = bound.link_strengths.tolist()
        scores = zip(bound.scores.tolist(), bound.cache.as_written, links, strict=True)
        return list(map(_Part, scores, faults, strict=True))

    def _score(self, text: ScoredText, parts: Sequence[_Part]) -> DetailedScore:
        """The mean over a text's passages, weighted by their numbers of links."""
        if reason := unscorable_reason(text.parse, self.settings.grid, text.left_out):
            return DetailedScore(None, reason, [], np.empty(0))
        total, features, strengths = 0.0, np.zeros(len(self.features.names)), []
        for score, row, links in (part.score for part in parts if part.score):
            share = len(links) / (len(text.parse) - 1)
            total += share * score
            features += share * row
            strengths += links
        return DetailedScore(total, None, text.document_links(strengths), features)

    def _run_tests(self, text: ParsedText, donors: Sequence[ParsedText]) -> Outcome:
        parse = text.parse
        outcome = run_tests(self.bind(split_long(parse)[0]))
        if "damage" in self.settings.tests:
            others = [
                donor.parse
                for donor in donors
                if (donor.group or donor.id) != (text.group or text.id) and len(donor.parse) > 1
            ]
            longest = LANGUAGE_MODEL_SENTENCES if self.settings.language_model else COPY_SENTENCES
            outcome |= run_damage_tests(
                parse[:longest], others, self.features, self.scorer, self.checker
            )
        return outcome

    @cached_property
    def _scale(self) -> str:
        """A hash of the weights. Scores compare only if it is the same."""
        weights = self.scorer.weights.tobytes() + self.scorer.kernel_weights.tobytes()
        return hashlib.blake2b(weights, digest_size=6).hexdigest()


def _faults(text: ScoredText, parts: Sequence[_Part]) -> list[Fault]:
    """The faults of a text's passages, numbered as in the whole document."""
    faults: list[Fault] = []
    for part in parts:
        # A later passage opens with the last sentence of the one before.
        overlap = min(len(faults), 1)
        positions = text.positions[len(faults) - overlap :]
        faults += [fault.renumbered(positions) for fault in part.faults[overlap:]]
    return faults


def _scored_texts(texts: Sequence[ParsedText], settings: RankerSettings) -> list[ParsedText]:
    return [replace(text, parse=scored_text(text.parse, settings).parse) for text in texts]
