"""The tables of what is made from documents: parses, grids, scores and findings.

Results are keyed by hashes of their inputs. Those columns have no foreign keys, whose checks would
cost more than writing the row. Instead, `store.removal` deletes the results of removed items.
"""

from sqlalchemy import (
    JSON,
    REAL,
    Boolean,
    CheckConstraint,
    Column,
    Double,
    Integer,
    Table,
    Text,
    Uuid,
)
from sqlalchemy.dialects.postgresql import ARRAY, JSONB

from .base import finite, metadata, owner, provenance, release, required

parses = Table(
    "parses",
    metadata,
    Column("source", Uuid, primary_key=True),
    Column("parser_id", Uuid, primary_key=True),
    required("sentences", Integer),
    required("texts", Text, comment="This and the rest: a line per sentence, tabs between tokens."),
    required("forms", Text),
    required("lemmas", Text),
    required("tags", Text),
    required("heads", Text),
    required("relations", Text),
    required("mentions", Text, comment="Coreference: first token, last token and entity."),
    Column("blocks", JSONB, comment="Kind, start and end of each block. Null in older parses."),
    Column("sentence_blocks", ARRAY(Integer), comment="Each sentence's block, from 1."),
    provenance(),
    comment="A text as one parser sees it. Read it through the views `sentences` and `tokens`.",
)

grids = Table(
    "grids",
    metadata,
    Column("source", Uuid, primary_key=True),
    Column("parser_id", Uuid, primary_key=True),
    Column("settings_id", Uuid, primary_key=True),
    required("entities", Text, comment="A line per entity, in order of first mention."),
    required("roles", Text, comment="A line per entity: S, O, X or - for each sentence."),
    required("salient", ARRAY(Boolean)),
    required("features", ARRAY(REAL), comment="Transition probabilities, named in `transitions`."),
    provenance(),
    release(),
    comment="A text's entity grid and its feature vector.",
)

transitions = Table(
    "transitions",
    metadata,
    owner("settings_id", "settings.id", primary_key=True),
    required("names", ARRAY(Text)),
    release(),
    comment="The names of the features in `grids`.",
)

weights = Table(
    "weights",
    metadata,
    owner("version_id", "versions.id", primary_key=True),
    Column("position", Integer, primary_key=True),
    required("feature_group", Text),
    required("feature", Text),
    Column("weight", Double, comment="Null under a kernel."),
    finite("weight"),
    comment="A ranker's features.",
)

scores = Table(
    "scores",
    metadata,
    owner("version_id", "versions.id", primary_key=True),
    Column("source", Uuid, primary_key=True),
    Column("parser_id", Uuid, primary_key=True),
    Column("score", Double),
    Column("reason", Text, comment="Why there is no score."),
    required("links", ARRAY(REAL), comment="The strength of each link between two sentences."),
    required("features", ARRAY(REAL), comment="In the order of `weights`."),
    provenance(),
    release(),
    finite("score"),
    CheckConstraint("(score IS NULL) <> (reason IS NULL)", name="score_or_reason"),
    comment="A text's coherence under one version of a ranker.",
)

document_checks = Table(
    "document_checks",
    metadata,
    owner("version_id", "versions.id", primary_key=True),
    Column("source", Uuid, primary_key=True),
    Column("parser_id", Uuid, primary_key=True),
    required("findings", JSON, comment="Each sentence's likeliest, and whether it is reported."),
    provenance(),
    release(),
    comment="What one version of a ranker finds in a text.",
)

checked_corpora = Table(
    "checked_corpora",
    metadata,
    owner("version_id", "versions.id", primary_key=True),
    owner("collection_id", "collections.id", primary_key=True),
    required("parser_id", Uuid),
    release(primary_key=False),
    comment="The parser through which a version last checked a corpus.",
)
