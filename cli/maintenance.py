"""Look after the data: back it up, restore it and prune it, and renew Stanza's models."""

from collections.abc import Callable
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..services.output.formats import Rows
from . import options as o
from .deployment import configured, reached, runtime
from .output import say, show
lazy from ..services.languages.codes import language_code
lazy from ..services.local import servers
lazy from ..services.parsing import parsers, stanza_updates
lazy from ..services.store import backup as backups
lazy from ..services.store import pruning


def backup(file: Annotated[Path, Argument(help="The file to write.", dir_okay=False)]) -> None:
    """Write all data, models and results to one file. Jobs may go on meanwhile."""
    config = configured()
    backups.back_up(reached(config).database, file, partial(servers.client, config, say=say))
    say(f"Wrote the backup to {file}.")


def restore(
    file: Annotated[Path, Argument(help="The backup file to read.", exists=True, dir_okay=False)],
    replace: Annotated[
        bool, Option("--replace", help="Discard everything in the database first.")
    ] = False,
) -> None:
    """Load a backup into an empty database. Its schedules come back paused."""
    config = configured()
    find = partial(servers.client, config, say=say)
    notes = backups.restore(reached(config).database, file, find, replace)
    say(f"Restored {file}.", *notes)


def prune(
    dry_run: Annotated[
        bool, Option("--dry-run", help="Show what would be removed, and remove nothing.")
    ] = False,
    days: Annotated[
        int,
        Option(
            min=0,
            max=36_500,
            metavar="N",
            help="Keep the versions and runs that are younger than this many days.",
        ),
    ] = 30,
    rollbacks: Annotated[
        int,
        Option(min=1, metavar="N", help="Keep enough former champions for this many rollbacks."),
    ] = 3,
    format: o.Format = "table",
) -> None:
    """Remove old model versions, replaced items, and results that are no longer used."""
    with runtime().database.connect() as db:
        pruned = pruning.prune(db, timedelta(days=days), rollbacks)
        if not dry_run:
            db.commit()
    show(Rows(["what", "count"], list(pruned.counts.items())), format)
    if pruned.versions:
        say(f"{'Would remove' if dry_run else 'Removed'} {', '.join(pruned.versions)}.")
    if dry_run:
        say("This was a dry run, so nothing was removed.")


def download(
    language: Annotated[str, Argument(help="The code of a language, such as en or hr.")],
) -> None:
    """Download Stanza's current models for a language. Older ones stay for jobs that need them."""
    code = language_code(language)
    models, changed = stanza_updates.update(code, parsers.STANZA_PROCESSORS)
    say(f"The current models are in {models.path('')}.")
    if changed:
        say("They differ from those that were here, so a corpus's next job parses it anew.")


EXAMPLES: dict[Callable[..., None], str] = {
    backup: "potka backup potka.dump",
    restore: "potka restore potka.dump",
    prune: "potka prune --dry-run",
    download: "potka download hr",
}
