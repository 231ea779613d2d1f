"""The tables of what is made from series: clusters, grammars, drafts and findings."""

from sqlalchemy import (
    JSON,
    CheckConstraint,
    Column,
    Double,
    Integer,
    LargeBinary,
    Table,
    Text,
    Uuid,
)
from sqlalchemy.dialects.postgresql import ARRAY

from .base import metadata, one_of, owner, provenance, release, required, timestamp

clusterings = Table(
    "clusterings",
    metadata,
    Column("id", Uuid, primary_key=True, comment="A hash of the series and the settings."),
    owner("collection_id", "collections.id"),
    owner("settings_id", "settings.id"),
    required("state", LargeBinary),
    required("leaves", JSON, comment="The dendrogram's leaves: cluster, size and description."),
    required("notes", ARRAY(Text)),
    provenance(),
    timestamp(),
    comment="One way to cluster a dataset.",
)

clusters = Table(
    "clusters",
    metadata,
    owner("clustering_id", "clusterings.id", primary_key=True),
    Column("number", Integer, primary_key=True),
    required("size", Integer, comment="Among the series that it was fitted on."),
    required("description", Text),
    comment="A cluster and its shape.",
)

merges = Table(
    "merges",
    metadata,
    owner("clustering_id", "clusterings.id", primary_key=True),
    Column("node", Integer, primary_key=True, comment="Leaves come first, from 0."),
    required("left_node", Integer),
    required("right_node", Integer),
    required("height", Double),
    required("size", Integer),
    comment="The dendrogram.",
)

cluster_members = Table(
    "cluster_members",
    metadata,
    owner("clustering_id", "clusterings.id", primary_key=True),
    Column("item_id", Uuid, primary_key=True),
    required("cluster", Integer),
    comment="The cluster of each series.",
)

rules = Table(
    "rules",
    metadata,
    owner("version_id", "versions.id", primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("cluster", Integer, comment="Null if the rule serves every cluster."),
    required("left_side", Text),
    required("right_side", Text),
    required("probability", Double),
    required("count", Integer),
    required("triggers", Text, comment="What in the data makes the rule likelier."),
    CheckConstraint("probability BETWEEN 0 AND 1", name="probability"),
    comment="A generator's grammar.",
)

contradictions = Table(
    "contradictions",
    metadata,
    owner("version_id", "versions.id", primary_key=True),
    Column("position", Integer, primary_key=True),
    required("name", Text),
    required("text", Text),
    required("reason", Text),
    comment="Training texts that say what their data does not.",
)

generations = Table(
    "generations",
    metadata,
    owner("version_id", "versions.id", primary_key=True),
    Column("item_id", Uuid, primary_key=True),
    Column("settings_id", Uuid, primary_key=True),
    Column("candidate", Integer, primary_key=True, comment="From 1, best first."),
    Column("text", Text),
    Column("reason", Text, comment="Why the status is not ok."),
    Column("cluster", Integer),
    required("rules", ARRAY(Text), comment="The derivation."),
    required(
        "statements", JSON, comment="Column, row (from 0), words and fact of each stated value."
    ),
    provenance(),
    Column("status", Text, comment="Null for a text that Potka 0.1 wrote."),
    release(),
    one_of("status", "ok", "incomplete", "plain", "none", "false"),
    CheckConstraint("(text IS NULL) = (status = 'none')", name="text"),
    CheckConstraint("(reason IS NULL) = (status = 'ok')", name="reason"),
    comment="What one version of a generator writes about a series.",
)

checks = Table(
    "checks",
    metadata,
    owner("version_id", "versions.id", primary_key=True),
    Column("item_id", Uuid, primary_key=True),
    required("findings", JSON),
    provenance(),
    release(),
    comment="What one version finds in the texts of an item.",
)

checked_datasets = Table(
    "checked_datasets",
    metadata,
    owner("version_id", "versions.id", primary_key=True),
    owner("collection_id", "collections.id", primary_key=True),
    release(primary_key=False),
    comment="The release with which a version last checked a dataset.",
)
