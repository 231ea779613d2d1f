"""Remove a collection or a model, unless something still needs it."""

from sqlalchemy import ColumnElement, Connection, delete, select, text

from ...schema.tables import collections, jobs, models, schedules, steps, versions
from ..errors import InputError
from .collections import Collection
from .models import Version

_UNHELD = """
    CREATE TEMP TABLE unheld ON COMMIT DROP AS
    SELECT id, source FROM store.items i
    WHERE NOT EXISTS (SELECT FROM store.members m WHERE m.item_id = i.id)
"""

_SWEEP = (
    "ANALYZE unheld",
    "DELETE FROM store.items i USING unheld u WHERE i.id = u.id",
    *(
        f"DELETE FROM store.{table} r USING unheld u WHERE r.item_id = u.id"
        for table in ("generations", "checks", "cluster_members")
    ),
    # Outcomes quote their items. A trial with any outcome counts as done, so all of them go.
    """DELETE FROM store.outcomes WHERE trial_id IN (
           SELECT t.id FROM store.trials t, unnest(t.test) tested
           JOIN unheld u ON u.id = tested)""",
    # Another document may have the same text, and then keeps what was made from it.
    "DELETE FROM unheld u USING store.items i WHERE i.source = u.source",
    *(
        f"DELETE FROM store.{table} r USING unheld u WHERE r.source = u.source"
        for table in ("parses", "grids", "scores", "document_checks")
    ),
)


def remove_collection(db: Connection, collection: Collection) -> None:
    """Remove a collection and the items that only it holds, with their results."""
    db.execute(select(collections.c.id).filter_by(id=collection.id).with_for_update())
    _refuse_if_running(db, collection.name, steps.c.collection_id == collection.id)
    named = select(models.c.name).distinct().order_by(models.c.name)
    uses = (schedules.c.collection_id == collection.id) | (schedules.c.target_id == collection.id)
    if model := db.scalar(named.join(schedules).where(uses)):
        raise InputError(
            f"The schedule of {model} uses {collection.name}. First: potka schedule remove {model}"
        )
    if learners := db.scalars(named.join(versions).filter_by(collection_id=collection.id)).all():
        raise InputError(
            f"{', '.join(learners)} learned from {collection.name}, and needs it to be compared "
            f"and retrained. First: potka model remove {learners[0]} (export it to keep it)"
        )
    # The lock stops an import from adding an item between the check below and its removal.
    db.execute(text("LOCK TABLE store.items IN SHARE ROW EXCLUSIVE MODE"))
    db.execute(delete(collections).filter_by(id=collection.id))
    remove_unheld_items(db)


def remove_unheld_items(db: Connection) -> int:
    """Remove and count the items that are members of nothing, with all that was made from them.

    The caller has locked `items` against imports.
    """
    count = db.execute(text(_UNHELD)).rowcount
    for statement in _SWEEP:
        db.execute(text(statement))
    return count


def remove_model(db: Connection, version: Version, whole: bool) -> None:
    """Remove one version or, if `whole`, every version of its model, with their results."""
    db.execute(select(models.c.id).filter_by(id=version.model_id).with_for_update())
    to_remove = select(versions.c.id).filter_by(model_id=version.model_id)
    if not whole:
        to_remove = to_remove.filter_by(id=version.id)
    ids = db.scalars(to_remove.with_for_update()).all()
    name = version.model if whole else str(version)
    needed = steps.c.version_id.in_(ids) | (steps.c.options["model"].astext == version.model)
    _refuse_if_running(db, name, needed)
    if not whole:
        if db.scalar(select(versions.c.champion).filter_by(id=version.id)):
            raise InputError(
                f"{name} is the champion. Promote another version first, "
                f"or remove them all: potka model remove {version.model}"
            )
        db.execute(delete(versions).filter_by(id=version.id))
    elif db.scalar(select(schedules.c.id).filter_by(model_id=version.model_id)):
        raise InputError(f"{name} has a schedule. First: potka schedule remove {name}")
    else:
        db.execute(delete(models).filter_by(id=version.model_id))


def _refuse_if_running(db: Connection, name: str, needs: ColumnElement[bool]) -> None:
    if job := db.scalar(select(jobs.c.id).join(steps).where(jobs.c.state == "running", needs)):
        raise InputError(f"Job {job} needs {name}. Wait for it, or: potka job cancel {job}")
