"""Trials and evaluations. A trial is keyed by what decides it, so none is ever run twice."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from sqlalchemy import Connection, Select, any_, func, select
from sqlalchemy.dialects.postgresql import array, insert

from ... import __version__
from ...schema.tables import evaluations, figures, outcomes, trials
from ..models.base import Outcome
from .database import digest, insert_new
from .items import InputSpec, lacks


@dataclass(frozen=True)
class StoredTrial:
    """Measures a stored version, or else a model that it fits."""

    test: Sequence[UUID]
    test_spec: InputSpec
    decoding: Mapping[str, Any]
    version_id: int | None
    settings: Mapping[str, Any] = field(default_factory=dict)
    train: Sequence[UUID] = ()
    train_spec: InputSpec = field(default_factory=InputSpec)

    def row(self, collection_id: int) -> dict[str, Any]:
        facts = {
            "collection_id": collection_id,
            "version_id": self.version_id,
            "decoding": self.decoding,
            "settings": self.settings,
            "train": list(self.train),
            "test": list(self.test),
        }
        key = digest(facts, self.train_spec.identity(), self.test_spec.identity(), __version__)
        forms = {"train_form": self.train_spec.plain(), "test_form": self.test_spec.plain()}
        return facts | forms | {"id": key}


def exists(db: Connection, key: UUID) -> bool:
    return db.scalar(select(evaluations.c.id).filter_by(id=key)) is not None


def save(
    db: Connection,
    key: UUID,
    collection_id: int,
    planned: Iterable[tuple[str, StoredTrial]],
    title: str,
    job_id: int,
    version_id: int | None = None,
    notes: Sequence[str] = (),
) -> None:
    """`planned` pairs each trial with the system that it counts towards."""
    rows = [(system, trial.row(collection_id)) for system, trial in planned if trial.test]
    for row in sorted((row for _, row in rows), key=lambda row: row["id"]):
        db.execute(insert(trials).on_conflict_do_nothing(), row)
    new = insert(evaluations).values(
        id=key,
        collection_id=collection_id,
        systems=[system for system, _ in rows],
        trials=[row["id"] for _, row in rows],
        title=title,
        job_id=job_id,
        version_id=version_id,
        notes=list(notes),
    )
    db.execute(new.on_conflict_do_nothing())


def trials_to_run(key: UUID) -> Select[Any]:
    """Each as an array of one id."""
    wanted = (evaluations.c.id == key) & (trials.c.id == any_(evaluations.c.trials))
    found = select(array([trials.c.id])).select_from(evaluations.join(trials, wanted))
    place = func.array_position(evaluations.c.trials, trials.c.id)
    return found.where(lacks(outcomes, trial_id=trials.c.id)).order_by(place)


def load_trial(db: Connection, key: UUID) -> StoredTrial:
    row = db.execute(select(trials).filter_by(id=key)).one()
    test_spec, train_spec = InputSpec(**row.test_form), InputSpec(**row.train_form)
    return StoredTrial(
        row.test, test_spec, row.decoding, row.version_id, row.settings, row.train, train_spec
    )


def save_outcomes(db: Connection, trial_id: UUID, made: Sequence[Outcome]) -> None:
    insert_new(db, outcomes, ((trial_id, n, outcome) for n, outcome in enumerate(made, 1)))


def systems(db: Connection, key: UUID) -> dict[str, list[UUID]]:
    """The trials of each system, in the order of the table's rows."""
    names, ids = db.execute(select(*evaluations.c["systems", "trials"]).filter_by(id=key)).one()
    found: dict[str, list[UUID]] = {}
    for name, trial_id in zip(names, ids, strict=True):
        found.setdefault(name, []).append(trial_id)
    return found


def load_outcomes(db: Connection, trial_ids: Sequence[UUID]) -> list[Outcome]:
    found = select(outcomes.c.outcome).order_by(outcomes.c.position)
    return [outcome for id in trial_ids for outcome in db.scalars(found.filter_by(trial_id=id))]


def has_figures(db: Connection, key: UUID) -> bool:
    return not db.scalar(select(lacks(figures, evaluation_id=key)))


def save_figures(db: Connection, key: UUID, made: Iterable[Sequence[Any]]) -> None:
    insert_new(db, figures, ((key, n, *figure) for n, figure in enumerate(made, 1)))
