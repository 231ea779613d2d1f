"""deliver: a schedule's run applies the champion to its target. write: new results to a file."""

from dataclasses import replace
from datetime import datetime
from zoneinfo import ZoneInfo

from sqlalchemy import Connection

from ..services.errors import InputError
from ..services.jobs import lifecycle, schedules
from ..services.jobs.schedules import Schedule
from ..services.jobs.work import Task
from ..services.store import collections, models, outputs
from ..services.store.deliveries import Delivery
from . import plans
from .stage import Stage, Store, whole


def run(db: Connection, task: Task) -> Store:
    step = task.step
    schedule = Schedule(**step.options["schedule"])
    champion = models.champion(db, schedule.model_id)
    plan = plans.apply(db, collections.get(db, step.snapshot.collection_id), champion)
    following = list(plan.steps)
    if schedule.output:
        following.append(replace(step, stage="write", always=False))

    def store(db: Connection) -> None:
        lifecycle.record(db, step.job_id, plan.notes)
        lifecycle.continue_with(db, step, following)

    return store


def write(db: Connection, task: Task) -> Store:
    step = task.step
    schedule = Schedule(**step.options["schedule"])
    path = datetime.now(ZoneInfo(schedule.timezone)).strftime(str(schedule.output))
    delivery = Delivery(
        lifecycle.result(db, step.job_id)["run"],
        schedule.model_id,
        path,
        of_scores=collections.get(db, step.snapshot.collection_id).kind == "corpus",
        gathers=path != schedule.output,
    )
    has_news, failures = delivery.has_news(db), delivery.failures(db)
    content = outputs.Rendered(path, delivery.rows(db, has_news))
    gaps = delivery.gaps(db) if has_news else []

    def store(db: Connection) -> None:
        if not schedules.delivers_as(db, schedule):
            note = "The schedule was changed or removed during the run, so no file was written."
            lifecycle.record(db, step.job_id, [note])
            return
        try:
            written = outputs.write(db, delivery, content, has_news)
        except OSError as error:
            raise InputError(f"The worker cannot write {path}: {error.strerror}.") from None
        delivery.mark(db, has_news, failures)
        lifecycle.record(db, step.job_id, [*_told(path, written, has_news), *gaps])

    return store


def _told(path: str, written: str | None, has_news: bool) -> list[str]:
    if written is None:
        return ["There are no new results, so no file was written."]
    done = f"Wrote the new results to {written}." if has_news else f"Brought {written} up to date."
    if written == path:
        return [done]
    return [f"{path} was edited, or is not this schedule's, so it stays as it is.", done]


STAGE = Stage("apply", whole, run)
WRITE = Stage("files", whole, write)
