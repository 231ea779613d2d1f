"""generate: series to texts."""

from typing import Any

from sqlalchemy import Connection

from .. import __version__
from ..schema import tables
from ..services.errors import InputError
from ..services.generation.settings import Decoding
from ..services.jobs import lifecycle
from ..services.jobs.work import Step, Task
from ..services.readers.items import Series
from ..services.readers.series.conform import conform
from ..services.store import items, models, results, settings
from ..services.store.database import insert_new
from .stage import Stage, Store, Work, chunks
lazy from ..services.generation.generator import Generated

Row = tuple[Any, ...]
"""A candidate's number, text, reason, cluster, rules and statements, and then its status."""


def plan(db: Connection, step: Step) -> Work:
    key = {"version_id": step.version_id, "settings_id": settings.key(step.settings)}
    lacking = items.lacks(tables.generations, item_id=tables.items.c.id, potka=__version__, **key)
    return chunks(items.each(step.snapshot, lacking), 60_000)


def run(db: Connection, task: Task) -> Store:
    step = task.step
    generator = models.load(db, models.get(db, step.version_id))
    decoding, settings_id = Decoding.model_validate(step.settings), settings.key(step.settings)
    fitting: dict[Any, Series] = {}
    made: dict[Any, list[Row]] = {}
    for id, series in zip(task.items, items.load_series(db, task.items, step.form), strict=True):
        try:
            fitting[id] = conform(series, generator.columns)
        except InputError as error:
            made[id] = [(1, None, str(error), None, [], [], "none")]
    written = generator.apply(list(fitting.values()), decoding)
    made.update(zip(fitting, map(_rows, written), strict=True))
    rows = [
        (step.version_id, id, settings_id, *row, step.job_id, status, __version__)
        for id, own in made.items()
        for *row, status in own
    ]
    return lambda db: insert_new(db, tables.generations, rows)


def close(db: Connection, step: Step) -> None:
    run = results.record_run(db, step.snapshot, step.version_id, step.settings, step.job_id)
    lifecycle.record(db, step.job_id, run=run)


def _rows(made: Generated) -> list[Row]:
    return [
        (number, text, reason, made.cluster, list(rules), citations, status)
        for number, (text, rules, citations, status, reason) in enumerate(made.candidates, 1)
    ] or [(1, None, made.reason, made.cluster, [], [], made.status)]


STAGE = Stage("apply", plan, run, close, vital=False, seconds=1800)
