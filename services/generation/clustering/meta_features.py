"""The published shape of a series: a bit for each stable column, and one for each trend."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import count
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from ...readers.items import Series
from ..matrices import Floats
from .shapes import SeriesBlock, measured_columns, tabulate


@dataclass(frozen=True)
class MetaFeatures:
    """The `Space` of binary meta-features, with the Hamming distance."""

    metric: ClassVar[str] = "cityblock"

    columns: Sequence[Sequence[str]]
    records: bool
    """Whether no series has a second row. A column is then stable if it has a value."""

    @classmethod
    def fit(cls, series: Sequence[Series]) -> Self:
        return cls(measured_columns(series[0]), all(len(item.rows) < 2 for item in series))

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        return cls(**state)

    def state(self) -> dict[str, Any]:
        return asdict(self) | {"columns": [list(column) for column in self.columns]}

    @property
    def names(self) -> list[str]:
        """The name of each bit."""
        names = []
        for name, kind in self.columns:
            names.append(f"{name} given" if self.records else f"{name} stable")
            if kind == "number":
                names.append(f"{name} trend")
        return names

    def points(self, series: Sequence[Series]) -> Floats:
        return tabulate(series, self._bits)

    def leaves(self, points: Floats, seed: int) -> tuple[Floats, NDArray[np.intp]]:
        """The distinct vectors. Copies would merge at height zero and change nothing above it."""
        if not self.columns:
            return points[:1], np.zeros(len(points), np.intp)
        packed = np.ascontiguousarray(np.packbits(points > 0, axis=1))
        keys = packed.view(f"S{packed.shape[1]}").ravel()
        _, first, leaf = np.unique(keys, return_index=True, return_inverse=True)
        return points[first], leaf

    def describe(self, centre: Floats) -> str:
        held = [
            name if share == 1 else f"{name} (mostly)"
            for name, share in zip(self.names, centre, strict=True)
            if share > 0.5
        ]
        return ", ".join(held) or ("mostly gaps" if self.records else "nothing stable, no trend")

    def _bits(self, block: SeriesBlock) -> Iterator[NDArray[np.bool_]]:
        codes = count()
        for name, kind in self.columns:
            if kind == "number":
                values = block.numbers(name)
                yield _stable(values)
                yield _trend(values)
            else:
                yield _stable(block.coded(name, lambda value: next(codes)))


def _stable(values: Floats) -> NDArray[np.bool_]:
    """Whether one value, other than a gap, fills more than half of the steps."""
    steps = values.shape[1]
    # A value that fills more than half of the steps must be the median.
    middle = np.sort(values, axis=1)[:, steps // 2, None]
    return np.asarray(2 * (values == middle).sum(axis=1) > steps)


def _trend(values: Floats) -> NDArray[np.bool_]:
    """Whether at least half of the adjacent pairs rise, or at least half fall."""
    earlier, later = values[:, :-1], values[:, 1:]
    most = np.maximum((later > earlier).sum(axis=1), (later < earlier).sum(axis=1))
    return np.asarray(2 * most >= max(earlier.shape[1], 1))
