"""The rows of a JSON value, in each of the shapes that programs give a table."""

from typing import Any, TypeGuard

from ..headers import DOCUMENT_ID, SERIES_ID, TEXT, expected_names, folded
from ..settings import FileOptions


def is_table(value: Any) -> TypeGuard[list[dict[str, Any]]]:
    return isinstance(value, list) and bool(value) and all(isinstance(row, dict) for row in value)


def rows_of(top: Any, options: FileOptions) -> list[Any]:
    if not isinstance(top, dict):
        return [top]
    keys = set(map(folded, top))
    named = not keys.isdisjoint(expected_names(options))
    tables = {folded(key): value for key, value in top.items() if is_table(value)}
    if rows := _from_split(top) or (named and _from_columns(top)):
        return rows
    own = (*DOCUMENT_ID.usual, *SERIES_ID.usual, options.id_column, options.text_column, "text")
    one_row = "candidates" in keys or any(folded(n or "") in keys - tables.keys() for n in own)
    if len(tables) == 1 and not one_row:
        # An envelope: {"count": 2, "results": [...]}.
        return tables.popitem()[1]
    return [top] if named else _from_ids(top, options) or [top]


def _from_split(top: dict[str, Any]) -> list[Any]:
    """{"columns": [...], "data": [[...], ...]}"""
    names, rows = top.get("columns"), top.get("data")
    if not isinstance(names, list) or not isinstance(rows, list):
        return []
    if not all(isinstance(row, list) and len(row) == len(names) for row in rows):
        return []
    return [dict(zip(map(str, names), row, strict=True)) for row in rows]


def _from_columns(top: dict[str, Any]) -> list[Any]:
    """{"id": [...], "text": [...]}, or with an object for each column, as pandas writes it."""
    columns = list(top.values())
    if all(isinstance(column, dict) for column in columns):
        labels = dict.fromkeys(label for column in columns for label in column)
        return [{name: column.get(label) for name, column in top.items()} for label in labels]
    if "candidates" in map(folded, top) or any(map(is_table, columns)):
        return []
    if all(isinstance(column, list) for column in columns) and len(set(map(len, columns))) == 1:
        return [dict(zip(top, row, strict=True)) for row in zip(*columns, strict=True)]
    return []


def _from_ids(top: dict[str, Any], options: FileOptions) -> list[Any]:
    """An object whose keys are ids, and whose values are rows, lists of rows or texts."""
    id, text = options.id_column or "id", options.text_column or TEXT.usual[0]
    values = list(top.values())
    if all(isinstance(value, dict) for value in values):
        return [{id: key} | row for key, row in top.items()]
    if all(map(is_table, values)):
        return [{id: key} | row for key, rows in top.items() for row in rows]
    if len(values) == 1 and isinstance(values[0], list):
        return values[0]
    # A value of one word says that this is a record.
    if all(isinstance(value, str | list) and " " in str(value).strip() for value in values):
        return [{id: key, text: value} for key, value in top.items()]
    return []
