"""What an import has to tell the user: faults, which stop it, and notes, which do not."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from ..errors import InputError

SHOWN = 20
KEPT = 1_000


class ReadError(ValueError):
    """The cause of a fault, raised by code that does not know the file."""

    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause)
        self.line = line

    def within(self, origin: str) -> str:
        return f"{origin}, line {self.line}" if self.line else origin


class AmbiguityError(ReadError):
    """A value of the right kind, whose message names the option that settles it."""


class EmptyInput(InputError):
    """The input had no fault, and no item either."""


class InputFault(NamedTuple):
    origin: str
    """File and line."""
    cause: str

    def __str__(self) -> str:
        return f"{self.origin}: {self.cause}"


@dataclass
class Diagnostics:
    notes: list[str] = field(default_factory=list)
    faults: list[InputFault] = field(default_factory=list)
    """The first `KEPT` of them."""
    fault_count: int = 0
    ragged: list[frozenset[str]] = field(default_factory=list)
    """The cells of the first `KEPT` rows that had too many or too few. One may be an id."""
    lacks_table: bool = False
    """Whether a file or a sheet had no table at all, as opposed to a header with no rows."""

    def fault(self, origin: str, cause: object, *, ends_file: bool = False) -> None:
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
        """Record what is unreadable inside the block, and go on after it."""
        try:
            yield
        except ReadError as error:
            self.fault(error.within(origin), error)

    @contextmanager
    def catch_fatal(self, file: str) -> Iterator[None]:
        """Like `at`, for a fault that ends the reading of a file."""
        try:
            yield
        except ReadError as error:
            self.fault(error.within(file), error, ends_file=True)

    def raise_for_faults(self, *, skip_bad: bool, taken: int) -> None:
        """Refuse the import if it had faults, unless they may be skipped and something is left."""
        faults = counted(self.fault_count, "fault")
        if self.fault_count and not (skip_bad and taken):
            way_out = "" if skip_bad else "\nMend the input, or pass --skip-bad to take the rest."
            raise InputError(f"The input has {faults}:\n{self.listed(SHOWN)}{way_out}")
        if not taken:
            raise EmptyInput(" ".join(["The input holds nothing to add.", *self.notes]))
        if self.fault_count:
            self.notes.append(f"Left out, for {faults}:\n{self.listed(KEPT)}")

    def listed(self, most: int) -> str:
        lines = [f"  {fault}" for fault in self.faults[:most]]
        if self.fault_count > len(lines):
            lines.append(f"  and {self.fault_count - len(lines):,} more")
        return "\n".join(lines)


@dataclass
class Tally:
    """How often something happened, with the first few cases."""

    count: int = 0
    first: list[str] = field(default_factory=list)

    def add(self, case: str, times: int = 1) -> None:
        self.count += times
        if len(self.first) <= 3:
            self.first.append(case)

    def __str__(self) -> str:
        return quoted_list(self.first, 3)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 or noun.endswith('s') else 's'}"


def quoted(value: object) -> str:
    """A user's value for a message: short, and with control characters spelled out."""
    text = str(value)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def quoted_list(values: Iterable[object], most: int = 20) -> str:
    shown = [quoted(value) for value in islice(values, most + 1)]
    return ", ".join(shown[:most]) + (" and more" if len(shown) > most else "")
