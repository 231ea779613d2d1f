"""Draws drafts about one series, a clause at a time: a topic and a row, a template, its fillers."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from ..columns.base import Form
from ..grammars.grammar import Choice as Chooses
from ..grammars.grammar import Distribution
from ..patterns import Pattern
from ..statements import Statement, in_figures, in_words, timed
from .choices import Chooser, Floats
from .repertoire import Filler
from .selection import Choice, Scene, State

SHARPNESS = {"step": 1.1, "record": 1.7, "template": 1.7, "form": 2.5}
"""Inverse temperatures for consensus, so that few draws are spent on rare wordings. In a record, a
step chooses no content, only the order of the words."""
FAIR = 0.3
"""A topic of a record keeps its full weight if so much of it can be used."""
CLAUSES = 60
"""The most that a draft has."""


class Step(NamedTuple):
    """A clause of a draft."""

    pattern: Pattern
    row: int
    fillers: tuple[Filler, ...]


class Draft(NamedTuple):
    steps: tuple[Step, ...]
    unmet: frozenset[int]
    """Of the series' duties."""


class Templates(NamedTuple):
    """Those of a topic that suit a series."""

    usable: list[tuple[Pattern, list[Choice]]]
    distribution: Distribution
    share: float
    """Of the topic's weight."""


