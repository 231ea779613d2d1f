"""The options that describe a user's files. Each field has a command-line flag."""

import io
from pathlib import Path
from typing import Literal
from zoneinfo import ZoneInfo

from pydantic import Field, field_validator

from ..models.base import Settings
from .series.windows import Window

Decimal = Literal[".", ","]
DateOrder = Literal["dmy", "mdy", "ymd"]

TYPES = (
    "time",
    "step",
    "number",
    "category",
    "list",
    "direction",
    "direction:en",
    "direction:hr",
    "direction:degrees",
)


class FileOptions(Settings):
    """The options that apply to both documents and series."""

    id_column: str | None = Field(None, description="The column of ids.")
    text_column: str | None = Field(None, description="The column of texts.")
    rating_column: str | None = Field(None, description="The column that rates each text.")
    encoding: str = Field("utf-8", description="How text files are encoded, such as cp1250.")
    input_format: str | None = Field(
        None,
        description="The format of standard input (else jsonl), of .txt files and of files with "
        "odd suffixes: txt, md, html, docx, pdf, json, jsonl, csv, tsv, xlsx, parquet or conllu; "
        "add .gz for gzip.",
    )
    delimiter: str | None = Field(
        None, description="What separates cells, if not a comma, semicolon, tab or bar."
    )
    sheet: str | None = Field(None, description="The sheet to read, in a workbook of several.")
    header_line: int | None = Field(
        None, ge=1, description="The line, or the row of a sheet, that names the columns."
    )
    data_line: int | None = Field(
        None, ge=2, description="The first line of data, if units lie between it and the header."
    )
    json_path: str | None = Field(
        None, description="The keys that lead to the table in a JSON file, such as data.hourly."
    )
    decimal: Decimal | None = Field(
        None, description="The decimal mark, where numbers such as 1,234 leave it open."
    )
    skip_bad: bool = Field(False, description="Take what can be read, and list what was left.")
    root: Path | None = Field(
        None, description="Name the files as if this folder, which holds them, had been given."
    )

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str) -> str:
        try:
            io.TextIOWrapper(io.BytesIO(), name)
        except LookupError:
            raise ValueError(f"{name!r} is no encoding; try utf-8, utf-16 or cp1250") from None
        return name

    @field_validator("delimiter")
    @classmethod
    def _one_character(cls, delimiter: str | None) -> str | None:
        if delimiter in ("tab", r"\t"):
            return "\t"
        if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n'):
            raise ValueError("a delimiter is one character other than a quote, or the word tab")
        return delimiter


class DocumentOptions(FileOptions):
    """The options for reading the documents of a corpus."""

    group_column: str | None = Field(None, description="The column that says which texts compete.")


class SeriesOptions(FileOptions):
    """The options for reading the series of a dataset."""

    time_column: str | None = Field(
        None,
        description="The column of times or steps that puts a series' rows in order, or the "
        "columns that make up a time, such as year,month,day.",
    )
    issued_column: str | None = Field(
        None, description="The column of issue times. Where runs overlap, the newest wins."
    )
    columns: tuple[str, ...] = Field(
        (), description="The columns to keep, beside the one that orders the rows."
    )
    types: dict[str, str] = Field(
        default_factory=dict,
        description=f"COLUMN=KIND overrides an inferred type. Kinds: {', '.join(TYPES)}.",
    )
    by: tuple[str, ...] = Field(
        (), description="The columns, such as a station, that tell series apart in place of ids."
    )
    window: str | None = Field(
        None, description="Cut a continuous table into a series a day, such as 06:00+24h."
    )
    timezone: str | None = Field(
        None, description="The local clock, such as Europe/Zagreb. Times are converted to it."
    )
    date_order: DateOrder | None = Field(
        None, description="How to read a date such as 03/04/2026: dmy, mdy or ymd."
    )
    missing: tuple[str, ...] = Field(
        (), description="More ways to write a gap: -999 in any column, or speed=99 in one."
    )
    scale: dict[str, float] = Field(
        default_factory=dict, description="COLUMN=FACTOR multiplies a column's numbers."
    )

    @field_validator("scale")
    @classmethod
    def _no_zero(cls, scale: dict[str, float]) -> dict[str, float]:
        if 0 in scale.values():
            raise ValueError("a factor of 0 would erase its column")
        return scale

    @field_validator("types")
    @classmethod
    def _known_types(cls, types: dict[str, str]) -> dict[str, str]:
        for kind in types.values():
            if kind not in TYPES:
                raise ValueError(f"{kind!r} is no kind of column; use one of {', '.join(TYPES)}")
        return types

    @field_validator("window")
    @classmethod
    def _readable_window(cls, window: str | None) -> str | None:
        if window is not None:
            Window.parse(window)
        return window

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str | None) -> str | None:
        try:
            if name is not None:
                ZoneInfo(name)
        except KeyError, ValueError, OSError:
            raise ValueError(f"{name!r} is no time zone; write it like Europe/Zagreb") from None
        return name

    @property
    def gap_codes(self) -> dict[str, tuple[str | None, str]]:
        """For each entry of `missing`, its column if it names one, and its code."""
        parts = {entry: entry.rpartition("=") for entry in self.missing if entry}
        return {
            entry: (column, code.strip()) if column and code else (None, entry)
            for entry, (column, _, code) in parts.items()
        }

    @property
    def zone(self) -> ZoneInfo | None:
        return ZoneInfo(self.timezone) if self.timezone else None
