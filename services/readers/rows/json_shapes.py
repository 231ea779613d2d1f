"""The rows of a JSON value, in each of the shapes that programs give a table."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any, TypeGuard

from ..diagnostics import ReadError, quoted, quoted_list
from ..headers import DOCUMENT_ID, SERIES_ID, STEP, TEXT, TIME, expected_names, folded
from ..settings import FileOptions, SeriesOptions
from .index import index_name, is_index, levels, placeholder

_DEEPEST = 8


def is_table(value: Any) -> TypeGuard[list[dict[str, Any]]]:
    """Whether a value is a list of one or more objects."""
    return isinstance(value, list) and bool(value) and all(isinstance(row, dict) for row in value)


def from_arrays(value: Any) -> list[dict[str, Any]]:
    """The rows of {"id": [...], "text": [...]}. There are none if it has another shape."""
    if not isinstance(value, dict) or "candidates" in map(folded, value):
        return []
    columns = value.values()
    if not all(isinstance(column, list) and not is_table(column) for column in columns):
        return []
    if len(set(map(len, columns))) != 1:
        return []
    return [dict(zip(value, row, strict=True)) for row in zip(*columns, strict=True)]


def rows_at(top: Any, path: str, options: FileOptions) -> list[Any]:
    """The rows under a path of keys, such as data.hourly. A series' rows inherit the outer id."""
    ids = {*DOCUMENT_ID.usual, *SERIES_ID.usual, folded(options.id_column or "id")}
    outer = {}
    if isinstance(top, dict):
        outer = {key: value for key, value in top.items() if folded(key) in ids}
    value = top
    for key in [path] if isinstance(top, dict) and path in top else path.split("."):
        if isinstance(value, list) and key.isdecimal() and int(key) < len(value):
            value = value[int(key)]
        elif isinstance(value, dict) and key in value:
            value = value[key]
        else:
            only = f", only {quoted_list(value)}" if isinstance(value, dict) and value else ""
            raise ReadError(f"has no key {quoted(key)} for --json-path{only}")
    rows = value if isinstance(value, list) else from_arrays(value) or rows_of(value, options)
    if not isinstance(options, SeriesOptions):
        return rows
    return [outer | row if isinstance(row, dict) else row for row in rows]


def rows_of(top: Any, options: FileOptions) -> list[Any]:
    """The rows of a top-level JSON value. A value of no known table shape is one row."""
    if not isinstance(top, dict):
        return [top]
    keys = set(map(folded, top))
    named = not keys.isdisjoint(expected_names(options))
    if rows := _from_split(top) or _from_schema(top) or _from_columns(top, named, options):
        return rows
    tables = {folded(key): value for key, value in top.items() if is_table(value)}
    row_keys = (
        *DOCUMENT_ID.usual,
        *SERIES_ID.usual,
        options.id_column,
        options.text_column,
        "text",
    )
    one_row = "candidates" in keys or any(folded(n or "") in keys - tables.keys() for n in row_keys)
    if one_row:
        return [top]
    if len(tables) == 1:
        # An envelope: {"count": 2, "results": [...]}.
        return tables.popitem()[1]
    if not named and (rows := _from_ids(top, options)):
        return rows
    paths = [] if named and not isinstance(options, SeriesOptions) else list(_table_paths(top))
    if len(paths) > 1:
        raise ReadError(f"has tables under {quoted_list(paths)}; choose one with --json-path")
    return rows_at(top, paths[0], options) if paths else [top]


def _table_paths(value: dict[str, Any], above: tuple[str, ...] = ()) -> Iterator[str]:
    for key, inner in value.items():
        if (
            is_table(inner)
            or from_arrays(inner)
            or (isinstance(inner, dict) and _from_split(inner))
        ):
            yield ".".join([*above, key])
        elif isinstance(inner, dict) and len(above) < _DEEPEST:
            yield from _table_paths(inner, (*above, key))


def _indexed(label: Any, cells: Iterable[tuple[Any, Any]], names: Any = None) -> dict[str, Any]:
    """A row of a data frame: its index, under the `names` of the levels, and then its cells."""
    given = dict(enumerate(names if isinstance(names, list) else []))
    index = {str(given.get(n) or placeholder(n)): part for n, part in enumerate(levels(label))}
    return index | {" ".join(map(str, levels(name))): cell for name, cell in cells}


