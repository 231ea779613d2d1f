"""evaluate: run trials, an outcome per test item. summarise: sum the outcomes into figures."""

from uuid import UUID

from sqlalchemy import Connection

from ..services.errors import InputError
from ..services.generation.settings import Decoding
from ..services.jobs import lifecycle
from ..services.jobs.work import Step, Task
from ..services.models.base import Outcome
from ..services.models.kinds import KINDS, RANKER, Kind
from ..services.readers.series.conform import conform
from ..services.store import clusters, collections, evaluations, items, models
from ..services.store.evaluations import StoredTrial
from .stage import WHOLE, Stage, Store, Work
lazy from ..services.evaluation.intervals import figure


def evaluation_of(db: Connection, step: Step) -> UUID:
    return UUID(lifecycle.result(db, step.job_id)["evaluation"])


def plan(db: Connection, step: Step) -> Work:
    return evaluations.trials_to_run(evaluation_of(db, step))


def run(db: Connection, task: Task) -> Store:
    (trial_id,) = task.items
    outcomes = _measure(db, _kind(db, task.step), evaluations.load_trial(db, trial_id))
    return lambda db: evaluations.save_outcomes(db, trial_id, outcomes)


def plan_summary(db: Connection, step: Step) -> Work:
    return None if evaluations.is_summed(db, evaluation_of(db, step)) else WHOLE


def summarise(db: Connection, task: Task) -> Store:
    key, scoring = evaluation_of(db, task.step), _kind(db, task.step).scoring
    # Each fold numbers its own clusters, so rows by cluster use those of the whole dataset.
    clustering = lifecycle.result(db, task.step.job_id).get("clustering")
    cluster_of = clusters.by_name(db, UUID(clustering), task.step.snapshot) if clustering else {}
    rows = []
    for system, trial_ids in evaluations.systems(db, key).items():
        outcomes = evaluations.load_outcomes(db, trial_ids)
        if cluster_of:
            outcomes = [outcome | {"cluster": cluster_of[outcome["id"]]} for outcome in outcomes]
        rows += [(system, *figure(tally)) for tally in scoring.tallies(outcomes)]
    if not rows:
        raise InputError("Nothing here could be measured.")
    return lambda db: evaluations.save_figures(db, key, rows)


def _measure(db: Connection, kind: Kind, trial: StoredTrial) -> list[Outcome]:
    if trial.version_id:
        model = models.load(db, models.get(db, trial.version_id))
    else:
        asked = kind.settings.model_validate(trial.settings)
        model = kind.model.fit(items.load(db, trial.train, trial.train_form), asked)
    if kind is RANKER:
        return list(model.measure(items.load_texts(db, trial.test, trial.test_form)))
    test = [conform(s, model.columns) for s in items.load_series(db, trial.test, trial.test_form)]
    return list(model.measure(test, Decoding.model_validate(trial.decoding)))


def _kind(db: Connection, step: Step) -> Kind:
    return KINDS[collections.get(db, step.snapshot.collection_id).kind]


STAGE = Stage("train", plan, run)
SUMMARISE = Stage("apply", plan_summary, summarise)
