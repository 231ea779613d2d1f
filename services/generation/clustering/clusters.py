"""Agglomerative clusters of series, by the shapes of their data."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import pdist

from ...errors import InputError
from ...models.base import State
from ...readers.items import Series
from ..matrices import Floats
from .count import MAX_CLUSTERS, Assignments, choose_count
from .meta_features import MetaFeatures
from .profiles import Profiles
from .settings import ClusterSettings
from .shapes import Space, measured_columns, nearest

SPACES: dict[str, type[Space]] = {"hamming": MetaFeatures, "numeric": Profiles}


class Cluster(NamedTuple):
    """A cluster, as it is shown to the user."""

    number: int
    """Its number from 1, in order of decreasing size."""
    size: int
    description: str


class Leaf(NamedTuple):
    """A leaf of the dendrogram: a group of series with nearly the same shape."""

    cluster: int
    size: int
    description: str


class Merge(NamedTuple):
    """A row of SciPy's linkage matrix: with n leaves, merge i makes node n + i."""

    left: int
    right: int
    height: float
    size: int
    """The number of leaves under the new node."""


@dataclass(frozen=True, eq=False)
class Clustering:
    """A dendrogram over the shapes of series, cut into clusters."""

    settings: ClusterSettings
    notes: Sequence[str]
    _space: Space
    _centres: Floats
    """The centre of each leaf. The largest comes first, so that it wins ties."""
    _sizes: NDArray[np.int64]
    _numbers: NDArray[np.int64]
    _merges: Floats

    @classmethod
    def fit(cls, series: Sequence[Series], settings: ClusterSettings) -> Self:
        """Cluster some series."""
        if not series:
            raise InputError("There are no series to cluster. Add some with `potka dataset add`.")
        space = SPACES[settings.distance].fit(series)
        points = space.points(series)
        centres, leaf = space.leaves(points, settings.seed)
        order = np.argsort(-np.bincount(leaf), kind="stable")
        centres, leaf = centres[order], np.argsort(order)[leaf]
        sizes = np.bincount(leaf)
        merges = _agglomerate(centres, space.metric, settings.linkage)

        notes = []
        count = min(settings.count or len(centres), len(centres))
        if settings.height is not None:
            count = min(count, 1 + int((merges[:, 2] > settings.height).sum()))
        elif settings.count is None and count > 1:
            cuts = [_cut(merges, sizes, k)[leaf] for k in range(1, min(count, MAX_CLUSTERS) + 1)]
            count, why = choose_count(series, points, cuts)
            notes.append(why)
        if not measured_columns(series[0]):
            notes.append("No column but the clock changes within a series: there is no shape.")
        return cls(settings, notes, space, centres, sizes, _cut(merges, sizes, count) + 1, merges)

    @classmethod
    def from_state(cls, state: State, settings: ClusterSettings) -> Self:
        """Load a clustering from its stored `state`."""
        space = SPACES[settings.distance].from_state(state.values["space"])
        arrays = (state.arrays[name] for name in ("centres", "sizes", "numbers", "merges"))
        return cls(settings, state.values["notes"], space, *arrays)

    def state(self) -> State:
        """The values and arrays that are stored."""
        return State(
            {"space": self._space.state(), "notes": list(self.notes)},
            {
                "centres": self._centres,
                "sizes": self._sizes,
                "numbers": self._numbers,
                "merges": self._merges,
            },
        )

    def assign(self, series: Sequence[Series]) -> list[int]:
        """The number of the cluster that holds the leaf nearest to each series."""
        if not series:
            return []
        leaf = nearest(self._space.points(series), self._centres, self._space.metric)
        return list(self._numbers[leaf].tolist())

    def clusters(self) -> list[Cluster]:
        """The clusters, the largest first."""
        clusters = []
        for number in range(1, self._numbers.max() + 1):
            members = self._numbers == number
            centre = np.average(self._centres[members], axis=0, weights=self._sizes[members])
            size = int(self._sizes[members].sum())
            clusters.append(Cluster(number, size, self._space.describe(centre)))
        return clusters

    def leaves(self) -> list[Leaf]:
        """The leaves of the dendrogram, the largest first."""
        return [
            Leaf(int(number), int(size), self._space.describe(centre))
            for number, size, centre in zip(self._numbers, self._sizes, self._centres, strict=True)
        ]

    def merges(self) -> list[Merge]:
        """The merges of the dendrogram, in the order in which they were made."""
        return [Merge(int(a), int(b), height, int(n)) for a, b, height, n in self._merges.tolist()]


def _agglomerate(centres: Floats, metric: str, method: str) -> Floats:
    if len(centres) == 1:
        return np.zeros((0, 4))
    return np.asarray(linkage(pdist(centres, metric), method))


def _cut(merges: Floats, sizes: NDArray[np.int64], count: int) -> Assignments:
    """Each leaf's cluster, from 0 and the largest first, when merging stops at `count`."""
    # SciPy's own cut gives fewer than were asked for where heights tie, as Hamming's mostly do.
    leaves = len(sizes)
    top = np.arange(2 * leaves - count)
    for step in reversed(range(leaves - count)):
        top[merges[step, :2].astype(np.intp)] = top[leaves + step]
    _, labels = np.unique(top[:leaves], return_inverse=True)
    return np.argsort(np.argsort(-np.bincount(labels, sizes), kind="stable"))[labels]
