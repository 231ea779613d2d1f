"""potka check, and potka page, which shows its findings in the text."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer
lazy from sqlalchemy import Connection

from ..services.errors import InputError
from . import following
from . import options as o
from .deployment import runtime, transaction
from .output import say, stdout
from .results import present
lazy from ..services.models.kinds import KINDS, RANKER
lazy from ..services.report.files import INDEX, write_folder, write_page
lazy from ..services.store import collections, models, pages
lazy from ..workers import plans
lazy from ..workers.runtime import Plan

app = Typer()


@app.command(epilog="Example: potka check drafts --model editor")
def check(
    collection: o.CorpusOrDataset,
    model: o.Model,
    top: Annotated[
        int | None,
        Option(
            min=1,
            metavar="N",
            help="Print each text's N most probable findings, even those below the threshold.",
        ),
    ] = None,
    detach: o.Detach = False,
    format: o.Format = "table",
) -> None:
    """Find faulty sentences in a corpus, or check a dataset's texts against their data."""

    def plan(db: Connection) -> Plan:
        found = collections.find(db, collection, None)
        return plans.check(db, found, models.find(db, model, KINDS[found.kind]))

    present(following.run(plan, detach), format, top=top)


@app.command(epilog="Example: potka page drafts a-17 --model editor")
def page(
    corpus: o.Corpus,
    model: o.Model,
    document: Annotated[
        str | None, Argument(help="The id of a document. Without it, every document gets a page.")
    ] = None,
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            metavar="PATH",
            help="Write to this file (page.html by default, - for standard output), or for a whole "
            "corpus to this folder (pages by default).",
        ),
    ] = None,
) -> None:
    """Write an HTML page that shows a document with its findings marked and explained."""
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
    elif marked := next(checked, None):
        html, path = marked.html(found.language, str(version)), output or Path("page.html")
        if str(path) == "-":
            with stdout() as out:
                out.write(html)
        else:
            write_page(path, html)
            say(f"Wrote {path}.")
    following.conclude(job)
