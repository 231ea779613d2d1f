"""The tables of models, their versions, and the runs that applied them."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    Table,
    Text,
    UniqueConstraint,
    Uuid,
    text,
)
from sqlalchemy.dialects.postgresql import ARRAY, JSONB

from .base import metadata, one_of, owner, provenance, release, required, serial, timestamp

models = Table(
    "models",
    metadata,
    serial(),
    required("name", Text, unique=True),
    required("kind", Text),
    required("last_number", Integer, server_default="0", comment="No number is used twice."),
    required("turn", Integer, server_default="0", comment="Raised when the champion changes."),
    Column("best_number", Integer, comment="The former or present champion that measured best."),
    required(
        "tried",
        JSONB,
        server_default="{}",
        comment="By collection, the last revision whose version was judged or made by hand.",
    ),
    one_of("kind", "ranker", "generator"),
    comment="A name with numbered versions.",
)

versions = Table(
    "versions",
    metadata,
    serial(),
    owner("model_id", "models.id"),
    required("number", Integer),
    required("champion", Boolean, server_default="false"),
    Column("replaced_number", Integer, comment="The champion before it, for a rollback."),
    required("recipe", Uuid, comment="A hash of the items, parser, settings and Potka's version."),
    required("file", LargeBinary, comment="The export file."),
    required("language", Text),
    required("settings", JSONB),
    Column("parser", JSONB(none_as_null=True)),
    Column("columns", JSONB(none_as_null=True), comment="Those that a generator needs."),
    required("items", ARRAY(Uuid), comment="What it learned from."),
    Column("collection_id", BigInteger, ForeignKey("collections.id"), comment="Null if imported."),
    Column("revision", Integer),
    Column("clustering_id", Uuid, ForeignKey("clusterings.id")),
    required("notes", ARRAY(Text)),
    required("potka", Text, comment="The version of Potka that trained it."),
    provenance(),
    timestamp(),
    Column("ok_share", Double, comment="Of a generator's held-out drafts."),
    UniqueConstraint("model_id", "number"),
    UniqueConstraint("model_id", "recipe"),
    Index("versions_champion_idx", "model_id", unique=True, postgresql_where=text("champion")),
    comment="A trained model. Only its standing ever changes.",
)

runs = Table(
    "runs",
    metadata,
    serial(),
    owner("collection_id", "collections.id"),
    required("revision", Integer),
    owner("version_id", "versions.id"),
    owner("settings_id", "settings.id", comment="A ranker's parser, or a generator's decoding."),
    provenance(),
    timestamp("finished_at"),
    release(primary_key=False),
    UniqueConstraint("collection_id", "version_id", "settings_id", "revision", "potka"),
    comment="A version has been applied to a whole collection. Views show only finished runs.",
)
