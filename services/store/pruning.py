"""Remove old versions, replaced items, and the results that no run or view refers to."""

from datetime import timedelta
from typing import Any, NamedTuple
from uuid import UUID

from sqlalchemy import Connection, Table, text

from ...schema.tables import checks, document_checks, generations, grids, scores
from . import redaction, removal
from .database import lock_tables
from .items import InputSpec

# While these are locked no job starts, no import or collect commits, and no champion changes.
_LOCKED = [
    f"store.{table}"
    for table in ("collected_files", "jobs", "models", "versions", "trials", "members", "items")
]

# The steps of running jobs, and of recent ones that `potka job retry` could take up again.
_OPEN_STEPS = """
    CREATE TEMP TABLE open_steps ON COMMIT DROP AS
    SELECT s.*, j.result FROM store.steps s JOIN store.jobs j ON j.id = s.job_id
    WHERE j.state = 'running' OR j.state <> 'done' AND j.finished_at > :since
"""

_BUSY_VERSIONS = """
    SELECT v.version_id FROM store.named v
    JOIN open_steps s ON s.version_id = v.version_id OR s.options ->> 'model' = v.model
"""

_VERSIONS = f"""
    WITH RECURSIVE rollbacks AS (
        SELECT id, model_id, replaced_number, 0 AS depth FROM store.versions WHERE champion
        UNION ALL
        SELECT v.id, v.model_id, v.replaced_number, r.depth + 1
        FROM rollbacks r
        JOIN store.versions v ON (v.model_id, v.number) = (r.model_id, r.replaced_number)
        WHERE r.depth < least(:rollbacks, (SELECT count(*) FROM store.versions))
    ), removed AS (
        DELETE FROM store.versions v USING store.models m
        WHERE m.id = v.model_id AND v.created_at <= :since
          AND v.number IS DISTINCT FROM m.best_number
          AND v.id NOT IN (SELECT id FROM rollbacks)
          AND v.id NOT IN (SELECT version_id FROM store.named_runs WHERE current)
          AND v.id NOT IN ({_BUSY_VERSIONS})
        RETURNING m.name, v.number
    )
    SELECT name || '@' || number FROM removed ORDER BY name, number
"""

_SUPERSEDED_RUNS = """
    DELETE FROM store.runs
    WHERE id IN (SELECT run FROM store.named_runs WHERE NOT latest) AND finished_at <= :since
      AND id NOT IN (SELECT (result ->> 'run')::bigint FROM open_steps WHERE result ? 'run')
"""

# A former member stays if an open job includes it, if a schedule counts growth from a revision that
# held it, or if a version learned from it.
_FORMER_MEMBERS = """
    DELETE FROM store.members m
    WHERE m.removed IS NOT NULL
      AND NOT EXISTS (SELECT FROM open_steps s
                      WHERE s.collection_id = m.collection_id AND s.revision < m.removed)
      AND NOT EXISTS (SELECT FROM store.schedules s JOIN store.models k ON k.id = s.model_id
                      WHERE s.collection_id = m.collection_id
                        AND (k.tried ->> s.collection_id::text)::int
                            BETWEEN m.added AND m.removed - 1)
      AND NOT EXISTS (SELECT FROM store.versions v, unnest(v.items) learned
                      WHERE v.collection_id = m.collection_id AND learned = m.item_id)
"""

_UNUSED_TRIALS = """
    DELETE FROM store.trials t
    WHERE NOT EXISTS (SELECT FROM store.evaluations e, unnest(e.trials) used WHERE used = t.id)
"""

_RUN_TEXTS = "SELECT version_id, source, settings_id AS parser_id, potka FROM store.run_items"

_CHECKED_TEXTS = """
    SELECT k.version_id, h.source, k.parser_id, k.potka
    FROM store.held h JOIN store.checked_corpora k USING (collection_id)
"""

# For each table of results, a query with the key columns of the rows that are still referred to.
_REFERRED_TO = {
    scores: _RUN_TEXTS,
    document_checks: f"{_RUN_TEXTS} UNION ALL {_CHECKED_TEXTS}",
    generations: "SELECT * FROM store.run_items",
    checks: "SELECT * FROM store.held JOIN store.checked_datasets USING (collection_id)",
    grids: "SELECT * FROM store.held_grids",
}

_PARSES = """
    DELETE FROM store.parses WHERE parser_id NOT IN (
        SELECT unnest(CAST(:named_parsers AS uuid[]))
        UNION SELECT parser_id FROM store.collections WHERE parser_id IS NOT NULL
        UNION SELECT settings_id FROM store.runs
        UNION SELECT parser_id FROM store.checked_corpora)
"""


class Pruned(NamedTuple):
    """What a prune removed."""

    versions: list[str]
    counts: dict[str, int]
    """The count of each kind of row, apart from results that went with their version or item."""


def prune(db: Connection, age: timedelta, rollbacks: int) -> Pruned:
    """Prune in the caller's transaction, which a dry run rolls back.

    Versions younger than `age` stay, as do those that up to `rollbacks` rollbacks would restore.
    """
    lock_tables(db, _LOCKED, "EXCLUSIVE")
    values = {"since": db.scalar(text("SELECT now() - :age"), {"age": age}), "rollbacks": rollbacks}

    def run(statement: str) -> Any:
        return db.execute(text(statement), values)

    run(_OPEN_STEPS)
    versions = list(run(_VERSIONS).scalars())
    counts = {"versions": len(versions), "runs": run(_SUPERSEDED_RUNS).rowcount}
    run(_FORMER_MEMBERS)
    redaction.hash_unheld_texts(db)
    run(_UNUSED_TRIALS)
    counts["items"] = removal.remove_unheld_items(db)
    values["busy_parsers"] = _parser_ids(db, "SELECT form -> 'parser' FROM open_steps")
    values["named_parsers"] = values["busy_parsers"] + _parser_ids(
        db, "SELECT parser FROM store.collections UNION SELECT parser FROM store.versions"
    )
    for table, referred_to in _REFERRED_TO.items():
        counts[table.name] = run(_sweep(table, referred_to)).rowcount
    counts["parses"] = run(_PARSES).rowcount
    return Pruned(versions, counts)


def _sweep(table: Table, referred_to: str) -> str:
    """A statement that deletes the rows that nothing refers to, unless an open job needs them."""
    key = [column.name for column in table.primary_key if column.name != "candidate"]
    same = " AND ".join(f"kept.{name} = r.{name}" for name in key)
    if "version_id" in key:
        is_idle = f"r.version_id NOT IN ({_BUSY_VERSIONS})"
    else:
        is_idle = "r.parser_id <> ALL (CAST(:busy_parsers AS uuid[]))"
    return f"""
        DELETE FROM {table.fullname} r
        WHERE {is_idle} AND NOT EXISTS (SELECT FROM ({referred_to}) kept WHERE {same})
    """


def _parser_ids(db: Connection, query: str) -> list[UUID]:
    return list({InputSpec(parser=spec).parser_id for spec in db.scalars(text(query)) if spec})
