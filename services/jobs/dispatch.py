"""Choose the tasks to send to Redis, and recover those that Redis has lost."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import Connection, text

from .processes import ALIVE


class Message(NamedTuple):
    """What the broker needs to know of a task: its queue, its release and its deadline."""

    task_id: int
    queue: str
    potka: str
    seconds: int


# A job has at most one task more in flight than there are worker slots. That keeps the workers
# busy, and lets a small job start without waiting for a large one.
_TAKE_DUE = text("""
    WITH room AS (
        SELECT s.id, j.potka, greatest(0, 1 + slots.count - in_flight.count) AS free
        FROM store.steps s
        JOIN store.jobs j ON j.id = s.job_id,
        LATERAL (SELECT queue FROM store.tasks WHERE step_id = s.id ORDER BY state LIMIT 1) q,
        LATERAL (SELECT coalesce(sum(slots), 2) AS count FROM store.processes p
                 WHERE q.queue = ANY (p.queues) AND p.potka = j.potka
                   AND p.seen_at > now() - :alive) slots,
        LATERAL (SELECT count(*) FROM store.tasks
                 WHERE step_id = s.id AND state IN ('queued', 'running')) in_flight
        WHERE s.state = 'running' AND s.job_id = coalesce(:job_id, s.job_id)
    ), due AS MATERIALIZED (
        SELECT t.id, room.potka
        FROM room, LATERAL (SELECT id FROM store.tasks
                            WHERE step_id = room.id AND state = 'waiting' AND due_at <= now()
                            ORDER BY id LIMIT room.free FOR UPDATE SKIP LOCKED) t
    )
    UPDATE store.tasks t SET state = 'queued', published_at = now()
    FROM due WHERE t.id = due.id
    RETURNING t.id, t.queue, due.potka, t.seconds
""")

# The three seconds allow for a message that is on its way to or from Redis.
_REQUEUE_LOST = text("""
    UPDATE store.tasks SET state = 'waiting'
    WHERE id IN (SELECT id FROM store.tasks
                 WHERE state = 'queued' AND published_at < now() - interval '3 seconds'
                   AND id <> ALL (CAST(:present AS bigint[]))
                 FOR UPDATE SKIP LOCKED)
""")


def take_due(db: Connection, job_id: int | None = None) -> list[Message]:
    """Mark due tasks as queued, and return the messages to send after the commit."""
    return sorted(
        Message(*row) for row in db.execute(_TAKE_DUE, {"job_id": job_id, "alive": ALIVE})
    )


def queues_in_use(db: Connection) -> list[tuple[str, str]]:
    """The name and release of each queue that should hold a message."""
    rows = db.execute(
        text("""
            SELECT DISTINCT t.queue, j.potka
            FROM store.tasks t
            JOIN store.steps s ON s.id = t.step_id
            JOIN store.jobs j ON j.id = s.job_id
            WHERE t.state = 'queued'
        """)
    )
    return [(queue, potka) for queue, potka in rows]


def requeue_lost(db: Connection, present: Collection[int]) -> None:
    """Return the queued tasks to the waiting state, except those that are `present` in Redis."""
    db.execute(_REQUEUE_LOST, {"present": list(present)})
