"""Back up a database to one file, and restore it. A restore is one transaction."""

from collections.abc import Callable
from pathlib import Path

import psycopg
from sqlalchemy import Connection, Engine, text
from sqlalchemy.exc import DBAPIError

from ... import schema
from ..errors import InputError
from ..jobs import copies
from . import archives, setup
from .database import driver, lock_tables

FindProgram = Callable[[str, int], Path]
"""Finds one of PostgreSQL's programs, given its name and the oldest acceptable version."""

# These tables describe the servers and not the data, so a restore keeps their rows.
_LOCAL_TABLES = ("store.logins", "store.processes")

_REPLACED = "potka_replaced"

_RELATIONS = text("""
    SELECT oid::regclass::text FROM pg_class
    WHERE relnamespace = to_regnamespace(:schema) AND relkind = :kind
""")

# Every view that reads Potka's tables directly, whoever made it.
_VIEWS = text("""
    SELECT DISTINCT v.oid::regclass::text
    FROM pg_class v
    JOIN pg_rewrite r ON r.ev_class = v.oid
    JOIN pg_depend d ON d.objid = r.oid AND d.classid = 'pg_rewrite'::regclass
    JOIN pg_class t ON t.oid = d.refobjid AND d.refclassid = 'pg_class'::regclass
    WHERE t.relnamespace = 'store'::regnamespace AND v.relkind = 'v'
      AND pg_has_role(v.relowner, 'USAGE')
""")


def back_up(database: Engine, file: Path, find: FindProgram) -> None:
    """Write all of Potka's tables to a file."""
    with database.connect() as db:
        # Refused, so that a nightly backup of the wrong database cannot replace a good one.
        if setup.revision(db) is None or not _holds_data(db):
            raise InputError(
                "The database holds no corpus, dataset or model, so nothing was written. "
                "See which one is in use: potka status"
            )
        # pg_dump changes its session's settings, and a pooler would pass them on to others.
        if db.scalar(text("SELECT pg_backend_pid()")) != driver(db).info.backend_pid:
            raise InputError(
                "pg_dump must not go through a connection pooler such as PgBouncer. "
                "For this command, name PostgreSQL itself in POTKA_DATABASE_URL."
            )
        major = _major(db)
    archives.dump(database, find("pg_dump", major), file, empty=_LOCAL_TABLES)


def restore(database: Engine, file: Path, find: FindProgram, replace: bool) -> list[str]:
    """Replace the database's contents with a backup. Returns notes for the user."""
    with database.connect() as db:
        major = max(_major(db), archives.oldest_reader(file))
    pg_restore = find("pg_restore", major)
    with database.begin() as db:
        if setup.revision(db) != schema.REVISION:
            setup.migrate_within(db)
        lock_tables(db, [*db.scalars(_VIEWS), *_relations(db, "store", "r")], "ACCESS EXCLUSIVE")
        _refuse_if_in_use(db, replace)
        # The migration points the views at the new tables, so they keep grants and dependants.
        db.execute(text(f"ALTER SCHEMA store RENAME TO {_REPLACED}"))
        db.execute(text("CREATE SCHEMA store"))
        archives.load(db, pg_restore, file)
        _require_potka(db, file)
        db.execute(text(f"TRUNCATE {', '.join(_LOCAL_TABLES)}"))
        db.execute(text(f"INSERT INTO store.logins TABLE {_REPLACED}.logins"))
        setup.migrate_within(db)
        db.execute(text(f"INSERT INTO store.processes TABLE {_REPLACED}.processes"))
        _drop_replaced(db)
        db.execute(text(f"ANALYZE {', '.join(_relations(db, 'store', 'r'))}"))
        return copies.pause_schedules(db)


def _refuse_if_in_use(db: Connection, replace: bool) -> None:
    if not replace and _holds_data(db):
        raise InputError(
            "The database already holds data, so nothing was restored. Restore into a new "
            "POTKA_HOME or an empty database, or pass --replace to discard all that is here."
        )
    if job := db.scalar(text("SELECT min(id) FROM store.jobs WHERE state = 'running'")):
        raise InputError(f"Job {job} is running. Wait for it, or: potka job cancel {job}")


def _require_potka(db: Connection, file: Path) -> None:
    revision = setup.revision(db)
    if revision is None:
        raise InputError(f"{file} holds no database of Potka's, and nothing was changed.")
    if revision > schema.REVISION:
        raise InputError(f"A newer Potka made {file}. Upgrade Potka here, and restore it then.")


def _drop_replaced(db: Connection) -> None:
    # CASCADE is not used, since it would also drop what users have built on the tables.
    try:
        for kind, code in (("VIEW", "v"), ("TABLE", "r")):
            db.execute(text(f"DROP {kind} {', '.join(_relations(db, _REPLACED, code))}"))
        db.execute(text(f"DROP SCHEMA {_REPLACED}"))
    except DBAPIError as error:
        if not isinstance(error.orig, psycopg.errors.DependentObjectsStillExist):
            raise
        detail = str(error.orig.diag.message_detail).replace(_REPLACED, "store")
        raise InputError(
            f"Nothing was restored, since others' objects use Potka's tables:\n{detail}\n"
            "Drop those, or restore into an empty database."
        ) from None


def _holds_data(db: Connection) -> bool:
    query = "SELECT EXISTS (TABLE store.collections) OR EXISTS (TABLE store.models)"
    return bool(db.scalar(text(query)))


def _relations(db: Connection, schema_name: str, kind: str) -> list[str]:
    """The full names of a schema's tables ("r") or views ("v")."""
    return list(db.scalars(_RELATIONS, {"schema": schema_name, "kind": kind}))


def _major(db: Connection) -> int:
    return driver(db).info.server_version // 10_000
