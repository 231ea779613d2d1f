"""Schedules, and the record of what each scheduled run decided."""

import os
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError
from sqlalchemy import Connection, delete, exists, func, select, update
from sqlalchemy.dialects.postgresql import insert

from ...schema.tables import comparisons, decisions, deliveries, jobs, models, schedules
from ..errors import InputError
from ..store.database import insert_new
lazy from ..evaluation.promotion import PromotionDecision

# A decision on a challenger is final, even if its job is retried. "No growth" is not.
_OPEN = func.coalesce(decisions.c.outcome, "no growth") == "no growth"


@dataclass(frozen=True)
class Schedule:
    """When a model is retrained, and which folders are read and written around that."""

    model_id: int
    collection_id: int
    cron: str
    timezone: str
    min_new: int
    margin: float
    folder: str | None = None
    texts_folder: str | None = None
    target_id: int | None = None
    target_folder: str | None = None
    output: str | None = None

    def next_after(self, moment: datetime) -> datetime:
        """The next time that the schedule is due, by its local clock.

        When the clocks change, a repeated hour fires once and a skipped hour still fires.
        """
        try:
            local = moment.astimezone(ZoneInfo(self.timezone))
        except KeyError, ValueError, OSError:
            raise InputError(f"{self.timezone!r} is no time zone. Try Europe/Zagreb.") from None
        try:
            if len(self.cron.split()) > 5:
                raise CronSimError("it has more than five fields")
            # Timestamps are compared, since two times in one zone compare without their offsets.
            return next(
                due for due in CronSim(self.cron, local) if due.timestamp() > local.timestamp()
            )
        except (CronSimError, StopIteration) as error:
            raise InputError(
                f"{self.cron!r} is no cron schedule: {str(error) or 'it never fires'}. "
                'Every night at three is "0 3 * * *".'
            ) from None


def save(db: Connection, schedule: Schedule, now: datetime) -> datetime:
    """Create or replace a model's schedule. Returns the first time that it is due."""
    due_at = schedule.next_after(now)
    _refuse_shared_output(db, schedule, now)
    if not delivers_as(db, schedule):
        db.execute(delete(deliveries).filter_by(model_id=schedule.model_id))
    values = asdict(schedule) | {"due_at": due_at, "paused": False}
    new = insert(schedules).values(values)
    db.execute(new.on_conflict_do_update(index_elements=["model_id"], set_=values))
    return due_at


def delivers_as(db: Connection, schedule: Schedule) -> bool:
    """Whether the model's stored schedule has the same target and output. Locks it if so."""
    same = {name: getattr(schedule, name) for name in ("model_id", "target_id", "output")}
    return bool(db.scalar(select(schedules.c.id).filter_by(**same).with_for_update(key_share=True)))


def pause(db: Connection, model: str, paused: bool) -> None:
    _require(
        model,
        db.execute(update(schedules).where(_belongs_to(model)).values(paused=paused)).rowcount,
    )


def remove(db: Connection, model: str) -> None:
    _require(model, db.execute(delete(schedules).where(_belongs_to(model))).rowcount)


def take_due(db: Connection, now: datetime, model: str | None = None) -> list[Schedule]:
    """The due schedules, or the named model's, except those with a run under way.

    Each is then set to be due next after `now`, so several missed runs become one.
    """
    fields = [schedules.c[name] for name in Schedule.__dataclass_fields__]
    due = _belongs_to(model) if model else (schedules.c.due_at <= now) & ~schedules.c.paused
    query = select(*fields).where(due).with_for_update(of=schedules, skip_locked=not model)
    candidates = [Schedule(*row) for row in db.execute(query)]
    if model:
        _require(model, len(candidates))
    taken = [schedule for schedule in candidates if not _under_way(db, schedule)]
    if model and not taken:
        raise InputError(f"A run of {model}'s schedule is under way. See: potka job list")
    for schedule in taken:
        change = update(schedules).filter_by(model_id=schedule.model_id)
        db.execute(change.values(due_at=schedule.next_after(now)))
    return taken


def under_way_since(db: Connection, moment: datetime) -> list[int]:
    """The jobs of the scheduled runs that were under way at that moment, or began later."""
    lasted = func.coalesce(jobs.c.finished_at >= moment, True)
    return list(db.scalars(select(jobs.c.id).join(decisions).where(lasted)))


def open_decision(db: Connection, job_id: int, model_id: int) -> None:
    """Create the row in which a scheduled run records its decision."""
    db.execute(insert(decisions).values(job_id=job_id, model_id=model_id))


def record_decision(
    db: Connection, job_id: int, decision: PromotionDecision | None, **numbers: int
) -> None:
    """Store a run's decision, or None while it is pending, unless a final one is stored.

    `numbers` sets any of the columns `new_items`, `champion` and `challenger`.
    """
    outcome, reason = (decision.outcome, decision.reason) if decision else (None, None)
    pending = update(decisions).where(decisions.c.job_id == job_id, _OPEN)
    db.execute(pending.values(outcome=outcome, reason=reason, **numbers))
    if decision and decision.comparisons:
        insert_new(db, comparisons, ((job_id, *row) for row in decision.comparisons))


def is_decided(db: Connection, job_id: int) -> bool:
    """Whether a run has made a final decision on its challenger."""
    return not db.scalar(select(_OPEN).where(decisions.c.job_id == job_id))


def _refuse_shared_output(db: Connection, schedule: Schedule, now: datetime) -> None:
    def today(output: str) -> str:
        return os.path.realpath(now.strftime(output))

    others = select(models.c.name, schedules.c.output).join_from(models, schedules)
    for model, output in db.execute(others.where(models.c.id != schedule.model_id)):
        if output and schedule.output and today(output) == today(schedule.output):
            raise InputError(f"The schedule of {model} writes {output}. Choose another --output.")


def _under_way(db: Connection, schedule: Schedule) -> bool:
    running = (decisions.c.job_id == jobs.c.id) & (jobs.c.state == "running")
    return bool(
        db.scalar(select(exists().where(running, decisions.c.model_id == schedule.model_id)))
    )


def _belongs_to(model: str) -> Any:
    return schedules.c.model_id == select(models.c.id).filter_by(name=model).scalar_subquery()


def _require(model: str, found: int) -> None:
    if not found:
        raise InputError(f"{model!r} has no schedule. See: potka schedule list")
