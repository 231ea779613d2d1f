"""Drafts, and the distributions of the choices that extend one by a clause.

A clause takes three kinds of choice: a topic and a row, a template, and a form for each slot.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from math import exp
from typing import NamedTuple

import numpy as np

from ..analysis.tables import FactTable
from ..columns.base import Form
from ..grammars.grammar import Choice, Distribution
from ..matrices import Floats
from ..patterns import Pattern
from ..statements import Statement, in_words, spelled_statement, timed
from .choice_model import ChoiceModel
from .context import DecodingContext, DiscourseState
from .fillers import Filler, SlotChoice

INVERSE_TEMPERATURES = {"step": 1.1, "record": 1.7, "template": 1.7, "form": 2.5}
"""Inverse temperatures of the consensus decoder, which keep it from rare wordings. In a record, a
step chooses only the order of the content, so its distribution can be sharper."""
USABLE_SHARE = 0.3
"""A topic of a record keeps its full weight if this share of its templates can be used."""
MAX_CLAUSES = 60
"""The most clauses in a draft."""

LOWEST_LOGIT = -600
"""Keeps the weight of an allowed option from rounding to zero."""

_CERTAIN = Distribution([1])


class PlannedClause(NamedTuple):
    """A clause of a draft."""

    pattern: Pattern
    row: int
    fillers: tuple[Filler, ...]


class Draft(NamedTuple):
    """A planned text."""

    clauses: tuple[PlannedClause, ...]
    unmet: frozenset[int]
    """The indices of the series' requirements that it does not meet."""


@dataclass(frozen=True, eq=False, slots=True)
class Hypothesis:
    """A draft in progress: a node in the tree of all that were tried for a series."""

    state: DiscourseState
    clauses: tuple[PlannedClause, ...] = ()
    statements: Sequence[Statement] = ()
    latest: dict[str, tuple[Filler, int]] = field(default_factory=dict)
    """For each fact, the filler that last gave it, and the row."""
    forms: dict[str, Form] = field(default_factory=dict)
    """For each family of slots, the form that it last had."""
    children: dict[PlannedClause, Hypothesis | None] = field(default_factory=dict)

    @property
    def draft(self) -> Draft:
        """The draft that ends here."""
        return Draft(self.clauses, self.state.unmet)


class Templates(NamedTuple):
    """The templates of a topic that can be used at a row, each with the choices of its slots."""

    usable: list[tuple[Pattern, list[SlotChoice]]]
    distribution: Distribution
    discount: float
    """The factor on the topic's weight, which is below 1 if few of its templates are usable."""


