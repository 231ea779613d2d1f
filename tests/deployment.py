"""Real servers and workers for a test, driven as a user drives them."""

import io
import json
import os
import secrets
import shlex
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import psutil
from sqlalchemy import text

from potka.cli import deployment as cli_deployment
from potka.cli.main import main
from potka.services import config
from potka.services.local import servers
from potka.services.store.database import autocommit, parse_url
from potka.workers.runtime import Runtime

COMMAND = [sys.executable, "-P", "-m", "potka"]


class Result(NamedTuple):
    code: int
    out: str
    err: str


def wait_until(condition, seconds=90):
    """For what another process does. The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return found


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return taken.getsockname()[1]


def self_signed(folder):
    """The files of a certificate for 127.0.0.1 and of its key."""
    certificate, key = folder / "certificate.pem", folder / "key.pem"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1"
    names = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"]
    command = [*request.split(), *names, "-out", certificate, "-keyout", key]
    subprocess.run(command, check=True, capture_output=True)
    return certificate, key


@contextmanager
def suspended(process):
    process.suspend()
    try:
        yield
    finally:
        process.resume()


@contextmanager
def reachable_folder():
    """Pytest's own are closed to the account that runs PostgreSQL for root."""
    folder = Path(tempfile.mkdtemp(prefix="potka-test-", dir="/tmp"))
    folder.chmod(0o755)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


class Deployment:
    def __init__(self, **variables):
        outside = {k: v for k, v in os.environ.items() if not k.startswith(("POTKA_", "STANZA_"))}
        # Stanza's real site is never asked for a model: nothing listens on this port.
        offline = {"STANZA_RESOURCES_URL": "http://127.0.0.1:9"}
        self.environment = outside | offline | {k: str(v) for k, v in variables.items()}

    @classmethod
    @contextmanager
    def private(cls, start=True, home="home", **variables):
        with reachable_folder() as folder:
            this = cls(**{"POTKA_HOME": folder / home, "POTKA_CONCURRENCY": 2} | variables)
            try:
                if start:
                    this("up")
                yield this
            finally:
                this("down")

    @contextmanager
    def beside(self):
        """Servers of one's own: a new database on this server, with an owner who is no superuser.

        It has no workers, and its Redis is a database that this deployment does not use.
        """
        name, password = f"own_{secrets.token_hex(4)}", secrets.token_hex(8)
        config = self.runtime.config
        url = parse_url(config.database_url).set(username=name, password=password, database=name)
        with autocommit(self.runtime.database) as db:
            db.exec_driver_sql(f"CREATE ROLE {name} LOGIN CREATEROLE PASSWORD '{password}'")
            db.exec_driver_sql(f"CREATE DATABASE {name} OWNER {name}")
            try:
                yield Deployment(
                    POTKA_HOME=self.home,
                    POTKA_DATABASE_URL=url.render_as_string(hide_password=False),
                    POTKA_BROKER_URL=f"{config.broker_url}?virtual_host=1",
                )
            finally:
                db.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")
                db.exec_driver_sql(f"DROP ROLE {name}")

    def but(self, **variables):
        other = Deployment()
        other.environment = self.environment | {k: str(v) for k, v in variables.items()}
        return other

    @property
    def home(self):
        return Path(self.environment["POTKA_HOME"])

    def __call__(self, first, *rest, code=0):
        """Run a command in this process, which is quicker. `first` is split as a shell would."""
        out, err = io.StringIO(), io.StringIO()
        cli_deployment.runtime.cache_clear()
        with (
            mock.patch.dict(os.environ, self.environment, clear=True),
            mock.patch.object(sys, "argv", ["potka", *shlex.split(first), *map(str, rest)]),
            redirect_stdout(out),
            redirect_stderr(err),
        ):
            try:
                main()
            except SystemExit as exit:
                result = Result(exit.code or 0, out.getvalue(), err.getvalue())
        assert code is None or result.code == code, result.err + result.out
        return result

    def start(self, first, *rest, **options):
        """Run a command as a process of its own."""
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        command = [*COMMAND, *shlex.split(first), *map(str, rest)]
        return subprocess.Popen(command, env=self.environment, **pipes | options)

    def rows(self, *arguments, code=0):
        return json.loads(self(*arguments, "--format=json", code=code).out)

    def sql(self, query):
        return self.rows("sql", query)

    def column(self, query):
        return [next(iter(row.values())) for row in self.sql(query)]

    def value(self, query):
        (value,) = self.column(query)
        return value

    def detach(self, *arguments):
        return int(self(*arguments, "--detach").out)

    @property
    def runtime(self):
        with mock.patch.dict(os.environ, self.environment, clear=True):
            found = config.load()
        return Runtime(servers.running(found) if found.private else found)

    def owner(self, statement, **parameters):
        """SQL as the database's owner, who sees the tables."""
        with self.runtime.database.begin() as db:
            result = db.execute(text(statement), parameters)
            return result.all() if result.returns_rows else []

    def empty(self):
        for job in self.column("SELECT job FROM jobs WHERE state = 'running'"):
            self("job cancel", job, code=None)
        for table in ("schedules", "jobs", "models", "collections", "items", "parses", "grids"):
            self.owner(f"DELETE FROM store.{table}")

    @property
    def supervisor(self):
        return psutil.Process(json.loads((self.home / "servers.json").read_text())["supervisor"])

    def process(self, program):
        """postgres, redis-server, worker or scheduler, once the supervisor has it running."""

        def find():
            for child in self.supervisor.children():
                try:
                    if program in (child.name(), *child.cmdline()[-1:]):
                        return child
                except psutil.Error:
                    continue
            return None

        return wait_until(find)
