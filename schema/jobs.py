"""The tables of the queue. They hold all of its state, so Redis may be wiped at any time."""

from sqlalchemy import (
    Boolean,
    CheckConstraint,
    Column,
    Computed,
    DateTime,
    Index,
    Integer,
    Table,
    Text,
    Uuid,
    text,
)
from sqlalchemy.dialects.postgresql import ARRAY, JSONB

from .base import metadata, one_of, owner, required, serial, timestamp

jobs = Table(
    "jobs",
    metadata,
    serial(),
    required("title", Text),
    required("state", Text, server_default="running"),
    required("potka", Text, comment="Only workers of this version take its tasks."),
    required("result", JSONB, server_default="{}", comment="The ids of what it made."),
    required("notes", ARRAY(Text), server_default="{}"),
    timestamp(),
    Column("finished_at", DateTime(timezone=True)),
    one_of("state", "running", "done", "failed", "cancelled"),
    CheckConstraint("(state = 'running') = (finished_at IS NULL)", name="finished"),
    Index("jobs_running_idx", "id", postgresql_where=text("state = 'running'")),
    comment="What a user or a schedule submitted.",
)

steps = Table(
    "steps",
    metadata,
    serial(),
    owner("job_id", "jobs.id", index=True),
    required("stage", Text),
    required("state", Text, server_default="waiting"),
    owner("collection_id", "collections.id", index=True),
    required("revision", Integer, comment="With the collection, the job's members."),
    owner("version_id", "versions.id", nullable=True, index=True),
    required("form", JSONB, comment="The parser or the columns through which items are read."),
    required("settings", JSONB),
    # The step's payload: see `services.jobs.payloads`.
    required("options", JSONB),
    required("always", Boolean, comment="It runs even if a step that others need has failed."),
    one_of("state", "waiting", "running", "done", "skipped"),
    Index("steps_running_idx", "job_id", unique=True, postgresql_where=text("state = 'running'")),
    comment="One stage of a job, with every setting resolved. Steps run in order of id.",
)

tasks = Table(
    "tasks",
    metadata,
    serial(),
    owner("step_id", "steps.id"),
    required("queue", Text),
    required("items", ARRAY(Uuid), comment="Ids of items or trials; none if it cannot be split."),
    required("size", Integer, Computed("greatest(cardinality(items), 1)", persisted=True)),
    required("seconds", Integer, comment="The hard deadline of one attempt."),
    required("state", Text, server_default="waiting"),
    required("attempt", Integer, server_default="0", comment="Only the last attempt may commit."),
    required("strikes", Integer, server_default="0", comment="Attempts that raised or crashed."),
    required("lapses", Integer, server_default="0", comment="Leases that ran out."),
    timestamp("due_at"),
    Column("published_at", DateTime(timezone=True)),
    Column("started_at", DateTime(timezone=True)),
    Column("lease_until", DateTime(timezone=True)),
    Column("finished_at", DateTime(timezone=True)),
    Column("worker", Text),
    Column("error", Text),
    required("fatal", Boolean, server_default="false", comment="The error is the whole step's."),
    one_of("state", "waiting", "queued", "running", "done", "failed", "cancelled"),
    CheckConstraint("(state = 'running') = (lease_until IS NOT NULL)", name="lease"),
    CheckConstraint("state <> 'failed' OR error IS NOT NULL", name="error"),
    Index(None, "step_id", "state", "id"),
    Index("tasks_active_idx", "state", postgresql_where=text("state IN ('queued', 'running')")),
    comment="A part of a step that one worker does at a time.",
)

processes = Table(
    "processes",
    metadata,
    Column("name", Text, primary_key=True),
    required("role", Text),
    required("potka", Text),
    required("queues", ARRAY(Text)),
    required("slots", Integer, comment="Tasks that it runs at once."),
    timestamp("seen_at"),
    one_of("role", "worker", "scheduler"),
    comment="Workers and schedulers, by their last sign of life.",
)

logins = Table(
    "logins",
    metadata,
    Column("name", Text, primary_key=True),
    required("password", Text),
    comment="The login that can only SELECT from the views. It cannot read this table.",
)
