"""Submit a job and follow it, with a progress bar on stderr."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

lazy from rich import progress as rich
lazy from rich.console import Console
lazy from sqlalchemy import Connection

from .deployment import rows, runtime, transaction
from .output import line, say
lazy from ..services.jobs import lifecycle, progress
lazy from ..services.jobs.progress import Progress
lazy from ..workers.runtime import Plan

_FAILURES_SHOWN = 10
_LOG_SECONDS = 10


def run(plan: Callable[[Connection], Plan], detach: bool = False) -> Progress:
    """Submit a job, and return its final state. With `detach`, print its id and exit instead."""
    with transaction() as db:
        job = plan(db)
        job_id = lifecycle.submit(db, job.title, job.steps, job.notes)
    if detach:
        runtime().push(job_id)
        say(*job.notes)
        line(str(job_id))
        raise SystemExit(0)
    return follow(job_id)


def follow(job_id: int) -> Progress:
    """Show a job's progress and notes until it ends, and return its final state."""
    printed: set[str] = set()
    try:
        runtime().push(job_id)
        with _bars() if sys.stderr.isatty() else _log() as update:
            for latest in progress.follow(runtime().database, job_id):
                messages = ["PostgreSQL does not answer. Waiting for it."]
                if latest:
                    update(job := latest)
                    messages = [*latest.notes, *filter(None, [latest.obstacle])]
                say(*(message for message in messages if message not in printed))
                printed.update(messages)
    except KeyboardInterrupt:
        say(f"\nThe job goes on. Follow it: potka job wait {job_id}")
        say(f"Or stop it: potka job cancel {job_id}")
        raise SystemExit(130) from None
    return job


def conclude(job: Progress) -> None:
    """Print the failures and exit with 1, unless the job succeeded."""
    if job.state == "done":
        return
    failures = rows("failures", job=job.job_id)
    say(
        f"Job {job.job_id} ({job.title}) {'failed:' if job.state == 'failed' else 'was cancelled.'}"
    )
    reasons = dict.fromkeys(
        f"  {failure['stage']}{' of ' + repr(failure['id']) if failure['id'] else ''}: "
        + failure["reason"].replace("\n", "\n  ")
        for failure in failures
    )
    say(*list(reasons)[:_FAILURES_SHOWN])
    if len(reasons) > _FAILURES_SHOWN:
        say(f"  and {len(reasons) - _FAILURES_SHOWN:,} more: potka job show {job.job_id}")
    say(f"To redo only what is missing: potka job retry {job.job_id}")
    raise SystemExit(1)


@contextmanager
def _bars() -> Iterator[Callable[[Progress], None]]:
    """Yield a function that updates a progress bar for each step, for a terminal."""
    columns = rich.TextColumn("{task.description:9}"), rich.BarColumn(), rich.MofNCompleteColumn()
    clocks = rich.TimeElapsedColumn(), rich.TimeRemainingColumn()
    console = Console(stderr=True, markup=False, highlight=False, emoji=False)
    with rich.Progress(*columns, *clocks, console=console, redirect_stdout=False) as display:
        bars: dict[int, rich.TaskID] = {}

        def update(job: Progress) -> None:
            for step in job.steps:
                if step.total:
                    if step.id not in bars:
                        bars[step.id] = display.add_task(step.stage)
                    # One long task has no progress to show, so its bar pulses.
                    total = step.total if step.total > 1 or step.done else None
                    bar = next(task for task in display.tasks if task.id == bars[step.id])
                    bar.total = total
                    display.update(bar.id, completed=step.done + step.failed)

        yield update


@contextmanager
def _log() -> Iterator[Callable[[Progress], None]]:
    """Yield a function that prints a progress line every few seconds, for a file or a pipe."""
    due = time.monotonic() + _LOG_SECONDS

    def update(job: Progress) -> None:
        nonlocal due
        if time.monotonic() > due:
            due = time.monotonic() + _LOG_SECONDS
            running = (step for step in job.steps if step.state == "running")
            say(*(f"{step.stage}: {step.done:,} of {step.total:,}" for step in running))

    yield update
