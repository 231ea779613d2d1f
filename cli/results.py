"""Print the result of a job."""

from itertools import chain, islice
from uuid import UUID

from ..services.output.formats import Rows
from .deployment import rows, runtime, show_listing, transaction
from .following import conclude
from .options import Amount
from .output import say, show
lazy from ..services.jobs import payloads
lazy from ..services.jobs.payloads import CheckKey, JobResult
lazy from ..services.jobs.progress import Progress
lazy from ..services.store import collections, models, results

DAMAGE_MEASURES = ("lower", "located", "reported")
"""The measures whose figures are printed for each kind of damage."""
WITHOUT_CONTRADICTIONS = {"false": 0, "faithful references": 100}
"""The values that these measures have when no text contradicts its data."""


def present(
    job: Progress,
    format: str,
    *,
    best: bool = False,
    worst: Amount | None = None,
    top: int | None = None,
    contradictions: bool = False,
) -> None:
    """Print what a job made, even if some items failed, and then exit with 1 if any did.

    The job's last step decides what is printed. The keywords are the commands' options.
    """
    result, last = job.result, job.steps[-1] if job.steps else None
    if any(isinstance(step.payload, payloads.ReviewPayload) for step in job.steps):
        show_listing("decisions", format, jobs=[job.job_id])
    elif last and last.state == "done":
        match last.payload:
            case payloads.RankPayload() if "run" in result:
                _scores(result["run"], format, best, worst)
            case payloads.GeneratePayload() if "run" in result:
                _drafts(result["run"], format)
            case payloads.CheckPayload() if "checked" in result:
                _findings(result["checked"], format, top)
            case payloads.SummarisePayload() if not last.failed:
                _figures(result["evaluation"], format, contradictions)
            case payloads.FitPayload() if not last.failed:
                _version(result, format)
            case payloads.AssignPayload() if not last.failed:
                show_listing("clusters", format, clustering=result["clustering"])
            case _:
                counts = [(step.stage, step.done, step.failed) for step in job.steps]
                show(Rows(["stage", "done_now", "failed"], counts), format)
    conclude(job)


def _scores(run: int, format: str, best: bool, worst: Amount | None) -> None:
    database = runtime().database
    with transaction() as db:
        count, reason = results.unscored(db, run)
        faulty = results.count_faulty(db, run) if count else 0
        limit = worst.of(results.count_scored(db, run) + count) if worst else 0
    if best:
        columns, best_rows = results.best_scores(database, run)
        head = list(islice(best_rows := iter(best_rows), 2))
        show(Rows(columns, chain(head, best_rows)), format)
        if [row[columns.index("group")] for row in head] == [None]:
            say("There are no groups, so all compete. Name them: potka corpus add --group COLUMN")
    else:
        show(
            results.worst_scores(database, run, limit) if worst else results.scores(database, run),
            format,
        )
    if count:
        lack = "No score" + (", and so no chance to be best," if best else "")
        say(f"{lack} for {count:,} of the items. The commonest reason: {reason}")
    if faulty:
        listed = f" The {min(faulty, limit):,} surest are listed last." if worst else ""
        say(f"{faulty:,} of them have findings, which `potka check` prints.{listed}")


def _drafts(run: int, format: str) -> None:
    show(results.generations(runtime().database, run), format)
    with transaction() as db:
        say(*results.statuses(db, run))


def _findings(checked: CheckKey, format: str, top: int | None) -> None:
    with transaction() as db:
        of_corpus = collections.get(db, checked["collection_id"]).kind == "corpus"
        summary = results.count_findings(db, **checked)
    show(results.findings(runtime().database, top, of_corpus, **checked), format)
    say(summary)


def _version(result: JobResult, format: str) -> None:
    with transaction() as db:
        version = models.get(db, result["version"])
        old = models.get(db, result["replaced"]) if result["replaced"] else None
        kept = models.get(db, result["kept"]) if "kept" in result else None
    if not result["trained"]:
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
    shown = {shown_version.number for shown_version in (version, old, kept) if shown_version}
    found = [row for row in rows("models", model=version.model) if row["version"] in shown]
    show(Rows.of(found), format)


def _figures(evaluation: UUID, format: str, contradictions: bool) -> None:
    say(*(row["unnest"] for row in rows("evaluation notes", evaluation=evaluation)))
    if contradictions:
        return show_listing("contradictions", format, evaluation=evaluation)
    if format != "table":
        return show_listing("figures", format, evaluation=evaluation)
    figures = rows("figures", evaluation=evaluation)
    # To fit a screen, subsets are shown only for the first system's main and damage measures.
    overall = {figure["measure"] for figure in figures if figure["subset"] == "all"}
    first = figures[0]["system"], figures[0]["measure"]
    brief = [
        figure
        for figure in figures
        if figure["subset"] == "all"
        or figure["measure"] not in overall
        or (figure["system"] == first[0] and figure["measure"] in (first[1], *DAMAGE_MEASURES))
    ]
    show(Rows.of(brief, [name for name in figures[0] if name != "signature"]), format)
    if figures[0]["signature"]:
        say(f"{first[1]}: {figures[0]['signature']}")
    say("Intervals are 95%. With --format csv, every subset and signature is printed.")
    if any(
        figure["value"] != WITHOUT_CONTRADICTIONS.get(figure["measure"], figure["value"])
        for figure in figures
    ):
        say("Some texts contradict their data. To list them, add --contradictions.")
    return None
