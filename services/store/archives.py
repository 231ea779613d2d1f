"""Write an archive in pg_dump's custom format, and load one inside a transaction."""

import os
import re
import subprocess
from collections.abc import Iterable
from itertools import batched, takewhile
from pathlib import Path
from tempfile import TemporaryFile

import psycopg
from psycopg.conninfo import make_conninfo
from sqlalchemy import Connection, Engine

from ..errors import InputError, PotkaError
from ..output.atomic import atomic_write
from .database import driver, is_outage, translating_errors

SCHEMA = "store"

# The first major version of PostgreSQL that reads each version of the format.
_READ_SINCE = {(1, 15): 16, (1, 16): 17}

_COPY = re.compile(rb"COPY .* FROM stdin;\n")

# Lines that only psql knows, and a setting that servers before PostgreSQL 17 lack.
_SKIPPED = (b"\\restrict ", b"\\unrestrict ", b"SET transaction_timeout ")


def oldest_reader(file: Path) -> int:
    """The oldest major version whose pg_restore reads the file; 0 if any does."""
    with file.open("rb") as archive:
        header = archive.read(7)
    if len(header) < 7 or not header.startswith(b"PGDMP"):
        raise InputError(f"{file} is not a backup. One is made by: potka backup FILE")
    version = header[5], header[6]
    return max((major for since, major in _READ_SINCE.items() if version >= since), default=0)


def dump(database: Engine, pg_dump: Path, file: Path, empty: Iterable[str]) -> None:
    """Write the tables to a file that only its owner can read. Tables in `empty` get no rows."""
    _, parameters = database.dialect.create_connect_args(database.url)
    # Any user can read a process's command line, so the password goes in the environment.
    public = {
        name: value
        for name, value in parameters.items()
        if name not in ("context", "password", "sslpassword")
    }
    secret = {"PGPASSWORD": parameters["password"]} if "password" in parameters else {}
    command: list[str | Path] = [
        *(pg_dump, "--format=custom", "--no-password", f"--schema={SCHEMA}"),
        *(f"--exclude-table-data={table}" for table in empty),
        f"--dbname={make_conninfo(**public)}",
    ]
    with atomic_write(file, "wb", private=True) as out:
        done = subprocess.run(command, stdout=out, stderr=subprocess.PIPE, env=os.environ | secret)
        if done.returncode:
            message = done.stderr.decode(errors="replace").strip()
            raise PotkaError(f"The backup failed, and {file} is as it was. {message}")


def load(db: Connection, pg_restore: Path, file: Path) -> None:
    """Create the archive's tables in an empty schema, in the caller's transaction.

    pg_restore only prints the SQL. If it connected itself, it would commit before the caller had
    migrated the tables and paused their schedules.
    """
    command: list[str | Path] = [
        *(pg_restore, "--no-owner", "--no-privileges", "--no-tablespaces"),
        *(f"--schema={SCHEMA}", "--file=-", file.absolute()),
    ]
    with (
        TemporaryFile() as errors,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors) as process,
    ):

        def lines() -> Iterable[bytes]:
            assert process.stdout is not None
            # A line without a line end was cut short by the error that is raised below.
            yield from (line for line in process.stdout if line.endswith(b"\n"))
            if process.wait():
                errors.seek(0)
                message = errors.read().decode(errors="replace").strip()
                raise InputError(f"{file} cannot be read, and nothing was changed. {message}")

        try:
            _run_script(db, lines())
        except psycopg.Error as error:
            if is_outage(error):
                raise
            raise InputError(f"{file} cannot be loaded, and nothing was changed: {error}") from None


def _run_script(db: Connection, script: Iterable[bytes]) -> None:
    """Run pg_restore's SQL as psql would, streaming the rows that follow each COPY."""
    lines = iter(script)
    statements: list[bytes] = []
    with translating_errors(), driver(db).cursor() as cursor:
        for line in lines:
            if _COPY.fullmatch(line):
                cursor.execute(b"".join(statements))
                statements.clear()
                with cursor.copy(line) as stream:
                    for rows in batched(takewhile(b"\\.\n".__ne__, lines), 100, strict=False):
                        stream.write(b"".join(rows))
            elif not line.startswith(_SKIPPED):
                statements.append(line)
        # The script changes the session's settings, among them its search path.
        cursor.execute(b"".join(statements) + b"RESET ALL")
