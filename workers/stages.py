"""The registry of stages, and the hooks through which the queue opens and closes a step."""

from dataclasses import dataclass
from functools import cache
from pkgutil import resolve_name
from typing import Any, cast

from sqlalchemy import Connection

from ..services.jobs import tasks
from ..services.jobs.steps import Step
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
    "contest": "promotion:COMPARE",
    "judge": "promotion:PROMOTE",
    "deliver": "deliver:STAGE",
    "write": "deliver:WRITE",
}
"""Where each stage is defined. These are strings so that a command imports only what it plans."""


@cache
def stage(name: str) -> Stage[Any]:
    """Import the stage with this name."""
    return cast(Stage[Any], resolve_name(f"{__package__}.{STAGES[name]}"))


@dataclass(frozen=True)
class StageHooks:
    """The queue's `StepHooks`, which call the `plan` and `close` of a step's stage."""

    deadline_seconds: int | None = None
    """If set, it overrides every stage's deadline."""

    def open(self, db: Connection, step: Step) -> None:
        definition = stage(step.stage)
        if (work := definition.plan(db, step)) is not None:
            tasks.add(db, step, definition.queue, self.deadline_seconds or definition.seconds, work)

    def close(self, db: Connection, step: Step, failed: bool) -> bool:
        definition = stage(step.stage)
        if failed and definition.stops_job:
            return False
        # Closing makes the views show a step's results for the whole collection.
        if definition.close and not step.only:
            definition.close(db, step)
        return True
