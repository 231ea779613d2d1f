"""The candidate conditions for words, and where in the training data each of them holds."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, combinations
from math import log
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...languages.compass import POINTS
from ...readers.items import VARIABLE
from ..analysis.facts import Fact, constant, name, parse
from ..analysis.tables import NOTHING, FactTable, Said
from ..columns.categories import MAX_SMALL_CATEGORY, Category
from ..columns.directions import Direction
from ..columns.quantities import Clock, Number, Quantity
from ..columns.types import AnyType
from ..matrices import Flags

MAX_CUTS = 16
"""The most thresholds that are tried on a number. The best one is refined afterwards."""
MAX_VALUES = 24
"""The most values of a category that conditions may name. One with more holds names."""
DEFAULT_VALUE_SHARE = 0.4
"""A value with this share of a category's cells may be its "none"."""
MAX_COLUMNS = 24
"""The most columns in conditions. Those that texts spell out are taken first."""


class Candidates(NamedTuple):
    """The candidate conditions on one fact."""

    texts: list[str]
    truth: Flags
    """A row for each observation, and a column for each condition."""
    numbers: NDArray[np.float64] | None = None
    """The fact's values, if the conditions are cuts."""


Builder = Callable[[str, Sequence[Any]], Candidates]


class Predicates:
    """Candidate conditions, with their truth at each row of some tables after some text."""

    def __init__(
        self, facts: Sequence[tuple[Fact, Builder]], contexts: Sequence[tuple[FactTable, Said]]
    ) -> None:
        self.conditions: list[Fact] = []
        self.numbers: list[NDArray[np.float64] | None] = []
        count = sum(len(table) for table, _ in contexts)
        blocks, defined, costs = [np.zeros((count, 0), dtype=bool)], [], []
        for fact, build in facts:
            values = [value for table, said in contexts for value in table.values(fact, said)]
            texts, truth, numbers = build(fact.text, values)
            # Of conditions that hold in the same observations, the first is kept.
            distinct = {column.tobytes(): n for n, column in reversed(list(enumerate(truth.T)))}
            useful = [n for n in sorted(distinct.values()) if 0 < truth[:, n].sum() < count]
            self.conditions += [parse(texts[index]) for index in useful]
            self.numbers += [numbers] * len(useful)
            blocks.append(truth[:, useful])
            if fact.by_discourse:
                defined += [[value is not None for value in values]] * len(useful)
            # The more conditions a fact has, the more evidence each of them needs.
            costs += [log(len(useful) or 1)] * len(useful)
        self.truth = np.hstack(blocks)
        self.defined = np.array(defined, dtype=bool).reshape(-1, count).T
        """For the facts that depend on the text: whether each has a value."""
        self.costs = np.array(costs, dtype=np.float32)


def candidate_facts(
    types: Sequence[AnyType],
    rivals: Sequence[tuple[Quantity, Quantity]],
    tables: Sequence[FactTable],
) -> list[tuple[Fact, Builder]]:
    """The facts that conditions may be about, each with the function that builds its conditions."""
    columns = tables[0].series.columns
    kept = sorted(
        sorted(range(len(columns)), key=lambda index: not types[index].literal)[:MAX_COLUMNS]
    )
    several = any(len(table) > 1 for table in tables)
    found: list[tuple[str, Builder]] = []
    if several and tables[0].is_ordered:
        found.append(("position()", _cuts))
        found += [(f"position() == {end}", _truths) for end in (0, 1)]
    for index in kept:
        varies = several and not columns[index].attribute
        found += _about(types[index], name(columns[index].name), varies, tables[0].is_ordered)
    for first, other in rivals:
        found += [(f"{first.expression} - {other.expression}", build) for build in (_order, _cuts)]
    for type_ in types[len(columns) :]:
        found += [(type_.expression, _cuts)] if isinstance(type_, Number) else []
    found += [
        (f"plural({t.expression})", _sets)
        for t in types
        if isinstance(t, Number) and t.literal and tables[0].language.declines
    ]
    return [(parse(text), build) for text, build in found]


