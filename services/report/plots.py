"""Series as a strip for each column. Of several, what is typical is drawn over the rest."""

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
STATIONS = 8
"""Places along a series at which its values are written out."""
STATIONS_OF_SEVERAL = 5
POINTS_IN_LINE = 120
FAINT_LINES = 12
POINTS_IN_FAINT_LINE = 24

Scales = Mapping[str, tuple[float, float]]


class Mark(NamedTuple):
    text: str
    angle: float | None = None
    """Of a direction, clockwise from north."""
    span: int = 1
    """In stations."""


class Strip(NamedTuple):
    name: str
    marks: list[Mark]
    line: str = ""
    """An SVG path in a square of 100, like each of `faint`."""
    faint: Sequence[str] = ()
    runs: bool = False
    """Whether a mark spans all the stations in a row that have its value."""


class Plot(NamedTuple):
    strips: list[Strip]
    clock: list[str]
    facts: list[tuple[str, str]]
    """The columns that do not change: attributes, or all those of a record."""


def scales(series: Sequence[Series]) -> Scales:
    """The range of each numeric column, so that the clusters' plots compare."""
    found: dict[str, tuple[float, float]] = {}
    for one in series:
        for place, column in enumerate(one.columns):
            if numbers := _numbers([row[place] for row in one.rows]):
                numbers += found.get(column.name, ())
                found[column.name] = min(numbers), max(numbers)
    return found


def closer(series: Series, overall: Scales) -> Scales:
    """So that one series fills its strips, but not so far that a small change would look large."""
    found = {}
    for name, (low, high) in scales([series]).items():
        reach = max(high - low, (overall[name][1] - overall[name][0]) / 4) / 2
        found[name] = (low + high) / 2 - reach, (low + high) / 2 + reach
    return found


def plot(series: Sequence[Series], scales: Scales, first: Sequence[str] = ()) -> Plot:
    """The series share their columns. Where not all fit, those named in `first` are shown."""
    length = median_low(len(one.rows) for one in series)
    stations = min(length, STATIONS_OF_SEVERAL if series[1:] else STATIONS)
    strips: list[Strip] = []
    clock: list[str] = []
    facts = []
    columns = series[0].columns
    for place in sorted(range(len(columns)), key=lambda n: columns[n].name not in first):
        column = columns[place]
        values = [[row[place] for row in one.rows] for one in series]
        if column.kind in ("time", "step"):
            clock = clock or _clock([_at(own, stations) for own in values])
        elif column.attribute or length == 1:
            facts.append((column.name, _typical([own[0] for own in values], column).text))
        elif len(strips) < STRIPS:
            strips.append(_strip(column, values, length, stations, scales))
    return Plot(strips, clock if strips else [], [fact for fact in facts if fact[1]][:FACTS])


def _strip(
    column: Column, values: list[list[Value]], length: int, stations: int, scales: Scales
) -> Strip:
    def across(count: int) -> list[tuple[Value, ...]]:
        return list(zip(*(_at(own, min(length, count)) for own in values), strict=True))

    marks = [_typical(together, column) for together in across(stations)]
    if column.kind in ("category", "list"):
        runs = [mark._replace(span=len(list(same))) for mark, same in groupby(marks)]
        return Strip(column.name, runs, runs=True)
    if column.kind != "number" or column.name not in scales:
        return Strip(column.name, marks)
    scale = scales[column.name]
    middle = [median(some) if some else None for some in map(_numbers, across(POINTS_IN_LINE))]
    several = values[:FAINT_LINES] if len(values) > 1 else []
    faint = [_path(_at(own, min(len(own), POINTS_IN_FAINT_LINE)), scale) for own in several]
    return Strip(column.name, marks, _path(middle, scale), faint)


def _at(values: Sequence[Value], count: int) -> list[Value]:
    """At evenly spaced rows, from the first to the last."""
    return [values[row] for row in np.linspace(0, len(values) - 1, count).round().astype(int)]


def _numbers(values: Sequence[Value]) -> list[float]:
    return [value for value in values if isinstance(value, int | float)]


def _typical(values: Sequence[Value], column: Column) -> Mark:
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


def _clock(stations: list[list[Value]]) -> list[str]:
    """Only what all the series agree on, and of times only the part that changes."""
    written = {tuple(_times(own)) for own in stations}
    return list(written.pop()) if len(written) == 1 else []


def _times(values: list[Value]) -> list[str]:
    texts = ["" if v is None else v if isinstance(v, str) else number(v) for v in values]
    if not all("T" in text for text in texts):
        return texts
    hours = [text[11:16] for text in texts]
    return hours if len({text[:10] for text in texts}) <= 2 else [text[5:10] for text in texts]


def _path(values: Sequence[Value], scale: tuple[float, float]) -> str:
    """A gap breaks the line. A point alone shows as a dot, since the line's ends are round."""
    steps, joined = [], False
    for n, value in enumerate(values):
        if isinstance(value, int | float):
            point = f"{share(n, 0, len(values) - 1):.1f} {100 - share(value, *scale):.0f}"
            steps.append(f"L{point}" if joined else f"M{point}h0")
        joined = isinstance(value, int | float)
    return "".join(steps)
