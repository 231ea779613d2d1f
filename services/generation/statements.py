"""What a text states, and which of its obligations that leaves unmet."""

from bisect import bisect
from collections.abc import Iterable, Sequence
from math import inf
from operator import attrgetter
from typing import Any, NamedTuple

from ..readers.items import members
from .alignment.aligner import Aligner
from .alignment.clauses import Clause
from .analysis.facts import Fact, conjunction, parse
from .analysis.tables import FactTable
from .columns.base import FAR, Stated
from .columns.types import AnyType
from .lexicon import Entry
from .rulebook import Obligation

_ROW = attrgetter("row")


class Statement(NamedTuple):
    """A claim that a text makes about one fact at one row."""

    key: str
    """The column that it is about, or a fact of several columns."""
    row: int
    """The row of the fact table."""
    stated: Stated | None
    """The values that it covers. None if it speaks of the column as a whole."""
    fact: Fact
    in_words: bool = False
    during: tuple[Fact, ...] = ()
    """The conditions that its clause puts on the time."""
    meaning: tuple[Fact, ...] = ()
    """The conditions that its words state, if it is in words."""


class Requirement(NamedTuple):
    """An obligation, applied to one value of one series."""

    obligation: Obligation
    type: AnyType
    row: int
    value: Any

    def distance(self, statements: Sequence[Statement], table: FactTable) -> float:
        """The distance from the value to the nearest statement, or infinity if none is about it."""
        return self.distance_to(self.relevant(statements), table)

    def relevant(self, statements: Sequence[Statement]) -> list[Statement]:
        """The statements that can meet the obligation, in the order of their rows."""
        obligation, key, fact = self.obligation, self.type.key, self.type.fact
        if obligation.is_required:
            return [statement for statement in statements if statement.key == key]
        # A weekday is not stated by another part of its date, nor a sum by a cell.
        takes_any_figure = fact.operator in ("column", "hour") and not obligation.in_words
        relevant = [
            s
            for s in statements
            if s.key == obligation.twin
            or (
                s.key == key
                and (s.in_words or takes_any_figure or (s.fact is fact and not obligation.in_words))
            )
        ]
        relevant.sort(key=_ROW)
        return relevant

    def distance_to(self, relevant: Sequence[Statement], table: FactTable) -> float:
        """The `distance` to statements that are known to be `relevant`."""
        obligation, fact = self.obligation, self.type.fact
        if obligation.is_required:
            return 0 if any(self._tells(statement, table) for statement in relevant) else inf
        if twin := obligation.twin:
            for other in (s for s in relevant if s.key == twin):
                if table.cell(twin, self.row) == self.value or self._miss(other) == 0:
                    return 0
            relevant = [s for s in relevant if s.key != twin]
        if obligation.is_timely:
            relevant = [s for s in relevant if table.holds(s.during, self.row)]
        if not relevant or obligation.slack == FAR:
            return 0 if relevant or obligation.if_stated else inf
        relevant = [s for s in relevant if s.fact is fact or s.in_words]
        if obligation.in_order and len(relevant) > 1:
            before = bisect(relevant, self.row, key=_ROW) or 1
            relevant = relevant[before - 1 : before + 1 if self.type.graded else before]
            if len(relevant) == 2 and self._is_between(relevant[0], relevant[1], table):
                return 0
        return min(map(self._miss, relevant)) if relevant else FAR

    def _tells(self, statement: Statement, table: FactTable) -> bool:
        """Whether a statement gives a value that makes the obligation's conditions hold."""
        when = [parse(text) for text in self.obligation.when]
        if statement.in_words:
            return conjunction(statement.meaning) in self.obligation.told_by
        if statement.stated is None or statement.fact is not self.type.fact:
            return any(statement.fact is fact.subject for fact in when)
        cells = enumerate(table.values(self.type.fact))
        values = (value for row, value in cells if table.holds(when, row))
        return any(self.type.true(statement.stated, value) for value in values)

    def _miss(self, statement: Statement) -> float:
        if statement.stated is None:
            return 0 if self.obligation.in_order else FAR
        if isinstance(self.value, tuple):
            return 0 if self.value[0] in members(str(statement.stated)) else FAR
        return self.type.miss(statement.stated, self.value)

    def _is_between(self, earlier: Statement, later: Statement, table: FactTable) -> bool:
        """Whether the value lies on the way from the earlier statement's to the later one's."""
        values, key = table.values(self.type.fact), self.type.key
        first_leg = table.difference(key, values[earlier.row], self.value)
        if not first_leg:
            return False
        return first_leg * (table.difference(key, self.value, values[later.row]) or 0) > 0


