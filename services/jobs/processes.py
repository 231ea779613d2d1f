"""The heartbeats of workers and schedulers."""

import os
import socket
from collections.abc import Sequence
from datetime import timedelta
from typing import NamedTuple

from sqlalchemy import Connection, delete, func, select
from sqlalchemy.dialects.postgresql import insert

from ... import __version__
from ...schema.tables import processes

HEARTBEAT_SECONDS = 3
ALIVE = timedelta(seconds=4 * HEARTBEAT_SECONDS)


class Process(NamedTuple):
    """A worker or a scheduler. Its name is its process id and its host."""

    name: str
    role: str
    queues: Sequence[str] = ()
    slots: int = 0
    potka: str = __version__

    @property
    def is_here(self) -> bool:
        return self.name.endswith(f"@{socket.gethostname()}")


def current_name() -> str:
    """The name of the calling process."""
    return f"{os.getpid()}@{socket.gethostname()}"


def heartbeat(db: Connection, process: Process) -> None:
    """Record that a process is alive now."""
    values = process._asdict() | {"queues": list(process.queues), "seen_at": func.now()}
    new = insert(processes).values(values)
    db.execute(new.on_conflict_do_update(index_elements=["name"], set_=values))


def leave(db: Connection, name: str) -> None:
    """Remove a process that is shutting down."""
    db.execute(delete(processes).where(processes.c.name == name))


def prune(db: Connection) -> None:
    """Remove the processes whose heartbeat has stopped."""
    db.execute(delete(processes).where(processes.c.seen_at < func.now() - ALIVE))


def alive(db: Connection) -> list[Process]:
    """The processes with a recent heartbeat."""
    query = select(*(processes.c[name] for name in Process._fields)).order_by("role", "name")
    # A heartbeat from before PostgreSQL restarted may be from a process that died with it.
    since = func.greatest(func.now() - ALIVE, func.pg_postmaster_start_time())
    return [Process(*row) for row in db.execute(query.where(processes.c.seen_at > since))]


def obstacle(running: Sequence[Process], queue: str, potka: str) -> str | None:
    """Why no worker can take a task of this queue and release, or None if one can."""
    serving = {process.potka for process in running if queue in process.queues}
    if potka in serving:
        return None
    if serving:
        return (
            f"The work needs Potka {potka}, and the workers of the {queue} queue run "
            f"{', '.join(sorted(serving))}. Start one that matches, or cancel and retry the job "
            "with their version."
        )
    return f"No worker serves the {queue} queue. Start one: potka worker --queues {queue}"
