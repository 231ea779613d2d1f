"""Detecting which of a table's first lines is its header."""

import csv
from collections.abc import Iterable, Sequence
from itertools import dropwhile
from statistics import median_low
from typing import Any

from ..cells import is_value
from ..headers import TIME, folded

HEAD = 60
"""The number of rows that are used to detect the delimiter and the header."""

RawRow = tuple[int, Sequence[Any] | csv.Error]
"""A line's number, with its cells or the error that splitting it raised."""


def table_score(lines: Iterable[RawRow], names: frozenset[str]) -> tuple[bool, bool, float, int]:
    """A sort key for how well some lines make a table, where greater is better.

    It holds whether the header has a usual name, whether it has that or several columns, the share
    of rows with its width, and that width.
    """
    head = list(lines)
    start = header_index(head, names)
    if start is None:
        return False, False, 0, 0
    header = cell_texts(head[start])
    named = _count_usual(header, names) > 0
    widths = [len(cell_texts(line)) for line in head[start:] if not is_blank(line[1])]
    return named, named or len(header) > 1, widths.count(len(header)) / len(widths), len(header)


def cell_texts(line: RawRow) -> list[str]:
    """A row's cells as trimmed strings. Empty for a line that could not be split."""
    return [] if isinstance(line[1], csv.Error) else [str(cell).strip() for cell in line[1]]


def is_blank(cells: Sequence[Any] | csv.Error) -> bool:
    if isinstance(cells, csv.Error):
        return False
    return all(isinstance(cell, str) and not cell.strip() for cell in cells)


def header_index(head: Sequence[RawRow], names: frozenset[str]) -> int | None:
    """The index of the header: the first row that is as full as the data, unlike a title."""
    rows = {index: cells for index, line in enumerate(head) if any(cells := cell_texts(line))}
    if not rows:
        return None
    # pandas and R leave the first name blank, over their row numbers.
    filled = {index: 1 + sum(map(bool, cells[1:])) for index, cells in rows.items()}
    typical = median_low(list(filled.values())[len(filled) // 2 :])
    above = 0
    for index, cells in rows.items():
        # A usual name tells the header from a title with a comma in it, and from rows that are
        # too long. But a short row with one may be `Date: ...`, and a late one may be data.
        usual = _count_usual(cells, names)
        if usual and (filled[index] >= typical or usual > 1) and above < max(filled[index], 3):
            return index
        above = max(above, filled[index])
    start = next(index for index in rows if filled[index] >= typical)
    if start - 1 in rows and _has_values(rows[start]) and _is_above(rows[start - 1], rows[start]):
        return start - 1
    # Some exports open with one row about the table, under a header of its own.
    second = second_header(head, start, names)
    if second is None or not _count_usual(rows[second], names):
        return start
    return second if sum(start <= index < second for index in rows) <= 2 else start


def second_header(head: Sequence[RawRow], start: int, names: frozenset[str]) -> int | None:
    """The index of a later header that begins another table than the one at `start`, if any."""
    rows = [(index, cells) for index, line in enumerate(head) if any(cells := cell_texts(line))]
    rows = [(index, cells) for index, cells in rows if index >= start]
    for number, (index, cells) in enumerate(rows[1:-1], 1):
        if cells == rows[0][1] or sum(map(bool, cells)) < 2 or _has_values(cells):
            continue
        _, below = rows[number + 1]
        set_apart = is_blank(head[index - 1][1]) and _count_usual(cells, names) > 0
        other_width = len(cells) != len(rows[0][1]) and len(below) == len(cells)
        if (set_apart or other_width) and _has_values(below):
            return index
    return None


def opens_table(cells: Sequence[str]) -> bool:
    """Whether a row is surely a header: it has no values, and begins with `id` or `time`."""
    return len(cells) > 1 and folded(cells[0]) in ("id", *TIME.usual) and not _has_values(cells)


def has_row_names(head: Sequence[RawRow]) -> bool:
    """Whether the rows below a header each begin with a name that it leaves out, as in R."""
    header, *rows = (cells for line in head if any(cells := cell_texts(line)))
    return (
        len(rows) > 1
        and all(len(row) == len(header) + 1 for row in rows)
        and any(row[-1] for row in rows)
        and len({row[0] for row in rows} - {""}) == len(rows)
    )


def _is_above(names: Sequence[str], row: Sequence[str]) -> bool:
    """Whether `names` could be the header of `row`, apart from an index at the row's start."""
    over_data = list(dropwhile(lambda name: not name, names))
    left_out = len(row) - len(names)
    return (
        left_out in (0, 1)
        and len(over_data) < len(row)
        and all(over_data)
        and not _has_values(names)
    )


def _count_usual(cells: Iterable[str], names: frozenset[str]) -> int:
    return sum(folded(cell) in names for cell in cells)


def _has_values(cells: Iterable[str]) -> bool:
    return any(map(is_value, cells))
