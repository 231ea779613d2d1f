"""The stage `split`: turn a request for an evaluation into a list of trials."""

from collections.abc import Iterator
from uuid import UUID

from sqlalchemy import Connection, func

from .. import __version__
from ..services.evaluation import holdout
from ..services.evaluation.trials import Member, Trial, folds
from ..services.jobs import lifecycle
from ..services.jobs.payloads import (
    ExperimentSplit,
    FoldsSplit,
    SplitPayload,
    VersionSplit,
    to_json,
)
from ..services.jobs.steps import Step, Task
from ..services.models.kinds import KINDS
from ..services.store import collections, evaluations, items, models, sampling
from ..services.store.collections import Snapshot
from ..services.store.database import digest
from ..services.store.evaluations import StoredTrial
from ..services.store.items import InputSpec
from .stage import SINGLE_TASK, Stage, Store, Work
lazy from ..services.coherence.settings import RankerSettings
lazy from ..services.evaluation.experiments import EXPERIMENTS

NamedTrials = Iterator[tuple[str, StoredTrial]]
"""Trials, each with the name of the system that it measures."""


def plan(db: Connection, step: Step[SplitPayload]) -> Work:
    """One task, unless the same evaluation is stored already."""
    # The count is in the key because a retry may have parsed documents that failed before.
    usable = db.scalar(step.snapshot.select(func.count()).where(step.input_spec.is_trainable()))
    inputs = step.snapshot, step.input_spec.identity(), step.settings
    key = digest((*inputs, to_json(step.payload), step.version_id), usable, __version__)
    lifecycle.record(db, step.job_id, evaluation=key)
    return None if evaluations.exists(db, key) else SINGLE_TASK


def run(db: Connection, task: Task[SplitPayload]) -> Store:
    step, request = task.step, task.step.payload
    key = lifecycle.result(db, step.job_id)["evaluation"]
    notes: list[str] = []
    match request:
        case VersionSplit():
            trials = list(_version_trials(db, step, request, notes))
        case FoldsSplit():
            trials = list(_fold_trials(db, step, request, notes))
        case ExperimentSplit():
            trials = list(_experiment_trials(db, step, request, notes))
    collection_id = step.snapshot.collection_id
    return lambda db: evaluations.save(
        db, key, collection_id, trials, request.title, step.job_id, step.version_id, notes
    )


def _version_trials(
    db: Connection, step: Step, request: VersionSplit, notes: list[str]
) -> NamedTrials:
    version, spec = models.get(db, step.version_id), step.input_spec
    training = models.training_items(db, version)
    sample = _sample(db, step.snapshot, spec, notes)
    # Only documents are searched for near-duplicates.
    contents = items.load_contents(db, [*sample, *training]) if spec.parser else {}
    test, system, caveats = holdout.hold_out(str(version), sample, training, contents)
    notes += caveats
    for batch in holdout.trial_batches(test):
        yield system, StoredTrial(batch, spec, request.decoding.plain(), version.id)
    if request.baselines and version.snapshot:
        source = collections.get(db, version.snapshot.collection_id)
        train_spec = InputSpec(parser=version.parser, columns=source.columns)
        settings = version.kind.settings.model_validate(version.settings)
        for name, baseline in version.kind.baselines(settings).items():
            yield name, StoredTrial(test, spec, {}, None, baseline.plain(), training, train_spec)


def _fold_trials(db: Connection, step: Step, request: FoldsSplit, notes: list[str]) -> NamedTrials:
    kind = KINDS[collections.get(db, step.snapshot.collection_id).kind]
    settings = kind.settings.model_validate(step.settings)
    systems = {request.system: settings}
    if request.baselines:
        systems |= kind.baselines(settings)
        systems[request.system] = settings
    sample = _sample(db, step.snapshot, step.input_spec, notes)
    members = items.split_members(db, sample, step.input_spec)
    if step.input_spec.parser and len({member.unit for member in members}) < request.folds:
        notes.append("There are fewer groups than folds, so each group is dealt into all.")
        members = items.split_members(db, sample, step.input_spec, by_group=False)
    for trial in folds(members, systems, request.folds, settings.plain()["seed"]):
        # The baselines keep their own decoding.
        decoding = request.decoding.plain() if trial.settings == settings else {}
        yield trial.system, _stored(trial, step.input_spec, decoding)


def _experiment_trials(
    db: Connection, step: Step, request: ExperimentSplit, notes: list[str]
) -> NamedTrials:
    spec = step.input_spec
    corpora: dict[str, list[Member]] = {
        name: items.split_members(db, _sample(db, snapshot, spec, notes), spec)
        for name, snapshot in request.corpora
    }
    if request.experiment == "ablation" and spec.parser_spec.name == "lexical":
        notes.append("The lexical parser finds no roles, so switching them off changes nothing.")
    settings = RankerSettings.model_validate(step.settings)
    for trial in EXPERIMENTS[request.experiment](corpora, settings):
        yield trial.system, _stored(trial, spec, {})


def _sample(db: Connection, snapshot: Snapshot, spec: InputSpec, notes: list[str]) -> list[UUID]:
    sample = sampling.sample(db, snapshot, spec.is_trainable(), whole_groups=True)
    notes += sample.notes("Measured on")
    return sample.ids


def _stored(trial: Trial, spec: InputSpec, decoding: dict[str, object]) -> StoredTrial:
    train, test = ([UUID(int=key) for key in keys] for keys in (trial.train, trial.test))
    return StoredTrial(test, spec, decoding, None, trial.settings.plain(), train, spec)


STAGE = Stage(SplitPayload, "apply", plan, run)
