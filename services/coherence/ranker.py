"""The ranker: learns from good text or from ratings, then scores any text on its own."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import batched, compress, pairwise
from typing import NamedTuple, Self

import numpy as np

from ..errors import InputError
from ..models.base import Outcome, State
from ..models.findings import Finding
from ..parsing.parse import Parse, Text
from .arrays import Floats, by_owner
from .checking.checker import READ_SENTENCES, Checker, Fault
from .checking.copies import MOST_SENTENCES
from .checking.messages import worded
from .damage_tests import run_damage_tests
from .features import Features
from .judge import Judge
from .ordering_tests import run_tests
from .passage import LONGEST, cut, obstacle
from .running_text import scored_text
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
    links: Sequence[float | None]
    """The strength of the link from each sentence to the next. A random pair would have 0. It is
    None if either is not scored."""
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
        return cls(*train(_scored_texts(texts, settings), settings))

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
        scored, places = scored_text(parse, self.settings)
        if reason := obstacle(scored, self.settings.grid, len(parse) - len(scored)):
            return Score(None, reason, [], np.empty(0))
        score, features, strengths = 0.0, np.zeros(len(self.features.names)), []
        for part in cut(scored):
            judge = self.judge(part)
            share = (len(part) - 1) / (len(scored) - 1)
            score += share * judge.score
            features += share * judge.description.row
            strengths += judge.own_links.tolist()
        between = dict(zip(pairwise(places), strengths, strict=True))
        links = [between.get(pair) for pair in pairwise(range(len(parse)))]
        return Score(score, None, links, features)

    def check(self, parse: Parse) -> list[Fault]:
        """The likeliest fault of each sentence that is scored."""
        if self.checker is None:
            raise InputError(f"This ranker {CANNOT_CHECK}.")
        scored, places = scored_text(parse, self.settings)
        faults: list[Fault] = []
        for part in cut(scored) if len(scored) > 1 else [scored] * len(scored):
            found = self.checker.faults(self.judge(part))
            # A later part opens with the last sentence of the one before.
            own = places[max(len(faults) - 1, 0) :]
            faults += [fault.renumbered(own) for fault in found[bool(faults) :]]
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
        batches = batched(_scored_texts(texts, self.settings), DONORS, strict=False)
        return [self._outcome(text, batch) for batch in batches for text in batch]

    def _outcome(self, text: Text, around: Sequence[Text]) -> Outcome:
        parse = text.parse
        outcome: Outcome = {
            "id": text.id,
            "sentences": len(parse),
            "score": None,
            "scale": self._scale,
            "group": text.group,
            "rating": text.rating,
        }
        if obstacle(parse, self.settings.grid):
            return outcome
        first = self.judge(cut(parse)[0])
        outcome["score"] = first.score if len(parse) <= LONGEST else self.score(parse).score
        outcome |= run_tests(first)
        if "damage" in self.settings.tests:
            strangers = (one for one in around if (one.group or one.id) != (text.group or text.id))
            longest = READ_SENTENCES if self.settings.language_model else MOST_SENTENCES
            others = [one.parse for one in strangers if len(one.parse) > 1]
            good = first if len(parse) <= longest else self.judge(parse[:longest])
            outcome |= run_damage_tests(good, others, self.judge, self.checker)
        return outcome

    @cached_property
    def _scale(self) -> str:
        """Scores compare only if this is the same: those of two folds' models do not."""
        weights = self.scorer.weights.tobytes() + self.scorer.kernel_weights.tobytes()
        return hashlib.blake2b(weights, digest_size=6).hexdigest()

    def judge(self, part: Parse) -> Judge:
        """For one of the parts that `cut` gives."""
        return Judge.of(part, self.features, self.scorer)


def _scored_texts(texts: Sequence[Text], settings: RankerSettings) -> list[Text]:
    return [replace(text, parse=scored_text(text.parse, settings).parse) for text in texts]
