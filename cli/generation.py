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


@app.command(epilog="Example: potka cluster wind --set count=8")
def cluster(
    dataset: o.Dataset,
    preset: o.Preset = "full",
    sets: o.Set = None,
    detach: o.Detach = False,
    format: o.Format = "table",
) -> None:
    """Cluster a dataset's series by their shape."""
    settings = PRESETS[preset].clusters.changed(o.changes(sets), within="clusters")

    def plan(db: Connection) -> Plan:
        return plans.cluster(db, collections.find(db, dataset, "dataset"), settings)

    present(following.run(plan, detach), format)


@app.command(epilog="Example: potka induce wind --name forecaster")
def induce(
    dataset: o.Dataset,
    name: o.NewModel,
    preset: o.Preset = "full",
    rules: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="Read house rules from this TOML file. By default the champion's rules are kept; "
            "an empty file drops them.",
            exists=True,
            dir_okay=False,
        ),
    ] = None,
    tolerance: Annotated[
        list[str] | None,
        Option(
            metavar="COLUMN=N",
            help="Let a stated value differ from this column by up to N. By default N is learned.",
        ),
    ] = None,
    follow_writers: Annotated[
        bool,
        Option(
            "--follow-writers",
            help="Where the training texts run steadily above or below the data, do the same.",
        ),
    ] = False,
    template: Annotated[
        str | None,
        Option(
            metavar="PATTERN", help="Fill the slots of this pattern instead of learning sentences."
        ),
    ] = None,
    trees: Annotated[
        Literal["tags", "stanza"],
        Option(
            help="Take the classic preset's trees from tag merging (tags) or from Stanza's "
            "constituency parser (stanza)."
        ),
    ] = "tags",
    parser_model: o.ParserModel = None,
    seed: o.Seed = None,
    sets: o.Set = None,
    detach: o.Detach = False,
    format: o.Format = "table",
) -> None:
    """Train a generator on series and their texts, on house rules, or on both."""
    tolerances = o.pairs(tolerance, "--tolerance") or None
    flags = {"tolerances": tolerances, "follow_writers": follow_writers, "template": template}
    settings = PRESETS[preset].changed(o.changes(sets, seed=seed, **flags))
    if rules:
        settings = settings.but(rules=source_of(rules))

    def plan(db: Connection) -> Plan:
        found = collections.find(db, dataset, "dataset")
        chosen = plans.with_rules(db, found, name, settings, str(rules or "the rules"))
        if trees == "stanza":
            chosen = chosen.but(constituency=constituency.resolve(found.language, parser_model))
        return plans.fit(db, found, name, chosen)

    present(following.run(plan, detach), format)


@app.command(epilog="Example: potka generate today --model forecaster")
def generate(
    dataset: o.Dataset,
    model: o.Model,
    candidates: Annotated[
        int | None,
        Option(
            metavar="N",
            help="Write up to N drafts for each series, grouped so that a ranker can choose one.",
        ),
    ] = None,
    decoder: o.Decoder = None,
    seed: o.Seed = None,
    detach: o.Detach = False,
    format: o.Format = "table",
) -> None:
    """Write a draft for every series of a dataset."""
    decoding = o.build(Decoding, {"candidates": candidates, "decoder": decoder, "seed": seed})

    def plan(db: Connection) -> Plan:
        found = collections.find(db, dataset, "dataset")
        version = models.find(db, model, GENERATOR)
        return plans.apply(db, found, version, decoding)

    present(following.run(plan, detach), format)
