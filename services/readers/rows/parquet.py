"""Rows from a Parquet file."""

import json
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from typing import Any

lazy import pyarrow as pa
lazy from pyarrow.parquet import ParquetFile

from ..diagnostics import Diagnostics, ReadError, quoted
from ..files import File
from ..headers import Header, Row
from ..settings import FileOptions
from ..strings import normalise_text
from .index import levels, placeholder

_EPOCH = datetime(1970, 1, 1)
_SPANS = {"D": timedelta(days=1), "h": timedelta(hours=1), "min": timedelta(minutes=1)}


def parquet_rows(file: File, options: FileOptions, diagnostics: Diagnostics) -> Iterator[Row]:
    """The rows of a Parquet file, read in batches, with any pandas index as columns."""
    with file.open_seekable() as stream:
        try:
            table = ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
            schema = table.schema_arrow
            ranges = _range_index(schema, table.metadata.num_rows)
            names = [*ranges, *(" ".join(levels(name)) for name in schema.names)]
            header = Header(str(file), tuple(map(normalise_text, names)), "row")
            rows = (
                row
                for batch in table.iter_batches(1024, use_threads=False)
                for row in zip(*map(_values, batch.columns, schema, strict=True), strict=True)
            )
            for number, cells in enumerate(rows):
                if any(cell is not None for cell in cells):
                    index = [labels[number] for labels in ranges.values()]
                    yield Row(header, number + 1, (*index, *cells))
        except ReadError:
            raise
        except (pa.ArrowException, OverflowError, ValueError) as error:
            raise ReadError(f"cannot be read as Parquet: {error}") from None


def _range_index(schema: Any, rows: int) -> dict[str, range]:
    """The RangeIndex by its name, if there is one. pandas saves it in the metadata alone."""
    match schema.pandas_metadata:
        case {
            "index_columns": [
                {"start": int(start), "stop": int(stop), "step": int(step)} as description
            ]
        }:
            labels = range(start, stop, step or 1)
            name = str(description.get("name") or placeholder(0))
            # A file that was cut from a larger table keeps that table's metadata.
            if len(labels) == rows and name not in schema.names:
                return {name: labels}
    return {}


def _values(column: Any, field: Any) -> Any:
    if pa.types.is_float32(column.type):
        # Going through its digits keeps 0.1 from becoming 0.10000000149.
        column = column.cast(pa.string()).cast(pa.float64())
    elif pa.types.is_timestamp(column.type):
        column = column.cast(pa.timestamp("us", column.type.tz), safe=False)
    elif pa.types.is_duration(column.type):
        column = column.cast(pa.duration("us"), safe=False)
    elif pa.types.is_time64(column.type):
        column = column.cast(pa.time64("us"), safe=False)
    metadata = field.metadata or {}
    if metadata.get(b"ARROW:extension:name") == b"pandas.period":
        frequency = json.loads(metadata.get(b"ARROW:extension:metadata", "{}")).get("freq", "")
        return [None if n is None else _period(n, frequency) for n in column.to_pylist()]
    return column.to_pylist()


def _period(number: int, frequency: str) -> str | date:
    """A pandas Period, which is saved as a count of periods since 1970."""
    unit = frequency.partition("-")[0]
    if unit in ("Y", "A"):
        return str(_EPOCH.year + number)
    if unit == "Q":
        return f"{_EPOCH.year + number // 4}Q{number % 4 + 1}"
    if unit == "M":
        return f"{_EPOCH.year + number // 12}-{number % 12 + 1:02}"
    if unit in _SPANS:
        return _EPOCH + number * _SPANS[unit]
    raise ReadError(f"holds periods of {quoted(frequency)}; convert them with to_timestamp()")
