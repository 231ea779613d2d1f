"""Run the servers and the workers, and see how they are."""

from typing import Annotated

from typer import Option, Typer

from ..services.errors import InputError
from ..services.output.formats import Rows
from . import maintenance
from . import options as o
from .deployment import configured, reached, runtime
from .output import line, say, show
from .sql import reader_url
lazy from ..services.jobs.steps import QUEUES
lazy from ..services.local import servers
lazy from ..services.store import setup
lazy from ..workers import health

app = Typer()


@app.command(epilog="Example: potka up")
def up() -> None:
    """Start the private PostgreSQL, Redis, workers and scheduler. Other commands do so too."""
    if not configured().private:
        runtime()
        say("The URLs name servers of your own, so there is nothing to start.")
    elif health.wait_for_workers(runtime()):
        say("Potka is up.")
    else:
        say("The workers have not started. See: potka status")
        raise SystemExit(1)


@app.command(epilog="Example: potka down")
def down() -> None:
    """Stop the private servers. The data stays, and unfinished jobs go on at the next start."""
    config = configured()
    if not config.private:
        say("The URLs name servers of your own, so there is nothing to stop.")
    else:
        say("Stopped." if servers.stop(config) else "Nothing was running.")


@app.command(epilog="Example: potka status")
def status(
    url: Annotated[
        bool,
        Option("--url", help="Print only a read-only database URL, for psql, pandas or a BI tool."),
    ] = False,
    owner_url: Annotated[
        bool, Option("--owner-url", help="Print only the URL of the database's owner, for psql.")
    ] = False,
    here: Annotated[
        bool,
        Option(
            "--here",
            help="Check only this machine's processes, as a container's health check does.",
        ),
    ] = False,
    format: o.Format = "table",
) -> None:
    """Show the servers, workers, queues and failures, and how to mend what is wrong."""
    if url or owner_url:
        line(reader_url() if url else str(runtime().config.database_url))
        return
    checks = health.checks(configured(), here)
    show(Rows(health.HealthCheck._fields, checks), format)
    if any(check.state == "problem" for check in checks):
        raise SystemExit(1)


@app.command(epilog="Example: potka worker --queues parse --device cuda")
def worker(
    queues: Annotated[
        str | None,
        Option(
            metavar="A,B",
            help="Take tasks only from these queues: parse, train, apply or files. The default is "
            "all.",
        ),
    ] = None,
    concurrency: Annotated[
        int | None,
        Option(metavar="N", help="Run this many tasks at once. The default is one for each core."),
    ] = None,
    device: Annotated[
        str | None,
        Option(help="Run parsers and language models on this device, such as cpu, cuda or cuda:1."),
    ] = None,
) -> None:
    """Run a worker until it is stopped. Start one on each machine that should take tasks."""
    from ..workers import worker

    chosen = o.listed(queues) or list(QUEUES)
    if unknown := [name for name in chosen if name not in QUEUES]:
        raise InputError(f"There is no queue {unknown[0]!r}. Choose from {', '.join(QUEUES)}.")
    worker.run(reached(configured(concurrency=concurrency, device=device)), chosen)


@app.command(epilog="Example: potka scheduler")
def scheduler() -> None:
    """Run the scheduler, which recovers lost tasks and starts schedules. Running two is safe."""
    from ..workers import scheduler

    scheduler.run(reached(configured()))


@app.command(epilog="Example: potka migrate")
def migrate() -> None:
    """Set up or upgrade your own database. The private one is migrated as it starts."""
    setup.migrate(reached(configured()).database)
    say("The database is up to date.")


for command, example in maintenance.EXAMPLES.items():
    app.command(epilog=f"Example: {example}")(command)
