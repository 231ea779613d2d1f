"""Gap codes: numbers such as -999 that a table writes where it has no value."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from math import inf

from ..cells import option_for
from ..diagnostics import ReadError, quoted, quoted_list
from ..headers import Header
from ..settings import SeriesOptions
from ..strings import Cell
from .numbers import read_number

_CODE = re.compile(
    r"-?9{2,}(\.9+)?|-?9{3,}[08]|-?(7{4,}|8{4,})(\.[78]+)?"
    r"|-(99+0+|6999|999\.25|777|888)"
    r"|-?(3276[78]|65535|214748364[78])|-?[\d.]+e\+[2-9]\d"
)
"""Runs of one digit, the limits of 16-bit and 32-bit integers, and the fill values of NetCDF."""
_SURE_CODE = re.compile(r"-.*|9{3,}\.9|.*e.*")
"""The codes that are suspected even in a column with no other values to compare with."""
_COMMON = 99
"""This code is often a real count or percentage, so it needs stronger evidence."""
_ENOUGH = 10
"""With this many other values, a column's range is taken to be known."""


class GapCodes:
    """The codes of --missing, each for all columns or for one. A number matches by its value."""

    def __init__(self, options: SeriesOptions) -> None:
        self._options = options
        self._blanked: dict[str, dict[str, None]] = defaultdict(dict)
        """For each --missing, the columns in which it has matched a cell."""
        self._blankers: dict[tuple[object, ...], Callable[[Cell], Cell]] = {}

    def blanker(self, header: Header, index: int) -> Callable[[Cell], Cell] | None:
        """A function that empties the cells that hold one of a column's codes, if it has any."""
        given = tuple(
            entry
            for entry, (column, _) in self._options.gap_codes.items()
            if column is None or header.index_of(column) == index
        )
        if not given:
            return None
        key = header.names[index], given, header.regional
        if key not in self._blankers:
            self._blankers[key] = self._blanker(*key)
        return self._blankers[key]

    def notes(self) -> list[str]:
        """Notes on the codes that matched no cell, or that matched in several columns."""
        notes = []
        for entry, (_, code) in self._options.gap_codes.items():
            columns = list(self._blanked[entry])
            if not columns:
                notes.append(f"--missing {quoted(entry)} matches no cell.")
            elif len(columns) > 1:
                notes.append(
                    f"{quoted(code)} is a gap in {quoted_list(columns)}. "
                    "If it is a value in any of them, name each of the others, "
                    f"as in {option_for('--missing', columns[0], code)}."
                )
        return notes

    def _blanker(self, name: str, given: Sequence[str], regional: bool) -> Callable[[Cell], Cell]:
        def meaning(cell: Cell, regional: bool) -> Cell:
            try:
                return read_number(cell, self._options.decimal, regional=regional)
            except ReadError:
                return cell

        codes = {entry: self._options.gap_codes[entry][1] for entry in given}
        ways = {entry: {code, meaning(code, False)} for entry, code in codes.items()}

        @lru_cache(maxsize=2048)
        def blank(cell: Cell) -> Cell:
            forms = {str(cell), meaning(cell, regional)}
            matching = [entry for entry in given if forms & ways[entry]]
            for entry in matching:
                self._blanked[entry].setdefault(name)
            return "" if matching else cell

        return blank


@dataclass
class _Range:
    """Statistics of a column's values, other than possible gap codes."""

    low: float = inf
    high: float = -inf
    count: int = 0
    fractions: bool = False
    nines: int = 0
    """How many end in 9, as prices do."""


def code_test(values: Callable[[], Iterable[float]]) -> Callable[[float], bool]:
    """A test of whether a number is a usual gap code that lies far outside its column's values.

    `values` gives the whole column, and is called only if such a number turns up.
    """

    @cache
    def others() -> _Range:
        found = _Range()
        for value in values():
            if not is_usual_code(value):
                found.low, found.high = min(found.low, value), max(found.high, value)
                found.count += 1
                found.fractions |= not value.is_integer()
                found.nines += _digits(value).rstrip("0").endswith(("9", ".95"))
        return found

    return lambda value: is_usual_code(value) and _is_far(value, others())


def is_usual_code(value: float) -> bool:
    """Whether a number is one that tables commonly use for a gap."""
    return bool(_CODE.fullmatch(_digits(value)))


def _digits(value: float) -> str:
    return f"{value:.12g}"


def _is_far(code: float, others: _Range) -> bool:
    """Whether a possible code lies far enough from the other values to be suspected."""
    if not others.count:
        return bool(_SURE_CODE.fullmatch(_digits(code)))
    spread = others.high - others.low
    if code < 0:
        return others.low >= 0 or (code < 2 * others.low and others.low - code > spread / 2)
    if others.count > 1 and 4 * others.nines >= 3 * others.count and code < 100 * others.high:
        return False
    known = others.count >= _ENOUGH
    if code == _COMMON:
        return (known or others.fractions) and code > 5 * others.high and code > spread
    return code > (2.5 if known else 5) * others.high and code - others.high > spread
