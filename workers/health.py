"""The health checks behind `potka status`, each with advice on how to fix a problem."""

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
from ..services.jobs.steps import QUEUES
from ..services.local import servers
from ..services.store import setup
from ..services.store.database import autocommit, driver, is_outage, outage_message
from ..services.store.listings import listing
from . import broker
from .runtime import Runtime

START_SECONDS = 60

HealthState = Literal["ok", "note", "problem"]


class HealthCheck(NamedTuple):
    """The state of one part of the deployment."""

    part: str
    state: HealthState
    detail: str


def checks(config: Config, here: bool = False) -> list[HealthCheck]:
    """Check a deployment without starting it. With `here`, only this machine's processes count."""
    reachable = servers.running(config) if config.private else config
    disk_problem = servers.disk_problem(config) if config.private else None
    results = [HealthCheck("disk", "problem", disk_problem)] if disk_problem else []
    if reachable is None:
        stopped = f"Not running in {config.home}. Start them: potka up"
        return [*results, HealthCheck("servers", "problem", stopped)]
    if config.private:
        results.append(
            HealthCheck("servers", "ok", f"Private; data and logs are in {config.home}.")
        )
    runtime = Runtime(reachable)
    results.append(_redis(runtime))
    try:
        setup.check(runtime.database)
        with autocommit(runtime.database) as db:
            if here:
                return [*results, _here(db)]
            version = driver(db).info.parameter_status("server_version")
            results += [HealthCheck("postgresql", "ok", f"Version {version}."), *_work(db)]
        for model, role, problem in listing(runtime.database, "file problems").rows:
            state: HealthState = "problem" if role == "input" else "note"
            results.append(HealthCheck(f"schedule {model}", state, " ".join(problem.split())))
        for job, title in listing(runtime.database, "failed jobs").rows:
            results.append(
                HealthCheck("failure", "note", f"{title}. See why: potka job show {job}")
            )
    except PotkaError as error:
        results.append(HealthCheck("postgresql", "problem", str(error)))
    except Exception as error:
        if not is_outage(error):
            raise
        results.append(HealthCheck("postgresql", "problem", outage_message(error)))
    return results


def wait_for_workers(runtime: Runtime) -> bool:
    """Wait until a worker and a scheduler are alive. Returns False if that takes too long."""
    deadline = time.monotonic() + START_SECONDS
    with autocommit(runtime.database) as db:
        while {process.role for process in processes.alive(db)} != {"worker", "scheduler"}:
            if time.monotonic() > deadline:
                return False
            time.sleep(0.05)
    return True


def _redis(runtime: Runtime) -> HealthCheck:
    try:
        broker.waiting(runtime.broker_url, [])
    except broker.BROKER_ERRORS as error:
        return HealthCheck("redis", "problem", broker.explain(error))
    return HealthCheck("redis", "ok", "It answers.")


def _here(db: Connection) -> HealthCheck:
    if names := [process.name for process in processes.alive(db) if process.is_here]:
        return HealthCheck("here", "ok", f"{', '.join(names)}.")
    return HealthCheck("here", "problem", "No worker or scheduler of this machine is alive.")


def _queue(db: Connection, backlog: Backlog, alive: list[Process]) -> HealthCheck:
    obstacle = processes.obstacle(alive, backlog.queue, backlog.potka)
    if not obstacle and progress.is_stalled(db, backlog):
        obstacle = "A worker is alive, but it starts no task. See its log."
    counts = f"{backlog.running:,} running, {backlog.waiting:,} waiting"
    age = f", the oldest for {backlog.oldest}" if backlog.waiting else ""
    detail = f"{counts}{age}. {obstacle or ''}".strip()
    return HealthCheck(f"queue {backlog.queue}", "problem" if obstacle else "ok", detail)


def _work(db: Connection) -> Iterator[HealthCheck]:
    alive = processes.alive(db)
    for process in alive:
        takes = ""
        if process.slots:
            takes = f", {process.slots} at a time from {', '.join(process.queues)}"
        if process.potka == __version__:
            yield HealthCheck(process.role, "ok", f"{process.name}{takes}.")
        else:
            versions = (
                f"runs Potka {process.potka}, and this is {__version__}. Install one version."
            )
            yield HealthCheck(process.role, "problem", f"{process.name} {versions}")
    if not any(process.role == "scheduler" for process in alive):
        detail = "None is alive, so no fault is mended and no schedule fires. Run: potka scheduler"
        yield HealthCheck("scheduler", "problem", detail)
    if not any(process.role == "worker" for process in alive):
        yield HealthCheck("worker", "problem", "None is alive. Run: potka worker")
    backlog = progress.backlog(db)
    for queue in backlog:
        yield _queue(db, queue, alive)
    if outage := progress.lasting_outage(db):
        yield HealthCheck("retries", "problem", outage)
    if not backlog:
        yield HealthCheck("queues", "ok", f"Nothing waits in {', '.join(QUEUES)}.")
