"""Replays the writers' texts as drafts, to get training examples for the choice model."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

import numpy as np

from ..alignment.clauses import Clause
from ..columns.base import Form
from ..lexicon import END, START
from ..patterns import Pattern, Topic, joint
from ..rulebook import Slot, Template
from ..statements import Statement, statements_of
from ..writers import Example
from .choice_model import Decision
from .compiled import CompiledRulebook
from .context import DecodingContext, DiscourseState
from .features import slot_features


def decisions(
    compiled: CompiledRulebook,
    examples: Sequence[Example],
    used: Mapping[Clause, Template],
    forms: Mapping[tuple[Clause, int], tuple[Slot, Form]],
) -> Iterator[Decision]:
    """The choices of topic, template and form that the writers made.

    `used` has the template that each clause gave, if any. `forms` has the slot and form of each
    value, by its clause and its start.
    """
    patterns = {p.template: p for group in compiled.patterns.values() for p in group}
    for (table, cluster), of_series in groupby(examples, key=lambda pair: (pair[0].table, pair[1])):
        context = DecodingContext(compiled, table, cluster)
        for alignment, _ in of_series:
            state, statements = context.start, list[Statement]()
            last: dict[str, Form] = {}
            for clause in alignment.clauses:
                pattern = patterns.get(used[clause]) if clause in used else None
                topic = pattern.topic if pattern else _topic(clause, state, compiled)
                if not topic.keys:
                    continue
                row = clause.row if topic.by_row else 0
                if topic in compiled.patterns:
                    yield from _step_decision(context, state, row, compiled.topics.index(topic))
                if pattern:
                    yield from _template_decision(context, state, row, pattern)
                yield from _forms(context, clause, forms, last)
                statements += statements_of(clause, compiled.aligner, table)
                ending = pattern.joint if pattern else joint([p.symbol for p in clause.segments])
                state = context.after(state, topic, row, statements, ending)
            yield from _step_decision(context, state, len(table) - 1, len(compiled.topics))


def _topic(clause: Clause, state: DiscourseState, compiled: CompiledRulebook) -> Topic:
    """The topic of a clause that gave no template."""
    aligner = compiled.aligner
    keys = tuple(sorted(aligner.columns(clause)))
    again = tuple(key for key in keys if key in dict(state.said))
    topic = Topic(keys, again, clause.opens, by_row=any(map(aligner.by_row, clause.values)))
    return next((candidate for candidate in compiled.topics if candidate[:4] == topic[:4]), topic)


def _step_decision(
    context: DecodingContext, state: DiscourseState, row: int, number: int
) -> Iterator[Decision]:
    allowed = context.allowed_steps(state)
    if allowed[row, number]:
        rows = np.flatnonzero(allowed.any(axis=1)).tolist()
        by_row = list(zip(*context.row_features(state), strict=True))
        row_features = [by_row[index] for index in rows]
        yield Decision(
            context.compiled.step_options, row_features, allowed[rows], (rows.index(row), number)
        )


def _template_decision(
    context: DecodingContext, state: DiscourseState, row: int, pattern: Pattern
) -> Iterator[Decision]:
    usable, patterns = (
        context.usable(state, pattern.topic, row),
        context.compiled.patterns[pattern.topic],
    )
    if (number := patterns.index(pattern)) in usable:
        allowed = np.zeros((1, len(patterns)), dtype=bool)
        allowed[0, usable] = True
        feature_groups = [group[row] for group in context.row_features(state)]
        yield Decision(
            context.compiled.templates[pattern.topic], [feature_groups], allowed, (0, number)
        )


def _forms(
    context: DecodingContext,
    clause: Clause,
    forms: Mapping[tuple[Clause, int], tuple[Slot, Form]],
    last: dict[str, Form],
) -> Iterator[Decision]:
    compiled, table = context.compiled, context.table
    symbols = [START, *map(compiled.aligner.slot, clause.segments), END]
    for index, segment in enumerate(clause.segments, 1):
        if (clause, segment.start) not in forms:
            continue
        slot, form = forms[clause, segment.start]
        type_ = compiled.aligner.type_of(slot.expression)
        value, family = table.values(type_.fact)[clause.row], compiled.fillers.family(slot)
        option_set, fillers = compiled.fillers.of_value(slot, value)
        allowed = [
            f is not None and (not f.entry or table.holds(f.entry.when, clause.row, clause.said))
            for f in fillers
        ]
        chosen = [
            n for n, filler in enumerate(fillers) if filler and allowed[n] and filler.form == form
        ]
        if chosen:
            of_slot = slot_features(type_, value, symbols[index - 1], symbols[index + 1])
            feature_groups = context.form_features(of_slot, clause.row, last.get(family))
            yield Decision(option_set, [feature_groups], np.array([allowed]), (0, chosen[0]))
        last[family] = form
