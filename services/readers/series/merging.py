"""A three-way merge: a stored series, what one file gave to it before, and what it gives now."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter, itemgetter
from typing import NamedTuple

from ..items import Value
from .ordering import SeriesRow, joined_in_order
from .texts import RatedText

RowsByTime = dict[tuple[Value, int], SeriesRow]
"""Rows by their time, and by which occurrence it is: a clock comes round to 06:00 again."""


@dataclass(frozen=True)
class Fragment:
    """Some or all of the rows and texts of a series."""

    rows: Sequence[SeriesRow] = ()
    texts: Sequence[RatedText] = ()
    order: int | None = None
    """The column that puts the rows in order."""

    def same_as(self, other: Fragment) -> bool:
        """Whether the two say the same, however their cells are spelled."""
        ours, theirs = (
            [(row.values, row.issued) for row in fragment.rows] for fragment in (self, other)
        )
        return ours == theirs and list(self.texts) == list(other.texts)

    def within(self, other: Fragment) -> bool:
        """Whether `other` has all of this fragment's rows and texts."""
        rows = {row.values for row in other.rows}
        return all(row.values in rows for row in self.rows) and {*self.texts} <= {*other.texts}


class OtherFile(NamedTuple):
    """What another file gave to the same series."""

    fragment: Fragment
    is_present: bool
    """Whether its file is still there."""


def merge(
    stored: Fragment, old: Fragment, new: Fragment, other_files: Sequence[OtherFile], *, keeps: bool
) -> Fragment:
    """The series with `new` in place of `old`. With `keeps`, what `new` lacks stays in it.

    Raises Unreadable if the rows cannot be put in order.
    """
    others = [file.fragment for file in other_files]
    order = new.order if new.rows else old.order
    rows, texts = stored.rows, stored.texts
    if new.texts or not keeps:
        given = [text for other in others for text in other.texts]
        texts = _replaced(stored.texts, old.texts, new.texts, given, itemgetter(0))
    if not new.rows and (keeps or not old.rows):
        return Fragment(rows, texts)
    if order is not None and all(row.values[order] is not None for row in (*rows, *new.rows)):
        rows = _merged_by_time(stored, old, new, other_files, order, keeps=keeps)
    elif len(rows) == len(new.rows) == 1:
        # A record has one row, so a second one corrects it.
        rows = new.rows
    else:
        theirs = [row for other in others for row in other.rows]
        rows = _replaced(rows, old.rows, new.rows, theirs, attrgetter("values"))
    return Fragment(rows, texts)


def combined(fragments: Iterable[Fragment]) -> Fragment:
    """The series that the fragments make, when they are taken in this order."""
    series = Fragment()
    earlier: list[OtherFile] = []
    for fragment in fragments:
        series = merge(series, Fragment(), fragment, earlier, keeps=True)
        earlier.append(OtherFile(fragment, is_present=True))
    return series


def _merged_by_time(
    stored: Fragment,
    old: Fragment,
    new: Fragment,
    other_files: Sequence[OtherFile],
    order: int,
    *,
    keeps: bool,
) -> list[SeriesRow]:
    """Merge rows by time. Between two files, the later issue wins, or else the later change."""
    had, before, now = (_by_time(fragment.rows, order) for fragment in (stored, old, new))
    others = [(_by_time(file.fragment.rows, order), file) for file in other_files]
    rows = dict(had)
    for time, row in (now if keeps else before | now).items():
        competing = [(theirs[time], file) for theirs, file in others if time in theirs]
        if time in had and had[time].values != row.values:
            has_changed = time in now and (time not in before or before[time].values != row.values)
            is_outdated = any(other.issued > row.issued for other, _ in competing)
            was_overridden = any(other.values == had[time].values for other, _ in competing)
            # A row that only moved to another file, as when one is rotated, has not changed.
            has_moved = time not in now and any(
                file.is_present and other.values == row.values for other, file in competing
            )
            if is_outdated or has_moved or (was_overridden and not has_changed):
                continue
        if time in now:
            rows[time] = row
        elif present := [other for other, file in competing if file.is_present]:
            rows[time] = max(reversed(present), key=attrgetter("issued"))
        else:
            rows.pop(time, None)
    for known_order in (now, had):
        if rows.keys() <= known_order.keys():
            return [rows[time] for time in known_order if time in rows]
    # The winner for each time has been chosen, so issue times have nothing left to decide.
    return joined_in_order([row._replace(issued=0.0) for row in rows.values()], order)


def _by_time(rows: Sequence[SeriesRow], order: int) -> RowsByTime:
    seen: Counter[Value] = Counter()
    timed: RowsByTime = {}
    for row in rows:
        time = row.values[order]
        seen[time] += 1
        timed[time, seen[time]] = row
    return timed


def _replaced[T](
    stored: Sequence[T],
    old: Sequence[T],
    new: Sequence[T],
    others: Sequence[T],
    key: Callable[[T], object],
) -> Sequence[T]:
    """Merge texts, or rows without times, which can only be matched by their content."""
    if list(old) == list(new):
        return stored
    held, before, now, theirs = ({*map(key, elements)} for elements in (stored, old, new, others))
    # If a person edited what the file gave, the edited versions are those that no file gave.
    replaced = before if before <= held else held
    return [*(element for element in stored if key(element) not in now | (replaced - theirs)), *new]
