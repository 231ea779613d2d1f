"""The stage `induce`: fit a generator on series and their texts, and store it as a new version."""

from sqlalchemy import Connection

from ..services.jobs import lifecycle
from ..services.jobs.payloads import InducePayload
from ..services.jobs.steps import Task
from ..services.store import clusters
from . import fitting
from .stage import Stage, Store


def run(db: Connection, task: Task[InducePayload]) -> Store:
    key = lifecycle.result(db, task.step.job_id)["clustering"]
    return fitting.run(db, task, key, clustering=clusters.load(db, key))


STAGE = Stage(InducePayload, "train", fitting.plan, run, fitting.close)
