"""Draws drafts by ancestral sampling, or takes the greedy one."""

from collections.abc import Sequence

import numpy as np

from ..grammars.grammar import Choice, Distribution
from ..matrices import Floats
from .context import DiscourseState
from .drafts import MAX_CLAUSES, Draft, DraftScorer, PlannedClause


class Sampler:
    """Draws drafts of one series. A step that proves unusable is never drawn again."""

    def __init__(self, scorer: DraftScorer) -> None:
        self._scorer, self._context = scorer, scorer.context
        self._weights: dict[DiscourseState, Floats] = {}
        self._steps: dict[DiscourseState, tuple[Sequence[int], Distribution] | None] = {}
        self._discounted: set[tuple[DiscourseState, int]] = set()

    def draw(self, choose: Choice, opening: Sequence[PlannedClause] = ()) -> Draft | None:
        """Draw a draft that goes on from the `opening`. At a dead end, keep its whole sentences."""
        scorer, topics = self._scorer, len(self._context.compiled.topics)
        whole, current = None, scorer.root
        for clause in opening:
            current = scorer.extend(current, clause) or current
        while len(current.clauses) < MAX_CLAUSES and (options := self._options(current.state)):
            flat = options[0][choose(options[1])]
            row, topic = divmod(flat, topics + 1)
            if topic == topics:
                return current.draft
            templates = scorer.templates(current.state, topic, row)
            discount = templates.discount if templates else 0
            if self._discount(current.state, flat, discount) or not templates:
                continue
            pattern, choices = templates.usable[choose(templates.distribution)]
            if (child := scorer.fill(current, pattern, choices, row, choose)) is None:
                break
            current = child
            if current.state.closes:
                whole = current.draft
        return whole

    def _options(self, state: DiscourseState) -> tuple[Sequence[int], Distribution] | None:
        """The possible steps, as flat indices of rows and topics, and their distribution."""
        if state not in self._steps:
            if state not in self._weights:
                self._weights[state] = self._scorer.step_weights(state) * self._context.possible
            weights = self._weights[state]
            flat = np.flatnonzero(weights)
            # A text does not end while it can still say something that it owes.
            if weights[-1, -1] and weights[:, :-1][:, self._context.owed_topics(state)].any():
                flat = flat[:-1]
            self._steps[state] = (
                (flat.tolist(), Distribution(weights.take(flat).tolist())) if len(flat) else None
            )
        return self._steps[state]

    def _discount(self, state: DiscourseState, flat: int, discount: float) -> bool:
        """Lowers a step's weight the first time that it is drawn. True if it must be redrawn."""
        if discount == 1 or (state, flat) in self._discounted:
            return False
        self._discounted.add((state, flat))
        self._weights[state].flat[flat] *= discount
        del self._steps[state]
        return True