class Drafter:
    def __init__(self, scene: Scene, chooser: Chooser, sharp: bool, orderly: bool) -> None:
        """An `orderly` one keeps to the order in which writers take things up, and names its
        subject once."""
        self._repeatable = () if orderly else scene.repertoire.rulebook.subjects
        self._orderly = orderly
        self._scene, self._chooser, self._sharp = scene, chooser, sharp
        self._repertoire, self._sheet = scene.repertoire, scene.sheet
        self._activation = cache(lambda state, row: chooser.activation(scene.situation(state, row)))
        self._weights = cache(self._step_weights)
        self._templates = cache(self._templates_of)
        self._forms = cache(self._forms_of)
        self._steps: dict[State, tuple[Sequence[int], Distribution] | None] = {}
        aligner, keys = self._repertoire.aligner, self._repertoire.keys
        empty = [not scene.has_value(aligner.type_of_key(key)) for key in keys]
        self._possible = ~self._repertoire.has_key[:, empty].any(axis=1)
        """The topics whose keys all have values."""
        self._discounted: set[tuple[State, int]] = set()
        self._after: dict[tuple[Step, ...], tuple[State, list[Statement]] | None] = {}

    def draw(self, choose: Chooses, opening: Sequence[Step] = ()) -> Draft | None:
        """It goes on from the `opening`. At a dead end, it keeps its whole sentences."""
        whole = None
        state, steps, statements = self._scene.start, tuple[Step, ...](), list[Statement]()
        for step in opening:
            if found := self._advance(state, (*steps, step), statements):
                (state, statements), steps = found, (*steps, step)
        while len(steps) < CLAUSES and (options := self._options(state)):
            flat = options[0][choose(options[1])]
            row, number = divmod(flat, len(self._repertoire.topics) + 1)
            if number == len(self._repertoire.topics):
                return Draft(steps, state.unmet)
            templates = self._templates(state, number, row)
            if self._discount(state, flat, templates.share if templates else 0) or not templates:
                continue
            pattern, choices = templates.usable[choose(templates.distribution)]
            step = Step(pattern, row, tuple(self._fill(pattern, choices, row, steps, choose)))
            if (longer := (*steps, step)) not in self._after:
                self._after[longer] = self._advance(state, longer, statements)
            if (found := self._after[longer]) is None:
                break
            (state, statements), steps = found, longer
            whole = Draft(steps, state.unmet) if state.closes else whole
        return whole

    def _options(self, state: State) -> tuple[Sequence[int], Distribution] | None:
        if state not in self._steps:
            weights = self._weights(state).copy()
            # A text does not end while it can still say something that it owes.
            if weights[:, :-1][:, self._scene.pressing(state)].any():
                weights[:, -1] = 0
            if not self._chooser.is_trained:
                weights[:, :-1] *= self._scene.needed(state)
            flat = np.flatnonzero(weights)
            self._steps[state] = (
                (flat.tolist(), Distribution(weights.flat[flat].tolist())) if len(flat) else None
            )
        return self._steps[state]

    def _discount(self, state: State, flat: int, share: float) -> bool:
        """Weighs a step by the share of its templates that can be used, once that is known. True
        if the step must then be chosen anew."""
        if share > FAIR or (state, flat) in self._discounted:
            return False
        self._discounted.add((state, flat))
        self._weights(state).flat[flat] *= (share / FAIR) ** (
            SHARPNESS["record"] if self._sharp else 1
        )
        del self._steps[state]
        return True

    def _step_weights(self, state: State) -> Floats:
        allowed = self._scene.steps(state, self._repeatable)
        allowed[:, :-1] &= self._possible & (self._scene.orderly(state) | (not self._orderly))
        activations = np.array([self._activation(state, row) for row in range(len(self._sheet))])
        logits = self._chooser.logits(self._repertoire.steps, activations)
        return self._odds(logits, "step" if len(self._sheet) > 1 else "record") * allowed

    def _templates_of(self, state: State, number: int, row: int) -> Templates | None:
        topic = self._repertoire.topics[number]
        patterns = self._repertoire.patterns[topic]
        said = state.said if len(self._sheet) > 1 else ()
        found = {
            int(index): (patterns[index], choices)
            for index in np.flatnonzero(self._scene.usable(state, topic, row))
            if (choices := self._scene.choices(patterns[index], row, said or state.said[:1]))
            is not None
        }
        if not found:
            return None
        logits = self._chooser.logits(
            self._repertoire.templates[topic], self._activation(state, row)
        )
        priors = np.exp(self._repertoire.templates[topic].priors)
        share = priors[list(found)].sum() / priors.sum() if len(self._sheet) == 1 else 1
        odds = self._odds(logits[list(found)], "template")
        return Templates(list(found.values()), Distribution(odds.tolist()), share)

    def _fill(
        self,
        pattern: Pattern,
        choices: Sequence[Choice],
        row: int,
        steps: Sequence[Step],
        choose: Chooses,
    ) -> Iterator[Filler]:
        """Fewer than the slots, if one of them has no filler that suits what came before."""
        earlier: dict[str, tuple[Filler, int]] = {}
        last: dict[str, Form] = {}
        for step in steps:
            for slot, filler in zip(step.pattern.slots, step.fillers, strict=True):
                earlier[slot.expression] = filler, step.row
                last[self._repertoire.family(slot)] = filler.form
        left: Filler | None = None
        for choice in choices:
            before, family = (
                earlier.get(choice.slot.expression),
                self._repertoire.family(choice.slot),
            )
            forms = self._forms(
                pattern, choice, row, before, last.get(family), left if choice.follows else None
            )
            if forms is None:
                return
            left = choice.fillers[choose(forms)]
            assert left
            last[family] = left.form
            yield left

    def _forms_of(
        self,
        pattern: Pattern,
        choice: Choice,
        row: int,
        before: tuple[Filler, int] | None,
        last: Form | None,
        left: Filler | None,
    ) -> Distribution | None:
        """`before` gave the fact last, at a row. `left` is the filler that this must agree with."""
        allowed = [
            filler is not None
            and (left is None or self._scene.agree(left, filler))
            and (before is None or self._moves_truly(pattern, choice, before, filler, row))
            for filler in choice.fillers
        ]
        # The dates of a text are all in one form.
        is_same = [
            flag and filler is not None and filler.form == last
            for flag, filler in zip(allowed, choice.fillers, strict=True)
        ]
        allowed = (
            is_same if any(is_same) and self._repertoire.family(choice.slot) == "date" else allowed
        )
        if sum(allowed) < 2:
            return Distribution(allowed) if any(allowed) else None
        situation = self._scene.form_situation(choice.features, row, last)
        logits = self._chooser.logits(choice.menu, self._chooser.activation(situation))
        return Distribution(
            (self._odds(np.where(allowed, logits, -np.inf), "form") * allowed).tolist()
        )

    def _moves_truly(
        self, pattern: Pattern, choice: Choice, before: tuple[Filler, int], filler: Filler, row: int
    ) -> bool:
        """A value moves as the data does. It may also stay, unless a word has promised a move."""
        type_, (earlier, stated) = self._repertoire.aligner.type_of(choice.slot.expression), before
        if earlier.stated is None or filler.stated is None or not type_.graded:
            return True
        values = self._sheet.values(type_.fact)
        data = self._sheet.difference(type_.key, values[stated], values[row]) or 0
        words = (
            self._sheet.difference(
                type_.key, type_.centre(earlier.stated), type_.centre(filler.stated)
            )
            or 0
        )
        promised = any(match.entry.subject.columns == (type_.key,) for match in pattern.statements)
        return data * words > 0 or (words == 0 and not (promised and data))

    def _advance(
        self, state: State, steps: Sequence[Step], earlier: Sequence[Statement]
    ) -> tuple[State, list[Statement]] | None:
        """None if the last clause is unfinished, or says nothing new."""
        pattern, row, fillers = step = steps[-1]
        if len(fillers) < len(pattern.slots) or _repeats_words(steps):
            return None
        own = timed((s for s, _ in statements_in(step, self._scene)), (f.entry for f in fillers))
        if _repeats_facts(pattern, own, earlier, self._repeatable):
            return None
        statements = [*earlier, *own]
        after = self._scene.after(state, pattern.topic, row, statements)
        return after._replace(joint=pattern.joint, closes=pattern.template.closes), statements

    def _odds(self, logits: Floats, kind: str) -> Floats:
        sharpened = (logits - logits.max()) * (SHARPNESS[kind] if self._sharp else 1)
        return np.asarray(np.exp(sharpened.clip(-600)))


