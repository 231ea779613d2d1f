"""Column names: how they are matched, and which names are usual for each purpose."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from ..languages import LANGUAGES
from .diagnostics import ReadError, quoted, quoted_list
from .limits import COLUMNS
from .settings import FileOptions


@lru_cache(maxsize=4 * COLUMNS)
def folded(name: str) -> str:
    """A name normalised for matching, so that `Doc ID`, `doc_id` and `docId` are equal."""
    return re.sub(r"[\s_\ufeff\u200b]+", "", unicodedata.normalize("NFC", name).casefold())


def name_words(name: str) -> list[str]:
    """A name's words in lower case, without what it has in brackets: `windDir (°)` has two."""
    spaced = re.sub(r"[(\[].*?[)\]]|(?<=[a-z])(?=[A-Z])", " ", name)
    return re.findall(r"[^\W\d_]+", spaced.lower())


def stem(name: str) -> str:
    """A name's words joined, without brackets or punctuation: `Date/Time (LST)` is `datetime`."""
    return "".join(name_words(name))


def number_duplicates(names: Sequence[str]) -> tuple[str, ...]:
    """The names, with a number after each that matches another: `kind#1` and `kind#2`."""
    counts, seen = Counter(map(folded, names)), Counter[str]()
    numbered = []
    for name in names:
        seen[folded(name)] += 1
        numbered.append(f"{name}#{seen[folded(name)]}" if counts[folded(name)] > 1 else name)
    return tuple(numbered)


def numbered_name(name: str, names: Iterable[str]) -> str:
    """The numbered name of the one duplicate column that is spelled `name`, or else `name`."""
    duplicates = [other for other in names if re.fullmatch(rf"{re.escape(name)}#\d+", other)]
    return duplicates[0] if len(duplicates) == 1 else name


class ColumnRole(NamedTuple):
    """A purpose of a column, with the option that assigns it and the names that imply it.

    The first usual name takes precedence. Any other counts only if it is the only one present.
    """

    flag: str
    usual: tuple[str, ...]


def usual_names(english: str, *purposes: str) -> tuple[str, ...]:
    """English names for a column, and those that other languages have for the `purposes`."""
    others = (
        language.headers.get(purpose, "") for language in LANGUAGES.values() for purpose in purposes
    )
    return tuple(" ".join([english, *others]).split())


def _role(option_for: str, english: str, *purposes: str) -> ColumnRole:
    return ColumnRole(option_for, usual_names(english, *purposes))


DOCUMENT_ID = _role("--id", "id docid doc-id documentid textid articleid uid uuid")
SERIES_ID = _role("--id", "id seriesid series-id series recordid forecastid uid uuid")
TEXT = _role(
    "--text",
    "text texts candidates body content document article summary output forecast description "
    "ref reference references",
    "text",
    "content",
)
INLINE_TEXT = _role("--text", "text texts", "text")
"""Texts among the data. Fewer names count, since a `forecast` or `reference` may be data."""
GROUP = _role("--group", "group groupid group-id", "group")
RATING = _role("--rating", "rating ratings", "rating")
TIME = _role("--time", "time datetime timestamp validtime valid date hour", "time")
STEP = _role("--time", "step lead leadtime", "step")
ISSUED = _role("--issued", "")

TIME_WORDS = frozenset({*TIME.usual, "ts", "dt", "epoch", "unix", "utc"})
"""The words in a longer name, such as `obs_time`, that say that its column holds times."""
CALENDAR = {
    unit: usual_names(english, unit)
    for unit, english in {
        "year": "year yr yy yyyy y",
        "quarter": "quarter qtr",
        "month": "month mon mo mm m",
        "week": "week wk",
        "day of year": "dayofyear doy yday",
        "day": "day dy dd da d",
        "hour": "hour hr hh",
        "minute": "minute mm mn mi",
        "second": "second sec ss",
    }.items()
}
"""The names of the columns that hold one unit of a time."""
PERIOD = frozenset(
    usual_names(
        "year yr yyyy fy season quarter month yearmonth yyyymm period",
        "year",
        "quarter",
        "month",
        "period",
    )
)
"""The words in a name that make a period of 2026, 202603 or Mar-26."""


