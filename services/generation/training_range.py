"""The lengths, start times and values of the training series. A series outside them gets no
text."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ..readers.items import Series, Value
from .analysis.functions import moment_of
from .columns.base import shown
from .columns.quantities import Clock, Number
from .columns.types import AnyType
from .fallback import time_of

ATYPICAL_SHARE = 0.02
"""The share of the training series that may be atypical."""


@dataclass(frozen=True)
class TrainingRange:
    """The range of the training series. Columns are given by their index."""

    rows: int = 0
    """The lowest usual number of rows."""
    values: dict[int, int] = field(default_factory=dict)
    """For each column that texts state, the lowest usual number of cells with a value."""
    starts: tuple[int, ...] = ()
    """The hours at which series start, if they keep to some."""
    valid: dict[int, tuple[float, float]] = field(default_factory=dict)
    """For each column, the lowest and the highest value that is accepted."""

    def refusal(self, series: Series, types: Sequence[AnyType]) -> str | None:
        """Why a series gets no text, or None if it is within the range."""
        if 2 * len(series.rows) < self.rows:
            return (
                f"The series has only {len(series.rows)} of the {self.rows} or more rows that the "
                "model's texts were about. Add the missing rows, or check --window."
            )
        for column, usual in self.values.items():
            if 0 < 2 * (given := len(_given(series, column))) < usual:
                return (
                    f"{series.columns[column].name} has only {given} of the {usual} or more values "
                    "that the model's texts were about. Fill in its empty cells."
                )
        start = _start(series, types)
        # Allow an hour either way, for daylight saving time.
        near = {(hour + shift) % 24 for hour in self.starts for shift in (-1, 0, 1)}
        if start is not None and near and start not in near:
            hours = " or ".join(f"{hour:02}:00" for hour in self.starts)
            return (
                f"The series starts at {start:02}:00, and those that the model learned from at "
                f"{hours}. Add the data again, with the --window of the data that it learned from."
            )
        return self._outlier(series)

    def _outlier(self, series: Series) -> str | None:
        for column, (low, high) in self.valid.items():
            for row, cells in enumerate(series.rows):
                if isinstance(value := cells[column], float) and not low <= value <= high:
                    when = f" at {time_of(series, row)}" if len(series.rows) > 1 else ""
                    return (
                        f"{series.columns[column].name} is {shown(value)}{when}, outside the range "
                        f"{low:g} to {high:g} that the model takes for real. If it is a code for a "
                        "gap, empty the cell. If it is real, widen `valid` in the house rules."
                    )
        return None


def timezone_mismatch(series: Series, types: Sequence[AnyType]) -> str | None:
    """Why the model's words for times do not suit the series' UTC offset, or None if they do."""
    for column, type_ in enumerate(types[: len(series.columns)]):
        zones = type_.zones if isinstance(type_, Clock) else None
        if zones and (offset := zones.foreign(row[column] for row in series.rows)):
            return (
                f"The series' times are at UTC{offset}, and the model learned its words for "
                f"times at UTC{' and '.join(zones.offsets)}. Add the data again, with the "
                "--timezone of the data that it learned from."
            )
    return None


def fit_training_range(
    series: Sequence[Series], types: Sequence[AnyType], stated: Sequence[int], outlier: float
) -> TrainingRange:
    """Measure the training series. `stated` are the columns that texts state."""

    def fewest(counts: Sequence[int]) -> int:
        return int(np.quantile([n for n in counts if n] or [0], ATYPICAL_SHARE, method="lower"))

    starts = Counter(hour for item in series if (hour := _start(item, types)) is not None)
    # Good-Turing: the hours that were seen once estimate how often a new one will come.
    settled = [*starts.values()].count(1) <= ATYPICAL_SHARE * starts.total()
    return TrainingRange(
        fewest([len(item.rows) for item in series]),
        {column: fewest([len(_given(item, column)) for item in series]) for column in stated},
        tuple(sorted(starts)) if settled else (),
        valid_ranges(types, stated, outlier),
    )


def valid_ranges(
    types: Sequence[AnyType], stated: Sequence[int], outlier: float
) -> dict[int, tuple[float, float]]:
    """For each stated number that varies, its training range widened by `outlier` times each
    way."""
    ranges = {n: (t.cuts[0], t.cuts[-1]) for n in stated if isinstance(t := types[n], Number)}
    return {
        column: (low - outlier * (high - low), high + outlier * (high - low))
        for column, (low, high) in ranges.items()
        if high > low
    }


def _given(series: Series, column: int) -> list[Value]:
    return [row[column] for row in series.rows if row[column] is not None]


def _start(series: Series, types: Sequence[AnyType]) -> int | None:
    for type_, cell in zip(types, series.rows[0], strict=False):
        hourly = isinstance(type_, Clock) and type_.period == "hour" and not type_.attribute
        if hourly and isinstance(cell, str):
            return moment_of(cell).hour
    return None
