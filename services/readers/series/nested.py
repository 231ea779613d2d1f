"""Flattening JSON or Parquet rows whose cells hold objects or the steps of a series."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from ..cells import is_value
from ..diagnostics import Diagnostics
from ..headers import INLINE_TEXT, RATING, STEP, TIME, Row, folded
from ..rows.index import is_index
from ..rows.json_shapes import from_arrays, is_table
from ..settings import SeriesOptions
from ..strings import normalise_text

_DEEPEST = 8
_ORDERING = frozenset({*TIME.usual, *STEP.usual})


def flat_rows(
    rows: Iterator[Row], options: SeriesOptions, diagnostics: Diagnostics
) -> Iterator[Row]:
    """A row for each step of a series that is one object, and a column for each inner key."""
    text_columns = (options.text_column, options.rating_column, *INLINE_TEXT.usual, *RATING.usual)
    of_texts = {folded(name) for name in text_columns if name}
    for row in rows:
        if not any(isinstance(cell, list | dict) for cell in row.cells):
            yield row
            continue
        outer = dict(zip(row.header.names, row.cells, strict=True))
        steps = _take_steps(outer, of_texts)
        flat = [_flat(outer) | _flat(step) for step in steps or [{}]]
        with diagnostics.catch(row.origin):
            names = tuple(dict.fromkeys(name for cells in flat for name in cells))
            header = replace(row.header, names=tuple(map(normalise_text, names)))
            for cells in flat:
                yield Row(header, row.number, list(map(cells.get, names)))


def _take_steps(outer: dict[str, Any], of_texts: set[str]) -> list[dict[str, Any]]:
    """Remove the steps from an object: its one inner table, or else its arrays of one length."""
    tables = {
        name: steps
        for name, cell in outer.items()
        if (steps := cell if is_table(cell) else from_arrays(cell))
    }
    if len(tables) == 1:
        name, steps = tables.popitem()
        del outer[name]
        return steps
    arrays = {
        name: cell
        for name, cell in outer.items()
        if isinstance(cell, list) and folded(name) not in of_texts
    }
    # A single array may as well be the members of a list.
    if tables or len(arrays) < 2 or not (steps := from_arrays(arrays)):
        return []
    # Arrays of words may be lists too, and of one length by chance.
    has_words_only = not any(is_value(str(cell)) for step in steps for cell in step.values())
    if has_words_only and _ORDERING.isdisjoint(map(folded, arrays)):
        return []
    for name in arrays:
        del outer[name]
    return steps


def _flat(cells: Mapping[str, Any], depth: int = 0) -> dict[str, Any]:
    """The cells with inner objects flattened, so {"wind": {"speed": 3}} is {"wind.speed": 3}."""
    flat: dict[str, Any] = {}
    for name, cell in cells.items():
        if isinstance(cell, dict) and depth < _DEEPEST and not is_index(cell):
            flat |= {f"{name}.{key}": inner for key, inner in _flat(cell, depth + 1).items()}
        else:
            flat[name] = cell
    return flat
