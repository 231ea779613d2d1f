"""The stages `deliver`, which applies a schedule's champion, and `write`, which writes its file."""

from dataclasses import replace
from datetime import datetime
from zoneinfo import ZoneInfo

from sqlalchemy import Connection

from ..services.errors import InputError
from ..services.jobs import lifecycle, schedules
from ..services.jobs.payloads import DeliverPayload, WritePayload
from ..services.jobs.steps import Task
from ..services.store import collections, models, outputs
from ..services.store.deliveries import Delivery
from . import plans
from .stage import Stage, Store, single_task


def run(db: Connection, task: Task[DeliverPayload]) -> Store:
    """Add the steps that rank or generate, now that the champion is known."""
    step = task.step
    schedule = step.payload.schedule
    champion = models.champion(db, schedule.model_id)
    plan = plans.apply(db, collections.get(db, step.snapshot.collection_id), champion)
    later = list(plan.steps)
    if schedule.output:
        later.append(replace(step.with_payload(WritePayload(schedule)), always=False))

    def store(db: Connection) -> None:
        lifecycle.record(db, step.job_id, plan.notes)
        lifecycle.continue_with(db, step, later)

    return store


def write(db: Connection, task: Task[WritePayload]) -> Store:
    """Write the results to the output file, if any are new or have changed."""
    step = task.step
    schedule = step.payload.schedule
    path = datetime.now(ZoneInfo(schedule.timezone)).strftime(str(schedule.output))
    delivery = Delivery(
        lifecycle.result(db, step.job_id)["run"],
        schedule.model_id,
        path,
        of_scores=collections.get(db, step.snapshot.collection_id).kind == "corpus",
        accumulates=path != schedule.output,
    )
    has_new_results, failures = delivery.has_new_results(db), delivery.failures(db)
    content = outputs.Rendered(path, delivery.rows(db, has_new_results))
    shortfalls = delivery.shortfalls(db) if has_new_results else []

    def store(db: Connection) -> None:
        if not schedules.delivers_as(db, schedule):
            note = "The schedule was changed or removed during the run, so no file was written."
            lifecycle.record(db, step.job_id, [note])
            return
        try:
            written = outputs.write(db, delivery, content, has_new_results)
        except OSError as error:
            raise InputError(f"The worker cannot write {path}: {error.strerror}.") from None
        delivery.mark(db, has_new_results, failures)
        lifecycle.record(db, step.job_id, [*_notes(path, written, has_new_results), *shortfalls])

    return store


def _notes(path: str, written: str | None, has_new_results: bool) -> list[str]:
    if written is None:
        return ["There are no new results, so no file was written."]
    done = (
        f"Wrote the new results to {written}."
        if has_new_results
        else f"Brought {written} up to date."
    )
    if written == path:
        return [done]
    return [f"{path} was edited, or is not this schedule's, so it stays as it is.", done]


STAGE = Stage(DeliverPayload, "apply", single_task, run)
WRITE = Stage(WritePayload, "files", single_task, write)
