"""Content selection: what a text about one series may say next, and the features of that choice."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from ..analysis.sheets import Said, Sheet
from ..columns.base import FAR, Form
from ..columns.categories import Category
from ..patterns import Pattern, Topic
from ..statements import Statement, duties, unmet_among
from .choices import Features, Flags, RowFeatures, Situation
from .features import SheetFeatures
from .fillers import Choice, Position
from .repertoire import Repertoire

LastRows = tuple[tuple[str, int], ...]
"""Each key that a text has stated, with the row at which it last did, in sorted order."""


class State(NamedTuple):
    """The discourse state: what the next choice needs to know of the text so far."""

    said: LastRows = ()
    unmet: frozenset[int] = frozenset()
    """The indices of the series' duties that the text has not met."""
    last: Topic | None = None
    row: int = 0
    joint: str = ""
    """The topic, the row and the ending of the last clause."""
    closes: bool = True
    """Whether the last sentence may end here."""
    clauses: int = 0
    """How many clauses are written, up to three."""


class Scene:
    """The decoding context of one series. It caches answers, since drafts share many states."""

    def __init__(self, repertoire: Repertoire, sheet: Sheet, cluster: int) -> None:
        self.repertoire, self.sheet, self._rows = repertoire, sheet, len(sheet)
        self.duties = duties(repertoire.rulebook.obligations, repertoire.aligner, sheet)
        types = repertoire.feature_types(len(sheet.series.columns))
        self.features = SheetFeatures(sheet, types, cluster, repertoire.value_features)
        self._by_key: dict[str, list[int]] = defaultdict(list)
        for index, duty in enumerate(self.duties):
            self._by_key[duty.type.key].append(index)
            if duty.obligation.twin:
                self._by_key[duty.obligation.twin].append(index)
        self.start = State(unmet=frozenset(self.unmet(range(len(self.duties)), ())))
        self._choices: dict[tuple[Position, int, LastRows], Choice | None] = {}
        self._situations: dict[State, list[RowFeatures]] = {}

    @cached_property
    def has_values(self) -> Flags:
        """For each topic, and for the end of the text, whether all of its keys have values."""
        types = map(self.repertoire.aligner.type_of_key, self.repertoire.keys)
        empty = (t.key for t in types if self.sheet.values(t.fact).count(None) == self._rows)
        return np.append(~self.repertoire.topics_with(frozenset(empty)), True)

    @cached_property
    def possible(self) -> Flags:
        """By row and topic, whether some template is true there, whatever the text has said."""
        possible = np.zeros((self._rows, len(self.repertoire.topics) + 1), dtype=bool)
        for index, (topic, patterns) in enumerate(self.repertoire.patterns.items()):
            rows: set[int] = set()
            for pattern in patterns:
                if len(rows) < (self._rows if topic.by_row else 1):
                    rows.update(pattern.rows(self.sheet))
            possible[list(rows) if topic.by_row or not rows else 0, index] = True
        possible[:, -1] = True
        return possible

    def unmet(self, indices: Sequence[int], statements: Sequence[Statement]) -> list[int]:
        """Those of some duties, given by index, that the statements do not meet."""
        return unmet_among(self.duties, indices, statements, self.sheet)

    def after(
        self,
        state: State,
        topic: Topic,
        row: int,
        statements: Sequence[Statement],
        joint: str,
        closes: bool = True,
    ) -> State:
        """The state after a clause. `statements` are the whole text's, with that clause's."""
        said = dict(state.said) | dict.fromkeys(topic.keys, row)
        touched = [index for key in topic.keys for index in self._by_key[key]]
        unmet = state.unmet.difference(touched).union(self.unmet(touched, statements))
        return State(
            tuple(sorted(said.items())), unmet, topic, row, joint, closes, min(state.clauses + 1, 3)
        )

    def steps(self, state: State, orderly: bool = False, repeats: bool = False) -> Flags:
        """By row and topic, what may come next. The last column is the end of the text.

        An `orderly` text keeps to the order in which writers take up the columns. One that
        `repeats` may name its subject again.
        """
        # A second value of a category, or one at another row, may reuse the first one's words.
        owed = (self.duties[index].type for index in state.unmet) if self._rows > 1 else ()
        repeatable = frozenset(type_.key for type_ in owed if isinstance(type_, Category))
        if repeats:
            repeatable = repeatable.union(self.repertoire.rulebook.subjects)
        last_row = None if state.last is None else state.row
        repertoire, keys = self.repertoire, frozenset(key for key, _ in state.said)
        said = tuple(pair for pair in state.said if pair[0] in repertoire.restated)
        rows = repertoire.allowed_rows(self._rows, said, last_row, state.closes)
        return rows & repertoire.allowed_topics(keys, repeatable & keys, orderly)

    def pressing(self, state: State) -> Flags:
        """For each topic, whether it could still meet a duty."""
        said, keys = dict(state.said), set()
        for duty in map(self.duties.__getitem__, state.unmet):
            if not duty.obligation.in_order or duty.row > said.get(duty.type.key, -1):
                keys.add(duty.type.key)
        return self.repertoire.topics_with(frozenset(keys))

    def needed(self, state: State) -> Flags:
        """By row and topic, the steps that take up a duty or go on with an unfinished sentence.

        A model with no weights cannot tell what else is worth saying, so it takes only these.
        """
        if not state.closes or not self.duties:
            return np.ones((self._rows, len(self.repertoire.topics)), dtype=bool)
        owed = [self.duties[index] for index in state.unmet]
        is_anywhere = any(duty.obligation.slack == FAR for duty in owed)
        rows = np.isin(np.arange(self._rows), [duty.row for duty in owed]) | is_anywhere
        return np.asarray(self.pressing(state) & (rows[:, None] | ~self.repertoire.by_row))

    def usable(self, state: State, topic: Topic, row: int) -> list[int]:
        """The indices of the topic's templates that are true here and can follow the text."""
        joint: str | None = state.joint
        # In a chain of changes, any clause may follow one that could have ended the text.
        pairs = product(state.last.keys if state.last else (), topic.again)
        if topic.opens or (state.closes and not self.repertoire.chained.isdisjoint(pairs)):
            joint = None
        said, sheet = dict(state.said), self.sheet
        followers = self.repertoire.followers(topic, joint)
        return [index for index, pattern in followers if pattern.holds(sheet, said, row)]

    def situations(self, state: State) -> list[RowFeatures]:
        """The groups of input features for the next clause. Each has its features for every row."""
        if (found := self._situations.get(state)) is None:
            unmet = map(self.duties.__getitem__, state.unmet)
            owed = frozenset(duty.type.key for duty in unmet if not duty.obligation.in_order)
            found = self._situations[state] = [
                (self.features.series,) * self._rows,
                self.features.rows,
                _text_features(self._rows, state.clauses, state.last, state.row, owed),
                *(self.features.since(key, row) for key, row in state.said),
            ]
        return found

    def form_situation(self, of_slot: Features, row: int, last: Form | None) -> Situation:
        """The input features for a slot's form. `last` is the form that its family last had."""
        return [self.features.series, self.features.rows[row], of_slot, _last_form_features(last)]

    def choices(self, pattern: Pattern, row: int, said: LastRows) -> list[Choice] | None:
        """The fillers for each of a template's slots, or None if a slot cannot be filled."""
        choices: list[Choice] = []
        for position in reversed(self.repertoire.fillers.positions(pattern)):
            key = position, row, said if position.by_discourse else ()
            if key not in self._choices:
                self._choices[key] = self._choice(position, row, dict(said))
            choice = self._choices[key]
            if choice and position.surroundings.agrees_after:
                choice = self._agreeing(choice, choices[-1])
            if choice is None:
                return None
            choices.append(choice)
        return choices[::-1]

    def _choice(self, position: Position, row: int, said: Said) -> Choice | None:
        sheet, among = self.sheet, None
        if (value := sheet.values(position.type.fact)[row]) is None:
            return None
        if position.terms:
            # The house's words for a value take precedence over the learned ones.
            ruled = [n for n, when in position.house_terms.items() if sheet.holds(when, row, said)]
            true = (n for n, when in position.terms.items() if sheet.holds(when, row, said))
            among = tuple(index for index in true if not ruled or index in ruled)
        return self.repertoire.fillers.choice(position, value, among)

    def _agreeing(self, left: Choice, right: Choice) -> Choice | None:
        """The left choice without the fillers that agree with none of the right one's."""
        fillers = self.repertoire.fillers
        return fillers.narrowed(left, lambda a: any(fillers.agree(a, b) for b in right.fillers))


@lru_cache(1 << 12)
def _text_features(
    rows: int, clauses: int, last: Topic | None, last_row: int, owed: frozenset[str]
) -> RowFeatures:
    history = [f"{clauses} clauses are written"]
    history += [f"the last clause was on {key}" for key in (last.keys if last else ())]
    debts = [*(f"{key} is owed" for key in sorted(owed)), f"{len(owed)} things are owed"]
    if not (last and last.by_row):
        return ((*history, *debts),) * rows
    distances = (max(min(row - last_row, 4), -1) for row in range(rows))
    return tuple((*history, f"the last clause was {n} rows back", *debts) for n in distances)


@lru_cache(1 << 12)
def _last_form_features(last: Form | None) -> Features:
    return (f"the last form was {last}",)
