"""Each column's kind and notation, from its name and its cells."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import cast

from ...errors import InputError
from ...items import Column, Compass, Kind, members
from ..cells import Notation, is_gap, is_sentinel, type_flag
from ..findings import Findings, quoted, some
from ..headers import STEP, TIME, folded
from ..settings import Decimal, SeriesOptions
from ..strings import Cell
from .directions import compasses, names_no_point, points
from .numbers import Number, decimal_marks, parse_number
from .times import SERIAL, Time, date_orders, parse_time

SAMPLED = 2_000
"""Distinct cells that decide a column. The rest are held to what these decide."""

_DIRECTION_WORDS = frozenset(
    {"direction", "dir", "wdir", "winddir", "winddirection", "wd", "dd", "smjer", "bearing"}
)
_HOUR_NAMES = ("hour", "sat", "termin")
_CODE = re.compile(r"0\d{2,}")


@dataclass
class Sample:
    """A column's first distinct cells, and how often each was met."""

    name: str
    counts: Counter[Cell] = field(default_factory=Counter)

    def add(self, cells: Iterable[Cell]) -> None:
        if len(self.counts) < SAMPLED:
            self.counts.update(cells)

    @cached_property
    def cells(self) -> list[Cell]:
        return [cell for cell in self.counts if not is_gap(cell)]

    @cached_property
    def numbers(self) -> dict[Cell, Number]:
        return {cell: number for cell in self.cells if (number := parse_number(cell))}

    @cached_property
    def times(self) -> dict[Cell, Time]:
        bare = self.has_bare_times
        return {cell: time for cell in self.cells if (time := parse_time(cell, bare=bare))}

    @property
    def has_bare_times(self) -> bool:
        """Whether its name and its digits make times of 6, 0600 or 20261231, and not steps."""
        name = folded(self.name)
        if name not in TIME.usual or not all(parse_time(n, bare=True) for n in self.numbers):
            return False
        cells = [str(cell) for cell in self.numbers]
        return name in _HOUR_NAMES or any(len(c) >= 8 or re.match(r"0\d", c) for c in cells)

    @property
    def runs_low(self) -> bool:
        """Whether -99.9 would be at home among its other numbers."""
        others = (number for cell, number in self.numbers.items() if not is_sentinel(cell))
        return any(max(number.values.values()) < -50 for number in others)

    def mostly(self, cells: Iterable[Cell]) -> bool:
        """Whether these are the rule, which makes the other cells mistakes and not categories."""
        return 2 * sum(self.counts[cell] for cell in cells) > sum(
            self.counts[c] for c in self.cells
        )


def infer(
    samples: Sequence[Sample],
    settled: Mapping[str, Column],
    options: SeriesOptions,
    findings: Findings,
    *,
    regional: bool,
    has_texts: bool,
) -> list[Notation]:
    """`settled` are the columns, by folded name, whose kind the user or the dataset has fixed."""
    columns = []
    for sample in samples:
        column = settled.get(folded(sample.name))
        if column is None:
            column = Column(sample.name, _kind(sample, options))
        if column.kind == "direction" and column.compass is None:
            column = _with_compass(column, sample, findings, has_texts=has_texts)
        columns.append(column)
    marks = {
        mark
        for column, sample in zip(columns, samples, strict=True)
        if column.kind == "number"
        for mark in decimal_marks(sample.numbers.values())
    }
    typed_names = set(map(folded, options.types))
    return [
        replace(
            _notation(column, sample, marks, options, regional=regional),
            inferred=folded(sample.name) not in settled,
            wary=folded(sample.name) not in typed_names and not sample.runs_low,
        )
        for column, sample in zip(columns, samples, strict=True)
    ]


def typed(name: str, kind: str) -> Column:
    """The column that `--type name=kind` asks for."""
    kind, _, compass = kind.partition(":")
    return Column(name, cast(Kind, kind), compass=cast(Compass, compass) or None)


def time_notation(sample: Sample, options: SeriesOptions) -> Notation:
    orders = (options.date_order,) if options.date_order else date_orders(sample.times.values())
    if not options.date_order and "ymd" in orders and len(orders) == 2:
        # 31/12/26 could be 2031, but nobody means that without saying so.
        orders = [order for order in orders if order != "ymd"]
    dated = [time for time in sample.times.values() if time.days and time.clock is not None]
    if not options.timezone and len({time.offset is None for time in dated}) > 1:
        raise InputError(
            f"Some times in column {quoted(sample.name)} have an offset from UTC and some have "
            "none. Name the zone of the latter with --timezone."
        )
    return Notation(Column(sample.name, "time"), orders=tuple(orders), zone=options.zone)


