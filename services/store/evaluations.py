"""Store trials and evaluations. A trial's key is a hash of its inputs, so none runs twice."""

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
    """Test items, with either a stored version or the settings and items to fit a model."""

    test: Sequence[UUID]
    test_spec: InputSpec
    decoding: Mapping[str, Any]
    version_id: int | None
    settings: Mapping[str, Any] = field(default_factory=dict)
    train: Sequence[UUID] = ()
    train_spec: InputSpec = field(default_factory=InputSpec)

    def row(self, collection_id: int) -> dict[str, Any]:
        """The values of a row of the table `trials`."""
        inputs = {
            "collection_id": collection_id,
            "version_id": self.version_id,
            "decoding": self.decoding,
            "settings": self.settings,
            "train": list(self.train),
            "test": list(self.test),
        }
        key = digest(inputs, self.train_spec.identity(), self.test_spec.identity(), __version__)
        specs = {"train_form": self.train_spec.plain(), "test_form": self.test_spec.plain()}
        return inputs | specs | {"id": key}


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
    """Store an evaluation. `planned` pairs each trial with the name of the system it measures."""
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
    """A query for an evaluation's trials that have no outcomes, each as an array of one id."""
    wanted = (evaluations.c.id == key) & (trials.c.id == any_(evaluations.c.trials))
    query = select(array([trials.c.id])).select_from(evaluations.join(trials, wanted))
    position = func.array_position(evaluations.c.trials, trials.c.id)
    return query.where(lacks(outcomes, trial_id=trials.c.id)).order_by(position)


def load_trial(db: Connection, key: UUID) -> StoredTrial:
    row = db.execute(select(trials).filter_by(id=key)).one()
    test_spec, train_spec = InputSpec(**row.test_form), InputSpec(**row.train_form)
    return StoredTrial(
        row.test, test_spec, row.decoding, row.version_id, row.settings, row.train, train_spec
    )


def save_outcomes(db: Connection, trial_id: UUID, results: Sequence[Outcome]) -> None:
    insert_new(db, outcomes, ((trial_id, n, outcome) for n, outcome in enumerate(results, 1)))


def systems(db: Connection, key: UUID) -> dict[str, list[UUID]]:
    """The ids of each system's trials, with the systems in the order that they are reported."""
    names, ids = db.execute(select(*evaluations.c["systems", "trials"]).filter_by(id=key)).one()
    by_system: dict[str, list[UUID]] = {}
    for name, trial_id in zip(names, ids, strict=True):
        by_system.setdefault(name, []).append(trial_id)
    return by_system


def load_outcomes(db: Connection, trial_ids: Sequence[UUID]) -> list[Outcome]:
    query = select(outcomes.c.outcome).order_by(outcomes.c.position)
    return [outcome for id in trial_ids for outcome in db.scalars(query.filter_by(trial_id=id))]


def has_figures(db: Connection, key: UUID) -> bool:
    return not db.scalar(select(lacks(figures, evaluation_id=key)))


def save_figures(db: Connection, key: UUID, rows: Iterable[Sequence[Any]]) -> None:
    insert_new(db, figures, ((key, n, *figure) for n, figure in enumerate(rows, 1)))
