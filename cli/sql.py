"""potka sql."""

import sys
from typing import Annotated

from typer import Argument, Typer

from . import options as o
from .deployment import runtime, show_listing, transaction
from .output import show
lazy from ..services.store import query
lazy from ..services.store.query import run_as_reader

app = Typer()

PANEL = "Look at results"


@app.command(rich_help_panel=PANEL, epilog='Example: potka sql "SELECT * FROM corpora"')
def sql(
    query: Annotated[
        str | None, Argument(help="One statement; - reads standard input. None lists the views.")
    ] = None,
    format: o.Format = "table",
) -> None:
    """Query the results, through a login that can only read."""
    if query is None:
        show_listing("views", format)
    else:
        show(run_as_reader(reader_url(), sys.stdin.read() if query == "-" else query), format)


def reader_url() -> str:
    config = runtime().config
    with transaction() as db:
        return config.reader_url or query.reader_url(db, str(config.database_url))
