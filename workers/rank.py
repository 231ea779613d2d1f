"""rank: parses to scores. Ranks are a view, since they depend on the other documents."""

from sqlalchemy import Connection

from .. import __version__
from ..schema import tables
from ..services.jobs import lifecycle
from ..services.jobs.work import Step, Task
from ..services.store import items, models, results
from ..services.store.database import insert_new
from .check import check_documents
from .stage import Stage, Store, Work, characters, chunks


def plan(db: Connection, step: Step) -> Work:
    key = {"version_id": step.version_id, "parser_id": step.form.parser_id, "potka": __version__}
    lacking = items.lacks(tables.scores, source=tables.items.c.source, **key)
    texts = items.distinct_texts(step.snapshot, lacking, step.form.readable())
    return chunks(texts, characters(step, 1_000_000))


def run(db: Connection, task: Task) -> Store:
    step = task.step
    ranker = models.load(db, models.get(db, step.version_id))
    parser_id = step.form.parser_id
    rows, unscored = [], set()
    for source, parse in items.load_parses(db, task.items, step.form):
        score = ranker.score(parse)
        rows.append((step.version_id, source, parser_id, *score, step.job_id, __version__))
        if score.score is None:
            unscored.add(source)
    # Only their findings can tell which of these are among the worst.
    ids = items.with_sources(db, task.items, unscored) if ranker.checker and unscored else []
    store_checks = check_documents(db, step, ranker, ids) if ids else None

    def store(db: Connection) -> None:
        insert_new(db, tables.scores, rows)
        if store_checks:
            store_checks(db)

    return store


def close(db: Connection, step: Step) -> None:
    run = results.record_run(db, step.snapshot, step.version_id, step.form.identity(), step.job_id)
    lifecycle.record(db, step.job_id, run=run)


STAGE = Stage("apply", plan, run, close, needs=("parse", "grid"), vital=False, seconds=1800)
