"""potka check"""

from typing import Annotated

from typer import Option, Typer
lazy from sqlalchemy import Connection

from . import following
from . import options as o
from .evaluation import PANEL
from .results import present
lazy from ..services.kinds import KINDS
lazy from ..services.store import collections, models
lazy from ..workers import plans
lazy from ..workers.runtime import Plan

app = Typer()


@app.command(rich_help_panel=PANEL, epilog="Example: potka check drafts --model editor")
def check(
    collection: o.CorpusOrDataset,
    model: o.Model,
    top: Annotated[
        int | None,
        Option(
            min=1, metavar="N", help="Print each text's N likeliest findings, however unlikely."
        ),
    ] = None,
    detach: o.Detach = False,
    format: o.Format = "table",
) -> None:
    """Find the faults of a corpus's texts, or what a dataset's texts get wrong about their data."""

    def plan(db: Connection) -> Plan:
        found = collections.find(db, collection, None)
        return plans.check(db, found, models.find(db, model, KINDS[found.kind]))

    present(following.run(plan, detach), format, top=top)
