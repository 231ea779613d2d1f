"""The tables of evaluations: trials, their outcomes, and the figures computed from them."""

from sqlalchemy import JSON, Column, Double, Integer, Table, Text, Uuid
from sqlalchemy.dialects.postgresql import ARRAY, JSONB

from .base import finite, metadata, owner, provenance, required, timestamp

trials = Table(
    "trials",
    metadata,
    Column("id", Uuid, primary_key=True, comment="A hash of all that decides the outcomes."),
    owner("collection_id", "collections.id"),
    owner("version_id", "versions.id", nullable=True, comment="Null: the trial fits a model."),
    required("decoding", JSONB),
    required("settings", JSONB),
    required("train", ARRAY(Uuid)),
    required("train_form", JSONB),
    required("test", ARRAY(Uuid)),
    required("test_form", JSONB),
    comment="Settings, training items and test items.",
)

outcomes = Table(
    "outcomes",
    metadata,
    owner("trial_id", "trials.id", primary_key=True),
    Column("position", Integer, primary_key=True),
    required("outcome", JSON),
    comment="How a trial's model did on one test item.",
)

evaluations = Table(
    "evaluations",
    metadata,
    Column("id", Uuid, primary_key=True, comment="A hash of what was asked."),
    owner("collection_id", "collections.id"),
    owner("version_id", "versions.id", nullable=True),
    required("title", Text),
    required("notes", ARRAY(Text)),
    required("systems", ARRAY(Text), comment="For each trial, the row that it counts towards."),
    required("trials", ARRAY(Uuid)),
    provenance(),
    timestamp(),
    comment="A list of trials: folds, baselines, an experiment or a contest between versions.",
)

figures = Table(
    "figures",
    metadata,
    owner("evaluation_id", "evaluations.id", primary_key=True),
    Column("position", Integer, primary_key=True),
    required("system", Text),
    required("measure", Text),
    required("subset", Text),
    Column("value", Double),
    Column("low", Double, comment="The 95% interval, by bootstrap."),
    Column("high", Double),
    required("units", Integer, comment="Documents, groups or series."),
    Column("ties", Double, comment="Percent of comparisons; ties count as wrong."),
    required("nulls", Integer, comment="Items that could not be measured."),
    required("signature", Text),
    finite("value"),
    comment="One measure of one system.",
)
