"""Which columns of the data a dataset keeps, in what order, and how each is read."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from ...errors import InputError
from ..cells import Notation
from ..findings import Findings, quoted, some
from ..headers import STEP, TIME, folded, numbered_name
from ..items import Column
from ..settings import SeriesOptions
from ..strings import Cell
from . import doubts
from .data import Data
from .inference import kind_of, may_be_measured, notation_of, typed, with_code_test
from .newest_first import refuse_newest_first
from .numbers import decimal_marks
from .ordering import ordering_column
from .samples import Sample
from .timing import Timing, time_names

Cells = tuple[Cell, ...]


@dataclass(frozen=True)
class Schema:
    columns: tuple[Column, ...]
    notations: list[Notation]
    order: int | None
    """The column that puts a series' rows in order."""
    key: Literal["columns", "file", "content"]
    """What makes rows one series: their ids or windows; else their file; else being equal."""
    pick: Callable[[Cells], Cells]
    """From a row of the data to the cells of `columns`."""


def make_schema(
    data: Data,
    known: Sequence[Column],
    options: SeriesOptions,
    findings: Findings,
    *,
    has_texts: bool,
) -> Schema:
    options = _with_names_checked(options, [sample.name for sample in data.samples])
    settled = _settled(known, options)
    timing = Timing(data, known, settled, options)
    places = _kept(timing, known, options)
    samples = [timing.samples[place] for place in places]
    order = _order([timing.column(place) for place in places], samples, options)
    key: Literal["columns", "file", "content"] = "columns"
    if True not in data.keyed and not options.window:
        key = "content" if order is None or data.has_a_text_a_row else "file"
    if key != "content":
        if order is None or samples[order].has_only_clocks:
            refuse_newest_first(timing, options)
        if order is not None:
            samples = [_with_changes(data, place, timing.samples[place]) for place in places]
    columns = [_column(sample, settled, options, findings, has_texts) for sample in samples]
    notations = _notations(columns, samples, settled, options, regional=data.regional)
    if key == "file":
        findings.notes.append(
            "The data has no ids, so each file is one series. "
            "To cut it, see --id, --by and --window."
        )

    def pick(cells: Cells) -> Cells:
        cells = timing.joined(cells)
        return tuple([cells[place] for place in places])

    return Schema(tuple(known or columns), notations, order, key, pick)


def _with_names_checked(options: SeriesOptions, names: Sequence[str]) -> SeriesOptions:
    """The options, with the names that the data gives to twin columns. Each must be there."""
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
    there = set(map(folded, names))
    for option, asked in given.items():
        if unknown := [name for name in asked if folded(name) not in there]:
            raise InputError(
                f"{option} names {some(unknown)}, but the columns of the data are {some(names)}."
            )
    return options


def _kept(timing: Timing, known: Sequence[Column], options: SeriesOptions) -> list[int]:
    samples = timing.samples
    places = {folded(sample.name): place for place, sample in samples.items()}
    if options.columns:
        asked = set(map(folded, (*options.columns, *options.by)))
        timely = [n for n, p in places.items() if timing.column(p).kind in ("time", "step")]
        if chosen := [name for name, place in places.items() if samples[place].orders_rows]:
            asked.update(chosen)
        elif asked.isdisjoint(timely):
            usual = [name for name in timely if name in (*TIME.usual, *STEP.usual)]
            asked.update(usual or timely[:1])
        places = {name: place for name, place in places.items() if name in asked}
    if not places:
        raise InputError("The data has no columns beside its ids and texts.")
    if not known:
        return list(places.values())
    names = [folded(column.name) for column in known]
    if lacking := [column.name for column in known if folded(column.name) not in places]:
        raise InputError(f"The dataset has columns that this data lacks: {some(lacking)}.")
    if extra := [samples[place].name for name, place in places.items() if name not in names]:
        raise InputError(
            f"This data has columns that the dataset lacks: {some(extra)}. Leave them out with "
            f"--columns {','.join(column.name for column in known)}."
        )
    return [places[name] for name in names]


def _settled(known: Sequence[Column], options: SeriesOptions) -> dict[str, Column]:
    """The columns whose kind is not to be inferred, by folded name."""
    settled = {folded(column.name): column for column in known}
    for name, kind in options.types.items():
        asked = typed(name, kind)
        held = settled.get(folded(name), asked)
        if held.kind != asked.kind:
            raise InputError(
                f"Column {quoted(held.name)} of the dataset is a {held.kind}, and --type cannot "
                "change that. Add the files to a new dataset."
            )
        settled[folded(name)] = replace(held, compass=asked.compass or held.compass)
    return settled


def _order(
    columns: Sequence[Column], samples: Sequence[Sample], options: SeriesOptions
) -> int | None:
    order = next((place for place, sample in enumerate(samples) if sample.orders_rows), None)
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


def _with_changes(data: Data, place: int, sample: Sample) -> Sample:
    """The sample, knowing whether it changes within a series, if its kind depends on that."""
    if sample.orders_rows or not may_be_measured(sample) or not data.changes([place]):
        return sample
    return replace(sample, changes=True)


def _column(
    sample: Sample,
    settled: Mapping[str, Column],
    options: SeriesOptions,
    findings: Findings,
    has_texts: bool,
) -> Column:
    """The column that a sample makes, unless it could be read in two ways."""
    column = settled.get(folded(sample.name))
    inferred = column is None
    if column is None:
        doubts.refuse_serial_dates(sample)
        column = Column(sample.name, kind_of(sample, options))
    if column.kind == "time":
        doubts.refuse_mixed_zones(sample, options)
    if column.kind == "direction" and column.compass is None:
        column = doubts.with_compass(column, sample, findings, has_texts=has_texts)
    if folded(sample.name) not in map(folded, options.scale):
        if column.compass == "degrees":
            doubts.refuse_other_angles(sample, inferred=inferred)
    elif column.kind not in ("number", "step") and column.compass != "degrees":
        raise InputError(f"--scale names {quoted(sample.name)}, which does not hold numbers.")
    return column


def _notations(
    columns: Sequence[Column],
    samples: Sequence[Sample],
    settled: Mapping[str, Column],
    options: SeriesOptions,
    *,
    regional: bool,
) -> list[Notation]:
    pairs = list(zip(columns, samples, strict=True))
    numbers = [sample for column, sample in pairs if column.kind == "number"]
    if options.decimal != ",":
        inferred = [sample for sample in numbers if folded(sample.name) not in settled]
        doubts.refuse_two_decimal_marks(inferred, numbers)
    marks = frozenset(mark for sample in numbers for mark in decimal_marks(sample.numbers.values()))
    notations = []
    for column, sample in pairs:
        notation = notation_of(column, sample, options, table_marks=marks, regional=regional)
        if folded(sample.name) not in map(folded, options.types):
            notation = with_code_test(notation, sample)
        notations.append(replace(notation, inferred=folded(sample.name) not in settled))
    return notations
