"""The classic slots: mentions become SPEED1, SPEED2..., and are filled from a series' changes."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple, Self

from pydantic import TypeAdapter

from ..alignment.aligner import Aligner
from ..alignment.clauses import Piece, Reading
from ..analysis.facts import Fact
from ..analysis.sheets import Sheet
from ..columns.directions import Direction
from ..columns.types import AnyType
from ..tokens import spell
from ..writers import Citation, Example, citations

Slot = tuple[int, int]
"""A type, and a number from 1."""


class Term(NamedTuple):
    """Words that stand for a value."""

    type: int
    when: tuple[Fact, ...]
    words: str


TERMS = TypeAdapter(list[Term])


class Slots:
    def __init__(self, aligner: Aligner, terms: list[Term]) -> None:
        """Of two terms that are true, the earlier is written."""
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
        counts = Counter(
            Term(
                piece.type or 0, piece.entry.states, spell(reading.tokens[piece.start : piece.end])
            )
            for reading, _ in examples
            for piece in values_in(reading, aligner.types)
            if piece.entry
        )
        return cls(aligner, [term for term, _ in counts.most_common()])

    @classmethod
    def from_state(cls, state: Any, aligner: Aligner) -> Self:
        return cls(aligner, TERMS.validate_python(state))

    def state(self) -> Any:
        return TERMS.dump_python(self._terms, mode="json")

    def slot(self, word: str) -> Slot | None:
        found = self.pattern.fullmatch(word)
        return found and (self.names.index(found[1]), int(found[2]))

    def delexicalise(self, reading: Reading) -> tuple[list[str], list[str]]:
        """The text's tokens, with a slot for each value; and the words that the slots replace."""
        tokens, replaced, seen, done = list[str](), [], Counter[int](), 0
        for start, end, _, index, *_ in values_in(reading, self._types):
            assert index is not None
            seen[index] += 1
            space = " " * reading.tokens[start].startswith(" ")
            tokens += [*reading.tokens[done:start], f"{space}{self.names[index]}{seen[index]}"]
            replaced.append(spell(reading.tokens[start:end]))
            done = end
        return [*tokens, *reading.tokens[done:]], replaced

    def fill(self, counts: Mapping[int, int], sheet: Sheet) -> dict[Slot, list[Citation]]:
        """Given how many slots each type has. One with no values fills none."""
        filled = {}
        for index, count in counts.items():
            type_ = self._types[index]
            for number, row in enumerate(stretches(self._types, sheet, type_, count), start=1):
                if words := self._plainly(index, sheet, row):
                    filled[index, number] = list(citations(type_.fact, sheet, row, words))
        return filled

    def _plainly(self, index: int, sheet: Sheet, row: int) -> str | None:
        """The value spelled out, or in a term that is true of it if texts use terms."""
        type_, terms = self._types[index], [term for term in self._terms if term.type == index]
        value = sheet.values(type_.fact)[row]
        spelled = next(filter(None, (type_.say(f, value) for f in type_.default_forms())), None)
        if spelled and (type_.literal or not terms):
            return spelled[0]
        return next((term.words for term in terms if sheet.holds(term.when, row)), None)


def values_in(reading: Reading, types: Sequence[AnyType]) -> Iterator[Piece]:
    """The mentions, and the words for values other than times."""
    for piece in (piece for clause in reading.clauses for piece in clause.values):
        if not piece.entry or types[piece.type or 0].kind != "clock":
            yield piece


def stretches(types: Sequence[AnyType], sheet: Sheet, type_: AnyType, count: int) -> list[int]:
    """The first rows of so many stretches, cut at the largest changes, those of direction first."""
    rows = [row for row, value in enumerate(sheet.values(type_.fact)) if value is not None]
    directions = [own for own in types if isinstance(own, Direction)]

    def size(own: AnyType, before: int, after: int) -> float:
        old, new = (sheet.values(own.fact)[row] for row in (before, after))
        return abs((sheet.difference(own.fact.columns[0], old, new) or 0) / own.notch or old != new)

    changes = {
        after: (any(size(own, before, after) for own in directions), size(type_, before, after))
        for before, after in pairwise(rows)
    }
    cuts = sorted(
        (row for row in changes if any(changes[row])), key=changes.__getitem__, reverse=True
    )
    if len(cuts) >= count - 1:
        return rows[:1] + sorted(cuts[: count - 1])
    return [rows[round(n * (len(rows) - 1) / (count - 1))] for n in range(count)] if rows else []
