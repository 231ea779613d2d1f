"""What a source of evidence is: it reads a passage once, and describes each sentence by numbers."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
lazy from scipy.sparse import diags_array

from ..arrays import Arrays, Floats, Ints, Orders
from ..folds import Folds
from ..passage import Passage
from ..tables import Table, count_matrix, tables_in, vocabulary
from ..tokens import Keys

Evidence = Callable[[Orders], Floats]
"""From orders of a passage's sentences to numbers: by order, place and measure."""


class Source(ABC):
    def __init__(self, learned: Arrays) -> None:
        self.learned = learned
        self.tables = tables_in(learned)

    @classmethod
    @abstractmethod
    def learn(cls, folds: Folds, seed: int) -> list[Arrays]:
        """For each fold, what the other passages teach; and last, what they all do."""

    @abstractmethod
    def read(self, passage: Passage) -> Evidence: ...


def tables_by_fold(
    cues: Keys, targets: Floats, owners: Ints, folds: Folds, fit: Callable[..., Floats]
) -> list[Table]:
    """The weights that `fit` gives to rows of cues, in the order of `Folds.held_in`.

    `owners` has each row's passage.
    """
    known = vocabulary(cues)
    matrix = count_matrix(known, cues, np.arange(len(cues))[:, None])
    tables = []
    for passages in folds.held_in():
        used = np.isin(owners, passages)
        rows = matrix[used]
        # A cue must recur without the held-out texts, or its having a weight would give them away.
        recurring = rows.sum(axis=0) > 1
        tables.append(Table(known, fit(rows @ diags_array(1.0 * recurring), targets[used])))
    return tables


def by_place(orders: Orders, *measures: ArrayLike) -> Floats:
    """Measures that are by order and place, or by place alone, as one array of evidence."""
    stacked = np.empty((*orders.shape, len(measures)))
    for column, measure in enumerate(measures):
        stacked[..., column] = measure
    return stacked
