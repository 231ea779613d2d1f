"""Stop a copy of a database from running the original's schedules, which write the same files."""

from sqlalchemy import Connection, select, update

from ...schema.tables import decisions, jobs, models, schedules
from . import lifecycle


def pause_schedules(db: Connection) -> list[str]:
    """Pause every schedule and cancel its run, if one is under way. Returns notes for the user."""
    under_way = select(jobs.c.id).join(decisions).where(jobs.c.state == "running")
    cancelled = db.scalars(under_way).all()
    for job_id in cancelled:
        lifecycle.cancel(db, job_id)
    active = update(schedules).where(~schedules.c.paused, schedules.c.model_id == models.c.id)
    paused = sorted(db.scalars(active.values(paused=True).returning(models.c.name)))
    notes = [f"Job {job_id}, a scheduled run, was cancelled." for job_id in cancelled]
    if paused:
        notes.append(
            f"The schedules of {', '.join(paused)} are paused, since they write the same files as "
            f"the original's. If the original no longer runs: potka schedule resume {paused[0]}"
        )
    return notes
