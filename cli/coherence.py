"""The stages that rank texts: parse, grid, train and rank."""

from typing import Annotated, Literal

from typer import Option, Typer
lazy from sqlalchemy import Connection

from ..services.errors import InputError
from . import following
from . import options as o
from .results import present
lazy from ..services.coherence.settings import GridSettings
lazy from ..services.models.kinds import RANKER
lazy from ..services.store import collections, models
lazy from ..workers import plans
lazy from ..workers.runtime import Plan

app = Typer()


@app.command(epilog="Example: potka parse news --parser lexical")
def parse(
    corpus: o.Corpus,
    parser: o.Parser = None,
    parser_model: o.ParserModel = None,
    parser_package: o.ParserPackage = None,
    sentence_per_line: Annotated[
        bool | None, Option(help="Treat each line of a text as one sentence, or stop doing so.")
    ] = None,
    precision: Annotated[
        Literal["fp32", "bf16"] | None,
        Option(
            metavar="TYPE",
            help="Run Stanza in fp32 or bf16. The default is what suits this processor.",
        ),
    ] = None,
    detach: o.Detach = False,
    format: o.Format = "table",
) -> None:
    """Parse the documents that are not parsed yet, or change the corpus's parser."""
    flags = {"name": parser, "model": parser_model, "package": parser_package}
    changes = o.given(flags | {"precision": precision})
    if sentence_per_line is not None:
        changes["sentence_per_line"] = sentence_per_line

    def plan(db: Connection) -> Plan:
        found = collections.find(db, corpus, "corpus")
        if changes:
            found = plans.set_parser(db, found, **changes)
        return plans.parse(db, found)

    present(following.run(plan, detach), format)


@app.command(epilog="Example: potka grid news --set salience=3")
def grid(
    corpus: o.Corpus, sets: o.Set = None, detach: o.Detach = False, format: o.Format = "table"
) -> None:
    """Build each document's entity grid and transition probabilities, to query in SQL."""
    settings = GridSettings().changed(o.changes(sets), within="grid")

    def plan(db: Connection) -> Plan:
        return plans.grid(db, collections.find(db, corpus, "corpus"), settings)

    present(following.run(plan, detach), format)


@app.command(epilog="Example: potka train news --name editor")
def train(
    corpus: o.Corpus,
    name: o.NewModel,
    preset: o.Preset = "full",
    from_ratings: o.FromRatings = False,
    without: Annotated[
        str | None, Option(metavar="A,B", help="Leave out these feature groups.")
    ] = None,
    encoder: Annotated[
        str | None,
        Option(
            metavar="MODEL",
            help="Add features from this sentence-transformers model (a name or a folder).",
        ),
    ] = None,
    language_model: Annotated[
        str | None,
        Option(
            metavar="MODEL",
            help="Add features from this causal language model (a name or a folder).",
        ),
    ] = None,
    seed: o.Seed = None,
    sets: o.Set = None,
    detach: o.Detach = False,
    format: o.Format = "table",
) -> None:
    """Train a ranker on well-written text. The new version becomes the champion."""
    flags: dict[str, object] = {"from_ratings": from_ratings, "without": o.listed(without)}
    flags |= {"encoder": encoder, "language_model": language_model}
    settings = RANKER.presets[preset].changed(o.changes(sets, seed=seed, **flags))

    def plan(db: Connection) -> Plan:
        return plans.fit(db, collections.find(db, corpus, "corpus"), name, settings)

    present(following.run(plan, detach), format)


@app.command(epilog="Example: potka rank drafts --model editor --worst 20")
def rank(
    corpus: o.Corpus,
    model: o.Model,
    best: Annotated[
        bool, Option("--best", help="Print only the best document of each group.")
    ] = False,
    worst: Annotated[
        o.Amount | None,
        Option(
            parser=o.Amount.parse,
            metavar="N",
            help="Print only the N worst documents. N can be a share, such as 5%.",
        ),
    ] = None,
    detach: o.Detach = False,
    format: o.Format = "table",
) -> None:
    """Score the documents for coherence, and rank them within their groups or the corpus."""
    if best and worst:
        raise InputError("Choose one of --best and --worst.")

    def plan(db: Connection) -> Plan:
        found = collections.find(db, corpus, "corpus")
        return plans.apply(db, found, models.find(db, model, RANKER))

    present(following.run(plan, detach), format, best=best, worst=worst)
