"""The stage `generate`: write drafts for series."""

from typing import Any

from sqlalchemy import Connection

from .. import __version__
from ..schema import tables
from ..services.errors import InputError
from ..services.generation.settings import Decoding
from ..services.jobs import lifecycle
from ..services.jobs.payloads import GeneratePayload
from ..services.jobs.steps import Step, Task
from ..services.readers.items import Series
from ..services.readers.series.conform import conform
from ..services.store import items, models, results, settings
from ..services.store.database import insert_new
from .stage import Stage, Store, Work, chunks
lazy from ..services.generation.generator import Generated

CandidateRow = tuple[Any, ...]
"""A candidate's number, text, reason, cluster, rules and statements, and then its status."""


def plan(db: Connection, step: Step[GeneratePayload]) -> Work:
    key = {"version_id": step.version_id, "settings_id": settings.key(step.settings)}
    lacking = items.lacks(tables.generations, item_id=tables.items.c.id, potka=__version__, **key)
    return chunks(items.work_items(step.snapshot, lacking), 60_000)


def run(db: Connection, task: Task[GeneratePayload]) -> Store:
    step = task.step
    generator = models.load(db, models.get(db, step.version_id))
    decoding, settings_id = Decoding.model_validate(step.settings), settings.key(step.settings)
    conforming: dict[Any, Series] = {}
    by_item: dict[Any, list[CandidateRow]] = {}
    for id, series in zip(
        task.items, items.load_series(db, task.items, step.input_spec), strict=True
    ):
        try:
            conforming[id] = conform(series, generator.columns)
        except InputError as error:
            by_item[id] = [(1, None, str(error), None, [], [], "none")]
    written = generator.apply(list(conforming.values()), decoding)
    by_item.update(zip(conforming, map(_rows, written), strict=True))
    rows = [
        (step.version_id, id, settings_id, *row, step.job_id, status, __version__)
        for id, candidates in by_item.items()
        for *row, status in candidates
    ]
    return lambda db: insert_new(db, tables.generations, rows)


def close(db: Connection, step: Step[GeneratePayload]) -> None:
    """Record the run, which makes the views show its drafts."""
    run = results.record_run(db, step.snapshot, step.version_id, step.settings, step.job_id)
    lifecycle.record(db, step.job_id, run=run)


def _rows(generated: Generated) -> list[CandidateRow]:
    """A row for each candidate, or one row with the reason why there is none."""
    return [
        (number, text, reason, generated.cluster, list(rules), citations, status)
        for number, (text, rules, citations, status, reason) in enumerate(generated.candidates, 1)
    ] or [(1, None, generated.reason, generated.cluster, [], [], generated.status)]


STAGE = Stage(GeneratePayload, "apply", plan, run, close, stops_job=False, seconds=1800)
