"""The likelihood of each number in a text, given each quantity that it might state."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..analysis.sheets import Sheet
from ..columns.base import FAR
from ..columns.notation import Notation, Numeral
from ..columns.quantities import Clock, Quantity
from ..tokens import DASHES, fold, is_word

Floats = NDArray[np.float64]

SLIP = 0.02
"""The probability that a mention misses its data altogether."""
FAR_OFF = 0.15
"""What it grows by, for a quantity that is never given exactly."""
STRAY = 0.5
"""In doubt, a number is about the table."""
VAGUE = 0.2
"""The probability of a range's width or of a bound's number, which the data does not decide."""


class Figure(NamedTuple):
    """A number, a range or a bound in a text, in the texts' unit."""

    start: int
    end: int
    low: float
    high: float
    numeral: Numeral
    """Its first."""
    joiner: str = ""
    """Of a range. Each of its two numbers is a figure too: those just before and just after it."""


class Errors(NamedTuple):
    """How a quantity's mentions miss it: not at all, or by a Laplace distribution."""

    near: float = 0
    """The share that is not exact."""
    scale: float = 1
    bias: float = 0
    ranged: bool = False
    """Whether texts give it as a range around its value."""
    digits: tuple[float, ...] = (0.1,) * 10
    """How often a mention that is not exact ends in each digit."""


def figures(
    tokens: Sequence[str], notation: Notation, sheet: Sheet, taken: frozenset[int]
) -> list[Figure]:
    """Of the tokens that are not `taken`."""
    numerals = [n for n in notation.numerals(tokens, sheet.language) if n.start not in taken]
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
    tokens: Sequence[str], first: Numeral, second: Numeral | None, notation: Notation
) -> bool:
    if not second or second.start != first.end + 1 or second.value <= first.value:
        return False
    joiner = tokens[first.end]
    # In "18 easing 10-14", the dash has the better claim.
    rival = is_word(joiner) and [*tokens[second.end :], ""][0] in DASHES
    alike = first.variant == second.variant == "" and first.exponent == second.exponent
    joins = is_word(joiner) or fold(joiner) in DASHES
    return joins and alike and not rival and not notation.bound(tokens, second)


class Figures:
    """Figures of one or many texts, as arrays, beside the cells that they might state."""

    def __init__(self, found: Sequence[tuple[Figure, Sheet]]) -> None:
        self.figures = [figure for figure, _ in found]
        self._sheets = list(dict.fromkeys(sheet for _, sheet in found))
        numbers = {sheet: number for number, sheet in enumerate(self._sheets)}
        self._owners = np.array([numbers[sheet] for _, sheet in found], dtype=np.intp)
        self.low, self.high, self.first, self.precision = (
            np.array([(f.low, f.high, f.numeral.value, f.numeral.precision) for f in self.figures])
            .reshape(-1, 4)
            .T
        )
        self.is_bound = self.high - self.low > FAR / 2
        self.middle = np.where(self.is_bound, self.first, (self.low + self.high) / 2)
        self.digit = (np.round(np.abs(self.first) / self.precision) % 10).astype(np.intp)
        self.ranges = np.flatnonzero([bool(figure.joiner) for figure in self.figures])
        self._is_clock = np.array([f.numeral.variant == "clock" for f in self.figures], dtype=bool)

    def cells(self, type_: Quantity) -> Floats:
        """For each figure, the quantity at each row of its series, in the texts' unit."""
        rows = 1 if type_.attribute else max(map(len, self._sheets), default=1)
        table = np.full((len(self._sheets), rows), np.nan)
        for number, sheet in enumerate(self._sheets):
            values = sheet.values(type_.fact)[:rows]
            table[number, : len(values)] = np.array(values, dtype=float)
        cells: Floats = table[self._owners] * type_.scale + type_.shift
        # In a day of hourly rows, any small number would pass for an hour.
        cells[self._is_clock != (isinstance(type_, Clock) and type_.period == "hour")] = np.nan
        return cells

    def exact(self, cells: Floats) -> NDArray[np.bool_]:
        """Which cells each figure gives to its last digit. A bound gives all that lie within it."""
        within = (self.low[:, None] <= cells) & (cells <= self.high[:, None])
        rounded = np.abs(self.middle[:, None] - cells) <= self.precision[:, None] * (0.5 + 1e-6)
        return np.asarray(np.where(self.is_bound[:, None], within, rounded))

    def gives(self, cells: Floats) -> NDArray[np.bool_]:
        """Whether each figure gives any of its cells."""
        return np.asarray(self.exact(cells).any(axis=1))

    def likelihoods(
        self, cells: Floats, errors: Errors, chance: Floats
    ) -> tuple[Floats, Floats, Floats]:
        """The probability of each figure; and by row, as an exact mention and as a near one."""
        rows = np.isfinite(cells).sum(axis=1, keepdims=True).clip(1)
        is_exact = self.exact(cells)
        exact = is_exact * np.where(self.is_bound, VAGUE, 1 - errors.near)[:, None] / rows
        gaps = np.abs(self.middle[:, None] - cells - errors.bias)
        roundness = 10 * np.take(errors.digits, self.digit)
        mass = np.minimum(self.precision * roundness / (2 * errors.scale), 1) * ~self.is_bound
        near = np.nan_to_num(np.exp(-gaps / errors.scale)) * (errors.near * mass)[:, None] / rows
        near[is_exact] = 0
        if not errors.ranged:
            exact[self.ranges] = near[self.ranges] = 0
        # Writers who are often a little off are more often far off, too.
        slips = (SLIP + errors.near * FAR_OFF) * chance
        return (exact + near).sum(axis=1) + slips, exact, near

    def chance(self, frequencies: Mapping[str, float]) -> Floats:
        """The probability of each figure if it states nothing: as often as writers use it."""
        rare = frequencies.get("", 1e-3)
        return np.array([frequencies.get(f"{number:g}", rare) for number in self.middle])

    def split(self, totals: Floats, priors: Mapping[str, float]) -> Floats:
        """How probable it is that each figure is one, given the likelihoods if it is. The two
        numbers of a range share what the range leaves."""
        weights, at = np.ones(len(totals)), self.ranges
        prior = np.array([priors.get(self.figures[index].joiner, 0.1) for index in at])
        whole = prior * totals[at] * VAGUE
        weights[at] = whole / (whole + (1 - prior) * totals[at - 1] * totals[at + 1])
        weights[at - 1] = weights[at + 1] = 1 - weights[at]
        return weights
