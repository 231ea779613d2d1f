"""What servers of one's own, and other platforms, do that the private servers on Linux do not."""

import os
import signal
import subprocess
from contextlib import contextmanager
from datetime import timedelta

import psutil
import pytest

from potka.services.errors import PotkaError
from potka.services.jobs import progress
from potka.services.local import binaries
from potka.services.store.database import engine, parse_url
from potka.services.store.query import stream
from potka.workers import broker

from ..deployment import free_port, self_signed, suspended, wait_until
from ..made_up import stories, write_jsonl
from .pooler import pooler

pytestmark = pytest.mark.xdist_group("faults")


def status(potka):
    rows = potka.rows("status", code=None)
    return {row["part"]: f"{row['state']}: {row['detail']}" for row in rows}


def url_of(potka, **changes):
    url = parse_url(potka.runtime.config.database_url).set(**changes)
    return url.render_as_string(hide_password=False)


@contextmanager
def until_done(process):
    with process:
        try:
            yield process
        finally:
            process.send_signal(signal.SIGTERM)


@contextmanager
def storing_a_parse_does(potka, action):
    potka.owner(f"""
        CREATE FUNCTION store.fault() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN {action}; END $$;
        CREATE TRIGGER fault BEFORE INSERT ON store.parses EXECUTE FUNCTION store.fault()
    """)
    try:
        yield
    finally:
        potka.owner("DROP FUNCTION store.fault CASCADE")


def test_a_spawned_worker_runs_a_job_over_checked_tls(potka, tmp_path):
    certificate, key = self_signed(tmp_path)
    port = free_port()
    redis = [
        binaries.redis(potka.home / "servers", lambda _: True, print),
        *("--bind", "127.0.0.1", "127.0.0.2", "--port", "0", "--tls-port", str(port), "--save", ""),
        *("--tls-cert-file", certificate, "--tls-key-file", key, "--tls-auth-clients", "no"),
    ]
    trusting = f"{port}/0?ssl_ca_certs={certificate}"
    # This is billiard's default on macOS.
    (tmp_path / "sitecustomize.py").write_text(
        "import billiard, sys\nif 'worker' in sys.orig_argv: billiard.set_start_method('spawn')"
    )
    with until_done(subprocess.Popen(redis, stdout=subprocess.DEVNULL)), potka.beside() as plain:
        own = plain.but(
            POTKA_BROKER_URL=f"rediss://127.0.0.1:{trusting}",
            CELERY_BROKER_URL=f"redis+socket://{tmp_path}/absent.sock",
            CELERY_BROKER_READ_URL=f"redis+socket://{tmp_path}/absent.sock",
            PYTHONPATH=os.pathsep.join(filter(None, [str(tmp_path), os.getenv("PYTHONPATH")])),
        )
        own("migrate")
        wait_until(lambda: status(own)["redis"].startswith("ok"))
        for untrusted in (f"127.0.0.1:{port}/0", f"127.0.0.2:{trusting}"):
            told = status(own.but(POTKA_BROKER_URL=f"rediss://{untrusted}"))["redis"]
            assert told.startswith("problem: Redis's certificate is not trusted")

        own("corpus add c --lang=en --parser=lexical", write_jsonl("c.jsonl", stories(2)))
        with until_done(own.start("worker --concurrency=1")) as worker:
            own("parse c")
            children = psutil.Process(worker.pid).children()
            assert any("spawn_main" in " ".join(child.cmdline()) for child in children)
            assert "parse: done in" in next(line for line in worker.stderr if " parse: " in line)
        assert own.value("SELECT count(DISTINCT id) FROM sentences") == 2


def test_a_user_who_does_not_own_the_database_is_told_so(potka):
    with potka.beside() as own:
        guest = own.but(POTKA_DATABASE_URL=url_of(own, database="postgres"))
        told = guest("migrate", code=2).err
    assert "permission denied for database" in told
    assert "ALTER DATABASE" in told


def test_sql_works_behind_a_pooler_and_a_backup_is_refused(potka):
    potka.add("c")
    sockets = parse_url(potka.runtime.config.database_url).query["host"]
    with pooler(f"{sockets}/.s.PGSQL.5432") as port:
        query = {"sslmode": "disable", "gssencmode": "disable"}
        pooled = potka.but(
            POTKA_DATABASE_URL=url_of(potka, host="127.0.0.1", port=port, query=query),
            POTKA_BROKER_URL=potka.runtime.broker_url,
        )
        # As a process of its own, since libpq would hold the GIL while it waits for the proxy.
        answer = pooled.start("sql --format=csv", "SELECT corpus FROM corpora").communicate()
        assert answer == ("corpus\nc\n", "")
        assert "PgBouncer" in pooled("backup c.dump", code=2).err


def test_a_statement_timeout_is_no_outage(potka):
    hasty = parse_url(potka.runtime.config.database_url).update_query_dict(
        {"options": "-c statement_timeout=300"}
    )
    database = engine(hasty.render_as_string(hide_password=False))
    with pytest.raises(PotkaError, match=r"statement timeout.*ALTER ROLE"):
        stream(database, "SELECT pg_sleep(9)")

    potka.add("c", 1)
    # The server reports this as it does a timeout, which on a busy machine would hit other calls.
    with storing_a_parse_does(potka, "PERFORM pg_cancel_backend(pg_backend_pid()), pg_sleep(9)"):
        job = potka.detach("grid c")
        counted = "SELECT error FROM store.tasks WHERE strikes > 0"
        assert "statement_timeout" in wait_until(lambda: potka.owner(counted))[0].error
    potka.ends_whole(job, count=1)


def test_an_outage_that_lasts_is_shown(potka):
    potka.add("c", 1)
    with storing_a_parse_does(potka, "RAISE disk_full USING MESSAGE = 'No space left on device'"):
        job = potka.detach("parse c")
        much_later = """
            UPDATE store.tasks SET attempt = 9, due_at = now() + interval '1 hour'
            WHERE state = 'waiting' AND error IS NOT NULL RETURNING strikes
        """
        assert wait_until(lambda: potka.owner(much_later)) == [(0,)]
    told = status(potka)
    assert told["retries"].startswith("problem") and "No space left" in told["retries"]
    assert "the oldest for 0:00:00." in told["queue parse"]
    assert "No space left" in potka("job show", job).err


def test_a_worker_that_starts_no_task_is_shown(potka, monkeypatch):
    potka.add("c", 1)
    # The task is marked as sent, and never reaches the worker.
    with monkeypatch.context() as patch, suspended(potka.process("scheduler")):
        patch.setattr(broker, "send", lambda *_: None)
        potka.detach("parse c")
        assert status(potka)["queue parse"].startswith("ok")
        potka.owner("UPDATE store.tasks SET due_at = now() - interval '1 minute'")
        patch.setattr(progress, "STALLED", timedelta(0))
        assert "starts no task" in status(potka)["queue parse"]
