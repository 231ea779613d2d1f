"""Run queries whose rows are streamed, so that memory does not grow with the result."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any

import psycopg
from psycopg.pq.abc import PGresult
from sqlalchemy import Connection, Engine, select

from ...schema.tables import logins
from ..errors import InputError, SetupError
from ..output.formats import Rows
from .database import driver, engine, is_outage, parse_url, translating_errors

_CHUNK_SIZE = 500
_ONLY_READS = "`potka sql` can only read, and only the views that it lists when given no query."


def stream(database: Engine, statement: str, /, **parameters: Any) -> Rows:
    """Run one statement in a read-only transaction, which is then rolled back."""

    def translated() -> Iterator[Sequence[Any]]:
        with translating_errors():
            yield from _stream(database, statement, parameters)

    rows = translated()
    return Rows(next(rows), rows)


def run_as_reader(url: str, statement: str) -> Rows:
    """Run a user's own SQL so that it cannot write.

    The login may only SELECT, and the transaction is read-only and rolled back. The protocol takes
    a single statement, so the user cannot commit first.
    """

    def guarded() -> Iterator[Sequence[Any]]:
        try:
            _require_query(engine(url), statement)
            yield from _stream(engine(url), statement, {})
        except psycopg.Error as error:
            if is_outage(error) and not error.diag.statement_position:
                raise
            raise InputError(_error_message(error)) from None

    rows = guarded()
    return Rows(next(rows), rows)


def reader_url(db: Connection, database_url: str) -> str:
    """The URL of the read-only login."""
    login = db.execute(select(logins)).first()
    if login is None:
        raise SetupError(
            "The database's user may not create roles, so there is no login that can only read. "
            "Have one made (docs/running.md), and name it in POTKA_READER_URL."
        )
    url = parse_url(database_url).difference_update_query(["user", "password"])
    return url.set(username=login.name, password=login.password).render_as_string(False)


def _require_query(database: Engine, statement: str) -> None:
    """Refuse a statement that returns no rows. The server describes it without running it."""
    with database.connect() as db:
        # A pooler such as PgBouncer keeps the same server connection only within a transaction.
        db.exec_driver_sql("SET TRANSACTION READ ONLY")
        server = driver(db).pgconn
        _require_success(server.prepare(b"", statement.encode(errors="replace")))
        if not _require_success(server.describe_prepared(b"")).nfields:
            raise InputError(f"That statement gives no rows. {_ONLY_READS}")


def _require_success(result: PGresult) -> PGresult:
    if result.status != psycopg.pq.ExecStatus.COMMAND_OK:
        raise psycopg.errors.error_from_result(result)
    return result


def _stream(database: Engine, statement: str, parameters: dict[str, Any]) -> Iterator[Any]:
    """Yield the names of the columns, and then the rows."""
    with database.connect() as db, driver(db).cursor() as cursor:
        # The caller may take any amount of time to read the rows.
        db.exec_driver_sql("SET TRANSACTION READ ONLY")
        db.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = 0")
        size = _CHUNK_SIZE if psycopg.capabilities.has_stream_chunked() else 1
        rows = cursor.stream(statement, parameters or None, size=size)
        try:
            head = list(islice(rows, 1))
            # An empty stream has no description, but its portal lasts until the rollback.
            description = cursor.pgresult if head else cursor.connection.pgconn.describe_portal(b"")
            assert description is not None
            yield [(description.fname(n) or b"").decode() for n in range(description.nfields)]
            yield from chain(head, rows)
        finally:
            rows.close()  # type: ignore[attr-defined]


def _error_message(error: psycopg.Error) -> str:
    writes = (psycopg.errors.ReadOnlySqlTransaction, psycopg.errors.InsufficientPrivilege)
    if isinstance(error, writes):
        return f"{error}\n{_ONLY_READS}"
    if isinstance(error, psycopg.errors.UndefinedTable):
        return f"{error}\nList the views with: potka sql"
    if "multiple commands" in str(error):
        return "`potka sql` takes one statement at a time."
    return str(error)
