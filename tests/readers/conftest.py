import csv
import gzip
import io
import json
from pathlib import Path

import pytest

from potka.services.readers.diagnostics import Diagnostics
from potka.services.readers.documents.corpus import read_documents
from potka.services.readers.series.dataset import read_series
from potka.services.readers.settings import DocumentOptions, SeriesOptions


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def notes():
    """What the readers have said aloud."""
    return []


@pytest.fixture
def write():
    """Save text, bytes, or a list of dicts in the format that the name says."""

    def write(name, content, encoding="utf-8"):
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, list):
            content = saved(content, Path(name.removesuffix(".gz")).suffix)
        if isinstance(content, str):
            content = content.encode(encoding)
        path.write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
        return path

    return write


def saved(rows, suffix):
    if suffix == ".json":
        return json.dumps(rows, indent=1, default=str)
    if suffix == ".jsonl":
        return "".join(json.dumps(row, default=str) + "\n" for row in rows)
    if suffix in (".csv", ".tsv"):
        text = io.StringIO()
        writer = csv.DictWriter(text, rows[0], delimiter="," if suffix == ".csv" else "\t")
        writer.writeheader()
        writer.writerows(rows)
        return text.getvalue()
    stream = io.BytesIO()
    if suffix == ".parquet":
        import pyarrow.parquet

        pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), stream)
    else:
        import openpyxl

        book = openpyxl.Workbook()
        for cells in [rows[0], *(row.values() for row in rows)]:
            book.active.append(list(cells))
        book.save(stream)
    return stream.getvalue()


@pytest.fixture(params=["csv", "tsv", "json", "jsonl", "xlsx", "parquet"])
def table_format(request):
    return request.param


@pytest.fixture
def documents(notes):
    def documents(*paths, language="xx", **options):
        paths = list(map(Path, paths))
        return list(read_documents(paths, DocumentOptions(**options), Diagnostics(notes), language))

    return documents


@pytest.fixture
def dataset(write, notes):
    """The series of data and texts, each a path or the content of a CSV file."""

    def paths(name, given):
        if isinstance(given, str):
            return [write(name, given)]
        return [given] if isinstance(given, Path) else list(given)

    def dataset(data, texts=(), known=(), **options):
        data, texts = paths("data.csv", data), paths("texts.csv", texts)
        columns, series = read_series(
            data, texts, SeriesOptions(**options), Diagnostics(notes), known
        )
        series = list(series)
        assert all(one.columns == columns for one in series)
        return series

    return dataset
