"""Read the progress of a job and the state of the queues."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from typing import NamedTuple

from sqlalchemy import Connection, Engine, select, text

from ...schema.tables import jobs
from ..store.database import autocommit, driver, is_outage
from . import processes
from .lifecycle import channel, no_such_job
from .payloads import JobResult, Payload, payload_from_json, result_from_json

QUIET_SECONDS = 2
"""How long to wait for a notification before reading the job's state anyway."""

QUICK_SECONDS = 0.02
"""A progress query that takes longer than this is followed by a pause."""

PATIENCE_SECONDS = 6
"""How long a worker may take to start before it is reported missing."""

STALLED = timedelta(minutes=1)
"""How long tasks may be due, with none running, before that is reported."""


class StepProgress(NamedTuple):
    """A step, with the number of its items that are planned, done and failed."""

    id: int
    stage: str
    state: str
    total: int
    done: int
    failed: int
    queue: str | None
    payload: Payload


@dataclass(frozen=True)
class Progress:
    """The state of a job at one moment."""

    job_id: int
    title: str
    state: str
    steps: list[StepProgress]
    notes: list[str]
    result: JobResult
    obstacle: str | None = None
    """Why the job cannot move on, if something prevents it."""


class Backlog(NamedTuple):
    """The open tasks of one queue, for one release of Potka."""

    queue: str
    potka: str
    waiting: int
    running: int
    oldest: timedelta


_STEPS = text("""
    SELECT s.id, s.stage, s.state, coalesce(sum(t.size), 0),
           coalesce(sum(t.size) FILTER (WHERE t.state = 'done'), 0),
           coalesce(sum(t.size) FILTER (WHERE t.state = 'failed'), 0), max(t.queue), s.options
    FROM store.steps s LEFT JOIN store.tasks t ON t.step_id = s.id
    WHERE s.job_id = :job_id GROUP BY s.id ORDER BY s.id
""")

# A task in backoff is due in the future, so its waiting time is zero.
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

# An attempt that fails in an outage raises neither count, and is repeated without limit.
_LASTING_OUTAGE = text("""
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


def load(db: Connection, job_id: int, diagnose: bool = True) -> Progress:
    """The current state of a job. With `diagnose`, it includes any obstacle."""
    job = db.execute(select(jobs).where(jobs.c.id == job_id)).first()
    if job is None:
        raise no_such_job(job_id)
    steps = [
        StepProgress._make([*row[:-1], payload_from_json(row.stage, row.options)])
        for row in db.execute(_STEPS, {"job_id": job_id})
    ]
    queue = next((step.queue for step in steps if step.state == "running"), None)
    obstacle = None
    if diagnose and queue:
        obstacle = processes.obstacle(processes.alive(db), queue, job.potka) or lasting_outage(
            db, job_id
        )
    return Progress(
        job_id, job.title, job.state, steps, job.notes, result_from_json(job.result), obstacle
    )


def follow(database: Engine, job_id: int) -> Iterator[Progress | None]:
    """Yield a job's state after each change until it ends, and None while PostgreSQL is down."""
    patient_until = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            with autocommit(database) as db:
                db.detach()  # It will be listening, so it must not go back to the pool.
                db.exec_driver_sql(f"LISTEN {channel(job_id)}; SET application_name = 'potka wait'")
                while True:
                    started = time.monotonic()
                    progress = load(db, job_id, diagnose=started > patient_until)
                    # Counting the tasks of a huge job must not keep the server busy.
                    pause = min(20 * (time.monotonic() - started - QUICK_SECONDS), QUIET_SECONDS)
                    yield progress
                    if progress.state != "running":
                        return
                    time.sleep(max(pause, 0))
                    for _ in driver(db).notifies(timeout=QUIET_SECONDS, stop_after=1):
                        pass
        except Exception as error:
            if not is_outage(error):
                raise
            yield None
            time.sleep(1)


def lasting_outage(db: Connection, job_id: int | None = None) -> str | None:
    """A sentence about an error that makes a task retry without end, such as a full disk."""
    error = db.scalar(_LASTING_OUTAGE, {"job_id": job_id})
    return f"A task is tried again until this passes: {error}" if error else None


def is_stalled(db: Connection, queue: Backlog) -> bool:
    """Whether tasks have been due for a long time while no worker has run any."""
    return queue.oldest > STALLED and not db.scalar(_LATELY_ACTIVE, {"lately": STALLED})


def backlog(db: Connection) -> list[Backlog]:
    """The backlog of each queue that has open tasks."""
    return [Backlog(*row) for row in db.execute(_BACKLOG)]
