"""Centering (Grosz, Joshi & Weinstein 1995): how the entity in focus passes between sentences."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, Ints, Orders, gather, gather_pairs, stack_columns
from ..batch import Batch
from .base import FeatureFunction, FeatureGroup

NONE = -1
TRANSITIONS = ("continue", "retain", "smooth shift", "rough shift", "no centre")
CONTINUE, RETAIN, SMOOTH_SHIFT, ROUGH_SHIFT, NO_CENTRE = range(len(TRANSITIONS))


class Group(FeatureGroup):
    names = TRANSITIONS

    def prepare(self, batch: Batch) -> FeatureFunction:
        grid, shape = batch.grid, batch.order.shape
        # A sentence ranks its entities by role, and then by which it mentions first.
        ranked = np.lexsort((-grid.role, grid.sentence))
        entity = np.append(grid.entity[ranked], NONE)
        rows, starts = np.unique(grid.sentence[ranked], return_index=True)
        preferred = np.full(batch.order.size, NONE)
        backward = np.full((batch.order.size, grid.sentences), NONE)
        if len(rows):
            preferred[rows] = entity[starts]
            ranks = np.where(grid.roles[entity[:-1]], np.arange(len(ranked))[:, None], len(ranked))
            backward[rows] = entity[np.minimum.reduceat(ranks, starts)]
        return _Centres(preferred.reshape(shape), backward.reshape(*shape, -1))


@dataclass(frozen=True)
class _Centres(FeatureFunction):
    preferred: Ints
    """By text and sentence, the preferred centre: its highest-ranked entity."""
    backward: Ints
    """At [text, i, j], the backward-looking centre: i's highest-ranked entity that j mentions."""

    def features(self, orders: Orders) -> Floats:
        centre = gather_pairs(self.backward, orders[..., :-1], orders[..., 1:])
        previous = np.concatenate([centre[..., :1], centre[..., :-1]], axis=2)
        shifts = (previous != centre) & (previous != NONE)
        found = _transitions(centre, gather(self.preferred, orders[..., 1:]), shifts)
        return stack_columns(*((found == kind).mean(axis=2) for kind in range(len(TRANSITIONS))))

    def links(self, weights: Floats) -> Floats:
        """Shifts are left out, since it takes a third sentence to see one."""
        return gather(weights, _transitions(self.backward, self.preferred[:, None], False))


def _transitions(centre: Ints, preferred: Ints, shifts: Bools | bool) -> Ints:
    is_preferred = centre == preferred
    shift = np.where(is_preferred, SMOOTH_SHIFT, ROUGH_SHIFT)
    kinds = np.where(shifts, shift, np.where(is_preferred, CONTINUE, RETAIN))
    return np.where(centre == NONE, NO_CENTRE, kinds)
