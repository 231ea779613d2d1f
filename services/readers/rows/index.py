"""The index of a data frame, which pandas and R save as columns with no name."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from datetime import timedelta
from itertools import chain, count, islice, pairwise
from typing import Any

from ..cells import is_value
from ..diagnostics import Diagnostics
from ..headers import (
    DOCUMENT_ID,
    INLINE_TEXT,
    SERIES_ID,
    STEP,
    TIME,
    Row,
    expected_names,
    folded,
    stem,
)
from ..series.periods import parse_period
from ..series.samples import ColumnSample
from ..settings import FileOptions, SeriesOptions
from ..strings import as_cell

_PLACEHOLDER = re.compile(r"__index_level_\d+__")
_TUPLE = re.compile(r"\((?:\w*\(?['\"].{0,400}|[-\d.]+), .{1,400}\)")
_MEMBER = re.compile(r"""'([^']*)'|"([^"]*)"|(?<=[( ])(-?[\d.]+)""")
_KEYWORD = re.compile(r", (\w+='[^']*'|'[A-Z][-A-Z]*'(?=\)[,)]))")
"""The zone of a Timestamp or the frequency of a Period, which is no level of its own."""
_DURATION = re.compile(r"P?(\d{1,6})(?:DT| days )(\d\d?)[H:](\d\d?)[M:](\d\d?)S?")
_ROW_NUMBER = re.compile(r"\d{1,7}")
_FRACTION = re.compile(r"-?\d+[.,]\d+")
_SAMPLED_ROWS = 200


def placeholder(level: int) -> str:
    """The temporary name of an unnamed index level, which is the one that Parquet uses."""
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
        for label in islice(labels, _SAMPLED_ROWS)
    )


def with_index_named(
    rows: Iterator[Row], options: FileOptions, diagnostics: Diagnostics
) -> Iterator[Row]:
    """The rows, with each unnamed index level named after its content, or dropped if it counts."""
    head = list(islice(rows, 1))
    if not head or not any(map(_PLACEHOLDER.fullmatch, head[0].header.names)):
        yield from chain(head, rows)
        return
    head += islice(rows, _SAMPLED_ROWS)
    names = _level_names(head, options)
    dropped = [index for index, name in names.items() if name is None]
    if dropped and not _counts_from_the_start([row.cells[dropped[0]] for row in head]):
        diagnostics.notes.append(
            f"{head[0].header.file}: passed over a column of whole numbers with no name, as row "
            "numbers. To use it, call it index in an option, as in --id index."
        )
    source = None
    for row in chain(head, rows):
        if row.header is not source:
            source = row.header
            kept = {
                index: new
                for index, old in enumerate(source.names)
                if (new := names.get(index, old))
            }
            header = replace(source, names=tuple(kept.values()))
        cells = [
            _as_duration(row.cells[index]) if index in names else row.cells[index] for index in kept
        ]
        yield Row(header, row.number, cells)


def _level_names(head: Sequence[Row], options: FileOptions) -> dict[int, str | None]:
    """The name for each level of the index, by column index. None for one that numbers the rows."""
    header = head[0].header
    indices = [index for index, name in enumerate(header.names) if _PLACEHOLDER.fullmatch(name)]
    if (
        len(indices) == 1
        and "index" in expected_names(options)
        and header.index_of("index") is None
    ):
        return {indices[0]: "index"}
    stems = set(map(stem, header.names))
    of_series = isinstance(options, SeriesOptions)
    timed = not stems.isdisjoint((*TIME.usual, *STEP.usual))
    columns = {index: [row.cells[index] for row in head] for index in indices}
    needs_time, of_records = of_series and not timed, _are_records(head, options)
    names = {
        index: index_name(column, needs_time=needs_time, of_records=of_records)
        for index, column in columns.items()
    }
    if len(indices) > 1 and names[indices[0]] is None:
        # The outer level of a MultiIndex groups the rows, even if it is a number.
        names[indices[0]] = "index"
    labels = [index for index, name in names.items() if name == "index"]
    has_ids = options.id_column or not stems.isdisjoint((*DOCUMENT_ID.usual, *SERIES_ID.usual))
    if len(labels) == 1 and not has_ids and "index" not in expected_names(options):
        # Ids differ for each document or record, and are shared by the steps of a series.
        cells = [as_cell(value) for value in columns[labels[0]]]
        stepped = of_series and (timed or len(indices) > 1)
        if stepped and len(indices) == 1:
            are_ids = len(set(cells)) < len(cells)
        else:
            are_ids = stepped or len(set(cells)) == len(cells)
        if are_ids and "" not in cells and not any(map(_FRACTION.fullmatch, map(str, cells))):
            names[labels[0]] = "id"
    taken = set(map(folded, header.names))
    for index, name in names.items():
        if name:
            spare = chain([name, "index"], (f"index{number}" for number in count(2)))
            names[index] = free = next(name for name in spare if name not in taken)
            taken.add(free)
    return names


def _are_records(head: Sequence[Row], options: FileOptions) -> bool:
    """Whether each row has an id or a text of its own, so that none is a step of a series."""
    names = (options.id_column, options.text_column, *SERIES_ID.usual, *INLINE_TEXT.usual)
    indices = {head[0].header.index_of(name) for name in names if name} - {None}
    return any(len({str(row.at(index)) for row in head}) == len(head) for index in indices)


def index_name(values: Sequence[Any], *, needs_time: bool, of_records: bool = False) -> str | None:
    """The name for a level by what it holds: times, steps, row numbers (None) or other labels."""
    if all(isinstance(_as_duration(value), timedelta) for value in values):
        return "step"
    cells = [str(as_cell(value)) for value in values]
    if all(map(_ROW_NUMBER.fullmatch, cells)):
        strides = {abs(int(b) - int(a)) for a, b in pairwise(cells)}
        if needs_time and all(parse_period(cell, "year") for cell in cells):
            return "year"
        is_even = len(cells) > 2 and len(strides) == 1 and min(strides) > 1
        if needs_time and is_even and not of_records:
            return "step"
        return None
    sample = ColumnSample("index", Counter(cells), orders_rows=True)
    milliseconds = all(re.fullmatch(r"-?\d+000|0", cell) for cell in cells)
    return "time" if sample.mostly(sample.times) or sample.period or milliseconds else "index"


def _as_duration(value: Any) -> Any:
    """A duration as pandas writes it, as a timedelta. Any other value is left as it is."""
    if isinstance(value, str) and (match := _DURATION.fullmatch(value)):
        days, hours, minutes, seconds = map(int, match.groups())
        return timedelta(days, seconds, minutes=minutes, hours=hours)
    return value


def _counts_from_the_start(values: Sequence[Any]) -> bool:
    """Whether an index is the default of pandas or R, which counts from 0 or 1."""
    cells = list(map(as_cell, values))
    return any(cells == [str(start + n) for n in range(len(cells))] for start in (0, 1))
