"""Rows from a file of any table format, with the readers of plain text and JSON."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, groupby, islice
from typing import Any

from ..diagnostics import Diagnostics, ReadError, quoted
from ..files import File
from ..headers import Header, Row, expected_names, folded, number_duplicates
from ..limits import DOCUMENT_CHARACTERS, JSON_CHARACTERS
from ..settings import FileOptions
from ..strings import content_id, normalise_text
from .delimited import delimited_rows
from .header_line import HEAD
from .index import with_index_named
from .json_shapes import is_table, rows_at, rows_of
from .parquet import parquet_rows
from .partitions import with_partitions
from .sheets import sheet_rows

_VALUE_START = re.compile(r"\S")
_ARRAY_START = re.compile(r"\s*\[")
_ARRAY_END = re.compile(r"\]\s*")
_OPENING = re.compile(r"\s*(\[.*|\{|\{.*\[)")
_COMMA = re.compile(r"\s*,")


def read_rows(file: File, options: FileOptions, diagnostics: Diagnostics) -> Iterator[Row]:
    """The rows of a file. A bad row or an unreadable file is recorded in `diagnostics`."""
    with diagnostics.catch_fatal(str(file)):
        rows = _READERS[file.format](file, options, diagnostics)
        yield from with_partitions(with_index_named(rows, options, diagnostics), file)


def with_layouts[Layout](
    rows: Iterable[Row], lay_out: Callable[[Header], Layout], diagnostics: Diagnostics
) -> Iterator[tuple[Row, Layout]]:
    """Each row with the result of `lay_out` on its header. An error there ends the rows."""
    for _, alike in groupby(rows, lambda row: row.header.names):
        first = next(alike)
        try:
            layout = lay_out(first.header)
        except ReadError as error:
            diagnostics.fault(first.header.file, error)
            return
        for row in chain([first], alike):
            yield row, layout


def _text_rows(file: File, options: FileOptions, diagnostics: Diagnostics) -> Iterator[Row]:
    text = file.read(DOCUMENT_CHARACTERS, "split it, as a .txt file is one text")
    header = Header(str(file), (options.id_column or "id", options.text_column or "text"), "")
    yield Row(header, 1, (file.name or content_id(normalise_text(text)), text))


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    made = dict(pairs)
    if len(made) < len(pairs):
        seen: set[str] = set()
        for key, _ in pairs:
            if key in seen:
                raise ReadError(f"an object has the key {quoted(key)} twice")
            seen.add(key)
    return made


_DECODER = json.JSONDecoder(object_pairs_hook=_object, strict=False)


def _not_json(error: Exception) -> str:
    if isinstance(error, ReadError):
        return str(error)
    if isinstance(error, json.JSONDecodeError):
        return f"is not JSON: {error.msg.lower().removesuffix(' at')} at column {error.colno}"
    return "is nested too deeply, or holds too long a number"


def _json_lines_rows(file: File, options: FileOptions, diagnostics: Diagnostics) -> Iterator[Row]:
    def values() -> Iterator[tuple[int, Any]]:
        hint = "" if file.name else "; name another format with --input-format"
        filled = ((n, line.rstrip()) for n, line in enumerate(file.lines(), 1) if line.strip())
        for count, (number, line) in enumerate(filled):
            try:
                value = _DECODER.decode(line)
            except (ValueError, RecursionError) as error:
                if not count and _OPENING.fullmatch(line):
                    advice = "name it .json" if file.name else "pass --input-format json"
                    raise ReadError(
                        f"opens one JSON array or object of many lines, not JSON Lines; {advice}",
                        number,
                    ) from None
                diagnostics.fault(f"{file}, line {number}", _not_json(error) + hint)
                continue
            yield from ((number, row) for row in (value if is_table(value) else [value]))

    return _object_rows(file, "line", values(), options, diagnostics)


def _json_rows(file: File, options: FileOptions, diagnostics: Diagnostics) -> Iterator[Row]:
    text = file.read(JSON_CHARACTERS, "save it as JSON Lines (.jsonl), which has no such limit")
    # With no line breaks, a line number would not find the row.
    array = _ARRAY_START.match(text)
    if array and text.count("\n") > 1:
        return _object_rows(file, "line", _values(text), options, diagnostics)
    values: Iterator[Any] = (value for _, value in _values(text))
    if not array and not options.json_path:
        whole = list(islice(values, 2))
        values = chain(whole, values) if len(whole) != 1 else iter(rows_of(whole[0], options))
    return _object_rows(file, "item", enumerate(values, 1), options, diagnostics)


def _values(text: str) -> Iterator[tuple[int, Any]]:
    """The items of an array, one at a time and with their lines; or else the values in a row.

    Spark and Hugging Face give the suffix .json to files of one object a line.
    """
    opening = _ARRAY_START.match(text)
    end = counted_to = opening.end() if opening else 0
    line = 1 + text.count("\n", 0, end)
    while start := _VALUE_START.search(text, end):
        line += text.count("\n", counted_to, start.start())
        counted_to = start.start()
        if opening and _ARRAY_END.fullmatch(text, counted_to):
            return
        try:
            value, end = _DECODER.raw_decode(text, counted_to)
        except (ValueError, RecursionError) as error:
            raise ReadError(_not_json(error), getattr(error, "lineno", line)) from None
        if opening and (comma := _COMMA.match(text, end)):
            end = comma.end()
        yield line, value
    if opening:
        raise ReadError("is not JSON: the array does not end", line)


def _object_rows(
    file: File,
    unit: str,
    values: Iterable[tuple[int, Any]],
    options: FileOptions,
    diagnostics: Diagnostics,
) -> Iterator[Row]:
    """Rows from JSON objects, with a column for every key seen so far."""
    names: dict[str, str] = {}

    def objects() -> Iterator[tuple[int, dict[str, Any]]]:
        for number, value in _as_objects(values, options):
            try:
                if isinstance(value, list):
                    raise ReadError(
                        f"holds {quoted(json.dumps(value))} with no names for its values; save "
                        "the rows as objects, or put an array of as many names first"
                    )
                if not isinstance(value, dict):
                    raise ReadError(f"holds {quoted(json.dumps(value))} where an object belongs")
                cells = dict(zip(map(folded, value), value.values(), strict=True))
                if len(cells) < len(value) or not cells.keys() <= names.keys():
                    keys = Header(str(file), tuple(map(normalise_text, value))).names
                    cells = dict(zip(map(folded, keys), value.values(), strict=True))
                    for name in keys:
                        names.setdefault(folded(name), name)
            except ReadError as error:
                diagnostics.fault(f"{file}, {unit} {number}", error)
                continue
            if cells:
                yield number, cells

    rest = objects()
    header = Header(str(file), ())
    for number, cells in chain(list(islice(rest, HEAD)), rest):
        if len(header.names) < len(names):
            header = Header(str(file), tuple(names.values()), unit)
        yield Row(header, number, tuple(map(cells.get, names)))


def _as_objects(
    values: Iterable[tuple[int, Any]], options: FileOptions
) -> Iterator[tuple[int, Any]]:
    """Texts, and arrays below an array of names, as objects. Other values are left as they are."""
    if path := options.json_path:
        values = ((n, row) for n, value in values for row in rows_at(value, path, options))
    expected = expected_names(options)
    names: list[str] = []
    for count, (number, value) in enumerate(values):
        cells = value if isinstance(value, list) else None
        are_texts = cells is not None and all(isinstance(cell, str | dict) for cell in cells)
        if names and cells is not None:
            yield (
                number,
                dict(zip(names, cells, strict=True)) if len(cells) == len(names) else cells,
            )
        elif not count and are_texts and not expected.isdisjoint(folded(str(c)) for c in value):
            names = list(number_duplicates(list(map(str, value))))
        elif are_texts or isinstance(value, str):
            yield number, {options.text_column or "text": value}
        else:
            yield number, value


_READERS: dict[str, Callable[[File, FileOptions, Diagnostics], Iterator[Row]]] = {
    "txt": _text_rows,
    "json": _json_rows,
    "jsonl": _json_lines_rows,
    "csv": delimited_rows,
    "tsv": delimited_rows,
    "xlsx": sheet_rows,
    "parquet": parquet_rows,
}

ROW_FORMATS = frozenset(_READERS)
