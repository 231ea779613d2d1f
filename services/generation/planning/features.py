"""Input features of the choice model: properties of a series, of its rows and of its values."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Any

from ..analysis.tables import FactTable
from ..columns.quantities import Number
from ..columns.types import AnyType
from .choice_model import ALWAYS, FeatureNames, RowFeatures

SIZES = (0.3, 0.8, 1.3, 1.9, 2.9, 3.9, 5.9)
"""Thresholds on the standardised difference since a column was last stated."""
STEP_SIZES = (0.3, 0.8, 1.9)
"""Thresholds on the standardised difference between neighbouring rows."""

ValueFeatures = Callable[[str, Any, str], FeatureNames]
"""Gives the features of a value from the expression of its type, the value and a prefix."""


class SeriesFeatures:
    """The features of one series. `types` are those of the columns that may affect a choice."""

    def __init__(
        self, table: FactTable, types: Sequence[AnyType], cluster: int, of_value: ValueFeatures
    ) -> None:
        self._table, self._end, self._of_value = table, len(table) - 1, of_value
        self._varying = {type_.key: type_ for type_ in types if not type_.attribute}
        self._since: dict[tuple[str, int], RowFeatures] = {}
        self.series = (ALWAYS, f"the cluster is {cluster}", *self._of_series(types))

    @cached_property
    def rows(self) -> RowFeatures:
        """The features of each row: its position, its values and the changes around it."""
        if not self._end:
            return ((),)
        rows = [
            [f"{min(self._end - row, 3)} rows are left", f"{min(row, 3)} rows are past"]
            for row in range(self._end + 1)
        ]
        for type_ in self._varying.values():
            add = self._add_times if type_.kind == "clock" else self._add_values
            add(rows, type_, self._table.values(type_.fact))
        return tuple(map(tuple, rows))

    def since(self, key: str, stated: int) -> RowFeatures:
        """For each row, how a column has changed since the row at which it was last stated."""
        if (key, stated) not in self._since:
            self._since[key, stated] = self._changes_since(key, stated)
        return self._since[key, stated]

    def _of_series(self, types: Sequence[AnyType]) -> Iterator[str]:
        for type_ in types:
            values = self._table.values(type_.fact)
            if type_.attribute:
                yield from self._of_value(type_.expression, values[0], "")
            elif type_.kind != "clock":
                # The last digits in an edited table can identify its author, and so the style.
                given = (value for value in dict.fromkeys(values) if value is not None)
                each = (self._of_value(type_.expression, value, "some ")[1:] for value in given)
                yield from {feature: None for features in each for feature in features}

    def _add_times(self, rows: list[list[str]], type_: AnyType, values: Sequence[Any]) -> None:
        for row, features in enumerate(rows):
            features += self._of_value(type_.expression, values[row], "")
            features += self._of_value(type_.expression, values[0], "at first ")
            if row > 0:
                features += self._of_value(type_.expression, values[row - 1], "a row before, ")
            if row < self._end:
                features += self._of_value(type_.expression, values[row + 1], "a row later, ")

    def _add_values(self, rows: list[list[str]], type_: AnyType, values: Sequence[Any]) -> None:
        numbers = [v for v in values if v is not None] if isinstance(type_, Number) else []
        extremes = [("highest", max(numbers)), ("lowest", min(numbers))] if numbers else []
        steps = self._differences(type_, values[:-1], values[1:])
        for row, features in enumerate(rows):
            features += self._of_value(type_.expression, values[row], "")
            for name, extreme in extremes:
                if values[row] == extreme:
                    features.append(f"{type_.name} is at its {name}")
            if row > 0:
                features += _of_change(type_.name, steps[row - 1], "from the row before")
            if row < self._end:
                features += _of_change(type_.name, steps[row], "to the next row")

    def _changes_since(self, key: str, stated: int) -> RowFeatures:
        rows: list[FeatureNames] = [(f"{key} is stated here",)] * (self._end + 1)
        if (type_ := self._varying.get(key)) is None:
            return tuple(rows)
        values = self._table.values(type_.fact)
        changes = self._differences(type_, [values[stated]] * len(values), values)
        distances = [abs(change or 0) for change in changes]
        for row, distance in enumerate(distances):
            if row != stated:
                later = distances[row + 1 :] if distance and row < self._end else [distance]
                further, back = max(max(later) - distance, 0), distance - min(later)
                rows[row] = _of_trend(key, type_.name, changes[row], further, back > STEP_SIZES[1])
        return tuple(rows)

    def _differences(
        self, type_: AnyType, olds: Sequence[Any], new_keys: Sequence[Any]
    ) -> list[float | None]:
        """The standardised difference between each old value and its new one."""
        standard_unit = type_.standard_unit
        differences = self._table.differences(type_.key, olds, new_keys)
        return [
            None if difference is None else difference / standard_unit for difference in differences
        ]


def value_features(type_: AnyType, value: Any, prefix: str) -> FeatureNames:
    """The features of a column's value. The first says whether there is one."""
    if value is None:
        return (f"{prefix}{type_.name} is empty",)
    return tuple(f"{prefix}{type_.name} is {name}" for name in ("given", *type_.features(value)))


def slot_features(type_: AnyType, value: Any, before: str, after: str) -> FeatureNames:
    """The features of a value that fills a slot between two symbols."""
    of_value = (f"the value is {feature}" for feature in type_.features(value))
    return (*of_value, f"after {before}", f"before {after}")


@lru_cache(1 << 13)
def _of_change(
    name: str, change: float | None, when: str, sizes: Sequence[float] = STEP_SIZES
) -> FeatureNames:
    if change is None:
        return ()
    direction = f"{name} {'rises' if change > 0 else 'falls' if change else 'holds'}"
    features = [f"{direction} {when}"]
    for size in sizes:
        if abs(change) > size:
            features += [f"{name} moves over {size} {when}", f"{direction} over {size} {when}"]
    return tuple(features)


@lru_cache(1 << 13)
def _of_trend(
    key: str, name: str, change: float | None, further: float, returns: bool
) -> FeatureNames:
    """The features of a change since the last statement, and of how the column goes on."""
    features = [f"{key} is stated", *_of_change(name, change, "since it was stated", SIZES)]
    sizes = (size for size in (0, *STEP_SIZES[1:]) if further > size)
    features += [f"{key} will go over {size} further" for size in sizes]
    if returns:
        features.append(f"{key} will come back")
    return tuple(features)
