"""Finds the mentions in a text: the tokens that spell out a fact's value, rightly or wrongly."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from math import log
from typing import NamedTuple

import numpy as np

from ..analysis.sheets import Sheet
from ..columns.base import FAR, Stated
from ..columns.notation import Notation
from ..columns.quantities import Quantity
from ..columns.types import AnyType
from ..tokens import DASHES, STOPS, fold
from .numbers import SLIP, STRAY, Errors, Figure, Figures, figures

NO_FACT = -1
"""The type of the numbers that state nothing in the table, as in "the next 24 hours"."""


class Mention(NamedTuple):
    start: int
    end: int
    type: int
    stated: Stated
    expected: float = 1
    """The probability of its type by the words around it, which is all that a reader has."""


class Context(NamedTuple):
    """A naive Bayes model of the words around a type's mentions."""

    prior: float = 0
    logits: Mapping[str, float] = {}

    def logit(self, clues: Sequence[str]) -> float:
        return self.prior + sum(self.logits.get(clue, 0) for clue in clues)


@dataclass
class Finder:
    types: list[AnyType]
    notation: Notation = field(default_factory=Notation)
    contexts: dict[int, Context] = field(default_factory=dict)
    errors: dict[int, Errors] = field(default_factory=dict)
    """By the quantities that texts give."""
    frequencies: dict[str, float] = field(default_factory=dict)
    """Of the numbers in the training texts. The empty string stands for any other."""
    ranges: dict[str, float] = field(default_factory=dict)
    """By what joins two numbers, how often they are one range."""

    rivals: list[tuple[int, int]] = field(default_factory=list)
    """The pairs of columns that texts compare, such as two sides' goals."""

    def find(self, tokens: Sequence[str], sheet: Sheet) -> list[Mention]:
        """In order, and none overlapping. The data only settles doubts: false ones count too."""
        labels = self.labels(tokens, sheet)
        return sorted([*labels, *self.numbers(tokens, sheet, labels)])

    def candidates(self, tokens: Sequence[str], sheet: Sheet) -> Iterator[tuple[Mention, bool]]:
        """Whatever may be a mention other than a number, and whether it is true at some row."""
        for index, type_ in enumerate(self.types):
            if type_.literal:
                values = sheet.values(type_.fact)
                for start, end, stated in dict.fromkeys(type_.find(tokens, values)):
                    true = any(type_.miss(stated, value) <= type_.reach for value in values)
                    yield Mention(start, end, index, stated), true

    def labels(self, tokens: Sequence[str], sheet: Sheet) -> list[Mention]:
        """The mentions other than numbers. Of two that overlap, the longer wins."""
        rivals = defaultdict(list)
        for mention, true in self.candidates(tokens, sheet):
            rivals[mention.start, mention.end].append((mention, true))
        symbols = self.symbols(tokens, ())
        labelled = [n for n in self.contexts if n != NO_FACT and n not in self.errors]
        found, taken = [], set[int]()
        for (start, end), own in sorted(rivals.items(), key=lambda item: item[0][0] - item[0][1]):
            if taken.isdisjoint(range(start, end)):
                taken.update(range(start, end))
                around = clues(symbols, start, end)
                logits = {index: self._logit(index, around) for index in labelled}
                mention, _ = max(
                    own, key=lambda one: logits.get(one[0].type, 0) + log(one[1] or SLIP**2)
                )
                priors = dict(
                    zip(logits, softmax(np.array([*logits.values(), -FAR])), strict=False)
                )
                found.append(mention._replace(expected=float(priors.get(mention.type, 1))))
        return sorted(found)

    def figures(
        self, tokens: Sequence[str], sheet: Sheet, labels: Sequence[Mention]
    ) -> list[tuple[Figure, list[str]]]:
        """The numbers outside the labels, each with the words around it."""
        taken = frozenset(index for label in labels for index in range(label.start, label.end))
        symbols = self.symbols(tokens, labels)
        found = figures(tokens, self.notation, sheet, taken)
        return [(figure, clues(symbols, figure.start, figure.end)) for figure in found]

    def numbers(
        self, tokens: Sequence[str], sheet: Sheet, labels: Sequence[Mention]
    ) -> Iterator[Mention]:
        found = self.figures(tokens, sheet, labels) if self.errors else []
        if not found:
            return
        table = Figures([(figure, sheet) for figure, _ in found])
        indices, chance = [*self.errors, NO_FACT], table.chance(self.frequencies)
        parts = [
            table.likelihoods(table.cells(self.quantity(index)), errors, chance)
            for index, errors in self.errors.items()
        ]
        exact = np.column_stack([own.any(axis=1) for _, own, _ in parts])
        logits = [[self._logit(index, around) for index in indices] for _, around in found]
        fits = np.column_stack([*(total for total, _, _ in parts), STRAY * chance])
        priors = softmax(np.array(logits))
        joint = priors * fits
        weights = table.split(joint.sum(axis=1), self.ranges)
        given: dict[int, int] = {}
        for number in np.flatnonzero(weights > 0.5):
            figure, best = table.figures[number], int(joint[number].argmax())
            # In "1-1", the two numbers are two columns.
            used = [n for n, end in given.items() if STOPS.isdisjoint(tokens[end : figure.start])]
            others = [n for n in np.flatnonzero(exact[number]) if n not in used]
            expected = float(priors[number, best])
            if best in used and others and len(sheet) == 1:
                is_tie = exact[number, best]
                best = int(max(others, key=joint[number].__getitem__))
                expected = expected if is_tie else float(priors[number, best])
            if (index := indices[best]) != NO_FACT:
                given[best] = figure.end
                yield Mention(
                    figure.start, figure.end, index, self._stated(figure, index), expected
                )

    def quantity(self, index: int) -> Quantity:
        type_ = self.types[index]
        assert isinstance(type_, Quantity)
        return type_

    def symbols(self, tokens: Sequence[str], labels: Sequence[Mention]) -> list[str]:
        """A symbol for each token: a label's type, 0 for a number, and otherwise the word."""
        symbols = ["0" if token[-1].isdecimal() else fold(token) for token in tokens]
        for start, end, index, *_ in labels:
            symbols[start:end] = [f"{{{self.types[index].name}}}"] * (end - start)
        return symbols

    def _logit(self, index: int, around: Sequence[str]) -> float:
        return self.contexts.get(index, Context()).logit(around)

    def _stated(self, figure: Figure, index: int) -> Stated:
        # "3.4 billion" stands for all that rounds to it.
        margin = figure.numeral.precision / 2 if figure.numeral.exponent else 0
        in_data_unit = self.quantity(index).in_data_unit
        return in_data_unit(figure.low - margin), in_data_unit(figure.high + margin)


def clues(symbols: Sequence[str], start: int, end: int) -> list[str]:
    """The two symbols on each side, and the first label of the sentence. Those of a number in a
    score such as 3-1 are the score's, with the number's side in it."""
    first, last = start, end
    while first > 1 and symbols[first - 1] in DASHES and symbols[first - 2] == "0":
        first -= 2
    while symbols[last + 1 : last + 2] == ["0"] and symbols[last] in DASHES:
        last += 2
    side = f"side {min(start - first, 1)}{min(last - end, 1)}"
    subject = ""
    for symbol in reversed(symbols[:first]):
        if symbol in STOPS:
            break
        subject = symbol if len(symbol) > 1 and symbol[0] == "{" else subject
    around = {-2: first - 2, -1: first - 1, 1: last, 2: last + 1}
    words = (f"{n} {symbols[at] if 0 <= at < len(symbols) else ''}" for n, at in around.items())
    return [f"{side} of {subject}", *words]


def softmax(logits: np.ndarray) -> np.ndarray:
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True))


class Pair(NamedTuple):
    """A training text beside its data."""

    tokens: list[str]
    sheet: Sheet
