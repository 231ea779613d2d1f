"""potka report."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from typer import Option, Typer
lazy from sqlalchemy import Connection

from ..services.errors import InputError
from ..services.output.atomic import atomic_write
from . import following
from . import options as o
from .deployment import transaction
from .output import line, say
lazy from ..services.generation.settings import Decoding
lazy from ..services.jobs.progress import Progress
lazy from ..services.models.kinds import RANKER
lazy from ..services.store import collections, models, reports
lazy from ..services.store.collections import Collection
lazy from ..services.store.models import Version
lazy from ..workers import plans
lazy from ..workers.runtime import Plan

app = Typer()

FOLDS = 5


@app.command(epilog="Example: potka report editor -o report.html")
def report(
    model: o.ModelArgument,
    output: Annotated[
        Path,
        Option(
            "--output",
            "-o",
            dir_okay=False,
            metavar="FILE",
            help="Write to this file, or to standard output if it is -.",
        ),
    ] = Path("report.html"),
    on: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="Show results on this corpus or dataset. The default is the last one used.",
        ),
    ] = None,
    stored: Annotated[
        bool, Option("--stored", help="Show only the stored results, and run no job.")
    ] = False,
) -> None:
    """Write an HTML report on a model, and measure the model first if needed."""
    if not output.parent.is_dir():
        raise InputError(f"There is no folder {output.parent}. Make it, or choose another -o.")
    with transaction() as db:
        version = models.find(db, model)
        shown = collections.find(db, on, version.kind.collection) if on else None
        missing = [] if stored else list(_missing_jobs(db, version, shown))
    jobs = list(map(_run, missing))
    with transaction() as db:
        contents = reports.gather(db, version, shown.id if shown else None)
    if str(output) == "-":
        line(contents.html())
    else:
        with atomic_write(output) as file:
            file.write(contents.html())
        say(f"Wrote {output}.")
    for job in jobs:
        following.conclude(job)


def _run(plan: Plan) -> Progress:
    return following.run(lambda db: plan)


def _missing_jobs(db: Connection, version: Version, shown: Collection | None) -> Iterator[Plan]:
    """The jobs that would give a report its results and its evaluation, where they are missing."""
    source = collections.get(db, version.snapshot.collection_id) if version.snapshot else None
    measured = reports.best_evaluation(db, version, shown.id if shown else None)
    tested = collections.get(db, measured.collection_id) if measured else source
    # A generator's evaluation has texts to show, but a ranker's report also needs a ranking.
    if shown is None and version.kind is RANKER and reports.last_run(db, version) is None:
        shown = tested
    if shown:
        yield plans.apply(db, shown, version)
    if source and tested and not (measured and measured.baselines):
        try:
            plan = _evaluation(db, version, tested, folds=measured is None or measured.folds)
        except InputError as error:
            say(f"{version} cannot be measured. {error}")
        else:
            say(f"Measuring {version} beside its baselines, once. --stored would skip that.")
            yield plan


def _evaluation(db: Connection, version: Version, on: Collection, folds: bool) -> Plan:
    if not folds:
        return plans.evaluate_version(db, on, version, True, Decoding())
    return cross_validation(db, version, on, FOLDS, baselines=True)


def cross_validation(
    db: Connection, version: Version, on: Collection, folds: int, baselines: bool
) -> Plan:
    """Cross-validate a version's settings, under their preset's name as `potka evaluate` does."""
    settings = version.kind.settings.model_validate(version.settings)
    system = version.kind.preset_of(version.settings) or version.model
    return plans.evaluate_folds(
        db, on, settings, system=system, folds=folds, baselines=baselines, decoding=Decoding()
    )
