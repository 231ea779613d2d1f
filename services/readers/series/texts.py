"""Reading the texts that people wrote for series, each with the key of its series."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ..cells import GAPS
from ..diagnostics import Diagnostics, ReadError, quoted, quoted_list
from ..files import File
from ..headers import RATING, SERIES_ID, TEXT, TIME, ColumnRole, Header, Row, usual_names
from ..ratings import RatingCheck, read_ratings
from ..rows.records import read_rows, with_layouts
from ..settings import Decimal, SeriesOptions
from ..spool import Spool
from ..strings import as_cell, as_id, as_list, as_text
from .ambiguities import refuse_mixed_zones
from .inference import infer_time_format
from .samples import ColumnSample
from .times import read_moment

RatedText = tuple[str, float | None]

BY = ColumnRole("--by", ())
_DATE = ColumnRole(
    "--time",
    (*usual_names("date", "date"), *usual_names("day", "day"), "issued", "issuetime", *TIME.usual),
)


class _TextColumns(NamedTuple):
    """The index of each column that is needed from a table of texts."""

    keys: list[int]
    date: int | None
    text: int
    rating: int | None


def rated_texts(texts: Any, ratings: Any, decimal: Decimal | None) -> list[RatedText]:
    """The texts in a cell, which may hold none, one or a list, each with its rating."""
    listed = as_list(texts)
    listed = [texts] if listed is None else listed
    pairs = zip(map(as_text, listed), read_ratings(ratings, len(listed), decimal), strict=True)
    return [(text, rating) for text, rating in pairs if text not in GAPS]


def read_texts(
    files: Sequence[File], options: SeriesOptions, diagnostics: Diagnostics
) -> Iterator[tuple[str, list[RatedText]]]:
    """Yield the texts of each row, after the key of their series."""
    spool = Spool()
    dates, ratings = ColumnSample("date"), RatingCheck()
    for file in files:
        rows = read_rows(file, options, diagnostics)
        for row, layout in with_layouts(rows, lambda header: _layout(header, options), diagnostics):
            with diagnostics.catch(row.origin):
                texts = rated_texts(row.at(layout.text), row.at(layout.rating), options.decimal)
                if texts:
                    parts = key_parts(row, layout.keys)
                    day = None if layout.date is None else as_cell(row.cells[layout.date])
                    dates.add([day or ""])
                    spool.add((row.origin, parts, day, texts))
                    ratings.add((rating for _, rating in texts), row.origin)
    ratings.refuse_gap_codes()
    refuse_mixed_zones(dates, options)
    column_format = infer_time_format(dates, options)
    for origin, parts, day, texts in spool:
        with diagnostics.catch(origin):
            if day is not None:
                parts.append(str(read_moment(day, column_format.orders, column_format.zone).date()))
            yield " ".join(parts), texts


def key_parts(row: Row, indices: Sequence[int]) -> list[str]:
    """The cells that identify a row's series. Raises ReadError if one is empty."""
    parts = [as_id(row.cells[index]) for index in indices]
    if "" in parts:
        raise ReadError(
            f"has nothing in column {quoted(row.header.names[indices[parts.index('')]])}"
        )
    return parts


def _layout(header: Header, options: SeriesOptions) -> _TextColumns:
    date = _date_column(header, options) if options.window and header.unit else None
    if not header.unit:
        # A .txt file is named after its series.
        keys = [0]
    elif options.by or (options.window and not options.id_column):
        keys = [header.need(BY, name) for name in options.by]
    else:
        # --id may be what only the data calls its ids.
        usual = (
            header.index_of(options.id_column or "") is None and header.index_of("id") is not None
        )
        try:
            keys = [header.need(SERIES_ID, None if usual else options.id_column)]
        except ReadError as error:
            raise ReadError(f"{error}, or join dated texts with --window and --by") from None
    rating = header.optional(RATING, options.rating_column)
    rest = set(range(len(header.names))).difference(keys, (date, rating))
    if len(rest) == 1 and not options.text_column:
        return _TextColumns(keys, date, rest.pop(), rating)
    return _TextColumns(keys, date, header.need(TEXT, options.text_column, keys), rating)


def _date_column(header: Header, options: SeriesOptions) -> int:
    """The index of the texts' dates, whose column is often named unlike the data's times."""
    for name in (options.time_column, *_DATE.usual, options.issued_column):
        if name and (index := header.index_of(name)) is not None:
            return index
    raise ReadError(f"has no date among its columns {quoted_list(header.names)}; call one 'date'")
