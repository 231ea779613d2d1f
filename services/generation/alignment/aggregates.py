"""Finds the aggregates that texts state even though their values also occur among the cells.

A median is one of the cells, and a small sum often equals one. Such a fact leaves no figure
unexplained. It shows only in that certain words always go with its value, whatever its row.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from ..association import log_likelihood_ratio
from ..columns.quantities import Number
from ..matrices import Flags
from ..settings import Thresholds
from .mentions import MentionFinder
from .numbers import FigureArrays

MIN_FIGURES = 3
"""The fewest figures in a context that the aggregate must give and each rival must miss."""


def aggregates_in_context(
    finder: MentionFinder,
    arrays: FigureArrays,
    around: Sequence[Sequence[str]],
    cells: Sequence[int],
    thresholds: Thresholds,
) -> Iterator[int]:
    """The indices of the aggregates that give all the figures of some context, as no cell does.

    `around` has each figure's context features, and `cells` the indices of the columns' types.
    """
    columns = [arrays.cells(finder.quantity(index)) for index in cells]
    if all(values.shape[1] == 1 for values in columns):
        return
    rivals = np.array([gives for values in columns for gives in _simple_rules(arrays, values)])
    by_feature = defaultdict(list)
    for figure, features in enumerate(around):
        for feature in features:
            by_feature[feature].append(figure)
    contexts = [
        np.array(figures)
        for figures in by_feature.values()
        if (~rivals[:, figures]).sum(axis=1).min() >= MIN_FIGURES
    ]
    others = np.random.default_rng(0).permutation(len(around))
    for index, type_ in enumerate(finder.types):
        if isinstance(type_, Number) and type_.attribute and index not in cells:
            values = arrays.cells(type_)
            gives, by_chance = (
                arrays.gives(v) & ~arrays.is_bound for v in (values, values[others])
            )
            for figures in contexts:
                count, chance = len(figures), (by_chance[figures].sum() + 1) / (len(figures) + 2)
                if gives[figures].all() and (
                    log_likelihood_ratio(count, count, chance) > thresholds.evidence
                ):
                    yield index
                    break


def _simple_rules(arrays: FigureArrays, cells: np.ndarray) -> Iterator[Flags]:
    """For each row of a column, and for its minimum and maximum, the figures that it gives."""
    yield from arrays.compare(cells).is_exact.T
    for extreme in (np.fmin, np.fmax):
        yield arrays.gives(extreme.reduce(cells, axis=1, keepdims=True))
