"""The stage `check`: find the faults of documents, or of the texts written about series."""

from collections.abc import Sequence
from uuid import UUID

from sqlalchemy import Connection

from .. import __version__
from ..schema import tables
from ..services.jobs import lifecycle
from ..services.jobs.payloads import CheckKey, CheckPayload
from ..services.jobs.steps import Step, Task
from ..services.readers.series.conform import conform
from ..services.store import items, models, results
from ..services.store.database import insert_new
from .stage import Stage, Store, Work, chunks, distinct_texts, ranker_budget
lazy from ..services.coherence.batch import with_results
lazy from ..services.coherence.checking.messages import as_findings
lazy from ..services.coherence.ranker import Ranker


def plan(db: Connection, step: Step[CheckPayload]) -> Work:
    key: dict[str, object] = {"version_id": step.version_id, "potka": __version__}
    if step.input_spec.parser:
        key["parser_id"] = step.input_spec.parser_id
        lacking = items.lacks(tables.document_checks, source=tables.items.c.source, **key)
        texts = distinct_texts(step, lacking, step.input_spec.is_readable())
        return chunks(texts, ranker_budget(step, 1_500_000))
    lacking = items.lacks(tables.checks, item_id=tables.items.c.id, **key)
    return chunks(
        items.work_items(step.snapshot, step.input_spec.is_trainable() & lacking), 200_000
    )


def run(db: Connection, task: Task[CheckPayload]) -> Store:
    step = task.step
    model = models.load(db, models.get(db, step.version_id))
    if step.input_spec.parser:
        return check_documents(db, step, model, task.items)
    rows = []
    for id, stored in zip(
        task.items, items.load_series(db, task.items, step.input_spec), strict=True
    ):
        series = conform(stored, model.columns)
        findings = [
            {"text_number": number, **finding._asdict()}
            for number, text in enumerate(stored.texts, 1)
            for finding in model.check(series, text)
        ]
        rows.append((step.version_id, id, findings, step.job_id, __version__))
    return lambda db: insert_new(db, tables.checks, rows)


def check_documents(db: Connection, step: Step, ranker: Ranker, ids: Sequence[UUID]) -> Store:
    """Check documents. Each sentence's likeliest finding is stored, so that any `--top` works."""
    documents = items.load_documents(db, ids, step.input_spec)
    rows = []
    for (source, text, parse), faults in with_results(ranker.check_all, documents):
        findings = [
            finding._asdict() | {"reported": fault.is_reported}
            for fault, finding in zip(faults, as_findings(text, parse, faults), strict=True)
        ]
        rows.append(
            (step.version_id, source, step.input_spec.parser_id, findings, step.job_id, __version__)
        )
    return lambda db: insert_new(db, tables.document_checks, rows)


def close(db: Connection, step: Step[CheckPayload]) -> None:
    """Make the views show the findings."""
    assert step.version_id is not None
    checked = CheckKey(version_id=step.version_id, collection_id=step.snapshot.collection_id)
    results.record_check(
        db, step.input_spec.parser_id if step.input_spec.parser else None, **checked
    )
    lifecycle.record(db, step.job_id, checked=checked)


STAGE = Stage(CheckPayload, "apply", plan, run, close, stops_job=False, seconds=1800)
