"""What a text states, and which of its obligations that leaves unmet."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from ..readers.items import members
from .alignment.clauses import Aligner, Clause
from .analysis.facts import Fact, conjunction, parse
from .analysis.sheets import Sheet
from .columns.base import FAR, Stated
from .columns.types import AnyType
from .lexicon import Entry
from .rulebook import Obligation


class Statement(NamedTuple):
    key: str
    """The column that it is about, or a fact of several columns."""
    row: int
    """Of the sheet."""
    stated: Stated | None
    """The values that it covers. None if it speaks of the column as a whole."""
    fact: Fact
    in_words: bool = False
    during: tuple[Fact, ...] = ()
    """What its clause says of its time."""
    meaning: tuple[Fact, ...] = ()
    """Of its words."""


class Duty(NamedTuple):
    """An obligation, for one value of one series."""

    obligation: Obligation
    type: AnyType
    row: int
    value: Any

    def distance(self, statements: Sequence[Statement], sheet: Sheet) -> float:
        """From the value to the nearest of the statements. Infinite if none is about it."""
        obligation, fact = self.obligation, self.type.fact
        if obligation.is_required:
            return 0 if any(self._tells(own, sheet) for own in statements) else float("inf")
        twin = obligation.twin
        for other in (s for s in statements if s.key == twin):
            if sheet.cell(twin, self.row) == self.value or self._miss(other) == 0:
                return 0
        own = [
            s for s in statements if s.key == self.type.key and s.in_words >= obligation.in_words
        ]
        if obligation.is_timely:
            own = [s for s in own if sheet.holds(s.during, self.row)]
        if fact.operator not in ("column", "hour"):
            # A weekday is not told by another part of its date, nor a sum by a cell.
            own = [s for s in own if s.fact is fact or s.in_words]
        if not own or obligation.slack == FAR:
            return 0 if own or obligation.if_stated else float("inf")
        own = [s for s in own if s.fact is fact or s.in_words] or own[:0]
        if obligation.in_order and own:
            own.sort(key=lambda statement: statement.row)
            before = max(sum(statement.row <= self.row for statement in own), 1)
            own = own[before - 1 : before + self.type.graded]
            if any(self._is_between(*pair, sheet) for pair in pairwise(own)):
                return 0
        return min(map(self._miss, own), default=FAR)

    def _tells(self, statement: Statement, sheet: Sheet) -> bool:
        """Whether it gives a value that makes the obligation's conditions hold."""
        when = [parse(text) for text in self.obligation.when]
        if statement.key != self.type.key:
            return False
        if statement.in_words:
            return conjunction(statement.meaning) in self.obligation.told_by
        if statement.stated is None or statement.fact is not self.type.fact:
            return any(statement.fact is fact.subject for fact in when)
        cells = enumerate(sheet.values(self.type.fact))
        values = (value for row, value in cells if sheet.holds(when, row))
        return any(self.type.true(statement.stated, value) for value in values)

    def _miss(self, statement: Statement) -> float:
        if statement.stated is None:
            return 0 if self.obligation.in_order else FAR
        if isinstance(self.value, tuple):
            return 0 if self.value[0] in members(str(statement.stated)) else FAR
        return self.type.miss(statement.stated, self.value)

    def is_met(self, statements: Sequence[Statement], sheet: Sheet) -> bool:
        return self.distance(statements, sheet) <= min(self.obligation.slack, FAR / 2) + 1e-9

    def _is_between(self, one: Statement, other: Statement, sheet: Sheet) -> bool:
        """Whether the value lies on the way from one statement's to the other's."""
        first, last = (sheet.values(self.type.fact)[s.row] for s in (one, other))
        legs = [
            sheet.difference(self.type.key, *pair)
            for pair in ((first, self.value), (self.value, last))
        ]
        return None not in legs and (legs[0] or 0) * (legs[1] or 0) > 0


def duties(obligations: Sequence[Obligation], aligner: Aligner, sheet: Sheet) -> Iterator[Duty]:
    """What the obligations come to for one series."""
    for obligation in obligations:
        type_ = aligner.type_of(obligation.fact)
        columns = [sheet.values(parse(text)) for text in obligation.when]
        seen = set()
        for row, (value, *holds) in enumerate(zip(sheet.values(type_.fact), *columns, strict=True)):
            if value is None or not all(holds):
                continue
            for one in [(member,) for member in value] if isinstance(value, tuple) else [value]:
                mark = (
                    row
                    if obligation.in_order or obligation.is_timely
                    else one
                    if obligation.slack < FAR and not obligation.is_required
                    else None
                )
                if mark not in seen:
                    seen.add(mark)
                    yield Duty(obligation, type_, row, one)


def in_figures(type_: AnyType, stated: Stated | None, sheet: Sheet, row: int) -> Statement:
    """What a slot's value states. The lowest of a column, say, is one of its cells."""
    fact = type_.fact.operands[0] if type_.fact.operator == "round" else type_.fact
    if fact.picked is not fact and (source := sheet.source(fact, row)) in sheet.rows:
        row = sheet.rows.index(source)
    return Statement(type_.key, row, stated, fact.picked)


def in_words(states: Sequence[Fact], sheet: Sheet, row: int) -> Statement | None:
    """What words with these conditions state of a column, at a row."""
    condition, subject = states[0], states[0].subject
    if len(subject.columns) != 1:
        return None
    key, stated = subject.columns[0], None
    if condition.is_membership:
        stated = condition.operands[0].value
    elif subject.operator in ("max", "min", "first", "last"):
        value = sheet.values(subject)[row]
        stated = (value, value) if isinstance(value, float) else value
    elif subject.by_row and len(sheet) > 1:
        value = stated = sheet.cell(key, row)
        if isinstance(value, float):
            is_band = not subject.by_discourse and subject.operator in ("column", "point")
            holds = list(map(all, zip(*map(sheet.values, states), strict=True))) if is_band else []
            others = (sheet.cell(key, other) for other, true in enumerate(holds) if true)
            offsets = [0, *(sheet.difference(key, value, other) or 0 for other in others)]
            stated = value + min(offsets), value + max(offsets)
    return Statement(key, row, stated, subject, in_words=True, meaning=tuple(states))


def statements_of(clause: Clause, aligner: Aligner, sheet: Sheet) -> list[Statement]:
    """Whether they are true or not."""
    found = [
        in_figures(aligner.types[piece.type], piece.stated, sheet, clause.row)
        for piece in clause.values
        if piece.type is not None and not piece.entry
    ]
    worded = (
        in_words(m.entry.states, sheet, clause.row)
        for m in aligner.lexicon.statements(clause.symbols)
    )
    return timed([*found, *filter(None, worded)], (piece.entry for piece in clause.values))


def timed(statements: Iterable[Statement], terms: Iterable[Entry | None]) -> list[Statement]:
    """The statements of a clause, with the time that its terms give."""
    during = tuple(fact for term in terms if term for fact in term.states if fact.is_about_time)
    return [statement._replace(during=during) for statement in statements]
