"""Every table, under one import."""

from .base import metadata as metadata
from .coherence import checked_corpora, document_checks, grids, parses, scores, transitions, weights
from .collections import collections, items, members, settings
from .evaluations import evaluations, figures, outcomes, trials
from .generation import (
    checked_datasets,
    checks,
    cluster_members,
    clusterings,
    clusters,
    contradictions,
    generations,
    merges,
    rules,
)
from .jobs import jobs, logins, processes, steps, tasks
from .models import models, runs, versions
from .schedules import (
    collected_files,
    comparisons,
    contributions,
    decisions,
    deliveries,
    outputs,
    schedules,
)

__all__ = [
    "checked_corpora",
    "checked_datasets",
    "checks",
    "cluster_members",
    "clusterings",
    "clusters",
    "collected_files",
    "collections",
    "comparisons",
    "contradictions",
    "contributions",
    "decisions",
    "deliveries",
    "document_checks",
    "evaluations",
    "figures",
    "generations",
    "grids",
    "items",
    "jobs",
    "logins",
    "members",
    "merges",
    "models",
    "outcomes",
    "outputs",
    "parses",
    "processes",
    "rules",
    "runs",
    "schedules",
    "scores",
    "settings",
    "steps",
    "tasks",
    "transitions",
    "trials",
    "versions",
    "weights",
]
