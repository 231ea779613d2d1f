"""The names of a table's columns, and which of them holds what."""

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
    """A name as it is matched: `Doc ID`, `doc_id` and `docId` are one."""
    return re.sub(r"[\s_\ufeff\u200b]+", "", unicodedata.normalize("NFC", name).casefold())


def name_words(name: str) -> list[str]:
    """A name's words in lower case, without what it has in brackets: `windDir (°)` has two."""
    spaced = re.sub(r"[(\[].*?[)\]]|(?<=[a-z])(?=[A-Z])", " ", name)
    return re.findall(r"[^\W\d_]+", spaced.lower())


def stem(name: str) -> str:
    """A name's words alone: `Date/Time (LST)` is `datetime`."""
    return "".join(name_words(name))


def number_duplicates(names: Sequence[str]) -> tuple[str, ...]:
    """With a number after each name that matches another: `kind#1` and `kind#2`."""
    counts, seen = Counter(map(folded, names)), Counter[str]()
    numbered = []
    for name in names:
        seen[folded(name)] += 1
        numbered.append(f"{name}#{seen[folded(name)]}" if counts[folded(name)] > 1 else name)
    return tuple(numbered)


def numbered_name(name: str, names: Iterable[str]) -> str:
    """The numbered name of the one duplicate column that is spelled `name`, or else `name`."""
    twins = [other for other in names if re.fullmatch(rf"{re.escape(name)}#\d+", other)]
    return twins[0] if len(twins) == 1 else name


class ColumnRole(NamedTuple):
    """What a column can be for. Its first usual name wins; the others must be alone."""

    flag: str
    usual: tuple[str, ...]


def usual_names(english: str, *purposes: str) -> tuple[str, ...]:
    """English names for a column, and those that other languages have for the `purposes`."""
    others = (own.headers.get(one, "") for own in LANGUAGES.values() for one in purposes)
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
"""Beside the data, a `forecast` or a `reference` may well be data itself."""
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
    file: str
    names: tuple[str, ...]
    """Those that match each other are numbered, by `number_duplicates`."""
    unit: str = "line"
    """What the rows are numbered by, in messages. Empty if the file is one row."""
    regional: bool = False
    """Saved in a way that regional settings shape, so that 1.234 may be over a thousand."""

    def __post_init__(self) -> None:
        if len(self.names) > COLUMNS:
            raise ReadError(f"has more than {COLUMNS:,} columns")
        while len(set(map(folded, self.names))) < len(self.names):
            object.__setattr__(self, "names", number_duplicates(self.names))

    @cached_property
    def _indices(self) -> dict[str, int]:
        return {folded(name): index for index, name in enumerate(self.names)}

    def index_of(self, name: str) -> int | None:
        return self._indices.get(folded(numbered_name(name, self.names)))

    def find(
        self, role: ColumnRole, given: str | None, taken: Collection[int | None] = ()
    ) -> int | None:
        """The column that the user named, else the one with a usual name, if there is one."""
        if given and (index := self.index_of(given)) is not None:
            return index
        for name in [folded(given)] if given else role.usual:
            twins = [other for other in self.names if folded(other) in (f"{name}#1", f"{name}#2")]
            if len(twins) > 1:
                raise ReadError(
                    f"has two columns named {quoted(name)}; "
                    f"choose {quoted(twins[0])} or {quoted(twins[1])} with {role.flag}"
                )
        if given:
            return None
        found = [name for name in role.usual if self._indices.get(name) not in (None, *taken)]
        if len(found) > 1 and found[0] != role.usual[0]:
            names = quoted_list(self.names[self._indices[name]] for name in found)
            raise ReadError(f"has the columns {names}; choose one with {role.flag}")
        return self._indices[found[0]] if found else None

    def need(self, role: ColumnRole, given: str | None, taken: Collection[int | None] = ()) -> int:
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
        """A column that must be there only if the user named it. A .txt file has none."""
        return self.need(role, given) if given and self.unit else self.find(role, given, taken)

    def origin(self, number: int) -> str:
        return f"{self.file}, {self.unit} {number}" if self.unit else self.file


class Row(NamedTuple):
    header: Header
    number: int
    cells: Sequence[Any]

    @property
    def origin(self) -> str:
        return self.header.origin(self.number)

    def at(self, index: int | None) -> Any:
        return None if index is None else self.cells[index]
