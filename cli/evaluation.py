"""potka evaluate and potka experiment."""

from typing import Annotated, Literal

from typer import Argument, Option, Typer
lazy from sqlalchemy import Connection

from ..services.errors import InputError
from . import following
from . import options as o
from .results import present
lazy from ..services.generation.settings import Decoding
lazy from ..services.models.kinds import KINDS, RANKER
lazy from ..services.store import collections, models
lazy from ..workers import plans
lazy from ..workers.runtime import Plan

app = Typer()


@app.command(epilog="Example: potka evaluate news --folds 5 --baselines")
def evaluate(
    collection: o.CorpusOrDataset,
    model: Annotated[
        str | None, Option(help="Measure this model instead of cross-validating.")
    ] = None,
    folds: Annotated[
        int | None,
        Option(
            min=2,
            max=20,
            metavar="N",
            help="Cross-validate with this many folds. The default is 5.",
        ),
    ] = None,
    baselines: Annotated[
        bool, Option("--baselines", help="Measure simpler methods too, for comparison.")
    ] = False,
    contradictions: Annotated[
        bool,
        Option(
            "--contradictions",
            help="List the drafts and the reference texts that contradict their data.",
        ),
    ] = False,
    preset: Annotated[
        Literal["full", "classic"] | None,
        Option(help="Cross-validate this preset: full (the default) or classic."),
    ] = None,
    from_ratings: o.FromRatings = False,
    decoder: o.Decoder = None,
    seed: o.Seed = None,
    sets: o.Set = None,
    detach: o.Detach = False,
    format: o.Format = "table",
) -> None:
    """Measure a ranker or a generator on items that it did not learn from."""
    if model and (folds or preset or from_ratings or sets):
        raise InputError("--model is measured as it is. The other options fit new ones, in folds.")
    decoding = o.build(Decoding, {"decoder": decoder, "seed": seed})

    def plan(db: Connection) -> Plan:
        found = collections.find(db, collection, "dataset" if decoder or contradictions else None)
        kind, system = KINDS[found.kind], preset or "full"
        if model:
            version = models.find(db, model, kind)
            return plans.evaluate_version(db, found, version, baselines, decoding)
        settings = kind.presets[system].changed(
            o.changes(sets, seed=seed, from_ratings=from_ratings)
        )
        return plans.evaluate_folds(
            db,
            found,
            settings,
            system=system,
            folds=folds or 5,
            baselines=baselines,
            decoding=decoding,
        )

    present(following.run(plan, detach), format, contradictions=contradictions)


@app.command(epilog="Example: potka experiment domain traffic crime")
def experiment(
    name: Annotated[
        str,
        Argument(
            help="The experiment: base, length, domain, ablation, learning-curve or error-analysis."
        ),
    ],
    corpora: Annotated[
        list[str],
        Argument(
            help="The name of one corpus, or of two for the domain experiment.", metavar="CORPUS"
        ),
    ],
    preset: o.Preset = "classic",
    seed: o.Seed = None,
    sets: o.Set = None,
    detach: o.Detach = False,
    format: o.Format = "table",
) -> None:
    """Repeat one of the published entity-grid experiments on your own corpus."""
    settings = RANKER.presets[preset].changed(o.changes(sets, seed=seed))

    def plan(db: Connection) -> Plan:
        found = [collections.find(db, corpus, "corpus") for corpus in corpora]
        return plans.experiment(db, name, found, settings)

    present(following.run(plan, detach), format)
