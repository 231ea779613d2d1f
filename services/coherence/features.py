"""A ranker's feature groups side by side, as one vector of named features."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from importlib import import_module
from itertools import accumulate, pairwise
from typing import Self

import numpy as np

from .arrays import Arrays, Floats, Orders, chunks, fill_diagonals, gather, gather_pairs
from .batch import Batch
from .groups.base import FeatureFunction, FeatureGroup
from .orders import references
from .passage import Passage
from .scorer import Scorer
from .settings import RankerSettings

POSITIONS_AT_ONCE = 20_000
"""Orders times sentences that are computed together for a text, to stay in the CPU's cache."""


class Features:
    """The fitted feature groups of a ranker."""

    def __init__(
        self, learned: Mapping[str, Arrays], settings: RankerSettings, ends: float = 2.0
    ) -> None:
        self.settings = settings
        self.ends = ends
        """How many links a text's start and end count for together."""
        self.groups = {
            name: _group(name)(learned.get(name, {}), settings) for name in settings.active_groups
        }
        columns = [(key, group, name) for key, group in self.groups.items() for name in group.names]
        self.names = [(key, name) for key, _, name in columns]
        self.measures_order = np.array([group.measures_order for _, group, _ in columns])
        self.priors = np.array([group.priors.get(name, 0.0) for _, group, name in columns])
        edges = accumulate((len(group.names) for group in self.groups.values()), initial=0)
        self.slices = [slice(start, end) for start, end in pairwise(edges)]

    @classmethod
    def learn(
        cls, passages: Sequence[Passage], settings: RankerSettings, detectors: Arrays
    ) -> Self:
        """Fit every group but `findings`, whose parameters are the given `detectors`."""
        good = [passage for passage in passages if passage.centred_rating >= 0]
        learned = {}
        for name in settings.active_groups:
            group = _group(name)
            learned[name] = group.learn(passages if group.reads_ratings else good, settings)
        return cls(learned | {"findings": detectors}, settings)

    @property
    def learned(self) -> dict[str, Arrays]:
        return {name: group.learned for name, group in self.groups.items()}

    def columns(self, measures_order: bool) -> list[tuple[str, slice]]:
        """The name and columns of each group of order, or else of each of the other groups."""
        groups = zip(self.groups.items(), self.slices, strict=True)
        return [
            (name, columns)
            for (name, group), columns in groups
            if group.measures_order == measures_order
        ]


class CachedFeatures:
    """A batch that each group has read once, and that gives features for any sentence order.

    The orders that the methods take permute positions: 0, 1, 2, ... is the text as written.
    """

    def __init__(self, batch: Batch, features: Features, scorer: Scorer | None = None) -> None:
        """With the `scorer` of a ranker of order, a poor order is counted as a fault too."""
        self.batch = batch
        self.features = features
        self._scorer = None if features.settings.from_ratings else scorer
        self._functions: dict[str, FeatureFunction] = {}

    @classmethod
    def of(cls, passage: Passage, features: Features) -> Self:
        """For a batch of one passage."""
        return cls(Batch([passage], features.settings.grid), features)

    def function(self, group: str) -> FeatureFunction:
        """A group's feature function. The group reads the batch on the first call."""
        if group not in self._functions:
            self._functions[group] = self.features.groups[group].prepare(self.batch)
        return self._functions[group]

    @cached_property
    def as_written(self) -> Floats:
        """By text, its features in its own order."""
        order = self.batch.order[:, None]
        raw = self._references[:, :1] if self.features.settings.relative else self._raw(order)
        return self._with_faults(order, raw)[:, 0]

    def rows(self, orders: Orders) -> Floats:
        """By text and order, all the features."""
        passages = zip(self.batch.passages, orders, strict=True)
        canonical = np.array([passage.canonical(permuted) for passage, permuted in passages])
        return self._with_faults(canonical, self._raw(canonical))

    def order_rows(self, orders: Orders) -> Floats:
        """By text and order, the features of order. The other features are 0."""
        return self._relative(self._raw(gather(self.batch.order, orders)))

    def links(self, weights: Floats) -> Floats:
        """At [text, i, j], how much better than a random pair position j would follow position i.

        `weights` has a row for each text.
        """
        texts, count, order = self.batch.texts, self.batch.sentences, self.batch.order
        links = np.zeros((texts, count, count))
        for name, columns in self.features.columns(measures_order=True):
            links += self.function(name).links(weights[:, columns])
        fill_diagonals(links, 0)
        links -= links.sum(axis=(1, 2), keepdims=True) / (count * (count - 1))
        return gather_pairs(links, order[:, :, None], order[:, None])

    def attribution(self, weights: Floats) -> Floats:
        """By text and position, what the sentence's faults add to the score."""
        total = np.zeros(self.batch.order.shape)
        for name, columns in self.features.columns(measures_order=False):
            total += self.function(name).attribution(weights[columns])
        return total

    @cached_property
    def _references(self) -> Floats:
        """The raw features of order: of each text, and then of its reference shuffles."""
        shuffles = np.tile(references(self.batch.sentences), (self.batch.texts, 1, 1))
        return self._raw(np.concatenate([self.batch.order[:, None], shuffles], axis=1))

    @cached_property
    def _baseline(self) -> Floats:
        baseline: Floats = self._references[:, 1:].mean(axis=1, keepdims=True)
        return baseline

    def _relative(self, raw: Floats) -> Floats:
        """Features of order less their mean over the shuffles, as means over links and ends.

        Without the ends, a fitting first sentence would lift a short text above any long one.
        """
        if not self.features.settings.relative:
            return raw
        links = self.batch.sentences - 1
        return (raw - self._baseline) * (links / (links + self.features.ends))

    def _with_faults(self, orders: Orders, raw: Floats) -> Floats:
        """All the features, given the `raw` features of order."""
        ordered = self._relative(raw)
        scores = self._scorer(ordered) if self._scorer else None
        others = self._raw(orders, measures_order=False)
        for name, columns in self.features.columns(measures_order=False):
            others[..., columns], weight = self.function(name).adjust(others[..., columns], scores)
            ordered = ordered * weight
        return ordered + others

    def _raw(self, orders: Orders, measures_order: bool = True) -> Floats:
        """For canonical orders, the features of order or else the others. The rest are 0."""
        texts, count, sentences = orders.shape
        rows = np.zeros((texts, count, len(self.features.names)))
        for name, columns in self.features.columns(measures_order):
            for part in chunks(count, POSITIONS_AT_ONCE // sentences):
                rows[:, part, columns] = self.function(name).features(orders[:, part])
        return rows


def learns(settings: RankerSettings) -> bool:
    """Whether any group learns from the training texts."""
    names = settings.active_groups
    return "findings" in names or any("learn" in vars(_group(name)) for name in names)


def _group(name: str) -> type[FeatureGroup]:
    group: type[FeatureGroup] = import_module(f".groups.{name}", __package__).Group
    return group
