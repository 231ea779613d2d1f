"""Access to one deployment's database and broker, and the calls that move a job forward."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import Engine

from ..services.config import Config
from ..services.jobs import dispatch, lifecycle
from ..services.jobs.steps import Step
from ..services.store.database import autocommit, engine
lazy from . import broker
lazy from .stages import StageHooks


@dataclass(frozen=True)
class Plan:
    """A job that is ready to be submitted, with notes for the user."""

    title: str
    steps: Sequence[Step]
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Runtime:
    """A deployment, as a command, a worker or the scheduler reaches it."""

    config: Config

    @property
    def database(self) -> Engine:
        return engine(str(self.config.database_url))

    @property
    def broker_url(self) -> str:
        return str(self.config.broker_url)

    @property
    def lease(self) -> timedelta:
        return timedelta(seconds=self.config.lease_seconds)

    def push(self, job_id: int) -> None:
        """Advance a job as far as it can go, and send its due tasks to the workers."""
        with self.database.begin() as db:
            lifecycle.advance(db, job_id, StageHooks(self.config.deadline_seconds))
        self.dispatch(job_id)

    def dispatch(self, job_id: int | None = None) -> None:
        """Send the due tasks of one job, or of all jobs, to the broker."""
        with autocommit(self.database) as db:
            messages = dispatch.take_due(db, job_id)
        if messages:
            broker.send(self.broker_url, messages)
