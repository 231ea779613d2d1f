"""The stage `review`: plan a scheduled run's retraining, if there are enough new items."""

from dataclasses import replace

from sqlalchemy import Connection

from ..services.errors import InputError
from ..services.jobs import lifecycle, schedules
from ..services.jobs.payloads import (
    CollectPayload,
    ComparePayload,
    DeliverPayload,
    EvaluatePayload,
    Payload,
    PromotePayload,
    ReviewPayload,
    fit_payload,
)
from ..services.jobs.schedules import Schedule
from ..services.jobs.steps import Step, Task
from ..services.store import collections, items, models
from ..services.store.collections import Collection
from ..services.store.models import Version
from . import plans
from .stage import Stage, Store, single_task
lazy from ..services.evaluation.promotion import check_growth


def submit(db: Connection, schedule: Schedule) -> int:
    """Submit one run of a schedule, and return the job's id.

    The job has a copy of the schedule, so a later change to the schedule does not affect it.
    """
    model = models.champion(db, schedule.model_id).model
    source, target = schedule.collection_id, schedule.target_id
    stages: list[tuple[Payload, int]] = []
    if schedule.folder:
        stages.append((CollectPayload(schedule.folder, schedule.texts_folder), source))
    if target and schedule.target_folder:
        stages.append((CollectPayload(schedule.target_folder), target))
    stages.append((ReviewPayload(model, schedule, models.turn(db, schedule.model_id)), source))
    if target:
        stages.append((DeliverPayload(schedule), target))
    steps = [
        Step(payload, collections.get(db, collection_id).snapshot, always=True)
        for payload, collection_id in stages
    ]
    job_id = lifecycle.submit(db, f"schedule {model}", steps)
    schedules.open_decision(db, job_id, schedule.model_id)
    return job_id


def run(db: Connection, task: Task[ReviewPayload]) -> Store:
    step, schedule = task.step, task.step.payload.schedule
    champion = models.champion(db, schedule.model_id)
    source = collections.get(db, schedule.collection_id)
    _require_trained_on(champion, source)
    # Growth is counted from the last try, so the data of a refused challenger is not tried again.
    new_items = items.count_new(db, source.snapshot, models.tried(db, schedule.model_id, source.id))
    no_growth = check_growth(source.name, new_items, schedule.min_new)
    later: list[Step] = []
    if not no_growth and not schedules.is_decided(db, step.job_id):
        later = _retraining(db, step.payload, champion, source)
    if schedule.target_id:
        target = collections.get(db, schedule.target_id)
        later.append(replace(step.with_payload(DeliverPayload(schedule)), snapshot=target.snapshot))

    def store(db: Connection) -> None:
        schedules.record_decision(
            db, step.job_id, no_growth, new_items=new_items, champion=champion.number
        )
        lifecycle.continue_with(db, step, later)

    return store


def _retraining(
    db: Connection, review: ReviewPayload, champion: Version, source: Collection
) -> list[Step]:
    """The steps that fit a challenger with the champion's settings, and test it."""
    input_spec, _ = plans.model_input(db, champion, source)
    payload = fit_payload(champion.kind.fit_stage, review.model, challenger=True)
    fit = Step(payload, source.snapshot, input_spec, champion.settings)
    return [
        *fit.with_prerequisites(),
        fit.with_payload(ComparePayload(champion.id)),
        fit.with_payload(EvaluatePayload()),
        fit.with_payload(PromotePayload(champion.id, review.schedule, review.turn)),
    ]


def _require_trained_on(champion: Version, source: Collection) -> None:
    if champion.snapshot is None:
        raise InputError(
            f"The champion, {champion}, was imported, so a challenger cannot be judged beside it. "
            f"Train it on {source.name}, or: potka model rollback {champion.model}"
        )
    if champion.snapshot.collection_id != source.id:
        raise InputError(
            f"The champion, {champion}, did not learn from {source.name}, which this schedule "
            f"watches. Set the schedule again: potka schedule add {champion.model}"
        )


STAGE = Stage(ReviewPayload, "apply", single_task, run)
