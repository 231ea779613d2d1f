"""The scheduler: it recovers lost work and fires schedules. Two can safely run at once."""

import logging
import signal
import threading
import time
from collections.abc import Callable
from datetime import UTC, datetime

from ..services.jobs import dispatch, lifecycle, processes, schedules, tasks
from ..services.jobs.processes import Process
from ..services.store.database import autocommit
from . import broker, daemon, review
from .runtime import Runtime

log = logging.getLogger(__name__)

TICK_SECONDS = 1
PRUNE_SECONDS = 3600


def run(runtime: Runtime) -> None:
    """Do each duty once a second, until the process is told to stop."""
    daemon.start_logging(runtime.config)
    daemon.wait_for_schema(runtime)
    stopping = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stopping.set())
    prune_at = 0.0
    while not stopping.is_set():
        for duty in DUTIES:
            with daemon.logging_errors(duty.__name__):
                duty(runtime)
        if time.monotonic() > prune_at:
            prune_at = time.monotonic() + PRUNE_SECONDS
            with daemon.logging_errors("prune"), autocommit(runtime.database) as db:
                lifecycle.prune(db)
                processes.prune(db)
        stopping.wait(TICK_SECONDS)
    with daemon.logging_errors("leaving"), autocommit(runtime.database) as db:
        processes.leave(db, processes.current_name())


def heartbeat(runtime: Runtime) -> None:
    with autocommit(runtime.database) as db:
        processes.heartbeat(db, Process(processes.current_name(), "scheduler"))


def expire_leases(runtime: Runtime) -> None:
    """Take back the tasks of workers that have died or frozen."""
    with runtime.database.begin() as db:
        tasks.end_frozen(db)
        tasks.expire(db)


def fire_schedules(runtime: Runtime) -> None:
    for job_id in fire(runtime, datetime.now(UTC)):
        log.info("job %s: started by a schedule", job_id)


def advance_jobs(runtime: Runtime) -> None:
    """Advance the jobs whose worker died after its last commit."""
    with autocommit(runtime.database) as db:
        ready = db.scalars(lifecycle.ready_to_advance()).all()
    for job_id in ready:
        with daemon.logging_errors(f"job {job_id}"):
            runtime.push(job_id)


def resend_lost(runtime: Runtime) -> None:
    """Put the tasks that Redis has lost back in the waiting state."""
    with autocommit(runtime.database) as db:
        if queues := dispatch.queues_in_use(db):
            dispatch.requeue_lost(db, broker.waiting(runtime.broker_url, queues))


DUTIES: list[Callable[[Runtime], None]] = [
    heartbeat,
    expire_leases,
    fire_schedules,
    advance_jobs,
    resend_lost,
    Runtime.dispatch,
]


def fire(runtime: Runtime, now: datetime, model: str | None = None) -> list[int]:
    """Start a job for each due schedule, or for a named model's at once. Returns the jobs' ids."""
    with runtime.database.begin() as db:
        started = [review.submit(db, schedule) for schedule in schedules.take_due(db, now, model)]
    for job_id in started:
        runtime.push(job_id)
    return started