def unmet_among(
    owed: Sequence[Requirement],
    indices: Iterable[int],
    statements: Sequence[Statement],
    table: FactTable,
) -> list[int]:
    """Those of some requirements, given by index, that the statements do not meet."""
    unmet, obligation, relevant, limit = [], None, list[Statement](), 0.0
    for index in indices:
        requirement = owed[index]
        if requirement.obligation is not obligation:
            obligation, relevant = requirement.obligation, requirement.relevant(statements)
            limit = min(obligation.slack, FAR / 2) + 1e-9
        if requirement.distance_to(relevant, table) > limit:
            unmet.append(index)
    return unmet


def unmet_requirements(
    owed: Sequence[Requirement], statements: Sequence[Statement], table: FactTable
) -> list[Requirement]:
    """The requirements that the statements do not meet."""
    return [owed[index] for index in unmet_among(owed, range(len(owed)), statements, table)]


def requirements(
    obligations: Sequence[Obligation], aligner: Aligner, table: FactTable
) -> list[Requirement]:
    """The requirements that the obligations put on a text about one series."""
    found = []
    for obligation in obligations:
        rows: Sequence[int] = range(len(table))
        for text in obligation.when:
            if rows:
                holds = table.values(parse(text))
                rows = [row for row in rows if holds[row]]
        type_, seen = aligner.type_of(obligation.fact), set()
        is_by_row = obligation.in_order or obligation.is_timely
        is_by_value = obligation.slack < FAR and not obligation.is_required
        values = table.values(type_.fact)
        for row in rows:
            if (cell := values[row]) is None:
                continue
            for value in [(member,) for member in cell] if isinstance(cell, tuple) else (cell,):
                mark = row if is_by_row else value if is_by_value else None
                if mark not in seen:
                    seen.add(mark)
                    found.append(Requirement(obligation, type_, row, value))
    return found


def spelled_statement(
    type_: AnyType, stated: Stated | None, table: FactTable, row: int
) -> Statement:
    """The statement that a spelled-out value makes. A minimum or maximum is about the row that has
    it."""
    fact = type_.fact.operands[0] if type_.fact.operator == "round" else type_.fact
    if fact.picked is not fact and (source := table.source(fact, row)) in table.rows:
        row = table.rows.index(source)
    return Statement(type_.key, row, stated, fact.picked)


def in_words(states: Sequence[Fact], table: FactTable, row: int) -> Statement | None:
    """The statement that words with these conditions make at a row, if they are about one
    column."""
    condition, subject = states[0], states[0].subject
    if len(subject.columns) != 1:
        return None
    key, stated = subject.columns[0], None
    if condition.is_membership:
        stated = condition.operands[0].value
    elif subject.operator in ("max", "min", "first", "last"):
        value = table.values(subject)[row]
        stated = (value, value) if isinstance(value, float) else value
    elif subject.by_row and len(table) > 1:
        value = stated = table.cell(key, row)
        if isinstance(value, float):
            is_band = not subject.by_discourse and subject.operator in ("column", "point")
            holds = list(map(all, zip(*map(table.values, states), strict=True))) if is_band else []
            others = (table.cell(key, other) for other, true in enumerate(holds) if true)
            offsets = [0, *(table.difference(key, value, other) or 0 for other in others)]
            stated = value + min(offsets), value + max(offsets)
    return Statement(key, row, stated, subject, in_words=True, meaning=tuple(states))


def statements_of(clause: Clause, aligner: Aligner, table: FactTable) -> list[Statement]:
    """The statements of an aligned clause, whether they are true or not."""
    found = [
        spelled_statement(aligner.types[segment.type], segment.stated, table, clause.row)
        for segment in clause.values
        if segment.type is not None and not segment.entry
    ]
    worded = (
        in_words(m.entry.states, table, clause.row)
        for m in aligner.lexicon.statements(clause.symbols)
    )
    return timed([*found, *filter(None, worded)], (segment.entry for segment in clause.values))


def timed(statements: Iterable[Statement], terms: Iterable[Entry | None]) -> list[Statement]:
    """The statements of a clause, each with the time that the clause's terms give."""
    during = tuple(fact for term in terms if term for fact in term.states if fact.is_about_time)
    if not during:
        return list(statements)
    return [statement._replace(during=during) for statement in statements]