def _kind(sample: Sample, options: SeriesOptions) -> Kind:
    name = folded(sample.name)
    orders_rows = name == folded(options.time_column or "")
    if not sample.cells or name in map(folded, options.by):
        return "category"
    words = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", sample.name).lower())
    named_direction = not _DIRECTION_WORDS.isdisjoint(words)
    unpointed = [cell for cell in sample.cells if names_no_point(cell)]
    if named_direction and sample.mostly([*sample.numbers, *unpointed]):
        return "direction"
    if sample.mostly(sample.numbers):
        if (orders_rows or name in TIME.usual) and all(
            SERIAL.fullmatch(str(n)) for n in sample.numbers
        ):
            raise InputError(
                f"Column {quoted(sample.name)} holds {some(sample.numbers, 3)}, which may be a "
                f"spreadsheet's dates. Pass {type_flag(sample.name, 'time')} if they are, "
                f"or {type_flag(sample.name, 'step')} if not."
            )
        if sample.has_bare_times or (orders_rows and options.window):
            return "time"
        if orders_rows or name in STEP.usual or name in TIME.usual:
            return "step"
        # Speeds are padded to 08, but 007 is a code.
        return "category" if any(_CODE.fullmatch(str(n)) for n in sample.numbers) else "number"
    if orders_rows or sample.mostly(sample.times):
        return "time"
    if _are_points(sample, unpointed, named_direction):
        return "direction"
    return "list" if _are_lists(sample) else "category"


def _are_lists(sample: Sample) -> bool:
    """Whether cells combine the same members freely, unlike "Leeds, England" or "Smith, John"."""
    cells = [members(str(cell)) for cell in sample.cells]
    positions = defaultdict(list)
    for cell in cells:
        for position, member in enumerate(cell):
            positions[member].append(position)
    combined = [member for cell in cells if len(cell) > 1 for member in cell]
    recurring = sum(len(positions[member]) > 1 for member in combined)
    moving = sum(len(set(positions[member])) > 1 for member in combined)
    whole = all(member.count("(") == member.count(")") for member in combined)
    common = 10 * sum(len(cell) > 1 for cell in cells) > len(cells)
    return common and whole and recurring > 0.75 * len(combined) and moving > 0.25 * len(combined)


def _are_points(sample: Sample, unpointed: list[Cell], named: bool) -> bool:
    found = {
        cell: ends for cell in sample.cells if (ends := points(cell, "en") or points(cell, "hr"))
    }
    # A direction has one value, so ranges such as SW-W would lose their ends.
    if not sample.mostly([*found, *unpointed]) or any(len(ends) > 1 for ends in found.values()):
        return False
    if named:
        return True
    # North may be a region, N and NE may mean no, and E may be a grade.
    letters = {str(cell) for cell in found if len(str(cell)) <= 3 and str(cell).isupper()}
    if len(found) + len(unpointed) < len(sample.cells):
        return len(letters) >= 4
    return len(letters) >= 2 or bool(letters - {"N", "NE", "E", "SE", "W", "I", "J", "Z", "SI"})


def _with_compass(column: Column, sample: Sample, findings: Findings, *, has_texts: bool) -> Column:
    pointed = [cell for cell in sample.cells if not names_no_point(cell)]
    if 2 * len(sample.numbers) > len(pointed):
        return replace(column, compass="degrees")
    fitting = compasses(pointed)
    if len(fitting) == 1:
        return replace(column, compass=fitting[0])
    doubt = (
        f"Column {quoted(column.name)} holds {some(sample.cells, 4) or 'nothing'}, which does not "
        "tell English points (S is south) from Croatian ones (S is north)."
    )
    flags = f"{type_flag(column.name, 'direction:en')}, direction:hr or category"
    if has_texts or len(pointed) > len([cell for cell in pointed if str(cell).upper() == "S"]):
        raise InputError(f"{doubt} Pass {flags}.")
    findings.notes.append(f"{doubt} It is kept as a category, and a model reads it its own way.")
    return Column(column.name, "category")


def _notation(
    column: Column,
    sample: Sample,
    table_marks: set[Decimal],
    options: SeriesOptions,
    *,
    regional: bool,
) -> Notation:
    if column.kind == "time":
        return replace(time_notation(sample, options), column=column)
    if column.kind not in ("number", "step"):
        return Notation(column)
    marks = decimal_marks(sample.numbers.values()) or table_marks
    units = Counter(number.unit for number in sample.numbers.values() if number.unit)
    return Notation(
        column,
        decimal=options.decimal or (next(iter(marks)) if len(marks) == 1 else None),
        regional=regional or len(marks) > 1,
        unit=units.most_common(1)[0][0] if units else None,
    )
