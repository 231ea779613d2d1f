"""Finding the columns that hold a table's times, where no single column has a usual name."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from ..cells import is_gap
from ..headers import (
    PERIOD,
    STEP,
    TIME,
    TIME_WORDS,
    folded,
    name_words,
    numbered_name,
    stem,
    usual_names,
)
from ..items import Column
from ..settings import SeriesOptions
from ..strings import Cell
from .data_table import DataTable
from .inference import infer_kind
from .ordering import ordering_column
from .samples import SAMPLED, ColumnSample
from .time_parts import TimeParts, calendar_parts, extended, holds_unit, named_parts

_DATE_OR_TIME = (*TIME.usual, *usual_names("day", "day"))
_PERIOD_NAMES = frozenset({*PERIOD, "fiscalyear", "financialyear", "timeperiod", "yearmonth"})


class TimeColumns:
    """A table's samples by column index, after a time in several columns is joined into one."""

    def __init__(
        self,
        data: DataTable,
        known: Sequence[Column],
        declared: Mapping[str, Column],
        options: SeriesOptions,
    ) -> None:
        """`known` are the dataset's columns; `declared` are those and --type's, by folded name."""
        self.data = data
        self.samples = dict(enumerate(data.samples))
        self._known = {folded(column.name) for column in known}
        self._declared, self._options = declared, options
        self._parts: TimeParts | None = None
        names = [folded(sample.name) for sample in data.samples]
        given = time_names(options, [sample.name for sample in data.samples])
        named = [names.index(folded(name)) for name in given]
        if len(named) > 1:
            self._use(named_parts(self.samples, named))
            return
        if named:
            self._use(TimeParts((named[0],)))
        usual = {
            index: sample
            for index, sample in self.samples.items()
            if sample.orders_rows or names[index] in _DATE_OR_TIME
            if sample.mostly(sample.times)
        }
        if (pair := _date_and_clock(self._available(), usual)) and self._may_use(pair):
            self._use(pair, orders_rows=not set(named).isdisjoint(pair.indices))
        else:
            self._use_other(named)

    def column(self, index: int) -> Column:
        """The declared or inferred column at an index."""
        sample = self.samples[index]
        declared = self._declared.get(folded(sample.name))
        return declared or Column(sample.name, infer_kind(sample, self._options))

    def joined(self, cells: tuple[Cell, ...]) -> tuple[Cell, ...]:
        """A row of the data, with its whole time in the place of one of the time's parts."""
        if self._parts is None:
            return cells
        index = self._parts.target
        return (*cells[:index], self._parts.joined(cells), *cells[index + 1 :])

    def _use_other(self, named: Sequence[int]) -> None:
        """Use a time that has no usual name, if the table's series need it."""
        options = self._options
        dated = bool(options.window or options.issued_column)
        columns = list(map(self.column, self.samples))
        order = named[0] if named else ordering_column(columns, dated=dated)
        # A --time that names one part of a time, such as its month, stands for the whole.
        for parts in _other_times(self._available(), None if named else order):
            rest = [index for index in parts.indices if index not in named]
            if not self._may_use(parts) or not set(named) <= set(parts.indices):
                continue
            if not rest or (named and not dated and not self.data.changes(rest)):
                continue
            joined_before = self._known and len(parts.indices) > 1
            if not (joined_before or named or self._belong_together(parts)):
                continue
            if dated or joined_before or _tells_rows_apart(parts, self.data, options):
                self._use(parts)
                return

    def _belong_together(self, parts: TimeParts) -> bool:
        """Whether a date and a clock are one time, as `obs_date` and `obs_time` are.

        A `peak_time` beside a `date` that has one row a day is a measurement.
        """
        if parts.units[:1] != ("date",):
            return True
        date, clock = (
            set(name_words(self.samples[index].name)) - TIME_WORDS for index in parts.indices[:2]
        )
        days = self.data.series_cells(parts.indices[:1])
        return date == clock or any(len(set(rows)) < len(rows) for rows in days)

    def _available(self) -> dict[int, ColumnSample]:
        """The samples of the columns that neither the user nor the dataset has put to other use."""
        by = set(map(folded, self._options.by))
        return {
            index: sample
            for index, sample in self.samples.items()
            if (name := folded(sample.name)) not in by
            and (name not in self._declared or self._declared[name].kind in ("time", "step"))
        }

    def _may_use(self, parts: TimeParts) -> bool:
        """Whether the dataset, if there is one, has this time as one column."""
        name = folded(self._name(parts))
        others = {folded(self.samples[index].name) for index in parts.indices} - {name}
        return not self._known or (name in self._known and others.isdisjoint(self._known))

    def _name(self, parts: TimeParts) -> str:
        others = (s.name for index, s in self.samples.items() if index not in parts.indices)
        from_year = not {"year", "year and month"}.isdisjoint(parts.units)
        is_free = "time" not in map(folded, others)
        return "time" if from_year and is_free else self.samples[parts.target].name

    def _use(self, parts: TimeParts, *, orders_rows: bool = True) -> None:
        """Make `parts` the table's time column, joining them if there are several."""
        sample = replace(self.samples[parts.target], orders_rows=orders_rows)
        if len(parts.indices) > 1:
            self._parts = parts
            sample = ColumnSample(self._name(parts), orders_rows=orders_rows)
            for record in self.data:
                sample.add([parts.joined(record.cells)])
                if len(sample.counts) >= SAMPLED:
                    break
            for index in set(parts.indices) - {parts.target}:
                del self.samples[index]
        self.samples[parts.target] = sample


