"""Patterns: templates with the conditions and statements that the lexicon gives their words."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from .alignment.aligner import Aligner
from .analysis.facts import Fact, parse
from .analysis.tables import FactTable, Said
from .lexicon import END, START, Entry, Phrase, is_slot
from .rulebook import Slot, Template


class Topic(NamedTuple):
    """A group of templates that state the same keys and can stand at the same point of a text."""

    keys: tuple[str, ...]
    again: tuple[str, ...] = ()
    """The keys that the text must have stated already."""
    opens: bool = True
    by_row: bool = False
    """Whether they are about a row, rather than about the whole series."""
    in_order: bool = True

    def __str__(self) -> str:
        keys = ", ".join(f"{key} again" if key in self.again else key for key in self.keys)
        return f"{'Sentence' if self.opens else 'Clause'}[{keys}]"


class Pattern:
    """A template analysed with the lexicon: its symbols, conditions, statements and topic."""

    def __init__(self, template: Template, aligner: Aligner) -> None:
        self.template, self._aligner = template, aligner
        self.symbols = template.symbols(aligner.language)
        self.trigrams = set(zip(*(self.symbols[n:] for n in range(3)), strict=False))
        self.slots = [part for part in template.parts if isinstance(part, Slot)]
        self.statements = aligner.lexicon.statements(self.symbols)
        self._matches = aligner.lexicon.conditions(self.symbols)
        written = list(map(parse, template.when))
        self.conditions = _merged(
            [*written, *(f for match in self._matches for f in match.entry.when)]
        )
        types = self.types = [aligner.type_of(slot.expression) for slot in self.slots]
        subjects = [match.entry.subject for match in self.statements]
        facts = [*(type_.fact for type_ in types), *subjects]
        self.columns = {column for fact in facts for column in fact.columns}
        self.worded = [subject.columns[0] for subject in subjects if len(subject.columns) == 1]
        self.keys = aligner.keys([*(type_.key for type_ in types), *self.worded])
        has_position = any(subject.operator == "position" for subject in subjects)
        self.is_timed = has_position or any(map(aligner.is_clock, self.columns))
        self._tests = sorted(self.conditions, key=lambda fact: fact.by_discourse)
        """The conditions, with those first whose values are cached once for all drafts."""
        self.by_row = any(not type_.attribute for type_ in types) or any(
            subject.by_row and self._varies(subject) for subject in subjects
        )
        keys = tuple(sorted(self.keys))
        again = tuple(sorted(f.columns[0] for f in written if f.operator == "said" and f.columns))
        self.topic = Topic(keys, again, template.opens, self.by_row, template.in_order)
        self.joint, self.lead = joint(self.symbols), lead(self.symbols, keys)

    @property
    def words(self) -> list[Entry]:
        """The entries of its single words, other than connectives."""
        entries = (
            self._aligner.lexicon.entries.get((word,)) for word in self.symbols if word.isalpha()
        )
        return [e for e in entries if e and not self._aligner.language.is_connective(e.phrase[0])]

    @property
    def is_sound(self) -> bool:
        """Whether it states something, and its words cannot be taken for those of another fact."""
        # In "becoming light this evening", the time belongs to words that have no row.
        has_no_row = any(
            any(map(self._varies, entry.when)) and not any(fact.by_row for fact in entry.when)
            for entry in self.words
            if entry in (match.entry for match in self._matches)
        )
        # In "rising {gusts}", a reader would take the figure for that of the speed.
        subjects = (match.entry.subject for match in self.statements)
        changes = (
            self._aligner.type_of_key(c) for s in subjects if s.by_discourse for c in s.columns
        )
        changed, given = (
            {t.key for t in group if t.kind == "number"} for group in (changes, self.types)
        )
        is_adrift = changed and given and changed.isdisjoint(given)
        return bool(self.keys) and not (is_adrift or (self.is_timed and has_no_row and self.slots))

    def holds(self, table: FactTable, said: Said, row: int) -> bool:
        """Whether its conditions hold at a row, or at any row if it is about the whole series."""
        if self.by_row:
            return table.holds(self._tests, row, said)
        return any(table.holds(self._tests, index, said) for index in range(len(table)))

    def rows(self, table: FactTable) -> list[int]:
        """The rows at which its slots have values and its conditions on the data hold."""
        rows = list(range(len(table)))
        for fact in self._tests:
            if not rows or fact.by_discourse:
                break
            holds = table.values(fact)
            rows = [row for row in rows if holds[row]]
        for type_ in self.types if rows else ():
            values = table.values(type_.fact)
            rows = [row for row in rows if values[row] is not None]
        return rows

    def bounds(self, fact: Fact) -> tuple[tuple[str, float], ...]:
        """The operator and the number of each condition that compares the fact with a number."""
        return tuple(
            (condition.operator, edge)
            for condition in self.conditions
            if condition.operator in ("<", "<=", ">", ">=") and condition.operands[0] is fact
            if isinstance(edge := condition.operands[1].value, float)
        )

    def _varies(self, fact: Fact) -> bool:
        return not all(map(self._aligner.is_attribute, fact.columns))


def _merged(conditions: Iterable[Fact]) -> list[Fact]:
    """The distinct conditions. Only the first that picks a row is kept for each column, since
    "highest and lowest" would mean "constant"."""
    merged: dict[object, Fact] = {}
    for fact in conditions:
        merged.setdefault(fact.columns if fact.picks_row else fact, fact)
    return list(merged.values())


def lead(symbols: Sequence[str], keys: Iterable[str]) -> str:
    """A clause's opening: its first symbol and first key, which decide what it may follow."""
    return " ".join([symbols[0], *sorted(keys)[:1]])


def joint(symbols: Sequence[str]) -> str:
    """A clause's ending: its first slot and last two symbols, which decide what may follow it."""
    inner: Phrase = tuple(symbol for symbol in symbols if symbol not in (START, END))
    return " ".join([*[symbol for symbol in inner[:-2] if is_slot(symbol)][:1], *inner[-2:]])
