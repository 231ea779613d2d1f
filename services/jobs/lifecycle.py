"""Every change to the state of a job or a step."""

import logging
from collections.abc import Callable, Sequence
from datetime import timedelta
from functools import partial
from typing import Protocol, Unpack

from sqlalchemy import (
    ColumnElement,
    Connection,
    Select,
    delete,
    exists,
    func,
    insert,
    literal,
    select,
    update,
)
from sqlalchemy.dialects.postgresql import JSONB

from ... import __version__
from ...schema.tables import jobs, steps, tasks
from ..errors import InputError, describe
from ..store.database import is_outage
from .payloads import JobResult, result_from_json, to_json
from .steps import OPEN, Step

log = logging.getLogger(__name__)

KEEP_TASKS = timedelta(days=7)


class StepHooks(Protocol):
    """What the queue calls when a step begins and when it ends."""

    def open(self, db: Connection, step: Step) -> None:
        """Add a task for each part of the step's work that is not done yet."""

    def close(self, db: Connection, step: Step, failed: bool) -> bool:
        """Called when all of the step's tasks have ended. Returns whether later steps can run."""


def channel(job_id: int) -> str:
    """The PostgreSQL channel that is notified whenever a job makes progress."""
    return f"potka_job_{job_id}"


def submit(db: Connection, title: str, plan: Sequence[Step], notes: Sequence[str] = ()) -> int:
    """Store a job with its steps, and return its id. `advance` starts it."""
    new = insert(jobs).values(title=title, potka=__version__, notes=list(notes))
    job_id: int = db.execute(new.returning(jobs.c.id)).scalar_one()
    _append(db, job_id, plan)
    return job_id


def continue_with(db: Connection, step: Step, plan: Sequence[Step]) -> None:
    """Replace the steps after `step`, for work that cannot be planned until it has run."""
    db.execute(delete(steps).where(steps.c.job_id == step.job_id, steps.c.id > step.id))
    _append(db, step.job_id, plan)


def record(
    db: Connection, job_id: int, notes: Sequence[str] = (), **values: Unpack[JobResult]
) -> None:
    """Add notes to a job, and add values to its result."""
    this_job = jobs.c.id == job_id
    earlier_notes = db.scalar(select(jobs.c.notes).where(this_job).with_for_update(key_share=True))
    db.execute(
        update(jobs)
        .where(this_job)
        .values(
            notes=list(dict.fromkeys([*(earlier_notes or ()), *notes])),
            result=jobs.c.result + literal(to_json(values, JobResult), JSONB),
        )
    )


def result(db: Connection, job_id: int) -> JobResult:
    """What a job has made so far."""
    return result_from_json(
        db.execute(select(jobs.c.result).where(jobs.c.id == job_id)).scalar_one()
    )


def ready_to_advance() -> Select[int]:
    """A query for the running jobs that have no open task."""
    # Without the ordering, PostgreSQL would scan all finished tasks to find an open one.
    open_task = (
        select(tasks.c.id)
        .where(tasks.c.step_id == steps.c.id, tasks.c.state.in_(OPEN))
        .order_by(tasks.c.state)
        .limit(1)
        .scalar_subquery()
    )
    running = (steps.c.job_id == jobs.c.id) & (steps.c.state == "running")
    busy = exists().where(running, open_task.is_not(None))
    return select(jobs.c.id).where(jobs.c.state == "running", ~busy)


def advance(db: Connection, job_id: int, hooks: StepHooks) -> None:
    """Close a step whose tasks have ended, and open the next that has work or end the job.

    A worker calls this after its task has committed. So when the last two tasks finish together,
    the second to commit sees that the step is done. If the job is locked, this does nothing: the
    lock's holder is advancing it, or the scheduler soon will.
    """
    ready = ready_to_advance().where(jobs.c.id == job_id)
    if not db.scalar(ready.with_for_update(of=jobs, key_share=True, skip_locked=True)):
        return
    # The query is repeated under the lock, since another worker may have committed meanwhile.
    while db.scalar(ready):
        if step := _first_step(db, job_id, "running"):
            _close(db, step, hooks)
        if step := _first_step(db, job_id, "waiting"):
            _set_state(db, "running", steps.c.id == step.id)
            _call_hook(db, step, hooks.open)
        else:
            _end(db, job_id, "failed" if _has_failed(db, steps.c.job_id == job_id) else "done")
    db.execute(select(func.pg_notify(channel(job_id), "")))


