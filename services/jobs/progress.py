"""Watch a job."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, NamedTuple

from sqlalchemy import Connection, Engine, select, text

from ...schema.tables import jobs
from ..store.database import autocommit, driver, is_outage
from . import processes
from .lifecycle import channel, no_such_job

QUIET_SECONDS = 2
"""How long to listen before looking whether anything is in the way."""

QUICK_SECONDS = 0.02

PATIENCE_SECONDS = 6
"""How long a worker may take to start before it is reported missing."""

STALLED = timedelta(minutes=1)
"""How long tasks may be due, with none running, before that is reported."""


class StepProgress(NamedTuple):
    id: int
    stage: str
    state: str
    total: int
    done: int
    failed: int
    queue: str | None


@dataclass(frozen=True)
class Progress:
    job_id: int
    title: str
    state: str
    steps: list[StepProgress]
    notes: list[str]
    result: dict[str, Any]
    obstacle: str | None = None


class Backlog(NamedTuple):
    queue: str
    potka: str
    waiting: int
    running: int
    oldest: timedelta


_STEPS = text("""
    SELECT s.id, s.stage, s.state, coalesce(sum(t.size), 0),
           coalesce(sum(t.size) FILTER (WHERE t.state = 'done'), 0),
           coalesce(sum(t.size) FILTER (WHERE t.state = 'failed'), 0), max(t.queue)
    FROM store.steps s LEFT JOIN store.tasks t ON t.step_id = s.id
    WHERE s.job_id = :job_id GROUP BY s.id ORDER BY s.id
""")

# A task that is backing off is due in the future, and has waited for no time yet.
_BACKLOG = text("""
    SELECT t.queue, j.potka, count(*) FILTER (WHERE t.state <> 'running'),
           count(*) FILTER (WHERE t.state = 'running'),
           date_trunc('second', greatest(
               now() - min(t.due_at) FILTER (WHERE t.state <> 'running'), interval '0'))
    FROM store.steps s
    JOIN store.jobs j ON j.id = s.job_id
    JOIN store.tasks t ON t.step_id = s.id AND t.state IN ('waiting', 'queued', 'running')
    WHERE s.state = 'running' GROUP BY 1, 2 ORDER BY 1, 2
""")

# Attempts that met an outage are not counted, and are repeated for as long as it lasts.
_HELD_UP = text("""
    SELECT t.error FROM store.steps s JOIN store.tasks t ON t.step_id = s.id
    WHERE s.state = 'running' AND s.job_id = coalesce(:job_id, s.job_id)
      AND t.state IN ('waiting', 'queued', 'running') AND t.attempt - t.strikes - t.lapses > 3
      AND t.error IS NOT NULL
    LIMIT 1
""")

_LATELY_ACTIVE = text("""
    SELECT pg_postmaster_start_time() > now() - :lately OR EXISTS (
        SELECT FROM store.tasks
        WHERE state = 'running' OR greatest(started_at, finished_at) > now() - :lately)
""")


def look(db: Connection, job_id: int, diagnose: bool = True) -> Progress:
    job = db.execute(select(jobs).where(jobs.c.id == job_id)).first()
    if job is None:
        raise no_such_job(job_id)
    steps = [StepProgress(*row) for row in db.execute(_STEPS, {"job_id": job_id})]
    queue = next((step.queue for step in steps if step.state == "running"), None)
    obstacle = None
    if diagnose and queue:
        obstacle = processes.obstacle(processes.alive(db), queue, job.potka) or held_up(db, job_id)
    return Progress(job_id, job.title, job.state, steps, job.notes, job.result, obstacle)


def follow(database: Engine, job_id: int) -> Iterator[Progress | None]:
    """The job after each change, until it ends. None while PostgreSQL is away."""
    patient_until = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            with autocommit(database) as db:
                db.detach()  # It will be listening, so it must not go back to the pool.
                db.exec_driver_sql(f"LISTEN {channel(job_id)}; SET application_name = 'potka wait'")
                while True:
                    asked = time.monotonic()
                    progress = look(db, job_id, diagnose=asked > patient_until)
                    # Counting the tasks of a huge job must not keep the server busy.
                    rest = min(20 * (time.monotonic() - asked - QUICK_SECONDS), QUIET_SECONDS)
                    yield progress
                    if progress.state != "running":
                        return
                    time.sleep(max(rest, 0))
                    for _ in driver(db).notifies(timeout=QUIET_SECONDS, stop_after=1):
                        pass
        except Exception as error:
            if not is_outage(error):
                raise
            yield None
            time.sleep(1)


def held_up(db: Connection, job_id: int | None = None) -> str | None:
    """A sentence on the error that makes a task retry without end, such as a full disk."""
    error = db.scalar(_HELD_UP, {"job_id": job_id})
    return f"A task is tried again until this passes: {error}" if error else None


def is_stalled(db: Connection, queue: Backlog) -> bool:
    """Whether tasks have long been due, while no worker has run any."""
    return queue.oldest > STALLED and not db.scalar(_LATELY_ACTIVE, {"lately": STALLED})


def backlog(db: Connection) -> list[Backlog]:
    return [Backlog(*row) for row in db.execute(_BACKLOG)]
