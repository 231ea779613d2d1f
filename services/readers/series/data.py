"""The data files of a dataset, read once into one table on disk."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import NamedTuple

from ...errors import InputError
from ..files import File
from ..findings import Findings, Unreadable, counted, some
from ..headers import INLINE_TEXT, ISSUED, RATING, SERIES_ID, Header, Row, folded
from ..limits import COLUMNS
from ..rows.json_shapes import is_table
from ..rows.records import laid_out, read_rows
from ..settings import SeriesOptions
from ..spool import Spool
from ..strings import Cell, as_cell, tidy
from .inference import Sample
from .texts import BY, Rated, key_parts, rated_texts

_BATCH = 500


class Record(NamedTuple):
    file: int
    origin: str
    key: list[str]
    """Its id, or its cells in the `by` columns. Empty if it has neither."""
    cells: tuple[Cell, ...]
    issued: Cell
    texts: list[Rated]


class _Layout(NamedTuple):
    keys: list[int]
    text: int | None
    rating: int | None
    issued: int | None
    places: list[int | None]
    """Where the row holds each column of the table."""


class Data:
    """Rows in any order and from any number of files, with a sample of each column."""

    def __init__(self, files: Sequence[File], options: SeriesOptions, findings: Findings) -> None:
        self.files = files
        self.samples: list[Sample] = []
        self.issued = Sample(options.issued_column or "")
        self.texts = Sample("text")
        self.regional = False
        self.rows = 0
        self.keyed: set[bool] = set()
        self._options, self._findings = options, findings
        self._missing = frozenset(options.missing)
        self._spool = Spool()
        self._waiting: list[Record] = []
        self._columns: dict[str, int] = {}
        self._said: set[str] = set()
        names: dict[frozenset[str], File] = {}
        for number, file in enumerate(files):
            if seen := self._read(number, file):
                names.setdefault(seen, file)
        self._flush()
        self._refuse_unlike(names)

    def __iter__(self) -> Iterator[Record]:
        width = len(self.samples)
        for batch in self._spool:
            for record in map(Record._make, batch):
                if short := width - len(record.cells):
                    record = record._replace(cells=record.cells + ("",) * short)
                yield record

    def _read(self, number: int, file: File) -> frozenset[str]:
        """Keep a file's rows. Gives the columns that it has, if it is of a format with a header."""
        table = replace(file, format="csv") if file.format == "txt" else file
        rows = read_rows(table, self._options, self._findings)
        if table.format in ("json", "jsonl", "parquet"):
            rows = _unnested(rows, self._findings)
        places: list[int | None] = []
        for row, layout in laid_out(rows, self._layout, self._findings):
            places = layout.places
            try:
                self._keep(number, row, layout)
            except Unreadable as error:
                self._findings.fault(row.origin, error)
        if file.format in ("json", "jsonl"):
            return frozenset()
        return frozenset(n for n, p in zip(self._columns, places, strict=False) if p is not None)

    def _keep(self, file: int, row: Row, layout: _Layout) -> None:
        values = row.cells
        cells = tuple(["" if place is None else as_cell(values[place]) for place in layout.places])
        if self._missing:
            cells = tuple("" if str(cell) in self._missing else cell for cell in cells)
        texts = []
        if layout.text is not None:
            texts = rated_texts(values[layout.text], row.at(layout.rating), self._options.decimal)
            self.texts.add([texts[0][0] if texts else ""])
        issued = "" if layout.issued is None else as_cell(values[layout.issued])
        self._waiting.append(
            Record(file, row.origin, key_parts(row, layout.keys), cells, issued, texts)
        )
        if len(self._waiting) == _BATCH:
            self._flush()

    def _flush(self) -> None:
        columns = zip_longest(*(record.cells for record in self._waiting), fillvalue="")
        for sample, cells in zip(self.samples, columns, strict=False):
            sample.add(cells)
        self.issued.add(record.issued for record in self._waiting)
        self._spool.add(list(map(tuple, self._waiting)))
        self.rows += len(self._waiting)
        self._waiting.clear()

    def _layout(self, header: Header) -> _Layout:
        options = self._options
        by = [header.need(BY, name) for name in options.by]
        as_data = [*by, *map(header.place, (*options.columns, *options.types))]
        ids = header.optional(SERIES_ID, options.id_column)
        text = header.find(INLINE_TEXT, options.text_column, as_data)
        rating = None if text is None else header.optional(RATING, options.rating_column, as_data)
        if rating is not None and not options.rating_column:
            self._say(
                f"Column {header.names[rating]!r} is taken to rate the texts. If it is data, "
                f"pass --type {header.names[rating]}=number."
            )
        issued = header.optional(ISSUED, options.issued_column)
        # A continuous table's own ids number its rows, unless the user says otherwise.
        unkeyed = options.window and not options.id_column
        keys = by or ([] if unkeyed or ids is None else [ids])
        self.keyed.add(bool(keys))
        self.regional |= header.regional
        places: dict[int, int] = {}
        for place, name in enumerate(header.names):
            if place in by or place not in (ids, text, rating, issued):
                places[self._column_number(name)] = place
        return _Layout(
            keys, text, rating, issued, [places.get(n) for n in range(len(self.samples))]
        )

    def _column_number(self, name: str) -> int:
        if folded(name) not in self._columns:
            if len(self.samples) == COLUMNS:
                raise Unreadable(f"brings the table to more than {COLUMNS:,} columns")
            self._columns[folded(name)] = len(self.samples)
            self.samples.append(Sample(name))
        return self._columns[folded(name)]

    def _say(self, note: str) -> None:
        if note not in self._said:
            self._said.add(note)
            self._findings.notes.append(note)

    def _refuse_unlike(self, names: dict[frozenset[str], File]) -> None:
        wanted = set(map(folded, self._options.columns)) or set(self._columns)
        for seen, file in names.items():
            lacking = [s.name for s in self.samples if folded(s.name) in wanted - seen]
            if lacking:
                raise InputError(
                    f"{file} lacks {counted(len(lacking), 'column')} that other files have: "
                    f"{some(lacking)}. Choose the columns that they share with --columns."
                )
        if len(self.keyed) > 1:
            raise InputError("Some rows of the data have an id column and some have none.")


def _unnested(rows: Iterator[Row], findings: Findings) -> Iterator[Row]:
    """A series that is one object with a list of steps becomes a row for each step."""
    for row in rows:
        nested = [place for place, cell in enumerate(row.cells) if is_table(cell)]
        if len(nested) != 1:
            yield row
            continue
        outer = dict(zip(row.header.names, row.cells, strict=True))
        steps = outer.pop(row.header.names[nested[0]])
        with findings.at(row.origin):
            names = tuple(dict.fromkeys([*outer, *(key for step in steps for key in step)]))
            header = replace(row.header, names=tuple(map(tidy, names)))
            for step in steps:
                yield Row(header, row.number, [step.get(name, outer.get(name)) for name in names])
