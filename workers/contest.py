"""contest: plan the trials of a challenger and its rivals. judge: promote it, or say why not."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from uuid import UUID

from sqlalchemy import Connection

from ..services.evaluation import promotion
from ..services.generation.settings import is_unfit
from ..services.jobs import lifecycle, schedules
from ..services.jobs.work import Step, Task
from ..services.models.base import Outcome
from ..services.models.kinds import GENERATOR
from ..services.readers.series.conform import conform
from ..services.store import evaluations, items, models
from ..services.store.database import digest
from ..services.store.evaluations import StoredTrial
from ..services.store.models import Version
from .evaluate import evaluation_of
from .split import Planned, measuring, without_near_copies
from .stage import WHOLE, Stage, Store, Work

MOST_TESTED = 1_000


def plan(db: Connection, step: Step) -> Work:
    return None if schedules.is_decided(db, step.job_id) else WHOLE


def run(db: Connection, task: Task) -> Store:
    step = task.step
    challenger, champion = _entrants(db, step)
    best = models.best(db, champion.model_id)
    # Once a person has changed what the model is, its earlier versions set no bar.
    rivals = [best] if best and _making(best) == _making(champion) else []
    entrants = {version.id: version for version in (champion, *rivals, challenger)}
    trained = {id: models.training_items(db, version) for id, version in entrants.items()}
    test = _held_out(db, step, champion)
    for learned in trained.values():
        test = _unlike_training(db, test, learned)
    # Every version meets the items in the same batches, and so is given the same damaged copies.
    seen, batches = [set(ids) for ids in trained.values()], defaultdict(list)
    for item in test:
        batches[tuple(item in ids for ids in seen)].append(item)
    planned = [
        trial
        for id, version in entrants.items()
        for batch in batches.values()
        for trial in _trials(db, step, version, trained[id], batch)
    ]
    key = digest("contest", step.job_id, [trial.row(0)["id"] for _, trial in planned])

    def store(db: Connection) -> None:
        about = {"title": f"contest of {challenger}", "job_id": step.job_id, "notes": []}
        evaluations.save(db, key, step.snapshot.collection_id, planned, **about)
        lifecycle.record(db, step.job_id, evaluation=str(key))

    return store


def judge(db: Connection, task: Task) -> Store:
    step = task.step
    challenger, champion = _entrants(db, step)
    assert champion.snapshot is not None
    outcomes = {
        int(number): evaluations.load_outcomes(db, trial_ids)
        for number, trial_ids in evaluations.systems(db, evaluation_of(db, step)).items()
    }
    if champion.kind is GENERATOR:
        outcomes = _checked(db, step, challenger, champion, outcomes)
    tested = [outcome["id"] for outcome in outcomes.get(champion.number, ())]
    asked = champion.kind.settings.model_validate(champion.settings)
    verdict = promotion.decide(
        outcomes,
        challenger.number,
        champion.number,
        old=items.held_since(db, step.snapshot, champion.snapshot.revision, tested),
        merit=lambda some: champion.kind.scoring.merit(some, asked),
        margin=step.options["schedule"]["margin"],
        is_unfit=partial(is_unfit, challenger.settings),
    )

    def store(db: Connection) -> None:
        outcome, reason = verdict.outcome, verdict.reason
        tried = models.tried(db, champion.model_id, step.snapshot.collection_id)
        known = not lifecycle.result(db, step.job_id)["trained"]
        if known and challenger.snapshot and challenger.snapshot.revision <= tried:
            outcome, reason = "no growth", f"There is nothing to learn that {challenger} has not."
        elif models.turn(db, champion.model_id, lock=True) != step.options["turn"]:
            outcome, reason = "overtaken", "Someone changed the champion while this run was on."
        elif outcome == "promoted":
            models.promote(db, challenger)
            models.mark_best(db, champion.model_id, verdict.best)
        models.mark_tried(db, champion.model_id, step.snapshot)
        schedules.save_comparisons(db, step.job_id, verdict.comparisons)
        facts = {"outcome": outcome, "reason": reason, "challenger": challenger.number}
        schedules.decide(db, step.job_id, **facts)

    return store


def _checked(
    db: Connection,
    step: Step,
    challenger: Version,
    champion: Version,
    outcomes: Mapping[int, Sequence[Outcome]],
) -> dict[int, list[Outcome]]:
    """One check judges every version's drafts, so that none gains by being lenient with itself."""
    generator = models.load(db, challenger)
    ids = _held_out(db, step, champion)
    series = {
        one.id: conform(one, generator.columns) for one in items.load_series(db, ids, step.form)
    }
    return {
        number: [generator.judged(series[outcome["id"]], outcome) for outcome in own]
        for number, own in outcomes.items()
    }


def _entrants(db: Connection, step: Step) -> tuple[Version, Version]:
    made = lifecycle.result(db, step.job_id)["version"]
    return models.get(db, made), models.get(db, step.options["champion"])


def _making(version: Version) -> tuple[object, ...]:
    source = version.snapshot and version.snapshot.collection_id
    return source, version.settings, version.parser and version.parser.name


def _held_out(db: Connection, step: Step, champion: Version) -> list[UUID]:
    """Old and new are drawn apart, so that a flood of new items cannot crowd out the old."""
    assert champion.snapshot is not None
    old = items.added_by(champion.snapshot.revision)
    return [
        id
        for age in (old, ~old)
        for id in items.sample(
            db, step.snapshot, step.form.instructive(), items.HELD_OUT, age, most=MOST_TESTED
        ).ids
    ]


def _unlike_training(db: Connection, test: list[UUID], learned: list[UUID]) -> list[UUID]:
    """Leave out what is much like an item that its judge, the version or its stand-in, has seen."""
    seen = set(learned)
    kept = {
        *without_near_copies(db, [id for id in test if id not in seen], learned),
        *without_near_copies(
            db, [id for id in test if id in seen], items.not_held_out(db, learned)
        ),
    }
    return [id for id in test if id in kept]


def _trials(
    db: Connection, step: Step, version: Version, learned: list[UUID], test: Sequence[UUID]
) -> Planned:
    """A version trained by hand has seen the held-out items of its day. On those it is judged by
    a stand-in: the same settings and training items, less all that are held out."""
    system, seen = str(version.number), set(learned)
    yield from measuring(system, version.id, [id for id in test if id not in seen], step.form, {})
    if known := [id for id in test if id in seen]:
        rest = items.not_held_out(db, learned)
        form = step.form.but(parser=version.parser)
        yield system, StoredTrial(known, step.form, {}, None, version.settings, rest, form)


STAGE = Stage("train", plan, run)
JUDGE = Stage("apply", plan, judge)
