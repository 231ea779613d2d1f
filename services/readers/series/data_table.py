"""The data files of a dataset, read once into one table on disk."""

import shlex
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import zip_longest
from typing import NamedTuple

from ...errors import InputError
from ..diagnostics import Diagnostics, ReadError, counted, quoted, quoted_list
from ..files import File
from ..headers import INLINE_TEXT, ISSUED, RATING, SERIES_ID, Header, Row, folded
from ..limits import COLUMNS
from ..ratings import RatingCheck
from ..rows.records import read_rows, with_layouts
from ..settings import SeriesOptions
from ..spool import Spool
from ..strings import Cell, as_cell
from .gaps import GapCodes
from .nested import flat_rows
from .samples import ColumnSample
from .texts import BY, RatedText, key_parts, rated_texts
from .unit_rows import without_units

_BATCH = 500
_SERIES_SEEN, _ROWS_SEEN = 500, 2_000
"""How many series, and how many rows of each, show the shape of a table."""


class DataRow(NamedTuple):
    """One row of the data, before its cells have been given types."""

    file: int
    origin: str
    key: list[str]
    """Its id, or its cells in the `by` columns. Empty if it has neither."""
    cells: tuple[Cell, ...]
    issued: Cell
    texts: list[RatedText]


class _DataColumns(NamedTuple):
    """The index in a file's rows of each column that is needed."""

    keys: list[int]
    text: int | None
    rating: int | None
    issued: int | None
    indices: list[int | None]
    """For each column of the table, its index in the file's rows."""
    blankers: list[Callable[[Cell], Cell] | None]


