"""Converting series to a model's columns. The model's column kinds override those of new data."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from ...errors import InputError
from ..diagnostics import ReadError, quoted, quoted_list
from ..headers import folded
from ..items import Column, Series, Value
from ..limits import SERIES_ROWS
from ..settings import SeriesOptions
from ..strings import Cell, as_cell
from .inference import infer_compass, infer_format, with_code_test
from .ordering import SeriesRow, in_order, ordering_column
from .samples import ColumnSample

_NO_OPTIONS = SeriesOptions()


def require(have: Sequence[Column], want: Sequence[Column]) -> None:
    """Raise an InputError if `have` lacks any of the columns in `want`."""
    _indices([column.name for column in have], want)


def conform(series: Series, want: Sequence[Column]) -> Series:
    """The series with exactly the columns in `want`, with its cells reread where kinds differ."""
    want = tuple(want)
    if series.columns == want:
        return series
    indices = _indices([column.name for column in series.columns], want)
    values = list(zip(*series.rows, strict=True))
    cells = list(zip(*series.cells, strict=True)) or [
        tuple(str(as_cell(value)) for value in column) for column in values
    ]
    try:
        columns = [
            values[index]
            if series.columns[index].kind == column.kind
            else _read(cells[index], column, unchecked=series.columns[index].kind == "category")
            for index, column in zip(indices, want, strict=True)
        ]
    except ReadError as error:
        raise _mismatch(series.id, error) from None
    return replace(
        series,
        columns=want,
        rows=tuple(zip(*columns, strict=True)),
        cells=tuple(zip(*(cells[index] for index in indices), strict=True)),
    )


def series_from_rows(id: str, rows: Sequence[Mapping[str, Any]], want: Sequence[Column]) -> Series:
    """A series from Python values. A key that only some rows have is a gap in the others."""
    if not 0 < len(rows) <= SERIES_ROWS:
        raise InputError(f"Series {quoted(id)} must have from 1 to {SERIES_ROWS:,} rows.")
    _indices(list(dict.fromkeys(str(key) for row in rows for key in row)), want)
    named = [{folded(str(key)): value for key, value in row.items()} for row in rows]
    try:
        cells = [[as_cell(row.get(folded(column.name))) for row in named] for column in want]
        values = map(_read, cells, want, strict=True)
        pairs = zip(zip(*values, strict=True), zip(*cells, strict=True), strict=True)
        entries = [SeriesRow(f"row {number}", *pair) for number, pair in enumerate(pairs, 1)]
        entries = in_order(entries, ordering_column(want))
    except ReadError as error:
        raise _mismatch(id, error) from None
    return Series(
        id,
        tuple(want),
        tuple(entry.values for entry in entries),
        cells=tuple(tuple(map(str, entry.cells)) for entry in entries),
    )


def _indices(names: Sequence[str], want: Sequence[Column]) -> list[int]:
    indices = {folded(name): index for index, name in enumerate(names)}
    if lacking := [column.name for column in want if folded(column.name) not in indices]:
        raise InputError(
            f"The model needs columns that the data lacks: {quoted_list(lacking)}. "
            f"The data has {quoted_list(names)}."
        )
    return [indices[folded(column.name)] for column in want]


def _read(cells: Sequence[Cell], column: Column, *, unchecked: bool = False) -> tuple[Value, ...]:
    """Read one series' cells as a model's column, inferring the format from those cells.

    `unchecked` says that they were imported as a category, and so not checked for gap codes.
    """
    sample = ColumnSample(column.name, Counter(cells))
    if column.kind == "direction":
        column = replace(column, compass=infer_compass(sample) or column.compass)
    column_format = infer_format(column, sample, _NO_OPTIONS)
    return tuple(
        map((with_code_test(column_format, sample) if unchecked else column_format).read, cells)
    )


def _mismatch(id: str, error: ReadError) -> InputError:
    return InputError(f"Series {quoted(id)} does not fit the model: {error}.")
