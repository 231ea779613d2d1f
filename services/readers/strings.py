"""Conversion of raw values to text, ids and JSON that the database can store."""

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
"""Trimmed text, or a float that its file stored as a number, to which no locale applies."""

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_NOISE = re.compile(r"\x1b\[[\d;]*m|[\xad\u200b\ufeff]")
"""Terminal colours, soft hyphens and zero-width spaces, which are invisible but split words."""
_STRING = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\"""")
_STRINGS = re.compile(rf"\[\s*+(?:(?:{_STRING.pattern})[\s,]*+)*+\]")


def normalise_text(text: str) -> str:
    """The text in NFC and trimmed, with plain spaces, and with line feeds as its line ends."""
    if not text.replace("\n", "").isprintable():
        if found := _UNSTORABLE.search(text):
            raise ReadError(f"holds {found[0]!a}, which is no character of any text")
        text = _NOISE.sub("", text).replace("\xa0", " ").replace("\r\n", "\n").replace("\r", "\n")
    if "\n" in text:
        text = "\n".join([line.rstrip(" ") for line in text.split("\n")])
    return unicodedata.normalize("NFC", text).strip()


def as_cell(value: Any) -> Cell:
    """A single value of any type as a cell. None and NaN become the empty string."""
    if isinstance(value, str):
        return normalise_text(value)
    # Most cells of a workbook or a JSON file are such numbers, and the tests below are slow.
    if type(value) in (int, float) and abs(value) < 2**53:
        return str(int(value)) if value.is_integer() else value
    if isinstance(value, list | tuple | dict):
        raise ReadError(f"holds {quoted(value)} where a single value belongs")
    # Only NaN and NaT differ from themselves.
    if value is None or (isinstance(value, Real | Decimal | date) and value != value):
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, Integral):
        return str(value)
    if isinstance(value, Real | Decimal):
        # Going through its digits keeps a 32-bit 0.1 from becoming 0.10000000149.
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
    """A value as normalised text. Raises ReadError if it is too long for a document."""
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
    """A value as JSON data with normalised strings. NaN and infinity become None."""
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
    """An id made from content alone, since a file's name and a row's position may change."""
    digest = hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
    # The letter keeps a spreadsheet from taking it for a number.
    return f"x{digest[:16]}"
