"""potka check"""

from typing import Annotated

from typer import Option, Typer
lazy from sqlalchemy import Connection

from . import following
from . import options as o
from .generation import PANEL
from .results import present
lazy from ..services.kinds import GENERATOR
lazy from ..services.store import collections, models
lazy from ..workers import plans
lazy from ..workers.runtime import Plan

app = Typer()


@app.command(rich_help_panel=PANEL, epilog="Example: potka check today --model forecaster")
def check(
    dataset: o.Dataset,
    model: o.Model,
    top: Annotated[
        int | None, Option(min=1, metavar="N", help="Print only each text's N likeliest findings.")
    ] = None,
    detach: o.Detach = False,
    format: o.Format = "table",
) -> None:
    """Find what a dataset's texts contradict, add to their data, and leave out."""

    def plan(db: Connection) -> Plan:
        found = collections.find(db, dataset, "dataset")
        return plans.check(db, found, models.find(db, model, GENERATOR))

    present(following.run(plan, detach), format, top=top)
