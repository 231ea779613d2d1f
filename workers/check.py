"""check: texts to findings. A series' texts are held to its data, and a document to good text."""

from collections.abc import Sequence
from uuid import UUID

from sqlalchemy import Connection

from .. import __version__
from ..schema import tables
from ..services.jobs import lifecycle
from ..services.jobs.work import Step, Task
from ..services.readers.series.conform import conform
from ..services.store import items, models, results
from ..services.store.database import insert_new
from .stage import Stage, Store, Work, characters, chunks
lazy from ..services.coherence.checking.messages import worded
lazy from ..services.coherence.ranker import Ranker


def plan(db: Connection, step: Step) -> Work:
    key: dict[str, object] = {"version_id": step.version_id, "potka": __version__}
    if step.form.parser:
        key["parser_id"] = step.form.parser_id
        lacking = items.lacks(tables.document_checks, source=tables.items.c.source, **key)
        texts = items.distinct_texts(step.snapshot, lacking, step.form.readable())
        if only := step.options.get("only"):
            texts = texts.where(items.among(list(map(UUID, only))))
        return chunks(texts, characters(step, 500_000))
    lacking = items.lacks(tables.checks, item_id=tables.items.c.id, **key)
    return chunks(items.each(step.snapshot, step.form.instructive() & lacking), 200_000)


def run(db: Connection, task: Task) -> Store:
    step = task.step
    model = models.load(db, models.get(db, step.version_id))
    if step.form.parser:
        return check_documents(db, step, model, task.items)
    rows = []
    for id, given in zip(task.items, items.load_series(db, task.items, step.form), strict=True):
        series = conform(given, model.columns)
        found = [
            {"text_number": number, **finding._asdict()}
            for number, text in enumerate(given.texts, 1)
            for finding in model.check(series, text)
        ]
        rows.append((step.version_id, id, found, step.job_id, __version__))
    return lambda db: insert_new(db, tables.checks, rows)


def check_documents(db: Connection, step: Step, ranker: Ranker, ids: Sequence[UUID]) -> Store:
    """Every sentence's likeliest finding is kept, so that any `--top` can be answered."""
    rows = []
    for source, text, parse in items.load_documents(db, ids, step.form):
        faults = ranker.check(parse)
        found = [
            finding._asdict() | {"reported": fault.is_reported}
            for fault, finding in zip(faults, worded(text, parse, faults), strict=True)
        ]
        rows.append((step.version_id, source, step.form.parser_id, found, step.job_id, __version__))
    return lambda db: insert_new(db, tables.document_checks, rows)


def close(db: Connection, step: Step) -> None:
    assert step.version_id is not None
    if step.options.get("only"):
        return
    checked = {"version_id": step.version_id, "collection_id": step.snapshot.collection_id}
    results.record_check(db, step.form.parser_id if step.form.parser else None, **checked)
    lifecycle.record(db, step.job_id, checked=checked)


STAGE = Stage("apply", plan, run, close, vital=False, seconds=1800)
