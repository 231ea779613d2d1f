"""Schedules, and the record of what each run decided."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError
from sqlalchemy import Connection, delete, exists, func, select, update
from sqlalchemy.dialects.postgresql import insert

from ...schema.tables import collected_files, comparisons, decisions, jobs, models, schedules
from ..errors import InputError
from ..store.database import insert_new

# A verdict on a challenger stands if its job is retried. That there was no growth need not.
_OPEN = func.coalesce(decisions.c.outcome, "no growth") == "no growth"


@dataclass(frozen=True)
class Schedule:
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
        """By the local clock: an hour that repeats fires once, and one that is skipped fires."""
        try:
            local = moment.astimezone(ZoneInfo(self.timezone))
        except KeyError, ValueError, OSError:
            raise InputError(f"{self.timezone!r} is no time zone. Try Europe/Zagreb.") from None
        try:
            if len(self.cron.split()) > 5:
                raise CronSimError("it has more than five fields")
            # By timestamp, since two local times in one zone compare without their offsets.
            return next(
                due for due in CronSim(self.cron, local) if due.timestamp() > local.timestamp()
            )
        except (CronSimError, StopIteration) as error:
            raise InputError(
                f"{self.cron!r} is no cron schedule: {str(error) or 'it never fires'}. "
                'Every night at three is "0 3 * * *".'
            ) from None


def save(db: Connection, schedule: Schedule, now: datetime) -> datetime:
    """Set a model's schedule, in place of any that it has. Gives the first time that it is due."""
    due_at = schedule.next_after(now)
    values = asdict(schedule) | {"due_at": due_at, "paused": False}
    new = insert(schedules).values(values)
    db.execute(new.on_conflict_do_update(index_elements=["model_id"], set_=values))
    return due_at


def pause(db: Connection, model: str, paused: bool) -> None:
    _require(model, db.execute(update(schedules).where(_of(model)).values(paused=paused)).rowcount)


def remove(db: Connection, model: str) -> None:
    _require(model, db.execute(delete(schedules).where(_of(model))).rowcount)


def take_due(db: Connection, now: datetime, model: str | None = None) -> list[Schedule]:
    """Each is next due after `now`, so missed runs become one. One under way is waited for."""
    fields = [schedules.c[name] for name in Schedule.__dataclass_fields__]
    due = _of(model) if model else (schedules.c.due_at <= now) & ~schedules.c.paused
    found = select(*fields).where(due).with_for_update(of=schedules, skip_locked=not model)
    candidates = [Schedule(*row) for row in db.execute(found)]
    if model:
        _require(model, len(candidates))
    taken = [schedule for schedule in candidates if not _under_way(db, schedule)]
    if model and not taken:
        raise InputError(f"A run of {model}'s schedule is under way. See: potka job list")
    for schedule in taken:
        this = update(schedules).filter_by(model_id=schedule.model_id)
        db.execute(this.values(due_at=schedule.next_after(now)))
    return taken


def under_way_since(db: Connection, moment: datetime) -> list[int]:
    """The runs that were going on at that moment, or began later."""
    lasted = func.coalesce(jobs.c.finished_at >= moment, True)
    return list(db.scalars(select(jobs.c.id).join(decisions).where(lasted)))


def open_decision(db: Connection, job_id: int, model_id: int) -> None:
    db.execute(insert(decisions).values(job_id=job_id, model_id=model_id))


def decide(db: Connection, job_id: int, **facts: Any) -> None:
    db.execute(update(decisions).where(decisions.c.job_id == job_id, _OPEN).values(facts))


def is_decided(db: Connection, job_id: int) -> bool:
    return not db.scalar(select(_OPEN).where(decisions.c.job_id == job_id))


def save_comparisons(db: Connection, job_id: int, rows: Sequence[Sequence[Any]]) -> None:
    insert_new(db, comparisons, ((job_id, *row) for row in rows))


def collected(db: Connection, collection_id: int) -> dict[str, str]:
    found = select(*collected_files.c["path", "stamp"]).filter_by(collection_id=collection_id)
    return dict(db.execute(found).all())


def mark_collected(db: Connection, collection_id: int, stamps: dict[str, str]) -> None:
    for path, stamp in stamps.items():
        new = insert(collected_files).values(collection_id=collection_id, path=path, stamp=stamp)
        key = ["collection_id", "path"]
        db.execute(new.on_conflict_do_update(index_elements=key, set_={"stamp": stamp}))


def _under_way(db: Connection, schedule: Schedule) -> bool:
    running = (decisions.c.job_id == jobs.c.id) & (jobs.c.state == "running")
    return bool(
        db.scalar(select(exists().where(running, decisions.c.model_id == schedule.model_id)))
    )


def _of(model: str) -> Any:
    return schedules.c.model_id == select(models.c.id).filter_by(name=model).scalar_subquery()


def _require(model: str, found: int) -> None:
    if not found:
        raise InputError(f"{model!r} has no schedule. See: potka schedule list")
