"""Finds the mentions in a text: the tokens that spell out a fact's value, rightly or wrongly."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import repeat
from math import exp, log
from operator import add
from typing import NamedTuple

import numpy as np

from ..analysis.tables import FactTable
from ..columns.base import Stated
from ..columns.number_format import NumberFormat
from ..columns.quantities import Quantity
from ..columns.types import AnyType
from ..tokens import DASHES, STOPS, fold
from .numbers import NO_FACT_WEIGHT, NOISE, ErrorModel, Figure, FigureArrays, figures

NO_FACT = -1
"""The type of the numbers that state nothing in the table, as in "the next 24 hours"."""
LOOKBACK = 100
"""How many tokens back the first label of a sentence is looked for."""


class ValueMention(NamedTuple):
    """Tokens that spell out a value of the type with this index."""

    start: int
    end: int
    type: int
    stated: Stated
    expected: float = 1
    """The probability of its type, given only the words around it."""


class ContextWeights(NamedTuple):
    """The linear scorer of one class, over the words around a mention."""

    prior: float = 0
    logits: Mapping[str, float] = {}

    def logit(self, context_features: Sequence[str]) -> float:
        """The class's score for some features."""
        return self.prior + sum(map(self.logits.get, context_features, repeat(0)))


_NO_CONTEXT = ContextWeights()


