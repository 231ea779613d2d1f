"""One attempt at a task: claim it, renew its lease, compute, and commit or record the failure."""

import logging
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from ..services.errors import InputError, SetupError, describe
from ..services.jobs import tasks
from ..services.jobs.steps import Task
from ..services.jobs.tasks import FailureKind
from ..services.store.database import autocommit, is_outage, outage_message
from .daemon import log_error
from .runtime import Runtime
from .stages import stage

log = logging.getLogger(__name__)


class TaskLost(BaseException):
    """The task was cancelled or reassigned. It is no Exception, so stage code cannot catch it."""


def attempt(runtime: Runtime, task_id: int, worker: str) -> None:
    """Run a task, if it is still queued, and then advance its job."""
    with autocommit(runtime.database) as db:
        task = tasks.claim(db, task_id, worker, runtime.lease)
    if task is None:
        return
    name = f"job {task.step.job_id} task {task.id}.{task.attempt} {task.step.stage}"
    started = time.monotonic()
    try:
        with _leased(runtime, task):
            with autocommit(runtime.database) as db:
                store = stage(task.step.stage).run(db, task)
            with runtime.database.begin() as db:
                tasks.name_transaction(db, task)
                store(db)
                if not tasks.finish(db, task):
                    raise TaskLost
        log.info("%s: done in %.2f s", name, time.monotonic() - started)
    except TaskLost:
        log.info("%s: no longer ours", name)
    except Exception as error:
        log_error(name, error)
        reason = outage_message(error) if is_outage(error) else describe(error)
        with runtime.database.begin() as db:
            tasks.fail(db, tasks.held_by(task), _failure_kind(error), reason)
    runtime.push(task.step.job_id)


def _failure_kind(error: Exception) -> FailureKind:
    if is_outage(error):
        return FailureKind.OUTAGE
    if isinstance(error, SetupError):
        return FailureKind.SETUP
    return FailureKind.PERMANENT if isinstance(error, InputError) else FailureKind.RETRYABLE


@contextmanager
def _leased(runtime: Runtime, task: Task) -> Iterator[None]:
    """Renew the lease while the block runs, and interrupt the block if the task is lost."""
    finished, lost = threading.Event(), threading.Event()
    main_thread = threading.get_ident()

    def interrupt(*_: object) -> None:
        if lost.is_set() and not finished.is_set():
            raise TaskLost

    def renew() -> None:
        while not finished.wait(min(runtime.config.lease_seconds / 4, 2)):
            try:
                with autocommit(runtime.database) as db:
                    held = tasks.renew(db, task, runtime.lease)
            except Exception as error:
                log_error(f"task {task.id}: cannot renew its lease", error)
                continue
            if not held:
                lost.set()
                signal.pthread_kill(main_thread, signal.SIGUSR2)
                return

    signal.signal(signal.SIGUSR2, interrupt)
    threading.Thread(target=renew, daemon=True).start()
    try:
        yield
    finally:
        finished.set()
