"""Strip charts of series, with a strip for each column."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from statistics import median, median_low, mode
from typing import NamedTuple

import numpy as np

from ..languages.compass import POINT, POINTS
from ..readers.items import Column, Series, Value
from .page import number, share

STRIPS = 6
FACTS = 12
TICKS = 8
"""The number of positions along a series at which its values are printed."""
TICKS_OF_SEVERAL = 5
POINTS_IN_LINE = 120
FAINT_LINES = 12
POINTS_IN_FAINT_LINE = 24

Ranges = Mapping[str, tuple[float, float]]


class Mark(NamedTuple):
    """The label at one tick."""

    text: str
    angle: float | None = None
    """The angle of a direction, clockwise from north."""
    span: int = 1
    """The number of ticks that it covers."""


class Strip(NamedTuple):
    """The chart of one column."""

    name: str
    marks: list[Mark]
    line: str = ""
    """An SVG path in a square of 100, as is each of `faint`, the lines of single series."""
    faint: Sequence[str] = ()
    runs: bool = False
    """Whether equal values at adjacent ticks share one mark."""


class Plot(NamedTuple):
    """The strips of a series, with the labels of the time axis."""

    strips: list[Strip]
    clock: list[str]
    facts: list[tuple[str, str]]
    """The columns that do not change: attributes, or all those of a record."""


def column_ranges(series: Sequence[Series]) -> Ranges:
    """The range of each numeric column, so that the clusters' plots compare."""
    found: dict[str, tuple[float, float]] = {}
    for member in series:
        for index, column in enumerate(member.columns):
            if numbers := _numbers([row[index] for row in member.rows]):
                numbers += found.get(column.name, ())
                found[column.name] = min(numbers), max(numbers)
    return found


def zoomed_ranges(series: Series, overall: Ranges) -> Ranges:
    """Ranges that fit one series, but span at least a quarter of the overall ranges."""
    found = {}
    for name, (low, high) in column_ranges([series]).items():
        reach = max(high - low, (overall[name][1] - overall[name][0]) / 4) / 2
        found[name] = (low + high) / 2 - reach, (low + high) / 2 + reach
    return found


def plot(series: Sequence[Series], ranges: Ranges, first: Sequence[str] = ()) -> Plot:
    """Plot series that share their columns. If not all columns fit, those in `first` are shown."""
    length = median_low(len(member.rows) for member in series)
    ticks = min(length, TICKS_OF_SEVERAL if series[1:] else TICKS)
    strips: list[Strip] = []
    clock: list[str] = []
    facts = []
    columns = series[0].columns
    for index in sorted(range(len(columns)), key=lambda n: columns[n].name not in first):
        column = columns[index]
        values = [[row[index] for row in member.rows] for member in series]
        if column.kind in ("time", "step"):
            clock = clock or _clock([_resample(cells, ticks) for cells in values])
        elif column.attribute or length == 1:
            facts.append((column.name, _typical([cells[0] for cells in values], column).text))
        elif len(strips) < STRIPS:
            strips.append(_strip(column, values, length, ticks, ranges))
    return Plot(strips, clock if strips else [], [fact for fact in facts if fact[1]][:FACTS])


def _strip(
    column: Column, values: list[list[Value]], length: int, ticks: int, ranges: Ranges
) -> Strip:
    def across(count: int) -> list[tuple[Value, ...]]:
        return list(zip(*(_resample(cells, min(length, count)) for cells in values), strict=True))

    marks = [_typical(together, column) for together in across(ticks)]
    if column.kind in ("category", "list"):
        runs = [mark._replace(span=len(list(same))) for mark, same in groupby(marks)]
        return Strip(column.name, runs, runs=True)
    if column.kind != "number" or column.name not in ranges:
        return Strip(column.name, marks)
    scale = ranges[column.name]
    middle = [
        median(numbers) if numbers else None for numbers in map(_numbers, across(POINTS_IN_LINE))
    ]
    several = values[:FAINT_LINES] if len(values) > 1 else []
    faint = [
        _path(_resample(cells, min(len(cells), POINTS_IN_FAINT_LINE)), scale) for cells in several
    ]
    return Strip(column.name, marks, _path(middle, scale), faint)


def _resample(values: Sequence[Value], count: int) -> list[Value]:
    """The values at `count` evenly spaced rows, from the first to the last."""
    return [values[row] for row in np.linspace(0, len(values) - 1, count).round().astype(int)]


def _numbers(values: Sequence[Value]) -> list[float]:
    return [value for value in values if isinstance(value, int | float)]


def _typical(values: Sequence[Value], column: Column) -> Mark:
    """The median of numbers or the mode of other values. It is empty if most are missing."""
    known = [value for value in values if value is not None]
    if 2 * len(known) < len(values):
        return Mark("")
    if column.kind == "number":
        return Mark(number(median_low(_numbers(known))))
    commonest = mode(known)
    if isinstance(commonest, str):
        return Mark(commonest)
    names = POINTS.get(column.compass or "")
    name = names[round(commonest / POINT) % len(names)] if names else f"{number(commonest)}°"
    return Mark(name, commonest)


def _clock(ticks: list[list[Value]]) -> list[str]:
    """The labels of the time axis, if all the series have the same ones."""
    written = {tuple(_times(cells)) for cells in ticks}
    return list(written.pop()) if len(written) == 1 else []


def _times(values: list[Value]) -> list[str]:
    texts = ["" if v is None else v if isinstance(v, str) else number(v) for v in values]
    if not all("T" in text for text in texts):
        return texts
    hours = [text[11:16] for text in texts]
    return hours if len({text[:10] for text in texts}) <= 2 else [text[5:10] for text in texts]


def _path(values: Sequence[Value], scale: tuple[float, float]) -> str:
    """An SVG path through the values, broken at gaps. An isolated point shows as a dot."""
    steps, joined = [], False
    for n, value in enumerate(values):
        if isinstance(value, int | float):
            point = f"{share(n, 0, len(values) - 1):.1f} {100 - share(value, *scale):.0f}"
            steps.append(f"L{point}" if joined else f"M{point}h0")
        joined = isinstance(value, int | float)
    return "".join(steps)
