"""Runs, and their results as commands print them."""

from collections.abc import Mapping
from typing import Any

from sqlalchemy import Connection, Engine, func, select, text
from sqlalchemy.dialects.postgresql import insert

from ...schema.tables import runs
from ...schema.tables import settings as settings_rows
from ..formats import Rows
from ..generation.settings import STATUSES
from . import settings
from .collections import Snapshot
from .query import stream

# Ties are broken by id, so that the same run always prints the same rows.
_IN_ORDER = 'min(position) OVER (PARTITION BY "group"), rank, id COLLATE "C"'

_SCORES = """
    SELECT id, "group", score, rank, percentile, reason FROM store.run_scores r WHERE run = %(run)s
"""

_CHECKED = "version_id = %(version_id)s AND collection_id = %(collection_id)s"

_BEST = """
    SELECT id, "group", score, rank, percentile, reason, unscored FROM (
        SELECT DISTINCT ON ("group") *, min(position) OVER rivals AS first,
               count(*) FILTER (WHERE score IS NULL) OVER rivals AS unscored
        FROM store.run_scores WHERE run = %(run)s
        WINDOW rivals AS (PARTITION BY "group")
        ORDER BY "group", rank, id COLLATE "C"
    ) best ORDER BY first
"""


def record_run(
    db: Connection,
    snapshot: Snapshot,
    version_id: int | None,
    made_with: Mapping[str, Any],
    job_id: int,
) -> int:
    key = snapshot._asdict() | {
        "version_id": version_id,
        "settings_id": settings.save(db, made_with),
    }
    again = {"job_id": job_id, "finished_at": func.now()}
    run = insert(runs).values(key | again).on_conflict_do_update(index_elements=key, set_=again)
    return int(db.execute(run.returning(runs.c.id)).scalar_one())


def scores(database: Engine, run: int, only: str = "true", **values: Any) -> Rows:
    """`only` is a condition on the row `r`, with its `values`."""
    return stream(database, f"{_SCORES} AND {only} ORDER BY {_IN_ORDER}", run=run, **values)


def best_scores(database: Engine, run: int) -> Rows:
    return stream(database, _BEST, run=run)


def worst_scores(database: Engine, run: int, count: int) -> Rows:
    worst = f'{_SCORES} AND score IS NOT NULL ORDER BY score, id COLLATE "C" LIMIT %(count)s'
    return stream(database, worst, run=run, count=count)


def generations(database: Engine, run: int, only: str = "true", **values: Any) -> Rows:
    """Candidates come as documents that `corpus add` takes, with the series as their group."""
    with database.connect() as db:
        decoding = select(settings_rows.c.value).join(runs).where(runs.c.id == run)
        candidates = db.execute(decoding).scalar_one()["candidates"] > 1
    names = """id || '/' || candidate AS id, id AS "group" """ if candidates else "id"
    query = f"""
        SELECT {names}, text, reason, status FROM store.run_generations r
        WHERE run = %(run)s AND {only} ORDER BY position, candidate
    """
    return stream(database, query, run=run, **values)


def findings(database: Engine, top: int | None, **checked: int) -> Rows:
    """`checked` has the ids of a version and a collection. `top` keeps each text's likeliest."""
    query = f"""
        SELECT id, sentence, start, "end", kind, probability, related, message, text_number
        FROM store.findings WHERE {_CHECKED} AND likeliest <= coalesce(%(top)s, likeliest)
        ORDER BY position, number
    """
    return stream(database, query, top=top, **checked)


def count_findings(db: Connection, **checked: int) -> str:
    texts = """
        SELECT sum(cardinality(texts)) FROM store.held JOIN store.checks USING (item_id)
    """
    kinds = f"""
        SELECT kind, count(DISTINCT (id, text_number)) FROM store.findings WHERE {_CHECKED}
        GROUP BY ROLLUP (kind) ORDER BY kind NULLS FIRST
    """
    total = db.exec_driver_sql(f"{texts} WHERE {_CHECKED}", checked).scalar() or 0
    (_, flagged), *counts = db.exec_driver_sql(kinds, checked).all()
    by_kind = "".join(f" {kind.capitalize()}: {count:,}." for kind, count in counts)
    return f"{flagged:,} of {total:,} texts have findings.{by_kind}"


def unscored(db: Connection, run: int) -> tuple[int, str | None]:
    """How many documents of a run have no score, and the commonest reason."""
    found = "SELECT count(reason), mode() WITHIN GROUP (ORDER BY reason) FROM store.run_scores"
    count, reason = db.execute(text(f"{found} WHERE run = :run"), {"run": run}).one()
    return count, reason


def statuses(db: Connection, run: int, only: str = "true", **values: Any) -> list[str]:
    """Sentences that count the series of each status, with the commonest reason for each."""
    query = f"""
        SELECT status, count(*), mode() WITHIN GROUP (ORDER BY reason) FROM store.run_generations r
        WHERE run = %(run)s AND candidate = 1 AND {only} GROUP BY status
    """
    found = {row[0]: row[1:] for row in db.exec_driver_sql(query, {"run": run, **values})}
    shown = [status for status in STATUSES if status != "false" or status in found]
    counts = (f"{found[status][0] if status in found else 0:,} {status}" for status in shown)
    notes = [f"Drafts: {', '.join(counts)}."]
    notes += [f"The commonest reason for {s}: {found[s][1]}" for s in STATUSES[1:] if s in found]
    if None in found:
        notes.append(f"{found[None][0]:,} were written by Potka 0.1, and have no status.")
    return notes
