"""grid: parses to entity grids and their transition probabilities, for people to query."""

from sqlalchemy import Connection

from .. import __version__
from ..schema import tables
from ..services.coherence.settings import GridSettings
from ..services.jobs.work import Step, Task
from ..services.store import collections, items, settings
from ..services.store.database import insert_new
from .stage import Stage, Store, Work, chunks
lazy from ..services.coherence.grid import build_grid
lazy from ..services.coherence.transitions import transition_features, transition_names


def plan(db: Connection, step: Step) -> Work:
    key = {"parser_id": step.form.parser_id, "settings_id": settings.key(step.settings)}
    lacking = items.lacks(tables.grids, source=tables.items.c.source, potka=__version__, **key)
    return chunks(items.distinct_texts(step.snapshot, lacking, step.form.readable()), 4_000_000)


def run(db: Connection, task: Task) -> Store:
    step = task.step
    asked = GridSettings.model_validate(step.settings)
    key = (step.form.parser_id, settings.key(step.settings))
    rows = []
    for source, parse in items.load_parses(db, task.items, step.form):
        grid = build_grid(parse, asked)
        cells = ("\n".join(grid.entities), "\n".join(grid.columns()), grid.salient.tolist())
        features = transition_features(grid, asked)
        rows.append((source, *key, *cells, features, step.job_id, __version__))
    return lambda db: insert_new(db, tables.grids, rows)


def close(db: Connection, step: Step) -> None:
    settings_id = settings.save(db, step.settings)
    names = transition_names(GridSettings.model_validate(step.settings))
    insert_new(db, tables.transitions, [(settings_id, names, __version__)])
    shown = {"grid_settings_id": settings_id, "grid_potka": __version__}
    collections.change(db, step.snapshot.collection_id, **shown)


STAGE = Stage("apply", plan, run, close, needs=("parse",), part="grid", vital=False, seconds=600)
