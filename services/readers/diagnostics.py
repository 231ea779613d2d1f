"""The messages of an import: faults, which stop it, and notes, which do not."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from ..errors import InputError

SHOWN = 20
"""The most faults that an error message lists."""
KEPT = 1_000
"""The most faults that are remembered."""


class ReadError(ValueError):
    """Input that cannot be read. The caller that catches it adds the file's name."""

    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause)
        self.line = line

    def within(self, origin: str) -> str:
        """The location of the error, given that of the file or row."""
        return f"{origin}, line {self.line}" if self.line else origin


class AmbiguityError(ReadError):
    """A value that could be read in two ways. The message names the option that decides."""


class EmptyInput(InputError):
    """The input had no faults, but no items either."""


class InputFault(NamedTuple):
    """A fault in the input, with its location."""

    origin: str
    """The file and line."""
    cause: str

    def __str__(self) -> str:
        return f"{self.origin}: {self.cause}"


@dataclass
class Diagnostics:
    """Collects the faults and notes of an import."""

    notes: list[str] = field(default_factory=list)
    faults: list[InputFault] = field(default_factory=list)
    """The first `KEPT` faults."""
    fault_count: int = 0
    ragged: list[frozenset[str]] = field(default_factory=list)
    """The cells of the first `KEPT` rows of the wrong length, among which may be a series' id."""
    lacks_table: bool = False
    """Whether a file or a sheet had no table at all, as opposed to a header with no rows."""

    def fault(self, origin: str, cause: object, *, ends_file: bool = False) -> None:
        """Record a fault. `ends_file` says that the rest of its file was not read."""
        self.fault_count += 1
        if len(self.faults) < KEPT:
            rest = " (the file was read no further)" if ends_file else ""
            self.faults.append(InputFault(origin, f"{cause}{rest}"))

    def ragged_row(self, origin: str, cause: str, cells: Iterable[object]) -> None:
        self.fault(origin, cause)
        if len(self.ragged) < KEPT:
            self.ragged.append(frozenset(str(cell).strip() for cell in cells))

    @contextmanager
    def catch(self, origin: str) -> Iterator[None]:
        """Record a ReadError raised inside the block as a fault at `origin`, and continue."""
        try:
            yield
        except ReadError as error:
            self.fault(error.within(origin), error)

    @contextmanager
    def catch_fatal(self, file: str) -> Iterator[None]:
        """Like `catch`, for an error that ends the reading of a file."""
        try:
            yield
        except ReadError as error:
            self.fault(error.within(file), error, ends_file=True)

    def raise_for_faults(self, *, skip_bad: bool, taken: int) -> None:
        """Raise an InputError for faults that may not be skipped, or if no item was taken."""
        faults = counted(self.fault_count, "fault")
        if self.fault_count and not (skip_bad and taken):
            advice = "" if skip_bad else "\nMend the input, or pass --skip-bad to take the rest."
            raise InputError(f"The input has {faults}:\n{self.listed(SHOWN)}{advice}")
        if not taken:
            raise EmptyInput(" ".join(["The input holds nothing to add.", *self.notes]))
        if self.fault_count:
            self.notes.append(f"Left out, for {faults}:\n{self.listed(KEPT)}")

    def listed(self, most: int) -> str:
        """The first faults, one on each line."""
        lines = [f"  {fault}" for fault in self.faults[:most]]
        if self.fault_count > len(lines):
            lines.append(f"  and {self.fault_count - len(lines):,} more")
        return "\n".join(lines)


@dataclass
class Tally:
    """A count of cases, with the first few as examples."""

    count: int = 0
    first: list[str] = field(default_factory=list)

    def add(self, case: str, times: int = 1) -> None:
        self.count += times
        if len(self.first) <= 3:
            self.first.append(case)

    def __str__(self) -> str:
        return quoted_list(self.first, 3)


def counted(count: int, noun: str) -> str:
    """A count with its noun, as in "1 row" and "1,200 rows"."""
    return f"{count:,} {noun}{'' if count == 1 or noun.endswith('s') else 's'}"


def quoted(value: object) -> str:
    """A user's value for a message: short, and with control characters spelled out."""
    text = str(value)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def quoted_list(values: Iterable[object], most: int = 20) -> str:
    """The first `most` values, quoted and separated by commas."""
    shown = [quoted(value) for value in islice(values, most + 1)]
    return ", ".join(shown[:most]) + (" and more" if len(shown) > most else "")
