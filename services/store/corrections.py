"""Match a corrected series to the stored one, when its id is its file's name and a hash."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from sqlalchemy import Connection

from ...schema.tables import members
from ..readers.items import Series, Value
from .collections import Collection
from .items import InputSpec, load_series

_NAMED_AFTER_FILE = re.compile(r"(.+) x[0-9a-f]{16}")


def with_stored_ids(
    db: Connection, dataset: Collection, arriving: Iterable[Series]
) -> Iterator[Series]:
    """The series, each with the id of any stored one that has the same file name and dates."""
    held = db.execute(dataset.snapshot.select(members.c.name, members.c.item_id))
    ids = [item_id for name, item_id in held if _NAMED_AFTER_FILE.fullmatch(name)]
    candidates = {
        (series.id.rpartition(" ")[0], _dated_times(series)): series.id
        for series in load_series(db, ids, InputSpec(columns=dataset.columns))
    }
    return (_renamed(series, candidates) for series in arriving)


def _renamed(series: Series, ids: dict[tuple[str, tuple[Value, ...]], str]) -> Series:
    match, times = _NAMED_AFTER_FILE.fullmatch(series.id), _dated_times(series)
    return replace(series, id=ids.get((match[1], times), series.id)) if match and times else series


def _dated_times(series: Series) -> tuple[Value, ...]:
    """The series' times that include a date. Times of day alone recur in every day's file."""
    indexes = [index for index, column in enumerate(series.columns) if column.kind == "time"]
    return tuple(row[index] for row in series.rows for index in indexes if "-" in str(row[index]))
