"""The interface of a stage: plan the missing work, then load, compute and store it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, Uuid, func, literal, select
from sqlalchemy.dialects.postgresql import ARRAY, aggregate_order_by

from ..services.jobs.payloads import Payload
from ..services.jobs.steps import Step, Task
from ..services.store import items

Work = Select[Any] | None
"""A query with one row for each task, which holds the task's ids. None means nothing to do."""

Store = Callable[[Connection], None]
"""Writes a task's results, in the transaction that marks the task as done."""

SINGLE_TASK: Work = select(literal([], ARRAY(Uuid)))
"""The work of a step that cannot be split."""


@dataclass(frozen=True)
class Stage[P: Payload]:
    """The functions that carry out the steps with one type of payload."""

    payload_type: type[P]
    queue: str
    plan: Callable[[Connection, Step[P]], Work]
    """Selects the work whose results are missing."""
    run: Callable[[Connection, Task[P]], Store]
    """Computes one task. It runs outside any transaction, so a slow task holds no lock."""
    close: Callable[[Connection, Step[P]], None] | None = None
    """Runs once when all tasks have ended, unless the step is limited to some documents."""
    stops_job: bool = True
    """Whether a failed task stops the job. If not, the other items go on."""
    seconds: int = 3600
    """The hard deadline of one task."""


def single_task(db: Connection, step: Step) -> Work:
    """The plan of a stage that always runs, as one task."""
    return SINGLE_TASK


def distinct_texts(step: Step, *where: ColumnElement[bool]) -> Select[*tuple[Any, ...]]:
    """The step's documents that meet the conditions, one for each distinct text."""
    query = items.distinct_texts(step.snapshot, *where)
    return query.where(items.among(step.only)) if step.only else query


def ranker_budget(step: Step, usual: int) -> int:
    """The characters in one task of a ranker: fewer than usual with a pretrained model."""
    if step.settings.get("language_model"):
        return 20_000
    return usual // 3 if step.settings.get("encoder") else usual


def chunks(missing: Select[*tuple[Any, ...]], budget: int, overhead: int = 500) -> Work:
    """Group rows of (id, position, size) into tasks whose sizes add up to about `budget`.

    Each item counts as `overhead` more than its size.
    """
    pending = missing.subquery()
    running_total = func.sum(pending.c.size + overhead).over(order_by=pending.c.position)
    numbered = select(pending, (running_total // budget).label("chunk")).subquery()
    ids = func.array_agg(aggregate_order_by(numbered.c.id, numbered.c.position))
    return select(ids).group_by(numbered.c.chunk).order_by(numbered.c.chunk)
