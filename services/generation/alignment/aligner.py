"""The learned alignment model: types, the mention finder, the lexicon and clause boundaries."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated

from pydantic import PlainSerializer

from ...languages import Language
from ...readers.items import Series
from ..analysis.facts import Fact
from ..analysis.tables import FactTable, key_rows
from ..columns.categories import Category
from ..columns.types import AnyType
from ..lexicon import (
    WORDS,
    Entry,
    Lexicon,
    Match,
    Phrase,
    slot_symbol,
)
from .clauses import Clause, Segment
from .mentions import MentionFinder
from .senses import Senses, around, sense_probability


@dataclass
class Aligner:
    """The learned model that `TextAligner` applies, with look-ups of types and keys."""

    finder: MentionFinder
    lexicon: Lexicon = field(default_factory=Lexicon)
    boundaries: Mapping[str, float] = field(default_factory=dict)
    """The weight of each feature in the classifier of clause boundaries."""
    endings: Annotated[frozenset[Phrase], PlainSerializer(sorted)] = frozenset()
    """The slots, with the words after them, that end sentences: ("{level}", "cm")."""

    senses: Mapping[str, Senses] = field(default_factory=dict)
    """For each small category that texts give in words, the classifier of its value."""

    @property
    def types(self) -> list[AnyType]:
        """The types of the columns, followed by those of computed facts."""
        return self.finder.types

    @property
    def language(self) -> Language:
        """The language of the texts."""
        return self.types[0].language

    @cached_property
    def facts(self) -> frozenset[Fact]:
        """The facts that have a type."""
        return frozenset(type_.fact for type_ in self.types)

    def add(self, type_: AnyType) -> None:
        """Add the type of another fact."""
        self.types.append(type_)
        for cached in ("facts", "_by_name", "_by_fact", "_incidental"):
            vars(self).pop(cached, None)

    def table(self, series: Series) -> FactTable:
        """The fact table of a series."""
        spelled = [type_.key for type_ in self.types if type_.literal]
        return FactTable(series, self.language, key_rows(series, spelled))

    def is_near(self, segment: Segment, clause: Clause, table: FactTable) -> bool:
        """Whether a mention is close enough to the value at its clause's row to be meant for it."""
        if segment.type is None or segment.stated is None:
            return True
        type_ = self.types[segment.type]
        miss = type_.miss(segment.stated, table.values(type_.fact)[clause.row])
        return miss <= type_.reach * (1 + 1e-9) + 1e-9

    def worded(self, clause: Clause, table: FactTable) -> Iterator[tuple[Match, str, str]]:
        """The clause's phrases that state a small category, each with the column and its value."""
        for match in self.lexicon.statements(clause.symbols):
            for type_ in map(self.type_of_key, match.entry.subject.columns[:1]):
                value = table.values(type_.fact)[clause.row]
                if isinstance(type_, Category) and type_.attribute and type_.is_small and value:
                    yield match, type_.key, value

    def sense_errors(self, clause: Clause, table: FactTable) -> Iterator[tuple[Match, float]]:
        """The `worded` phrases, each with the probability that it means another value."""
        for match, column, value in self.worded(clause, table):
            yield (
                match,
                1
                - sense_probability(
                    self.senses.get(column, {}), around(clause.symbols, match), value
                ),
            )

    def columns(self, clause: Clause) -> list[str]:
        """The keys that a clause states, in mentions or in words."""
        keys = [
            self.types[segment.type].key for segment in clause.values if segment.type is not None
        ]
        for _, _, entry in self.lexicon.statements(clause.symbols):
            keys += entry.subject.columns if len(entry.subject.columns) == 1 else ()
        return self.keys(keys)

    def keys(self, stated: Iterable[str]) -> list[str]:
        """The distinct keys that count as a topic: not times, nor attributes that have only
        words."""
        return [key for key in dict.fromkeys(stated) if key not in self._incidental]

    def type_of(self, expression: str) -> AnyType:
        """The type of a fact, by its expression."""
        return self.types[self._by_fact[expression]]

    def type_of_key(self, key: str) -> AnyType:
        """The type of a column, or of a fact of several columns."""
        return self._by_name[key]

    def is_clock(self, column: str) -> bool:
        """Whether the column tells the rows of a series apart in time."""
        return column in self._incidental and self.type_of_key(column).kind == "clock"

    def is_attribute(self, column: str) -> bool:
        """Whether a column is the same in every row of a series."""
        return self.type_of_key(column).attribute

    @cached_property
    def _incidental(self) -> set[str]:
        if all(type_.attribute for type_ in self.types):
            return set()
        columns = [type_ for type_ in self.types if type_.name == type_.key]
        clocks = {type_.key for type_ in columns if type_.kind == "clock" and not type_.attribute}
        spelled = {type_.key for type_ in self.types if type_.literal}
        return clocks | {type_.key for type_ in columns if type_.attribute} - spelled

    def slot(self, segment: Segment) -> str:
        """A segment's symbol, with the slot's symbol in place of a term's words."""
        if segment.entry and segment.type is not None:
            return slot_symbol(self.types[segment.type].expression, WORDS)
        return segment.symbol

    def term_type(self, entry: Entry) -> int | None:
        """The index of the type whose value an entry's phrase gives, if it is a term."""
        subject = entry.subject
        cell = subject.operands[0] if subject.operator == "point" else subject
        return self._by_fact.get(cell.text) if entry.states[0].operator != "given" else None

    @cached_property
    def _by_name(self) -> dict[str, AnyType]:
        return {type_.name: type_ for type_ in reversed(self.types)}

    @cached_property
    def _by_fact(self) -> dict[str, int]:
        return {type_.expression: index for index, type_ in enumerate(self.types)}

    def by_row(self, segment: Segment) -> bool:
        """Whether a segment gives a value that differs from row to row."""
        return segment.type is not None and not self.types[segment.type].attribute
