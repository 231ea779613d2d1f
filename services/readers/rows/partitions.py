"""Hive partitions: columns that a table keeps in the names of its folders, as station=Split."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile
from urllib.parse import unquote

from ..files import File
from ..headers import Row
from ..strings import normalise_text

_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"


def with_partitions(rows: Iterator[Row], file: File) -> Iterator[Row]:
    """The rows, with a column added for each partition folder above their file that they lack."""
    folders = takewhile(lambda name: name.find("=") > 0, reversed(file.path.parent.parts))
    pairs = [normalise_text(folder).partition("=") for folder in folders][::-1]
    if not pairs or file.format == "txt":
        yield from rows
        return
    given = {unquote(name): "" if cell == _NO_VALUE else unquote(cell) for name, _, cell in pairs}
    source = None
    for row in rows:
        if row.header is not source:
            source = row.header
            added = {name: cell for name, cell in given.items() if source.index_of(name) is None}
            header = replace(source, names=(*source.names, *added))
        yield Row(header, row.number, (*row.cells, *added.values()))