class DraftScorer:
    """Scores the choices for one series.

    A `sharp` drafter lowers the temperatures. An `orderly` one keeps to the order in which writers
    take up the columns, and names the subject only once.
    """

    def __init__(
        self, context: DecodingContext, choice_model: ChoiceModel, sharp: bool, orderly: bool
    ) -> None:
        self.context, self.root = context, Hypothesis(context.start)
        self._choice_model, self._orderly = choice_model, orderly
        self._inverse_temperatures = (
            INVERSE_TEMPERATURES if sharp else dict.fromkeys(INVERSE_TEMPERATURES, 1.0)
        )
        self._compiled, self._table = context.compiled, context.table
        self._is_record = len(context.table) == 1
        self._repeatable = () if orderly else context.compiled.rulebook.subjects
        self._weights: dict[DiscourseState, Floats] = {}
        self._templates: dict[tuple[DiscourseState, int, int], Templates | None] = {}
        self._forms: dict[object, Distribution] = {}

    def step_weights(self, state: DiscourseState) -> Floats:
        """The weight of each next step, by row and topic. The last column ends the text."""
        if (weights := self._weights.get(state)) is None:
            logits = self._choice_model.row_logits(
                self._compiled.step_options, self.context.row_features(state)
            )
            logits -= logits.max()
            logits *= self._inverse_temperatures["record" if self._is_record else "step"]
            weights = np.exp(np.maximum(logits, LOWEST_LOGIT))
            weights *= self.context.allowed_steps(state, self._orderly, repeats=not self._orderly)
            weights *= self.context.has_values
            if not self._choice_model.is_trained:
                weights[:, :-1] *= self.context.required_steps(state)
            self._weights[state] = weights
        return weights

    def templates(self, state: DiscourseState, topic: int, row: int) -> Templates | None:
        """The usable templates of a topic, which is given by its index. None if there is none."""
        key = state, topic, row
        if key not in self._templates:
            self._templates[key] = self._usable_templates(*key)
        return self._templates[key]

    def fill(
        self,
        draft: Hypothesis,
        pattern: Pattern,
        choices: Sequence[SlotChoice],
        row: int,
        choose: Choice,
    ) -> Hypothesis | None:
        """Choice a template's fillers and extends the draft. None at a dead end."""
        fillers: list[Filler] = []
        forms = dict(draft.forms)
        for choice in choices:
            family = choice.slot_context.family
            left = fillers[-1] if choice.slot_context.surroundings.agrees_before else None
            allowed = self._allowed(draft, pattern, choice, row, left, forms.get(family))
            if allowed is None:
                return None
            filler = allowed.fillers[choose(self._form_weights(allowed, row, forms.get(family)))]
            fillers.append(filler)
            forms[family] = filler.form
        return self.extend(draft, PlannedClause(pattern, row, tuple(fillers)))

    def extend(self, draft: Hypothesis, clause: PlannedClause) -> Hypothesis | None:
        """The draft with one more clause, or None if that clause says nothing new."""
        try:
            return draft.children[clause]
        except KeyError:
            return draft.children.setdefault(clause, self._child(draft, clause))

    def _usable_templates(self, state: DiscourseState, number: int, row: int) -> Templates | None:
        topic = self._compiled.topics[number]
        patterns, option_set = self._compiled.patterns[topic], self._compiled.templates[topic]
        said = state.said[:1] if self._is_record else state.said
        found = {
            index: (patterns[index], choices)
            for index in self.context.usable(state, topic, row)
            if (choices := self.context.choices(patterns[index], row, said)) is not None
        }
        if not found:
            return None
        distribution, discount = _CERTAIN, 1.0
        if len(found) > 1:
            logits = self._choice_model.logits(
                option_set, [g[row] for g in self.context.row_features(state)]
            )
            distribution = self._softmax(logits, list(found), "template")
        if self._is_record:
            priors = np.exp(option_set.priors)
            share = float(priors.take(list(found)).sum() / priors.sum())
            discount = min(share / USABLE_SHARE, 1) ** self._inverse_temperatures["record"]
        return Templates(list(found.values()), distribution, discount)

    def _allowed(
        self,
        draft: Hypothesis,
        pattern: Pattern,
        choice: SlotChoice,
        row: int,
        left: Filler | None,
        last: Form | None,
    ) -> SlotChoice | None:
        """The fillers that suit the text so far.

        They must agree with the `left` one. `last` is the form that their family last had.
        """
        fillers, slot_context, type_ = (
            self._compiled.fillers,
            choice.slot_context,
            choice.slot_context.type,
        )
        allowed: SlotChoice | None = choice
        earlier, earlier_row = draft.latest.get(slot_context.slot.expression, (None, 0))
        if earlier and earlier.stated is not None and type_.graded:
            values = self._table.values(type_.fact)
            change = self._table.difference(type_.key, values[earlier_row], values[row]) or 0
            sign = 1 if change > 0 else -1 if change else 0
            allowed = fillers.moving(choice, earlier.stated, sign, type_.key in pattern.worded)
        if allowed and left:
            allowed = fillers.narrowed(allowed, lambda filler: fillers.agree(left, filler))
        if allowed and slot_context.family == "date":
            # The dates of a text are all in one form.
            allowed = fillers.narrowed(allowed, lambda filler: filler.form == last) or allowed
        return allowed

    def _form_weights(self, choice: SlotChoice, row: int, last: Form | None) -> Distribution:
        if len(choice.fillers) == 1:
            return _CERTAIN
        key = choice, row, last
        if (found := self._forms.get(key)) is None:
            feature_groups = self.context.form_features(choice.features, row, last)
            logits = self._choice_model.logits(choice.option_set, feature_groups)
            found = self._forms[key] = self._softmax(logits, choice.indices, "form")
        return found

    def _child(self, draft: Hypothesis, clause: PlannedClause) -> Hypothesis | None:
        (pattern, row, fillers), clauses = clause, (*draft.clauses, clause)
        if _repeats_words(clauses):
            return None
        added = statements_of_clause(clause, self._table)
        if _repeats_facts(pattern, added, draft.statements, self._repeatable):
            return None
        statements = [*draft.statements, *added]
        state = self.context.after(
            draft.state, pattern.topic, row, statements, pattern.joint, pattern.template.closes
        )
        latest, forms = dict(draft.latest), dict(draft.forms)
        for slot_context, filler in zip(
            self._compiled.fillers.slot_contexts(pattern), fillers, strict=True
        ):
            latest[slot_context.slot.expression] = filler, row
            forms[slot_context.family] = filler.form
        return Hypothesis(state, clauses, statements, latest, forms)

    def _softmax(self, logits: Floats, among: Sequence[int], kind: str) -> Distribution:
        """The distribution over some options. They are few, so lists are faster than arrays."""
        kept = list(map(logits.tolist().__getitem__, among))
        top, factor = max(kept), self._inverse_temperatures[kind]
        return Distribution([exp(max((logit - top) * factor, LOWEST_LOGIT)) for logit in kept])