@dataclass
class MentionFinder:
    """Finds mentions, and gives each the type that its context and the data make likeliest."""

    types: list[AnyType]
    notation: NumberFormat = field(default_factory=NumberFormat)
    contexts: dict[int, ContextWeights] = field(default_factory=dict)
    """The context model of each type."""
    errors: dict[int, ErrorModel] = field(default_factory=dict)
    """The error model of each quantity that texts give."""
    frequencies: dict[str, float] = field(default_factory=dict)
    """The relative frequency of each number in training. The key "" is for any other."""
    ranges: dict[str, float] = field(default_factory=dict)
    """For each token between two numbers, the probability that they form a range."""

    rivals: list[tuple[int, int]] = field(default_factory=list)
    """The pairs of columns that texts compare, such as two sides' goals."""

    def find(self, tokens: Sequence[str], table: FactTable) -> list[ValueMention]:
        """The mentions in order, with no overlaps. False ones are found too."""
        labels = self.labels(tokens, table)
        return self.with_numbers([TrainingPair(tokens, table)], [labels])[0]

    def candidates(
        self, tokens: Sequence[str], table: FactTable
    ) -> Iterator[tuple[ValueMention, bool]]:
        """The possible mentions other than numbers, each with whether it is true at some row."""
        for index, type_ in enumerate(self.types):
            if type_.literal:
                values = table.values(type_.fact)
                for start, end, stated in dict.fromkeys(type_.find(tokens, values)):
                    true = any(type_.miss(stated, value) <= type_.reach for value in values)
                    yield ValueMention(start, end, index, stated), true

    def labels(self, tokens: Sequence[str], table: FactTable) -> list[ValueMention]:
        """The mentions other than numbers. Of two that overlap, the longer wins."""
        rivals = defaultdict(list)
        for mention, true in self.candidates(tokens, table):
            rivals[mention.start, mention.end].append((mention, true))
        symbols = self.symbols(tokens, ())
        labelled = [n for n in self.contexts if n != NO_FACT and n not in self.errors]
        found, taken = [], set[int]()
        for (start, end), candidates in sorted(
            rivals.items(), key=lambda item: item[0][0] - item[0][1]
        ):
            if taken.isdisjoint(range(start, end)):
                taken.update(range(start, end))
                around = context_features(symbols, start, end)
                logits = {index: self._logit(index, around) for index in labelled}
                mention, _ = max(
                    candidates,
                    key=lambda candidate: (
                        logits.get(candidate[0].type, 0) + log(candidate[1] or NOISE**2)
                    ),
                )
                if mention.type in logits:
                    top = max(logits.values())
                    total = sum(exp(logit - top) for logit in logits.values())
                    mention = mention._replace(expected=exp(logits[mention.type] - top) / total)
                found.append(mention)
        return sorted(found)

    def figures(
        self, tokens: Sequence[str], table: FactTable, labels: Sequence[ValueMention]
    ) -> list[tuple[Figure, list[str]]]:
        """The numbers outside the labels, each with the words around it."""
        taken = frozenset(index for label in labels for index in range(label.start, label.end))
        symbols = self.symbols(tokens, labels)
        found = figures(tokens, self.notation, table, taken)
        return [(figure, context_features(symbols, figure.start, figure.end)) for figure in found]

    def with_numbers(
        self, pairs: Sequence[TrainingPair], labels: Sequence[Sequence[ValueMention]]
    ) -> list[list[ValueMention]]:
        """For each text, its labels and the mentions of its numbers, in order."""
        mentions = [list(found) for found in labels]
        found = [
            (text, figure, around)
            for text, pair in enumerate(pairs if self.errors else ())
            for figure, around in self.figures(*pair, labels[text])
        ]
        if not found:
            return mentions
        arrays = FigureArrays([(figure, pairs[text].table) for text, figure, _ in found])
        indices, chance = [*self.errors, NO_FACT], arrays.chance(self.frequencies)
        parts = [
            arrays.likelihoods(arrays.compare(arrays.cells(self.quantity(index))), errors, chance)
            for index, errors in self.errors.items()
        ]
        contexts = [self.contexts.get(index, _NO_CONTEXT) for index in indices]
        priors = softmax(np.array([[c.logit(around) for c in contexts] for *_, around in found]))
        joint = priors * np.array([*(part.total for part in parts), NO_FACT_WEIGHT * chance]).T
        weights, likeliest = arrays.split(joint.sum(axis=1), self.ranges), joint.argmax(axis=1)
        given: dict[int, dict[int, int]] = defaultdict(dict)
        for number in (weights > 0.5).nonzero()[0].tolist():
            text, figure, _ = found[number]
            (tokens, table), best = pairs[text], int(likeliest[number])
            expected = float(priors[number, best])
            if len(table) == 1 and best in given[text]:
                # In "1-1", the two numbers are two columns.
                ends = given[text].items()
                used = [n for n, end in ends if STOPS.isdisjoint(tokens[end : figure.start])]
                exact = [n for n, part in enumerate(parts) if part.exact[number].any()]
                if best in used and (others := [n for n in exact if n not in used]):
                    is_tie, best = best in exact, max(others, key=joint[number].__getitem__)
                    expected = expected if is_tie else float(priors[number, best])
            if (index := indices[best]) != NO_FACT:
                given[text][best] = figure.end
                stated = self._stated(figure, index)
                mentions[text].append(
                    ValueMention(figure.start, figure.end, index, stated, expected)
                )
        return list(map(sorted, mentions))

    def quantity(self, index: int) -> Quantity:
        """The type with this index, which must be a quantity."""
        type_ = self.types[index]
        assert isinstance(type_, Quantity)
        return type_

    def symbols(self, tokens: Sequence[str], labels: Sequence[ValueMention]) -> list[str]:
        """A symbol for each token: a label's type, 0 for a number, and otherwise the word."""
        symbols = ["0" if token[-1].isdecimal() else fold(token) for token in tokens]
        for start, end, index, *_ in labels:
            symbols[start:end] = [f"{{{self.types[index].name}}}"] * (end - start)
        return symbols

    def _logit(self, index: int, around: Sequence[str]) -> float:
        return self.contexts.get(index, _NO_CONTEXT).logit(around)

    def _stated(self, figure: Figure, index: int) -> Stated:
        # "3.4 billion" stands for all that rounds to it.
        margin = figure.numeral.precision / 2 if figure.numeral.exponent else 0
        in_data_unit = self.quantity(index).in_data_unit
        return in_data_unit(figure.low - margin), in_data_unit(figure.high + margin)


def context_features(symbols: Sequence[str], start: int, end: int) -> list[str]:
    """The features of a mention: two symbols on each side, and its sentence's first label.

    A number in a score such as 3-1 gets the symbols around the score, and its side in it.
    """
    first, last = start, end
    while first > 1 and symbols[first - 1] in DASHES and symbols[first - 2] == "0":
        first -= 2
    while symbols[last + 1 : last + 2] == ["0"] and symbols[last] in DASHES:
        last += 2
    side = f"side {min(start - first, 1)}{min(last - end, 1)}"
    subject = ""
    for symbol in reversed(symbols[max(first - LOOKBACK, 0) : first]):
        if symbol in STOPS:
            break
        subject = symbol if len(symbol) > 1 and symbol[0] == "{" else subject
    near = (
        symbols[n] if 0 <= n < len(symbols) else "" for n in (first - 2, first - 1, last, last + 1)
    )
    return [f"{side} of {subject}", *map(add, ("-2 ", "-1 ", "1 ", "2 "), near, strict=True)]


def softmax(logits: np.ndarray) -> np.ndarray:
    """Probabilities from logits, along the last axis."""
    weights = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))


class TrainingPair(NamedTuple):
    """A training text with its data."""

    tokens: Sequence[str]
    table: FactTable
