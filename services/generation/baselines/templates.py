"""The template method: the user's own pattern, its slots filled as the classic method's are."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Self

from ...errors import InputError
from ...models.base import State
from ..checking.checker import TextChecker
from ..grammars.grammar import Grammar
from ..induction.training import TrainingResult
from ..settings import GeneratorSettings
from ..writers import Candidate, Example, RuleRow, WriterInput, named, rule_rows
from .slots import NumberedSlots


@dataclass(frozen=True)
class TemplateWriter:
    """A `Writer` that fills one pattern."""

    pattern: str
    slots: NumberedSlots

    @classmethod
    def fit(
        cls,
        examples: Sequence[Example],
        training: TrainingResult,
        checker: TextChecker,
        settings: GeneratorSettings,
    ) -> Self:
        template = cls(settings.template or "", NumberedSlots.fit(examples, checker.aligner))
        known = ", ".join(f"{name}1" for name in template.slots.names)
        rest = template.slots.pattern.sub(" ", template.pattern)
        if unknown := re.search(r"\b[A-Z_]{3,}\d{1,3}\b", rest):
            raise InputError(f"The template's {unknown[0]} is no slot. The slots are {known}, ...")
        if rest == template.pattern:
            raise InputError(f"The template has no slot. The slots are {known}, ...")
        return template

    @classmethod
    def from_state(cls, state: State, checker: TextChecker, settings: GeneratorSettings) -> Self:
        return cls(
            settings.template or "",
            NumberedSlots.from_state(state.values["terms"], checker.aligner),
        )

    def state(self) -> State:
        return State({"terms": self.slots.state()}, {})

    def grammars(self) -> dict[int | None, Grammar]:
        return {None: Grammar("S", {("S", tuple(self.pattern.split())): 1})}

    def rules(self) -> list[RuleRow]:
        return rule_rows(None, self.grammars()[None])

    def write(self, source: WriterInput, decoder: str, count: int, rng: Random) -> list[Candidate]:
        slots = [
            (self.slots.names.index(name), int(number))
            for name, number in self.slots.pattern.findall(self.pattern)
        ]
        filled = self.slots.fill(dict(sorted(slots)), source.table)
        cited = tuple(citation for slot in slots for citation in filled.get(slot, ()))
        words = (filled[slot][0].words if slot in filled else "" for slot in slots)
        text = " ".join(self.slots.pattern.sub(lambda _: next(words), self.pattern).split())
        rules = named(self.grammars()[None].rules)
        return [Candidate(text, rules, cited)] if cited else []
