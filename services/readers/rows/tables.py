"""Turning lines of cells into rows under a header, which may lie below a title."""

import csv
from collections.abc import Iterator, Sequence
from itertools import chain, dropwhile, islice, pairwise, takewhile
from typing import Any

from ..cells import is_value
from ..diagnostics import Diagnostics, ReadError, counted
from ..headers import Header, Row, expected_names, folded, usual_names
from ..series.numbers import parse_number
from ..settings import FileOptions
from ..strings import as_cell
from .header_line import (
    HEAD,
    RawRow,
    cell_texts,
    has_row_names,
    header_index,
    is_blank,
    opens_table,
    second_header,
)
from .index import placeholder

_END: RawRow = (0, ())
_TOTALS = usual_names("total totals grandtotal sum average", "total")


def table_rows(
    file: str,
    unit: str,
    lines: Iterator[RawRow],
    options: FileOptions,
    diagnostics: Diagnostics,
    *,
    regional: bool,
    row_names: bool = False,
) -> Iterator[Row]:
    """The data rows of a table. Malformed rows are recorded as faults.

    With `row_names`, if every row has one more cell than the header, that cell is its name.
    """
    lines = dropwhile(lambda line: line[0] < (options.header_line or 0), lines)
    head = list(islice(lines, HEAD))
    start = _header(file, unit, head, options, diagnostics)
    if start is None:
        diagnostics.lacks_table = True
        return
    line, written = head[start]
    assert not isinstance(written, csv.Error)
    below = chain(head[start + 1 :], lines)
    body = dropwhile(lambda line: line[0] < (options.data_line or 0), below)
    head = [head[start], *islice(body, HEAD)]
    names = [" ".join(str(as_cell(cell)).split()) for cell in written]
    if not any(names):
        raise ReadError("has no names for its columns", line)
    # A wide table has dates for names, but not in its first column.
    has_values = is_value(names[0]) or any(map(parse_number, names))
    usual = not expected_names(options).isdisjoint(map(folded, names))
    if has_values and not usual and not options.header_line:
        raise ReadError(
            "holds values where the names of the columns belong; add a header, or name its "
            f"{unit} with --header-line",
            line,
        )
    if row_names and has_row_names(head):
        names.insert(0, "")
    for level, _ in enumerate(list(takewhile(lambda name: not name, names))):
        if any("".join(cell_texts(row)[level : level + 1]) for row in head[1:]):
            names[level] = placeholder(level)
    named = [index for index, name in enumerate(names) if name]
    width = named[-1] + 1
    diagnostics.lacks_table |= len(head) == len(named) == 1 and not usual
    header = Header(file, tuple(names[index] for index in named), unit, regional)
    unnamed = set(range(width)).difference(named)
    hint = _ragged_hint(head, width)
    filled = _one_table(file, unit, chain(head, body), options, diagnostics)
    for (number, cells), following in pairwise(chain(filled, [_END])):
        if isinstance(cells, csv.Error):
            diagnostics.fault(header.origin(number), _misquoted(cells))
        elif cells == written:
            continue
        elif following is _END and _is_total(cell_texts((number, cells))):
            diagnostics.fault(header.origin(number), "looks like a row of totals; remove it")
        elif len(cells) < width or (len(cells) > width and not is_blank(cells[width:])):
            diagnostics.ragged_row(header.origin(number), _ragged(cells, width) + hint, cells)
        elif len(named) == len(cells):
            yield Row(header, number, cells)
        else:
            for index in [index for index in unnamed if cells[index] != ""]:
                diagnostics.notes.append(
                    f"{file}: passed over column {index + 1}, which has no name."
                )
                unnamed.remove(index)
            yield Row(header, number, [cells[index] for index in named])


def _header(
    file: str, unit: str, head: Sequence[RawRow], options: FileOptions, diagnostics: Diagnostics
) -> int | None:
    """The index of the header among a table's first lines, or None if they are all blank."""
    if options.header_line:
        if not head or head[0][0] != options.header_line or not any(cell_texts(head[0])):
            raise ReadError("has no header where --header-line says", options.header_line)
        return 0
    expected = expected_names(options)
    start = header_index(head, expected)
    for number, cells in head[:start]:
        if isinstance(cells, csv.Error):
            diagnostics.fault(f"{file}, {unit} {number}", _misquoted(cells))
    if start is None:
        return None
    if (second := second_header(head, start, expected)) is not None:
        raise _another_table(unit, head[start], head[second])
    if titles := [line for line in head[:start] if any(cell_texts(line))]:
        diagnostics.notes.append(
            f"{file}: passed over {counted(len(titles), unit)} above the header, "
            f"which is on {unit} {head[start][0]}."
        )
    return start


def _one_table(
    file: str, unit: str, lines: Iterator[RawRow], options: FileOptions, diagnostics: Diagnostics
) -> Iterator[RawRow]:
    """The lines below a header that are not blank, up to the header of any other table."""
    header = next(lines)
    for above, line in pairwise(chain([header], lines)):
        if is_blank(line[1]):
            continue
        if is_blank(above[1]) and line[1] != header[1] and opens_table(cell_texts(line)):
            if not options.header_line:
                raise _another_table(unit, header, line)
            diagnostics.notes.append(
                f"{file}: passed over another table, from {unit} {line[0]} on."
            )
            return
        yield line


def _another_table(unit: str, first: RawRow, second: RawRow) -> ReadError:
    return ReadError(
        f"looks like the header of another table than the one on {unit} {first[0]}; "
        "say which to read with --header-line",
        second[0],
    )


def _is_total(cells: list[str]) -> bool:
    label, *rest = filter(None, cells)
    return folded(label).rstrip(":") in _TOTALS and all(map(parse_number, rest))


def _misquoted(error: csv.Error) -> str:
    return f"a quoted cell does not end as it should ({error}); double each quote inside a cell"


def _ragged(cells: Sequence[Any], width: int) -> str:
    cause = f"has {counted(len(cells), 'cell')} where the header names {width}"
    return cause + ("; quote a cell that holds the delimiter" if len(cells) > width else "")


def _ragged_hint(head: Sequence[RawRow], width: int) -> str:
    """Another cause of rows of the wrong length, if the header and first rows suggest one."""
    if has_row_names(head):
        return ", or if the rows begin with their names, begin the header with a delimiter"
    if width == 1 or 2 * sum(len(cell_texts(line)) == width for line in head[1:]) < len(head) - 1:
        return f"; if the header is not on line {head[0][0]}, pass --header-line"
    return ""
