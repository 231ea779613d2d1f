"""The features of a series and of a text so far, on which the choices depend."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from ..analysis.sheets import Sheet
from ..columns.quantities import Number
from ..columns.types import AnyType
from .choices import ALWAYS, Features

SIZES = (0.3, 0.8, 1.3, 1.9, 2.9, 3.9, 5.9)
STEP_SIZES = (0.3, 0.8, 1.9)
"""Thresholds in notches: on a change since a column was stated, and on one between two rows."""


class SheetFeatures:
    def __init__(self, sheet: Sheet, types: Sequence[AnyType], cluster: int) -> None:
        """`types` are those of the columns that may bear on a choice."""
        self._sheet, self._end = sheet, len(sheet) - 1
        self._varying = {type_.key: type_ for type_ in types if not type_.attribute}
        self.series = (ALWAYS, f"the cluster is {cluster}", *self._of_series(types))
        self.row = cache(self._of_row)
        self.since = cache(self._since)

    def _of_series(self, types: Sequence[AnyType]) -> Iterator[str]:
        for type_ in types:
            values = self._sheet.values(type_.fact)
            if type_.attribute:
                yield from _described(type_, values[0])
            elif type_.kind != "clock":
                # People who edit a table leave their favourite figures, which tell the author.
                given = (value for value in dict.fromkeys(values) if value is not None)
                yield from {
                    f"some {type_.name} is {own}": 0 for v in given for own in type_.features(v)
                }

    def _of_row(self, row: int) -> Features:
        if not self._end:
            return ()
        found = [f"{min(self._end - row, 3)} rows are left", f"{min(row, 3)} rows are past"]
        for type_ in self._varying.values():
            values = self._sheet.values(type_.fact)
            found += _described(type_, values[row])
            if type_.kind == "clock":
                others = {"at first": 0, "a row before,": row - 1, "a row later,": row + 1}
                near = ((when, values[at]) for when, at in others.items() if 0 <= at <= self._end)
                found += [
                    f"{when} {own}" for when, value in near for own in _described(type_, value)
                ]
                continue
            if isinstance(type_, Number) and values[row] is not None:
                numbers = [value for value in values if value is not None]
                ends = {"highest": max(numbers), "lowest": min(numbers)}
                found += [
                    f"{type_.name} is at its {end}"
                    for end, value in ends.items()
                    if value == values[row]
                ]
            if row > 0:
                found += self._sizes(type_, row - 1, row, "from the row before", STEP_SIZES)
            if row < self._end:
                found += self._sizes(type_, row, row + 1, "to the next row", STEP_SIZES)
        return tuple(found)

    def _since(self, key: str, stated: int, row: int) -> Features:
        """Of a column at a row, given the row at which it was last stated."""
        type_ = self._varying.get(key)
        if type_ is None or stated == row:
            return (f"{key} is stated here",)
        found = [f"{key} is stated", *self._sizes(type_, stated, row, "since it was stated", SIZES)]
        moved, *later = (
            abs(self._notches(type_, stated, at) or 0) for at in range(row, self._end + 1)
        )
        if moved:
            further = max(later, default=0) - moved
            found += [
                f"{key} will go over {size} further"
                for size in (0, *STEP_SIZES[1:])
                if further > size
            ]
            if moved - min(later, default=moved) > STEP_SIZES[1]:
                found.append(f"{key} will come back")
        return tuple(found)

    def _notches(self, type_: AnyType, old: int, new: int) -> float | None:
        values = self._sheet.values(type_.fact)
        difference = self._sheet.difference(type_.key, values[old], values[new])
        return None if difference is None else difference / type_.notch

    def _sizes(
        self, type_: AnyType, old: int, new: int, when: str, sizes: Sequence[float]
    ) -> Iterator[str]:
        if (notches := self._notches(type_, old, new)) is not None:
            change = f"{type_.name} {'rises' if notches > 0 else 'falls' if notches else 'holds'}"
            yield f"{change} {when}"
            for size in (size for size in sizes if abs(notches) > size):
                yield f"{type_.name} moves over {size} {when}"
                yield f"{change} over {size} {when}"


def slot_features(type_: AnyType, value: Any, before: str, after: str) -> Features:
    """Of a value, between two symbols."""
    own = (f"the value is {feature}" for feature in type_.features(value))
    return (*own, f"after {before}", f"before {after}")


def _described(type_: AnyType, value: Any) -> list[str]:
    if value is None:
        return [f"{type_.name} is empty"]
    return [f"{type_.name} is {feature}" for feature in ("given", *type_.features(value))]
