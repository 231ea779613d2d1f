"""The entity graph (Guinaudeau & Strube 2013): sentences are joined by the entities they share."""

import numpy as np

from ..arrays import sorted_by_group
from ..batch import Batch
from ..postings import Postings
from .base import FeatureFunction, FeatureGroup, Pairwise


class Group(FeatureGroup):
    names = (
        "entities shared with the next",
        "entity of only this and the next",
        "entities shared nearby",
    )

    def prepare(self, batch: Batch) -> FeatureFunction:
        grid = batch.grid
        cells = sorted_by_group(np.arange(len(grid.entity)), grid.entity)
        shape = batch.texts, batch.sentences
        postings = Postings(cells, grid.entity[cells], grid.sentence[cells], shape)
        # Roles count 3, 2 and 1, for subjects, objects and others.
        roles, in_two = grid.role[cells], postings.sizes[postings.term] == 2
        edges = np.sqrt(postings.products(roles, roles))
        return Pairwise([edges, np.sign(postings.products(in_two, in_two))], [edges])
