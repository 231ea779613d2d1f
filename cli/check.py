"""potka check, and potka page, which shows its findings in the text."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer
lazy from sqlalchemy import Connection

from ..services.errors import InputError
from . import following
from . import options as o
from .deployment import runtime, transaction
from .evaluation import PANEL
from .output import say, stdout
from .results import present
lazy from ..services.models.kinds import KINDS, RANKER
lazy from ..services.report.files import INDEX, write_folder, write_page
lazy from ..services.store import collections, models, pages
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


@app.command(rich_help_panel=PANEL, epilog="Example: potka page drafts a-17 --model editor")
def page(
    corpus: o.Corpus,
    model: o.Model,
    document: Annotated[
        str | None, Argument(help="The document's id. Default: a page for each document.")
    ] = None,
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            help="The page (default page.html; - is standard output), or the folder for a whole "
            "corpus (default pages).",
        ),
    ] = None,
) -> None:
    """Write a page for an author: a whole document, with its findings marked and explained."""
    if document is None and str(output) == "-":
        raise InputError("A corpus's pages need a folder. Name one with -o, or name a document.")
    with transaction() as db:
        found, version = collections.find(db, corpus, "corpus"), models.find(db, model, RANKER)
        only = None if document is None else collections.member(db, found, document)
        plan = plans.check(db, found, version, only)
    job = following.run(lambda db: plan)
    parser_id = plan.steps[0].input_spec.parser_id
    checked = pages.checked_documents(
        runtime().database, found.snapshot, version.id, parser_id, document
    )
    if document is None:
        folder = output or Path("pages")
        entries = write_folder(folder, checked, found.name, found.language, str(version))
        flagged = sum(bool(entry.kinds) for entry in entries)
        say(f"Wrote {len(entries):,} pages, {flagged:,} with findings. Open {folder / INDEX}.")
    elif one := next(checked, None):
        html, path = one.html(found.language, str(version)), output or Path("page.html")
        if str(path) == "-":
            with stdout() as out:
                out.write(html)
        else:
            write_page(path, html)
            say(f"Wrote {path}.")
    following.conclude(job)
