"""Which columns of the data a dataset keeps, in what order, and how each is read."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from ...errors import InputError
from ...items import Column
from ..cells import Notation, is_gap
from ..findings import Findings, quoted, some
from ..headers import STEP, TIME, folded
from ..settings import SeriesOptions
from ..strings import Cell
from .data import Data
from .inference import SAMPLED, Sample, infer, typed
from .ordering import ordering_column
from .times import spelled_out

Cells = tuple[Cell, ...]

_MIDNIGHT = re.compile(r"[T ]0?0:00(:00)?$")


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
    samples = dict(enumerate(data.samples))
    _refuse_unknown_names(data.samples, options)
    split = _date_and_clock(data.samples, known, options)
    if split:
        samples[split[1]] = _joined_sample(data, *split)
        del samples[split[0]]
        if folded(options.time_column or "") == folded(data.samples[split[0]].name):
            options = options.model_copy(update={"time_column": samples[split[1]].name})
    places = _kept(samples, known, options)
    notations = infer(
        [samples[place] for place in places],
        _settled(known, options),
        options,
        findings,
        regional=data.regional,
        has_texts=has_texts,
    )
    columns = tuple(known) or tuple(notation.column for notation in notations)

    def pick(cells: Cells) -> Cells:
        if split:
            cells = (*cells[: split[1]], _joined(cells, *split), *cells[split[1] + 1 :])
        return tuple([cells[place] for place in places])

    order = _order(columns, options)
    if True in data.keyed or options.window:
        return Schema(columns, notations, order, "columns", pick)
    text_a_row = "" not in data.texts.counts and len(data.texts.cells) > len(data.files)
    if order is None or text_a_row:
        return Schema(columns, notations, order, "content", pick)
    findings.notes.append(
        "The data has no ids, so each file is one series. To cut it, see --id, --by and --window."
    )
    return Schema(columns, notations, order, "file", pick)


def _refuse_unknown_names(samples: Sequence[Sample], options: SeriesOptions) -> None:
    names = {folded(sample.name) for sample in samples}
    others = {"id", *(folded(name or "") for name in (options.id_column, options.text_column))}
    given = {
        "--columns": [name for name in options.columns if folded(name) not in others],
        "--type": list(options.types),
        "--time": [options.time_column] if options.time_column else [],
    }
    for flag, asked in given.items():
        if unknown := [name for name in asked if folded(name) not in names]:
            raise InputError(
                f"{flag} names {some(unknown)}, but the columns of the data are "
                f"{some(sample.name for sample in samples)}."
            )


def _date_and_clock(
    samples: Sequence[Sample], known: Sequence[Column], options: SeriesOptions
) -> tuple[int, int] | None:
    """The two columns of a table that writes its dates apart from its times of day."""
    apart = set(map(folded, (*options.by, *(column.name for column in known))))
    dates, clocks = [], []
    for place, sample in enumerate(samples):
        name = folded(sample.name)
        if name not in (*TIME.usual, "day", "dan", folded(options.time_column or "")):
            continue
        if sample.mostly(cell for cell, time in sample.times.items() if not time.days):
            clocks.append(place)
        elif name not in apart and sample.mostly(c for c, t in sample.times.items() if not t.clock):
            dates.append(place)
    return (dates[0], clocks[0]) if len(dates) == len(clocks) == 1 else None


def _joined(cells: Cells, date: int, clock: int) -> Cell:
    if is_gap(cells[date]) or is_gap(cells[clock]):
        return ""
    day = spelled_out(str(cells[date]))
    return f"{_MIDNIGHT.sub('', day)} {spelled_out(str(cells[clock]))}"


def _joined_sample(data: Data, date: int, clock: int) -> Sample:
    sample = Sample(data.samples[clock].name)
    for record in data:
        sample.add([_joined(record.cells, date, clock)])
        if len(sample.counts) >= SAMPLED:
            break
    return sample


def _kept(samples: dict[int, Sample], known: Sequence[Column], options: SeriesOptions) -> list[int]:
    places = {folded(sample.name): place for place, sample in samples.items()}
    if options.columns:
        asked = set(map(folded, (*options.columns, *options.by, options.time_column or "")))
        timely = [name for name, place in places.items() if _may_order(samples[place])]
        if not options.time_column and asked.isdisjoint(timely):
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


def _may_order(sample: Sample) -> bool:
    if folded(sample.name) in (*TIME.usual, *STEP.usual) and sample.mostly(sample.numbers):
        return True
    return sample.mostly(sample.times)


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


def _order(columns: Sequence[Column], options: SeriesOptions) -> int | None:
    order = ordering_column(columns, dated=bool(options.window or options.issued_column))
    if options.time_column:
        order = [folded(column.name) for column in columns].index(folded(options.time_column))
        if columns[order].kind not in ("time", "step"):
            raise InputError(f"--time names a {columns[order].kind}, not a time or a step.")
    if options.window and (order is None or columns[order].kind != "time"):
        raise InputError("--window needs a column of dates and times. Name it with --time.")
    if options.issued_column and order is None:
        raise InputError("--issued needs a column of times or steps. Name it with --time.")
    return order
