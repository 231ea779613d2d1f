"""What the methods of writing have in common."""

from collections.abc import Iterable, Iterator, Sequence
from random import Random
from typing import NamedTuple, Protocol, Self

from ..models.base import State
from .alignment.clauses import Alignment
from .analysis.facts import Fact
from .analysis.tables import FactTable
from .checking.checker import TextChecker
from .grammars.grammar import Grammar, Rule
from .induction.training import TrainingResult
from .settings import GeneratorSettings, Status


class Citation(NamedTuple):
    """Words of a text, with a cell that they come from."""

    column: str
    row: int
    """Of the series, from 0."""
    words: str
    fact: str


class Candidate(NamedTuple):
    text: str
    rules: tuple[str, ...] = ()
    """Of its derivation, each as "left -> right"."""
    citations: tuple[Citation, ...] = ()
    status: Status = "ok"
    reason: str | None = None
    """Why the status is not ok."""


class RuleRow(NamedTuple):
    cluster: int | None
    left: str
    right: str
    probability: float
    """Before the data is seen."""
    seen: int
    triggers: str
    """What the rule needs, and what makes it likelier."""


class WriterInput(NamedTuple):
    """A series, ready to be written about."""

    table: FactTable
    cluster: int


class Example(NamedTuple):
    """A training text, as it was read."""

    alignment: Alignment
    cluster: int


class Writer(Protocol):
    @classmethod
    def fit(
        cls,
        examples: Sequence[Example],
        training: TrainingResult,
        checker: TextChecker,
        settings: GeneratorSettings,
    ) -> Self: ...

    @classmethod
    def from_state(
        cls, state: State, checker: TextChecker, settings: GeneratorSettings
    ) -> Self: ...

    def state(self) -> State: ...

    def write(self, source: WriterInput, decoder: str, count: int, rng: Random) -> list[Candidate]:
        """Up to `count`, the best first, and none if there is nothing that it can say."""

    def grammars(self) -> dict[int | None, Grammar]:
        """By cluster, in words and slots that can be exported."""

    def rules(self) -> list[RuleRow]: ...


def citations(fact: Fact, table: FactTable, row: int, words: str) -> Iterator[Citation]:
    """One for each of the fact's columns."""
    source = table.source(fact, row)
    return (Citation(column, source, words, fact.text) for column in fact.columns)


def named(rules: Iterable[Rule]) -> tuple[str, ...]:
    """As a candidate holds them: each once."""
    return tuple(map(str, dict.fromkeys(rules)))


def rule_rows(cluster: int | None, grammar: Grammar) -> list[RuleRow]:
    return [
        RuleRow(
            cluster,
            rule.left,
            str(rule).removeprefix(f"{rule.left} ->").strip(),
            rule.probability,
            round(rule.seen),
            triggers="",
        )
        for rule in grammar.rules
    ]
