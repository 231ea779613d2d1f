"""Models, their versions, and which version is the champion."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any
from uuid import UUID

from sqlalchemy import ColumnElement, Connection, func, literal, select, update
from sqlalchemy.dialects.postgresql import JSONB, insert

from ...schema.tables import contradictions, models, rules, versions, weights
from ..errors import InputError
from ..models import modelfile
from ..models.kinds import KINDS, RANKER, ModelKind
from ..models.modelfile import Card
from ..parsing.parse import ParserSpec
from ..readers.items import Column
from .collections import Snapshot, check_name
from .database import digest, insert_new

_CACHE: dict[tuple[UUID, int], Any] = {}
_CACHE_SIZE = 3


@dataclass(frozen=True)
class Version:
    """One version of a model, without its file."""

    id: int
    model_id: int
    model: str
    number: int
    kind: ModelKind
    recipe: UUID
    """A hash of its training items, parser, settings and release of Potka."""
    language: str
    settings: Mapping[str, Any]
    parser: ParserSpec | None
    columns: tuple[Column, ...]
    snapshot: Snapshot | None
    """The collection that it was trained on, or None if it was imported."""
    notes: Sequence[str]
    ok_share: float | None
    """The share of a generator's held-out drafts that were ok, if that was measured."""

    @property
    def setup(self) -> tuple[object, ...]:
        """The training collection, the settings and the parser's name."""
        collection_id = self.snapshot.collection_id if self.snapshot else None
        return collection_id, self.settings, self.parser.name if self.parser else None

    def __str__(self) -> str:
        return f"{self.model}@{self.number}"


def find(db: Connection, reference: str, kind: ModelKind | None = None) -> Version:
    """The version that a reference means: NAME@3, or a bare name for the champion."""
    match = re.fullmatch(r"(.*)@(\d{1,9})", reference)
    name = match[1] if match else reference
    which = versions.c.number == int(match[2]) if match else versions.c.champion
    version = _first_version(db, models.c.name == name, which)
    if version is None:
        raise InputError(f"There is no model {reference!r}. See: potka model list")
    if kind and version.kind is not kind:
        raise InputError(f"{name} is a {version.kind.name}, and this needs a {kind.name}.")
    return version


def get(db: Connection, version_id: int | None) -> Version:
    """The version with this id. Raises InputError if it has been removed."""
    if version := _first_version(db, versions.c.id == version_id):
        return version
    raise InputError("The model has been removed.")


def champion(db: Connection, model_id: int) -> Version:
    return get(db, db.scalar(select(versions.c.id).filter_by(model_id=model_id, champion=True)))


def champion_named(db: Connection, name: str) -> Version | None:
    """The champion of the model with this name, or None if there is no such model."""
    return _first_version(db, models.c.name == name, versions.c.champion)


def tried(db: Connection, model_id: int, collection_id: int) -> int:
    """The last revision of a collection on which a version was trained by hand or compared."""
    query = select(models.c.tried[str(collection_id)]).filter_by(id=model_id)
    return int(db.scalar(query) or 0)


def mark_tried(db: Connection, model_id: int, snapshot: Snapshot) -> None:
    """Record that the model has been tried on this snapshot."""
    revision = max(snapshot.revision, tried(db, model_id, snapshot.collection_id))
    mark = literal({snapshot.collection_id: revision}, JSONB)
    db.execute(update(models).filter_by(id=model_id).values(tried=models.c.tried + mark))


def link_to_collection(db: Connection, version: Version, snapshot: Snapshot) -> None:
    """Record that an imported version's training items are those of this snapshot."""
    imported = update(versions).filter_by(id=version.id, collection_id=None)
    db.execute(imported.values(snapshot._asdict()))


def numbered(db: Connection, model_id: int, number: int | None) -> Version | None:
    return _first_version(db, versions.c.model_id == model_id, versions.c.number == number)


def with_recipe(db: Connection, name: str, recipe: UUID) -> Version | None:
    """The model's version with this `recipe`, if it has one."""
    return _first_version(db, models.c.name == name, versions.c.recipe == recipe)


def _first_version(db: Connection, *where: ColumnElement[bool]) -> Version | None:
    small_columns = (column for column in versions.c if column.name not in ("file", "items"))
    query = select(*small_columns, models.c.name, models.c.kind).select_from(versions.join(models))
    row = db.execute(query.where(*where)).first()
    if row is None:
        return None
    return Version(
        row.id,
        row.model_id,
        row.name,
        row.number,
        KINDS[row.kind],
        row.recipe,
        row.language,
        row.settings,
        ParserSpec(**row.parser) if row.parser else None,
        tuple(Column(**column) for column in row.columns or ()),
        Snapshot(row.collection_id, row.revision) if row.collection_id else None,
        row.notes,
        row.ok_share,
    )


def file(db: Connection, version: Version) -> bytes:
    """A version's export file."""
    return bytes(db.execute(select(versions.c.file).filter_by(id=version.id)).scalar_one())


