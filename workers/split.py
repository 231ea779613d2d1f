"""split: turn what an evaluation asks for into a list of trials."""

from collections.abc import Iterator, Sequence
from typing import Any
from uuid import UUID

from sqlalchemy import Connection, func

from .. import __version__
from ..services.evaluation.trials import Member, Trial, folds
from ..services.jobs import lifecycle
from ..services.jobs.work import Step, Task
from ..services.models.base import Settings
from ..services.models.kinds import KINDS
from ..services.store import collections, evaluations, items, models
from ..services.store.collections import Snapshot
from ..services.store.database import digest
from ..services.store.evaluations import StoredTrial
from ..services.store.items import Form
from .stage import WHOLE, Stage, Store, Work
lazy from ..services.evaluation.experiments import EXPERIMENTS
lazy from ..services.evaluation.near_copies import near_copies

Planned = Iterator[tuple[str, StoredTrial]]

ITEMS_PER_TRIAL = 100


def plan(db: Connection, step: Step) -> Work:
    # The count tells a run in which some documents could not be parsed from its retry.
    usable = db.scalar(step.snapshot.select(func.count()).where(step.form.instructive()))
    asked = (step.snapshot, step.form.identity(), step.settings, step.options, step.version_id)
    key = digest(asked, usable, __version__)
    lifecycle.record(db, step.job_id, evaluation=str(key))
    return None if evaluations.exists(db, key) else WHOLE


def run(db: Connection, task: Task) -> Store:
    step = task.step
    key = UUID(lifecycle.result(db, step.job_id)["evaluation"])
    notes: list[str] = []
    planned = list((_of_version if step.version_id else _of_settings)(db, step, notes))
    about = {"title": step.options["title"], "version_id": step.version_id, "job_id": step.job_id}
    return lambda db: evaluations.save(
        db, key, step.snapshot.collection_id, planned, notes=notes, **about
    )


def measuring(
    system: str, version_id: int | None, test: Sequence[UUID], form: Form, decoding: dict[str, Any]
) -> Planned:
    """Trials of a stored version, small enough to share out among the workers."""
    for start in range(0, len(test), ITEMS_PER_TRIAL):
        yield system, StoredTrial(test[start : start + ITEMS_PER_TRIAL], form, decoding, version_id)


def without_near_copies(
    db: Connection, ids: list[UUID], training: list[UUID], mutual: bool = False
) -> list[UUID]:
    if not (ids and (known := items.load_contents(db, items.present(db, training)))):
        return ids
    flags = near_copies(items.load_contents(db, ids), known, mutual)
    return [id for id, flag in zip(ids, flags, strict=True) if not flag]


def _of_version(db: Connection, step: Step, notes: list[str]) -> Planned:
    version = models.get(db, step.version_id)
    trained, system = models.training_items(db, version), str(version)
    sample = items.sample(db, step.snapshot, step.form.instructive(), whole_groups=True)
    seen = set(trained)
    test = [id for id in sample.ids if id not in seen]
    if step.form.parser:
        test = without_near_copies(db, test, trained, mutual=True)
    notes += sample.notes("Measured on")
    if not test:
        test, system = sample.ids, f"{version} on its own training items"
        notes.append(
            f"{version} learned from all of these, so the figures flatter it. Use --folds."
        )
    elif len(test) < len(sample.ids):
        known = len(sample.ids) - len(test)
        notes.append(f"Left out {known:,} items that {version} learned from, or their near-copies.")
    yield from measuring(system, version.id, test, step.form, step.options["decoding"])
    if step.options["baselines"] and version.snapshot:
        source = collections.get(db, version.snapshot.collection_id)
        form = Form(parser=version.parser, columns=source.columns)
        asked = version.kind.settings.model_validate(version.settings)
        for name, baseline in version.kind.baselines(asked).items():
            yield name, StoredTrial(test, step.form, {}, None, baseline.plain(), trained, form)


def _of_settings(db: Connection, step: Step, notes: list[str]) -> Planned:
    def members(snapshot: Snapshot) -> list[Member]:
        sample = items.sample(db, snapshot, step.form.instructive(), whole_groups=True)
        notes.extend(sample.notes("Measured on"))
        outline = items.outline(db, sample.ids, step.form)
        groups = len({member.unit for member in outline})
        if step.form.parser and groups < step.options.get("folds", 0):
            notes.append("There are fewer groups than folds, so each group is dealt into all.")
            return items.outline(db, sample.ids, step.form, by_group=False)
        return outline

    kind = KINDS[collections.get(db, step.snapshot.collection_id).kind]
    asked: Any = kind.settings.model_validate(step.settings)
    trials: list[Trial]
    if name := step.options.get("experiment"):
        corpora = {corpus: members(Snapshot(*at)) for corpus, at in step.options["corpora"]}
        trials = EXPERIMENTS[name](corpora, asked)
        if name == "ablation" and step.form.spec.name == "lexical":
            notes.append(
                "The lexical parser finds no roles, so switching them off changes nothing."
            )
    else:
        systems: dict[str, Settings] = {step.options["system"]: asked}
        if step.options["baselines"]:
            systems = {**systems, **kind.baselines(asked), **systems}
        trials = folds(members(step.snapshot), systems, step.options["folds"], asked.seed)
    for trial in trials:
        train, test = ([UUID(int=key) for key in keys] for keys in (trial.train, trial.test))
        own = step.options.get("decoding", {}) if trial.settings == asked else {}
        stored = StoredTrial(test, step.form, own, None, trial.settings.plain(), train, step.form)
        yield trial.system, stored


STAGE = Stage("apply", plan, run)
