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
from ..alignment.clauses import Alignment
from ..analysis.tables import FactTable
from ..checking.checker import TextChecker
from ..clustering.profiles import Profiles
from ..columns.base import Form
from ..grammars.grammar import Grammar
from ..induction.training import TrainingResult
from ..matrices import Floats
from ..settings import GeneratorSettings
from ..tokens import spell
from ..writers import Candidate, Example, RuleRow, WriterInput

NEIGHBOURS = 50
"""How many neighbours are tried, to find one in which every value can be swapped."""


class ValueSlot(NamedTuple):
    """A value in a training text, which is replaced by the new series' value."""

    type: int
    row: int
    form: Form
    words: str
    """The original words, which stay if the new value has no form."""


DelexicalisedText = list[str | ValueSlot]

_DELEXICALISED = TypeAdapter(list[DelexicalisedText])


@dataclass(frozen=True)
class NearestText:
    """A `Writer` that adapts the text of the nearest training series."""

    aligner: Aligner
    space: Profiles
    points: Floats
    texts: list[DelexicalisedText]

    @classmethod
    def fit(
        cls,
        examples: Sequence[Example],
        training: TrainingResult,
        checker: TextChecker,
        settings: GeneratorSettings,
    ) -> Self:
        series = [example.alignment.table.series for example in examples]
        space = Profiles.fit(series)
        texts = [_delexicalise(example.alignment, training) for example in examples]
        return cls(checker.aligner, space, space.points(series), texts)

    @classmethod
    def from_state(cls, state: State, checker: TextChecker, settings: GeneratorSettings) -> Self:
        space = Profiles.from_state(state.values["space"])
        texts = _DELEXICALISED.validate_python(state.values["texts"])
        return cls(checker.aligner, space, state.arrays["points"], texts)

    def state(self) -> State:
        texts = _DELEXICALISED.dump_python(self.texts, mode="json")
        return State({"space": self.space.state(), "texts": texts}, {"points": self.points})

    def grammars(self) -> dict[int | None, Grammar]:
        return {}

    def rules(self) -> list[RuleRow]:
        return []

    def write(self, source: WriterInput, decoder: str, count: int, rng: Random) -> list[Candidate]:
        distances = np.linalg.norm(self.points - self.space.points([source.table.series]), axis=1)
        order = np.argsort(distances, kind="stable")[: max(count, NEIGHBOURS)]
        filled = sorted((self._fill(self.texts[n], source.table) for n in order), key=itemgetter(0))
        return [Candidate(text) for text in dict.fromkeys(text for _, text in filled)][:count]

    def _fill(self, parts: DelexicalisedText, table: FactTable) -> tuple[int, str]:
        """How many values had to stay as they were, and the text."""
        text, kept = "", 0
        for part in parts:
            if isinstance(part, str):
                text += part
                continue
            type_ = self.aligner.types[part.type]
            said = type_.say(part.form, table.values(type_.fact)[min(part.row, len(table) - 1)])
            text += said[0] if said else part.words
            if not said:
                kept += 1
        return kept, text.strip()


def _delexicalise(alignment: Alignment, training: TrainingResult) -> DelexicalisedText:
    parts: DelexicalisedText = []
    done = 0
    for clause in alignment.clauses:
        for start, end, _, type_, _, entry, _ in clause.values:
            if type_ is not None and not entry and (clause, start) in training.forms:
                space = " " if alignment.tokens[start].startswith(" ") else ""
                form, words = training.forms[clause, start][1], spell(alignment.tokens[start:end])
                parts += ["".join(alignment.tokens[done:start]) + space]
                parts.append(ValueSlot(type_, clause.row, form, words))
                done = end
    return [*parts, "".join(alignment.tokens[done:])]
