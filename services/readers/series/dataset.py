"""Reading tables and their texts as series.

Rows are spooled to disk as they are read. Once the columns have kinds, the rows are spooled again
with the texts, under the keys of their series, and are read back grouped.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from functools import lru_cache
from operator import call
from pathlib import Path
from typing import Any

from ...errors import InputError
from ..diagnostics import Diagnostics, ReadError, counted, quoted
from ..files import File, find_files
from ..items import Column, Series, Value
from ..rows.records import ROW_FORMATS
from ..settings import SeriesOptions
from ..spool import Spool
from ..strings import Cell, as_cell, content_id
from .ambiguities import refuse_mixed_zones
from .assembly import Assembly
from .data_table import DataRow, DataTable
from .inference import infer_time_format
from .numbers import read_number
from .schema import Cells, Schema, make_schema
from .texts import read_texts
from .times import instant, read_moment
from .windows import Window


def read_series(
    data: Sequence[Path],
    texts: Sequence[Path],
    options: SeriesOptions,
    diagnostics: Diagnostics,
    known: Sequence[Column] = (),
) -> tuple[tuple[Column, ...], Iterator[Series]]:
    """The columns, and the series in order. `known` are the columns of an existing dataset.

    Every fault is raised, and every note is in `diagnostics`, before the first series is yielded.
    """
    text_files = find_files(texts, options, diagnostics, ROW_FORMATS)
    data_files = find_files(data, options, diagnostics, ROW_FORMATS - {"txt"})
    # The texts may lie in the data's folder.
    named = {path.resolve() for path in data}
    of_texts = {file.path.resolve() for file in text_files} - named
    data_files = [file for file in data_files if file.path.resolve() not in of_texts]
    table = DataTable(data_files, options, diagnostics)
    if options.text_column and not texts and not table.texts.counts and table.rows:
        raise InputError(f"--text names {quoted(options.text_column)}, which the data lacks.")
    if not table.rows:
        diagnostics.raise_for_faults(skip_bad=options.skip_bad, taken=0)
    has_texts = bool(text_files or table.texts.cells)
    schema = make_schema(table, known, options, diagnostics, has_texts=has_texts)
    assembly, _ = assemble(table, text_files, schema, options, diagnostics)
    diagnostics.raise_for_faults(skip_bad=options.skip_bad, taken=len(assembly))
    assembly.report(has_texts=has_texts)
    columns = assembly.columns(known=bool(known))
    return columns, assembly.series(columns)


def assemble(
    table: DataTable,
    texts: Sequence[File],
    schema: Schema,
    options: SeriesOptions,
    diagnostics: Diagnostics,
) -> tuple[Assembly, set[str]]:
    """The series, and the `--by` or id cells of the bad rows that fell in no window."""
    joined = Spool()
    unplaced = _add_rows(joined, table, schema, options, diagnostics)
    for key, rated in read_texts(texts, options, diagnostics):
        joined.add((None, rated), key)
    assembly = Assembly(schema, options, diagnostics)
    for key, parts in joined.groups():
        assembly.add(key, parts)
    return assembly, unplaced


def _add_rows(
    joined: Spool,
    table: DataTable,
    schema: Schema,
    options: SeriesOptions,
    diagnostics: Diagnostics,
) -> set[str]:
    """Put each row under the key of its series, or of each of them where windows overlap."""
    readers = [column_format.reader() for column_format in schema.formats]
    issued = _issue_reader(table, options)
    window = Window.parse(options.window) if options.window else None
    names = Counter(file.name for file in table.files)
    file_keys = [file.name if names[file.name] == 1 else str(file) for file in table.files]
    scaled = [column_format.scale is not None for column_format in schema.formats]
    outside, unplaced = 0, set()

    def keys(record: DataRow, cells: Cells) -> list[str]:
        if window and schema.order is not None:
            time = str(readers[schema.order](cells[schema.order]))
            if "T" not in time:
                raise ReadError(
                    f"--window needs a date, not {quoted(cells[schema.order])}; name the columns "
                    "that hold the date and the time with --time, as in --time date,hour"
                )
            days = window.days(datetime.fromisoformat(time))
            return [" ".join([*record.key, str(day)]) for day in days]
        if schema.key == "file":
            return [file_keys[record.file]]
        return [" ".join(record.key) or content_id(*map(call, readers, cells, strict=True))]

    for record in table:
        cells = schema.pick(record.cells)
        found: list[str] = []
        try:
            found = keys(record, cells)
            if not found:
                outside += 1
            values = tuple(map(call, readers, cells, strict=True)) if found else ()
            if found and any(scaled):
                # The cells are stored and may be read again, when the options are not at hand.
                cells = tuple(
                    as_cell(value) if is_scaled else cell
                    for cell, value, is_scaled in zip(cells, values, scaled, strict=True)
                )
            entry: Any = (record.origin, values, cells, issued(record.issued))
        except ReadError as error:
            for cause in dict.fromkeys([str(error), *_causes(readers, cells)]):
                diagnostics.fault(record.origin, cause)
            entry = ()
            if not found:
                unplaced.add(" ".join(record.key))
        for key in found:
            # A text is for the last window to open, and not for earlier ones that reach its row.
            joined.add((entry, record.texts if key == found[-1] else []), key)
    if outside:
        diagnostics.notes.append(f"Passed over {counted(outside, 'row')} outside --window.")
    return unplaced


def _causes(readers: Sequence[Callable[[Cell], Value]], cells: Cells) -> Iterator[str]:
    """What is wrong with each bad cell of a row, so that one import names them all."""
    for read, cell in zip(readers, cells, strict=True):
        try:
            read(cell)
        except ReadError as error:
            yield str(error)


def _issue_reader(table: DataTable, options: SeriesOptions) -> Callable[[Cell], float]:
    """A function from a row's issue time or run number to a number that is greater if newer."""
    sample = table.issued
    refuse_mixed_zones(sample, options)
    column_format = infer_time_format(sample, options)
    numbered = sample.mostly(sample.numbers)

    @lru_cache(maxsize=4096)
    def read(cell: Cell) -> float:
        if not options.issued_column:
            return 0.0
        try:
            if numbered:
                return read_number(cell, options.decimal)
            return instant(read_moment(cell, column_format.orders, column_format.zone))
        except ReadError as error:
            raise ReadError(f"the issue time {error}") from None

    return read
