"""potka demo: both halves, through the real queue, on the packaged examples."""

import os
import shlex
import shutil
import sys
import sysconfig
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from textwrap import fill
from typing import Any

from typer import Typer
lazy from sqlalchemy import Connection

from ..services.errors import PotkaError
from ..services.output.formats import Rows
from . import deployment, following
from .deployment import transaction
from .explain import show_grid
from .output import line, say, show
from .report import cross_validation
lazy from ..services.coherence.grid import build_grid
lazy from ..services.local import servers
lazy from ..services.models.kinds import KINDS
lazy from ..services.parsing import parsers
lazy from ..services.report.generator import GeneratorReport
lazy from ..services.report.ranker import RankerReport
lazy from ..services.store import collections, items, models, reports, results
lazy from ..services.store.collections import Collection
lazy from ..services.store.models import Version
lazy from ..services.store.query import stream
lazy from ..workers import plans
lazy from ..workers.runtime import Plan
lazy from . import demo_examples
lazy from .demo_examples import Examples

app = Typer()

FOLDER = Path("potka-demo")
FOLDS = 2
WIDTH = 96
CAVEAT = (
    "The demo's examples are model-written and fictional. They show how Potka works, "
    "and not how well."
)
WORDINGS = """
    SELECT right_side, count FROM rules JOIN models USING (model, version)
    WHERE model = %(model)s AND champion AND left_side LIKE ANY ('{Sentence%%, Clause%%}')
    ORDER BY count DESC, right_side LIMIT 8
"""
NEXT = """\
With your own files (those in {examples} show the formats):

  {potka} corpus add good YOUR_GOOD_TEXTS --lang hr{parser}
  {potka} train good --name editor
  {potka} corpus add drafts YOUR_DRAFTS --lang hr{parser}
  {potka} rank drafts --model editor --worst 10

  {potka} dataset add past YOUR_DATA.csv --texts YOUR_TEXTS.csv --lang hr
  {potka} induce past --name writer
  {potka} dataset add today YOUR_NEW_DATA.csv --lang hr
  {potka} generate today --model writer

Or look further into these results:

  {potka} explain {summaries} trajekt-c --model {ranker} --reorder
  {potka} sql "SELECT * FROM current_scores"\
"""


@app.command(rich_help_panel="Start here", epilog="Example: potka demo")
def demo() -> None:
    """Rank summaries and write forecasts, on small Croatian examples. Writes to ./potka-demo."""
    demo_examples.copy_to(FOLDER / "examples")
    parser = _parser(demo_examples.LANGUAGE)
    config = deployment.configured()
    ours = config.private and servers.running(config) is None
    try:
        with transaction() as db:
            examples = demo_examples.add(db, parser)
        _say(CAVEAT)
        _rank(examples)
        _write(examples)
    finally:
        if ours and servers.stop(config):
            say("\nStopped the servers that the demo started. Any command starts them again.")
    _heading("Next")
    line(f"Open the reports: {FOLDER / 'ranker.html'} and {FOLDER / 'generator.html'}\n")
    names = {"summaries": examples.summaries.name, "ranker": examples.ranker}
    flag = " --parser lexical" * (parser == "lexical")
    line(NEXT.format(potka=invocation(), examples=FOLDER / "examples", parser=flag, **names))


def _parser(language: str) -> str:
    try:
        parsers.resolve("stanza", language, download=False)
    except PotkaError:
        _say(
            "Parsing with the lexical parser, since Stanza's Croatian model is not on disk. "
            "It finds no subjects or objects, so every mention in a grid is an X."
        )
        return "lexical"
    _say("Parsing with Stanza, whose Croatian model is on disk.")
    return "stanza"


