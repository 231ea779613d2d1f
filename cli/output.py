"""Print data to stdout and messages to stderr, with control characters in users' text escaped."""

import io
import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from decimal import Decimal
from itertools import chain, islice
from typing import Any, TextIO

from rich.cells import cell_len

from ..services.output.formats import WRITERS, Rows, as_json, as_text, inert

# A table's columns are sized on this many rows, so that the rest can stream.
_ROWS_MEASURED = 500
_MAX_WIDTH = 60


def use_utf8() -> None:
    """Write UTF-8 in any locale, since another encoding may lack the letters of a text."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def say(*messages: str) -> None:
    """Print messages to stderr."""
    for message in messages:
        print(inert(message, keep="\n"), file=sys.stderr, flush=True)


def show(table: Rows, format: str) -> None:
    """Print a table to stdout, in one of the formats of `--format`."""
    with stdout() as out:
        (_write_table if format == "table" else WRITERS[format])(out, table)


def show_record(record: Mapping[str, Any], format: str) -> None:
    """Print one record. In the format `table`, each field gets its own line."""
    if format != "table":
        return show(Rows.of([record]), format)
    width = max(map(len, record))
    for name, value in record.items():
        parts = value if isinstance(value, list) and value else [value]
        for number, part in enumerate(parts):
            line(f"{'' if number else name:{width}}  {_cell(part)}".rstrip())
    return None


def line(*texts: str) -> None:
    """Print lines to stdout."""
    with stdout() as out:
        out.writelines(inert(text, keep="\n") + "\n" for text in texts)


@contextmanager
def stdout() -> Iterator[TextIO]:
    """Yield stdout. If its reader closes the pipe, as `head` does, the program exits quietly."""
    try:
        yield sys.stdout
        sys.stdout.flush()
    except BrokenPipeError:
        # Python would otherwise report the broken pipe again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise SystemExit(0) from None


def _write_table(out: TextIO, table: Rows) -> None:
    rows = iter(table.rows)
    head = list(islice(rows, _ROWS_MEASURED))
    columns = [[name, *(row[n] for row in head)] for n, name in enumerate(table.columns)]
    widths = [
        min(max(cell_len(_cell(value)) for value in column), _MAX_WIDTH) for column in columns
    ]
    numeric = [any(type(value) in (int, float, Decimal) for value in column) for column in columns]

    def lines(body: Iterable[Sequence[Any]]) -> Iterator[str]:
        for row in body:
            cells = []
            for value, width, right in zip(row, widths, numeric, strict=True):
                text = _cell(value)
                padding = " " * (width - cell_len(text))
                cells.append(padding + text if right else text + padding)
            yield "  ".join(cells).rstrip() + "\n"

    out.writelines(lines(chain([table.columns, ["-" * width for width in widths]], head, rows)))


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.3f}" if value == 0 or abs(value) >= 0.001 else f"{value:.2g}"
    if isinstance(value, Decimal):
        # The digits that round() asked for, but not the sixteen of an average.
        return f"{value:f}" if len(value.as_tuple().digits) < 10 else _cell(float(value))
    if isinstance(value, datetime):
        return f"{value.astimezone() if value.tzinfo else value:%Y-%m-%d %H:%M:%S}"
    if isinstance(value, dict | list):
        return as_json(value)
    return inert(as_text(value))
