"""The stage `rank`: score parsed documents. The ranks themselves are computed in a view."""

from sqlalchemy import Connection

from .. import __version__
from ..schema import tables
from ..services.jobs import lifecycle
from ..services.jobs.payloads import RankPayload
from ..services.jobs.steps import Step, Task
from ..services.store import items, models, results
from ..services.store.database import insert_new
from .check import check_documents
from .stage import Stage, Store, Work, chunks, distinct_texts, ranker_budget
lazy from ..services.coherence.batch import with_results


def plan(db: Connection, step: Step[RankPayload]) -> Work:
    key = {
        "version_id": step.version_id,
        "parser_id": step.input_spec.parser_id,
        "potka": __version__,
    }
    lacking = items.lacks(tables.scores, source=tables.items.c.source, **key)
    texts = distinct_texts(step, lacking, step.input_spec.is_readable())
    return chunks(texts, ranker_budget(step, 3_000_000))


def run(db: Connection, task: Task[RankPayload]) -> Store:
    step = task.step
    ranker = models.load(db, models.get(db, step.version_id))
    parser_id = step.input_spec.parser_id
    parses = items.load_parses(db, task.items, step.input_spec)
    rows, unscored = [], set()
    for (source, _), score in with_results(ranker.score_all, parses):
        rows.append((step.version_id, source, parser_id, *score, step.job_id, __version__))
        if score.score is None:
            unscored.add(source)
    # Texts with no score are checked, so that `rank --worst` can list those with findings.
    ids = items.with_sources(db, task.items, unscored) if ranker.checker and unscored else []
    store_checks = check_documents(db, step, ranker, ids) if ids else None

    def store(db: Connection) -> None:
        insert_new(db, tables.scores, rows)
        if store_checks:
            store_checks(db)

    return store


def close(db: Connection, step: Step[RankPayload]) -> None:
    """Record the run, which makes the views show its scores."""
    run = results.record_run(
        db, step.snapshot, step.version_id, step.input_spec.identity(), step.job_id
    )
    lifecycle.record(db, step.job_id, run=run)


STAGE = Stage(RankPayload, "apply", plan, run, close, stops_job=False, seconds=1800)
