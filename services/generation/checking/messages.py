"""The kinds of finding, and the wording of facts and values in their messages."""

from collections.abc import Sequence
from typing import NamedTuple

from ..alignment.aligner import Aligner
from ..analysis.facts import Fact, conjunction, name, parse
from ..analysis.functions import AGGREGATES
from ..analysis.tables import FactTable
from ..columns.base import shown
from ..fallback import time_of
from ..statements import Requirement

CONTRADICTS, UNFOUNDED, LEAVES_OUT = "contradicts the data", "not in the data", "leaves out"
BREAKS_RULE = "breaks a house rule"
"""The kinds of finding."""
CERTAIN = 0.99
FIGURE, WORD = 0.9, 0.6
"""The probability that an unexplained number or name is a claim, and that another word is."""
MAX_LISTED = 3
"""The most values or rows that a finding names."""


class ClauseFinding(NamedTuple):
    """A finding in a clause, located by tokens."""

    start: int
    end: int
    """The indices of its first token and of the one after its last."""
    kind: str
    probability: float
    related: str | None
    why: str
    """What a message says after quoting the words."""


def described(fact: Fact, table: FactTable, rows: Sequence[int]) -> str:
    """A fact with its rows, counted from 1, such as "speed, row 3"."""
    if len(table) == 1 or not fact.by_row:
        return fact.text
    numbers = [str(table.rows[row] + 1) for row in dict.fromkeys(rows)]
    return f"{fact}, {'rows' if numbers[1:] else 'row'} {_listed(numbers)}"


def value_of(condition: Fact, aligner: Aligner, table: FactTable, row: int) -> str:
    """The values that a fact or a condition is about, such as "speed is 26 at 12:00"."""
    subject = condition.subject
    is_value = subject.operator in (*AGGREGATES, "column") or subject in aligner.facts
    facts = [subject] if is_value else [parse(name(column)) for column in subject.columns]
    parts = []
    for fact in (fact for fact in facts if not (aligner.is_clock(fact.text) and len(table) > 1)):
        show = aligner.type_of(fact.text).show if fact in aligner.facts else shown
        parts.append(f"{fact} is {show(table.values(fact)[row])}")
    if len(table) == 1 or not condition.by_row:
        return " and ".join(parts)
    when = time_of(table.series, table.rows[row])
    return f"{' and '.join(parts)} at {when}" if parts else f"it is about {when}"


def owed(unmet: Sequence[Requirement], table: FactTable) -> str:
    """A description of unmet requirements on one fact, such as "speed (26 at 12:00)"."""
    type_, obligation = unmet[0].type, unmet[0].obligation
    if obligation.in_words or obligation.is_required:
        facts = [fact for fact in map(parse, obligation.when) if not fact.picks_row]
        return f"that {conjunction(facts)}" if facts else type_.name
    values: dict[str, str] = {}
    for requirement in unmet:
        is_timed = len(table) > 1 and not type_.attribute
        when = f" at {time_of(table.series, table.rows[requirement.row])}" if is_timed else ""
        values.setdefault(type_.show(requirement.value), when)
    return f"{type_.name} ({_listed([value + when for value, when in values.items()])})"


def _listed(parts: Sequence[str]) -> str:
    return ", ".join([*parts[:MAX_LISTED], "..."] if len(parts) > MAX_LISTED else parts)
