"""Rows from CSV, TSV and other delimited text."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from ..cells import is_value
from ..diagnostics import Diagnostics, ReadError
from ..files import File
from ..headers import Row, expected_names, folded
from ..limits import RECORD_CHARACTERS
from ..settings import FileOptions
from .header_line import HEAD, RawRow, cell_texts, header_index, table_score
from .tables import table_rows

_DECLARED = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
_RARE_DELIMITERS = " :~^"
_NUMBERED = re.compile(r"([\w./-]*?)\d+")


def delimited_rows(file: File, options: FileOptions, diagnostics: Diagnostics) -> Iterator[Row]:
    """The rows of a delimited file. The delimiter is detected unless it is given."""
    csv.field_size_limit(RECORD_CHARACTERS)
    # What lies above a given header is not parsed, since its quotes need not be paired.
    first = options.header_line or 1
    lines = islice(file.lines(), first - 1, None)
    head = list(islice(lines, HEAD))
    delimiter = options.delimiter
    if head and (declared := _DECLARED.fullmatch(head[0])):
        head[0], delimiter = "\n", delimiter or declared[1]
    if not delimiter:
        names = expected_names(options)
        choices = "\t,;|" if file.format == "tsv" else ",;\t|"
        delimiter = max(choices, key=lambda choice: table_score(_split(head, choice, first), names))
        _refuse_one_wide_column(list(_split(head, delimiter, first)), names)
    split = _split(chain(head, lines), delimiter, first)
    # One cell too many is more often a comma in a text or a number, unless R has quoted each line.
    row_names = delimiter != "," or all(line.startswith('"') for line in head if line.strip())
    return table_rows(
        str(file),
        "line",
        split,
        options,
        diagnostics,
        regional=delimiter != ",",
        row_names=row_names,
    )


def _refuse_one_wide_column(head: Sequence[RawRow], names: frozenset[str]) -> None:
    """Refuse a table of one column whose cells are rows of values, under a row of names."""
    start = header_index(head, names)
    if start is None or len(header := cell_texts(head[start])) > 1 or folded(header[0]) in names:
        return
    cells = [row[0] for line in head[start + 1 :] if any(row := cell_texts(line))]
    for mark in _RARE_DELIMITERS:
        titles = header[0].split(mark.strip() or None)
        rows = [cell.split(mark.strip() or None) for cell in cells if not is_value(cell)]
        wide = [
            row
            for row in rows
            if sum(map(is_value, row)) > 1
            or (len(row) > 1 and folded(titles[0]) in names)
            or (len(row) == len(titles) > 1 and is_value(row[-1]))
        ]
        if 2 * len(wide) > len(cells):
            raise ReadError(
                f'has one column, but its cells seem to hold several; pass --delimiter "{mark}" '
                "if they do, or --delimiter , if not",
                head[start][0],
            )


def _split(lines: Iterable[str], delimiter: str, first: int) -> Iterator[RawRow]:
    """Each record with the line that it starts on, where `first` is the number of the first."""
    record_lines: list[str] = []

    def recording() -> Iterator[str]:
        for line in lines:
            record_lines.append(line)
            yield line

    reader = csv.reader(recording(), delimiter=delimiter, skipinitialspace=True, strict=True)
    width = 0
    while True:
        number = reader.line_num + first
        record_lines.clear()
        try:
            cells = next(reader)
            if len(record_lines) > 1 and _are_rows(record_lines, delimiter, width):
                raise csv.Error(
                    f"it runs on to line {number + len(record_lines) - 1}, over other rows"
                )
        except StopIteration:
            return
        except csv.Error as error:
            if delimiter != "\t":
                yield number, error
                continue
            # Tab-separated files are often written with no quoting, so a quote is only a quote.
            yield from enumerate((line.rstrip("\n").split("\t") for line in record_lines), number)
        else:
            width = len(cells) or width
            yield number, cells


def _are_rows(lines: Sequence[str], delimiter: str, width: int) -> bool:
    """Whether a quoted record of several lines is really several rows between stray quotes."""
    rows = [line.split(delimiter) for line in lines if line.strip()]
    if width < 2 or any(len(row) < width or not row[0].strip() for row in rows):
        return False
    if delimiter in "\t|":
        return True
    # Prose has commas and semicolons too, so the lines must also begin with ids of one form.
    ids = [_NUMBERED.fullmatch(row[0]) for row in rows]
    return all(ids) and len({id[1] for id in ids if id}) == 1
