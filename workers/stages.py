"""The table of stages, and the planner that the queue calls."""

from dataclasses import dataclass, replace
from functools import cache
from pkgutil import resolve_name
from typing import cast

from sqlalchemy import Connection

from ..services.jobs import tasks
from ..services.jobs.work import Step
from .stage import Stage

STAGES = {
    "parse": "parse:STAGE",
    "grid": "grid:STAGE",
    "train": "train:STAGE",
    "rank": "rank:STAGE",
    "cluster": "cluster:STAGE",
    "assign": "cluster:ASSIGN",
    "induce": "induce:STAGE",
    "generate": "generate:STAGE",
    "check": "check:STAGE",
    "split": "split:STAGE",
    "evaluate": "evaluate:STAGE",
    "summarise": "evaluate:SUMMARISE",
    "collect": "collect:STAGE",
    "review": "review:STAGE",
    "contest": "contest:STAGE",
    "judge": "contest:JUDGE",
    "deliver": "deliver:STAGE",
    "write": "deliver:WRITE",
}
"""By module, so that a command imports only the stages that it plans."""


@cache
def stage(name: str) -> Stage:
    return cast(Stage, resolve_name(f"{__package__}.{STAGES[name]}"))


def with_needs(step: Step) -> list[Step]:
    """The step, after those that it needs. Each will plan only what is missing."""

    def needed(name: str) -> Step:
        part = stage(name).part
        settings = step.settings.get(part, step.settings) if part else {}
        return replace(step, stage=name, settings=settings, version_id=None)

    return [*map(needed, stage(step.stage).needs), step]


@dataclass(frozen=True)
class Planner:
    deadline_seconds: int | None = None

    def open(self, db: Connection, step: Step) -> None:
        this = stage(step.stage)
        if (work := this.plan(db, step)) is not None:
            tasks.add(db, step, this.queue, self.deadline_seconds or this.seconds, work)

    def close(self, db: Connection, step: Step, failed: bool) -> bool:
        this = stage(step.stage)
        if failed and this.vital:
            return False
        if this.close:
            this.close(db, step)
        return True
