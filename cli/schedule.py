"""potka schedule ..."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer
lazy from tzlocal import get_localzone_name

from ..services.errors import InputError
from ..services.output.formats import WRITERS
from . import following
from . import options as o
from .deployment import rows, runtime, show_listing, transaction
from .output import line, say
lazy from ..services.jobs import schedules
lazy from ..services.store import collections, models
lazy from ..workers import plans, scheduler

app = Typer(help="Retrain models on a schedule, as their data grows.", no_args_is_help=True)

Name = Annotated[str, Argument(help="The name of the model.", metavar="MODEL")]


@app.command(epilog='Example: potka schedule add editor --cron "0 3 * * *" --min-new 100')
def add(
    model: Name,
    cron: Annotated[
        str, Option(metavar="TIMES", help="Run at these times, given in cron's five fields.")
    ],
    min_new: Annotated[
        int,
        Option(min=1, metavar="N", help="Retrain only if there are at least this many new items."),
    ] = 100,
    timezone: Annotated[
        str | None,
        Option(
            metavar="ZONE", help="Read --cron in this time zone. The default is this machine's."
        ),
    ] = None,
    margin: Annotated[
        float,
        Option(
            min=0,
            max=100,
            metavar="POINTS",
            help="Promote a new version only if it is, at worst, this many points behind the "
            "champion.",
        ),
    ] = 1.0,
    folder: Annotated[
        Path | None,
        Option(help="Before training, add the new files in this folder to the training data."),
    ] = None,
    texts_folder: Annotated[
        Path | None,
        Option(
            metavar="FOLDER",
            help="For a dataset, add the texts in this folder along with the tables in --folder.",
        ),
    ] = None,
    apply: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="After training, rank this corpus or write drafts for this dataset.",
        ),
    ] = None,
    apply_folder: Annotated[
        Path | None,
        Option(
            metavar="FOLDER",
            help="First add the new files in this folder to the corpus or dataset of --apply.",
        ),
    ] = None,
    output: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="Write the new results to this .csv, .json or .jsonl file. %F stands for the "
            "date.",
        ),
    ] = None,
) -> None:
    """Give a model a schedule, which replaces any that it has."""
    if (apply_folder or output) and not apply:
        raise InputError("--apply-folder and --output go with --apply, which names the items.")
    if texts_folder and not folder:
        raise InputError("--texts-folder goes with --folder, which holds the data.")
    if output and output.suffix[1:].lower() not in WRITERS:
        raise InputError(f"--output must end in one of: {', '.join('.' + s for s in WRITERS)}")
    watched = [path.expanduser().resolve() for path in (folder, texts_folder, apply_folder) if path]
    if output and any(map(output.expanduser().resolve().is_relative_to, watched)):
        raise InputError("--output is in a folder that the schedule reads. Choose another.")
    with transaction() as db:
        version = models.find(db, model)
        if model != version.model:
            raise InputError(f"A schedule takes the model's bare name: {version.model}")
        if version.snapshot is None:
            how = f"potka {version.kind.fit_stage} {version.kind.collection.upper()} --name {model}"
            raise InputError(f"{version} was imported, so it has no data to grow. First: {how}")
        if apply and apply_folder:
            collections.add_like(db, apply, collections.get(db, version.snapshot.collection_id))
        target = collections.find(db, apply, version.kind.collection) if apply else None
        if target:
            plans.model_input(db, version, target)
        schedule = schedules.Schedule(
            version.model_id,
            version.snapshot.collection_id,
            cron,
            timezone or get_localzone_name() or "UTC",
            min_new,
            margin,
            folder=_folder(folder),
            texts_folder=_folder(texts_folder),
            target_id=target.id if target else None,
            target_folder=_folder(apply_folder),
            output=str(output.expanduser().absolute()) if output else None,
        )
        due = schedules.save(db, schedule, datetime.now(UTC))
    say(
        f"The first run of {model} is due {due:%Y-%m-%d %H:%M}, {schedule.timezone} time.",
        "It runs only while Potka is up, and nothing starts Potka after a reboot. To leave that to "
        "cron or systemd, have them call: potka schedule run",
    )


def _folder(path: Path | None) -> str | None:
    if path and not path.expanduser().is_dir():
        raise InputError(f"There is no folder {path}.")
    return str(path.expanduser().absolute()) if path else None


@app.command("list", epilog="Example: potka schedule list")
def list_(format: o.Format = "table") -> None:
    """List the schedules, each with the outcome of its last run and its problems with files."""
    show_listing("schedules", format)
    say(*(f"{found['model']}: {found['problem']}" for found in rows("file problems")))


@app.command(epilog="Example: potka schedule run editor")
def run(
    model: Annotated[
        str | None, Argument(help="A model whose schedule should run now, even if it is not due.")
    ] = None,
    detach: o.Detach = False,
    format: o.Format = "table",
) -> None:
    """Run the schedules that are due, once, and wait for them."""
    asked_at = datetime.now(UTC)
    started = scheduler.fire(runtime(), asked_at, model)
    if model is None:
        # If this command started the servers, their scheduler may have got there first.
        with transaction() as db:
            started = sorted({*started, *schedules.under_way_since(db, asked_at)})
    if not started:
        say("Nothing is due.")
    if detach:
        line(*map(str, started))
        return
    ended = [following.follow(job_id) for job_id in started]
    show_listing("decisions", format, jobs=started)
    for job in ended:
        following.conclude(job)


@app.command(epilog="Example: potka schedule pause editor")
def pause(model: Name) -> None:
    """Pause a schedule. A run that has started continues."""
    _set_paused(model, True)


@app.command(epilog="Example: potka schedule resume editor")
def resume(model: Name) -> None:
    """Resume a schedule. One run makes up for all that were missed."""
    _set_paused(model, False)


def _set_paused(model: str, paused: bool) -> None:
    with transaction() as db:
        schedules.pause(db, model, paused)
    say(f"The schedule of {model} is {'paused' if paused else 'on'}.")


@app.command(epilog="Example: potka schedule remove editor")
def remove(model: Name) -> None:
    """Remove a schedule. The record of its runs stays."""
    with transaction() as db:
        schedules.remove(db, model)
    say(f"Removed the schedule of {model}.")
