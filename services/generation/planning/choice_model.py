"""The choice model: conditional log-linear models over pairs of input and output features.

An option's logit is its log count, plus a weight for each pair of a feature of the context and a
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

from ..matrices import Flags, Floats, incidence, matrix
from ..sampling import sampled

FeatureNames = tuple[str, ...]
FeatureGroups = Sequence[FeatureNames]
"""Input features, in a few groups that recur in other contexts and so are cached."""
RowFeatures = tuple[FeatureNames, ...]
"""One group of features for each row of a series."""

MAX_INPUTS = 800
MAX_OUTPUTS = 200
"""The most input features, and the most output features in each family of choices."""
MAX_DECISIONS = 4000
"""The most choices that a family learns from."""
RIDGE = 1.0
GROUP_LASSO = 10.0
"""The penalty on using an input feature at all. Most are irrelevant to a given family."""
ITERATIONS = 40
ALWAYS = "always"
"""The bias feature, which every context has."""
MIN_TRIGGER_WEIGHT = 0.4
"""The least gain in log odds that is shown as a trigger."""


@dataclass(frozen=True, eq=False)
class OptionSet:
    """The options of one choice, with their log counts and their features."""

    family: str
    """Choices of one family share their weights."""
    priors: Floats
    features: Sequence[Sequence[str]]

    def outputs(self) -> list[list[str]]:
        """The output features of each option, prefixed with the family."""
        return [
            [f"{self.family}: {name}" for name in dict.fromkeys(names)] for names in self.features
        ]


class Decision(NamedTuple):
    """A training example: the option that a writer chose, and at which row."""

    option_set: OptionSet
    row_features: Sequence[FeatureGroups]
    """The input features at each row that could be chosen."""
    allowed: Flags
    """By row and option, which could be chosen."""
    chosen: tuple[int, int]


class Weights(NamedTuple):
    """The learned parameters."""

    inputs: Sequence[str] = ()
    outputs: Sequence[str] = ()
    values: NDArray[np.float32] = np.zeros((0, 0), dtype=np.float32)
    """A row for each input feature, and a column for each output feature."""


class ChoiceModel:
    """Scores the options of choices with fitted weights."""

    def __init__(self, weights: Weights) -> None:
        self._weights, self.is_trained = weights, bool(weights.values.size)
        self._values = weights.values.astype(float)
        self._inputs = {name: index for index, name in enumerate(weights.inputs)}
        self._outputs = {name: index for index, name in enumerate(weights.outputs)}
        self._sums = lru_cache(1 << 13)(self._sum_of)
        self._indicators = lru_cache(1 << 12)(self._indicators_of)
        self._row_scores = lru_cache(1 << 11)(self._row_scores_of)

    def logits(self, option_set: OptionSet, feature_groups: FeatureGroups) -> Floats:
        """The logit of each option."""
        indices, indicators = self._indicators(option_set)
        activation = reduce(np.add, map(self._sums, feature_groups))
        logits: Floats = activation.take(indices).dot(indicators) + option_set.priors
        return logits

    def row_logits(self, option_set: OptionSet, groups: Iterable[RowFeatures]) -> Floats:
        """The logit of each option at each row."""
        scores = (self._row_scores(option_set, group) for group in groups)
        return reduce(np.add, scores, option_set.priors)

    def triggers(self, option_set: OptionSet) -> list[list[str]]:
        """For each option, the few input features that most raise it above the others."""
        indices, indicators = self._indicators(option_set)
        logits = (self._weights.values[:, indices] @ indicators).T
        logits = logits - np.average(logits, axis=0, weights=np.exp(option_set.priors))
        names = self._weights.inputs
        return [
            [
                names[n]
                for n in np.argsort(-row)[:3]
                if row[n] > MIN_TRIGGER_WEIGHT and names[n] != ALWAYS
            ]
            for row in logits
        ]

    def _row_scores_of(self, option_set: OptionSet, group: RowFeatures) -> Floats:
        indices, indicators = self._indicators(option_set)
        return np.asarray(np.array(list(map(self._sums, group))).take(indices, axis=1) @ indicators)

    def _sum_of(self, features: FeatureNames) -> Floats:
        indices = [index for index in map(self._inputs.get, features) if index is not None]
        return np.asarray(np.ones(len(indices)).dot(self._values.take(indices, axis=0)))

    def _indicators_of(self, option_set: OptionSet) -> tuple[NDArray[np.intp], Floats]:
        """The indices of the options' output features, and the matrix of features by options."""
        indicators = matrix(option_set.outputs(), self._outputs)
        indices = np.unique(indicators.indices).astype(np.intp)
        return indices, np.ascontiguousarray(indicators[:, indices].toarray().T)


