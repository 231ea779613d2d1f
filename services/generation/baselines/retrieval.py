"""The baseline that takes the most similar training series' text, and swaps its values."""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import itemgetter
from random import Random
from typing import NamedTuple, Self

import numpy as np
from pydantic import TypeAdapter

from ...models.base import State
from ..alignment.aligner import Aligner
from ..alignment.clauses import Reading
from ..analysis.sheets import Sheet
from ..checking.checker import Checker
from ..clustering.profiles import Profiles
from ..clustering.shapes import Floats
from ..columns.base import Form
from ..grammars.grammar import Grammar
from ..induction.training import Lessons
from ..settings import GeneratorSettings
from ..tokens import spell
from ..writers import Candidate, Case, Example, RuleRow

TRIED = 50
"""So many neighbours are tried, for one whose every value can be swapped."""


class Hole(NamedTuple):
    """The place of a value in a text."""

    type: int
    row: int
    form: Form
    words: str
    """Those that it had."""


Skeleton = list[str | Hole]

_SKELETONS = TypeAdapter(list[Skeleton])


@dataclass(frozen=True)
class NearestText:
    aligner: Aligner
    space: Profiles
    points: Floats
    texts: list[Skeleton]

    @classmethod
    def fit(
        cls,
        examples: Sequence[Example],
        lessons: Lessons,
        checker: Checker,
        settings: GeneratorSettings,
    ) -> Self:
        series = [example.reading.sheet.series for example in examples]
        space = Profiles.fit(series)
        texts = [_skeleton(example.reading, lessons) for example in examples]
        return cls(checker.aligner, space, space.points(series), texts)

    @classmethod
    def from_state(cls, state: State, checker: Checker, settings: GeneratorSettings) -> Self:
        space = Profiles.from_state(state.values["space"])
        texts = _SKELETONS.validate_python(state.values["texts"])
        return cls(checker.aligner, space, state.arrays["points"], texts)

    def state(self) -> State:
        texts = _SKELETONS.dump_python(self.texts, mode="json")
        return State({"space": self.space.state(), "texts": texts}, {"points": self.points})

    def grammars(self) -> dict[int | None, Grammar]:
        return {}

    def rules(self) -> list[RuleRow]:
        return []

    def write(self, case: Case, decoder: str, count: int, rng: Random) -> list[Candidate]:
        distances = np.linalg.norm(self.points - self.space.points([case.sheet.series]), axis=1)
        order = np.argsort(distances, kind="stable")[: max(count, TRIED)]
        filled = sorted((self._fill(self.texts[n], case.sheet) for n in order), key=itemgetter(0))
        return [Candidate(text) for text in dict.fromkeys(text for _, text in filled)][:count]

    def _fill(self, skeleton: Skeleton, sheet: Sheet) -> tuple[int, str]:
        """How many values had to stay as they were, and the text."""
        text, kept = "", 0
        for part in skeleton:
            if isinstance(part, str):
                text += part
                continue
            type_ = self.aligner.types[part.type]
            said = type_.say(part.form, sheet.values(type_.fact)[min(part.row, len(sheet) - 1)])
            text += said[0] if said else part.words
            kept += not said
        return kept, text.strip()


def _skeleton(reading: Reading, lessons: Lessons) -> Skeleton:
    parts: Skeleton = []
    done = 0
    for clause in reading.clauses:
        for start, end, _, type_, _, entry, _ in clause.values:
            if type_ is not None and not entry and (clause, start) in lessons.forms:
                space = " " * reading.tokens[start].startswith(" ")
                form, words = lessons.forms[clause, start][1], spell(reading.tokens[start:end])
                parts += ["".join(reading.tokens[done:start]) + space]
                parts.append(Hole(type_, clause.row, form, words))
                done = end
    return [*parts, "".join(reading.tokens[done:])]
