"""One deployment's database and broker, and how a job is set and kept in motion."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import Engine

from ..services.config import Config
from ..services.jobs import dispatch, lifecycle
from ..services.jobs.work import Step
from ..services.store.database import autocommit, engine
lazy from . import broker
lazy from .stages import Planner


@dataclass(frozen=True)
class Plan:
    title: str
    steps: Sequence[Step]
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Runtime:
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
        """Move a job on as far as it can go. The scheduler does the same for one left standing."""
        with self.database.begin() as db:
            lifecycle.advance(db, job_id, Planner(self.config.deadline_seconds))
        self.dispatch(job_id)

    def dispatch(self, job_id: int | None = None) -> None:
        with autocommit(self.database) as db:
            messages = dispatch.take_due(db, job_id)
        if messages:
            broker.send(self.broker_url, messages)
