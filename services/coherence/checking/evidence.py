"""What a source of evidence is: it reads a passage once, and describes each sentence by numbers."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Arrays, Floats, Ints, Orders
from ..folds import Folds
from ..passage import Passage
from ..tables import Table, count_matrix, tables_in, vocabulary
from ..tokens import Keys

Evidence = Callable[[Orders], Floats]
"""From orders of a passage's sentences to numbers: by order, place and measure."""


class Source(ABC):
    def __init__(self, learned: Arrays) -> None:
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
    rows = (np.isin(owners, passages) for passages in folds.held_in())
    return [Table(known, fit(matrix[used], targets[used])) for used in rows]


def by_place(orders: Orders, *measures: ArrayLike) -> Floats:
    """Measures that are by order and place, or by place alone, as one array of evidence."""
    stacked = np.empty((*orders.shape, len(measures)))
    for column, measure in enumerate(measures):
        stacked[..., column] = measure
    return stacked
