"""Replays the writers' texts as drafts, to learn the choices that they made."""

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
from .choices import Event
from .features import slot_features
from .repertoire import Repertoire
from .selection import Scene, State


def events(
    repertoire: Repertoire,
    examples: Sequence[Example],
    used: Mapping[Clause, Template],
    forms: Mapping[tuple[Clause, int], tuple[Slot, Form]],
) -> Iterator[Event]:
    """`used` has the template that each clause gave, if any,
    and `forms` the slot and form of each value, by its clause and its start."""
    patterns = {p.template: p for own in repertoire.patterns.values() for p in own}
    for (sheet, cluster), own in groupby(examples, key=lambda pair: (pair[0].sheet, pair[1])):
        scene = Scene(repertoire, sheet, cluster)
        for reading, _ in own:
            state, statements = scene.start, list[Statement]()
            last: dict[str, Form] = {}
            for clause in reading.clauses:
                pattern = patterns.get(used[clause]) if clause in used else None
                topic = pattern.topic if pattern else _topic(clause, state, repertoire)
                if not topic.keys:
                    continue
                row = clause.row if topic.by_row else 0
                if topic in repertoire.patterns:
                    yield from _step(scene, state, row, repertoire.topics.index(topic))
                if pattern:
                    yield from _template(scene, state, row, pattern)
                yield from _forms(scene, clause, forms, last)
                statements += statements_of(clause, repertoire.aligner, sheet)
                ending = pattern.joint if pattern else joint([p.symbol for p in clause.pieces])
                state = scene.after(state, topic, row, statements, ending)
            yield from _step(scene, state, len(sheet) - 1, len(repertoire.topics))


def _topic(clause: Clause, state: State, repertoire: Repertoire) -> Topic:
    """Of a clause that gave no template."""
    aligner = repertoire.aligner
    keys = tuple(sorted(aligner.columns(clause)))
    again = tuple(key for key in keys if key in dict(state.said))
    topic = Topic(keys, again, clause.opens, by_row=any(map(aligner.by_row, clause.values)))
    return next((own for own in repertoire.topics if own[:4] == topic[:4]), topic)


def _step(scene: Scene, state: State, row: int, number: int) -> Iterator[Event]:
    allowed = scene.steps(state)
    if allowed[row, number]:
        rows = np.flatnonzero(allowed.any(axis=1)).tolist()
        by_row = list(zip(*scene.situations(state), strict=True))
        situations = [by_row[index] for index in rows]
        yield Event(scene.repertoire.steps, situations, allowed[rows], (rows.index(row), number))


def _template(scene: Scene, state: State, row: int, pattern: Pattern) -> Iterator[Event]:
    usable, patterns = (
        scene.usable(state, pattern.topic, row),
        scene.repertoire.patterns[pattern.topic],
    )
    if (number := patterns.index(pattern)) in usable:
        allowed = np.zeros((1, len(patterns)), dtype=bool)
        allowed[0, usable] = True
        situation = [group[row] for group in scene.situations(state)]
        yield Event(scene.repertoire.templates[pattern.topic], [situation], allowed, (0, number))


def _forms(
    scene: Scene,
    clause: Clause,
    forms: Mapping[tuple[Clause, int], tuple[Slot, Form]],
    last: dict[str, Form],
) -> Iterator[Event]:
    repertoire, sheet = scene.repertoire, scene.sheet
    symbols = [START, *map(repertoire.aligner.slot, clause.pieces), END]
    for index, piece in enumerate(clause.pieces, 1):
        if (clause, piece.start) not in forms:
            continue
        slot, form = forms[clause, piece.start]
        type_ = repertoire.aligner.type_of(slot.expression)
        value, family = sheet.values(type_.fact)[clause.row], repertoire.fillers.family(slot)
        menu, fillers = repertoire.fillers.of_value(slot, value)
        allowed = [
            f is not None and (not f.entry or sheet.holds(f.entry.when, clause.row, clause.said))
            for f in fillers
        ]
        chosen = [
            n for n, filler in enumerate(fillers) if filler and allowed[n] and filler.form == form
        ]
        if chosen:
            own = slot_features(type_, value, symbols[index - 1], symbols[index + 1])
            situation = scene.form_situation(own, clause.row, last.get(family))
            yield Event(menu, [situation], np.array([allowed]), (0, chosen[0]))
        last[family] = form
