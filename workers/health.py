"""How a deployment is, and how to mend what is wrong."""

import time
from collections.abc import Iterator
from typing import Literal, NamedTuple

from sqlalchemy import Connection

from .. import __version__
from ..services.config import Config
from ..services.errors import PotkaError
from ..services.jobs import processes, progress
from ..services.jobs.processes import Process
from ..services.jobs.progress import Backlog
from ..services.jobs.work import QUEUES
from ..services.local import servers
from ..services.store import setup
from ..services.store.database import autocommit, driver, is_outage, outage_message
from ..services.store.listings import listing
from . import broker
from .runtime import Runtime

START_SECONDS = 60

State = Literal["ok", "note", "problem"]


class Check(NamedTuple):
    part: str
    state: State
    detail: str


def checks(config: Config, here: bool = False) -> list[Check]:
    """Starts nothing."""
    reachable = servers.running(config) if config.private else config
    full = servers.disk_problem(config) if config.private else None
    found = [Check("disk", "problem", full)] if full else []
    if reachable is None:
        stopped = f"Not running in {config.home}. Start them: potka up"
        return [*found, Check("servers", "problem", stopped)]
    if config.private:
        found.append(Check("servers", "ok", f"Private; data and logs are in {config.home}."))
    runtime = Runtime(reachable)
    found.append(_redis(runtime))
    try:
        setup.check(runtime.database)
        with autocommit(runtime.database) as db:
            if here:
                return [*found, _here(db)]
            version = driver(db).info.parameter_status("server_version")
            found += [Check("postgresql", "ok", f"Version {version}."), *_work(db)]
        for model, role, problem in listing(runtime.database, "file problems").rows:
            state: State = "problem" if role == "input" else "note"
            found.append(Check(f"schedule {model}", state, " ".join(problem.split())))
        for job, title in listing(runtime.database, "failed jobs").rows:
            found.append(Check("failure", "note", f"{title}. See why: potka job show {job}"))
    except PotkaError as error:
        found.append(Check("postgresql", "problem", str(error)))
    except Exception as error:
        if not is_outage(error):
            raise
        found.append(Check("postgresql", "problem", outage_message(error)))
    return found


def wait_for_workers(runtime: Runtime) -> bool:
    deadline = time.monotonic() + START_SECONDS
    with autocommit(runtime.database) as db:
        while {process.role for process in processes.alive(db)} != {"worker", "scheduler"}:
            if time.monotonic() > deadline:
                return False
            time.sleep(0.05)
    return True


def _redis(runtime: Runtime) -> Check:
    try:
        broker.waiting(runtime.broker_url, [])
    except broker.BROKER_ERRORS as error:
        return Check("redis", "problem", broker.explain(error))
    return Check("redis", "ok", "It answers.")


def _here(db: Connection) -> Check:
    if names := [process.name for process in processes.alive(db) if process.is_here]:
        return Check("here", "ok", f"{', '.join(names)}.")
    return Check("here", "problem", "No worker or scheduler of this machine is alive.")


def _queue(db: Connection, backlog: Backlog, living: list[Process]) -> Check:
    obstacle = processes.obstacle(living, backlog.queue, backlog.potka)
    if not obstacle and progress.is_stalled(db, backlog):
        obstacle = "A worker is alive, but it starts no task. See its log."
    counts = f"{backlog.running:,} running, {backlog.waiting:,} waiting"
    age = f", the oldest for {backlog.oldest}" if backlog.waiting else ""
    detail = f"{counts}{age}. {obstacle or ''}".strip()
    return Check(f"queue {backlog.queue}", "problem" if obstacle else "ok", detail)


def _work(db: Connection) -> Iterator[Check]:
    living = processes.alive(db)
    for process in living:
        takes = f", {process.slots} at a time from {', '.join(process.queues)}" * bool(
            process.slots
        )
        if process.potka == __version__:
            yield Check(process.role, "ok", f"{process.name}{takes}.")
        else:
            versions = (
                f"runs Potka {process.potka}, and this is {__version__}. Install one version."
            )
            yield Check(process.role, "problem", f"{process.name} {versions}")
    if not any(process.role == "scheduler" for process in living):
        detail = "None is alive, so no fault is mended and no schedule fires. Run: potka scheduler"
        yield Check("scheduler", "problem", detail)
    if not any(process.role == "worker" for process in living):
        yield Check("worker", "problem", "None is alive. Run: potka worker")
    backlog = progress.backlog(db)
    for queue in backlog:
        yield _queue(db, queue, living)
    if held_up := progress.held_up(db):
        yield Check("retries", "problem", held_up)
    if not backlog:
        yield Check("queues", "ok", f"Nothing waits in {', '.join(QUEUES)}.")
