"""Record runs, and read their results in the form that commands print."""

from collections.abc import Mapping
from typing import Any
from uuid import UUID

from sqlalchemy import Connection, Engine, func, select, text
from sqlalchemy.dialects.postgresql import insert

from ... import __version__
from ...schema.tables import checked_corpora, checked_datasets, runs
from ...schema.tables import settings as settings_rows
from ..generation.settings import STATUSES
from ..output.formats import Rows
from . import settings
from .collections import Snapshot
from .query import stream

# Ties are broken by id, so that the same run always prints the same rows.
_IN_ORDER = 'min(position) OVER (PARTITION BY "group"), rank, id COLLATE "C"'

_SCORES = """
    SELECT id, "group", score, rank, percentile, reason FROM store.run_scores r WHERE run = %(run)s
"""

# Selects the texts that have no score but have a finding, each with its likeliest one.
_FAULTY = """
    SELECT r.name AS id, r.group_name, s.score, NULL::bigint, NULL::float8,
           s.reason || ' ' || f.message, f.probability
    FROM store.run_items r
    JOIN store.scores s USING (version_id, source, potka)
    JOIN store.document_checks c USING (version_id, source, potka, parser_id),
    LATERAL (SELECT * FROM json_to_recordset(c.findings)
                 AS f (message text, probability float8, reported boolean)
             WHERE reported ORDER BY probability DESC LIMIT 1) f
    WHERE r.run = %(run)s AND r.held AND s.parser_id = r.settings_id AND s.score IS NULL
"""

_CHECKED = "version_id = %(version_id)s AND collection_id = %(collection_id)s"

_BEST = """
    SELECT id, "group", score, rank, percentile, reason, unscored FROM (
        SELECT DISTINCT ON ("group") *, min(position) OVER same_group AS first,
               count(*) FILTER (WHERE score IS NULL) OVER same_group AS unscored
        FROM store.run_scores WHERE run = %(run)s
        WINDOW same_group AS (PARTITION BY "group")
        ORDER BY "group", rank, id COLLATE "C"
    ) best ORDER BY first
"""


def record_run(
    db: Connection,
    snapshot: Snapshot,
    version_id: int | None,
    run_settings: Mapping[str, Any],
    job_id: int,
) -> int:
    """Record that a version has been applied to a whole snapshot. Returns the run's id."""
    key = snapshot._asdict() | {
        "version_id": version_id,
        "settings_id": settings.save(db, run_settings),
        "potka": __version__,
    }
    latest = {"job_id": job_id, "finished_at": func.now()}
    run = insert(runs).values(key | latest).on_conflict_do_update(index_elements=key, set_=latest)
    return int(db.execute(run.returning(runs.c.id)).scalar_one())


def is_stored(db: Connection, run: int) -> bool:
    return bool(db.scalar(select(runs.c.id).filter_by(id=run)))


def scores(database: Engine, run: int, only: str = "true", **values: Any) -> Rows:
    """A run's scores, by group and rank. `only` is an SQL condition on the row `r`."""
    return stream(database, f"{_SCORES} AND {only} ORDER BY {_IN_ORDER}", run=run, **values)


def best_scores(database: Engine, run: int) -> Rows:
    """The best text of each group."""
    return stream(database, _BEST, run=run)


def worst_scores(database: Engine, run: int, count: int) -> Rows:
    """The `count` lowest scores, and then up to as many unscored texts that have a finding."""
    worst = f"""
        SELECT id, "group", score, rank, percentile, reason FROM (
            (SELECT *, 0 AS probability FROM ({_SCORES} AND score IS NOT NULL) scored
             ORDER BY score, id COLLATE "C" LIMIT %(count)s)
            UNION ALL
            ({_FAULTY} ORDER BY probability DESC, r.name COLLATE "C" LIMIT %(count)s)
        ) worst ORDER BY score, probability DESC, id COLLATE "C"
    """
    return stream(database, worst, run=run, count=count)


def count_scored(db: Connection, run: int) -> int:
    query = text("SELECT count(score) FROM store.run_scores WHERE run = :run")
    return int(db.execute(query, {"run": run}).scalar_one())


