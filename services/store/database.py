"""Database connections, their errors, and bulk writes."""

import hashlib
import json
import os
import struct
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, cast
from uuid import UUID

import psycopg
from psycopg import sql
from psycopg.adapt import Dumper
from psycopg.pq import Format
from sqlalchemy import URL, Connection, Engine, Table, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError, OperationalError
lazy import numpy as np

from ..errors import InputError, PotkaError, SetupError

_CONNECT = {
    "connect_timeout": 5,
    "client_encoding": "utf8",
    "application_name": "potka",
    # Notice a server that vanished without closing the connection.
    "keepalives_idle": 20,
    "keepalives_interval": 5,
    "keepalives_count": 4,
    # A prepared plan that was made for an empty table is very slow once the table has grown.
    "prepare_threshold": None,
}

# The SQLSTATEs that a retry does not fix: a cancelled statement, a limit in the server's settings,
# and a value beyond one of PostgreSQL's own limits.
_SERVER_LIMITS = ("57014", "53400")
_PERMANENT = (*_SERVER_LIMITS, "54")

_LOCK_TRIES = 40

# The default compression, pglz, is more than half of the server's cost of storing a parse.
_COMPRESS_QUICKLY = """
    SELECT set_config(name, 'lz4', true) FROM pg_settings
    WHERE name = 'default_toast_compression' AND 'lz4' = ANY (enumvals)
"""


def parse_url(url: str) -> URL:
    """Parse a PostgreSQL URL. Raises InputError for any other."""
    try:
        parsed = make_url(url)
    except ArgumentError, ValueError:
        parsed = None
    if parsed is None or parsed.get_backend_name() not in ("postgres", "postgresql"):
        raise InputError("A database URL looks like postgresql://USER:PASSWORD@HOST/DATABASE.")
    return parsed.set(drivername="postgresql")


def engine(url: str) -> Engine:
    """The calling process's engine for a database."""
    # The cache is by process, since a forked child must not use its parent's connections.
    return _engine(url, os.getpid())


@cache
def _engine(url: str, pid: int) -> Engine:
    new_engine = create_engine(
        parse_url(url).set(drivername="postgresql+psycopg"),
        connect_args=_CONNECT,
        pool_pre_ping=True,
        hide_parameters=True,
    )
    event.listen(new_engine, "handle_error", lambda context: _translate(context.original_exception))
    return new_engine


def autocommit(database: Engine) -> Connection:
    """A connection that holds no lock between statements, so a frozen client blocks nobody."""
    return database.connect().execution_options(isolation_level="AUTOCOMMIT")


def driver(db: Connection) -> psycopg.Connection[Any]:
    """The psycopg connection behind a SQLAlchemy one."""
    return cast(psycopg.Connection[Any], db.connection.dbapi_connection)


def is_outage(error: BaseException) -> bool:
    """Whether an error means that the server is unavailable, so the call may work later."""
    cause = error.orig if isinstance(error, DBAPIError) else error
    if not isinstance(cause, psycopg.OperationalError | psycopg.InterfaceError):
        return False
    return not (cause.sqlstate or "").startswith(_PERMANENT)


@contextmanager
def translating_errors() -> Iterator[None]:
    """Translate the errors of direct calls to psycopg, which SQLAlchemy's hook does not see."""
    try:
        yield
    except psycopg.Error as error:
        _translate(error)
        raise


def _translate(error: BaseException) -> None:
    """Raise a PotkaError in place of an error that the server's administrator can mend."""
    if isinstance(error, psycopg.errors.InsufficientPrivilege):
        raise SetupError(
            f"PostgreSQL refused: {error.diag.message_primary}. Potka's user must own the database "
            "and Potka's tables. Name the owner in POTKA_DATABASE_URL, or for a new database have "
            "an administrator run: ALTER DATABASE name OWNER TO user"
        ) from None
    if isinstance(error, psycopg.Error) and error.sqlstate in _SERVER_LIMITS:
        raise PotkaError(
            f"PostgreSQL stopped a statement: {error.diag.message_primary}. If a limit caused "
            "this, raise it for Potka's user, as in: ALTER ROLE user SET statement_timeout = 0"
        ) from None