def expected_names(options: FileOptions) -> frozenset[str]:
    """Names by which a header can be told from a title above it."""
    roles = (DOCUMENT_ID, SERIES_ID, TEXT, GROUP, RATING, TIME, STEP)
    names = {name for role in roles for name in role.usual}
    for option, value in options:
        if option.endswith("_column") and value:
            names.update(map(folded, [value, *value.split(",")]))
        elif option in ("by", "columns", "types", "scale"):
            names.update(map(folded, value))
    return frozenset(names)


@dataclass(frozen=True, eq=False)
class Header:
    """The column names of a table."""

    file: str
    names: tuple[str, ...]
    """The names, with duplicates numbered by `number_duplicates`."""
    unit: str = "line"
    """What messages call a row: a line, row or item. Empty if the file is one row."""
    regional: bool = False
    """Whether regional settings shaped the file, so that 1.234 may be over a thousand."""

    def __post_init__(self) -> None:
        if len(self.names) > COLUMNS:
            raise ReadError(f"has more than {COLUMNS:,} columns")
        while len(set(map(folded, self.names))) < len(self.names):
            object.__setattr__(self, "names", number_duplicates(self.names))

    @cached_property
    def _indices(self) -> dict[str, int]:
        return {folded(name): index for index, name in enumerate(self.names)}

    def index_of(self, name: str) -> int | None:
        """The index of the column with this name, if there is one."""
        return self._indices.get(folded(numbered_name(name, self.names)))

    def find(
        self, role: ColumnRole, given: str | None, taken: Collection[int | None] = ()
    ) -> int | None:
        """The index of the column that the user named, or else of one with a usual name."""
        if given and (index := self.index_of(given)) is not None:
            return index
        for name in [folded(given)] if given else role.usual:
            duplicates = [
                other for other in self.names if folded(other) in (f"{name}#1", f"{name}#2")
            ]
            if len(duplicates) > 1:
                raise ReadError(
                    f"has two columns named {quoted(name)}; "
                    f"choose {quoted(duplicates[0])} or {quoted(duplicates[1])} with {role.flag}"
                )
        if given:
            return None
        found = [name for name in role.usual if self._indices.get(name) not in (None, *taken)]
        if len(found) > 1 and found[0] != role.usual[0]:
            names = quoted_list(self.names[self._indices[name]] for name in found)
            raise ReadError(f"has the columns {names}; choose one with {role.flag}")
        return self._indices[found[0]] if found else None

    def need(self, role: ColumnRole, given: str | None, taken: Collection[int | None] = ()) -> int:
        """Like `find`, but raises ReadError if there is no such column."""
        index = self.find(role, given, taken)
        if index is None:
            raise ReadError(
                f"has no column {quoted(given or role.usual[0])}; "
                f"name one of {quoted_list(self.names)} with {role.flag}"
            )
        return index

    def optional(
        self, role: ColumnRole, given: str | None, taken: Collection[int | None] = ()
    ) -> int | None:
        """Like `find`, but a column that the user named must exist, except in a .txt file."""
        return self.need(role, given) if given and self.unit else self.find(role, given, taken)

    def origin(self, number: int) -> str:
        """The location of a row, for messages."""
        return f"{self.file}, {self.unit} {number}" if self.unit else self.file


class Row(NamedTuple):
    """A row of a table, with its header and its number in the file."""

    header: Header
    number: int
    cells: Sequence[Any]

    @property
    def origin(self) -> str:
        return self.header.origin(self.number)

    def at(self, index: int | None) -> Any:
        """The cell at an index, or None if the index is None."""
        return None if index is None else self.cells[index]
