"""Stream rows as CSV, JSON or JSON Lines, with users' text escaped for terminals and
spreadsheets.
"""

import csv
import json
import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date, time
from decimal import Decimal
from typing import Any, NamedTuple, TextIO

# Characters that a terminal would act on: control codes and text direction marks.
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")

# What a spreadsheet would take for a formula (CSV injection). A number such as -1,5 is not one.
_FORMULA = re.compile(r"(?!-[0-9.,]+\Z)\s*[=+\-@＝＋－＠]")


class Rows(NamedTuple):
    """A table whose rows may be a stream, which can be read only once."""

    columns: Sequence[str]
    rows: Iterable[Sequence[Any]]

    @classmethod
    def of(cls, records: Sequence[Mapping[str, Any]], columns: Sequence[str] = ()) -> Rows:
        """A table from records. The columns default to the keys of the first."""
        columns = columns or list(records[0])
        return cls(columns, [[record[name] for name in columns] for record in records])


def inert(text: str, keep: str = "") -> str:
    """The text with control characters escaped as in JSON, apart from those in `keep`."""
    return _CONTROL.sub(lambda m: m[0] if m[0] in keep else _escaped(m[0]), text)


def as_json(value: Any) -> str:
    """A database value as JSON that is safe to print."""
    return inert(json.dumps(_plain(value), ensure_ascii=False))


def as_text(value: Any) -> str:
    """A database value as text: a string as it is, None as empty, and any other as JSON."""
    value = _plain(value)
    return "" if value is None else value if isinstance(value, str) else as_json(value)


def write_csv(out: TextIO, table: Rows) -> None:
    """Write CSV. A text that a spreadsheet would run as a formula gets a leading apostrophe."""

    def cell(value: Any) -> Any:
        if type(value) in (int, float):
            return value
        text = inert(as_text(value), keep="\n")
        return f"'{text}" if _FORMULA.match(text) else text

    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(map(cell, table.columns))
    writer.writerows(map(cell, row) for row in table.rows)


def write_jsonl(out: TextIO, table: Rows) -> None:
    out.writelines(f"{line}\n" for line in _objects(table))


def write_json(out: TextIO, table: Rows) -> None:
    out.write("[")
    out.writelines(f"{',' if n else ''}\n{line}" for n, line in enumerate(_objects(table)))
    out.write("\n]\n")


WRITERS: dict[str, Callable[[TextIO, Rows], None]] = {
    "csv": write_csv,
    "json": write_json,
    "jsonl": write_jsonl,
}


def _objects(table: Rows) -> Iterable[str]:
    # A query may give two columns one name, and an object would keep only the last.
    keys: list[str] = []
    for name in table.columns:
        while name in keys:
            name += "_"
        keys.append(name)
    return (as_json(dict(zip(keys, row, strict=True))) for row in table.rows)


def _escaped(character: str) -> str:
    return {"\n": r"\n", "\t": r"\t"}.get(character, rf"\u{ord(character):04x}")


def _plain(value: Any) -> Any:
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float | Decimal):
        if not math.isfinite(value):
            return str(value)
        return int(value) if isinstance(value, Decimal) and value == int(value) else float(value)
    if isinstance(value, dict):
        return {key: _plain(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(inner) for inner in value]
    if isinstance(value, date | time):
        return value.isoformat()
    return rf"\x{value.hex()}" if isinstance(value, bytes) else str(value)