def fit_weights(decisions: Iterable[Decision]) -> Weights:
    """Fit one model for each family of choices, and join their weights."""
    families = defaultdict(list)
    for decision in decisions:
        if decision.allowed.sum() > 1:
            families[decision.option_set.family].append(decision)
    samples = [sampled(family, MAX_DECISIONS) for family in families.values()]
    taken = [
        chain(*decision.row_features[decision.chosen[0]])
        for family in samples
        for decision in family
    ]
    inputs, _ = incidence(taken, least=5, most=MAX_INPUTS)
    index = {name: number for number, name in enumerate(inputs)}
    outputs, blocks = [], [np.zeros((len(inputs), 0))]
    for sample in samples:
        option_sets = {
            option_set: option_set.outputs()
            for option_set in dict.fromkeys(decision.option_set for decision in sample)
        }
        names, _ = incidence(
            [option_sets[decision.option_set][decision.chosen[1]] for decision in sample],
            3,
            MAX_OUTPUTS,
        )
        outputs += names
        order = {option_set: number for number, option_set in enumerate(option_sets)}
        blocks.append(
            _fit_family(
                sorted(sample, key=lambda e: order[e.option_set]), option_sets, index, names
            )
        )
    return Weights(inputs, outputs, np.hstack(blocks).astype(np.float32))


def _fit_family(
    decisions: Sequence[Decision],
    option_sets: Mapping[OptionSet, Sequence[Sequence[str]]],
    inputs: Mapping[str, int],
    outputs: Sequence[str],
) -> Floats:
    """Maximise the penalised likelihood of the choices, each among its allowed options."""
    shape = len(inputs), len(outputs)
    if 0 in shape:
        return np.zeros(shape)
    runs, holds = incidence([groups for decision in decisions for groups in decision.row_features])
    holds, features = holds.astype(np.float32), matrix(runs, inputs).astype(np.float32)
    index = {name: number for number, name in enumerate(outputs)}
    # Every allowed option of every decision, in one flat array that `starts` divides.
    options, rows, priors, starts, chosen = [], [], [], [0], []
    first_option = first_row = 0
    for option_set, group in groupby(decisions, key=lambda decision: decision.option_set):
        for decision in group:
            row, option = np.nonzero(decision.allowed)
            rows.append(first_row + row)
            options.append(first_option + option)
            priors.append(option_set.priors[option])
            is_chosen = (row == decision.chosen[0]) & (option == decision.chosen[1])
            chosen.append(starts[-1] + int(is_chosen.argmax()))
            starts.append(starts[-1] + len(row))
            first_row += len(decision.row_features)
        first_option += len(option_set.priors)
    indicators = matrix(
        [names for option_set in option_sets.values() for names in option_set], index
    )[np.concatenate(options)]
    cells = (
        np.repeat(np.concatenate(rows), np.diff(indicators.indptr)) * len(outputs)
        + indicators.indices
    )
    size = indicators.shape[0], first_row * len(outputs)
    gather = csr_array((indicators.data.astype(np.float32), cells, indicators.indptr), size)
    base, sizes = np.concatenate(priors).astype(np.float32), np.diff(starts)
    lasso = GROUP_LASSO * min(len(decisions) / 500, 1) ** 0.5
    # Common and rare features curve the loss very differently; scaling them speeds the descent.
    frequency = holds.sum(axis=0) @ features * len(decisions) / first_row
    scale = 1 / np.sqrt(RIDGE + 5 * lasso + 0.02 * frequency)[:, None]

    def loss(flat: Floats) -> tuple[float, Floats]:
        weights = flat.reshape(shape) * scale
        logits = base + gather @ (holds @ (features @ weights.astype(np.float32))).ravel()
        logits -= np.repeat(np.maximum.reduceat(logits, starts[:-1]), sizes)
        probabilities = np.exp(logits)
        sums = np.add.reduceat(probabilities, starts[:-1])
        probabilities /= np.repeat(sums, sizes)
        probabilities[chosen] -= 1
        squares = (weights**2).sum(axis=1, keepdims=True)
        norms = np.sqrt(squares + 0.01)
        penalty = (RIDGE / 2 * squares + lasso * (norms - 0.1)).sum()
        gradient = features.T @ (holds.T @ (gather.T @ probabilities).reshape(first_row, -1))
        total = float(penalty + np.log(sums).sum() - logits[chosen].sum())
        return total, ((gradient + (RIDGE + lasso / norms) * weights) * scale).ravel()

    limits = {"maxiter": ITERATIONS, "maxcor": 5, "ftol": 1e-4}
    found = minimize(loss, np.zeros(shape).ravel(), jac=True, method="L-BFGS-B", options=limits)
    return np.asarray(found.x.reshape(shape) * scale)
