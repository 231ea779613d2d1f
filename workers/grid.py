"""The stage `grid`: store entity grids and their transition probabilities, for SQL queries."""

from sqlalchemy import Connection

from .. import __version__
from ..schema import tables
from ..services.coherence.settings import GridSettings
from ..services.jobs.payloads import GridPayload
from ..services.jobs.steps import Step, Task
from ..services.store import collections, items, settings
from ..services.store.database import insert_new
from .stage import Stage, Store, Work, chunks, distinct_texts
lazy from ..services.coherence.grid import build_grid
lazy from ..services.coherence.transitions import transition_features, transition_names


def plan(db: Connection, step: Step[GridPayload]) -> Work:
    key = {"parser_id": step.input_spec.parser_id, "settings_id": settings.key(step.settings)}
    lacking = items.lacks(tables.grids, source=tables.items.c.source, potka=__version__, **key)
    return chunks(distinct_texts(step, lacking, step.input_spec.is_readable()), 4_000_000)


def run(db: Connection, task: Task[GridPayload]) -> Store:
    step = task.step
    grid_settings = GridSettings.model_validate(step.settings)
    key = (step.input_spec.parser_id, settings.key(step.settings))
    rows = []
    for source, parse in items.load_parses(db, task.items, step.input_spec):
        grid = build_grid(parse, grid_settings)
        cells = ("\n".join(grid.entities), "\n".join(grid.columns()), grid.salient.tolist())
        features = transition_features(grid, grid_settings)
        rows.append((source, *key, *cells, features, step.job_id, __version__))
    return lambda db: insert_new(db, tables.grids, rows)


def close(db: Connection, step: Step[GridPayload]) -> None:
    """Make the views show the grids with these settings."""
    settings_id = settings.save(db, step.settings)
    names = transition_names(GridSettings.model_validate(step.settings))
    insert_new(db, tables.transitions, [(settings_id, names, __version__)])
    shown = {"grid_settings_id": settings_id, "grid_potka": __version__}
    collections.change(db, step.snapshot.collection_id, **shown)


STAGE = Stage(GridPayload, "apply", plan, run, close, stops_job=False, seconds=600)
