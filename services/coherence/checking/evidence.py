"""The interface of an extractor, which describes each sentence by the detectors' input features.

Those features are called evidence, to tell them from the ranker's. An array of evidence is by text,
position and measure. Evidence about a whole text has a single position.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np
lazy from scipy.sparse import diags_array

from ..arrays import Arrays, Floats, Ints
from ..batch import Batch
from ..folds import Folds
from ..hashing import Keys
from ..sparse_models import count_matrix
from ..tables import Table, frequent_keys, tables_in


class Extractor[T](ABC):
    """A fitted model that reads a batch and returns evidence, or an object that gives it."""

    def __init__(self, learned: Arrays) -> None:
        self.learned = learned
        self.tables = tables_in(learned)

    @classmethod
    @abstractmethod
    def learn(cls, folds: Folds, seed: int) -> list[Arrays]:
        """The parameters that are learned from each of `Folds.training_sets`."""

    @abstractmethod
    def read(self, batch: Batch) -> T: ...


def tables_by_fold(
    keys: Keys, targets: Floats, sources: Ints, folds: Folds, fit: Callable[..., Floats]
) -> list[Table]:
    """The weights that `fit` gives to rows of keys, for each of `Folds.training_sets`.

    `sources` has the passage of each row.
    """
    vocabulary = frequent_keys(keys)
    matrix = count_matrix(vocabulary, keys, np.arange(len(keys))[:, None])
    tables = []
    for passages in folds.training_sets():
        is_used = np.isin(sources, passages)
        rows = matrix[is_used]
        # A key must recur within the training set, or its having a weight would leak held-out text.
        mask = diags_array((rows.sum(axis=0) > 1).astype(float))
        tables.append(Table(vocabulary, fit(rows @ mask, targets[is_used])))
    return tables
