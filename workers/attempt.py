"""One attempt at a task: claim it, keep its lease, compute, and commit or say what went wrong."""

import logging
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from ..services.errors import InputError, SetupError, describe
from ..services.jobs import tasks
from ..services.jobs.tasks import Fault
from ..services.jobs.work import Task
from ..services.store.database import autocommit, is_outage, outage_message
from .daemon import complain
from .runtime import Runtime
from .stages import stage

log = logging.getLogger(__name__)


class Lost(BaseException):
    """The task was cancelled or given to another. No `except Exception` may swallow this."""


def attempt(runtime: Runtime, task_id: int, worker: str) -> None:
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
                tasks.sign(db, task)
                store(db)
                if not tasks.finish(db, task):
                    raise Lost
        log.info("%s: done in %.2f s", name, time.monotonic() - started)
    except Lost:
        log.info("%s: no longer ours", name)
    except Exception as error:
        complain(name, error)
        reason = outage_message(error) if is_outage(error) else describe(error)
        with runtime.database.begin() as db:
            tasks.fail(db, tasks.held_by(task), _fault(error), reason)
    runtime.push(task.step.job_id)


def _fault(error: Exception) -> Fault:
    if is_outage(error):
        return Fault.OUTAGE
    if isinstance(error, SetupError):
        return Fault.SETUP
    return Fault.VERDICT if isinstance(error, InputError) else Fault.STRIKE


@contextmanager
def _leased(runtime: Runtime, task: Task) -> Iterator[None]:
    """Renew the lease while the block runs, and interrupt the block if the task is lost."""
    over, lost = threading.Event(), threading.Event()
    main = threading.get_ident()

    def interrupt(*_: object) -> None:
        if lost.is_set() and not over.is_set():
            raise Lost

    def renew() -> None:
        while not over.wait(min(runtime.config.lease_seconds / 4, 2)):
            try:
                with autocommit(runtime.database) as db:
                    held = tasks.renew(db, task, runtime.lease)
            except Exception as error:
                complain(f"task {task.id}: cannot renew its lease", error)
                continue
            if not held:
                lost.set()
                signal.pthread_kill(main, signal.SIGUSR2)
                return

    signal.signal(signal.SIGUSR2, interrupt)
    threading.Thread(target=renew, daemon=True).start()
    try:
        yield
    finally:
        over.set()
