"""Draws drafts by ancestral sampling, or takes the greedy one."""

from collections.abc import Sequence

import numpy as np

from ..grammars.grammar import Choice as Chooses
from ..grammars.grammar import Distribution
from .choices import Floats
from .drafts import CLAUSES, Draft, Drafter, Step
from .selection import State


class Sampler:
    """Draws drafts of one series. A step that proves unusable is never drawn again."""

    def __init__(self, drafter: Drafter) -> None:
        self._drafter, self._scene = drafter, drafter.scene
        self._weights: dict[State, Floats] = {}
        self._steps: dict[State, tuple[Sequence[int], Distribution] | None] = {}
        self._discounted: set[tuple[State, int]] = set()

    def draw(self, choose: Chooses, opening: Sequence[Step] = ()) -> Draft | None:
        """A draft that goes on from the `opening`. At a dead end, it keeps its whole sentences."""
        drafter, topics = self._drafter, len(self._scene.repertoire.topics)
        whole, current = None, drafter.root
        for step in opening:
            current = drafter.extend(current, step) or current
        while len(current.steps) < CLAUSES and (options := self._options(current.state)):
            flat = options[0][choose(options[1])]
            row, topic = divmod(flat, topics + 1)
            if topic == topics:
                return current.draft
            templates = drafter.templates(current.state, topic, row)
            discount = templates.discount if templates else 0
            if self._discount(current.state, flat, discount) or not templates:
                continue
            pattern, choices = templates.usable[choose(templates.distribution)]
            if (child := drafter.fill(current, pattern, choices, row, choose)) is None:
                break
            current = child
            if current.state.closes:
                whole = current.draft
        return whole

    def _options(self, state: State) -> tuple[Sequence[int], Distribution] | None:
        """The possible steps, as flat indices of rows and topics, and their distribution."""
        if state not in self._steps:
            if state not in self._weights:
                self._weights[state] = self._drafter.step_weights(state) * self._scene.possible
            weights = self._weights[state]
            flat = np.flatnonzero(weights)
            # A text does not end while it can still say something that it owes.
            if weights[-1, -1] and weights[:, :-1][:, self._scene.pressing(state)].any():
                flat = flat[:-1]
            self._steps[state] = (
                (flat.tolist(), Distribution(weights.take(flat).tolist())) if len(flat) else None
            )
        return self._steps[state]

    def _discount(self, state: State, flat: int, discount: float) -> bool:
        """Lowers a step's weight the first time that it is drawn. True if it must be redrawn."""
        if discount == 1 or (state, flat) in self._discounted:
            return False
        self._discounted.add((state, flat))
        self._weights[state].flat[flat] *= discount
        del self._steps[state]
        return True
