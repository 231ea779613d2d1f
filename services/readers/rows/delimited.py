"""Rows from CSV and its kin."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from ..files import File
from ..findings import Findings
from ..headers import Row, expected_names
from ..limits import RECORD_CHARACTERS
from ..settings import FileOptions
from .tables import HEAD, Line, fit, table_rows

_DECLARED = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)


def delimited_rows(file: File, options: FileOptions, findings: Findings) -> Iterator[Row]:
    csv.field_size_limit(RECORD_CHARACTERS)
    lines = file.lines()
    head = list(islice(lines, HEAD))
    delimiter = options.delimiter
    if head and (declared := _DECLARED.fullmatch(head[0])):
        head[0], delimiter = "\n", delimiter or declared[1]
    if not delimiter:
        names = expected_names(options)
        choices = "\t,;|" if file.format == "tsv" else ",;\t|"
        delimiter = max(choices, key=lambda choice: fit(_split(head, choice), names))
    split = _split(chain(head, lines), delimiter)
    return table_rows(str(file), "line", split, options, findings, regional=delimiter != ",")


def _split(lines: Iterable[str], delimiter: str) -> Iterator[Line]:
    """Each record with the line that it starts on."""
    held: list[str] = []

    def holding() -> Iterator[str]:
        for line in lines:
            held.append(line)
            yield line

    reader = csv.reader(holding(), delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        number = reader.line_num + 1
        held.clear()
        try:
            yield number, next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            if delimiter != "\t":
                yield number, error
                continue
            # Tab-separated files are often written with no quoting, so a quote is only a quote.
            yield from enumerate((line.rstrip("\n").split("\t") for line in held), number)
