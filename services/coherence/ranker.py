"""The ranker: learns from good text or from ratings, then scores any text on its own."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import batched, compress
from typing import NamedTuple, Self

import numpy as np

from ..errors import InputError
from ..findings import Finding
from ..model import Outcome, State
from ..parsing.parse import Parse, Text
from .arrays import Floats, by_owner
from .checking.checker import READ_SENTENCES, Checker, Fault
from .checking.copies import MOST_SENTENCES
from .checking.messages import worded
from .damage_tests import run_damage_tests
from .features import Features
from .judge import Judge
from .ordering_tests import run_tests
from .passage import cut, obstacle
from .scorer import Scorer
from .settings import CANNOT_CHECK, RankerSettings
from .training import train

DONORS = 25
"""Texts in a row that lend each other sentences. A trial holds a whole number of such runs."""


class Weight(NamedTuple):
    group: str
    feature: str
    weight: float | None
    """None under a kernel."""


class Score(NamedTuple):
    score: float | None
    reason: str | None
    """Why there is no score."""
    links: Sequence[float]
    """The strength of the link from each sentence to the next. A random pair would have 0."""
    features: Floats
    """In the order of the weights, by which they sum to the score. Empty if there is none."""


@dataclass(frozen=True)
class Ranker:
    features: Features
    scorer: Scorer
    cost: float
    """The SVM's C."""
    notes: Sequence[str] = ()
    checker: Checker | None = None

    @classmethod
    def fit(cls, texts: Sequence[Text], settings: RankerSettings) -> Self:
        return cls(*train(texts, settings))

    @classmethod
    def from_state(cls, state: State, settings: RankerSettings) -> Self:
        learned = by_owner(state.arrays)
        features = Features(learned, settings, state.values["ends"])
        if [list(name) for name in features.names] != state.values["features"]:
            raise InputError("This version of Potka has other features. Train the ranker again.")
        scorer = Scorer.from_arrays(learned["scorer"], settings)
        checker = Checker(learned["checker"]) if "checker" in learned else None
        return cls(features, scorer, state.values["cost"], state.values["notes"], checker)

    def state(self) -> State:
        owners = {**self.features.learned, "scorer": self.scorer.arrays()}
        if self.checker:
            owners["checker"] = self.checker.learned
        return State(
            values={
                "features": [list(name) for name in self.features.names],
                "ends": self.features.ends,
                "cost": self.cost,
                "notes": list(self.notes),
            },
            arrays={
                f"{owner}.{name}": np.ascontiguousarray(array)
                for owner, arrays in owners.items()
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

    def apply(self, texts: Sequence[Text]) -> list[Score]:
        return [self.score(text.parse) for text in texts]

    def score(self, parse: Parse) -> Score:
        if reason := obstacle(parse, self.settings.grid):
            return Score(None, reason, [], np.empty(0))
        score, features, links = 0.0, np.zeros(len(self.features.names)), []
        for part in cut(parse):
            judge = self.judge(part)
            share = (len(part) - 1) / (len(parse) - 1)
            score += share * judge.score
            features += share * judge.description.row
            links += judge.own_links.tolist()
        return Score(score, None, links, features)

    def check(self, parse: Parse) -> list[Fault]:
        """The likeliest fault of each sentence."""
        if self.checker is None:
            raise InputError(f"This ranker {CANNOT_CHECK}.")
        faults: list[Fault] = []
        for part in cut(parse) if len(parse) > 1 else [parse] * len(parse):
            found = self.checker.faults(self.judge(part))
            # A later part opens with the last sentence of the one before.
            start = max(len(faults) - 1, 0)
            faults += [fault.moved_by(start) for fault in found[bool(faults) :]]
        return faults

    def findings(self, text: str, parse: Parse, top: int | None = None) -> list[Finding]:
        """Those that are reported, or else the `top` likeliest, in the order of the text."""
        faults = self.check(parse)
        found = worded(text, parse, faults)
        if top is None:
            return list(compress(found, (fault.is_reported for fault in faults)))
        return sorted(sorted(found, key=lambda finding: -finding.probability)[:top])

    def measure(self, texts: Sequence[Text]) -> list[Outcome]:
        """Foreign sentences for the tests of damage come from the texts around each one."""
        batches = batched(texts, DONORS, strict=False)
        return [self._outcome(text, batch) for batch in batches for text in batch]

    def _outcome(self, text: Text, around: Sequence[Text]) -> Outcome:
        score = self.score(text.parse).score
        outcome = {
            "id": text.id,
            "sentences": len(text.parse),
            "score": score,
            "scale": self._scale,
            "group": text.group,
            "rating": text.rating,
        }
        if score is not None:
            outcome |= run_tests(self.judge(cut(text.parse)[0]))
        if score is not None and "damage" in self.settings.tests:
            strangers = (one for one in around if (one.group or one.id) != (text.group or text.id))
            longest = READ_SENTENCES if self.settings.language_model else MOST_SENTENCES
            others = [one.parse for one in strangers if len(one.parse) > 1]
            outcome |= run_damage_tests(text.parse[:longest], others, self.judge, self.checker)
        return outcome

    @cached_property
    def _scale(self) -> str:
        """Scores compare only if this is the same: those of two folds' models do not."""
        weights = self.scorer.weights.tobytes() + self.scorer.kernel_weights.tobytes()
        return hashlib.blake2b(weights, digest_size=6).hexdigest()

    def judge(self, part: Parse) -> Judge:
        """For one of the parts that `cut` gives."""
        return Judge.of(part, self.features, self.scorer)
