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

    explanation = explaining.explain(ranker, parse)
    record: dict[str, Any] = {
        "id": document,
        "score": explanation.score,
        "reason": explanation.reason,
        "sentences": [sentence.text for sentence in parse],
        "links": list(explanation.links),
        "grid": [
            list(pair)
            for pair in zip(explanation.grid.entities, explanation.grid.columns(), strict=True)
        ],
        "features": dict(explanation.contributions),
        "findings": None,
    }
    if ranker.checker:
        record["findings"] = [finding._asdict() for finding in ranker.findings(text, parse)]
    if reorder:
        order = explaining.reorder(ranker, parse)
        record["order"] = [index + 1 for index in order]
        record["reordered_score"] = ranker.score([parse[index] for index in order]).score
    if format == "table":
        _print_record(record, explanation.grid)
    else:
        show_record(record, format)


def show_grid(grid: Grid) -> None:
    """Print the most mentioned entities of a grid, one to a row so that long names fit."""
    columns = grid.columns()
    commonest = sorted(range(len(columns)), key=lambda n: columns[n].count("-"))[:ENTITIES]
    rows = [(grid.entities[n], " ".join(columns[n])) for n in sorted(commonest)]
    show(Rows(["entity", "role in each sentence"], rows), "table")
    if len(columns) > ENTITIES:
        line(f"and {len(columns) - ENTITIES} more. S is subject, O object, X another role.")


def _print_record(record: dict[str, Any], grid: Grid) -> None:
    sentences, links = record["sentences"], record["links"]
    score = record["reason"] or f"score {record['score']:.3f}"
    line(f"{record['id']}: {score}\n")
    _print_findings(record["findings"], sentences)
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
        _print_order(record["order"], record["reordered_score"], sentences)


def _print_findings(findings: Sequence[dict[str, Any]] | None, sentences: Sequence[str]) -> None:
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


def _print_order(order: Sequence[int], score: float, sentences: Sequence[str]) -> None:
    if list(order) == sorted(order):
        line("\nNo better order was found.")
    else:
        line(f"\nThis order scores {score:.3f}:")
        show(Rows(["sentence", "text"], [(n, sentences[n - 1]) for n in order]), "table")
