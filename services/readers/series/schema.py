"""Which columns of the data a dataset keeps, in what order, and how each is read."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from ...errors import InputError
from ..cells import ColumnFormat
from ..diagnostics import Diagnostics, quoted, quoted_list
from ..headers import STEP, TIME, folded, numbered_name
from ..items import Column
from ..settings import SeriesOptions
from ..strings import Cell
from . import ambiguities
from .data_table import DataTable
from .inference import declared_column, infer_format, infer_kind, may_be_measured, with_code_test
from .newest_first import refuse_newest_first
from .numbers import decimal_marks
from .ordering import ordering_column
from .samples import ColumnSample
from .time_columns import TimeColumns, time_names

Cells = tuple[Cell, ...]


@dataclass(frozen=True)
class Schema:
    """How the rows of a table become the rows of a dataset's series."""

    columns: tuple[Column, ...]
    formats: list[ColumnFormat]
    order: int | None
    """The column that puts a series' rows in order."""
    key: Literal["columns", "file", "content"]
    """What groups rows into a series: their ids or windows, their file, or equal content."""
    pick: Callable[[Cells], Cells]
    """A function from a row of the data to the cells of `columns`."""


def make_schema(
    data: DataTable,
    known: Sequence[Column],
    options: SeriesOptions,
    diagnostics: Diagnostics,
    *,
    has_texts: bool,
) -> Schema:
    """Infer a table's schema. `known` are the columns of an existing dataset."""
    options = _with_names_checked(options, [sample.name for sample in data.samples])
    declared = _declared(known, options)
    time_columns = TimeColumns(data, known, declared, options)
    indices = _kept_columns(time_columns, known, options)
    samples = [time_columns.samples[index] for index in indices]
    order = _order([time_columns.column(index) for index in indices], samples, options)
    key: Literal["columns", "file", "content"] = "columns"
    if True not in data.keyed and not options.window:
        key = "content" if order is None or data.has_a_text_a_row else "file"
    if key != "content":
        if order is None or samples[order].has_only_clocks:
            refuse_newest_first(time_columns, options)
        if order is not None:
            samples = [_with_changes(data, index, time_columns.samples[index]) for index in indices]
    columns = [_column(sample, declared, options, diagnostics, has_texts) for sample in samples]
    formats = _formats(columns, samples, declared, options, regional=data.regional)
    if key == "file":
        diagnostics.notes.append(
            "The data has no ids, so each file is one series. "
            "To cut it, see --id, --by and --window."
        )

    def pick(cells: Cells) -> Cells:
        cells = time_columns.joined(cells)
        return tuple([cells[index] for index in indices])

    return Schema(tuple(known or columns), formats, order, key, pick)


def _with_names_checked(options: SeriesOptions, names: Sequence[str]) -> SeriesOptions:
    """The options, with duplicate columns under their numbered names. Refuses unknown columns."""
    options = options.but(
        columns=[numbered_name(name, names) for name in options.columns],
        types={numbered_name(name, names): kind for name, kind in options.types.items()},
        scale={numbered_name(name, names): factor for name, factor in options.scale.items()},
    )
    others = {"id", *(folded(name or "") for name in (options.id_column, options.text_column))}
    given = {
        "--columns": [name for name in options.columns if folded(name) not in others],
        "--type": list(options.types),
        "--scale": list(options.scale),
        "--missing": [numbered_name(n, names) for n, _ in options.gap_codes.values() if n],
        "--time": time_names(options, names),
    }
    present = set(map(folded, names))
    for option, asked in given.items():
        if unknown := [name for name in asked if folded(name) not in present]:
            raise InputError(
                f"{option} names {quoted_list(unknown)}, "
                f"but the columns of the data are {quoted_list(names)}."
            )
    return options


