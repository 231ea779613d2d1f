"""Drafts, and the distributions of the choices that extend one by a clause.

A clause takes three kinds of choice: a topic and a row, a template, and a form for each slot.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from math import exp
from typing import NamedTuple

import numpy as np

from ..analysis.sheets import Sheet
from ..columns.base import Form
from ..grammars.grammar import Choice as Chooses
from ..grammars.grammar import Distribution
from ..patterns import Pattern
from ..statements import Statement, in_figures, in_words, timed
from .choices import Chooser, Floats
from .fillers import Choice, Filler
from .selection import Scene, State

SHARPNESS = {"step": 1.1, "record": 1.7, "template": 1.7, "form": 2.5}
"""Inverse temperatures of the consensus decoder, which keep it from rare wordings. In a record, a
step chooses only the order of the content, so its distribution can be sharper."""
FAIR = 0.3
"""A topic of a record keeps its full weight if this share of its templates can be used."""
CLAUSES = 60
"""The most clauses in a draft."""

LOWEST_LOGIT = -600
"""Keeps the weight of an allowed option from rounding to zero."""

_CERTAIN = Distribution([1])


class Step(NamedTuple):
    """A clause of a draft."""

    pattern: Pattern
    row: int
    fillers: tuple[Filler, ...]


class Draft(NamedTuple):
    """A planned text."""

    steps: tuple[Step, ...]
    unmet: frozenset[int]
    """The indices of the series' duties that it does not meet."""


@dataclass(frozen=True, eq=False, slots=True)
class Hypothesis:
    """A draft in progress: a node in the tree of all that were tried for a series."""

    state: State
    steps: tuple[Step, ...] = ()
    statements: Sequence[Statement] = ()
    latest: dict[str, tuple[Filler, int]] = field(default_factory=dict)
    """For each fact, the filler that last gave it, and the row."""
    forms: dict[str, Form] = field(default_factory=dict)
    """For each family of slots, the form that it last had."""
    children: dict[Step, Hypothesis | None] = field(default_factory=dict)

    @property
    def draft(self) -> Draft:
        return Draft(self.steps, self.state.unmet)


class Templates(NamedTuple):
    """The templates of a topic that can be used at a row, each with the choices of its slots."""

    usable: list[tuple[Pattern, list[Choice]]]
    distribution: Distribution
    discount: float
    """The factor on the topic's weight, which is below 1 if few of its templates are usable."""


