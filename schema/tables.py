"""Every table, under one import."""

from .base import metadata as metadata
from .coherence import checked_corpora, document_checks, grids, parses, scores, transitions, weights
from .collections import collections, items, members, settings
from .evaluations import evaluations, figures, outcomes, trials
from .generation import (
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
from .schedules import collected_files, comparisons, decisions, schedules

__all__ = [
    "checked_corpora",
    "checks",
    "cluster_members",
    "clusterings",
    "clusters",
    "collected_files",
    "collections",
    "comparisons",
    "contradictions",
    "decisions",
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
