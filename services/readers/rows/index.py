"""The index of a data frame, which pandas and R save as columns with no name."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from datetime import timedelta
from itertools import chain, count, islice, pairwise
from typing import Any

from ..cells import is_value
from ..findings import Findings
from ..headers import DOCUMENT_ID, SERIES_ID, STEP, TIME, Header, Row, expected_names, folded, stem
from ..series.periods import parse_period
from ..series.samples import Sample
from ..settings import FileOptions, SeriesOptions
from ..strings import as_cell

_PLACEHOLDER = re.compile(r"__index_level_\d+__")
_TUPLE = re.compile(r"\((?:\w*\(?['\"].{0,400}|[-\d.]+), .{1,400}\)")
_MEMBER = re.compile(r"""'([^']*)'|"([^"]*)"|(?<=[( ])(-?[\d.]+)""")
_KEYWORD = re.compile(r", (\w+='[^']*'|'[A-Z][-A-Z]*'(?=\)[,)]))")
"""The zone of a Timestamp or the frequency of a Period, which is no level of its own."""
_DURATION = re.compile(r"P?(\d{1,6})(?:DT| days )(\d\d?)[H:](\d\d?)[M:](\d\d?)S?")
_ROW_NUMBER = re.compile(r"\d{1,7}")
_LOOKED_AT = 200


def placeholder(level: int) -> str:
    """The name of a level of an index until `with_index_named` has seen it, as in Parquet."""
    return f"__index_level_{level}__"


def levels(label: Any) -> list[Any]:
    """The parts of a label. JSON has a MultiIndex's as an array, or as Python prints a tuple."""
    if isinstance(label, str) and _TUPLE.fullmatch(label):
        return ["".join(part) for part in _MEMBER.findall(_KEYWORD.sub("", label))]
    return label if isinstance(label, list) else [label]


def is_index(labels: Collection[str]) -> bool:
    """Whether the keys of an object are numbers or times, and so not the names of columns."""
    return bool(labels) and all(
        any(is_value(part) or _DURATION.fullmatch(part) for part in levels(label))
        for label in islice(labels, _LOOKED_AT)
    )


def with_index_named(
    rows: Iterator[Row], options: FileOptions, findings: Findings
) -> Iterator[Row]:
    """Rows whose index has a name that suits what it holds, or is dropped if it numbers them."""
    head = list(islice(rows, 1))
    if not head or not any(map(_PLACEHOLDER.fullmatch, head[0].header.names)):
        yield from chain(head, rows)
        return
    head += islice(rows, _LOOKED_AT)
    first = head[0].header
    places = [place for place, name in enumerate(first.names) if _PLACEHOLDER.fullmatch(name)]
    names: dict[int, str | None] = {}
    for place in places:
        name = _name([row.cells[place] for row in head], first, options, alone=len(places) == 1)
        taken = {*map(folded, first.names), *names.values()}
        spare = chain([name, "index"], (f"index{number}" for number in count(2)))
        names[place] = name and next(name for name in spare if name not in taken)
    if None in names.values() and not _counts_from_the_start(head, places):
        findings.notes.append(
            f"{first.file}: passed over a column of whole numbers with no name, as row numbers. "
            "To use it, call it index in an option, as in --id index."
        )
    source = None
    for row in chain(head, rows):
        if row.header is not source:
            source = row.header
            kept = {p: new for p, old in enumerate(source.names) if (new := names.get(p, old))}
            header = replace(source, names=tuple(kept.values()))
        cells = [_hours(row.cells[p]) if p in names else row.cells[p] for p in kept]
        yield Row(header, row.number, cells)


def _name(
    values: Sequence[Any], header: Header, options: FileOptions, *, alone: bool
) -> str | None:
    if "index" in expected_names(options) and alone:
        return "index"
    if all(isinstance(_hours(value), timedelta) for value in values):
        return "step"
    cells = [str(as_cell(value)) for value in values]
    sample = Sample("index", orders_rows=True)
    sample.add(cells)
    stems = set(map(stem, header.names))
    timed = not stems.isdisjoint((*TIME.usual, *STEP.usual))
    if all(map(_ROW_NUMBER.fullmatch, cells)):
        steps = {int(b) - int(a) for a, b in pairwise(cells)}
        if isinstance(options, SeriesOptions) and not timed:
            if all(parse_period(cell, "year") for cell in cells):
                return "year"
            if len(cells) > 2 and len(steps) == 1 and abs(steps.pop()) > 1:
                return "step"
        # The outer level of a MultiIndex groups the rows.
        return None if alone or len(set(cells)) == len(cells) else "index"
    milliseconds = all(re.fullmatch(r"-?\d+000|0", cell) for cell in cells)
    if sample.mostly(sample.times) or sample.period or milliseconds:
        return "time"
    has_ids = options.id_column or not stems.isdisjoint((*DOCUMENT_ID.usual, *SERIES_ID.usual))
    are_labels = len(set(cells)) == len(cells) == sample.counts.total() and "" not in cells
    are_steps = isinstance(options, SeriesOptions) and (timed or sample.mostly(sample.numbers))
    return "id" if alone and are_labels and not has_ids and not are_steps else "index"


def _hours(value: Any) -> Any:
    """A duration as pandas writes it, as a timedelta. Any other value is left as it is."""
    if isinstance(value, str) and (match := _DURATION.fullmatch(value)):
        days, hours, minutes, seconds = map(int, match.groups())
        return timedelta(days, seconds, minutes=minutes, hours=hours)
    return value


def _counts_from_the_start(rows: Sequence[Row], places: Sequence[int]) -> bool:
    """Whether the index is the one that pandas or R gives by default, which holds nothing."""
    written = [str(as_cell(row.cells[places[0]])) for row in rows]
    return any(written == [str(start + n) for n in range(len(rows))] for start in (0, 1))
