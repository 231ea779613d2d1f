"""potka corpus export."""

from collections.abc import Iterator
from typing import Annotated, Literal

from typer import Option

from ..services.errors import InputError
from ..services.output.formats import inert
from . import following
from . import options as o
from .deployment import runtime, transaction
from .output import stdout
lazy from ..services.coherence.settings import GridSettings
lazy from ..services.models.kinds import RANKER
lazy from ..services.output import exports
lazy from ..services.store import collections, models
lazy from ..services.store.exports import has_ratings, parsed
lazy from ..workers import plans
lazy from ..workers.runtime import Plan

EXAMPLE = "Example: potka corpus export news --as conllu > news.conllu"

_SVMRANK = "With --as svmrank"


def export(
    name: o.Corpus,
    form: Annotated[
        Literal["conllu", "svmrank"],
        Option(
            "--as", metavar="FORMAT", help="Print the parses (conllu) or the features (svmrank)."
        ),
    ],
    model: Annotated[
        str | None,
        Option(
            help="Print this ranker's features instead of the entity grid's transitions.",
            rich_help_panel=_SVMRANK,
        ),
    ] = None,
    shuffles: Annotated[
        int,
        Option(
            min=0,
            max=1000,
            metavar="N",
            help="Add this many shuffled copies of each text.",
            rich_help_panel=_SVMRANK,
        ),
    ] = 20,
    from_ratings: Annotated[
        bool,
        Option(
            "--from-ratings",
            help="Rank each group's documents by rating instead of against shuffles.",
            rich_help_panel=_SVMRANK,
        ),
    ] = False,
    seed: Annotated[
        int, Option(min=0, metavar="N", help="Seed the shuffles.", rich_help_panel=_SVMRANK)
    ] = 0,
    sets: o.Set = None,
) -> None:
    """Print a corpus's parses as CoNLL-U, or its features in SVMrank's format."""
    if form == "conllu" and (model or from_ratings or sets):
        raise InputError("--model, --from-ratings and --set go with --as svmrank.")
    if model and sets:
        raise InputError("--set changes the grid, and a model has its own. Choose one of them.")
    features = exports.FeatureExtractor.of_grids(
        GridSettings().changed(o.changes(sets), within="grid")
    )
    with transaction() as db:
        corpus = collections.find(db, name, "corpus")
        if from_ratings and not has_ratings(db, corpus.snapshot):
            raise InputError(f"{name} has no ratings. Leave out --from-ratings.")
        if model:
            version = models.find(db, model, RANKER)
            input_spec, notes = plans.model_input(db, version, corpus)
            features = exports.FeatureExtractor.of_ranker(models.load(db, version))
        else:
            input_spec, notes = plans.collection_input(db, corpus)
    job = following.run(
        lambda db: Plan(f"parse {name}", plans.parsing(db, corpus, input_spec), notes)
    )

    documents = parsed(runtime().database, corpus.snapshot, input_spec, from_ratings)
    if form == "conllu":
        _print(exports.as_conllu(*document) for document in documents)
    else:
        texts = (text for text, *_ in documents if len(text.parse) > 1)
        queries = (
            exports.by_rating(texts)
            if from_ratings
            else exports.against_shuffles(texts, shuffles, seed)
        )
        _print(exports.as_svmrank(queries, features))
    following.conclude(job)


def _print(pieces: Iterator[str]) -> None:
    """Print text exactly to a file or a pipe, and with control characters escaped to a terminal."""
    with stdout() as out:
        out.writelines((inert(piece, keep="\n\t") for piece in pieces) if out.isatty() else pieces)
