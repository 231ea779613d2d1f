"""The numeric shape of a series: each column's level, change and spread, on a common scale."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
lazy from sklearn.cluster import KMeans

from ...languages.compass import turn
from ...readers.items import VARIABLE, Series
from ..matrices import Floats
from .shapes import SeriesBlock, measured_columns, nearest, tabulate

LEAVES = 64
"""The most leaves. This keeps the dendrogram readable, and the cost linear in the series."""
K_MEANS_ITERATIONS = 10
CATEGORY_VALUES = 8
MAX_Z_SCORE = 3.0
"""Features are clipped to this, or each record storm would be a cluster of its own."""
MIN_DESCRIBED_Z = 0.4
MAX_DESCRIBED = 4

WORDS = {
    "number": [("low", "high"), ("falling", "rising"), ("steady", "wide-ranging")],
    "direction": [
        ("southerly", "northerly"),
        ("westerly", "easterly"),
        ("turning anticlockwise", "turning clockwise"),
        ("steady", "shifting"),
    ],
    "category": [("steady", "changing")],
}
"""The words for a low and a high value of each feature."""


@dataclass(frozen=True)
class Profiles:
    """The `Space` of standardised numeric features, with the Euclidean distance."""

    metric: ClassVar[str] = "euclidean"

    columns: Sequence[Sequence[str]]
    values: Mapping[str, Sequence[str]]
    """The commonest values of each category."""
    means: Sequence[float] = ()
    scales: Sequence[float] = ()
    """The factor that standardises each feature. It is zero for a feature that did not vary."""

    @classmethod
    def fit(cls, series: Sequence[Series]) -> Self:
        columns = measured_columns(series[0])
        values = {name: _commonest(series, name) for name, kind in columns if kind == "category"}
        unscaled = cls([list(column) for column in columns], values)
        raw = np.ma.masked_invalid(tabulate(series, unscaled._features))
        means, spreads = raw.mean(axis=0).filled(0), raw.std(axis=0).filled(0)
        varies = spreads > 1e-9 * np.maximum(abs(means), 1e-3)
        # A share keeps its own scale, or the rarest value of a category would count the most.
        spreads[[not low for _, low, _ in unscaled._words]] = 0.5
        scales = np.divide(1, spreads, out=np.zeros_like(spreads), where=varies)
        return replace(unscaled, means=means.tolist(), scales=scales.tolist())

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        return cls(**state)

    def state(self) -> dict[str, Any]:
        return asdict(self)

    def points(self, series: Sequence[Series]) -> Floats:
        scaled = (tabulate(series, self._features) - self.means) * self.scales
        return np.asarray(np.nan_to_num(scaled).clip(-MAX_Z_SCORE, MAX_Z_SCORE))

    def leaves(self, points: Floats, seed: int) -> tuple[Floats, NDArray[np.intp]]:
        """The distinct points, or the k-means centres if there are too many."""
        centres = np.unique(points, axis=0)
        if len(centres) > LEAVES:
            start = np.random.default_rng(seed).choice(centres, LEAVES, replace=False)
            # Elkan's variant computes distances directly, so rounding breaks fewer ties.
            k_means = KMeans(
                LEAVES, init=start, n_init=1, max_iter=K_MEANS_ITERATIONS, tol=0, algorithm="elkan"
            )
            centres = k_means.fit(points).cluster_centers_
        used, leaf = np.unique(nearest(points, centres, self.metric), return_inverse=True)
        return centres[used], leaf

    def describe(self, centre: Floats) -> str:
        """The most extreme features of a centre, in words. Columns with the same words are
        joined."""
        strengths: dict[str, float] = {}
        features = [
            (name, high if value > 0 else low, abs(value))
            for (name, low, high), value in zip(self._words, centre, strict=True)
        ]
        for _, word, strength in features:
            if word and strength >= MIN_DESCRIBED_Z:
                strengths[word] = max(strength, strengths.get(word, 0))
        described = sorted(strengths, key=strengths.__getitem__, reverse=True)[:MAX_DESCRIBED]
        marks = defaultdict(list)
        for name, word, strength in features:
            if word in described and strength >= MIN_DESCRIBED_Z:
                marks[name].append(word)
        alike = defaultdict(list)
        for name, words in marks.items():
            alike[", ".join(words)].append(name)
        phrases = (f"{_listed(names)}: {words}" for words, names in alike.items())
        return "; ".join(phrases) or "near the average"

    @property
    def _words(self) -> list[tuple[str, str, str]]:
        """Each feature's column, and its words. Only a share has none for a low value."""
        words = []
        for name, kind in self.columns:
            words += [(name, "", "missing"), *((name, *pair) for pair in WORDS[kind])]
            words += [(name, "", value) for value in self.values.get(name, ())]
        return [*words, ("rows", "few", "many")]

    def _features(self, block: SeriesBlock) -> Iterator[Any]:
        for name, kind in self.columns:
            if kind == "number":
                yield from _of_numbers(block.numbers(name))
            elif kind == "direction":
                yield from _of_directions(
                    block.coded(name, lambda value: np.nan if value == VARIABLE else value)
                )
            else:
                yield from _of_categories(block, name, self.values[name])
        yield np.full(block.size, np.log(block.length))


def _of_numbers(values: Floats) -> Iterator[Any]:
    yield np.isnan(values).mean(axis=1)
    yield _mean(values)
    yield np.nansum(np.diff(_carried(values)), axis=1)
    yield np.fmax.reduce(values, axis=1) - np.fmin.reduce(values, axis=1)


def _of_directions(degrees: Floats) -> Iterator[Any]:
    carried: Any = _carried(degrees)
    turns = turn(carried[:, :-1], carried[:, 1:])
    yield np.isnan(degrees).mean(axis=1)
    yield _mean(np.cos(np.radians(degrees)))
    yield _mean(np.sin(np.radians(degrees)))
    yield np.nansum(turns, axis=1)
    yield np.nansum(abs(turns), axis=1)


def _of_categories(block: SeriesBlock, name: str, common: Sequence[str]) -> Iterator[Any]:
    numbers = {value: index for index, value in enumerate(common)}
    codes = block.coded(name, lambda value: numbers.setdefault(value, len(numbers)))
    yield np.isnan(codes).mean(axis=1)
    yield (abs(np.diff(_carried(codes))) > 0).sum(axis=1)
    for code in range(len(common)):
        yield (codes == code).mean(axis=1)


def _mean(values: Floats) -> Floats:
    known = np.isfinite(values).sum(axis=1)
    return np.asarray(np.nansum(values, axis=1) / np.where(known, known, np.nan))


def _carried(values: Floats) -> Floats:
    """The values with each gap filled from before it, so that a change across a gap is seen."""
    known = np.where(np.isnan(values), 0, np.arange(values.shape[1]))
    return np.take_along_axis(values, np.maximum.accumulate(known, axis=1), axis=1)


def _commonest(series: Sequence[Series], name: str) -> list[str]:
    seen: Counter[str] = Counter()
    for item in series:
        for index, column in enumerate(item.columns):
            if column.name == name:
                seen.update({str(row[index]) for row in item.rows if row[index] is not None})
    # A column of many values, such as names, says which item this is and not what it is like.
    ranked = sorted(seen, key=lambda value: (-seen[value], value))[:CATEGORY_VALUES]
    return ranked if 2 * sum(seen[value] for value in ranked) > seen.total() else []


def _listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - 3} more" if len(names) > 4 else ""
    return ", ".join(names[:3] if more else names) + more