def _kept_columns(
    time_columns: TimeColumns, known: Sequence[Column], options: SeriesOptions
) -> list[int]:
    """The indices of the table's columns that the dataset keeps, in the dataset's order."""
    samples = time_columns.samples
    indices = {folded(sample.name): index for index, sample in samples.items()}
    if options.columns:
        asked = set(map(folded, (*options.columns, *options.by)))
        temporal = [
            n for n, p in indices.items() if time_columns.column(p).kind in ("time", "step")
        ]
        if chosen := [name for name, index in indices.items() if samples[index].orders_rows]:
            asked.update(chosen)
        elif asked.isdisjoint(temporal):
            usual = [name for name in temporal if name in (*TIME.usual, *STEP.usual)]
            asked.update(usual or temporal[:1])
        indices = {name: index for name, index in indices.items() if name in asked}
    if not indices:
        raise InputError("The data has no columns beside its ids and texts.")
    if not known:
        return list(indices.values())
    names = [folded(column.name) for column in known]
    if lacking := [column.name for column in known if folded(column.name) not in indices]:
        raise InputError(
            f"The dataset has columns that this data lacks: {quoted_list(lacking)}. Add the data "
            "to a new dataset, or start again with `potka dataset remove`."
        )
    if extra := [samples[index].name for name, index in indices.items() if name not in names]:
        raise InputError(
            f"This data has columns that the dataset lacks: {quoted_list(extra)}. "
            f"Leave them out with --columns {','.join(column.name for column in known)}."
        )
    return [indices[name] for name in names]


def _declared(known: Sequence[Column], options: SeriesOptions) -> dict[str, Column]:
    """The columns whose kind is not to be inferred, by folded name."""
    declared = {folded(column.name): column for column in known}
    for name, kind in options.types.items():
        asked = declared_column(name, kind)
        held = declared.get(folded(name), asked)
        if held.kind != asked.kind:
            raise InputError(
                f"Column {quoted(held.name)} of the dataset is a {held.kind}, and --type cannot "
                "change that. Add the files to a new dataset."
            )
        declared[folded(name)] = replace(held, compass=asked.compass or held.compass)
    return declared


def _order(
    columns: Sequence[Column], samples: Sequence[ColumnSample], options: SeriesOptions
) -> int | None:
    order = next((index for index, sample in enumerate(samples) if sample.orders_rows), None)
    if order is None:
        order = ordering_column(columns, dated=bool(options.window or options.issued_column))
    elif (kind := columns[order].kind) not in ("time", "step", "number"):
        raise InputError(
            f"--time names a {kind}, not a time or a step. If the dataset has it as one, add the "
            "files to a new dataset."
        )
    if options.window and (order is None or columns[order].kind != "time"):
        raise InputError("--window needs a column of dates and times. Name it with --time.")
    if options.issued_column and order is None:
        raise InputError("--issued needs a column of times or steps. Name it with --time.")
    return order


def _with_changes(data: DataTable, index: int, sample: ColumnSample) -> ColumnSample:
    """The sample, knowing whether it changes within a series, if its kind depends on that."""
    if sample.orders_rows or not may_be_measured(sample) or not data.changes([index]):
        return sample
    return replace(sample, changes=True)


def _column(
    sample: ColumnSample,
    declared: Mapping[str, Column],
    options: SeriesOptions,
    diagnostics: Diagnostics,
    has_texts: bool,
) -> Column:
    """The column that a sample makes. Raises InputError if it could be read in two ways."""
    column = declared.get(folded(sample.name))
    inferred = column is None
    if column is None:
        ambiguities.refuse_serial_dates(sample)
        column = Column(sample.name, infer_kind(sample, options))
    if column.kind == "time":
        ambiguities.refuse_mixed_zones(sample, options)
    if column.kind == "direction" and column.compass is None:
        column = ambiguities.with_compass(column, sample, diagnostics, has_texts=has_texts)
    if folded(sample.name) not in map(folded, options.scale):
        if column.compass == "degrees":
            ambiguities.refuse_other_angles(sample, inferred=inferred)
    elif column.kind not in ("number", "step") and column.compass != "degrees":
        raise InputError(f"--scale names {quoted(sample.name)}, which does not hold numbers.")
    return column


def _formats(
    columns: Sequence[Column],
    samples: Sequence[ColumnSample],
    declared: Mapping[str, Column],
    options: SeriesOptions,
    *,
    regional: bool,
) -> list[ColumnFormat]:
    pairs = list(zip(columns, samples, strict=True))
    numbers = [sample for column, sample in pairs if column.kind == "number"]
    if options.decimal != ",":
        inferred = [sample for sample in numbers if folded(sample.name) not in declared]
        ambiguities.refuse_two_decimal_marks(inferred, numbers)
    marks = frozenset(mark for sample in numbers for mark in decimal_marks(sample.numbers.values()))
    formats = []
    for column, sample in pairs:
        column_format = infer_format(column, sample, options, table_marks=marks, regional=regional)
        if folded(sample.name) not in map(folded, options.types):
            column_format = with_code_test(column_format, sample)
        formats.append(replace(column_format, inferred=folded(sample.name) not in declared))
    return formats
