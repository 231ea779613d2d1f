"""The interface of a method of writing, and the types that it takes and returns."""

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
    """A link from some words of a text to a cell that they state."""

    column: str
    row: int
    """The row of the series, from 0."""
    words: str
    fact: str


class Candidate(NamedTuple):
    """One text about a series."""

    text: str
    rules: tuple[str, ...] = ()
    """The rules of its derivation, each as "left -> right"."""
    citations: tuple[Citation, ...] = ()
    status: Status = "ok"
    reason: str | None = None
    """Why the status is not ok."""


class RuleRow(NamedTuple):
    """A row of the view `rules`."""

    cluster: int | None
    left: str
    right: str
    probability: float
    """The probability before the data is seen."""
    seen: int
    triggers: str
    """What the rule needs, and what makes it likelier."""


class WriterInput(NamedTuple):
    """A series to write about, with its cluster."""

    table: FactTable
    cluster: int


class Example(NamedTuple):
    """An aligned training text, with the cluster of its series."""

    alignment: Alignment
    cluster: int


class Writer(Protocol):
    """A method of writing. `generator.WRITERS` lists the implementations."""

    @classmethod
    def fit(
        cls,
        examples: Sequence[Example],
        training: TrainingResult,
        checker: TextChecker,
        settings: GeneratorSettings,
    ) -> Self:
        """Learn from aligned texts."""

    @classmethod
    def from_state(cls, state: State, checker: TextChecker, settings: GeneratorSettings) -> Self:
        """Load a writer from its stored `state`."""

    def state(self) -> State:
        """The values and arrays that a model file stores."""

    def write(self, source: WriterInput, decoder: str, count: int, rng: Random) -> list[Candidate]:
        """Up to `count` texts, the best first, or none if nothing true can be said."""

    def grammars(self) -> dict[int | None, Grammar]:
        """The grammars that can be exported, by cluster."""

    def rules(self) -> list[RuleRow]:
        """The rows of the view `rules`."""


def citations(fact: Fact, table: FactTable, row: int, words: str) -> Iterator[Citation]:
    """A citation for each column of a fact that some words state."""
    source = table.source(fact, row)
    return (Citation(column, source, words, fact.text) for column in fact.columns)


def named(rules: Iterable[Rule]) -> tuple[str, ...]:
    """The distinct rules as strings, for `Candidate.rules`."""
    return tuple(map(str, dict.fromkeys(rules)))


def rule_rows(cluster: int | None, grammar: Grammar) -> list[RuleRow]:
    """A grammar's rules as rows of the view `rules`."""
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
