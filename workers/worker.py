"""The worker: a Celery pool whose one task is to make an attempt."""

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
from ..services.jobs.tasks import Fault
from ..services.models.kinds import KINDS
from ..services.store.database import autocommit
from . import broker, daemon
from .attempt import attempt
from .runtime import Runtime
from .stages import STAGES, stage

log = logging.getLogger(__name__)

THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


# On macOS a pool process is spawned, not forked. It imports this module and gets a pickled copy of
# the app's settings, so all that it needs must be in one of the two.
@shared_task(name=broker.TASK)  # type: ignore[untyped-decorator]
def make_attempt(task_id: int) -> None:
    with daemon.surviving(f"task {task_id}"):
        attempt(current_app.conf.potka_runtime, task_id, current_app.conf.potka_worker)


@signals.setup_logging.connect  # type: ignore[untyped-decorator]
def keep_logging(**_: Any) -> None:
    """Celery leaves logging alone when this signal has a receiver."""


@signals.worker_process_init.connect  # type: ignore[untyped-decorator]
def on_child_start(**_: Any) -> None:
    daemon.start_logging(current_app.conf.potka_runtime.config)


def run(runtime: Runtime, queues: Sequence[str]) -> None:
    # One thread for each process, set before NumPy or torch is imported. The pool fills the
    # cores, and sums come out the same on every machine.
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, "1"), POTKA_DEVICE=runtime.config.device)
    me = Process(
        processes.own_name(), "worker", queues, runtime.config.concurrency or _slots(runtime)
    )
    app = broker.app(runtime.broker_url)
    app.conf.update(imports=[__name__], potka_runtime=runtime, potka_worker=me.name)

    def on_child_death(task_id: str, exception: Exception, **_: Any) -> None:
        """Runs in the pool's parent, which outlives a crash and enforces the deadline."""
        if isinstance(exception, TimeLimitExceeded):
            fault, error = Fault.VERDICT, f"It took longer than {exception.args[0]} seconds."
        elif isinstance(exception, WorkerLostError):
            fault, error = (
                Fault.STRIKE,
                f"It crashed its process, or ran out of memory. {exception}",
            )
        else:
            return
        with daemon.surviving(f"task {task_id}"), runtime.database.begin() as db:
            tasks.fail(db, tasks.held_on(me.name, int(task_id)), fault, error)

    def beat() -> None:
        with daemon.surviving("heartbeat"), autocommit(runtime.database) as db:
            processes.beat(db, me)

    def on_ready(sender: Any, **_: Any) -> None:
        log.info("worker %s takes %s, %s at a time", me.name, ", ".join(queues), me.slots)
        beat()
        sender.timer.call_repeatedly(processes.BEAT_SECONDS, beat)

    def on_shutdown(**_: Any) -> None:
        with daemon.surviving("leaving"), autocommit(runtime.database) as db:
            processes.leave(db, me.name)

    daemon.start_logging(runtime.config)
    signals.task_failure.connect(on_child_death, weak=False)
    signals.worker_ready.connect(on_ready, weak=False)
    signals.worker_shutting_down.connect(on_shutdown, weak=False)
    _import_before_forking()
    daemon.wait_for_schema(runtime)
    app.Worker(
        hostname=me.name,
        queues=[broker.queue_name(queue, __version__) for queue in queues],
        concurrency=me.slots,
        pool_cls="prefork",
        without_mingle=True,
        without_gossip=True,
        without_heartbeat=True,
        quiet=True,
    ).start()


def _slots(runtime: Runtime) -> int:
    if runtime.config.device != "cpu":
        return 1
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    # A process that holds one of Stanza's models needs about 2 GB.
    return max(1, min(usable or 1, psutil.virtual_memory().total // 2**31, 16))


def _import_before_forking() -> None:
    """Children then share this memory, and a new one is ready at once."""
    for name in STAGES:
        stage(name)
    for kind in KINDS.values():
        _ = kind.model
    gc.freeze()
