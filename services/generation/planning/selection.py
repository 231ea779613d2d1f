"""Content selection: what a text about one series may say next, and how likely each choice is."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from ..analysis.facts import parse
from ..analysis.sheets import Said, Sheet
from ..columns.base import FAR, Form
from ..columns.categories import Category
from ..columns.types import AnyType
from ..lexicon import END, START, WORDS, Phrase
from ..patterns import Pattern, Topic
from ..rulebook import Slot
from ..statements import Statement, duties
from ..tokens import DASHES, ending
from .choices import Features, Flags, Menu, Situation
from .features import SheetFeatures, slot_features
from .repertoire import Filler, Repertoire


class State(NamedTuple):
    """A text so far."""

    said: tuple[tuple[str, int], ...] = ()
    """Each key that it has stated, with the row at which it last did."""
    unmet: frozenset[int] = frozenset()
    """Of the series' duties."""
    last: Topic | None = None
    row: int = 0
    joint: str = ""
    closes: bool = True
    """Whether its last sentence may end here."""
    clauses: int = 0
    """Up to a few."""


@dataclass(frozen=True, eq=False)
class Choice:
    """The fillers that one slot of a template has at a row."""

    slot: Slot
    menu: Menu
    fillers: list[Filler | None]
    features: Features
    follows: bool
    """Whether it and the slot just before it both take words."""


