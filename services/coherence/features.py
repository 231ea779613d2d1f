"""A ranker's feature groups side by side, as one row of named columns."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from importlib import import_module
from itertools import accumulate, pairwise
from typing import Self

import numpy as np

from .arrays import Arrays, Floats, Orders, blocks
from .orders import references
from .passage import Passage
from .scorer import Scorer
from .settings import RankerSettings
from .terms import FeatureGroup, Terms

PLACES_AT_ONCE = 20_000
"""Orders are described in batches of about this many sentences, which stay in the CPU's cache."""


class Features:
    def __init__(
        self, learned: Mapping[str, Arrays], settings: RankerSettings, ends: float = 2.0
    ) -> None:
        self.settings = settings
        self.ends = ends
        """How many links a text's start and end are worth together."""
        self.groups = {
            name: _group(name)(learned.get(name, {}), settings) for name in settings.active_groups
        }
        columns = [(key, group, name) for key, group in self.groups.items() for name in group.names]
        self.names = [(key, name) for key, _, name in columns]
        self.relative = np.array([group.relative for _, group, _ in columns])
        self.priors = np.array([group.priors.get(name, 0.0) for _, group, name in columns])
        edges = accumulate((len(group.names) for group in self.groups.values()), initial=0)
        self.slices = [slice(start, end) for start, end in pairwise(edges)]

    @classmethod
    def learn(
        cls, passages: Sequence[Passage], settings: RankerSettings, detectors: Arrays
    ) -> Self:
        """`detectors` is what the group `findings` has learned."""
        good = [passage for passage in passages if passage.lead >= 0]
        learned = {}
        for name in settings.active_groups:
            group = _group(name)
            learned[name] = group.learn(passages if group.reads_ratings else good, settings)
        return cls(learned | {"findings": detectors}, settings)

    def scale(self, links: int) -> Floats:
        """Turns means over a text's links into means over those and its ends.

        Otherwise a fitting first sentence would lift a short text above any long one.
        """
        return np.where(self.relative, links / (links + self.ends), 1)

    @property
    def learned(self) -> dict[str, Arrays]:
        return {name: group.learned for name, group in self.groups.items()}


class Description:
    """One passage, read once by every group, and ready to be put in any order."""

    def __init__(self, passage: Passage, features: Features, scorer: Scorer | None = None) -> None:
        """With the `scorer` of a ranker of order, a poor order is a fault too."""
        self.passage = passage
        self._scorer = None if features.settings.from_ratings else scorer
        self.features = features
        self._terms: dict[str, Terms] = {}

    def terms(self, group: str) -> Terms:
        """A group reads the passage when it is first asked."""
        if group not in self._terms:
            self._terms[group] = self.features.groups[group].terms(self.passage)
        return self._terms[group]

    @cached_property
    def row(self) -> Floats:
        """The features of the text as it stands."""
        own = self.passage.order[None]
        relative = self.features.settings.relative
        row: Floats = self._with_rest(own, self._references[:1] if relative else self._raw(own))[0]
        return row

    def rows(self, orders: Orders) -> Floats:
        """The features of each order of the text's sentences; 0, 1, 2 ... is the text itself."""
        orders = self.passage.arranged(orders)
        return self._with_rest(orders, self._raw(orders))

    def order_rows(self, orders: Orders) -> Floats:
        """Only the features of order, in full. The rest is 0."""
        return (self._raw(self.passage.order[orders]) - self._origin) * self._scale

    def links(self, weights: Floats) -> Floats:
        """At [i, j], how much better than a random pair the text's sentence j follows its i."""
        count, order = len(self.passage), self.passage.order
        links = np.zeros((count, count))
        for name, columns in self._groups(True):
            links += self.terms(name).links(weights[columns])
        links -= (links.sum() - links.trace()) / (count * (count - 1))
        return links[order[:, None], order]

    def blame(self, weights: Floats) -> Floats:
        """By place, what the sentence's faults add to the score."""
        blame = np.zeros(len(self.passage))
        for name, columns in self._groups(False):
            blame += self.terms(name).blame(weights[columns])
        return blame

    @cached_property
    def _references(self) -> Floats:
        """The features of order: of the text, and then of the shuffles that it is set against."""
        return self._raw(np.vstack([self.passage.order, references(len(self.passage))]))

    @cached_property
    def _origin(self) -> Floats | float:
        return self._references[1:].mean(axis=0) if self.features.settings.relative else 0.0

    @cached_property
    def _scale(self) -> Floats | float:
        features = self.features
        return features.scale(len(self.passage) - 1) if features.settings.relative else 1.0

    def _with_rest(self, orders: Orders, of_order: Floats) -> Floats:
        ordered = (of_order - self._origin) * self._scale
        scores = self._scorer(ordered) if self._scorer else None
        rest, credit = self._raw(orders, relative=False), np.ones(len(orders))
        for name, columns in self._groups(False):
            credit *= self.terms(name).weigh_order(rest[:, columns], scores)
        return ordered * credit[:, None] + rest

    def _raw(self, orders: Orders, relative: bool = True) -> Floats:
        """The features of order, or else the others. The rest is 0."""
        rows = np.zeros((len(orders), len(self.features.names)))
        for name, columns in self._groups(relative):
            for batch in blocks(len(orders), PLACES_AT_ONCE // len(self.passage)):
                rows[batch, columns] = self.terms(name).features(orders[batch])
        return rows

    def _groups(self, relative: bool) -> list[tuple[str, slice]]:
        groups = zip(self.features.groups.items(), self.features.slices, strict=True)
        return [(name, columns) for (name, group), columns in groups if group.relative == relative]


def learns(settings: RankerSettings) -> bool:
    """Whether any group learns from the training texts."""
    names = settings.active_groups
    return "findings" in names or any("learn" in vars(_group(name)) for name in names)


def _group(name: str) -> type[FeatureGroup]:
    group: type[FeatureGroup] = import_module(f".groups.{name}", __package__).Group
    return group