def _repeats_words(steps: Sequence[Step]) -> bool:
    """Whether the last clause was written already, or has the time of the one before it. In a chain
    of changes, a clause may come back after another."""
    wordings = [(step.pattern.template.text, step.fillers) for step in steps]
    if steps[-1].pattern.template.opens:
        return wordings[-1] in wordings[:-1]
    before, now = (
        {f.words for f in step.fillers if f.entry and f.entry.states[0].is_about_time}
        for step in steps[-2:]
    )
    return wordings[-1] == wordings[-2] or not before.isdisjoint(now)


def _repeats_facts(
    pattern: Pattern,
    own: Sequence[Statement],
    earlier: Sequence[Statement],
    subjects: Sequence[str],
) -> bool:
    """Each fact is said once. What is taken up unasked must be a new value, at its own time."""
    latest = {(s.key, s.fact, s.in_words): s.stated for s in earlier}
    known = [s for s in own if (s.key, s.fact, s.in_words) in latest]
    news = {s.key for s in own if s not in known or latest[s.key, s.fact, s.in_words] != s.stated}
    keys = set(pattern.topic.keys)
    retaken = keys.intersection(s.key for s in earlier).difference(pattern.topic.again)
    # A subject may be named again, but not after a sentence that did nothing else.
    retaken -= {*subjects} if any(s.key not in subjects for s in earlier) else set()
    is_stale = keys.isdisjoint(news) or not (retaken <= news and (pattern.is_timed or not retaken))
    return is_stale or any(not (s.fact.by_row or s.in_words) for s in known)


def statements_in(step: Step, scene: Scene) -> Iterator[tuple[Statement, str]]:
    """Each with its words."""
    pattern, row, fillers = step
    for slot, filler in zip(pattern.slots, fillers, strict=True):
        type_ = scene.repertoire.aligner.type_of(slot.expression)
        if not filler.entry:
            yield in_figures(type_, filler.stated, scene.sheet, row), filler.words
        elif statement := in_words(filler.entry.states, scene.sheet, row):
            yield statement, filler.words
    for _, _, entry in pattern.statements:
        if statement := in_words(entry.states, scene.sheet, row):
            yield statement, " ".join(entry.phrase)
