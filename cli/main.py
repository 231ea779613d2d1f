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
from .output import line, say, use_utf8
lazy from ..services.store.database import is_outage, outage_message

app = Typer(
    help="Rank texts by coherence, and write text from data.",
    epilog="To see both at work: potka demo",
    no_args_is_help=True,
    # Its tracebacks would print local variables, and so passwords.
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for commands in (demo, coherence, explain, generation, check, evaluation, sql, report, servers):
    app.add_typer(commands.app)
corpus.app.command(epilog=export.EXAMPLE)(export.export)
app.add_typer(corpus.app, name="corpus", rich_help_panel=coherence.PANEL)
app.add_typer(dataset.app, name="dataset", rich_help_panel=generation.PANEL)
for name, commands in {"model": model, "job": job, "schedule": schedule}.items():
    app.add_typer(commands.app, name=name, rich_help_panel="Manage")
app.command(rich_help_panel="Manage", epilog="Example: potka settings ranker")(model.settings)


def _version(asked: bool) -> None:
    if asked:
        line(__version__)
        raise Exit


@app.callback()
def common(
    home: Annotated[Path | None, Option(help="The private servers' folder (POTKA_HOME).")] = None,
    database_url: Annotated[str | None, Option(help="Your own (POTKA_DATABASE_URL).")] = None,
    broker_url: Annotated[str | None, Option(help="Your own Redis (POTKA_BROKER_URL).")] = None,
    version: Annotated[
        bool, Option("--version", callback=_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    deployment.FLAGS.update(home=home, database_url=database_url, broker_url=broker_url)


def main() -> None:
    # Imports are most of a command's time, and a quarter of that went on scanning them for garbage.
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
