"""Choices that depend on the data: log-linear models over input and output features.

An option's logit is its log count, plus a weight for each pair of a feature of the situation and a
feature of the option. Options share features, so "gradually easing" learns from "easing later".
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, reduce
from itertools import chain, groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
lazy from scipy.optimize import minimize
lazy from scipy.sparse import csr_array

from ..matrices import incidence, matrix
from ..sampling import sampled

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Features = tuple[str, ...]
Situation = Sequence[Features]
"""Input features, in a few runs that recur in other situations."""
RowFeatures = tuple[Features, ...]
"""One such run for each row of a series."""

INPUTS = 800
OUTPUTS = 200
"""The most features: of situations, and of the options of each family of choices."""
EVENTS = 4000
"""The most choices that a family learns from."""
RIDGE = 1.0
SPARSITY = 10.0
"""The price of using an input feature at all (the group lasso): most have no bearing."""
ITERATIONS = 40
ALWAYS = "always"
"""The feature of every situation."""
NOTABLE = 0.4
"""The least gain in log odds that is shown as a trigger."""


@dataclass(frozen=True, eq=False)
class Menu:
    """The options of one choice."""

    family: str
    """Choices of one family share their weights."""
    priors: Floats
    features: Sequence[Sequence[str]]

    def outputs(self) -> list[list[str]]:
        return [[f"{self.family}: {name}" for name in dict.fromkeys(own)] for own in self.features]


class Event(NamedTuple):
    """A choice that a writer made: of an option, and perhaps of the row at which to take it."""

    menu: Menu
    situations: Sequence[Situation]
    """One for each row on offer."""
    allowed: Flags
    """By row and option."""
    chosen: tuple[int, int]


class Weights(NamedTuple):
    inputs: Sequence[str] = ()
    outputs: Sequence[str] = ()
    values: NDArray[np.float32] = np.zeros((0, 0), dtype=np.float32)
    """A row for each input feature, and a column for each output feature."""


class Chooser:
    def __init__(self, weights: Weights) -> None:
        self._weights, self.is_trained = weights, bool(weights.values.size)
        self._values = weights.values.astype(float)
        self._inputs = {name: index for index, name in enumerate(weights.inputs)}
        self._outputs = {name: index for index, name in enumerate(weights.outputs)}
        self._sums = lru_cache(1 << 13)(self._sum_of)
        self._marks = lru_cache(1 << 12)(self._marks_of)
        self._row_scores = lru_cache(1 << 11)(self._row_scores_of)

    def logits(self, menu: Menu, situation: Situation) -> Floats:
        """The logit of each option."""
        indices, marks = self._marks(menu)
        activation = reduce(np.add, map(self._sums, situation))
        logits: Floats = activation.take(indices).dot(marks) + menu.priors
        return logits

    def row_logits(self, menu: Menu, groups: Iterable[RowFeatures]) -> Floats:
        """The logit of each option at each row."""
        scores = (self._row_scores(menu, group) for group in groups)
        return reduce(np.add, scores, menu.priors)

    def triggers(self, menu: Menu) -> list[list[str]]:
        """For each option, the few input features that most raise it above the others."""
        indices, marks = self._marks(menu)
        logits = (self._weights.values[:, indices] @ marks).T
        logits = logits - np.average(logits, axis=0, weights=np.exp(menu.priors))
        names = self._weights.inputs
        return [
            [names[n] for n in np.argsort(-own)[:3] if own[n] > NOTABLE and names[n] != ALWAYS]
            for own in logits
        ]

    def _row_scores_of(self, menu: Menu, group: RowFeatures) -> Floats:
        indices, marks = self._marks(menu)
        return np.asarray(np.array(list(map(self._sums, group))).take(indices, axis=1) @ marks)

    def _sum_of(self, features: Features) -> Floats:
        indices = [index for index in map(self._inputs.get, features) if index is not None]
        return np.asarray(np.ones(len(indices)).dot(self._values.take(indices, axis=0)))

    def _marks_of(self, menu: Menu) -> tuple[NDArray[np.intp], Floats]:
        """The output features that the menu's options have among them, and which has which."""
        marks = matrix(menu.outputs(), self._outputs)
        indices = np.unique(marks.indices).astype(np.intp)
        return indices, np.ascontiguousarray(marks[:, indices].toarray().T)


