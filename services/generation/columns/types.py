"""The types of a dataset's columns, and of the facts that texts might compute from them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, combinations, pairwise
from statistics import median
from typing import Any

from ...languages.compass import POINTS, bearing
from ...readers.items import Column
from ..analysis.facts import name, parse
from ..analysis.functions import AGGREGATES, moment_of
from ..analysis.tables import FactTable
from .categories import MAX_KNOWN_VALUES, Category
from .dates import Date
from .directions import Direction
from .quantities import Clock, Number, TimePart
from .zones import zones_of

LIKE_PAIRS = 20
"""The most pairs of columns that are compared and combined."""

AnyType = Number | Clock | Direction | Category | Date


def column_types(tables: Sequence[FactTable]) -> list[AnyType]:
    """A type for each column, from the data alone."""
    types: list[AnyType] = []
    for column in tables[0].series.columns:
        period = _period(tables, column) if column.kind == "time" else None
        type_ = type_of(f"{period}({name(column.name)})" if period else name(column.name), tables)
        type_.name = column.name
        if isinstance(type_, Clock) and period == "hour":
            cells = list(_values(name(column.name), tables))
            type_.hours = tuple(sorted({moment_of(cell).hour for cell in set(cells)}))
            type_.zones = zones_of(cells)
        types.append(type_)
    return types


def type_of(expression: str, tables: Sequence[FactTable]) -> AnyType:
    """The type of any fact, with statistics from the tables."""
    fact, values = parse(expression), list(_values(expression, tables))
    columns = {column.name: column for column in tables[0].series.columns}
    source = fact
    while source.operator in ("first", "last"):
        source = source.operands[0]
    kind = columns[source.value].kind if source.operator == "column" else source.operator
    common: dict[str, Any] = {
        "name": fact.text,
        "expression": fact.text,
        "language_code": tables[0].language.code,
        "attribute": not fact.by_row
        or all(columns[column].attribute for column in fact.columns)
        or all(len(table) == 1 for table in tables),
    }
    if kind == "direction":
        return Direction(**common)
    if kind == "date":
        return Date(**common)
    if kind in ("category", "list") or not all(isinstance(value, float) for value in values):
        return _category(values, common, listed=kind == "list" and source is fact)
    periods: dict[str, TimePart | None] = {"step": None, "hour": "hour", "weekday": "weekday"}
    periods |= {"month": "month", "year": "year"}
    quantity = Clock(**common, period=periods[kind]) if kind in periods else Number(**common)
    quantity.measure(values)
    return quantity


def computed_types(types: Sequence[AnyType], tables: Sequence[FactTable]) -> list[AnyType]:
    """The types of facts that texts might compute: sums, differences and parts of dates."""
    expressions = []
    several_rows = any(len(table) > 1 for table in tables)
    for column, type_ in zip(tables[0].series.columns, types, strict=True):
        cell = name(column.name)
        if column.kind in ("time", "category") and any(_values(f"date({cell})", tables[:200])):
            expressions.append(f"date({cell})")
        if column.kind == "time" and f"date({cell})" in expressions:
            expressions += [f"{part}({cell})" for part in ("weekday_name", "month_name", "year")]
        if column.kind == "list":
            expressions.append(f"count({cell})")
        if isinstance(type_, Number) and type_.cuts[0] < 0:
            expressions.append(f"abs({cell})")
        if isinstance(type_, Number) and several_rows and not column.attribute:
            first, last = f"first({cell})", f"last({cell})"
            expressions += [
                f"{function}({cell})" for function in ("sum", "mean", "median", "spread")
            ]
            expressions += [f"sum({cell}) / {factor}" for factor in (10, 1000)]
            expressions += [f"abs({last} - {first})", f"abs({last} / {first} - 1) * 100"]
    for first_type, other in like_pairs(types):
        a, b = first_type.expression, other.expression
        expressions += [f"abs({a} - {b})", f"{a} + {b}", f"{a} / {b} * 100", f"{b} / {a} * 100"]
        expressions += [f"abs({a} / {b} - 1) * 100", f"abs({b} / {a} - 1) * 100"]
    taken = {type_.expression for type_ in types}
    return [type_of(expression, tables) for expression in expressions if expression not in taken]


def like_pairs(types: Sequence[AnyType]) -> list[tuple[Number, Number]]:
    """Pairs of columns on one scale, such as two sides' goals. Those with like names come first."""

    def alike(first: Number, other: Number) -> bool:
        low, high = sorted([first.spread, other.spread])
        return abs(median(first.cuts) - median(other.cuts)) < 2 * high and high < 2.5 * low

    columns = [t for t in types if isinstance(t, Number) and t.fact.operator == "column"]
    pairs = [pair for pair in combinations(columns, 2) if alike(*pair)]
    return sorted(pairs, key=lambda pair: -shared_words(pair[0].name, pair[1].name))[:LIKE_PAIRS]


def shared_words(first: str, other: str) -> int:
    """How many words two columns' names share, other than those for a statistic."""
    return len(name_words(first) & name_words(other) - {*AGGREGATES, "avg", "total"})


def name_words(column: str) -> set[str]:
    """The lower-case words of a name such as "has_mac_release" or "familyFriendly"."""
    return {word.casefold() for word in re.findall(r"[A-Z]?[^\W\d_A-Z]+|[A-Z]+", column)}


def _values(expression: str, tables: Sequence[FactTable]) -> Iterator[Any]:
    fact = parse(expression)
    return (value for table in tables for value in table.values(fact) if value is not None)


def _category(values: Sequence[Any], common: dict[str, Any], listed: bool) -> Category:
    labels = Counter(chain.from_iterable(values) if listed else map(str, values))
    pointed = max(
        sum(count for label, count in labels.items() if bearing(label, points) is not None)
        for points in POINTS.values()
    )
    known = tuple(label for label, _ in labels.most_common(MAX_KNOWN_VALUES))
    compass = len(labels) > 4 and pointed > 0.8 * labels.total()
    return Category(**common, listed=listed, known=known, compass=compass)


def _period(tables: Sequence[FactTable], column: Column) -> TimePart:
    """The part of a time that tells a series' rows apart."""
    index = tables[0].series.columns.index(column)
    moments = [
        [moment_of(cell) for row in table.series.rows[:3] if isinstance(cell := row[index], str)]
        for table in tables
    ]
    steps = [(b - a).days for times in moments for a, b in pairwise(times)]
    hours = {moment.hour for times in moments for moment in times}
    days = median(steps) if steps else 1 if len(hours) == 1 else 0
    return "hour" if days < 1 else "weekday" if days < 28 else "month" if days < 365 else "year"
