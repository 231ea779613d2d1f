"""potka explain: why one document got its score."""

from collections.abc import Sequence
from typing import Annotated, Any

from typer import Argument, Option, Typer

from ..services.output.formats import Rows
from . import following
from . import options as o
from .deployment import transaction
from .output import line, show, show_record
lazy from ..services.coherence import explain as explaining
lazy from ..services.coherence.grid import Grid
lazy from ..services.coherence.settings import CANNOT_CHECK
lazy from ..services.models.kinds import RANKER
lazy from ..services.store import collections, items, models
lazy from ..workers import plans

app = Typer()

ENTITIES = 15
FEATURES = 8
WEAKEST = 3


@app.command(epilog="Example: potka explain drafts a-17 --model editor")
def explain(
    corpus: o.Corpus,
    document: Annotated[str, Argument(help="The id of the document.")],
    model: o.Model,
    reorder: Annotated[
        bool, Option("--reorder", help="Also propose a better order of the sentences.")
    ] = False,
    format: o.Format = "table",
) -> None:
    """Explain a document's score with its findings, entity grid, links and main features."""
    with transaction() as db:
        found, version = collections.find(db, corpus, "corpus"), models.find(db, model, RANKER)
        item = collections.member(db, found, document)
        plan = plans.parse_one(db, found, version, item)
    following.conclude(following.run(lambda db: plan))
    with transaction() as db:
        ranker = models.load(db, version)
        [(_, text, parse)] = items.load_documents(db, [item], plan.steps[0].input_spec)

    why = explaining.explain(ranker, parse)
    record: dict[str, Any] = {
        "id": document,
        "score": why.score,
        "reason": why.reason,
        "sentences": [sentence.text for sentence in parse],
        "links": list(why.links),
        "grid": [list(pair) for pair in zip(why.grid.entities, why.grid.columns(), strict=True)],
        "features": dict(why.contributions),
        "findings": None,
    }
    if ranker.checker:
        record["findings"] = [finding._asdict() for finding in ranker.findings(text, parse)]
    if reorder:
        order = explaining.reorder(ranker, parse)
        record["order"] = [place + 1 for place in order]
        record["reordered_score"] = ranker.score([parse[place] for place in order]).score
    if format == "table":
        _tell(record, why.grid)
    else:
        show_record(record, format)


def show_grid(grid: Grid) -> None:
    """On its side, so that long names fit: a row per entity, the most mentioned only."""
    columns = grid.columns()
    often = sorted(range(len(columns)), key=lambda n: columns[n].count("-"))[:ENTITIES]
    rows = [(grid.entities[n], " ".join(columns[n])) for n in sorted(often)]
    show(Rows(["entity", "role in each sentence"], rows), "table")
    if len(columns) > ENTITIES:
        line(f"and {len(columns) - ENTITIES} more. S is subject, O object, X another role.")


def _tell(record: dict[str, Any], grid: Grid) -> None:
    sentences, links = record["sentences"], record["links"]
    score = record["reason"] or f"score {record['score']:.3f}"
    line(f"{record['id']}: {score}\n")
    _tell_findings(record["findings"], sentences)
    show_grid(grid)
    if not links:
        return
    line("")
    numbered = zip(range(1, len(sentences) + 1), [None, *links], sentences, strict=True)
    show(Rows(["sentence", "link", "text"], numbered), "table")
    line("\nThe weakest links:")
    scored = [n for n, link in enumerate(links) if link is not None]
    for n in sorted(scored, key=links.__getitem__)[:WEAKEST]:
        line(f"  {links[n]:.3f} from {n + 1}: {sentences[n]}")
        line(f"  {'':{len(f'{links[n]:.3f}')}}   to {n + 2}: {sentences[n + 1]}")
    line("")
    show(Rows(["feature", "adds"], list(record["features"].items())[:FEATURES]), "table")
    if "order" in record:
        _tell_order(record["order"], record["reordered_score"], sentences)


def _tell_findings(findings: Sequence[dict[str, Any]] | None, sentences: Sequence[str]) -> None:
    if not findings:
        line(
            f"This ranker {CANNOT_CHECK}.\n"
            if findings is None
            else "No one sentence is clearly at fault.\n"
        )
    for finding in findings or ():
        number = finding["sentence"]
        line(f"Sentence {number}: {sentences[number - 1]}")
        line(f"  {finding['message']} ({finding['probability']:.0%})\n")


def _tell_order(order: Sequence[int], score: float, sentences: Sequence[str]) -> None:
    if list(order) == sorted(order):
        line("\nNo better order was found.")
    else:
        line(f"\nThis order scores {score:.3f}:")
        show(Rows(["sentence", "text"], [(n, sentences[n - 1]) for n in order]), "table")
