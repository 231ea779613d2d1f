"""Reading a collected file as its contributions to items. A bad row affects only its own item."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from .diagnostics import Diagnostics, EmptyInput
from .documents.corpus import read_documents
from .files import find_files
from .items import Column, Document, Series
from .rows.records import ROW_FORMATS
from .series.data_table import DataTable
from .series.dataset import assemble
from .series.merging import Fragment
from .series.ordering import SeriesRow
from .series.schema import Schema, make_schema
from .series.texts import RatedText, read_texts
from .settings import DocumentOptions, SeriesOptions
from .strings import as_id


class Contribution(NamedTuple):
    """What a file gives to one item."""

    path: str
    name: str
    key: str
    """The key that joins a series to its texts. It is the name, unless the data has no ids."""
    content: Document | Fragment | None
    """None if the file no longer has the item."""


@dataclass
class ReadReport:
    """What was learned about a file. It is complete once all its contributions have been read."""

    diagnostics: Diagnostics = field(default_factory=Diagnostics)
    notation: dict[str, str] = field(default_factory=dict)
    """The `date_order` and `decimal` options, where the file determines them."""
    is_usable: bool = True
    """False if a bad row could belong to any series, so that none is known to be complete."""


def documents_in(
    path: str, options: DocumentOptions, language: str, reading: ReadReport
) -> Iterator[Document]:
    """The readable documents of a file. Faults are recorded in `reading`."""
    with suppress(EmptyInput):
        lenient = options.but(skip_bad=True)
        yield from read_documents([Path(path)], lenient, reading.diagnostics, language)


def rows_in(
    path: str, options: SeriesOptions, columns: Sequence[Column], reading: ReadReport
) -> Iterator[Contribution]:
    """The rows that a data file gives to each series, except series that have a bad row."""
    diagnostics = reading.diagnostics
    table = DataTable(
        find_files([Path(path)], options, diagnostics, ROW_FORMATS), options, diagnostics
    )
    if not table.rows:
        reading.is_usable = not diagnostics.fault_count
        return
    unexplained = diagnostics.fault_count - len(diagnostics.ragged)
    schema = make_schema(table, columns, options, diagnostics, has_texts=bool(table.texts.cells))
    reading.notation = _implied_options(schema)
    assembly, suspects = assemble(table, (), schema, options, diagnostics)
    if table.keyed == {True}:
        suspects.update(cell for cells in diagnostics.ragged for cell in cells if cell)
    elif diagnostics.ragged:
        suspects.add("")
    if schema.order is not None and schema.key != "content" and (unexplained or "" in suspects):
        reading.is_usable = False
        return
    for key, issued, series in assembly.keyed_series(schema.columns):
        # A key is an id, or the cells of --by and a day, with spaces between them.
        if not any(f"{key} ".startswith(f"{suspect} ") for suspect in suspects):
            fragment = as_fragment(series, path, issued)
            yield Contribution(path, series.id, key, replace(fragment, order=schema.order))


def texts_in(path: str, options: SeriesOptions, reading: ReadReport) -> Iterator[Contribution]:
    """The texts that a file gives to each series."""
    files = find_files([Path(path)], options, reading.diagnostics, ROW_FORMATS)
    texts: dict[str, list[RatedText]] = defaultdict(list)
    for key, rated in read_texts(files, options, reading.diagnostics):
        texts[as_id(key)] += rated
    return (Contribution(path, key, key, Fragment(texts=rated)) for key, rated in texts.items())


def as_fragment(series: Series, origin: str, issued: Sequence[float] = ()) -> Fragment:
    """A series as a fragment. `issued` has each row's issue time, which a series does not keep."""
    rows = zip(series.rows, series.cells, issued or [0.0] * len(series.rows), strict=True)
    ratings = series.ratings or [None] * len(series.texts)
    return Fragment(
        [SeriesRow(origin, *row) for row in rows], list(zip(series.texts, ratings, strict=True))
    )


def as_series(name: str, fragment: Fragment, columns: tuple[Column, ...]) -> Series:
    """The series that consists of a fragment's rows and texts."""
    ratings = tuple(rating for _, rating in fragment.texts)
    return Series(
        name,
        columns,
        tuple(row.values for row in fragment.rows),
        tuple(text for text, _ in fragment.texts),
        ratings if any(rating is not None for rating in ratings) else (),
        tuple(tuple(map(str, row.cells)) for row in fragment.rows),
    )


def _implied_options(schema: Schema) -> dict[str, str]:
    found: dict[str, str] = {}
    for column_format in schema.formats:
        if column_format.column.kind == "time" and column_format.orders in (("dmy",), ("mdy",)):
            found["date_order"] = column_format.orders[0]
        if column_format.column.kind == "number" and column_format.decimal:
            found["decimal"] = column_format.decimal
    return found
