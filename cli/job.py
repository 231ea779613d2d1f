"""potka job ..."""

from typing import Annotated

from typer import Argument, Option, Typer

from ..services.output.formats import Rows
from . import following, output
from . import options as o
from .deployment import rows, runtime, show_listing, transaction
from .output import say
from .results import present
lazy from ..services.jobs import lifecycle, progress

app = Typer(help="Follow, cancel and retry jobs.", no_args_is_help=True)

Job = Annotated[int, Argument(help="The id of the job.", min=1, max=2**62)]


@app.command("list", epilog="Example: potka job list --limit 5")
def list_(
    limit: Annotated[int, Option(min=1, metavar="N", help="Print this many jobs.")] = 20,
    format: o.Format = "table",
) -> None:
    """List the newest jobs."""
    show_listing("jobs", format, limit=limit)


@app.command(epilog="Example: potka job show 1")
def show(job: Job, format: o.Format = "table") -> None:
    """Print a job's stages, and its failures with their reasons."""
    with transaction() as db:
        current = progress.load(db, job)
    columns = ["stage", "state", "total", "done", "failed"]
    stages = [{name: getattr(step, name) for name in columns} for step in current.steps]
    failures = rows("failures", job=job)
    say(*filter(None, [current.obstacle]))
    if format != "table":
        summary = {
            "job": job,
            "title": current.title,
            "state": current.state,
            "notes": current.notes,
        }
        output.show_record(summary | {"stages": stages, "failures": failures}, format)
        return
    output.line(f"Job {job}, {current.title}: {current.state}", *current.notes, "")
    output.show(Rows.of(stages, columns), format)
    if failures:
        output.line("")
        output.show(Rows.of(failures), format)


@app.command(epilog="Example: potka job wait 1")
def wait(job: Job, format: o.Format = "table") -> None:
    """Wait for a job to end, and print its results."""
    present(following.follow(job), format)


@app.command(epilog="Example: potka job cancel 1")
def cancel(job: Job) -> None:
    """Stop a job. What it has finished is kept."""
    with transaction() as db:
        lifecycle.cancel(db, job)
    say(f"Cancelled job {job}. To take it up again: potka job retry {job}")


@app.command(epilog="Example: potka job retry 1")
def retry(job: Job, detach: o.Detach = False, format: o.Format = "table") -> None:
    """Run the parts of a failed or cancelled job that did not finish."""
    with transaction() as db:
        lifecycle.retry(db, job)
    if detach:
        runtime().push(job)
        output.line(str(job))
    else:
        present(following.follow(job), format)
