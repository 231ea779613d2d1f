"""The decoding context: what a text about one series may say next, and the features of that."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from ..analysis.tables import FactTable, Said
from ..columns.base import FAR, Form
from ..columns.categories import Category
from ..matrices import Flags
from ..patterns import Pattern, Topic
from ..statements import Statement, requirements, unmet_among
from .choice_model import FeatureGroups, FeatureNames, RowFeatures
from .compiled import CompiledRulebook
from .features import SeriesFeatures
from .fillers import SlotChoice, SlotContext

LastRows = tuple[tuple[str, int], ...]
"""Each key that a text has stated, with the row at which it last did, in sorted order."""


class DiscourseState(NamedTuple):
    """The discourse state: what the next choice needs to know of the text so far."""

    said: LastRows = ()
    unmet: frozenset[int] = frozenset()
    """The indices of the series' requirements that the text has not met."""
    last: Topic | None = None
    row: int = 0
    joint: str = ""
    """The topic, the row and the ending of the last clause."""
    closes: bool = True
    """Whether the last sentence may end here."""
    clauses: int = 0
    """How many clauses are written, up to three."""


class DecodingContext:
    """The decoding context of one series. It caches answers, since drafts share many states."""

    def __init__(self, compiled: CompiledRulebook, table: FactTable, cluster: int) -> None:
        self.compiled, self.table, self._rows = compiled, table, len(table)
        self.requirements = requirements(compiled.rulebook.obligations, compiled.aligner, table)
        types = compiled.feature_types(len(table.series.columns))
        self.features = SeriesFeatures(table, types, cluster, compiled.value_features)
        self._by_key: dict[str, list[int]] = defaultdict(list)
        for index, requirement in enumerate(self.requirements):
            self._by_key[requirement.type.key].append(index)
            if requirement.obligation.twin:
                self._by_key[requirement.obligation.twin].append(index)
        self.start = DiscourseState(unmet=frozenset(self.unmet(range(len(self.requirements)), ())))
        self._choices: dict[tuple[SlotContext, int, LastRows], SlotChoice | None] = {}
        self._row_features: dict[DiscourseState, list[RowFeatures]] = {}

    @cached_property
    def has_values(self) -> Flags:
        """For each topic, and for the end of the text, whether all of its keys have values."""
        types = map(self.compiled.aligner.type_of_key, self.compiled.keys)
        empty = (t.key for t in types if self.table.values(t.fact).count(None) == self._rows)
        return np.append(~self.compiled.topics_with(frozenset(empty)), True)

    @cached_property
    def possible(self) -> Flags:
        """By row and topic, whether some template is true there, whatever the text has said."""
        possible = np.zeros((self._rows, len(self.compiled.topics) + 1), dtype=bool)
        for index, (topic, patterns) in enumerate(self.compiled.patterns.items()):
            rows: set[int] = set()
            for pattern in patterns:
                if len(rows) < (self._rows if topic.by_row else 1):
                    rows.update(pattern.rows(self.table))
            possible[list(rows) if topic.by_row or not rows else 0, index] = True
        possible[:, -1] = True
        return possible

    def unmet(self, indices: Sequence[int], statements: Sequence[Statement]) -> list[int]:
        """Those of some requirements, given by index, that the statements do not meet."""
        return unmet_among(self.requirements, indices, statements, self.table)

    def after(
        self,
        state: DiscourseState,
        topic: Topic,
        row: int,
        statements: Sequence[Statement],
        joint: str,
        closes: bool = True,
    ) -> DiscourseState:
        """The state after a clause. `statements` are the whole text's, with that clause's."""
        said = dict(state.said) | dict.fromkeys(topic.keys, row)
        touched = [index for key in topic.keys for index in self._by_key[key]]
        unmet = state.unmet.difference(touched).union(self.unmet(touched, statements))
        return DiscourseState(
            tuple(sorted(said.items())), unmet, topic, row, joint, closes, min(state.clauses + 1, 3)
        )

    def allowed_steps(
        self, state: DiscourseState, orderly: bool = False, repeats: bool = False
    ) -> Flags:
        """By row and topic, what may come next. The last column is the end of the text.

        An `orderly` text keeps to the order in which writers take up the columns. One that
        `repeats` may name its subject again.
        """
        # A second value of a category, or one at another row, may reuse the first one's words.
        owed = (self.requirements[index].type for index in state.unmet) if self._rows > 1 else ()
        repeatable = frozenset(type_.key for type_ in owed if isinstance(type_, Category))
        if repeats:
            repeatable = repeatable.union(self.compiled.rulebook.subjects)
        last_row = None if state.last is None else state.row
        compiled, keys = self.compiled, frozenset(key for key, _ in state.said)
        said = tuple(pair for pair in state.said if pair[0] in compiled.restated)
        rows = compiled.allowed_rows(self._rows, said, last_row, state.closes)
        return rows & compiled.allowed_topics(keys, repeatable & keys, orderly)

    def owed_topics(self, state: DiscourseState) -> Flags:
        """For each topic, whether it could still meet a requirement."""
        said, keys = dict(state.said), set()
        for requirement in map(self.requirements.__getitem__, state.unmet):
            if not requirement.obligation.in_order or requirement.row > said.get(
                requirement.type.key, -1
            ):
                keys.add(requirement.type.key)
        return self.compiled.topics_with(frozenset(keys))

    def required_steps(self, state: DiscourseState) -> Flags:
        """By row and topic, the steps that take up a requirement or finish a sentence.

        A model with no weights cannot tell what else is worth saying, so it takes only these.
        """
        if not state.closes or not self.requirements:
            return np.ones((self._rows, len(self.compiled.topics)), dtype=bool)
        owed = [self.requirements[index] for index in state.unmet]
        is_anywhere = any(requirement.obligation.slack == FAR for requirement in owed)
        rows = (
            np.isin(np.arange(self._rows), [requirement.row for requirement in owed]) | is_anywhere
        )
        return np.asarray(self.owed_topics(state) & (rows[:, None] | ~self.compiled.by_row))

    def usable(self, state: DiscourseState, topic: Topic, row: int) -> list[int]:
        """The indices of the topic's templates that are true here and can follow the text."""
        joint: str | None = state.joint
        # In a chain of changes, any clause may follow one that could have ended the text.
        pairs = product(state.last.keys if state.last else (), topic.again)
        if topic.opens or (state.closes and not self.compiled.chained.isdisjoint(pairs)):
            joint = None
        said, table = dict(state.said), self.table
        followers = self.compiled.followers(topic, joint)
        return [index for index, pattern in followers if pattern.holds(table, said, row)]

    def row_features(self, state: DiscourseState) -> list[RowFeatures]:
        """The groups of input features for the next clause. Each has its features for every row."""
        if (found := self._row_features.get(state)) is None:
            unmet = map(self.requirements.__getitem__, state.unmet)
            owed = frozenset(
                requirement.type.key for requirement in unmet if not requirement.obligation.in_order
            )
            found = self._row_features[state] = [
                (self.features.series,) * self._rows,
                self.features.rows,
                _text_features(self._rows, state.clauses, state.last, state.row, owed),
                *(self.features.since(key, row) for key, row in state.said),
            ]
        return found

    def form_features(self, of_slot: FeatureNames, row: int, last: Form | None) -> FeatureGroups:
        """The input features for a slot's form. `last` is the form that its family last had."""
        return [self.features.series, self.features.rows[row], of_slot, _last_form_features(last)]

    def choices(self, pattern: Pattern, row: int, said: LastRows) -> list[SlotChoice] | None:
        """The fillers for each of a template's slots, or None if a slot cannot be filled."""
        choices: list[SlotChoice] = []
        for slot_context in reversed(self.compiled.fillers.slot_contexts(pattern)):
            key = slot_context, row, said if slot_context.by_discourse else ()
            if key not in self._choices:
                self._choices[key] = self._choice(slot_context, row, dict(said))
            choice = self._choices[key]
            if choice and slot_context.surroundings.agrees_after:
                choice = self._agreeing(choice, choices[-1])
            if choice is None:
                return None
            choices.append(choice)
        return choices[::-1]

    def _choice(self, slot_context: SlotContext, row: int, said: Said) -> SlotChoice | None:
        table, among = self.table, None
        if (value := table.values(slot_context.type.fact)[row]) is None:
            return None
        if slot_context.terms:
            # The house's words for a value take precedence over the learned ones.
            ruled = [
                n for n, when in slot_context.house_terms.items() if table.holds(when, row, said)
            ]
            true = (n for n, when in slot_context.terms.items() if table.holds(when, row, said))
            among = tuple(index for index in true if not ruled or index in ruled)
        return self.compiled.fillers.choice(slot_context, value, among)

    def _agreeing(self, left: SlotChoice, right: SlotChoice) -> SlotChoice | None:
        """The left choice without the fillers that agree with none of the right one's."""
        fillers = self.compiled.fillers
        return fillers.narrowed(left, lambda a: any(fillers.agree(a, b) for b in right.fillers))


@lru_cache(1 << 12)
def _text_features(
    rows: int, clauses: int, last: Topic | None, last_row: int, owed: frozenset[str]
) -> RowFeatures:
    history = [f"{clauses} clauses are written"]
    history += [f"the last clause was on {key}" for key in (last.keys if last else ())]
    owed_features = [*(f"{key} is owed" for key in sorted(owed)), f"{len(owed)} things are owed"]
    if not (last and last.by_row):
        return ((*history, *owed_features),) * rows
    distances = (max(min(row - last_row, 4), -1) for row in range(rows))
    return tuple(
        (*history, f"the last clause was {n} rows back", *owed_features) for n in distances
    )


@lru_cache(1 << 12)
def _last_form_features(last: Form | None) -> FeatureNames:
    return (f"the last form was {last}",)
