"""The likelihood of each number in a text, given each quantity that it might state."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..analysis.tables import FactTable
from ..columns.base import FAR
from ..columns.number_format import NumberFormat, Numeral
from ..columns.quantities import Clock, Quantity
from ..matrices import Floats
from ..tokens import DASHES, fold, is_word

NOISE = 0.02
"""The probability that a mention misses its data altogether."""
NOISE_GROWTH = 0.15
"""How much that probability grows for a quantity that is never given exactly."""
NO_FACT_WEIGHT = 0.5
"""The weight of the hypothesis that a number states nothing in the table."""
FREE_NUMBER_PROBABILITY = 0.2
"""The probability of a range's width or of a bound's number, which the data does not decide."""


class Figure(NamedTuple):
    """A number, a range or a bound as a text writes it, in the texts' unit."""

    start: int
    end: int
    low: float
    high: float
    numeral: Numeral
    """Its first number."""
    joiner: str = ""
    """The token between a range's ends. Each end is also a figure, just before and just after
    it."""


class ErrorModel(NamedTuple):
    """The errors of a quantity's mentions: a mixture of none and a Laplace distribution."""

    near: float = 0
    """The share of the mentions that are not exact."""
    scale: float = 1
    bias: float = 0
    ranged: bool = False
    """Whether texts give it as a range around its value."""
    digits: tuple[float, ...] = (0.1,) * 10
    """How often a mention that is not exact ends in each digit."""


def figures(
    tokens: Sequence[str], notation: NumberFormat, table: FactTable, taken: frozenset[int]
) -> list[Figure]:
    """The figures of a text, outside the tokens that are `taken`."""
    numerals = [n for n in notation.numerals(tokens, table.language) if n.start not in taken]
    found, joined = [], False
    for numeral, following in pairwise([*numerals, None]):
        assert numeral is not None
        start, end, value = numeral.start, numeral.end, numeral.value
        if bound := notation.bound(tokens, numeral):
            ends = (-FAR, value) if bound[2] else (value, FAR)
            found.append(Figure(bound[0], bound[1], *ends, numeral))
            continue
        found.append(Figure(start, end, value, value, numeral))
        joined = not joined and _may_be_range(tokens, numeral, following, notation)
        if joined and following:
            joiner = fold(tokens[end])
            found.append(Figure(start, following.end, value, following.value, numeral, joiner))
    return found


def _may_be_range(
    tokens: Sequence[str], first: Numeral, second: Numeral | None, notation: NumberFormat
) -> bool:
    if not second or second.start != first.end + 1 or second.value <= first.value:
        return False
    joiner = tokens[first.end]
    # In "18 easing 10-14", the range is the one with the dash.
    rival = is_word(joiner) and [*tokens[second.end :], ""][0] in DASHES
    alike = first.variant == second.variant == "" and first.exponent == second.exponent
    joins = is_word(joiner) or fold(joiner) in DASHES
    return joins and alike and not rival and not notation.bound(tokens, second)


class Likelihoods(NamedTuple):
    """The probability of each figure, if it states one quantity."""

    total: Floats
    exact: Floats
    near: Floats
    """By figure and row: as an exact mention of that row's cell, and as an inexact one."""


class Gaps(NamedTuple):
    """How figures compare with the cells of one quantity, by figure and row."""

    gaps: Floats
    """The figure less the cell. It is infinite where there is no cell."""
    is_exact: NDArray[np.bool_]
    """Whether the figure gives the cell to its last digit. A bound gives all that lie within it."""
    prior: Floats
    """For each figure, the probability of any one row that has a cell."""

    @property
    def gives(self) -> NDArray[np.bool_]:
        """Whether each figure gives any of its cells."""
        return np.asarray(np.logical_or.reduce(self.is_exact, axis=1))


