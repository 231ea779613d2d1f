"""The full method: draws drafts from the rulebook, and keeps the one that they agree on most."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from random import Random
from typing import Self

from ...models.base import State
from ..checking.checker import Checker
from ..checking.messages import owed
from ..fallback import raw_cells
from ..grammars.decoders import DECODERS
from ..grammars.grammar import Grammar
from ..induction.training import Lessons
from ..patterns import Pattern
from ..settings import GeneratorSettings
from ..writers import Candidate, Case, Example, RuleRow, citations
from . import productions
from .choices import Chooser, Weights, fit_weights
from .decoding import Decoding
from .drafts import Draft, statements_in
from .repertoire import Repertoire
from .selection import Scene
from .training import events


@dataclass(frozen=True)
class Planner:
    checker: Checker
    weights: Weights

    @classmethod
    def fit(
        cls,
        examples: Sequence[Example],
        lessons: Lessons,
        checker: Checker,
        settings: GeneratorSettings,
    ) -> Self:
        repertoire = Repertoire(checker.rulebook, checker.aligner)
        chosen = events(repertoire, examples, lessons.used, lessons.forms)
        return cls(checker, fit_weights(chosen) if examples else Weights())

    @classmethod
    def from_state(cls, state: State, checker: Checker, settings: GeneratorSettings) -> Self:
        values = state.values
        return cls(checker, Weights(values["inputs"], values["outputs"], state.arrays["weights"]))

    def state(self) -> State:
        inputs, outputs, values = self.weights
        return State({"inputs": list(inputs), "outputs": list(outputs)}, {"weights": values})

    def grammars(self) -> dict[int | None, Grammar]:
        has_rules = self._repertoire.topics or self._repertoire.house
        return {None: productions.grammar(self._repertoire)} if has_rules else {}

    def rules(self) -> list[RuleRow]:
        return list(productions.rule_rows(self._repertoire, self._chooser))

    def write(self, case: Case, decoder: str, count: int, rng: Random) -> list[Candidate]:
        scene = Scene(self._repertoire, case.sheet, case.cluster)
        decoding = Decoding(scene, self._chooser, self.checker, DECODERS[decoder], rng)
        blocked = decoding.editor.blocked
        return [self._candidate(*pair, scene, blocked) for pair in decoding.best(count)]

    def _candidate(
        self, text: str, draft: Draft, scene: Scene, blocked: Sequence[Pattern]
    ) -> Candidate:
        sheet = scene.sheet
        cited = (
            citation
            for step in draft.steps
            for statement, words in statements_in(step, sheet)
            if not (statement.fact.by_discourse or statement.fact.operator in ("step", "next"))
            for citation in citations(statement.fact, sheet, statement.row, words)
        )
        candidate = Candidate(text, productions.derivation(draft.steps), tuple(cited))
        if not draft.unmet and not blocked:
            return candidate
        unmet = [scene.duties[index] for index in sorted(draft.unmet)]
        by_fact = {duty.type.fact: [d for d in unmet if d.type is duty.type] for duty in unmet}
        columns = {column for fact in by_fact for column in fact.columns}
        cells = raw_cells(sheet.series, columns.union(*(pattern.columns for pattern in blocked)))
        lacks = [owed(own, sheet) for own in by_fact.values()]
        lacks += [f'"{pattern.template.text}", for want of a form' for pattern in blocked]
        reason = f"No sentence could say {'; '.join(lacks)}."
        return candidate._replace(text=f"{text}\n\n{cells}", status="incomplete", reason=reason)

    @cached_property
    def _repertoire(self) -> Repertoire:
        return Repertoire(self.checker.rulebook, self.checker.aligner)

    @cached_property
    def _chooser(self) -> Chooser:
        return Chooser(self.weights)
