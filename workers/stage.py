"""What a stage is: it plans the work that is missing, then loads, computes and stores."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Select, Uuid, func, literal, select
from sqlalchemy.dialects.postgresql import ARRAY, aggregate_order_by

from ..services.jobs.work import Step, Task

Work = Select[Any] | None
"""A row for each task, holding the ids that it works on; None if nothing is missing."""

Store = Callable[[Connection], None]
"""Writes a task's results, in the transaction that marks it done."""

WHOLE: Work = select(literal([], ARRAY(Uuid)))
"""One task, which cannot be split."""


def whole(db: Connection, step: Step) -> Work:
    return WHOLE


@dataclass(frozen=True)
class Stage:
    queue: str
    plan: Callable[[Connection, Step], Work]
    run: Callable[[Connection, Task], Store]
    """Its connection is in no transaction, so a slow computation holds no lock."""
    close: Callable[[Connection, Step], None] | None = None
    """What to do once, when all the tasks have ended."""
    needs: tuple[str, ...] = ()
    part: str | None = None
    """Where its settings are among a model's, when it runs because another stage needs it."""
    vital: bool = True
    """Whether a failure stops the job. Otherwise the other items go on."""
    seconds: int = 3600
    """The hard deadline of one task."""


def characters(step: Step, usual: int) -> int:
    """A task's worth of text for a ranker. One with a language model reads far more slowly."""
    return 20_000 if step.settings.get("language_model") else usual


def chunks(missing: Select[*tuple[Any, ...]], budget: int, overhead: int = 500) -> Work:
    """Group items (id, position, size) into tasks of about `budget`, counting `overhead` each."""
    found = missing.subquery()
    before = func.sum(found.c.size + overhead).over(order_by=found.c.position)
    placed = select(found, (before // budget).label("chunk")).subquery()
    ids = func.array_agg(aggregate_order_by(placed.c.id, placed.c.position))
    return select(ids).group_by(placed.c.chunk).order_by(placed.c.chunk)