class FigureArrays:
    """The figures of one or many texts as arrays, to be compared with their series' cells."""

    def __init__(self, found: Sequence[tuple[Figure, FactTable]]) -> None:
        self.figures = [figure for figure, _ in found]
        self._tables = list(dict.fromkeys(table for _, table in found))
        numbers = {table: number for number, table in enumerate(self._tables)}
        self._owners = np.array([numbers[table] for _, table in found], dtype=np.intp)
        self.low, self.high, self.first, self.precision = (
            np.array([(f.low, f.high, f.numeral.value, f.numeral.precision) for f in self.figures])
            .reshape(-1, 4)
            .T
        )
        self.is_bound = self.high - self.low > FAR / 2
        self.middle = np.where(self.is_bound, self.first, (self.low + self.high) / 2)
        self.digit = (np.rint(np.abs(self.first) / self.precision) % 10).astype(np.intp)
        self.ranges = np.array([n for n, f in enumerate(self.figures) if f.joiner], dtype=np.intp)
        self.joiners = [figure.joiner for figure in self.figures if figure.joiner]
        self._bounds = self.is_bound.nonzero()[0]
        self._rounding = self.precision[:, None] * (0.5 + 1e-6)
        self._is_clock = np.array([f.numeral.variant == "clock" for f in self.figures], dtype=bool)

    def cells(self, type_: Quantity) -> Floats:
        """For each figure, the quantity at each row of its series, in the texts' unit."""
        rows = 1 if type_.attribute else max(map(len, self._tables), default=1)
        by_series = np.full((rows, len(self._tables)), np.nan)
        for number, table in enumerate(self._tables):
            values = table.values(type_.fact)[:rows]
            by_series[: len(values), number] = values
        cells: Floats = by_series.take(self._owners, axis=1) * type_.scale + type_.shift
        # Only clock times match an hour column, since any small number equals some row's hour.
        cells[:, self._is_clock != (isinstance(type_, Clock) and type_.period == "hour")] = np.nan
        # In column-major order, NumPy sums over the few rows several times as fast.
        return cells.T

    def compare(self, cells: Floats) -> Gaps:
        """Compares each figure with its cells."""
        gaps, is_missing = self.middle[:, None] - cells, np.isnan(cells)
        gaps[is_missing] = np.inf
        is_exact = np.abs(gaps) <= self._rounding
        if len(at := self._bounds):
            bounded = cells[at]
            is_exact[at] = (self.low[at, None] <= bounded) & (bounded <= self.high[at, None])
        rows = cells.shape[1] - np.add.reduce(is_missing, axis=1)
        return Gaps(gaps, is_exact, 1 / np.maximum(rows, 1))

    def gives(self, cells: Floats) -> NDArray[np.bool_]:
        """Whether each figure gives any of its cells."""
        return self.compare(cells).gives

    def likelihoods(self, gaps: Gaps, errors: ErrorModel, chance: Floats) -> Likelihoods:
        """The probability of each figure as a mention of one quantity."""
        weights = gaps.prior.copy()
        if not errors.ranged:
            weights[self.ranges] = 0
        exact = (
            gaps.is_exact
            * (np.where(self.is_bound, FREE_NUMBER_PROBABILITY, 1 - errors.near) * weights)[:, None]
        )
        near = np.zeros_like(exact)
        if errors.near:
            roundness = np.array(errors.digits).take(self.digit)
            weights *= np.minimum(self.precision * roundness * (5 / errors.scale), 1) * errors.near
            weights[self._bounds] = 0
            near = np.exp(np.abs(gaps.gaps - errors.bias) / -errors.scale) * weights[:, None]
            near[gaps.is_exact] = 0
        # Writers who are often a little off are more often far off, too.
        noise = (NOISE + errors.near * NOISE_GROWTH) * chance
        return Likelihoods(np.add.reduce(exact + near, axis=1) + noise, exact, near)

    def chance(self, frequencies: Mapping[str, float]) -> Floats:
        """The probability of each figure if it states nothing, which is its relative frequency."""
        rare = frequencies.get("", 1e-3)
        return np.array([frequencies.get(f"{number:g}", rare) for number in self.middle.tolist()])

    def split(self, totals: Floats, priors: Mapping[str, float]) -> Floats:
        """The posterior probability that each figure is a unit, given its likelihood if it is.

        A range competes with its two ends, taken as separate numbers.
        """
        weights, at = np.ones(len(totals)), self.ranges
        if not len(at):
            return weights
        prior = np.array([priors.get(joiner, 0.1) for joiner in self.joiners])
        whole = prior * totals[at] * FREE_NUMBER_PROBABILITY
        weights[at] = whole / (whole + (1 - prior) * totals[at - 1] * totals[at + 1])
        weights[at - 1] = weights[at + 1] = 1 - weights[at]
        return weights
