"""`potka demo`: ranks and writes texts on the packaged examples, through the real job queue."""

import os
import re
import shlex
import shutil
import sys
import sysconfig
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option, Typer
lazy from sqlalchemy import Connection

from ..services.errors import PotkaError
from . import deployment, following
from .deployment import transaction
from .output import line, say, show
lazy from ..services.local import servers
lazy from ..services.models.kinds import KINDS
lazy from ..services.parsing import parsers
lazy from ..services.report.excerpts import ScoredDocument
lazy from ..services.report.generator import GeneratedSample, GeneratorReport
lazy from ..services.report.ranker import RankerReport
lazy from ..services.store import collections, models, reports
lazy from ..services.store.collections import Collection
lazy from ..services.store.query import stream
lazy from ..workers import plans
lazy from ..workers.runtime import Plan
lazy from . import demo_examples
lazy from .demo_examples import Examples

app = Typer()

FOLDER = Path("potka-demo")
DAYS_SHOWN = 2
CAVEAT = "The examples are model-written and fictional. They show how Potka works, not how well."
GROUP_SCORES = """
    SELECT id, score, rank FROM current_scores
    WHERE (corpus, model, "group") = (
        SELECT corpus, model, "group" FROM current_scores
        WHERE (corpus, model, id) = (%(corpus)s, %(model)s, %(id)s))
    ORDER BY rank
"""
NEXT = """\
Open {folder}/ranker.html and {folder}/generator.html, or look further with these commands:

  {potka} check {drafts} --model {ranker}
  {potka} explain {drafts} {draft} --model {ranker} --reorder
  {potka} model rules {generator}

The README shows how to use your own files, and those in {folder}/examples show the formats.\
"""


@app.command(epilog="Example: potka demo --lang hr")
def demo(
    lang: Annotated[
        Literal["en", "hr"], Option(help="Use the English (en) or the Croatian (hr) examples.")
    ] = "en",
) -> None:
    """Write forecasts and check news drafts on small examples. Files go to ./potka-demo."""
    demo_examples.copy_to(FOLDER / "examples")
    line(CAVEAT)
    parser = _choose_parser(lang)
    config = deployment.configured()
    starts_servers = config.private and servers.running(config) is None
    try:
        with transaction() as db:
            examples = demo_examples.add(db, lang, parser)
        _write(examples)
        draft = _rank(examples)
    finally:
        if starts_servers and servers.stop(config):
            say("\nStopped the servers that the demo started. Any command starts them again.")
    _heading("Next")
    names = {"ranker": examples.ranker, "generator": examples.generator}
    names |= {"drafts": examples.drafts.name, "draft": draft}
    line(NEXT.format(potka=invocation(), folder=FOLDER, **names))


def _choose_parser(language: str) -> str:
    """Stanza if its model is on disk, and otherwise the lexical parser, which needs no download."""
    try:
        parsers.resolve("stanza", language, download=False)
    except PotkaError:
        line("Texts are parsed by the lexical parser, since Stanza's model is not on disk.")
        return "lexical"
    line("Texts are parsed by Stanza, whose model is on disk.")
    return "stanza"


def _write(examples: Examples) -> None:
    """Train a generator, and print a few new tables with their drafts."""
    _heading("Writing from data")
    line(f"A generator learns from the tables and forecasts in {examples.weather.name}.")
    report: GeneratorReport = _fit_and_apply(
        examples.generator, examples.weather, examples.tomorrow
    )
    line("Here are new tables, and the drafts that it wrote for them:")
    for written in report.newest[:DAYS_SHOWN]:
        _print_draft(written)


def _print_draft(written: GeneratedSample) -> None:
    series = written.series
    line("")
    for column, cells in zip(series.columns, zip(*series.cells, strict=True), strict=True):
        if column.kind == "time":
            label, values = series.id, [cell.rpartition("T")[2] for cell in cells]
        else:
            label, values = column.name, list(cells)
        line(f"{label:12}" + "".join(f"{value:>9}" for value in values))
    line(f"\nDraft, with the status {written.status}:")
    line(*(f"  {sentence}" for sentence in re.split(r"(?<=\.) ", written.text or "")))


def _rank(examples: Examples) -> str:
    """Train a ranker, and print the draft with the most findings. Returns that draft's id."""
    _heading("Ranking and checking texts")
    line(f"A ranker learns from the unlabelled articles in {examples.news.name}.")
    report: RankerReport = _fit_and_apply(examples.ranker, examples.news, examples.drafts)
    assert report.ranking is not None
    draft = max(report.ranking.weakest, key=lambda scored: len(scored.findings or ()))
    line(f"Here is the draft {draft.id}, with the faults that it found:\n")
    _print_findings(draft)
    line("\nHere is how that draft ranks among three versions of its story:\n")
    names = {"corpus": examples.drafts.name, "model": examples.ranker, "id": draft.id}
    show(stream(deployment.runtime().database, GROUP_SCORES, **names), "table")
    return draft.id


def _print_findings(draft: ScoredDocument) -> None:
    messages = {finding.sentence: finding.message for finding in draft.findings or ()}
    for number, sentence in enumerate(draft.parse, 1):
        line(f"{number}  {sentence.text}")
        if number in messages:
            line(f"   ^ {messages[number]}")


def _fit_and_apply(name: str, training: Collection, new: Collection) -> Any:
    """Train a model, apply it to new items, and write its HTML report. Returns the report."""
    settings = KINDS[training.kind].presets["full"]
    result = _run_job(training, lambda db, found: plans.fit(db, found, name, settings))
    with transaction() as db:
        version = models.get(db, result["version"])
    _run_job(new, lambda db, found: plans.apply(db, found, version))
    with transaction() as db:
        report = reports.gather(db, version, new.id)
    report = replace(report, about=replace(report.about, caveat=CAVEAT))
    (FOLDER / f"{version.kind.name}.html").write_text(report.html(), encoding="utf-8")
    return report


def _run_job(collection: Collection, plan: Callable[[Connection, Collection], Plan]) -> Any:
    # The collection is read again, since a corpus's first job pins its parser.
    job = following.run(lambda db: plan(db, collections.get(db, collection.id)))
    following.conclude(job)
    return job.result


def invocation() -> str:
    """The shell words that start this Potka, even if its virtual environment is not active."""
    script = Path(sysconfig.get_path("scripts"), "potka")
    found = shutil.which("potka")
    if not script.exists():
        words = [sys.executable, "-P", "-m", "potka"]
    elif found and script.samefile(found):
        words = ["potka"]
    else:
        words = [os.path.relpath(script) if script.is_relative_to(Path.cwd()) else str(script)]
    if home := deployment.FLAGS["home"]:
        words += ["--home", str(home)]
    return shlex.join(words)


def _heading(title: str) -> None:
    line(f"\n{title}\n{'=' * len(title)}")
