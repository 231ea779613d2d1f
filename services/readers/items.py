"""The items of a collection: the documents of a corpus, and the series of a dataset."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from ..parsing.parse import Block

Kind = Literal["time", "step", "number", "category", "list", "direction"]
Compass = Literal["en", "hr", "degrees"]

Value = float | str | None
"""A cell, by its column's kind. None is a gap.

time       ISO 8601 on the local clock, with its offset if known; "HH:MM" where there is no date
step       a float
number     a finite float
category   the text, trimmed
list       the same; `members` splits it
direction  degrees clockwise from north, in [0, 360), or `VARIABLE`
"""

VARIABLE = "VRB"

_BETWEEN_MEMBERS = re.compile(r"[;|]|,(?!\d)|(?<!\d),")


def members(cell: str) -> tuple[str, ...]:
    """The members of a list cell, each once: "PC, Xbox", "PC; Xbox" or "PC|Xbox"."""
    return tuple(dict.fromkeys(filter(None, map(str.strip, _BETWEEN_MEMBERS.split(cell)))))


@dataclass(frozen=True, slots=True)
class Document:
    """A text with its id and metadata."""

    id: str
    text: str
    group: str | None = None
    rating: float | None = None
    fields: Mapping[str, Any] = field(default_factory=dict)
    annotation: str | None = None
    """The document's CoNLL-U, if it came parsed; `text` then has a sentence on each line."""
    blocks: tuple[Block, ...] = ()
    """The blocks that its markup gives. Plain text has none until it is parsed."""
    origin: str = field(default="", compare=False)
    """The file and line, for messages."""


@dataclass(frozen=True, slots=True)
class Column:
    """A column of a dataset, with its kind."""

    name: str
    kind: Kind
    attribute: bool = False
    """Whether it is constant within every series, as a site is. Records have no attributes."""
    compass: Compass | None = None
    """How the data spells its directions. Texts may spell them another way."""


@dataclass(frozen=True, slots=True)
class Series:
    """The rows that share an id, with any texts written about them."""

    id: str
    columns: tuple[Column, ...]
    rows: tuple[tuple[Value, ...], ...]
    """The rows in order of time, each with a value for every column."""
    texts: tuple[str, ...] = ()
    ratings: tuple[float | None, ...] = ()
    """A rating for each text, or empty if none is rated."""
    cells: tuple[tuple[str, ...], ...] = field(default=(), compare=False)
    """`rows` as written, so that they can be read again with a model's column types."""
    origin: str = field(default="", compare=False)
    """The file and line, for messages."""