def load(db: Connection, version: Version) -> Any:
    """A version's fitted model. The last few are cached, since versions never change."""
    key = (version.recipe, version.id)
    if key not in _CACHE:
        if len(_CACHE) >= _CACHE_SIZE:
            del _CACHE[next(iter(_CACHE))]
        _CACHE[key] = modelfile.read(file(db, version))[1]
    return _CACHE[key]


def training_items(db: Connection, version: Version) -> list[UUID]:
    return list(db.execute(select(versions.c["items"]).filter_by(id=version.id)).scalar_one())


def recipe(card: Card) -> UUID:
    """A hash that is equal for two models with the same inputs and settings."""
    parser = card.parser.identity() if card.parser else None
    return digest(card.model_dump(mode="json", exclude={"parser"}), parser)


def check_free(db: Connection, name: str, kind: ModelKind) -> None:
    """Raise InputError if the name is invalid, or belongs to a model of the other kind."""
    check_name(name)
    taken = db.scalar(select(models.c.kind).filter_by(name=name))
    if taken not in (None, kind.name):
        raise InputError(f"{name} is a {taken}. Choose another name for a {kind.name}.")


def save(
    db: Connection,
    name: str,
    card: Card,
    model: Any,
    content: bytes,
    notes: Sequence[str] | None = None,
    **provenance: Any,
) -> Version:
    """Add a version, unless the model has one with this recipe. It is not yet the champion."""
    db.execute(insert(models).values(name=name, kind=card.kind).on_conflict_do_nothing())
    check_free(db, name, KINDS[card.kind])
    locked = select(models.c.id).filter_by(name=name).with_for_update(key_share=True)
    model_id = db.execute(locked).scalar_one()
    if version := with_recipe(db, name, recipe(card)):
        return version
    increment = update(models).filter_by(id=model_id).values(last_number=models.c.last_number + 1)
    from_card = card.model_dump(mode="json", include={"language", "settings", "parser", "potka"})
    new = insert(versions).values(
        model_id=model_id,
        number=db.scalar(increment.returning(models.c.last_number)),
        recipe=recipe(card),
        file=content,
        items=card.items,
        notes=model.notes if notes is None else notes,
        columns=[asdict(column) for column in getattr(model, "columns", ())] or None,
        **from_card,
        **provenance,
    )
    version = get(db, db.scalar(new.returning(versions.c.id)))
    for table, rows in _queryable_rows(version.kind, model).items():
        insert_new(db, table, ((version.id, n, *row) for n, row in enumerate(rows, 1)))
    return version


def turn(db: Connection, model_id: int, lock: bool = False) -> int:
    """A count of the model's champion changes. With `lock`, no other change can begin."""
    query = select(models.c.turn).filter_by(id=model_id)
    return int(db.execute(query.with_for_update(key_share=True) if lock else query).scalar_one())


def promote(db: Connection, version: Version) -> Version | None:
    """Make a version the champion, and return the one that it replaces, if any."""
    turn(db, version.model_id, lock=True)
    # It may have been removed while this waited for the lock.
    get(db, version.id)
    old = _first_version(db, versions.c.model_id == version.model_id, versions.c.champion)
    if old and old.id == version.id:
        return None
    _set_champion(db, version, replaced_number=old.number if old else None)
    return old


def rollback(db: Connection, name: str) -> tuple[Version, Version]:
    """Restore the previous champion. Returns the demoted version and the restored one."""
    model_id = find(db, name).model_id
    turn(db, model_id, lock=True)
    demoted = champion(db, model_id)
    before = db.scalar(select(versions.c.replaced_number).filter_by(id=demoted.id))
    restored = numbered(db, model_id, before)
    if restored is None:
        raise InputError(f"{demoted} replaced no version that is still here. See: potka model list")
    _set_champion(db, restored)
    # Later challengers need not match a version that a person has rolled back.
    forget = func.nullif(models.c.best_number, demoted.number)
    db.execute(update(models).filter_by(id=model_id).values(best_number=forget))
    return demoted, restored


def best(db: Connection, model_id: int) -> Version | None:
    """The former or present champion that measured best, if one has been recorded."""
    return numbered(db, model_id, db.scalar(select(models.c.best_number).filter_by(id=model_id)))


def mark_best(db: Connection, model_id: int, number: int) -> None:
    """Record the number of the version that later challengers must also match."""
    db.execute(update(models).filter_by(id=model_id).values(best_number=number))


def _set_champion(db: Connection, version: Version, **values: Any) -> None:
    statement = update(versions).filter_by(model_id=version.model_id)
    db.execute(statement.filter_by(champion=True).values(champion=False))
    db.execute(statement.filter_by(id=version.id).values(champion=True, **values))
    db.execute(update(models).filter_by(id=version.model_id).values(turn=models.c.turn + 1))


def _queryable_rows(kind: ModelKind, model: Any) -> dict[Any, Sequence[Sequence[Any]]]:
    """The parts of a fitted model that users can query, by table."""
    if kind is RANKER:
        return {weights: model.weights()}
    return {rules: model.rules(), contradictions: model.contradictions}
