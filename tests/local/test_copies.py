"""A copy of a home, and a home on a full disk."""

import subprocess
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from potka.services.jobs import schedules
from potka.services.local import home
from potka.workers import review, scheduler

from ..deployment import Deployment, suspended
from ..made_up import stories, write_jsonl


def now():
    return datetime.now(UTC)


@contextmanager
def without_scheduler(potka):
    """Its connections are closed too, since one may be inside a transaction and hold locks."""
    with suspended(potka.process("scheduler")):
        potka.owner("""
            SELECT pg_terminate_backend(pid) FROM pg_stat_activity
            WHERE application_name = 'potka' AND xact_start IS NOT NULL AND pid <> pg_backend_pid()
        """)
        yield


def test_a_copy_of_a_running_home_leaves_the_original_alone(potka):
    potka("corpus add c --lang=en --parser=lexical", write_jsonl("c.jsonl", stories(12)))
    for name in ("due", "busy"):
        potka(f"train c --name={name} --preset=classic")
        potka(f"schedule add {name} --cron='0 3 1 1 *' --apply=c --output={name}.csv")
    processes = {process.pid for process in potka.supervisor.children()}

    with Deployment.private(start=False, POTKA_CONCURRENCY=1) as copy:
        # The copy is made while one schedule is due and the other's run has begun.
        with without_scheduler(potka), potka.runtime.database.connect() as db:
            (busy,) = schedules.take_due(db, now(), "busy")
            job = review.submit(db, busy)
            db.commit()
            potka.owner("UPDATE store.schedules SET due_at = now()")
            potka.owner("CHECKPOINT")
            subprocess.run(["cp", "-a", potka.home, copy.home], check=True)
            potka.empty()

        assert "Nothing was running" in copy("down").err
        assert "The schedules of busy, due are paused" in copy("up").err
        assert scheduler.fire(copy.runtime, now()) == []
        assert copy.sql("SELECT job, outcome FROM decisions") == [
            {"job": job, "outcome": "cancelled"}
        ]
        assert copy.value("SELECT count(*) FROM documents") == 12

    assert list(Path().glob("*.csv")) == []
    assert {process.pid for process in potka.supervisor.children()} == processes
    potka.runtime.database.dispose()
    assert potka.rows("corpus list") == []
    assert {row["part"]: row["state"] for row in potka.rows("status", code=None)}["redis"] == "ok"


def test_a_full_disk_is_named(monkeypatch):
    monkeypatch.setattr(home, "LEAST_FREE_BYTES", 2**62)
    with Deployment.private(start=False) as potka:
        full = f"The disk that holds {potka.home} is full"
        assert full in potka("up", code=2).err
        assert potka.rows("status", code=1)[0]["detail"].startswith(full)