def _rank(examples: Examples) -> None:
    _heading(f"Learning coherence from the articles in {examples.news.name}")
    version = _fit(examples.news, examples.ranker)
    run = _run(examples.summaries, lambda db, corpus: plans.apply(db, corpus, version))["run"]
    _run(examples.news, lambda db, corpus: cross_validation(db, version, corpus, FOLDS, True))
    report: RankerReport = _report(version, examples.summaries, measures=True)

    with transaction() as db:
        corpus = collections.get(db, examples.summaries.id)
        form, _ = plans.model_input(db, version, corpus)
        (text,) = items.load_texts(db, [collections.member(db, corpus, "trajekt-b")], form)
    line(f"\nThe summary {text.id}, and its entity grid (S subject, O object, X other):\n")
    line(*(f"  {n} {sentence.text}" for n, sentence in enumerate(text.parse, 1)), "")
    show_grid(build_grid(text.parse, report.grid))

    line("\nEach group has a coherent summary, a shuffled one, and one that drifts:\n")
    scores = results.scores(deployment.runtime().database, run)
    show(Rows(scores.columns[:4], (row[:4] for row in scores.rows)), "table")

    figures = report.evaluation.figures if report.evaluation else ()
    accuracies = [
        (f.system, f"{f.value:.1f}%", f"{f.low:.1f} to {f.high:.1f}")
        for f in figures
        if f.measure == "shuffle" and f.system in ("full", "classic")
    ]
    line(f"\nHow often a held-out article outscores its shuffles ({FOLDS} folds; chance is 50%):\n")
    show(Rows(["preset", "accuracy", "95% interval"], accuracies), "table")


def _write(examples: Examples) -> None:
    _heading(f"Learning to write from the forecasts in {examples.weather.name}")
    version = _fit(examples.weather, examples.generator)
    _run(examples.tomorrow, lambda db, dataset: plans.apply(db, dataset, version))
    # For the held-out texts alone. A script wrote the references, so a score would mean nothing.
    _run(examples.weather, lambda db, dataset: cross_validation(db, version, dataset, FOLDS, False))
    report: GeneratorReport = _report(version, examples.tomorrow, measures=False)

    line(f"\nA few of the {report.all_rules} rules that it learned:\n")
    rules = stream(deployment.runtime().database, WORDINGS, model=version.model)
    line(*(f"  {count:4}  {text}" for text, count in rules.rows))

    line("\nForecasts for days that it has not seen, beside their data:")
    for written in report.newest:
        series = written.series
        line(f"\n{series.id}")
        for column, cells in zip(series.columns, zip(*series.cells, strict=True), strict=True):
            row = "".join(
                f"{cell.rpartition('T')[2] if column.kind == 'time' else cell:>9}" for cell in cells
            )
            line(f"  {column.name:12}{row}")
        line(fill(written.text or "", WIDTH, initial_indent="  > ", subsequent_indent="  > "))


def _fit(collection: Collection, name: str) -> Version:
    settings = KINDS[collection.kind].presets["full"]
    made = _run(collection, lambda db, found: plans.fit(db, found, name, settings))
    with transaction() as db:
        return models.get(db, made["version"])


def _run(collection: Collection, plan: Callable[[Connection, Collection], Plan]) -> Any:
    # Read anew, since a corpus's first job pins its parser.
    job = following.run(lambda db: plan(db, collections.get(db, collection.id)))
    following.conclude(job)
    return job.result


def _report(version: Version, on: Collection, measures: bool) -> Any:
    with transaction() as db:
        report = reports.gather(db, version, on.id)
    report = replace(report, about=replace(report.about, caveat=CAVEAT))
    if report.evaluation and not measures:
        report = replace(report, evaluation=replace(report.evaluation, figures=[]))
    (FOLDER / f"{version.kind.name}.html").write_text(report.html(), encoding="utf-8")
    return report


def invocation() -> str:
    """What starts this Potka from here, even if its virtual environment is not active."""
    script = Path(sysconfig.get_path("scripts"), "potka")
    found = shutil.which("potka")
    if not script.exists():
        words = [sys.executable, "-P", "-m", "potka"]
    elif found and script.samefile(found):
        words = ["potka"]
    else:
        words = [os.path.relpath(script) if script.is_relative_to(Path.cwd()) else str(script)]
    home = deployment.FLAGS["home"]
    return shlex.join([*words, *(["--home", str(home)] if home else [])])


def _heading(title: str) -> None:
    line(f"\n{title}\n{'=' * len(title)}")


def _say(paragraph: str) -> None:
    line(fill(paragraph, WIDTH))
