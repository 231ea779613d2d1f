"""Print what a job made."""

from itertools import chain, islice
from typing import Any

from ..services.output.formats import Rows
from .deployment import rows, runtime, show_listing, transaction
from .following import conclude
from .options import Amount
from .output import say, show
lazy from ..services.jobs.progress import Progress
lazy from ..services.store import collections, models, results

BY_KIND = ("lower", "located", "reported")
"""The measures of damage."""
TRUE = {"false": 0, "faithful references": 100}
"""The figures of texts that contradict nothing."""


def present(job: Progress, format: str, **choices: Any) -> None:
    """Whatever was made is printed, even if some items failed."""
    made, last = job.result, job.steps[-1] if job.steps else None
    if job.title.startswith("schedule "):
        show_listing("decisions", format, jobs=[job.job_id])
    elif last and last.state == "done":
        if "run" in made:
            (_scores if last.stage == "rank" else _texts)(made["run"], format, **choices)
        elif "checked" in made:
            _findings(made["checked"], format, **choices)
        elif "evaluation" in made and not last.failed:
            _figures(made["evaluation"], format, **choices)
        elif "version" in made and not last.failed:
            _version(made, format)
        elif "clustering" in made and not last.failed:
            show_listing("clusters", format, clustering=made["clustering"])
        else:
            counts = [(step.stage, step.done, step.failed) for step in job.steps]
            show(Rows(["stage", "done_now", "failed"], counts), format)
    conclude(job)


def _scores(run: int, format: str, best: bool = False, worst: Amount | None = None) -> None:
    database = runtime().database
    with transaction() as db:
        count, reason = results.unscored(db, run)
        faulty = results.count_faulty(db, run) if count else 0
        most = worst.of(results.count_scored(db, run) + count) if worst else 0
    if best:
        columns, found = results.best_scores(database, run)
        head = list(islice(found := iter(found), 2))
        show(Rows(columns, chain(head, found)), format)
        if [row[columns.index("group")] for row in head] == [None]:
            say("There are no groups, so all compete. Name them: potka corpus add --group COLUMN")
    else:
        show(
            results.worst_scores(database, run, most) if worst else results.scores(database, run),
            format,
        )
    if count:
        lack = "No score" + (", and so no chance to be best," if best else "")
        say(f"{lack} for {count:,} of the items. The commonest reason: {reason}")
    if faulty:
        listed = f" The {min(faulty, most):,} surest are listed last." if worst else ""
        say(f"{faulty:,} of them have findings, which `potka check` prints.{listed}")


def _texts(run: int, format: str) -> None:
    show(results.generations(runtime().database, run), format)
    with transaction() as db:
        say(*results.statuses(db, run))


def _findings(checked: dict[str, int], format: str, top: int | None = None) -> None:
    with transaction() as db:
        of_corpus = collections.get(db, checked["collection_id"]).kind == "corpus"
        summary = results.count_findings(db, **checked)
    show(results.findings(runtime().database, top, of_corpus, **checked), format)
    say(summary)


def _version(made: dict[str, Any], format: str) -> None:
    with transaction() as db:
        version = models.get(db, made["version"])
        old = models.get(db, made["replaced"]) if made["replaced"] else None
        kept = models.get(db, made["kept"]) if made.get("kept") else None
    if not made["trained"]:
        say(f"{version} was made from the same items and settings, so there was nothing to do.")
    say(*version.notes)
    if kept:
        say(
            f"{version} does not replace {kept}, since under half of its drafts were ok. "
            f"To use it all the same: potka model promote {version}"
        )
    if old:
        changed = [
            name for name, value in version.settings.items() if old.settings.get(name) != value
        ]
        say(
            f"It replaces {old}"
            + (f", from which it differs in {', '.join(changed)}." if changed else ".")
        )
        say(
            *(f"  {old}: {note}" for note in old.notes if old.ok_share is None),
            *([f"  {old} had {old.ok_share:.0%} ok."] if old.ok_share is not None else []),
            f"To undo that: potka model rollback {old.model}",
        )
    shown = {one.number for one in (version, old, kept) if one}
    found = [row for row in rows("models", model=version.model) if row["version"] in shown]
    show(Rows.of(found), format)


def _figures(evaluation: str, format: str, contradictions: bool = False) -> None:
    say(*(row["unnest"] for row in rows("evaluation notes", evaluation=evaluation)))
    if contradictions:
        return show_listing("contradictions", format, evaluation=evaluation)
    if format != "table":
        return show_listing("figures", format, evaluation=evaluation)
    figures = rows("figures", evaluation=evaluation)
    # To fit a screen, only the first system's first measure and its damage are broken down.
    overall = {figure["measure"] for figure in figures if figure["subset"] == "all"}
    first = figures[0]["system"], figures[0]["measure"]
    brief = [
        figure
        for figure in figures
        if figure["subset"] == "all"
        or figure["measure"] not in overall
        or (figure["system"] == first[0] and figure["measure"] in (first[1], *BY_KIND))
    ]
    show(Rows.of(brief, [name for name in figures[0] if name != "signature"]), format)
    if figures[0]["signature"]:
        say(f"{first[1]}: {figures[0]['signature']}")
    say("Intervals are 95%. With --format csv, every subset and signature is printed.")
    if any(figure["value"] != TRUE.get(figure["measure"], figure["value"]) for figure in figures):
        say("Some texts contradict their data. To list them, add --contradictions.")
    return None
