"""The stages that write text: cluster, induce and generate."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option, Typer
lazy from sqlalchemy import Connection

from . import following
from . import options as o
from .results import present
lazy from ..services.generation.house.rules import source_of
lazy from ..services.generation.settings import PRESETS, Decoding
lazy from ..services.models.kinds import GENERATOR
lazy from ..services.parsing import constituency
lazy from ..services.store import collections, models
lazy from ..workers import plans
lazy from ..workers.runtime import Plan

app = Typer()

PANEL = "Write text from data"


@app.command(rich_help_panel=PANEL, epilog="Example: potka cluster wind --set count=8")
def cluster(
    dataset: o.Dataset,
    preset: o.Preset = "full",
    sets: o.Set = None,
    detach: o.Detach = False,
    format: o.Format = "table",
) -> None:
    """Group a dataset's series by their shape."""
    settings = PRESETS[preset].clusters.changed(o.changes(sets), within="clusters")

    def plan(db: Connection) -> Plan:
        return plans.cluster(db, collections.find(db, dataset, "dataset"), settings)

    present(following.run(plan, detach), format)


@app.command(rich_help_panel=PANEL, epilog="Example: potka induce wind --name forecaster")
def induce(
    dataset: o.Dataset,
    name: o.NewModel,
    preset: o.Preset = "full",
    rules: Annotated[
        Path | None,
        Option(
            help="House rules, in TOML. Default: the champion's. An empty file drops them.",
            exists=True,
            dir_okay=False,
        ),
    ] = None,
    tolerance: Annotated[
        list[str] | None,
        Option(metavar="COLUMN=N", help="How far a stated value may be off. Default: learned."),
    ] = None,
    follow_writers: Annotated[
        bool, Option("--follow-writers", help="Run above or below the data where the writers do.")
    ] = False,
    template: Annotated[str | None, Option(help="Fill this pattern's slots instead.")] = None,
    trees: Annotated[
        Literal["tags", "stanza"],
        Option(
            help="Where classic's trees come from: tag merging, or Stanza's constituency parser."
        ),
    ] = "tags",
    parser_model: o.ParserModel = None,
    seed: o.Seed = None,
    sets: o.Set = None,
    detach: o.Detach = False,
    format: o.Format = "table",
) -> None:
    """Make a generator from series with their texts, from house rules, or from both."""
    tolerances = o.pairs(tolerance, "--tolerance") or None
    flags = {"tolerances": tolerances, "follow_writers": follow_writers, "template": template}
    settings = PRESETS[preset].changed(o.changes(sets, seed=seed, **flags))
    if rules:
        settings = settings.but(rules=source_of(rules))

    def plan(db: Connection) -> Plan:
        found = collections.find(db, dataset, "dataset")
        asked = plans.with_rules(db, found, name, settings, str(rules or "the rules"))
        if trees == "stanza":
            asked = asked.but(constituency=constituency.resolve(found.language, parser_model))
        return plans.fit(db, found, name, asked)

    present(following.run(plan, detach), format)


@app.command(rich_help_panel=PANEL, epilog="Example: potka generate today --model forecaster")
def generate(
    dataset: o.Dataset,
    model: o.Model,
    candidates: Annotated[
        int | None, Option(metavar="N", help="Keep N texts a series, as groups for `corpus add`.")
    ] = None,
    decoder: o.Decoder = None,
    seed: o.Seed = None,
    detach: o.Detach = False,
    format: o.Format = "table",
) -> None:
    """Write a text for every series."""
    decoding = o.build(Decoding, {"candidates": candidates, "decoder": decoder, "seed": seed})

    def plan(db: Connection) -> Plan:
        found = collections.find(db, dataset, "dataset")
        version = models.find(db, model, GENERATOR)
        return plans.apply(db, found, version, decoding)

    present(following.run(plan, detach), format)
