"""Correct a series that is named after its file, whose id has a hash of its rows."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from sqlalchemy import Connection

from ...schema.tables import members
from ..readers.items import Series, Value
from .collections import Collection
from .items import InputSpec, load_series

_NAMED_AFTER_FILE = re.compile(r"(.+) x[0-9a-f]{16}")


def in_place_of_earlier(
    db: Connection, dataset: Collection, arriving: Iterable[Series]
) -> Iterator[Series]:
    """Each series, with the id of a stored one that has its file's name and its dates and times."""
    held = db.execute(dataset.snapshot.select(members.c.name, members.c.item_id))
    ids = [item_id for name, item_id in held if _NAMED_AFTER_FILE.fullmatch(name)]
    candidates = {
        (one.id.rpartition(" ")[0], _dated_times(one)): one.id
        for one in load_series(db, ids, InputSpec(columns=dataset.columns))
    }
    return (_renamed(one, candidates) for one in arriving)


def _renamed(series: Series, ids: dict[tuple[str, tuple[Value, ...]], str]) -> Series:
    found, times = _NAMED_AFTER_FILE.fullmatch(series.id), _dated_times(series)
    return replace(series, id=ids.get((found[1], times), series.id)) if found and times else series


def _dated_times(series: Series) -> tuple[Value, ...]:
    """A time of day alone does not tell today's file from tomorrow's."""
    places = [at for at, column in enumerate(series.columns) if column.kind == "time"]
    return tuple(row[at] for row in series.rows for at in places if "-" in str(row[at]))
