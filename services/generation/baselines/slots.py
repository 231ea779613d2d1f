"""The classic slots: mentions become SPEED1, SPEED2..., and are filled from a series' changes."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple, Self

from pydantic import TypeAdapter

from ..alignment.aligner import Aligner
from ..alignment.clauses import Alignment, Segment
from ..analysis.facts import Fact
from ..analysis.tables import FactTable
from ..columns.directions import Direction
from ..columns.types import AnyType
from ..tokens import spell
from ..writers import Citation, Example, citations

NumberedSlot = tuple[int, int]
"""The index of a type, and the slot's number from 1."""


class Term(NamedTuple):
    """Words that stand for a value."""

    type: int
    when: tuple[Fact, ...]
    words: str


TERMS = TypeAdapter(list[Term])


class NumberedSlots:
    """Replaces mentions with numbered slots, and fills those from a series."""

    def __init__(self, aligner: Aligner, terms: list[Term]) -> None:
        """Of two `terms` that are both true, the earlier is written."""
        self._types, self._terms = aligner.types, terms
        self.names: list[str] = []
        for type_ in aligner.types:
            name = re.sub(r"\W+", "_", type_.name.upper())
            while name[-1:].isdecimal() or name in self.names:
                name += "_"
            self.names.append(name)
        self.pattern = re.compile(rf"\b({'|'.join(self.names)})([1-9]\d?)\b")

    @classmethod
    def fit(cls, examples: Sequence[Example], aligner: Aligner) -> Self:
        """Collect the terms of the training texts, the commonest first."""
        counts = Counter(
            Term(
                segment.type or 0,
                segment.entry.states,
                spell(alignment.tokens[segment.start : segment.end]),
            )
            for alignment, _ in examples
            for segment in values_in(alignment, aligner.types)
            if segment.entry
        )
        return cls(aligner, [term for term, _ in counts.most_common()])

    @classmethod
    def from_state(cls, state: Any, aligner: Aligner) -> Self:
        """Load the terms from their stored `state`."""
        return cls(aligner, TERMS.validate_python(state))

    def state(self) -> Any:
        """The terms as JSON."""
        return TERMS.dump_python(self._terms, mode="json")

    def slot(self, word: str) -> NumberedSlot | None:
        """The slot that a word such as SPEED2 names, or None."""
        found = self.pattern.fullmatch(word)
        return found and (self.names.index(found[1]), int(found[2]))

    def delexicalise(self, alignment: Alignment) -> tuple[list[str], list[str]]:
        """The text's tokens, with a slot for each value; and the words that the slots replace."""
        tokens, replaced, seen, done = list[str](), [], Counter[int](), 0
        for start, end, _, index, *_ in values_in(alignment, self._types):
            assert index is not None
            seen[index] += 1
            space = " " if alignment.tokens[start].startswith(" ") else ""
            tokens += [*alignment.tokens[done:start], f"{space}{self.names[index]}{seen[index]}"]
            replaced.append(spell(alignment.tokens[start:end]))
            done = end
        return [*tokens, *alignment.tokens[done:]], replaced

    def fill(
        self, counts: Mapping[int, int], table: FactTable
    ) -> dict[NumberedSlot, list[Citation]]:
        """The words and source of each slot, given how many slots each type has."""
        filled = {}
        for index, count in counts.items():
            type_ = self._types[index]
            for number, row in enumerate(stretches(self._types, table, type_, count), start=1):
                if words := self._words_for(index, table, row):
                    filled[index, number] = list(citations(type_.fact, table, row, words))
        return filled

    def _words_for(self, index: int, table: FactTable, row: int) -> str | None:
        """The value spelled out, or in a term that is true of it if texts use terms."""
        type_, terms = self._types[index], [term for term in self._terms if term.type == index]
        value = table.values(type_.fact)[row]
        spelled = next(filter(None, (type_.say(f, value) for f in type_.default_forms())), None)
        if spelled and (type_.literal or not terms):
            return spelled[0]
        return next((term.words for term in terms if table.holds(term.when, row)), None)


def values_in(alignment: Alignment, types: Sequence[AnyType]) -> Iterator[Segment]:
    """The mentions, and the words for values other than times."""
    for segment in (segment for clause in alignment.clauses for segment in clause.values):
        if not segment.entry or types[segment.type or 0].kind != "clock":
            yield segment


def stretches(types: Sequence[AnyType], table: FactTable, type_: AnyType, count: int) -> list[int]:
    """The first rows of so many stretches, cut at the largest changes, those of direction first."""
    rows = [row for row, value in enumerate(table.values(type_.fact)) if value is not None]
    directions = [other for other in types if isinstance(other, Direction)]

    def size(measured: AnyType, before: int, after: int) -> float:
        old, new = (table.values(measured.fact)[row] for row in (before, after))
        return abs(
            (table.difference(measured.fact.columns[0], old, new) or 0) / measured.standard_unit
            or old != new
        )

    changes = {
        after: (
            any(size(direction, before, after) for direction in directions),
            size(type_, before, after),
        )
        for before, after in pairwise(rows)
    }
    cuts = sorted(
        (row for row in changes if any(changes[row])), key=changes.__getitem__, reverse=True
    )
    if len(cuts) >= count - 1:
        return rows[:1] + sorted(cuts[: count - 1])
    return [rows[round(n * (len(rows) - 1) / (count - 1))] for n in range(count)] if rows else []