def fit_weights(events: Iterable[Event]) -> Weights:
    families = defaultdict(list)
    for event in events:
        if event.allowed.sum() > 1:
            families[event.menu.family].append(event)
    samples = [sampled(own, EVENTS) for own in families.values()]
    taken = [chain(*event.situations[event.chosen[0]]) for own in samples for event in own]
    inputs, _ = incidence(taken, least=5, most=INPUTS)
    index = {name: number for number, name in enumerate(inputs)}
    outputs, blocks = [], [np.zeros((len(inputs), 0))]
    for own in samples:
        menus = {menu: menu.outputs() for menu in dict.fromkeys(event.menu for event in own)}
        names, _ = incidence([menus[event.menu][event.chosen[1]] for event in own], 3, OUTPUTS)
        outputs += names
        order = {menu: number for number, menu in enumerate(menus)}
        blocks.append(_fit_family(sorted(own, key=lambda e: order[e.menu]), menus, index, names))
    return Weights(inputs, outputs, np.hstack(blocks).astype(np.float32))


def _fit_family(
    events: Sequence[Event],
    menus: Mapping[Menu, Sequence[Sequence[str]]],
    inputs: Mapping[str, int],
    outputs: Sequence[str],
) -> Floats:
    """Maximises the likelihood of the choices, each among the options that were allowed."""
    shape = len(inputs), len(outputs)
    if 0 in shape:
        return np.zeros(shape)
    runs, holds = incidence([one for event in events for one in event.situations])
    holds, features = holds.astype(np.float32), matrix(runs, inputs).astype(np.float32)
    index = {name: number for number, name in enumerate(outputs)}
    # Every allowed option of every event, as one flat array that the events divide.
    options, rows, priors, starts, chosen = [], [], [], [0], []
    first_option = first_row = 0
    for menu, own in groupby(events, key=lambda event: event.menu):
        for event in own:
            row, option = np.nonzero(event.allowed)
            rows.append(first_row + row)
            options.append(first_option + option)
            priors.append(menu.priors[option])
            is_chosen = (row == event.chosen[0]) & (option == event.chosen[1])
            chosen.append(starts[-1] + int(is_chosen.argmax()))
            starts.append(starts[-1] + len(row))
            first_row += len(event.situations)
        first_option += len(menu.priors)
    marks = matrix([own for menu in menus.values() for own in menu], index)[np.concatenate(options)]
    cells = np.repeat(np.concatenate(rows), np.diff(marks.indptr)) * len(outputs) + marks.indices
    size = marks.shape[0], first_row * len(outputs)
    gather = csr_array((marks.data.astype(np.float32), cells, marks.indptr), size)
    base, sizes = np.concatenate(priors).astype(np.float32), np.diff(starts)
    price = SPARSITY * min(len(events) / 500, 1) ** 0.5
    # Common and rare features curve the loss very differently; scaling them speeds the descent.
    frequency = holds.sum(axis=0) @ features * len(events) / first_row
    scale = 1 / np.sqrt(RIDGE + 5 * price + 0.02 * frequency)[:, None]

    def loss(flat: Floats) -> tuple[float, Floats]:
        weights = flat.reshape(shape) * scale
        logits = base + gather @ (holds @ (features @ weights.astype(np.float32))).ravel()
        logits -= np.repeat(np.maximum.reduceat(logits, starts[:-1]), sizes)
        odds = np.exp(logits)
        sums = np.add.reduceat(odds, starts[:-1])
        odds /= np.repeat(sums, sizes)
        odds[chosen] -= 1
        squares = (weights**2).sum(axis=1, keepdims=True)
        norms = np.sqrt(squares + 0.01)
        penalty = (RIDGE / 2 * squares + price * (norms - 0.1)).sum()
        slopes = features.T @ (holds.T @ (gather.T @ odds).reshape(first_row, -1))
        total = float(penalty + np.log(sums).sum() - logits[chosen].sum())
        return total, ((slopes + (RIDGE + price / norms) * weights) * scale).ravel()

    limits = {"maxiter": ITERATIONS, "maxcor": 5, "ftol": 1e-4}
    found = minimize(loss, np.zeros(shape).ravel(), jac=True, method="L-BFGS-B", options=limits)
    return np.asarray(found.x.reshape(shape) * scale)
