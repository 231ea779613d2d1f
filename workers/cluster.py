"""cluster: fit a dendrogram on a dataset and cut it. assign: put every series in its cluster."""

from uuid import UUID

from sqlalchemy import Connection

from ..schema import tables
from ..services.generation.clustering.settings import ClusterSettings
from ..services.jobs import lifecycle
from ..services.jobs.work import Step, Task
from ..services.store import clusters, items
from ..services.store.database import digest, insert_new
from ..services.store.items import Sample
from .fitting import training_sample
from .stage import WHOLE, Stage, Store, Work, chunks
lazy from ..services.generation.clustering.clusters import Clustering


def plan(db: Connection, step: Step) -> Work:
    key = _key(step, _sample(db, step))
    lifecycle.record(db, step.job_id, clustering=str(key))
    return None if clusters.exists(db, key) else WHOLE


def run(db: Connection, task: Task) -> Store:
    step = task.step
    sample = _sample(db, step)
    series = items.load_series(db, sample.ids, step.form)
    fitted = Clustering.fit(series, ClusterSettings.model_validate(step.settings))

    def store(db: Connection) -> None:
        clusters.save(db, _key(step, sample), step.snapshot.collection_id, fitted, step.job_id)
        lifecycle.record(db, step.job_id, [*sample.notes("Clustered"), *fitted.notes])

    return store


def plan_members(db: Connection, step: Step) -> Work:
    key = {"clustering_id": _clustering(db, step), "item_id": tables.items.c.id}
    return chunks(items.each(step.snapshot, items.lacks(tables.cluster_members, **key)), 1_500_000)


def run_members(db: Connection, task: Task) -> Store:
    key = _clustering(db, task.step)
    numbers = clusters.load(db, key).assign(items.load_series(db, task.items, task.step.form))
    rows = [(key, id, number) for id, number in zip(task.items, numbers, strict=True)]
    return lambda db: insert_new(db, tables.cluster_members, rows)


def _sample(db: Connection, step: Step) -> Sample:
    """The series that a generator would learn from, so that it can use these clusters."""
    with_texts = training_sample(db, step)
    return with_texts if with_texts.ids else items.sample(db, step.snapshot)


def _key(step: Step, sample: Sample) -> UUID:
    return digest(step.snapshot.collection_id, sample.ids, step.form.identity(), step.settings)


def _clustering(db: Connection, step: Step) -> UUID:
    return UUID(lifecycle.result(db, step.job_id)["clustering"])


STAGE = Stage("train", plan, run, part="clusters")
ASSIGN = Stage("apply", plan_members, run_members, needs=("cluster",), vital=False, seconds=600)
