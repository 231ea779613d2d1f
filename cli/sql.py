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


@app.command(epilog='Example: potka sql "SELECT * FROM corpora"')
def sql(
    query: Annotated[
        str | None,
        Argument(
            help="One SQL statement, or - to read it from standard input. Without it, the views "
            "are listed."
        ),
    ] = None,
    format: o.Format = "table",
) -> None:
    """Query the results in SQL, through a read-only login."""
    if query is None:
        show_listing("views", format)
    else:
        show(run_as_reader(reader_url(), sys.stdin.read() if query == "-" else query), format)


def reader_url() -> str:
    """The URL of the read-only login: the configured one, or else the one that Potka made."""
    config = runtime().config
    with transaction() as db:
        return config.reader_url or query.reader_url(db, str(config.database_url))
