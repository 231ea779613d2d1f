"""Lines of cells to rows under a header, which may lie below a title."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise
from statistics import median_low
from typing import Any

from ..findings import Findings, Unreadable, counted
from ..headers import Header, Row, expected_names, folded
from ..series.numbers import parse_number
from ..settings import FileOptions
from ..strings import as_cell

HEAD = 60
"""Rows that decide the delimiter and the header."""

Line = tuple[int, Sequence[Any] | csv.Error]

_END: Line = (0, ())
_TOTALS = ("total", "totals", "grandtotal", "sum", "average", "ukupno", "prosjek")


def fit(lines: Iterable[Line], names: frozenset[str]) -> tuple[bool, bool, float, int]:
    """How well some lines make a table. Greater is better."""
    head = list(lines)
    start = _header_place(head, names)
    if start is None:
        return False, False, 0, 0
    header = _texts(head[start])
    named = any(folded(cell) in names for cell in header)
    widths = [len(_texts(line)) for line in head[start:] if not _blank(line[1])]
    return named, named or len(header) > 1, widths.count(len(header)) / len(widths), len(header)


def _texts(line: Line) -> list[str]:
    return [] if isinstance(line[1], csv.Error) else [str(cell).strip() for cell in line[1]]


def _blank(cells: Sequence[Any] | csv.Error) -> bool:
    if isinstance(cells, csv.Error):
        return False
    return all(isinstance(cell, str) and not cell.strip() for cell in cells)


def _header_place(head: Sequence[Line], names: frozenset[str]) -> int | None:
    """The first row that is as full as the table's rows, since a title has fewer cells."""
    rows = {place: texts for place, line in enumerate(head) if any(texts := _texts(line))}
    if not rows:
        return None
    # pandas and R leave the first name blank, over their row numbers.
    filled = {place: 1 + sum(map(bool, texts[1:])) for place, texts in rows.items()}
    typical = median_low(list(filled.values())[len(filled) // 2 :])
    above = 0
    for place, texts in rows.items():
        # A usual name tells the header from a title with a comma in it, and from rows that are
        # too long. But a short row with one may be `Date: ...`, and a late one may be data.
        usual = sum(folded(text) in names for text in texts)
        if usual and (filled[place] >= typical or usual > 1) and above < max(filled[place], 3):
            return place
        above = max(above, filled[place])
    return next(place for place in rows if filled[place] >= typical)


def table_rows(
    file: str,
    unit: str,
    lines: Iterator[Line],
    options: FileOptions,
    findings: Findings,
    *,
    regional: bool,
) -> Iterator[Row]:
    head = list(islice(lines, HEAD))
    expected = expected_names(options)
    start = _header_place(head, expected)
    if start is None:
        start = len(head)
    for number, cells in head[:start]:
        if isinstance(cells, csv.Error):
            findings.fault(f"{file}, {unit} {number}", _misquoted(cells))
    if start == len(head):
        return
    if titles := [line for line in head[:start] if any(_texts(line))]:
        findings.notes.append(
            f"{file}: passed over {counted(len(titles), unit)} above the header, "
            f"which is on {unit} {head[start][0]}."
        )
    written = head[start][1]
    assert not isinstance(written, csv.Error)
    names = [" ".join(str(as_cell(cell)).split()) for cell in written]
    if expected.isdisjoint(map(folded, names)) and any(map(parse_number, names)):
        raise Unreadable("holds values where the names of the columns belong", head[start][0])
    named = [place for place, name in enumerate(names) if name]
    if not named:
        raise Unreadable("has no names for its columns", head[start][0])
    width = named[-1] + 1
    header = Header(file, tuple(names[place] for place in named), unit, regional)
    unnamed = set(range(width)).difference(named)
    body = (line for line in chain(head[start + 1 :], lines) if not _blank(line[1]))
    for (number, cells), following in pairwise(chain(body, [_END])):
        if isinstance(cells, csv.Error):
            findings.fault(header.origin(number), _misquoted(cells))
        elif cells == written:
            continue
        elif following is _END and _is_total(_texts((number, cells))):
            findings.fault(header.origin(number), "looks like a row of totals; remove it")
        elif len(cells) < width or (len(cells) > width and not _blank(cells[width:])):
            findings.fault(header.origin(number), _ragged(cells, width))
        elif len(named) == len(cells):
            yield Row(header, number, cells)
        else:
            for place in [place for place in unnamed if cells[place] != ""]:
                findings.notes.append(f"{file}: passed over column {place + 1}, which has no name.")
                unnamed.remove(place)
            yield Row(header, number, [cells[place] for place in named])


def _is_total(cells: list[str]) -> bool:
    label, *rest = filter(None, cells)
    return folded(label).rstrip(":") in _TOTALS and all(map(parse_number, rest))


def _misquoted(error: csv.Error) -> str:
    return f"a quoted cell does not end as it should ({error}); double each quote inside a cell"


def _ragged(cells: Sequence[Any], width: int) -> str:
    cause = f"has {counted(len(cells), 'cell')} where the header names {width}"
    return cause + ("; quote a cell that holds the delimiter" if len(cells) > width else "")
