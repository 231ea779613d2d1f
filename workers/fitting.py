"""What train and induce share: choose the items, fit a model, and store it as a new version."""

from typing import Any

from sqlalchemy import Connection

from ..services.generation.settings import FEWEST, is_unfit
from ..services.jobs import lifecycle
from ..services.jobs.work import Step, Task
from ..services.models import modelfile
from ..services.models.kinds import GENERATOR, KINDS
from ..services.models.modelfile import Card
from ..services.store import collections, items, models
from ..services.store.items import Sample
from .stage import WHOLE, Store, Work
lazy from ..services.generation.trial import trial


def training_sample(db: Connection, step: Step) -> Sample:
    where = [step.form.instructive()]
    if (
        step.settings.get("rules")
        and items.count_usable(db, step.snapshot, step.form, FEWEST) < FEWEST
    ):
        where = []  # House rules need no texts.
    if step.options.get("challenger"):
        where.append(~items.HELD_OUT)
    by_group = bool(step.settings.get("from_ratings"))
    return items.sample(db, step.snapshot, *where, whole_groups=by_group)


def plan(db: Connection, step: Step) -> Work:
    recipe = models.recipe(_card(db, step, training_sample(db, step)))
    if version := models.with_recipe(db, step.options["model"], recipe):
        models.adopt(db, version, step.snapshot)
        lifecycle.record(db, step.job_id, version=version.id, trained=False, replaced=None)
        return None
    return WHOLE


def run(db: Connection, task: Task, clustering_id: Any = None, **given: Any) -> Store:
    step = task.step
    sample = training_sample(db, step)
    card = _card(db, step, sample)
    kind = KINDS[card.kind]
    asked = kind.settings.model_validate(step.settings)
    loaded: list[Any] = items.load(db, sample.ids, step.form)
    model: Any = kind.model.fit(loaded, asked, **given)
    content = modelfile.write(card, model)
    ok_share, measured = None, list[str]()
    # A challenger is measured in its contest.
    if kind is GENERATOR and not step.options.get("challenger"):
        ok_share, measured = trial(model, loaded)

    def store(db: Connection) -> None:
        origin = step.snapshot._asdict() | {"clustering_id": clustering_id, "job_id": step.job_id}
        origin["ok_share"] = ok_share
        notes = [*sample.notes("Learned from"), *model.notes, *measured]
        version = models.save(db, step.options["model"], card, model, content, notes, **origin)
        lifecycle.record(db, step.job_id, version=version.id, trained=True, replaced=None)

    return store


def close(db: Connection, step: Step) -> None:
    """A version trained by hand becomes the champion, unless it is unfit. A challenger must
    earn it."""
    if not step.options.get("challenger"):
        version = models.get(db, lifecycle.result(db, step.job_id)["version"])
        champion = models.champion_named(db, version.model)
        if champion and champion.id != version.id and is_unfit(version.settings, version.ok_share):
            lifecycle.record(db, step.job_id, kept=champion.id)
            return
        old = models.promote(db, version)
        models.mark_tried(db, version.model_id, step.snapshot)
        lifecycle.record(db, step.job_id, replaced=old.id if old else None)


def _card(db: Connection, step: Step, sample: Sample) -> Card:
    collection = collections.get(db, step.snapshot.collection_id)
    return Card(
        kind=KINDS[collection.kind].name,
        language=collection.language,
        settings=dict(step.settings),
        parser=step.form.parser,
        columns=step.form.columns,
        items=sample.ids,
    )
