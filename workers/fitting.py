"""The parts that `train` and `induce` share: sample the items, fit a model, and store it."""

from typing import Any
from uuid import UUID

from sqlalchemy import Connection

from ..services.generation.settings import is_unfit
from ..services.jobs import lifecycle
from ..services.jobs.payloads import FitPayload
from ..services.jobs.steps import Step, Task
from ..services.models import modelfile
from ..services.models.kinds import GENERATOR, KINDS
from ..services.models.modelfile import Card
from ..services.store import collections, items, models, sampling
from ..services.store.sampling import ItemSample
from .stage import SINGLE_TASK, Store, Work
lazy from ..services.generation.holdout import estimate_quality


def plan[P: FitPayload](db: Connection, step: Step[P]) -> Work:
    """One task, unless the model has a version with the same items and settings."""
    recipe = models.recipe(_card(db, step, _sample(db, step)))
    if version := models.with_recipe(db, step.payload.model, recipe):
        models.link_to_collection(db, version, step.snapshot)
        lifecycle.record(db, step.job_id, version=version.id, trained=False, replaced=None)
        return None
    return SINGLE_TASK


def run[P: FitPayload](
    db: Connection, task: Task[P], clustering_id: UUID | None = None, **fit_arguments: Any
) -> Store:
    """Fit the model, passing `fit_arguments` on to its `fit`."""
    step = task.step
    sample = _sample(db, step)
    card = _card(db, step, sample)
    kind = KINDS[card.kind]
    settings = kind.settings.model_validate(step.settings)
    training: list[Any] = items.load(db, sample.ids, step.input_spec)
    model: Any = kind.model.fit(training, settings, **fit_arguments)
    content = modelfile.write(card, model)
    ok_share, validation_notes = None, list[str]()
    # A challenger is measured later, when it is compared with the champion.
    if kind is GENERATOR and not step.payload.challenger:
        ok_share, validation_notes = estimate_quality(model, training)

    def store(db: Connection) -> None:
        version = models.save(
            db,
            step.payload.model,
            card,
            model,
            content,
            [*sample.notes("Learned from"), *model.notes, *validation_notes],
            **step.snapshot._asdict(),
            clustering_id=clustering_id,
            job_id=step.job_id,
            ok_share=ok_share,
        )
        lifecycle.record(db, step.job_id, version=version.id, trained=True, replaced=None)

    return store


def close[P: FitPayload](db: Connection, step: Step[P]) -> None:
    """Make a version that was trained by hand the champion, unless too few of its drafts are ok."""
    if step.payload.challenger:
        return
    version = models.get(db, lifecycle.result(db, step.job_id)["version"])
    champion = models.champion_named(db, version.model)
    if champion and champion.id != version.id and is_unfit(version.settings, version.ok_share):
        lifecycle.record(db, step.job_id, kept=champion.id)
        return
    replaced = models.promote(db, version)
    models.mark_tried(db, version.model_id, step.snapshot)
    lifecycle.record(db, step.job_id, replaced=replaced.id if replaced else None)


def _sample[P: FitPayload](db: Connection, step: Step[P]) -> ItemSample:
    return sampling.training_sample(
        db, step.snapshot, step.input_spec, step.settings, skip_held_out=step.payload.challenger
    )


def _card(db: Connection, step: Step, sample: ItemSample) -> Card:
    collection = collections.get(db, step.snapshot.collection_id)
    return Card(
        kind=KINDS[collection.kind].name,
        language=collection.language,
        settings=dict(step.settings),
        parser=step.input_spec.parser,
        columns=step.input_spec.columns,
        items=sample.ids,
    )
