"""The worker: a Celery process pool whose only Celery task is to attempt one of Potka's tasks."""

import gc
import logging
import os
from collections.abc import Sequence
from typing import Any

from celery import current_app, shared_task, signals
from celery.exceptions import TimeLimitExceeded, WorkerLostError
lazy import psutil

from .. import __version__
from ..services.jobs import processes, tasks
from ..services.jobs.processes import Process
from ..services.jobs.tasks import FailureKind
from ..services.models.kinds import KINDS
from ..services.store.database import autocommit
from . import broker, daemon
from .attempt import attempt
from .runtime import Runtime
from .stages import STAGES, stage

log = logging.getLogger(__name__)

THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")

CRASH_POLL_SECONDS = 0.25


# On macOS a pool process is spawned, not forked. It imports this module and gets a pickled copy of
# the app's settings, so everything that it needs must be in one of those two.
@shared_task(name=broker.TASK)  # type: ignore[untyped-decorator]
def make_attempt(task_id: int) -> None:
    """The Celery task. Errors are only logged, since retries are the queue's job."""
    with daemon.logging_errors(f"task {task_id}"):
        attempt(current_app.conf.potka_runtime, task_id, current_app.conf.potka_worker)


@signals.setup_logging.connect  # type: ignore[untyped-decorator]
def keep_logging(**_: Any) -> None:
    """Celery leaves logging alone when this signal has a receiver."""


@signals.worker_process_init.connect  # type: ignore[untyped-decorator]
def on_child_start(**_: Any) -> None:
    daemon.start_logging(current_app.conf.potka_runtime.config)


def run(runtime: Runtime, queues: Sequence[str]) -> None:
    """Take tasks from the queues until the process is told to stop."""
    # Each process gets one thread, which must be set before NumPy or torch is imported. The pool
    # fills the cores, and floating-point sums are then the same on every machine.
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, "1"), POTKA_DEVICE=runtime.config.device)
    process = Process(
        processes.current_name(), "worker", queues, runtime.config.concurrency or _slots(runtime)
    )
    app = broker.app(runtime.broker_url)
    app.conf.update(imports=[__name__], potka_runtime=runtime, potka_worker=process.name)

    def on_child_death(task_id: str, exception: Exception, **_: Any) -> None:
        """Record a crash or a missed deadline. This runs in the pool's parent process."""
        if isinstance(exception, TimeLimitExceeded):
            kind, error = FailureKind.PERMANENT, f"It took longer than {exception.args[0]} seconds."
        elif isinstance(exception, WorkerLostError):
            kind, error = (
                FailureKind.RETRYABLE,
                f"It crashed its process, or ran out of memory. {exception}",
            )
        else:
            return
        with daemon.logging_errors(f"task {task_id}"), runtime.database.begin() as db:
            tasks.fail(db, tasks.held_on(process.name, int(task_id)), kind, error)

    def heartbeat() -> None:
        with daemon.logging_errors("heartbeat"), autocommit(runtime.database) as db:
            processes.heartbeat(db, process)

    def on_ready(sender: Any, **_: Any) -> None:
        log.info("worker %s takes %s, %s at a time", process.name, ", ".join(queues), process.slots)
        heartbeat()
        sender.timer.call_repeatedly(processes.HEARTBEAT_SECONDS, heartbeat)
        # Celery reports a crashed child only every five seconds. A short lease could expire first,
        # and the crash would then count as a dead worker, which gets more tries and longer waits.
        sender.timer.call_repeatedly(CRASH_POLL_SECONDS, sender.pool.maintain_pool)

    def on_shutdown(**_: Any) -> None:
        with daemon.logging_errors("leaving"), autocommit(runtime.database) as db:
            processes.leave(db, process.name)

    daemon.start_logging(runtime.config)
    signals.task_failure.connect(on_child_death, weak=False)
    signals.worker_ready.connect(on_ready, weak=False)
    signals.worker_shutting_down.connect(on_shutdown, weak=False)
    _import_before_forking()
    daemon.wait_for_schema(runtime)
    app.Worker(
        hostname=process.name,
        queues=[broker.queue_name(queue, __version__) for queue in queues],
        concurrency=process.slots,
        pool_cls="prefork",
        without_mingle=True,
        without_gossip=True,
        without_heartbeat=True,
        quiet=True,
    ).start()


def _slots(runtime: Runtime) -> int:
    """The default number of pool processes: one for each core, as far as memory allows."""
    if runtime.config.device != "cpu":
        return 1
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    # A process that holds one of Stanza's models needs about 2 GB.
    return max(1, min(usable or 1, psutil.virtual_memory().total // 2**31, 16))


def _import_before_forking() -> None:
    """Import the stages and models in the parent, so that children share them and start at once."""
    for name in STAGES:
        stage(name)
    for kind in KINDS.values():
        _ = kind.model
    gc.freeze()
