"""The stage `parse`: split documents into sentences and tokens. Equal texts are parsed once."""

from sqlalchemy import Connection

from ..services import config
from ..services.jobs.payloads import ParsePayload
from ..services.jobs.steps import Step, Task
from ..services.parsing.documents import parse_documents
from ..services.store import collections, items, parses, settings
from .stage import Stage, Store, Work, chunks, distinct_texts

# The characters in one task, which are a few seconds of work for each parser.
BUDGETS = {"stanza": 30_000, "spacy": 150_000, "lexical": 2_000_000, "conllu": 500_000}


def plan(db: Connection, step: Step[ParsePayload]) -> Work:
    missing = distinct_texts(step, ~step.input_spec.is_readable())
    return chunks(missing, BUDGETS[step.input_spec.parser_spec.name], overhead=50)


def run(db: Connection, task: Task[ParsePayload]) -> Store:
    input_spec = task.step.input_spec
    sources = items.load_sources(db, task.items)
    parsed = parse_documents(input_spec.parser_spec, list(sources.values()), config.load().device)
    return lambda db: parses.save(
        db, input_spec.parser_id, zip(sources, parsed, strict=True), task.step.job_id
    )


def close(db: Connection, step: Step[ParsePayload]) -> None:
    """Make the views show this parser's parses."""

    parser_id = settings.save(db, step.input_spec.identity())
    collections.change(db, step.snapshot.collection_id, parser_id=parser_id)


STAGE = Stage(ParsePayload, "parse", plan, run, close, stops_job=False, seconds=1800)