def static(tables: Sequence[FactTable]) -> list[tuple[FactTable, Said]]:
    """The tables as contexts in which nothing has been said."""
    return [(table, NOTHING) for table in tables]


def _about(type_: AnyType, cell: str, varies: bool, ordered: bool) -> Iterator[tuple[str, Builder]]:
    yield f"given(first({cell}))" if varies else f"given({cell})", _truths
    if isinstance(type_, Clock):
        if type_.period:
            yield type_.expression, _cuts if type_.period == "year" else _spans
        return
    ends = [f"first({cell})", f"last({cell})"] if varies and ordered else []
    if isinstance(type_, Number):
        # A quantity that is often zero, such as rain, is summed and not averaged.
        total = "sum" if type_.cuts[0] == 0 and len(type_.cuts) < 8 else "mean"
        aggregates = ("max", "min", total, "spread") if varies else ()
        yield from ((f"{function}({cell})", _cuts) for function in aggregates)
        yield from ((text, _cuts) for text in (*ends, cell))
        if varies:
            ranks = [f"{cell} == max({cell})", f"{cell} == min({cell})"]
            ranks += [] if ordered else [f"rank({cell}) == {rank}" for rank in (2, 3)]
            yield from ((text, _truths) for text in ranks)
    elif isinstance(type_, Direction):
        yield f"point({cell})", _sectors
    elif isinstance(type_, Category):
        if type_.listed:
            yield f"count({cell})", _cuts
        if (
            (type_.listed or varies)
            and not type_.compass
            and (type_.listed or len(type_.known) <= MAX_VALUES)
        ):
            yield from (
                (f"{constant(v)} in {cell}", _truths) for v in type_.known[: 2 * MAX_VALUES]
            )
        if varies and not type_.listed and type_.known:
            yield f"all({cell} == {constant(type_.known[0])})", _truths
            yield f"all({cell} == first({cell}))", _affirmed
        if not type_.listed:
            yield from ((text, _sets) for text in (cell, *ends))
    if varies and ordered:
        graded = type_.graded or (isinstance(type_, Category) and type_.compass)
        yield f"change({cell})", _signs if graded else _changes
        yield f"step({cell})", _steps if graded else _changes
        tests = ("<", ">") if isinstance(type_, Number) else () if graded else ("!=",)
        yield from ((f"next({cell}) {test} {cell}", _truths) for test in tests)


def _numbers(values: Sequence[Any]) -> NDArray[np.float64]:
    return np.array([value if isinstance(value, float) else np.nan for value in values])


def _affirmed(fact: str, values: Sequence[Any]) -> Candidates:
    """The fact as a condition, without its negation."""
    return Candidates([fact], np.array(list(map(bool, values)))[:, None])


def _truths(fact: str, values: Sequence[Any]) -> Candidates:
    affirmed = _affirmed(fact, values)
    opposite = fact.replace(" in ", " not in ") if parse(fact).is_membership else f"not {fact}"
    if parse(fact).operator in ("==", "!=", "<", ">"):
        return affirmed
    return Candidates([fact, opposite], np.hstack([affirmed.truth, ~affirmed.truth]))


def _signs(fact: str, values: Sequence[Any]) -> Candidates:
    numbers = _numbers(values)
    tests = {">": numbers > 0, "<": numbers < 0, "==": numbers == 0, "!=": np.abs(numbers) > 0}
    return Candidates([f"{fact} {test} 0" for test in tests], np.column_stack(list(tests.values())))


def _steps(fact: str, values: Sequence[Any]) -> Candidates:
    texts, truth, _ = _signs(fact, values)
    return Candidates(texts[:2], truth[:, :2])


def _changes(fact: str, values: Sequence[Any]) -> Candidates:
    texts, truth, _ = _signs(fact, values)
    return Candidates(texts[3:], truth[:, 3:])