def _from_split(top: dict[str, Any]) -> list[Any]:
    """The rows of pandas' orient="split": {"columns": ..., "index": ..., "data": ...}."""
    names, rows, index = top.get("columns"), top.get("data"), top.get("index")
    if not isinstance(rows, list):
        return []
    if top.keys() == {"name", "index", "data"}:
        names, rows = [top["name"] or "value"], [[cell] for cell in rows]
    if not isinstance(names, list):
        return []
    if not all(isinstance(row, list) and len(row) == len(names) for row in rows):
        return []
    if not isinstance(index, list) or len(index) != len(rows):
        index = [[]] * len(rows)
    return [
        _indexed(label, zip(names, row, strict=True), top.get("index_names"))
        for label, row in zip(index, rows, strict=True)
    ]


def _from_schema(top: dict[str, Any]) -> list[Any]:
    """The rows of pandas' orient="table", which calls an unnamed index `index` or `level_0`."""
    match top:
        case {"schema": {"pandas_version": _, "primaryKey": list(keys)}, "data": rows}:
            made = {k: placeholder(n) for n, k in enumerate(keys) if k in ("index", f"level_{n}")}
            if is_table(rows):
                return [{made.get(key, key): cell for key, cell in row.items()} for row in rows]
    return []


def _from_columns(top: dict[str, Any], named: bool, options: FileOptions) -> list[Any]:
    """The rows of an object with an array for each column, or of pandas' orient="columns"."""
    columns = list(top.values())
    if not all(isinstance(column, dict) for column in columns):
        of_texts = all(isinstance(c, str) for v in columns if isinstance(v, list) for c in v)
        return from_arrays(top) if named or not of_texts else []
    labels = dict.fromkeys(label for column in columns for label in column)
    if not named and not _are_columns(top, labels, options):
        return []
    return [_indexed(label, ((n, c.get(label)) for n, c in top.items())) for label in labels]


def _are_columns(top: dict[str, Any], labels: Collection[str], options: FileOptions) -> bool:
    """Whether inner objects, whose keys are `labels`, are columns and not rows."""
    if is_index(top) or not expected_names(options).isdisjoint(map(folded, labels)):
        return False
    if any(isinstance(cell, list | dict) for inner in top.values() for cell in inner.values()):
        return False
    # The cells of a column are of one type, and those of a row need not be.
    types = [
        {isinstance(cell, str) for cell in inner.values() if cell is not None}
        for inner in top.values()
    ]
    return is_index(labels) or (
        max(map(len, types), default=0) < 2 and {True} in types and {False} in types
    )


def _from_ids(top: dict[str, Any], options: FileOptions) -> list[Any]:
    """The rows of an object that maps ids or index labels to rows, lists of rows or texts."""
    id, text = options.id_column or "id", options.text_column or TEXT.usual[0]
    values = list(top.values())
    indexed = isinstance(options, SeriesOptions) and is_index(top)
    if all(isinstance(value, dict) for value in values):
        alike = len(values) > 1 and len(set(map(frozenset, values))) == 1
        if not alike and _holds_tables(top, options):
            return []
        if indexed and _orders_rows(top, values[0], options):
            return [_indexed(label, row.items()) for label, row in top.items()]
        return [{id: key} | row for key, row in top.items()]
    if all(map(is_table, values)):
        return [{id: key} | row for key, rows in top.items() for row in rows]
    if len(values) == 1 and isinstance(values[0], list):
        return values[0]
    if indexed and not any(isinstance(value, str | list | dict) for value in values):
        return [_indexed(label, [("value", value)]) for label, value in top.items()]
    # A value of one word says that this is a record.
    if all(isinstance(value, str | list) and " " in str(value).strip() for value in values):
        return [{id: key, text: value} for key, value in top.items()]
    return []


def _holds_tables(top: dict[str, Any], options: FileOptions) -> bool:
    """Whether inner objects are wrappers around tables, and not documents or series themselves."""
    text_keys = {*TEXT.usual, folded(options.text_column or "text")}
    has_text = any(not text_keys.isdisjoint(map(folded, inner)) for inner in top.values())
    return not has_text and any(_table_paths(top))


def _orders_rows(labels: Collection[str], row: dict[str, Any], options: FileOptions) -> bool:
    """Whether keys that are numbers or times belong to the steps of a series, and are not ids."""
    names = set(map(folded, row))
    if options.id_column:
        return folded(options.id_column) in names
    if not names.isdisjoint((*TIME.usual, *STEP.usual)):
        return True
    return index_name(list(labels), needs_time=True) not in (None, "index") or any(
        len(levels(label)) > 1 for label in labels
    )
