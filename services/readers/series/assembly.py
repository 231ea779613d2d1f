"""Assembling each series from its rows and texts."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from ...errors import InputError
from ..diagnostics import Diagnostics, ReadError, Tally, counted, quoted
from ..items import Column, Series
from ..limits import SERIES_ROWS
from ..settings import SeriesOptions
from ..spool import Spool
from ..strings import as_id, content_id
from .ordering import SeriesRow, in_order
from .schema import Schema
from .texts import RatedText

Member = tuple[tuple[Any, ...] | None, list[RatedText]]
"""A row's fields, and texts. The fields are () for a bad row, and None for texts alone."""


class Assembly:
    """Collects series on disk, since the attributes are known only after the last series."""

    def __init__(self, schema: Schema, options: SeriesOptions, diagnostics: Diagnostics) -> None:
        self._schema, self._options, self._diagnostics = schema, options, diagnostics
        self._made = Spool()
        self._lengths: Counter[int] = Counter()
        self._constant = set(range(len(schema.columns)))
        self._without_text, self._without_series, self._broken = Tally(), Tally(), Tally()

    def __len__(self) -> int:
        return self._lengths.total()

    def add(self, key: str, members: Iterable[Member]) -> None:
        """Make a series from the rows and texts that share a key, unless one of its rows is bad."""
        series_rows: list[SeriesRow] = []
        texts: list[RatedText] = []
        inline: dict[str, float | None] = {}
        broken = False
        for row, rated in members:
            if row is None:
                texts += rated
            elif not row:
                broken = True
            elif len(series_rows) <= SERIES_ROWS:
                series_rows.append(SeriesRow(*row))
                # A text in a column may be repeated on each row.
                inline.update([pair for pair in rated if inline.get(pair[0]) is None])
        if broken:
            # The whole series is left out, since a text about the remaining rows could be false.
            self._broken.add(key)
        elif not series_rows:
            self._without_series.add(key, len(texts))
        else:
            copies = inline or self._schema.key == "content"
            if copies and len({row.values for row in series_rows}) == 1:
                # A record is repeated for each of its texts.
                del series_rows[1:]
            try:
                self._make(key, series_rows, [*inline.items(), *texts])
            except ReadError as error:
                self._diagnostics.fault(series_rows[0].origin, f"in series {quoted(key)}, {error}")

    def _make(self, key: str, series_rows: list[SeriesRow], texts: list[RatedText]) -> None:
        if len(series_rows) > SERIES_ROWS:
            raise ReadError(f"there are over {SERIES_ROWS:,} rows; cut it with --window")
        origin = series_rows[0].origin
        series_rows = in_order(series_rows, self._schema.order, self._options.zone)
        rows = tuple([row.values for row in series_rows])
        # The hash keeps series apart when a later file reuses the name.
        id = as_id(f"{key} {content_id(rows)}" if self._schema.key == "file" else key)
        ratings = tuple(rating for _, rating in texts)
        if ratings.count(None) == len(ratings):
            ratings = ()
        cells = tuple([tuple(map(str, row.cells)) for row in series_rows])
        issued = tuple([row.issued for row in series_rows])
        written = tuple(text for text, _ in texts)
        self._made.add((key, issued, id, rows, written, ratings, cells, origin))
        self._lengths[len(rows)] += 1
        self._constant -= {
            index for index in self._constant if any(r[index] != rows[0][index] for r in rows)
        }
        if not texts:
            self._without_text.add(key)

    def report(self, *, has_texts: bool) -> None:
        """Add notes on what was left out or is incomplete. Raises if no text matches any series."""
        lone_texts, lone_series = self._without_series, self._without_text
        if lone_texts.count and lone_series.count == len(self) and not self._broken.count:
            raise InputError(
                f"No text belongs to any series: the texts are for {lone_texts}, and the series "
                f"are {lone_series}. They are joined by --id, or by --by and the date."
            )
        note = self._diagnostics.notes.append
        if self._broken.count:
            note(f"Left out {self._broken.count:,} series with a bad row: {self._broken}.")
        if lone_texts.count:
            note(f"Left out {counted(lone_texts.count, 'text')} with no series: {lone_texts}.")
        if lone_series.count and has_texts:
            note(f"Kept {lone_series.count:,} series with no text: {lone_series}.")
        [(usual, _)] = self._lengths.most_common(1)
        short = sum(count for length, count in self._lengths.items() if 2 * length <= usual)
        if self._options.window and short:
            note(f"Kept {short:,} series whose window has at most half of the usual {usual} rows.")

    def columns(self, *, known: bool) -> tuple[Column, ...]:
        """The columns, with attributes marked. A `known` dataset can only lose attributes."""
        records = max(self._lengths) == 1
        columns = []
        for index, column in enumerate(self._schema.columns):
            attribute = index in self._constant and (column.attribute if known else not records)
            # A record has no steps: its `time` of 12.5 is a quantity.
            if records and column.kind == "step" and self._schema.formats[index].inferred:
                column = replace(column, kind="number")
            columns.append(replace(column, attribute=attribute))
        return tuple(columns)

    def series(self, columns: tuple[Column, ...]) -> Iterator[Series]:
        return (series for _, _, series in self.keyed_series(columns))

    def keyed_series(
        self, columns: tuple[Column, ...]
    ) -> Iterator[tuple[str, tuple[float, ...], Series]]:
        """Each series, after the key that joins it to its texts and its rows' issue times."""
        return ((key, issued, Series(id, columns, *rest)) for key, issued, id, *rest in self._made)