def outage_message(error: BaseException) -> str:
    """A one-line message for an error that `is_outage`."""
    cause = str(error.orig if isinstance(error, DBAPIError) else error)
    return f"PostgreSQL could not do it: {' '.join(cause.split())}"


def digest(*values: Any) -> UUID:
    """A hash of JSON-like values, as a UUID that is the same on every machine."""
    content = json.dumps(values, sort_keys=True, default=str).encode()
    return UUID(bytes=hashlib.sha256(content).digest()[:16])


def copy(db: Connection, table: str, rows: Iterable[Sequence[Any]]) -> None:
    """Stream whole rows into a table, by COPY in binary."""
    name = sql.Identifier(*table.split("."))
    with translating_errors(), driver(db).cursor() as cursor:
        cursor.adapters.register_dumper(None, _RealsDumper)
        cursor.execute(sql.SQL("SELECT * FROM {} LIMIT 0").format(name))
        types = [column.type_code for column in cursor.description or ()]
        with cursor.copy(sql.SQL("COPY {} FROM STDIN (FORMAT BINARY)").format(name)) as stream:
            stream.set_types(types)
            for row in rows:
                stream.write_row(row)


def insert_new(db: Connection, table: Table, rows: Iterable[Sequence[Any]]) -> None:
    """Insert the rows whose keys are new. They go in key order, so two jobs cannot deadlock."""
    staging = f"arriving_{table.name}"
    columns = ", ".join(f'"{column.name}"' for column in table.columns)
    key = ", ".join(column.name for column in table.primary_key)
    db.exec_driver_sql(
        f"CREATE TEMP TABLE IF NOT EXISTS {staging} ON COMMIT DELETE ROWS "
        f"AS SELECT {columns} FROM {table.fullname} WITH NO DATA"
    )
    db.exec_driver_sql(_COMPRESS_QUICKLY)
    copy(db, staging, rows)
    db.exec_driver_sql(
        f"INSERT INTO {table.fullname} ({columns}) SELECT * FROM {staging} ORDER BY {key} "
        "ON CONFLICT DO NOTHING"
    )


def lock_tables(db: Connection, tables: Sequence[str], mode: str) -> None:
    """Lock tables until the transaction ends, in a way that cannot deadlock with the workers."""
    for _ in range(_LOCK_TRIES):
        try:
            # A failed try releases its locks before PostgreSQL checks for a deadlock, after 1 s.
            with db.begin_nested():
                db.exec_driver_sql("SET LOCAL lock_timeout = '400ms'")
                db.exec_driver_sql(f"LOCK TABLE {', '.join(tables)} IN {mode} MODE")
                db.exec_driver_sql("SET LOCAL lock_timeout TO DEFAULT")
            return
        except OperationalError as error:
            if not isinstance(error.orig, psycopg.errors.LockNotAvailable):
                raise
    raise PotkaError(
        "An import, a query or a backup keeps the database busy. Try again when it has ended."
    )


def analyze(db: Connection, changed: int, *tables: str) -> None:
    """Update the planner's statistics on some tables, if `changed` rows is a large write."""
    if changed >= 1000:
        db.exec_driver_sql("ANALYZE (SKIP_LOCKED) " + ", ".join(f"store.{t}" for t in tables))


class _RealsDumper(Dumper):
    """Writes a vector as real[] in one NumPy call, where psycopg would loop over the numbers."""

    format = Format.BINARY
    oid = psycopg.postgres.types["float4"].array_oid

    def dump(self, obj: Any) -> bytes:
        cells = np.empty(len(obj), dtype=[("bytes", ">i4"), ("value", ">f4")])
        cells["bytes"], cells["value"] = 4, obj
        # One dimension, no nulls, the element's type, the length, and the first index.
        header = struct.pack(">5i", 1, 0, psycopg.postgres.types["float4"].oid, len(obj), 1)
        return header + cells.tobytes()
