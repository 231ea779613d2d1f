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

PANEL = "Rank texts"


@app.command(rich_help_panel=PANEL, epilog="Example: potka parse news --parser lexical")
def parse(
    corpus: o.Corpus,
    parser: o.Parser = None,
    parser_model: o.ParserModel = None,
    sentence_per_line: Annotated[
        bool | None, Option(help="Whether each line of a text is one sentence.")
    ] = None,
    precision: Annotated[
        Literal["fp32", "bf16"] | None, Option(help="Stanza's. Default: what suits this processor.")
    ] = None,
    detach: o.Detach = False,
    format: o.Format = "table",
) -> None:
    """Parse the documents that are not parsed yet. The options change the corpus's parser."""
    asked = {"name": parser, "model": parser_model, "precision": precision}
    asked_too = {"sentence_per_line": sentence_per_line} if sentence_per_line is not None else {}

    def plan(db: Connection) -> Plan:
        found = collections.find(db, corpus, "corpus")
        if changes := o.given(asked) | asked_too:
            found = plans.set_parser(db, found, **changes)
        return plans.parse(db, found)

    present(following.run(plan, detach), format)


@app.command(rich_help_panel=PANEL, epilog="Example: potka grid news --set salience=3")
def grid(
    corpus: o.Corpus, sets: o.Set = None, detach: o.Detach = False, format: o.Format = "table"
) -> None:
    """Build each document's entity grid and transition probabilities, to query in SQL."""
    settings = GridSettings().changed(o.changes(sets), within="grid")

    def plan(db: Connection) -> Plan:
        return plans.grid(db, collections.find(db, corpus, "corpus"), settings)

    present(following.run(plan, detach), format)


@app.command(rich_help_panel=PANEL, epilog="Example: potka train news --name editor")
def train(
    corpus: o.Corpus,
    name: o.NewModel,
    preset: o.Preset = "full",
    from_ratings: o.FromRatings = False,
    without: Annotated[
        str | None, Option(metavar="A,B", help="Feature groups to leave out.")
    ] = None,
    encoder: Annotated[
        str | None, Option(help="Also use a sentence-transformers model, by name or folder.")
    ] = None,
    language_model: Annotated[
        str | None, Option(help="Also use a causal language model, by name or folder.")
    ] = None,
    seed: o.Seed = None,
    sets: o.Set = None,
    detach: o.Detach = False,
    format: o.Format = "table",
) -> None:
    """Learn a ranker from well-written text. The new version becomes the champion."""
    flags: dict[str, object] = {"from_ratings": from_ratings, "without": o.listed(without)}
    flags |= {"encoder": encoder, "language_model": language_model}
    settings = RANKER.presets[preset].changed(o.changes(sets, seed=seed, **flags))

    def plan(db: Connection) -> Plan:
        return plans.fit(db, collections.find(db, corpus, "corpus"), name, settings)

    present(following.run(plan, detach), format)


@app.command(rich_help_panel=PANEL, epilog="Example: potka rank drafts --model editor --worst 20")
def rank(
    corpus: o.Corpus,
    model: o.Model,
    best: Annotated[bool, Option("--best", help="Only the best of each group.")] = False,
    worst: Annotated[
        o.Amount | None,
        Option(parser=o.Amount.parse, metavar="N", help="Only the N worst of all, or a share: 5%."),
    ] = None,
    detach: o.Detach = False,
    format: o.Format = "table",
) -> None:
    """Score every document, and rank them within each group, or else over the corpus."""
    if best and worst:
        raise InputError("Choose one of --best and --worst.")

    def plan(db: Connection) -> Plan:
        found = collections.find(db, corpus, "corpus")
        return plans.apply(db, found, models.find(db, model, RANKER))

    present(following.run(plan, detach), format, best=best, worst=worst)