class Drafter:
    """Scores the choices for one series.

    A `sharp` drafter lowers the temperatures. An `orderly` one keeps to the order in which writers
    take up the columns, and names the subject only once.
    """

    def __init__(self, scene: Scene, chooser: Chooser, sharp: bool, orderly: bool) -> None:
        self.scene, self.root = scene, Hypothesis(scene.start)
        self._chooser, self._orderly = chooser, orderly
        self._sharpness = SHARPNESS if sharp else dict.fromkeys(SHARPNESS, 1.0)
        self._repertoire, self._sheet = scene.repertoire, scene.sheet
        self._is_record = len(scene.sheet) == 1
        self._repeatable = () if orderly else scene.repertoire.rulebook.subjects
        self._weights: dict[State, Floats] = {}
        self._templates: dict[tuple[State, int, int], Templates | None] = {}
        self._forms: dict[object, Distribution] = {}

    def step_weights(self, state: State) -> Floats:
        """The weight of each next step, by row and topic. The last column ends the text."""
        if (weights := self._weights.get(state)) is None:
            logits = self._chooser.row_logits(self._repertoire.steps, self.scene.situations(state))
            logits -= logits.max()
            logits *= self._sharpness["record" if self._is_record else "step"]
            weights = np.exp(np.maximum(logits, LOWEST_LOGIT))
            weights *= self.scene.steps(state, self._orderly, repeats=not self._orderly)
            weights *= self.scene.has_values
            if not self._chooser.is_trained:
                weights[:, :-1] *= self.scene.needed(state)
            self._weights[state] = weights
        return weights

    def templates(self, state: State, topic: int, row: int) -> Templates | None:
        """The usable templates of a topic, which is given by its index. None if there is none."""
        key = state, topic, row
        if key not in self._templates:
            self._templates[key] = self._usable_templates(*key)
        return self._templates[key]

    def fill(
        self,
        draft: Hypothesis,
        pattern: Pattern,
        choices: Sequence[Choice],
        row: int,
        choose: Chooses,
    ) -> Hypothesis | None:
        """Chooses a template's fillers and extends the draft. None at a dead end."""
        fillers: list[Filler] = []
        forms = dict(draft.forms)
        for choice in choices:
            family = choice.position.family
            left = fillers[-1] if choice.position.surroundings.agrees_before else None
            allowed = self._allowed(draft, pattern, choice, row, left, forms.get(family))
            if allowed is None:
                return None
            filler = allowed.fillers[choose(self._form_weights(allowed, row, forms.get(family)))]
            fillers.append(filler)
            forms[family] = filler.form
        return self.extend(draft, Step(pattern, row, tuple(fillers)))

    def extend(self, draft: Hypothesis, step: Step) -> Hypothesis | None:
        """The draft with one more clause, or None if that clause says nothing new."""
        try:
            return draft.children[step]
        except KeyError:
            return draft.children.setdefault(step, self._child(draft, step))

    def _usable_templates(self, state: State, number: int, row: int) -> Templates | None:
        topic = self._repertoire.topics[number]
        patterns, menu = self._repertoire.patterns[topic], self._repertoire.templates[topic]
        said = state.said[:1] if self._is_record else state.said
        found = {
            index: (patterns[index], choices)
            for index in self.scene.usable(state, topic, row)
            if (choices := self.scene.choices(patterns[index], row, said)) is not None
        }
        if not found:
            return None
        distribution, discount = _CERTAIN, 1.0
        if len(found) > 1:
            logits = self._chooser.logits(menu, [g[row] for g in self.scene.situations(state)])
            distribution = self._softmax(logits, list(found), "template")
        if self._is_record:
            priors = np.exp(menu.priors)
            share = float(priors.take(list(found)).sum() / priors.sum())
            discount = min(share / FAIR, 1) ** self._sharpness["record"]
        return Templates(list(found.values()), distribution, discount)

    def _allowed(
        self,
        draft: Hypothesis,
        pattern: Pattern,
        choice: Choice,
        row: int,
        left: Filler | None,
        last: Form | None,
    ) -> Choice | None:
        """The fillers that suit the text so far.

        They must agree with the `left` one. `last` is the form that their family last had.
        """
        fillers, position, type_ = self._repertoire.fillers, choice.position, choice.position.type
        allowed: Choice | None = choice
        earlier, earlier_row = draft.latest.get(position.slot.expression, (None, 0))
        if earlier and earlier.stated is not None and type_.graded:
            values = self._sheet.values(type_.fact)
            change = self._sheet.difference(type_.key, values[earlier_row], values[row]) or 0
            sign = 1 if change > 0 else -1 if change else 0
            allowed = fillers.moving(choice, earlier.stated, sign, type_.key in pattern.worded)
        if allowed and left:
            allowed = fillers.narrowed(allowed, lambda filler: fillers.agree(left, filler))
        if allowed and position.family == "date":
            # The dates of a text are all in one form.
            allowed = fillers.narrowed(allowed, lambda filler: filler.form == last) or allowed
        return allowed

    def _form_weights(self, choice: Choice, row: int, last: Form | None) -> Distribution:
        if len(choice.fillers) == 1:
            return _CERTAIN
        key = choice, row, last
        if (found := self._forms.get(key)) is None:
            situation = self.scene.form_situation(choice.features, row, last)
            logits = self._chooser.logits(choice.menu, situation)
            found = self._forms[key] = self._softmax(logits, choice.indices, "form")
        return found

    def _child(self, draft: Hypothesis, step: Step) -> Hypothesis | None:
        (pattern, row, fillers), steps = step, (*draft.steps, step)
        if _repeats_words(steps):
            return None
        added = statements_of_step(step, self._sheet)
        if _repeats_facts(pattern, added, draft.statements, self._repeatable):
            return None
        statements = [*draft.statements, *added]
        state = self.scene.after(
            draft.state, pattern.topic, row, statements, pattern.joint, pattern.template.closes
        )
        latest, forms = dict(draft.latest), dict(draft.forms)
        for position, filler in zip(
            self._repertoire.fillers.positions(pattern), fillers, strict=True
        ):
            latest[position.slot.expression] = filler, row
            forms[position.family] = filler.form
        return Hypothesis(state, steps, statements, latest, forms)

    def _softmax(self, logits: Floats, among: Sequence[int], kind: str) -> Distribution:
        """The distribution over some options. They are few, so lists are faster than arrays."""
        kept = list(map(logits.tolist().__getitem__, among))
        top, sharpness = max(kept), self._sharpness[kind]
        return Distribution([exp(max((logit - top) * sharpness, LOWEST_LOGIT)) for logit in kept])


def _repeats_words(steps: Sequence[Step]) -> bool:
    """Whether the last clause was written already, or has the same time as the one before it.

    In a chain of changes, a clause may come back after a different one.
    """
    *earlier, last = steps
    for step in earlier if last.pattern.template.opens else earlier[-1:]:
        if (
            step.pattern.template.text == last.pattern.template.text
            and step.fillers == last.fillers
        ):
            return True
    if last.pattern.template.opens:
        return False
    before, now = (
        {f.words for f in step.fillers if f.entry and f.entry.states[0].is_about_time}
        for step in steps[-2:]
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
    news = set()
    for key, _, stated, fact, is_in_words, *_ in added:
        is_known = (key, fact, is_in_words) in latest
        if is_known and not (fact.by_row or is_in_words):
            return True
        if not is_known or latest[key, fact, is_in_words] != stated:
            news.add(key)
    said = {statement.key for statement in earlier}
    retaken = said.intersection(pattern.topic.keys).difference(pattern.topic.again)
    # A subject may be named again, but not after a sentence that did nothing else.
    if not said.issubset(subjects):
        retaken.difference_update(subjects)
    if retaken and not (pattern.is_timed and retaken <= news):
        return True
    return news.isdisjoint(pattern.topic.keys)


def statements_of_step(step: Step, sheet: Sheet) -> list[Statement]:
    """What a clause states, with the time that it gives."""
    statements = [statement for statement, _ in statements_in(step, sheet)]
    return timed(statements, [filler.entry for filler in step.fillers])


def statements_in(step: Step, sheet: Sheet) -> Iterator[tuple[Statement, str]]:
    """Each statement of a clause, with the words that make it."""
    pattern, row, fillers = step
    for type_, filler in zip(pattern.types, fillers, strict=True):
        if not filler.entry:
            yield in_figures(type_, filler.stated, sheet, row), filler.words
        elif statement := in_words(filler.entry.states, sheet, row):
            yield statement, filler.words
    for _, _, entry in pattern.statements:
        if statement := in_words(entry.states, sheet, row):
            yield statement, " ".join(entry.phrase)
