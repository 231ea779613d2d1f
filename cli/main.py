"""The `potka` command. Each command imports what it needs when it runs, so that all start fast."""

import atexit
import gc
import sys
from pathlib import Path
from typing import Annotated

from typer import Exit, Option, Typer

from .. import __version__
from ..services.errors import PotkaError
from . import (
    check,
    coherence,
    corpus,
    dataset,
    demo,
    deployment,
    evaluation,
    explain,
    export,
    generation,
    job,
    model,
    report,
    schedule,
    servers,
    sql,
)
from .help import RootCommand
from .output import line, say, use_utf8
lazy from ..services.store.database import is_outage, outage_message

app = Typer(
    cls=RootCommand,
    help="Rank texts by coherence, and write text from data.",
    epilog="To see both on packaged examples, run: potka demo",
    no_args_is_help=True,
    # Typer's tracebacks would print local variables, and so passwords.
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for commands in (demo, coherence, explain, generation, check, evaluation, sql, report, servers):
    app.add_typer(commands.app)
corpus.app.command(epilog=export.EXAMPLE)(export.export)
app.add_typer(corpus.app, name="corpus")
app.add_typer(dataset.app, name="dataset")
app.add_typer(model.app, name="model")
app.add_typer(job.app, name="job")
app.add_typer(schedule.app, name="schedule")
app.command(epilog="Example: potka settings ranker")(model.settings)


def _print_version(asked: bool) -> None:
    if asked:
        line(__version__)
        raise Exit


@app.callback()
def global_options(
    home: Annotated[
        Path | None, Option(metavar="FOLDER", help="Keep the private servers' data in this folder.")
    ] = None,
    database_url: Annotated[
        str | None, Option(metavar="URL", help="Use this PostgreSQL instead of the private one.")
    ] = None,
    broker_url: Annotated[
        str | None, Option(metavar="URL", help="Use this Redis instead of the private one.")
    ] = None,
    version: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Record the options given before the command."""
    deployment.FLAGS.update(home=home, database_url=database_url, broker_url=broker_url)


def main() -> None:
    """Run a command, and turn an expected error into a message and an exit code."""
    # Imports are most of a command's time, and garbage collection would slow them by a third.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    use_utf8()
    try:
        app(prog_name="potka")
    except PotkaError as error:
        say(f"Error: {error}")
        sys.exit(2)
    except OSError as error:
        say(f"Error: {error.filename}: {error.strerror}." if error.filename else f"Error: {error}")
        sys.exit(2 if error.filename else 1)
    except UnicodeEncodeError as error:
        # Python keeps the bytes of an argument that the locale cannot decode as surrogates.
        if not any(error.object[error.start] in word for word in sys.argv):
            raise
        say("Error: an argument has letters that this locale cannot read. Set PYTHONUTF8=1.")
        sys.exit(2)
    except Exception as error:
        if not is_outage(error):
            raise
        say(f"Error: {outage_message(error)}")
        sys.exit(1)
