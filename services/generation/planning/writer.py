"""The writer of the full preset, which plans drafts from the rulebook and the choice model."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from random import Random
from typing import Self

from ...models.base import State
from ..checking.checker import TextChecker
from ..checking.messages import owed
from ..fallback import raw_cells
from ..grammars.decoders import DECODERS
from ..grammars.grammar import Grammar
from ..induction.training import TrainingResult
from ..patterns import Pattern
from ..settings import GeneratorSettings
from ..writers import Candidate, Example, RuleRow, WriterInput, citations
from . import productions
from .choice_model import ChoiceModel, Weights, fit_weights
from .compiled import CompiledRulebook
from .context import DecodingContext
from .decoding import DraftPool
from .drafts import Draft, statements_in
from .training import decisions


@dataclass(frozen=True)
class Planner:
    """A `Writer` whose drafts are true by construction, and whose status says what they omit."""

    checker: TextChecker
    weights: Weights

    @classmethod
    def fit(
        cls,
        examples: Sequence[Example],
        training: TrainingResult,
        checker: TextChecker,
        settings: GeneratorSettings,
    ) -> Self:
        compiled = CompiledRulebook(checker.rulebook, checker.aligner)
        chosen = decisions(compiled, examples, training.used, training.forms)
        return cls(checker, fit_weights(chosen) if examples else Weights())

    @classmethod
    def from_state(cls, state: State, checker: TextChecker, settings: GeneratorSettings) -> Self:
        values = state.values
        return cls(checker, Weights(values["inputs"], values["outputs"], state.arrays["weights"]))

    def state(self) -> State:
        inputs, outputs, values = self.weights
        return State({"inputs": list(inputs), "outputs": list(outputs)}, {"weights": values})

    def grammars(self) -> dict[int | None, Grammar]:
        has_rules = self._compiled.topics or self._compiled.house
        return {None: productions.grammar(self._compiled)} if has_rules else {}

    def rules(self) -> list[RuleRow]:
        return list(productions.rule_rows(self._compiled, self._choice_model))

    def write(self, source: WriterInput, decoder: str, count: int, rng: Random) -> list[Candidate]:
        context = DecodingContext(self._compiled, source.table, source.cluster)
        pool = DraftPool(context, self._choice_model, self.checker, DECODERS[decoder], rng)
        blocked = pool.editor.blocked
        return [self._candidate(*pair, context, blocked) for pair in pool.best(count)]

    def _candidate(
        self, text: str, draft: Draft, context: DecodingContext, blocked: Sequence[Pattern]
    ) -> Candidate:
        table = context.table
        cited = (
            citation
            for clause in draft.clauses
            for statement, words in statements_in(clause, table)
            if not (statement.fact.by_discourse or statement.fact.operator in ("step", "next"))
            for citation in citations(statement.fact, table, statement.row, words)
        )
        candidate = Candidate(text, productions.derivation(draft.clauses), tuple(cited))
        if not draft.unmet and not blocked:
            return candidate
        unmet = [context.requirements[index] for index in sorted(draft.unmet)]
        by_fact = {
            requirement.type.fact: [d for d in unmet if d.type is requirement.type]
            for requirement in unmet
        }
        columns = {column for fact in by_fact for column in fact.columns}
        cells = raw_cells(table.series, columns.union(*(pattern.columns for pattern in blocked)))
        lacks = [owed(missed, table) for missed in by_fact.values()]
        lacks += [f'"{pattern.template.text}", for want of a form' for pattern in blocked]
        reason = f"No sentence could say {'; '.join(lacks)}."
        return candidate._replace(text=f"{text}\n\n{cells}", status="incomplete", reason=reason)

    @cached_property
    def _compiled(self) -> CompiledRulebook:
        return CompiledRulebook(self.checker.rulebook, self.checker.aligner)

    @cached_property
    def _choice_model(self) -> ChoiceModel:
        return ChoiceModel(self.weights)
