"""The tables of schedules: the files that they read and write, and what each run decided."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    CheckConstraint,
    Column,
    DateTime,
    Double,
    ForeignKey,
    ForeignKeyConstraint,
    Identity,
    Index,
    Integer,
    Table,
    Text,
)
from sqlalchemy.dialects.postgresql import JSONB

from .base import metadata, one_of, owner, required, serial, timestamp

schedules = Table(
    "schedules",
    metadata,
    serial(),
    owner("model_id", "models.id", unique=True),
    required("collection_id", ForeignKey("collections.id"), comment="What it learns from."),
    required("cron", Text),
    required("timezone", Text),
    required("min_new", Integer),
    required("margin", Double, comment="Points by which a challenger may, at worst, be behind."),
    required("paused", Boolean, server_default="false"),
    required("due_at", DateTime(timezone=True)),
    Column("folder", Text, comment="New files here are added before each run."),
    Column("texts_folder", Text),
    Column("target_id", ForeignKey("collections.id"), comment="What the champion is applied to."),
    Column("target_folder", Text),
    Column("output", Text, comment="The file for new results; a pattern for strftime."),
    CheckConstraint("min_new > 0 AND margin >= 0", name="thresholds"),
    CheckConstraint(
        "target_id IS NOT NULL OR (target_folder IS NULL AND output IS NULL)", name="target"
    ),
    comment="When a model is retrained, and what happens before and after.",
)

collected_files = Table(
    "collected_files",
    metadata,
    owner("collection_id", "collections.id", primary_key=True),
    Column("path", Text, primary_key=True),
    Column("stamp", Text, comment="Size and times of change when it was last taken, if ever."),
    Column("problem", Text, comment="What the last run could not take from it."),
    required(
        "notation", JSONB, server_default="{}", comment="Its date order and decimal mark, if plain."
    ),
    comment="Files that a schedule has met. The row of a file that is gone stays.",
)

contributions = Table(
    "contributions",
    metadata,
    Column("collection_id", BigInteger, primary_key=True),
    Column("path", Text, primary_key=True),
    Column("name", Text, primary_key=True, comment="The user's id of the item."),
    required("key", Text, comment="What joins a series to its texts; nearly always its name."),
    required("number", BigInteger, Identity(), comment="The order in which they were taken."),
    required("content", JSON, comment="A document's hash, or a series' rows and texts."),
    ForeignKeyConstraint(
        ["collection_id", "path"],
        [collected_files.c.collection_id, collected_files.c.path],
        ondelete="CASCADE",
    ),
    Index(None, "collection_id", "name"),
    comment="What a collected file last gave to an item, so that a change replaces just that.",
)

deliveries = Table(
    "deliveries",
    metadata,
    owner("item_id", "items.id", primary_key=True),
    owner("model_id", "schedules.model_id", primary_key=True),
    owner("version_id", "versions.id"),
    Column("path", Text, comment="The output that shows it; null once that holds other items."),
    required("failed", Boolean, server_default="false", comment="Only a reason was written."),
    comment="The last result for each item that a schedule wrote to a file.",
)

outputs = Table(
    "outputs",
    metadata,
    Column("path", Text, primary_key=True, comment="With links resolved."),
    owner("model_id", "models.id", index=True),
    required("intended", Text, comment="The path that the schedule named."),
    required("diverted", Boolean, comment="Whether that path held bytes of someone else's."),
    required("sha256", Text),
    timestamp("written_at"),
    comment="Files that schedules wrote. One is replaced only while it has these bytes.",
)

decisions = Table(
    "decisions",
    metadata,
    Column("job_id", BigInteger, ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True),
    owner("model_id", "models.id", index=True),
    Column("outcome", Text, comment="Null while the job runs, or if it failed."),
    Column("reason", Text),
    Column("new_items", Integer),
    Column("champion", Integer, comment="Version numbers."),
    Column("challenger", Integer),
    timestamp(),
    one_of("outcome", "no growth", "promoted", "refused", "too few items", "overtaken"),
    comment="One run of a schedule.",
)

comparisons = Table(
    "comparisons",
    metadata,
    owner("job_id", "decisions.job_id", primary_key=True),
    Column("rival", Integer, primary_key=True, comment="A version number."),
    Column("measure", Text, primary_key=True),
    Column("subset", Text, primary_key=True, comment="Held-out items: old, new, or all."),
    required("units", Integer),
    required("rival_value", Double),
    required("challenger_value", Double),
    required("low", Double, comment="The lower 95% bound of challenger less rival."),
    comment="The figures behind a decision.",
)
