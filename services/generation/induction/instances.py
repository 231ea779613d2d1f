"""Instances: the writers' clauses, with slots in place of their values."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from ..alignment.clauses import Alignment, Clause
from ..lexicon import Phrase
from ..rulebook import Slot

EDGE = "|"
MARGIN = 2
"""The symbols that pad a clause on each side."""


class Role(IntEnum):
    """What an item does in its clause."""

    WORD = 0
    """An ordinary word, which may be cut along with its neighbours."""
    INDICATIVE = 1
    """A word that indicates a value that its clause states, as "not" does. It is never cut."""
    STATEMENT = 2
    """A slot, or a word that states a fact."""
    FAULT = 3
    """A value or a statement that is false, or that no slot could give."""


class Item(NamedTuple):
    """A word or a slot."""

    symbol: str
    text: str
    """With the space before it."""
    role: Role
    slot: Slot | None = None
    is_time: bool = False
    """Whether it is a slot for the time of a row."""
    is_label: bool = False
    """Whether it spells out a value that the series has in a category, such as a name."""


@dataclass(eq=False)
class Instance:
    """A clause of a training text, as a candidate template."""

    alignment: Alignment
    clause: Clause
    items: list[Item]
    keys: frozenset[str]
    """The keys that it states."""
    depth: int
    """How many clauses came before it, in its sentence or else in its text, up to two."""

    @cached_property
    def symbols(self) -> Phrase:
        """The symbol of each item."""
        return tuple(item.symbol for item in self.items)

    @cached_property
    def padded(self) -> Phrase:
        """The symbols between edge marks. The left one also encodes `opens` and `depth`."""
        return (EDGE, f"{EDGE}{self.clause.opens}{self.depth}", *self.symbols, EDGE, EDGE)

    def around(self, start: int, end: int) -> tuple[Phrase, Phrase]:
        """The two symbols before some items, and the two after them."""
        return self.padded[start : start + MARGIN], self.padded[end + MARGIN : end + 2 * MARGIN]
