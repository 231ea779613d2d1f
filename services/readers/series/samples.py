"""A sample of a column's cells, and what they can be read as."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from ..cells import is_gap
from ..headers import PERIOD, TIME, TIME_WORDS, folded, name_words, stem, usual_names
from ..strings import Cell
from .numbers import ParsedNumber, parse_number
from .periods import Period, period_of
from .times import ParsedTime, parse_time

SAMPLED = 2_000
"""The number of distinct cells from which a column's kind and format are inferred."""

_HOUR_NAMES = usual_names("hour", "hour", "clock")
_STAMP_DIGITS = 8
_PERIOD_PROBE = 20
"""If none of this many cells is a period, the rest are not tried."""


@dataclass
class ColumnSample:
    """A column's first distinct cells, and how often each was met."""

    name: str
    counts: Counter[Cell] = field(default_factory=Counter)
    orders_rows: bool = False
    """Whether the user, or the shape of the table, has made this the column of times or steps."""
    changes: bool = False
    """Whether it is known to change over the time of a series, as a measurement does."""
    reread: Callable[[], Iterable[Cell]] | None = None
    """A function that yields every cell of the column."""

    def add(self, cells: Iterable[Cell]) -> None:
        if len(self.counts) < SAMPLED:
            self.counts.update(cells)

    def whole(self) -> Iterator[Cell]:
        """The cells of the whole column, each at least once."""
        return iter(self.reread() if self.reread and len(self.counts) >= SAMPLED else self.counts)

    @cached_property
    def cells(self) -> list[Cell]:
        """The distinct cells that are not gaps."""
        return [cell for cell in self.counts if not is_gap(cell)]

    @cached_property
    def numbers(self) -> dict[Cell, ParsedNumber]:
        return {cell: number for cell in self.cells if (number := parse_number(cell))}

    @cached_property
    def times(self) -> dict[Cell, ParsedTime]:
        bare = self.has_bare_times
        return {cell: time for cell in self.cells if (time := parse_time(cell, bare=bare))}

    @cached_property
    def has_bare_times(self) -> bool:
        """Whether its name and its digits make times of 6, 0600 or 20261231, and not steps."""
        usual = stem(self.name) in TIME.usual
        if not usual and not self.orders_rows:
            return False
        if not all(parse_time(cell, bare=True) for cell in self.numbers):
            return False
        return folded(self.name) in _HOUR_NAMES or any(
            len(cell) >= _STAMP_DIGITS or (usual and re.match(r"0\d", cell))
            for cell in map(str, self.numbers)
        )

    @cached_property
    def period(self) -> Period | None:
        """The length of the periods that it holds, if it holds any."""
        loose = not PERIOD.isdisjoint(name_words(self.name))
        if not period_of(self.cells[:_PERIOD_PROBE], loose=loose)[1]:
            return None
        period, cells = period_of(self.cells, loose=loose)
        return period if self.mostly(cells) else None

    @cached_property
    def as_times(self) -> ColumnSample:
        """The sample as it would be read if it ordered the rows, so that 20261231 is a date."""
        return replace(self, orders_rows=True) if self.numbers else self

    @property
    def says_time(self) -> bool:
        """Whether its name, or its ordering the rows, says that it holds times."""
        return self.orders_rows or not TIME_WORDS.isdisjoint(name_words(self.name))

    @property
    def has_dates(self) -> bool:
        return self.mostly(cell for cell, time in self.times.items() if time.days)

    @property
    def has_only_dates(self) -> bool:
        return self.has_dates and self.mostly(c for c, t in self.times.items() if not t.clock)

    @property
    def has_only_clocks(self) -> bool:
        return self.mostly(cell for cell, time in self.times.items() if not time.days)

    def mostly(self, cells: Iterable[Cell]) -> bool:
        """Whether these cells make up more than half of the sample, gaps aside."""
        return 2 * sum(self.counts[cell] for cell in cells) > sum(
            self.counts[c] for c in self.cells
        )