def cancel(db: Connection, job_id: int) -> None:
    """Stop a running job. The results of its finished tasks stay."""
    if (state := _lock(db, job_id)) != "running":
        raise InputError(f"Job {job_id} is not running: it is {state}.")
    db.execute(
        update(tasks)
        .where(tasks.c.step_id == steps.c.id, steps.c.job_id == job_id, tasks.c.state.in_(OPEN))
        .values(state="cancelled", lease_until=None, finished_at=func.now())
    )
    _set_state(db, "skipped", steps.c.job_id == job_id, steps.c.state != "done")
    _end(db, job_id, "cancelled")
    db.execute(select(func.pg_notify(channel(job_id), "")))


def retry(db: Connection, job_id: int) -> None:
    """Restart a job from its first unfinished step. Each step plans only what is missing."""
    state = _lock(db, job_id)
    unfinished = (tasks.c.step_id == steps.c.id) & (tasks.c.state != "done")
    first = db.scalar(
        select(func.min(steps.c.id)).where(
            steps.c.job_id == job_id, (steps.c.state == "skipped") | exists().where(unfinished)
        )
    )
    if state not in ("failed", "cancelled") or first is None:
        raise InputError(f"Job {job_id} is {state}, and has nothing to retry.")
    db.execute(delete(tasks).where(unfinished, steps.c.job_id == job_id))
    _set_state(db, "waiting", steps.c.job_id == job_id, steps.c.id >= first)
    revived = {"state": "running", "finished_at": None, "potka": __version__}
    db.execute(update(jobs).where(jobs.c.id == job_id).values(revived))


def prune(db: Connection) -> None:
    """Delete the done and cancelled tasks of old jobs. Failed tasks and the jobs stay."""
    db.execute(
        delete(tasks).where(
            tasks.c.state.in_(["done", "cancelled"]),
            tasks.c.step_id == steps.c.id,
            steps.c.job_id == jobs.c.id,
            jobs.c.finished_at < func.now() - KEEP_TASKS,
        )
    )


def _append(db: Connection, job_id: int, plan: Sequence[Step]) -> None:
    for step in plan:
        db.execute(insert(steps), step.row(job_id))


def _close(db: Connection, step: Step, hooks: StepHooks) -> None:
    """Mark a step as done. If it stops the job, skip the steps before the next `always` step."""
    failed = _has_failed(db, steps.c.id == step.id)
    fatal = exists().where(tasks.c.step_id == step.id, tasks.c.state == "failed", tasks.c.fatal)
    _set_state(db, "done", steps.c.id == step.id)
    if not db.scalar(select(fatal)) and _call_hook(db, step, partial(hooks.close, failed=failed)):
        return
    later = (steps.c.job_id == step.job_id) & (steps.c.state == "waiting")
    resume = db.scalar(select(func.min(steps.c.id)).where(later, steps.c.always))
    _set_state(db, "skipped", later & (steps.c.id < resume) if resume else later)


def _call_hook(
    db: Connection, step: Step, call: Callable[[Connection, Step], bool | None]
) -> bool | None:
    """Call a hook. If it raises, fail the step with the reason, so that the job does not hang."""
    try:
        with db.begin_nested():
            return call(db, step)
    except Exception as error:
        if is_outage(error):
            raise
        log.exception("job %s: cannot plan %s", step.job_id, step.stage)
        failure = {"queue": "", "items": [], "seconds": 0, "error": describe(error)}
        db.execute(insert(tasks).values(step_id=step.id, state="failed", fatal=True, **failure))
        return None


def _first_step(db: Connection, job_id: int, state: str) -> Step | None:
    query = select(steps).where(steps.c.job_id == job_id, steps.c.state == state)
    row = db.execute(query.order_by(steps.c.id).limit(1)).mappings().first()
    return Step.from_row(row) if row else None


def _set_state(db: Connection, state: str, *which: ColumnElement[bool]) -> None:
    db.execute(update(steps).where(*which).values(state=state))


def _has_failed(db: Connection, which: ColumnElement[bool]) -> bool:
    failure = exists().where(which, tasks.c.step_id == steps.c.id, tasks.c.state == "failed")
    return bool(db.scalar(select(failure)))


def _lock(db: Connection, job_id: int) -> str:
    query = select(jobs.c.state).where(jobs.c.id == job_id).with_for_update(key_share=True)
    if (state := db.scalar(query)) is None:
        raise no_such_job(job_id)
    return str(state)


def no_such_job(job_id: int) -> InputError:
    """The error for an unknown job id."""
    return InputError(f"There is no job {job_id}. See: potka job list")


def _end(db: Connection, job_id: int, state: str) -> None:
    db.execute(update(jobs).where(jobs.c.id == job_id).values(state=state, finished_at=func.now()))
