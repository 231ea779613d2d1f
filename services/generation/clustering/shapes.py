"""Feature spaces for series, in which near points have a similar shape."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, count, repeat
from operator import itemgetter
from typing import Any, ClassVar, Protocol, Self

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from ...readers.items import Series, Value
from ..matrices import Floats

DISTANCES_AT_ONCE = 1_000_000


class Space(Protocol):
    """A feature space with a distance."""

    metric: ClassVar[str]
    """The distance, as SciPy names it."""

    @classmethod
    def fit(cls, series: Sequence[Series]) -> Self:
        """Choose and scale the features for some series."""

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        """Load a space from its stored `state`."""

    def state(self) -> dict[str, Any]:
        """The JSON values that are stored."""

    def points(self, series: Sequence[Series]) -> Floats:
        """The features, with a row for each series."""

    def leaves(self, points: Floats, seed: int) -> tuple[Floats, NDArray[np.intp]]:
        """The points that the dendrogram is built on, and each given point's nearest one."""

    def describe(self, centre: Floats) -> str:
        """A description of a point, for the user."""


@dataclass(frozen=True)
class SeriesBlock:
    """Series with the same columns and number of rows, so that a column of them is one array."""

    names: Sequence[str]
    rows: Sequence[tuple[Value, ...]]
    size: int
    length: int

    def numbers(self, column: str) -> Floats:
        """A column's values, with a row for each series and NaN for a gap."""
        return self._table(self._cells(column), np.float64)

    def coded(self, column: str, code: Callable[[Any], float]) -> Floats:
        """Like `numbers`, with `code` asked once for each distinct value."""
        numbers: defaultdict[Value, int] = defaultdict(count().__next__)
        table = self._table(map(numbers.__getitem__, self._cells(column)), np.intp)
        codes = [np.nan if value is None else code(value) for value in numbers]
        coded: Floats = np.array(codes, np.float64).take(table)
        return coded

    def _cells(self, column: str) -> Iterator[Value]:
        if column not in self.names:
            return repeat(None)
        return map(itemgetter(self.names.index(column)), self.rows)

    def _table(self, cells: Iterator[Any], dtype: type) -> NDArray[Any]:
        return np.fromiter(cells, dtype, len(self.rows)).reshape(self.size, self.length)


def tabulate(series: Sequence[Series], features: Callable[[SeriesBlock], Iterator[Any]]) -> Floats:
    """A row for each series, and a column for each array that `features` yields."""
    alike = defaultdict(list)
    last = None
    for index, item in enumerate(series):
        # Series mostly share one tuple of columns, which is slow to hash.
        if item.columns is not last:
            last, names = item.columns, tuple(column.name for column in item.columns)
        alike[names, len(item.rows)].append(index)
    parts = []
    for (columns, length), indices in alike.items():
        rows = list(chain.from_iterable([series[index].rows for index in indices]))
        found = list(features(SeriesBlock(columns, rows, len(indices), length)))
        parts.append(np.array(found, dtype=np.float64).reshape(len(found), len(indices)).T)
    order = np.argsort(np.concatenate(list(alike.values())), kind="stable")
    table: Floats = np.concatenate(parts)[order]
    return table


def measured_columns(series: Series) -> list[tuple[str, str]]:
    """The name and kind of each column that has a shape: not the clock, and no attribute."""
    return [
        (column.name, "category" if column.kind == "list" else column.kind)
        for column in series.columns
        if column.kind not in ("time", "step") and not column.attribute
    ]


def nearest(points: Floats, centres: Floats, metric: str) -> NDArray[np.intp]:
    """The index of each point's nearest centre. The first wins a tie."""
    batches = np.array_split(points, 1 + len(points) * len(centres) // DISTANCES_AT_ONCE)
    return np.concatenate([cdist(batch, centres, metric).argmin(axis=1) for batch in batches])
