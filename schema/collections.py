"""The tables of corpora and datasets, their immutable items, and their membership."""

from sqlalchemy import (
    JSON,
    Boolean,
    CheckConstraint,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    PrimaryKeyConstraint,
    Table,
    Text,
    Uuid,
    text,
)
from sqlalchemy.dialects.postgresql import ARRAY, JSONB

from .base import finite, metadata, one_of, owner, required, serial, timestamp

collections = Table(
    "collections",
    metadata,
    serial(),
    required("name", Text, unique=True),
    required("kind", Text),
    required("language", Text),
    required("revision", Integer, server_default="0", comment="Raised by each change of members."),
    Column("parser", JSONB(none_as_null=True), comment="A corpus's parser; pinned at first use."),
    Column("parser_id", ForeignKey("settings.id"), comment="The parses that views show."),
    Column("grid_settings_id", ForeignKey("settings.id"), comment="The grids that views show."),
    Column("columns", JSONB(none_as_null=True), comment="A dataset's columns, in order."),
    required("reading", JSONB, server_default="{}", comment="The options of the last import."),
    timestamp(),
    Column("grid_potka", Text, comment="The release that made the grids that views show."),
    one_of("kind", "corpus", "dataset"),
    CheckConstraint("(kind = 'corpus') = (parser IS NOT NULL)", name="parser"),
    comment="A corpus or a dataset.",
)

items = Table(
    "items",
    metadata,
    Column("id", Uuid, primary_key=True, comment="A hash of the content."),
    required("name", Text, comment="The user's own id."),
    Column("group_name", Text),
    # The split hash: see `services.store.sampling`.
    required("lot", Double, comment="In [0, 1), from the group or name; below 0.25 is held out."),
    required("size", Integer, comment="Characters of text, or cells."),
    Column("text", Text),
    Column("annotation", Text, comment="CoNLL-U, if the document came parsed."),
    Column("source", Uuid, index=True, comment="A hash of what a parser is given."),
    Column("rating", Double),
    Column("fields", JSONB),
    Column("rows", JSON, comment="A series' values: a list of rows in the order of the columns."),
    Column("cells", JSON, comment="The rows as they were written."),
    Column("texts", ARRAY(Text), comment="What people wrote about a series."),
    Column("ratings", ARRAY(Double)),
    Column("blocks", JSONB, comment="Kind, start and end of each block that markup gives."),
    CheckConstraint("(text IS NULL) <> (rows IS NULL)", name="document_or_series"),
    CheckConstraint("(text IS NULL) = (source IS NULL)", name="source"),
    finite("rating"),
    comment="A document or a series. Never changed, so collections can share it.",
)

members = Table(
    "members",
    metadata,
    owner("collection_id", "collections.id"),
    required("name", Text),
    required("item_id", ForeignKey("items.id"), index=True),
    required("position", Integer, comment="The order in which items arrived."),
    required("added", Integer, comment="The first revision that holds the item."),
    Column("removed", Integer, comment="The first revision that no longer does."),
    required(
        "removed_by_file",
        Boolean,
        server_default="false",
        comment="Whether a collected file, and not a person, replaced or removed it.",
    ),
    PrimaryKeyConstraint("collection_id", "name", "added"),
    Index(
        "members_current_idx",
        "collection_id",
        "name",
        unique=True,
        postgresql_where=text("removed IS NULL"),
    ),
    CheckConstraint("removed > added", name="revisions"),
    comment="Membership by revision, so that one number records all the inputs of a job.",
)

settings = Table(
    "settings",
    metadata,
    Column("id", Uuid, primary_key=True, comment="A hash of the value."),
    required("value", JSONB),
    comment="A parser, or the settings of a stage: the half of a result's key that is no item.",
)
