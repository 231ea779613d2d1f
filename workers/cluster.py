"""The stages `cluster`, which fits a clustering of series, and `assign`, which applies it."""

from uuid import UUID

from sqlalchemy import Connection

from ..schema import tables
from ..services.generation.clustering.settings import ClusterSettings
from ..services.jobs import lifecycle
from ..services.jobs.payloads import AssignPayload, ClusterPayload
from ..services.jobs.steps import Step, Task
from ..services.store import clusters, items, sampling
from ..services.store.database import digest, insert_new
from ..services.store.sampling import ItemSample
from .stage import SINGLE_TASK, Stage, Store, Work, chunks
lazy from ..services.generation.clustering.clusters import Clustering


def plan(db: Connection, step: Step[ClusterPayload]) -> Work:
    key = _key(step, _sample(db, step))
    lifecycle.record(db, step.job_id, clustering=key)
    return None if clusters.exists(db, key) else SINGLE_TASK


def run(db: Connection, task: Task[ClusterPayload]) -> Store:
    step = task.step
    sample = _sample(db, step)
    series = items.load_series(db, sample.ids, step.input_spec)
    fitted = Clustering.fit(series, ClusterSettings.model_validate(step.settings))

    def store(db: Connection) -> None:
        clusters.save(db, _key(step, sample), step.snapshot.collection_id, fitted, step.job_id)
        lifecycle.record(db, step.job_id, [*sample.notes("Clustered"), *fitted.notes])

    return store


def plan_assign(db: Connection, step: Step[AssignPayload]) -> Work:
    key = {"clustering_id": _clustering(db, step), "item_id": tables.items.c.id}
    return chunks(
        items.work_items(step.snapshot, items.lacks(tables.cluster_members, **key)), 1_500_000
    )


def assign(db: Connection, task: Task[AssignPayload]) -> Store:
    """Assign series to the clusters of the job's clustering."""
    key = _clustering(db, task.step)
    numbers = clusters.load(db, key).assign(items.load_series(db, task.items, task.step.input_spec))
    rows = [(key, id, number) for id, number in zip(task.items, numbers, strict=True)]
    return lambda db: insert_new(db, tables.cluster_members, rows)


def _sample(db: Connection, step: Step[ClusterPayload]) -> ItemSample:
    """The series that a generator would learn from, or a sample of all if none has a text."""
    with_texts = sampling.training_sample(
        db, step.snapshot, step.input_spec, {}, skip_held_out=step.payload.challenger
    )
    return with_texts if with_texts.ids else sampling.sample(db, step.snapshot)


def _key(step: Step, sample: ItemSample) -> UUID:
    return digest(
        step.snapshot.collection_id, sample.ids, step.input_spec.identity(), step.settings
    )


def _clustering(db: Connection, step: Step) -> UUID:
    return lifecycle.result(db, step.job_id)["clustering"]


STAGE = Stage(ClusterPayload, "train", plan, run)
ASSIGN = Stage(AssignPayload, "apply", plan_assign, assign, stops_job=False, seconds=600)