class DataTable:
    """Rows in any order and from any number of files, with a sample of each column."""

    def __init__(
        self, files: Sequence[File], options: SeriesOptions, diagnostics: Diagnostics
    ) -> None:
        self.files = files
        self.samples: list[ColumnSample] = []
        self.issued = ColumnSample(options.issued_column or "")
        self.texts = ColumnSample("text")
        self.regional = False
        self.rows = 0
        self.keyed: set[bool] = set()
        self._options, self._diagnostics = options, diagnostics
        self._gap_codes = GapCodes(options)
        self._ratings = RatingCheck()
        self._spool = Spool()
        self._waiting: list[DataRow] = []
        self._columns: dict[str, int] = {}
        self._noted: set[str] = set()
        names: dict[frozenset[str], File] = {}
        for number, file in enumerate(files):
            if seen := self._read(number, file):
                names.setdefault(seen, file)
        self._flush()
        self._refuse_mismatched_files(names)
        self._ratings.refuse_gap_codes()
        diagnostics.notes += self._gap_codes.notes()

    def __iter__(self) -> Iterator[DataRow]:
        width = len(self.samples)
        for batch in self._spool:
            for record in map(DataRow._make, batch):
                if short := width - len(record.cells):
                    record = record._replace(cells=record.cells + ("",) * short)
                yield record

    @property
    def has_a_text_a_row(self) -> bool:
        """Whether every row has a text, and the texts vary within files, as those of records do."""
        return "" not in self.texts.counts and len(self.texts.cells) > len(self.files)

    def series_cells(self, indices: Sequence[int]) -> list[list[tuple[Cell, ...]]]:
        """For each of the first series, its rows' cells at `indices`. Equal rows count once."""
        series: dict[object, dict[int, tuple[Cell, ...]]] = {}
        for record in self:
            key = tuple(record.key) or record.file
            if key not in series and len(series) == _SERIES_SEEN:
                continue
            if len(rows := series.setdefault(key, {})) < _ROWS_SEEN:
                rows[hash(record.cells)] = tuple([record.cells[index] for index in indices])
        return [list(rows.values()) for rows in series.values()]

    def changes(self, indices: Sequence[int]) -> bool:
        """Whether the cells at `indices` differ between the rows of any series."""
        return any(len(set(rows)) > 1 for rows in self.series_cells(indices))

    def _column(self, index: int) -> Iterator[Cell]:
        return (record.cells[index] for record in self)

    def _read(self, number: int, file: File) -> frozenset[str]:
        """Keep a file's rows. Gives the columns that it has, if it is of a format with a header."""
        table = replace(file, format="csv") if file.format == "txt" else file
        rows = read_rows(table, self._options, self._diagnostics)
        if table.format in ("json", "jsonl", "parquet"):
            rows = flat_rows(rows, self._options, self._diagnostics)
        pairs = with_layouts(rows, self._layout, self._diagnostics)
        if table.format in ("csv", "tsv", "xlsx") and not self._options.data_line:
            pairs = without_units(pairs, self._measured, self._diagnostics)
        seen: set[str] = set()
        last = None
        for row, layout in pairs:
            if layout is not last:
                last = layout
                seen.update(
                    n
                    for n, index in zip(self._columns, layout.indices, strict=False)
                    if index is not None
                )
            try:
                self._keep(number, row, layout)
            except ReadError as error:
                self._diagnostics.fault(row.origin, error)
        return frozenset(() if file.format in ("json", "jsonl") else seen)

    def _keep(self, file: int, row: Row, layout: _DataColumns) -> None:
        values = row.cells
        cells = self._cells(row, layout)
        texts = []
        if layout.text is not None:
            texts = rated_texts(values[layout.text], row.at(layout.rating), self._options.decimal)
            self.texts.add([texts[0][0] if texts else ""])
            self._ratings.add((rating for _, rating in texts), row.origin)
        issued = "" if layout.issued is None else as_cell(values[layout.issued])
        self._waiting.append(
            DataRow(file, row.origin, key_parts(row, layout.keys), cells, issued, texts)
        )
        if len(self._waiting) == _BATCH:
            self._flush()

    def _cells(self, row: Row, layout: _DataColumns) -> tuple[Cell, ...]:
        try:
            cells = ["" if index is None else as_cell(row.cells[index]) for index in layout.indices]
        except ReadError:
            cells = [self._cell(row, index) for index in layout.indices]
        if self._options.missing:
            pairs = zip(layout.blankers, cells, strict=True)
            cells = [blank(cell) if blank else cell for blank, cell in pairs]
        return tuple(cells)

    def _cell(self, row: Row, index: int | None) -> Cell:
        """One cell of a row that has a bad cell, which is ignored if --columns leaves it out."""
        try:
            return as_cell(row.at(index))
        except ReadError as error:
            assert index is not None
            options, name = self._options, row.header.names[index]
            asked = map(row.header.index_of, (*options.columns, options.time_column or ""))
            if options.columns and index not in asked:
                return ""
            advice = "; leave the column out with --columns"
            if isinstance(row.cells[index], list | dict) and row.header.unit != "row":
                advice += f", or pass --json-path {shlex.quote(name)} if it is the table"
            raise ReadError(f"column {quoted(name)} {error}{advice}") from None

    def _measured(self, row: Row, layout: _DataColumns) -> dict[str, Cell]:
        """A row's cells by name, without those that the user has said are words."""
        types = self._options.types
        words = {row.header.index_of(name) for name in types if types[name] in ("category", "list")}
        cells = zip(layout.indices, self._cells(row, layout), strict=True)
        return {
            row.header.names[index]: cell
            for index, cell in cells
            if index is not None and index not in words
        }

    def _flush(self) -> None:
        columns = zip_longest(*(record.cells for record in self._waiting), fillvalue="")
        for sample, cells in zip(self.samples, columns, strict=False):
            sample.add(cells)
        self.issued.add(record.issued for record in self._waiting)
        self._spool.add(list(map(tuple, self._waiting)))
        self.rows += len(self._waiting)
        self._waiting.clear()

    def _layout(self, header: Header) -> _DataColumns:
        options = self._options
        by = [header.need(BY, name) for name in options.by]
        as_data = [*by, *map(header.index_of, (*options.columns, *options.types))]
        ids = header.optional(SERIES_ID, options.id_column)
        text = header.find(INLINE_TEXT, options.text_column, as_data)
        rating = None if text is None else header.optional(RATING, options.rating_column, as_data)
        if rating is not None and not options.rating_column:
            self._note_once(
                f"Column {header.names[rating]!r} is taken to rate the texts. If it is data, "
                f"pass --type {header.names[rating]}=number."
            )
        issued = header.optional(ISSUED, options.issued_column)
        # A continuous table's own ids number its rows, unless the user says otherwise.
        unkeyed = options.window and not options.id_column
        keys = by or ([] if unkeyed or ids is None else [ids])
        self.keyed.add(bool(keys))
        self.regional |= header.regional
        indices: dict[int, int] = {}
        for index, name in enumerate(header.names):
            if index in by or index not in (ids, text, rating, issued):
                indices[self._column_number(name)] = index
        spread = [indices.get(number) for number in range(len(self.samples))]
        blankers = [
            None if index is None else self._gap_codes.blanker(header, index) for index in spread
        ]
        return _DataColumns(keys, text, rating, issued, spread, blankers)

    def _column_number(self, name: str) -> int:
        if folded(name) not in self._columns:
            if len(self.samples) == COLUMNS:
                raise ReadError(f"brings the table to more than {COLUMNS:,} columns")
            self._columns[folded(name)] = len(self.samples)
            self.samples.append(ColumnSample(name, reread=partial(self._column, len(self.samples))))
        return self._columns[folded(name)]

    def _note_once(self, note: str) -> None:
        if note not in self._noted:
            self._noted.add(note)
            self._diagnostics.notes.append(note)

    def _refuse_mismatched_files(self, names: dict[frozenset[str], File]) -> None:
        """Refuse files that differ in their columns, or of which only some have ids."""
        wanted = set(map(folded, self._options.columns)) or set(self._columns)
        for seen, file in names.items():
            lacking = [s.name for s in self.samples if folded(s.name) in wanted - seen]
            if lacking:
                raise InputError(
                    f"{file} lacks {counted(len(lacking), 'column')} that other files have: "
                    f"{quoted_list(lacking)}. Choose the columns that they share with --columns."
                )
        if len(self.keyed) > 1:
            raise InputError("Some rows of the data have an id column and some have none.")
