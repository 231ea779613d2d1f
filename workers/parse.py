"""parse: texts to sentences and tokens. Identical texts are parsed once."""

from uuid import UUID

from sqlalchemy import Connection

from ..services import config
from ..services.jobs.work import Step, Task
from ..services.parsing.documents import parse_documents
from ..services.store import collections, items, parses, settings
from .stage import Stage, Store, Work, chunks

# Characters in a task: a few seconds of work for each parser.
BUDGETS = {"stanza": 30_000, "spacy": 150_000, "lexical": 2_000_000, "conllu": 500_000}


def plan(db: Connection, step: Step) -> Work:
    missing = items.distinct_texts(step.snapshot, ~step.form.readable())
    if only := step.options.get("only"):
        missing = missing.where(items.among(list(map(UUID, only))))
    return chunks(missing, BUDGETS[step.form.spec.name], overhead=50)


def run(db: Connection, task: Task) -> Store:
    form = task.step.form
    sources = items.load_sources(db, task.items)
    made = parse_documents(form.spec, list(sources.values()), config.load().device)
    return lambda db: parses.save(
        db, form.parser_id, zip(sources, made, strict=True), task.step.job_id
    )


def close(db: Connection, step: Step) -> None:
    if step.options.get("only"):
        return
    parser_id = settings.save(db, step.form.identity())
    collections.change(db, step.snapshot.collection_id, parser_id=parser_id)


STAGE = Stage("parse", plan, run, close, vital=False, seconds=1800)
