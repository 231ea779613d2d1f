"""Rows as CSV, JSON and JSON Lines. They stream, and users' text stays text."""

import csv
import json
import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date, time
from decimal import Decimal
from typing import Any, NamedTuple, TextIO

# What a terminal would obey: control characters, and marks that turn the direction of text.
_OBEYED = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")

# What a spreadsheet would take for a formula (CSV injection). A number such as -1,5 is not one.
_FORMULA = re.compile(r"(?!-[0-9.,]+\Z)\s*[=+\-@＝＋－＠]")


class Rows(NamedTuple):
    columns: Sequence[str]
    rows: Iterable[Sequence[Any]]

    @classmethod
    def of(cls, records: Sequence[Mapping[str, Any]], columns: Sequence[str] = ()) -> Rows:
        columns = columns or list(records[0])
        return cls(columns, [[record[name] for name in columns] for record in records])


def inert(text: str, keep: str = "") -> str:
    """With each character that a terminal would obey spelled out, as in JSON."""
    return _OBEYED.sub(lambda m: m[0] if m[0] in keep else _spelled(m[0]), text)


def as_json(value: Any) -> str:
    return inert(json.dumps(_plain(value), ensure_ascii=False))


def as_text(value: Any) -> str:
    value = _plain(value)
    return "" if value is None else value if isinstance(value, str) else as_json(value)


def write_csv(out: TextIO, table: Rows) -> None:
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


def _spelled(character: str) -> str:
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
