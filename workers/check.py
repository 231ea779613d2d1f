"""check: the texts of series to what they contradict, add and leave out."""

from sqlalchemy import Connection

from ..schema import tables
from ..services.jobs import lifecycle
from ..services.jobs.work import Step, Task
from ..services.readers.conform import conform
from ..services.store import items, models
from ..services.store.database import insert_new
from .stage import Stage, Store, Work, chunks


def plan(db: Connection, step: Step) -> Work:
    lacking = items.lacks(tables.checks, item_id=tables.items.c.id, version_id=step.version_id)
    return chunks(items.each(step.snapshot, step.form.instructive() & lacking), 200_000)


def run(db: Connection, task: Task) -> Store:
    step = task.step
    generator = models.load(db, models.get(db, step.version_id))
    rows = []
    for id, given in zip(task.items, items.load_series(db, task.items, step.form), strict=True):
        series = conform(given, generator.columns)
        found = [
            {"text_number": number, **finding._asdict()}
            for number, text in enumerate(given.texts, 1)
            for finding in generator.check(series, text)
        ]
        rows.append((step.version_id, id, found, step.job_id))
    return lambda db: insert_new(db, tables.checks, rows)


def close(db: Connection, step: Step) -> None:
    checked = {"version_id": step.version_id, "collection_id": step.snapshot.collection_id}
    lifecycle.record(db, step.job_id, checked=checked)


STAGE = Stage("apply", plan, run, close, vital=False, seconds=1800)