def _repeats_words(clauses: Sequence[PlannedClause]) -> bool:
    """Whether the last clause was written already, or has the same time as the one before it.

    In a chain of changes, a clause may come back after a different one.
    """
    *earlier, last = clauses
    for clause in earlier if last.pattern.template.opens else earlier[-1:]:
        if (
            clause.pattern.template.text == last.pattern.template.text
            and clause.fillers == last.fillers
        ):
            return True
    if last.pattern.template.opens:
        return False
    before, now = (
        {f.words for f in clause.fillers if f.entry and f.entry.states[0].is_about_time}
        for clause in clauses[-2:]
    )
    return not before.isdisjoint(now)


def _repeats_facts(
    pattern: Pattern,
    added: Sequence[Statement],
    earlier: Sequence[Statement],
    subjects: Sequence[str],
) -> bool:
    """Whether a clause repeats a fact, or returns to a column without a new value and a time."""
    latest = {(s.key, s.fact, s.in_words): s.stated for s in earlier}
    new_keys = set()
    for key, _, stated, fact, is_in_words, *_ in added:
        is_known = (key, fact, is_in_words) in latest
        if is_known and not (fact.by_row or is_in_words):
            return True
        if not is_known or latest[key, fact, is_in_words] != stated:
            new_keys.add(key)
    said = {statement.key for statement in earlier}
    retaken = said.intersection(pattern.topic.keys).difference(pattern.topic.again)
    # A subject may be named again, but not after a sentence that did nothing else.
    if not said.issubset(subjects):
        retaken.difference_update(subjects)
    if retaken and not (pattern.is_timed and retaken <= new_keys):
        return True
    return new_keys.isdisjoint(pattern.topic.keys)


def statements_of_clause(clause: PlannedClause, table: FactTable) -> list[Statement]:
    """What a clause states, with the time that it gives."""
    statements = [statement for statement, _ in statements_in(clause, table)]
    return timed(statements, [filler.entry for filler in clause.fillers])


def statements_in(clause: PlannedClause, table: FactTable) -> Iterator[tuple[Statement, str]]:
    """Each statement of a clause, with the words that make it."""
    pattern, row, fillers = clause
    for type_, filler in zip(pattern.types, fillers, strict=True):
        if not filler.entry:
            yield spelled_statement(type_, filler.stated, table, row), filler.words
        elif statement := in_words(filler.entry.states, table, row):
            yield statement, filler.words
    for _, _, entry in pattern.statements:
        if statement := in_words(entry.states, table, row):
            yield statement, " ".join(entry.phrase)