def _order(difference: str, values: Sequence[Any]) -> Candidates:
    first, other = parse(difference).operands
    texts = [f"{first} {test} {other}" for test in (">", "<", "==", "!=")]
    return Candidates(texts, _signs(difference, values).truth)


def _cuts(fact: str, values: Sequence[Any]) -> Candidates:
    numbers = _numbers(values)
    given = numbers[np.isfinite(numbers)]
    cuts = np.unique(given)
    if len(cuts) > MAX_CUTS:
        steps = np.linspace(0, 1, MAX_CUTS // 2 + 2)[1:-1]
        # Quantiles of the distinct values reach into a long tail, where rare words are.
        cuts = np.unique([np.quantile(sample, steps, method="lower") for sample in (given, cuts)])
        cuts = np.unique([*cuts, given.min()])
    texts = [f"{fact} {test} {constant(cut)}" for test in (">=", "<=") for cut in cuts]
    return Candidates(
        texts, np.hstack([numbers[:, None] >= cuts, numbers[:, None] <= cuts]), numbers
    )


def _sets(fact: str, values: Sequence[Any]) -> Candidates:
    counts = Counter(value for value in values if value is not None)
    labels = sorted(label for label, count in counts.most_common(MAX_VALUES) if count > 2)
    sizes = range(1, len(labels)) if len(counts) <= MAX_SMALL_CATEGORY else (1,)
    groups = list(chain.from_iterable(combinations(labels, size) for size in sizes))
    family = _memberships(fact, values, groups)
    if len(counts) <= 2 or max(counts.values()) < DEFAULT_VALUE_SHARE * counts.total():
        return family
    given = np.array([value is not None for value in values])[:, None]
    others = [f"{fact} != {constant(label)}" for label in labels]
    # The negation of the commonest value comes first, so that it wins ties and covers unseen
    # values.
    common = labels.index(counts.most_common(1)[0][0]) if labels else 0
    truth = given & ~family.truth[:, common : common + 1]
    return Candidates(others[common : common + 1] + family.texts, np.hstack([truth, family.truth]))


def _sectors(fact: str, values: Sequence[Any]) -> Candidates:
    points = POINTS["en"]
    arcs = [(points * 2)[start : start + size] for size in range(1, 9) for start in range(16)]
    return _memberships(fact, values, [(VARIABLE,), *arcs])


def _memberships(fact: str, values: Sequence[Any], groups: Sequence[tuple[str, ...]]) -> Candidates:
    codes = {value: code for code, value in enumerate(dict.fromkeys(values))}
    table = np.array([[value in group for group in groups] for value in codes], dtype=bool)
    texts = [
        f"{fact} == {constant(g[0])}" if len(g) == 1 else f"{fact} in {constant(g)}" for g in groups
    ]
    return Candidates(texts, table.reshape(len(codes), -1)[[codes[value] for value in values]])


def _spans(fact: str, values: Sequence[Any]) -> Candidates:
    """Conditions on runs of hours, weekdays or months, which may wrap around."""
    numbers = _numbers(values)
    known = np.unique(np.floor(numbers[np.isfinite(numbers)]))
    is_hour = fact.startswith("hour(")
    # Where rows are hours apart, a neighbouring hour counts too, as when the clocks change.
    margin = 1 if is_hour and len(known) > 1 and np.diff(known).min() > 2 else 0
    texts, columns = [], []
    for size in range((len(known) + 1) // 2):
        for start, low in enumerate(known):
            high = known[(start + size) % len(known)]
            low, high = ((low - margin) % 24, (high + margin) % 24) if is_hour else (low, high)
            if (numbers % 1 > 0).any():
                high += 0.99
            texts.append(f"within({fact}, {constant(low)}, {constant(high)})")
            above, below = numbers >= low, numbers <= high
            columns.append(above & below if low <= high else above | below)
    return Candidates(texts, np.array(columns, dtype=bool).reshape(len(texts), len(numbers)).T)