class Scene:
    """One series as a repertoire sees it. Drafts meet the same states, so answers are kept."""

    def __init__(self, repertoire: Repertoire, sheet: Sheet, cluster: int) -> None:
        self.repertoire, self.sheet = repertoire, sheet
        aligner = repertoire.aligner
        self.duties = list(duties(repertoire.rulebook.obligations, aligner, sheet))
        columns = aligner.types[: len(sheet.series.columns)]
        relevant = [
            t for t in columns if t.key in repertoire.keys or t.attribute or t.kind == "clock"
        ]
        self.features = SheetFeatures(sheet, relevant, cluster)
        unmet = (n for n, duty in enumerate(self.duties) if not duty.is_met((), sheet))
        self.start = State(unmet=frozenset(unmet))
        self.situation = cache(self._situation)
        self.choices = cache(self._choices)

    def after(self, state: State, topic: Topic, row: int, statements: Sequence[Statement]) -> State:
        """`statements` are all the text's, with those of the new clause."""
        said = dict(state.said) | dict.fromkeys(topic.keys, row)
        unmet = {
            index
            for index, duty in enumerate(self.duties)
            if (
                not duty.is_met(statements, self.sheet)
                if not {duty.type.key, duty.obligation.twin}.isdisjoint(topic.keys)
                else index in state.unmet
            )
        }
        return State(
            tuple(sorted(said.items())),
            frozenset(unmet),
            topic,
            row,
            clauses=min(state.clauses + 1, 3),
        )

    def steps(self, state: State, repeatable: Collection[str] = ()) -> Flags:
        """By row and topic, what may come next. The end of the text is last, at the last row."""
        repertoire, said = self.repertoire, dict(state.said)
        rows = np.array([said.get(key, -1) for key in repertoire.keys], dtype=int)
        # A second value of a category, or one in another place, may take a first value's words.
        wanted = {
            self.duties[n].type.key
            for n in state.unmet
            if isinstance(self.duties[n].type, Category)
        }
        taken = (rows >= 0) & np.array(
            [key not in wanted or len(self.sheet) == 1 for key in repertoire.keys], dtype=bool
        )
        taken &= np.array([key not in repeatable for key in repertoire.keys], dtype=bool)
        fits = ~(repertoire.has_again & (rows < 0)).any(axis=1)
        fits &= ~(repertoire.has_key & ~repertoire.has_again & taken).any(axis=1)
        fits &= np.where(repertoire.opens, state.closes, state.last is not None)
        each = np.arange(len(self.sheet))[:, None]
        latest = np.where(repertoire.has_again & repertoire.varies, rows, -1).max(
            axis=1, initial=-1
        )
        earliest = np.maximum(latest + 1, np.where(repertoire.opens, 0, state.row))
        at_row = np.where(repertoire.in_order, each >= earliest, each != latest)
        topics = fits & np.where(repertoire.by_row, at_row, each == 0)
        ends = (each == len(self.sheet) - 1) & (state.closes and state.last is not None)
        return np.hstack([topics, ends])

    def orderly(self, state: State) -> Flags:
        """The topics that take up nothing which should have come before what was said."""
        repertoire, said = self.repertoire, dict(state.said)
        is_said = np.array([key in said for key in repertoire.keys], dtype=bool)
        is_late = repertoire.precedes[:, is_said].any(axis=1) & ~is_said
        return np.asarray(~repertoire.has_key[:, is_late].any(axis=1))

    def pressing(self, state: State) -> Flags:
        """The topics that could still meet a duty."""
        said, keys = dict(state.said), set()
        for duty in map(self.duties.__getitem__, state.unmet):
            is_past = duty.obligation.in_order and duty.row <= said.get(duty.type.key, -1)
            keys |= set() if is_past else {duty.type.key}
        return np.asarray(
            self.repertoire.has_key[:, [key in keys for key in self.repertoire.keys]].any(axis=1)
        )

    def needed(self, state: State) -> Flags:
        """By row and topic, the steps that take up a duty. Without weights there is no telling
        what else is worth a word, so only these are taken, unless a sentence is unfinished."""
        if not state.closes or not self.duties:
            return np.ones((len(self.sheet), len(self.repertoire.topics)), dtype=bool)
        owed = [self.duties[index] for index in state.unmet]
        is_anywhere = any(duty.obligation.slack == FAR for duty in owed)
        rows = np.isin(np.arange(len(self.sheet)), [duty.row for duty in owed]) | is_anywhere
        return np.asarray(self.pressing(state) & (rows[:, None] | ~self.repertoire.by_row))

    def usable(self, state: State, topic: Topic, row: int) -> Flags:
        """The topic's templates that are true here, and that can follow the last clause."""
        said = dict(state.said)
        starts = None if topic.opens else self.repertoire.rulebook.joints.get(state.joint, ())
        # In a chain of changes, a clause that could end the text can take any other after it.
        pairs = product(state.last.keys if state.last else (), topic.again)
        if state.closes and not self.repertoire.chained.isdisjoint(pairs):
            starts = None
        return np.array([
            (starts is None or pattern.lead in starts) and pattern.holds(self.sheet, said, row)
            for pattern in self.repertoire.patterns[topic]
        ])  # fmt: skip

    def has_value(self, type_: AnyType) -> bool:
        return any(value is not None for value in self.sheet.values(type_.fact))

    def form_situation(self, own: Features, row: int, last: Form | None) -> Situation:
        """`own` are the slot's features. `last` is the form that its family last had."""
        return [self.features.series, self.features.row(row), own, (f"the last form was {last}",)]

    def _situation(self, state: State, row: int) -> Situation:
        since = (self.features.since(key, stated, row) for key, stated in state.said)
        return [self.features.series, self.features.row(row), self._of_text(state, row), *since]

    def _of_text(self, state: State, row: int) -> Features:
        found = [f"{state.clauses} clauses are written"]
        if state.last:
            found += [f"the last clause was on {key}" for key in state.last.keys]
        if state.last and state.last.by_row:
            found.append(f"the last clause was {max(min(row - state.row, 4), -1)} rows back")
        owed = {
            self.duties[n].type.key for n in state.unmet if not self.duties[n].obligation.in_order
        }
        return (*found, *(f"{key} is owed" for key in sorted(owed)), f"{len(owed)} things are owed")

    def _choices(
        self, pattern: Pattern, row: int, said: tuple[tuple[str, int], ...]
    ) -> list[Choice] | None:
        """For each slot. None if one of them cannot be filled."""
        repertoire, symbols = self.repertoire, (START, *pattern.symbols, END)
        found = []
        indices = [
            index
            for index, symbol in enumerate(symbols)
            if symbol in {s.symbol for s in pattern.slots}
        ]
        worded = {
            index
            for index, slot in zip(indices, pattern.slots, strict=True)
            if slot.style == WORDS
            and not repertoire.aligner.is_clock(parse(slot.expression).columns[0])
        }
        for index, slot in zip(indices, pattern.slots, strict=True):
            type_ = repertoire.aligner.type_of(slot.expression)
            if (value := self.sheet.values(type_.fact)[row]) is None:
                return None
            menu, fillers = repertoire.fillers(slot, value)
            before, after = symbols[index - 1], symbols[index + 1]
            # The house's words for a value beat the learned ones.
            own = (f for f in fillers if f and f.entry and f.entry.is_house)
            if ruled := [
                f for f in own if f.entry and self.sheet.holds(f.entry.when, row, dict(said))
            ]:
                fillers = [filler if filler in ruled else None for filler in fillers]
            fillers = [
                f if f and self._fits(f, symbols, index, worded, row, dict(said)) else None
                for f in fillers
            ]
            fillers = [f if f and pattern.suits(type_, f.stated) else None for f in fillers]
            features = slot_features(type_, value, before, after)
            found.append(
                Choice(slot, menu, fillers, features, index in worded and index - 1 in worded)
            )
        for left, right in reversed(list(pairwise(found))):
            if right.follows:
                left.fillers[:] = [
                    one
                    if one and any(other and self.agree(one, other) for other in right.fillers)
                    else None
                    for one in left.fillers
                ]
        return found if all(any(choice.fillers) for choice in found) else None

    def _fits(
        self, filler: Filler, symbols: Phrase, index: int, worded: set[int], row: int, said: Said
    ) -> bool:
        """Whether a filler suits its neighbours. `worded` are the slots whose words must agree."""
        book, entry = self.repertoire.rulebook, filler.entry
        pairs = {-1: (symbols[index - 1], filler.first), 1: (filler.last, symbols[index + 1])}
        if symbols[index - 1] in DASHES and filler.words[0] in "-−":
            return False  # "2--1"
        if not entry:
            return book.avoided.isdisjoint(pairs.values())
        window = (
            *symbols[max(index - 2, 0) : index],
            *entry.phrase,
            *symbols[index + 1 : index + 3],
        )
        matches = self.repertoire.aligner.lexicon.conditions(window)
        needed = (
            fact
            for m in matches
            if set(m.entry.phrase) & set(entry.phrase)
            for fact in m.entry.when
        )
        is_attested = all(
            pair in book.attested or {index, index + side} <= worded for side, pair in pairs.items()
        )
        return is_attested and self.sheet.holds((*entry.states, *needed), row, said)

    def agree(self, left: Filler, right: Filler) -> bool:
        return (ending(left.last), right.first) in self.repertoire.rulebook.attested
