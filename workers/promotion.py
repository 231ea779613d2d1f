"""The two stages that test a challenger: plan its trials, and then promote or refuse it.

They are stored and shown as `contest` and `judge`. The rules are in `services.evaluation`, in the
modules `holdout` and `promotion`.
"""

from collections.abc import Mapping, Sequence
from functools import partial
from uuid import UUID

from sqlalchemy import Connection

from ..services.evaluation import holdout, promotion
from ..services.evaluation.holdout import VersionTrial
from ..services.generation.settings import is_unfit
from ..services.jobs import lifecycle, schedules
from ..services.jobs.payloads import ComparePayload, PromotePayload
from ..services.jobs.steps import Step, Task
from ..services.models.base import Outcome
from ..services.models.kinds import GENERATOR
from ..services.readers.series.conform import conform
from ..services.store import evaluations, items, models, sampling
from ..services.store.database import digest
from ..services.store.evaluations import StoredTrial
from ..services.store.models import Version
from .stage import SINGLE_TASK, Stage, Store, Work


def plan(db: Connection, step: Step) -> Work:
    """One task, unless an earlier try of the job has made the decision."""
    return None if schedules.is_decided(db, step.job_id) else SINGLE_TASK


def compare(db: Connection, task: Task[ComparePayload]) -> Store:
    """Store the trials that measure the challenger and its rivals on the same items."""
    step = task.step
    challenger, champion = _challenger(db, step), models.get(db, step.payload.champion)
    rivals = promotion.rivals(champion, models.best(db, champion.model_id))
    versions = {version.id: version for version in (*rivals, challenger)}
    training = {id: models.training_items(db, version) for id, version in versions.items()}
    learned = list(set().union(*training.values()))
    held_out = _held_out(db, step, champion)
    trainable = sampling.not_held_out(db, learned)
    contents = items.load_contents(db, [*learned, *held_out])

    trials = [
        _named_trial(step, versions[trial.version_id], trial)
        for trial in holdout.comparison_trials(held_out, training, trainable, contents)
    ]
    key = digest("contest", step.job_id, [trial.row(0)["id"] for _, trial in trials])

    def store(db: Connection) -> None:
        title = f"contest of {challenger}"
        evaluations.save(db, key, step.snapshot.collection_id, trials, title, step.job_id)
        lifecycle.record(db, step.job_id, evaluation=key)

    return store


def promote(db: Connection, task: Task[PromotePayload]) -> Store:
    """Decide from the outcomes of the trials, and record the decision."""
    step = task.step
    result = lifecycle.result(db, step.job_id)
    challenger, champion = _challenger(db, step), models.get(db, step.payload.champion)
    assert champion.snapshot is not None
    outcomes = {
        int(number): evaluations.load_outcomes(db, trial_ids)
        for number, trial_ids in evaluations.systems(db, result["evaluation"]).items()
    }
    if champion.kind is GENERATOR:
        outcomes = _rechecked(db, step, challenger, champion, outcomes)
    tested = [outcome["id"] for outcome in outcomes.get(champion.number, ())]
    settings = champion.kind.settings.model_validate(champion.settings)
    measured = promotion.decide(
        outcomes,
        challenger.number,
        champion.number,
        old=items.held_since(db, step.snapshot, champion.snapshot.revision, tested),
        metric=partial(champion.kind.scoring.promotion_metric, settings=settings),
        margin=step.payload.schedule.margin,
        is_unfit=partial(is_unfit, challenger.settings),
    )

    def store(db: Connection) -> None:
        turn = models.turn(db, champion.model_id, lock=True)
        tried = models.tried(db, champion.model_id, step.snapshot.collection_id)
        is_old = challenger.snapshot is not None and challenger.snapshot.revision <= tried
        decision = promotion.finalise(
            measured,
            str(challenger),
            was_tried=is_old and not result["trained"],
            champion_changed=turn != step.payload.turn,
        )
        if decision.outcome == "promoted":
            models.promote(db, challenger)
            models.mark_best(db, champion.model_id, decision.best)
        models.mark_tried(db, champion.model_id, step.snapshot)
        schedules.record_decision(db, step.job_id, decision, challenger=challenger.number)

    return store


def _challenger(db: Connection, step: Step) -> Version:
    return models.get(db, lifecycle.result(db, step.job_id)["version"])


def _held_out(db: Connection, step: Step, champion: Version) -> list[UUID]:
    assert champion.snapshot is not None
    return sampling.held_out_sample(db, step.snapshot, step.input_spec, champion.snapshot.revision)


def _named_trial(step: Step, version: Version, trial: VersionTrial) -> tuple[str, StoredTrial]:
    """A trial as it is stored, under its version's number."""
    spec = step.input_spec
    if trial.retrain_on is None:
        return str(version.number), StoredTrial(trial.test, spec, {}, version.id)
    train_spec = spec.but(parser=version.parser)
    stand_in = StoredTrial(
        trial.test, spec, {}, None, version.settings, trial.retrain_on, train_spec
    )
    return str(version.number), stand_in


def _rechecked(
    db: Connection,
    step: Step,
    challenger: Version,
    champion: Version,
    outcomes: Mapping[int, Sequence[Outcome]],
) -> dict[int, list[Outcome]]:
    """Every version's outcomes, with the statuses that the challenger's check gives the drafts.

    If each version checked its own drafts, a lenient one would have an advantage.
    """
    generator = models.load(db, challenger)
    loaded = items.load_series(db, _held_out(db, step, champion), step.input_spec)
    by_id = {series.id: conform(series, generator.columns) for series in loaded}
    return {
        number: [generator.judged(by_id[outcome["id"]], outcome) for outcome in results]
        for number, results in outcomes.items()
    }


COMPARE = Stage(ComparePayload, "train", plan, compare)
PROMOTE = Stage(PromotePayload, "apply", plan, promote)