def count_faulty(db: Connection, run: int) -> int:
    """How many texts of a run have a finding and no score."""
    query = db.exec_driver_sql(f"SELECT count(*) FROM ({_FAULTY}) faulty", {"run": run})
    return int(query.scalar_one())


def generations(database: Engine, run: int, only: str = "true", **values: Any) -> Rows:
    """A run's drafts. `only` is an SQL condition on the row `r`.

    Several candidates come as documents that `corpus add` takes, with their series as the group.
    """
    with database.connect() as db:
        decoding = select(settings_rows.c.value).join(runs).where(runs.c.id == run)
        candidates = db.execute(decoding).scalar_one()["candidates"] > 1
    names = """id || '/' || candidate AS id, id AS "group" """ if candidates else "id"
    query = f"""
        SELECT {names}, text, reason, status FROM store.run_generations r
        WHERE run = %(run)s AND {only} ORDER BY position, candidate
    """
    return stream(database, query, run=run, **values)


def findings(database: Engine, top: int | None, of_corpus: bool, **checked: int) -> Rows:
    """The reported findings of a version in a collection, or each text's `top` likeliest."""
    more = "text_number, text"
    if of_corpus:
        more = "text, reported" if top else "text"
    query = f"""
        SELECT id, sentence, start, "end", kind, probability, related, message, {more}
        FROM store.findings WHERE {_CHECKED} AND coalesce(likeliest <= %(top)s, reported)
        ORDER BY position, number
    """
    return stream(database, query, top=top, **checked)


def record_check(db: Connection, parser_id: UUID | None, **checked: int) -> None:
    """Make the views show this release's findings. `parser_id` is None for a dataset."""
    shown: dict[str, Any] = {"potka": __version__} | ({"parser_id": parser_id} if parser_id else {})
    new = insert(checked_corpora if parser_id else checked_datasets).values(checked | shown)
    db.execute(new.on_conflict_do_update(index_elements=checked, set_=shown))


def count_findings(db: Connection, **checked: int) -> str:
    """A sentence that counts the texts with findings, in all and by kind."""
    texts = "SELECT sum(cardinality(texts)) FROM store.checked"
    kinds = f"""
        SELECT kind, count(DISTINCT (id, text_number)) FROM store.findings
        WHERE {_CHECKED} AND reported GROUP BY ROLLUP (kind) ORDER BY kind NULLS FIRST
    """
    total = db.exec_driver_sql(f"{texts} WHERE {_CHECKED}", checked).scalar() or 0
    (_, flagged), *counts = db.exec_driver_sql(kinds, checked).all()
    by_kind = "".join(f" {kind.capitalize()}: {count:,}." for kind, count in counts)
    return f"{flagged:,} of {total:,} texts have findings.{by_kind}"


def unscored(db: Connection, run: int) -> tuple[int, str | None]:
    """How many documents of a run have no score, and the commonest reason."""
    query = "SELECT count(reason), mode() WITHIN GROUP (ORDER BY reason) FROM store.run_scores"
    count, reason = db.execute(text(f"{query} WHERE run = :run"), {"run": run}).one()
    return count, reason


def statuses(db: Connection, run: int, only: str = "true", **values: Any) -> list[str]:
    """Sentences that count the series of each status, with the commonest reason for each."""
    query = f"""
        SELECT status, count(*), mode() WITHIN GROUP (ORDER BY reason) FROM store.run_generations r
        WHERE run = %(run)s AND candidate = 1 AND {only} GROUP BY status
    """
    by_status = {row[0]: row[1:] for row in db.exec_driver_sql(query, {"run": run, **values})}
    shown = [status for status in STATUSES if status != "false" or status in by_status]
    counts = (
        f"{by_status[status][0] if status in by_status else 0:,} {status}" for status in shown
    )
    notes = [f"Drafts: {', '.join(counts)}."]
    notes += [
        f"The commonest reason for {s}: {by_status[s][1]}" for s in STATUSES[1:] if s in by_status
    ]
    if None in by_status:
        notes.append(f"{by_status[None][0]:,} were written by Potka 0.1, and have no status.")
    return notes
