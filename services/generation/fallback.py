"""The raw cells of a series, which a draft lists where no sentence could state them."""

from collections.abc import Collection
from itertools import groupby

from ..readers.items import Series
from ..readers.series.ordering import ordering_column
from ..readers.strings import as_cell

MAX_VALUES = 100
"""The most values that are listed of one column."""


def raw_cells(series: Series, names: Collection[str] | None = None) -> str:
    """A line for each column that has a value, with its cells as the file has them.

    A value that holds for several rows is given once, with the time or step at which it starts.
    """
    order = ordering_column(series.columns) if len(series.rows) > 1 else None
    lines = []
    for index, column in enumerate(series.columns):
        values = [row[index] for row in series.rows]
        if (names is not None and column.name not in names) or all(v is None for v in values):
            continue
        rows = list(range(len(values)))
        if order is not None or len(set(values)) == 1:
            rows = [next(run) for _, run in groupby(rows, key=values.__getitem__)]
        parts = ["-" if values[row] is None else _cell(series, row, index) for row in rows]
        if order is not None and index != order and len(rows) > 1:
            parts = [
                f"{part} ({time_of(series, row)})" for part, row in zip(parts, rows, strict=True)
            ]
        if index == order and len(parts) > 2:
            parts = [f"{parts[0]} to {parts[-1]}"]
        more = f"; and {len(parts) - MAX_VALUES:,} more" if len(parts) > MAX_VALUES else ""
        lines.append(f"{column.name}: {'; '.join(parts[:MAX_VALUES])}{more}")
    return "\n".join(lines)


def without_raw_cells(text: str, series: Series) -> tuple[str, list[str]]:
    """A draft's prose, and the columns whose raw cells follow it."""
    lines, listed = text.rstrip().split("\n"), []
    for column in reversed(series.columns):
        if lines and lines[-1].startswith(f"{column.name}: "):
            cell_lines = raw_cells(series, [column.name]).split("\n")
            if lines[-len(cell_lines) :] == cell_lines:
                del lines[-len(cell_lines) :]
                listed.append(column.name)
    return "\n".join(lines), listed


def time_of(series: Series, row: int) -> str:
    """A row's time or step, as the file has it."""
    order = ordering_column(series.columns)
    return (order is not None and _cell(series, row, order)) or f"row {row + 1}"


def _cell(series: Series, row: int, column: int) -> str:
    return series.cells[row][column] if series.cells else str(as_cell(series.rows[row][column]))
