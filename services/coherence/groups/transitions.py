"""The entity grid's transition probabilities (Barzilay & Lapata 2008)."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Arrays, Floats, Orders, segment_sum
from ..batch import Batch
from ..grid import Grid
from ..settings import GridSettings, RankerSettings
from ..transitions import class_sizes, probabilities, symbols, transition_names
from .base import FeatureFunction, FeatureGroup


class Group(FeatureGroup):
    def __init__(self, learned: Arrays, settings: RankerSettings) -> None:
        super().__init__(learned, settings)
        self.names = transition_names(settings.grid)

    def prepare(self, batch: Batch) -> FeatureFunction:
        return _Transitions(batch.grid, self.settings.grid)


@dataclass(frozen=True)
class _Transitions(FeatureFunction):
    grid: Grid
    settings: GridSettings

    def features(self, orders: Orders) -> Floats:
        return probabilities(self.grid, orders, self.settings)

    def links(self, weights: Floats) -> Floats:
        """The weights of two roles in a row, summed over the entities.

        Only filled cells are visited, each for what it adds over an empty cell.
        """
        grid, sizes = self.grid, class_sizes(self.grid, self.settings)
        pairs = self._pair_weights(weights) / np.maximum(sizes, 1)[..., None, None]
        tables = pairs[grid.text[grid.entity], grid.salience_class[grid.entity]]
        cell, count = np.arange(len(tables)), grid.texts * grid.sentences
        by_later_role = tables[cell, grid.role] - tables[:, 0]
        added = np.take_along_axis(by_later_role, grid.roles[grid.entity], axis=1)
        as_earlier = segment_sum(added, grid.sentence, count)
        as_later = segment_sum(tables[cell, 0, grid.role] - tables[:, 0, 0], grid.sentence, count)
        shape = grid.texts, -1, grid.sentences
        return as_earlier.reshape(shape) + as_later.reshape(shape)

    def _pair_weights(self, weights: Floats) -> Floats:
        """By text, class and two roles. A longer transition counts if its other cells are empty."""
        base = len(symbols(self.settings))
        by_class = weights.reshape(len(weights), 2 if self.settings.salience else 1, -1)
        tables = np.zeros((*by_class.shape[:2], base * base))
        start = 0
        for length in self.settings.lengths:
            by_code = by_class[..., start : start + base**length][..., ::-1]
            start += base**length
            for shift in range(length - 1):
                tables += by_code[..., np.arange(base * base) * base**shift]
        return tables.reshape(*tables.shape[:2], base, base)
