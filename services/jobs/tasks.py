"""Every change to the state of a task: claims, leases, retries and failures."""

from collections.abc import Sequence
from datetime import timedelta
from enum import Enum, auto
from typing import Any
from uuid import UUID

from sqlalchemy import (
    ColumnElement,
    Connection,
    RowMapping,
    Select,
    delete,
    func,
    insert,
    literal,
    select,
    text,
    update,
)

from ... import __version__
from ...schema.tables import jobs, steps, tasks
from .lifecycle import channel
from .steps import Step, Task

SPLIT_INTO = 8
"""The number of tasks into which a failing task is split, to isolate the item at fault."""
MAX_ERRORS = 5
MAX_EXPIRED_LEASES = 12
"""The limits at which a task of one item is given up."""
MAX_BACKOFF_SECONDS = 30


class FailureKind(Enum):
    """Why an attempt failed, which decides whether the task is retried."""

    OUTAGE = auto()
    """A server was unavailable. The task is retried without limit."""
    EXPIRED_LEASE = auto()
    """The whole worker died or froze. That is rarely an item's fault, so the limit is high."""
    RETRYABLE = auto()
    """The code raised an unexpected error, or its process crashed."""
    PERMANENT = auto()
    """An item was refused or passed the deadline, and a retry would end the same way."""
    SETUP = auto()
    """The machine lacks something, so every task of the step would fail in the same way."""


def add(db: Connection, step: Step, queue: str, seconds: int, work: Select[Any]) -> None:
    """Add a task for each row of `work`, which selects an array of ids."""
    rows = work.add_columns(literal(step.id), literal(queue), literal(seconds))
    db.execute(insert(tasks).from_select(["items", "step_id", "queue", "seconds"], rows))


def claim(db: Connection, task_id: int, worker: str, lease: timedelta) -> Task | None:
    """Take a lease on a queued task.

    Returns None if the task was taken already, was cancelled, or belongs to another release.
    """
    claimed = (
        update(tasks)
        .where(tasks.c.id == task_id, tasks.c.state == "queued", tasks.c.step_id == steps.c.id)
        .where(steps.c.job_id == jobs.c.id, jobs.c.potka == __version__)
        .values(
            state="running",
            attempt=tasks.c.attempt + 1,
            worker=worker,
            started_at=func.now(),
            lease_until=func.now() + lease,
        )
        .returning(tasks.c.attempt, tasks.c["items"], *steps.c)
    )
    row = db.execute(claimed).mappings().first()
    return Task(task_id, row["attempt"], Step.from_row(row), row["items"]) if row else None


def renew(db: Connection, task: Task, lease: timedelta) -> bool:
    """Extend the lease. Returns whether the attempt still holds the task."""
    renewal = update(tasks).where(held_by(task)).values(lease_until=func.now() + lease)
    return bool(db.execute(renewal).rowcount)


def name_transaction(db: Connection, task: Task) -> None:
    """Name this transaction after its attempt, so that `end_frozen` can find it."""
    name = f"potka task {task.id}.{task.attempt}"
    db.execute(select(func.set_config("application_name", name, True)))


def finish(db: Connection, task: Task) -> bool:
    """Mark a task as done, in the transaction that holds its results.

    Returns False if the attempt has lost the task. The caller must then roll back.
    """
    done = {"state": "done", "lease_until": None, "finished_at": func.now(), "error": None}
    notify = func.pg_notify(channel(task.step.job_id), "")
    return bool(db.execute(update(tasks).where(held_by(task)).values(done).returning(notify)).all())


def held_by(task: Task) -> ColumnElement[bool]:
    """A condition that selects the task, as long as this attempt holds it."""
    return (tasks.c.id == task.id) & (tasks.c.attempt == task.attempt) & _running()


def held_on(worker: str, task_id: int) -> ColumnElement[bool]:
    """A condition that selects the task, as long as this worker holds it."""
    return (tasks.c.id == task_id) & (tasks.c.worker == worker) & _running()


def fail(db: Connection, which: ColumnElement[bool], kind: FailureKind, error: str) -> None:
    """End failed attempts. Each task is retried, split to isolate the bad item, or given up."""
    query = select(tasks).where(which).with_for_update(skip_locked=True)
    for task in db.execute(query).mappings().all():
        errors, expired_leases = task["strikes"], task["lapses"]
        if kind is FailureKind.RETRYABLE:
            errors += 1
        elif kind is FailureKind.EXPIRED_LEASE:
            expired_leases += 1
        is_permanent = kind is FailureKind.PERMANENT
        ended = {"strikes": errors, "lapses": expired_leases, "error": error, "lease_until": None}
        failed = ended | {"state": "failed", "finished_at": func.now()}
        change = update(tasks).where(tasks.c.id == task["id"])
        if kind is FailureKind.SETUP:
            db.execute(change.values(failed | {"fatal": True}))
            _cancel_siblings(db, task["step_id"])
        elif len(task["items"]) > 1 and (is_permanent or errors or expired_leases > 1):
            _split(db, task)
        elif is_permanent or errors >= MAX_ERRORS or expired_leases >= MAX_EXPIRED_LEASES:
            db.execute(change.values(failed))
        else:
            backoff = timedelta(seconds=min(2 ** min(task["attempt"], 10) / 8, MAX_BACKOFF_SECONDS))
            db.execute(change.values(ended | {"state": "waiting", "due_at": func.now() + backoff}))


def end_frozen(db: Connection) -> None:
    """Close the connections of attempts whose lease has expired, to release their locks."""
    db.execute(
        text("""
            SELECT pg_terminate_backend(a.pid)
            FROM store.tasks t
            JOIN pg_stat_activity a
              ON a.application_name = 'potka task ' || t.id || '.' || t.attempt
            WHERE t.state = 'running' AND t.lease_until < now() AND a.datname = current_database()
        """)
    )


def expire(db: Connection) -> None:
    """Fail the attempts whose lease has expired."""
    expired = _running() & (tasks.c.lease_until < func.now())
    restarted = tasks.c.started_at < func.pg_postmaster_start_time()
    fail(db, expired & restarted, FailureKind.OUTAGE, "PostgreSQL was restarted.")
    fail(
        db, expired & ~restarted, FailureKind.EXPIRED_LEASE, "Its worker died or froze while on it."
    )


def _running() -> ColumnElement[bool]:
    return tasks.c.state == "running"


def _split(db: Connection, task: RowMapping) -> None:
    items: Sequence[UUID] = task["items"]
    same = {name: task[name] for name in ("step_id", "queue", "seconds")}
    pieces = [
        same | {"items": items[start::SPLIT_INTO]} for start in range(min(SPLIT_INTO, len(items)))
    ]
    db.execute(insert(tasks), pieces)
    db.execute(delete(tasks).where(tasks.c.id == task["id"]))


def _cancel_siblings(db: Connection, step_id: int) -> None:
    unclaimed = (
        select(tasks.c.id)
        .where(tasks.c.step_id == step_id, tasks.c.state.in_(["waiting", "queued"]))
        .with_for_update(skip_locked=True)
    )
    cancelled = {"state": "cancelled", "finished_at": func.now()}
    db.execute(update(tasks).where(tasks.c.id.in_(unclaimed)).values(cancelled))
