"""The stages `evaluate`, which runs trials, and `summarise`, which computes their figures."""

from uuid import UUID

from sqlalchemy import Connection

from ..services.errors import InputError
from ..services.generation.settings import Decoding
from ..services.jobs import lifecycle
from ..services.jobs.payloads import EvaluatePayload, SummarisePayload
from ..services.jobs.steps import Step, Task
from ..services.models.base import Outcome
from ..services.models.kinds import KINDS, RANKER, ModelKind
from ..services.readers.series.conform import conform
from ..services.store import clusters, collections, evaluations, items, models
from ..services.store.evaluations import StoredTrial
from .stage import SINGLE_TASK, Stage, Store, Work
lazy from ..services.evaluation.intervals import estimate


def plan(db: Connection, step: Step[EvaluatePayload]) -> Work:
    return evaluations.trials_to_run(_evaluation(db, step))


def run(db: Connection, task: Task[EvaluatePayload]) -> Store:
    (trial_id,) = task.items
    outcomes = _measure(db, _kind(db, task.step), evaluations.load_trial(db, trial_id))
    return lambda db: evaluations.save_outcomes(db, trial_id, outcomes)


def plan_summary(db: Connection, step: Step[SummarisePayload]) -> Work:
    return None if evaluations.has_figures(db, _evaluation(db, step)) else SINGLE_TASK


def summarise(db: Connection, task: Task[SummarisePayload]) -> Store:
    """Compute each system's metrics and intervals from the outcomes of its trials."""
    key, scoring = _evaluation(db, task.step), _kind(db, task.step).scoring
    # Each fold has its own clusters, so the figures by cluster use those of the whole dataset.
    clustering = lifecycle.result(db, task.step.job_id).get("clustering")
    cluster_of = clusters.by_name(db, clustering, task.step.snapshot) if clustering else {}
    rows = []
    for system, trial_ids in evaluations.systems(db, key).items():
        outcomes = evaluations.load_outcomes(db, trial_ids)
        if cluster_of:
            outcomes = [outcome | {"cluster": cluster_of[outcome["id"]]} for outcome in outcomes]
        rows += [(system, *estimate(stats)) for stats in scoring.metric_stats(outcomes)]
    if not rows:
        raise InputError("Nothing here could be measured.")
    return lambda db: evaluations.save_figures(db, key, rows)


def _measure(db: Connection, kind: ModelKind, trial: StoredTrial) -> list[Outcome]:
    """The outcome on each test item, of a stored version or of a model that is fitted here."""
    if trial.version_id:
        model = models.load(db, models.get(db, trial.version_id))
    else:
        settings = kind.settings.model_validate(trial.settings)
        model = kind.model.fit(items.load(db, trial.train, trial.train_spec), settings)
    if kind is RANKER:
        return list(model.measure(items.load_texts(db, trial.test, trial.test_spec)))
    test = [
        conform(series, model.columns)
        for series in items.load_series(db, trial.test, trial.test_spec)
    ]
    return list(model.measure(test, Decoding.model_validate(trial.decoding)))


def _evaluation(db: Connection, step: Step) -> UUID:
    return lifecycle.result(db, step.job_id)["evaluation"]


def _kind(db: Connection, step: Step) -> ModelKind:
    return KINDS[collections.get(db, step.snapshot.collection_id).kind]


STAGE = Stage(EvaluatePayload, "train", plan, run)
SUMMARISE = Stage(SummarisePayload, "apply", plan_summary, summarise)
