"""Whatever a file holds, made into the text, ids and JSON that the database can keep."""

import ast
import hashlib
import json
import math
import re
import unicodedata
from contextlib import suppress
from datetime import date, time, timedelta
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

from .diagnostics import ReadError, quoted
from .limits import DOCUMENT_CHARACTERS, ID_CHARACTERS

Cell = str | float
"""Trimmed text, or a fraction that its file stored as a number, so that no locale applies."""

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_NOISE = re.compile(r"\x1b\[[\d;]*m|[\xad\u200b\ufeff]")
"""Terminal colours, soft hyphens and spaces of no width: unseen, but they break words."""
_STRING = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\"""")
_STRINGS = re.compile(rf"\[\s*+(?:(?:{_STRING.pattern})[\s,]*+)*+\]")


def normalise_text(text: str) -> str:
    """Composed and trimmed, with plain spaces, and line feeds for line ends."""
    if not text.replace("\n", "").isprintable():
        if found := _UNSTORABLE.search(text):
            raise ReadError(f"holds {found[0]!a}, which is no character of any text")
        text = _NOISE.sub("", text).replace("\xa0", " ").replace("\r\n", "\n").replace("\r", "\n")
    if "\n" in text:
        text = "\n".join([line.rstrip(" ") for line in text.split("\n")])
    return unicodedata.normalize("NFC", text).strip()


def as_cell(value: Any) -> Cell:
    if isinstance(value, str):
        return normalise_text(value)
    if isinstance(value, list | tuple | dict):
        raise ReadError(f"holds {quoted(value)} where a single value belongs")
    # Only NaN and its kin differ from themselves.
    if value is None or (isinstance(value, Real | Decimal | date) and value != value):
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, Integral):
        return str(value)
    if isinstance(value, Real | Decimal):
        # By way of its digits, or a 32-bit 0.1 becomes 0.10000000149.
        decimal = Decimal(str(value))
        return str(int(decimal)) if float(decimal).is_integer() else float(decimal)
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, timedelta):
        return as_cell(value / timedelta(hours=1))
    if isinstance(value, bytes):
        return normalise_text(value.decode(errors="surrogateescape"))
    return normalise_text(str(value))


def as_id(value: Any) -> str:
    """An id or a group as written, so 007 stays 007. Empty if there is none."""
    text = str(as_cell(value))
    if len(text) > ID_CHARACTERS:
        raise ReadError(f"the id {quoted(text)} is longer than {ID_CHARACTERS} characters")
    return text


def as_text(value: Any) -> str:
    if isinstance(value, str) and len(value) > DOCUMENT_CHARACTERS:
        raise ReadError(f"the text is longer than {DOCUMENT_CHARACTERS:,} characters; split it")
    return str(as_cell(value))


def as_list(value: Any) -> list[Any] | None:
    """The texts of a cell that holds several. In a CSV file they are written as JSON or Python."""
    if isinstance(value, list):
        return value
    if not isinstance(value, str) or not (text := value.strip()).startswith("["):
        return None
    with suppress(ValueError, RecursionError):
        if all(isinstance(item, str | dict) for item in json.loads(text)):
            return list(json.loads(text))
    with suppress(ValueError, SyntaxError):
        # One by one, since NumPy writes no commas, and Python would join the strings.
        if _STRINGS.fullmatch(text):
            return [ast.literal_eval(literal) for literal in _STRING.findall(text)]
    return None


def as_json(value: Any) -> Any:
    if isinstance(value, dict):
        return {normalise_text(str(key)): as_json(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(inner) for inner in value]
    if isinstance(value, float | Decimal):
        if not math.isfinite(value):
            return None
        # A spreadsheet has no integers.
        return int(value) if value == int(value) and abs(float(value)) < 2**53 else float(value)
    return value if value is None or isinstance(value, int) else as_cell(value)


def content_id(*content: Any) -> str:
    """An id for what has none. It depends on no file name or position, which change."""
    digest = hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
    # The letter keeps a spreadsheet from taking it for a number.
    return f"x{digest[:16]}"
