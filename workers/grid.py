"""The stage `grid`: store entity grids and their transition probabilities, for SQL queries."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from sqlalchemy import Connection

from .. import __version__
from ..schema import tables
from ..services.coherence.settings import GridSettings
from ..services.jobs.payloads import GridPayload
from ..services.jobs.steps import Step, Task
from ..services.parsing.parse import Parse
from ..services.store import collections, items, settings
from ..services.store.database import insert_new
from .stage import Stage, Store, Work, chunks, distinct_texts
lazy from ..services.coherence.batch import map_batches, with_results
lazy from ..services.coherence.grid import build_grids
lazy from ..services.coherence.transitions import transition_features, transition_names


def plan(db: Connection, step: Step[GridPayload]) -> Work:
    key = {"parser_id": step.input_spec.parser_id, "settings_id": settings.key(step.settings)}
    lacking = items.lacks(tables.grids, source=tables.items.c.source, potka=__version__, **key)
    return chunks(distinct_texts(step, lacking, step.input_spec.is_readable()), 4_000_000)


def run(db: Connection, task: Task[GridPayload]) -> Store:
    step = task.step
    grid_settings = GridSettings.model_validate(step.settings)
    key = (step.input_spec.parser_id, settings.key(step.settings))
    parses = items.load_parses(db, task.items, step.input_spec)
    build = partial(map_batches, partial(_stored_columns, grid_settings))
    rows = [
        (source, *key, *columns, step.job_id, __version__)
        for (source, _), columns in with_results(build, parses)
    ]
    return lambda db: insert_new(db, tables.grids, rows)


def _stored_columns(grid_settings: GridSettings, parses: Sequence[Parse]) -> list[tuple[Any, ...]]:
    """For texts of one length: each one's entities, grid columns, salience and features."""
    grid = build_grids(parses, grid_settings)
    columns, salient = grid.columns(), grid.salient.tolist()
    return [
        ("\n".join(grid.entities[span]), "\n".join(columns[span]), salient[span], features)
        for span, features in zip(
            grid.spans(), transition_features(grid, grid_settings), strict=True
        )
    ]


def close(db: Connection, step: Step[GridPayload]) -> None:
    """Make the views show the grids with these settings."""
    settings_id = settings.save(db, step.settings)
    names = transition_names(GridSettings.model_validate(step.settings))
    insert_new(db, tables.transitions, [(settings_id, names, __version__)])
    shown = {"grid_settings_id": settings_id, "grid_potka": __version__}
    collections.change(db, step.snapshot.collection_id, **shown)


STAGE = Stage(GridPayload, "apply", plan, run, close, stops_job=False, seconds=600)