def time_names(options: SeriesOptions, names: Sequence[str]) -> list[str]:
    """The columns that --time names, of a table that has `names`."""
    given = options.time_column or ""
    whole = folded(given) in map(folded, names)
    parts = [given] if whole else [part.strip() for part in given.split(",")]
    return [numbered_name(part, names) for part in dict.fromkeys(parts) if part]


def _other_times(samples: Mapping[int, ColumnSample], order: int | None) -> Iterator[TimeParts]:
    """Yield columns that may give a fuller time than `order`, which has the most usual name."""
    if order is not None and order not in samples:
        return
    usual = None if order is None else samples[order]
    undated = usual is None or usual.has_only_clocks or holds_unit(usual, "hour")
    if undated or (usual and usual.has_only_dates):
        worded = {index: s for index, s in samples.items() if s.says_time or holds_unit(s, "hour")}
        if pair := _date_and_clock(samples, worded):
            yield pair
    if undated:
        clocks = {time.clock for time in usual.times.values()} if usual else set()
        for index, sample in samples.items():
            timed = sample.as_times
            if not timed.has_dates or (usual and timed.has_only_dates):
                continue
            # Ten digits may be an amount and not Unix time, but 2026031412 is hardly one.
            stamped = not usual and all(str(cell)[:2] in ("19", "20") for cell in sample.cells)
            if sample.says_time or stamped or clocks == {t.clock for t in timed.times.values()}:
                yield TimeParts((index,))
        if parts := calendar_parts(samples):
            yield parts
    if usual is None:
        for index, sample in samples.items():
            counted = sample.mostly(sample.numbers)
            periods = sample.period and (not counted or stem(sample.name) in _PERIOD_NAMES)
            if periods or (counted and stem(sample.name) in (*TIME.usual, *STEP.usual)):
                yield TimeParts((index,))


def _tells_rows_apart(parts: TimeParts, data: DataTable, options: SeriesOptions) -> bool:
    """Whether series have several rows, and no two rows of one have the same cells in `parts`."""
    series = data.series_cells(parts.indices)
    if any(is_gap(cell) for rows in series for row in rows for cell in row):
        return False
    if any(len(set(rows)) < len(rows) for rows in series) or all(len(rows) < 2 for rows in series):
        return False
    if True in data.keyed:
        return True
    # With no ids, rows that each have a text or a name are records, whatever year they give.
    named = (
        len(sample.cells) == sample.counts.total() and infer_kind(sample, options) == "category"
        for index, sample in enumerate(data.samples)
        if index not in parts.indices
    )
    return not data.has_a_text_a_row and not any(named)


def _date_and_clock(
    samples: Mapping[int, ColumnSample], named: Mapping[int, ColumnSample]
) -> TimeParts | None:
    """The one column of dates and the one of times of day among `named`, with any minutes."""
    named = {index: sample for index, sample in named.items() if index in samples}
    dates = [index for index, sample in named.items() if sample.has_only_dates]
    clocks = [
        index
        for index, sample in named.items()
        if sample.has_only_clocks or holds_unit(sample, "hour")
    ]
    if len(dates) == len(clocks) == 1:
        return extended(samples, {"date": dates[0], "hour": clocks[0]})
    return None
