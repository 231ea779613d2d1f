"""Rows from a workbook."""

import zipfile
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import IO, Any

from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    MergedCellsNotLoaded,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from ..diagnostics import Diagnostics, ReadError, quoted, quoted_list
from ..files import File
from ..headers import Row, expected_names, folded
from ..limits import WORKBOOK_BYTES
from ..settings import FileOptions
from .header_line import HEAD, RawRow, table_score
from .tables import table_rows


def sheet_rows(file: File, options: FileOptions, diagnostics: Diagnostics) -> Iterator[Row]:
    """The rows of the sheet that the options name, or of the only sheet with a table."""
    with file.open_seekable() as stream:
        try:
            if _unpacked_size(stream) > WORKBOOK_BYTES:
                raise ReadError(f"unpacks to over {WORKBOOK_BYTES:,} bytes; save it as CSV")
            sheet = _choose_sheet(
                CalamineWorkbook.from_filelike(stream), file, options, diagnostics
            )
        except (CalamineError, zipfile.BadZipFile) as error:
            raise ReadError(f"cannot be read as a workbook: {error}") from None
    return table_rows(str(file), "row", _sheet_lines(sheet), options, diagnostics, regional=True)


def _unpacked_size(stream: IO[bytes]) -> int:
    size = stream.seek(0, 2)
    if zipfile.is_zipfile(stream):
        size = sum(member.file_size for member in zipfile.ZipFile(stream).infolist())
    stream.seek(0)
    return size


def _choose_sheet(book: Any, file: File, options: FileOptions, diagnostics: Diagnostics) -> Any:
    if options.sheet:
        for name in book.sheet_names:
            if folded(name) == folded(options.sheet):
                return _load(book, name)
        raise ReadError(
            f"has no sheet {quoted(options.sheet)}, only {quoted_list(book.sheet_names)}"
        )
    sheets = [
        _load(book, metadata.name)
        for metadata in book.sheets_metadata
        if metadata.visible == SheetVisibleEnum.Visible and metadata.typ == SheetTypeEnum.WorkSheet
    ]
    sheets = [sheet for sheet in sheets if sheet.start is not None]
    if not sheets:
        raise ReadError("has no visible sheet with anything on it")
    if len(sheets) == 1:
        return sheets[0]
    names = expected_names(options)
    tables = [sheet for sheet in sheets if table_score(islice(_sheet_lines(sheet), HEAD), names)[0]]
    if len(tables) != 1:
        listed = quoted_list(sheet.name for sheet in sheets)
        raise ReadError(f"has the sheets {listed}; choose one with --sheet")
    diagnostics.notes.append(f"{file}: read only the sheet {quoted(tables[0].name)}; see --sheet.")
    return tables[0]


def _load(book: Any, name: str) -> Any:
    try:
        return book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:
        return book.get_sheet_by_name(name, load_merged_cells=False)


def _sheet_lines(sheet: Any) -> Iterator[RawRow]:
    """Rows as the sheet shows them: a cell merged downwards belongs to each row that it spans."""
    if sheet.start is None:
        return
    merged = []
    with suppress(MergedCellsNotLoaded, MergedCellsNotSupported):
        merged = sheet.merged_cell_ranges
    continued: dict[int, list[int]] = {}
    for (top, left), (bottom, _) in merged:
        for row in range(top + 1, min(bottom, sheet.end[0]) + 1):
            continued.setdefault(row, []).append(left - sheet.start[1])
    above: list[Any] = []
    for row, stored in enumerate(sheet.iter_rows(preserve_errors=True)):
        # Otherwise #DIV/0! would pass for an empty cell.
        cells = [cell.value if isinstance(cell, CellError) else cell for cell in stored]
        for index in continued.get(row, ()):
            if 0 <= index < len(above):
                cells[index] = above[index]
        above = cells
        yield row + 1, cells
