"""Corpora and datasets by name, and their members at a revision."""

import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple
from uuid import UUID

from sqlalchemy import ColumnElement, Connection, Row, Select, func, or_, select, update
from sqlalchemy.dialects.postgresql import insert

from ...schema.tables import collections, items, members, settings
from ..errors import InputError
from ..languages.codes import language_code
from ..parsing.parse import ParserSpec
from ..readers.items import Column

LONGEST_NAME = 100


class Snapshot(NamedTuple):
    """A collection's members at one moment. They never change, whatever is added later."""

    collection_id: int
    revision: int

    def holds(self) -> ColumnElement[bool]:
        return (
            (members.c.collection_id == self.collection_id)
            & (members.c.added <= self.revision)
            & (members.c.removed.is_(None) | (members.c.removed > self.revision))
        )

    def select(self, *columns: Any) -> Select[*tuple[Any, ...]]:
        """Any columns of `members` and `items`."""
        return select(*columns).select_from(members.join(items)).where(self.holds())


@dataclass(frozen=True)
class Collection:
    id: int
    name: str
    kind: str
    language: str
    revision: int
    parser: ParserSpec | None
    """It has no checksum until a job has resolved it."""
    columns: tuple[Column, ...]
    reading: Mapping[str, Any]

    @property
    def snapshot(self) -> Snapshot:
        return Snapshot(self.id, self.revision)


def check_name(name: str) -> None:
    if len(name) > LONGEST_NAME or not re.fullmatch(r"\w[\w.-]*", name):
        raise InputError(
            f"{name!r} cannot be a name. Use up to {LONGEST_NAME} letters, digits and . - _"
        )


def find(db: Connection, name: str, kind: str | None = None) -> Collection:
    found = lookup(db, name, kind)
    if found is None:
        hint = f"potka {kind} list" if kind else "potka corpus list, potka dataset list"
        raise InputError(f"There is no {kind or 'corpus or dataset'} {name!r}. See: {hint}")
    return found


def lookup(db: Connection, name: str, kind: str | None = None) -> Collection | None:
    row = db.execute(select(collections).where(collections.c.name == name)).first()
    if row and kind and row.kind != kind:
        raise InputError(f"{name!r} is a {row.kind}, and this needs a {kind}.")
    return _collection(row) if row else None


def get(db: Connection, collection_id: int) -> Collection:
    return _collection(db.execute(select(collections).filter_by(id=collection_id)).one())


def lock(db: Connection, name: str, kind: str, **if_new: Any) -> Collection:
    """Hold a collection for a change of members, making it if there is none."""
    check_name(name)
    if lookup(db, name, kind) is None:
        new = insert(collections).values(name=name, kind=kind, **if_new)
        db.execute(new.on_conflict_do_nothing())
    # Not a lock on the row, which jobs update and which a long import would keep from them.
    turn = select(func.pg_advisory_xact_lock(collections.c.id)).filter_by(name=name)
    db.execute(turn.with_for_update(read=True, key_share=True))
    return find(db, name, kind)


def add_like(db: Connection, name: str, model: Collection) -> None:
    """If there is none of that name, an empty one that reads its files as `model` does."""
    # What is to be scored or written has no ratings yet, and a series no text.
    unknown = ["rating_column", *["text_column"] * (model.kind == "dataset")]
    alike = {
        "language": model.language,
        "parser": model.parser.plain() if model.parser else None,
        "columns": [asdict(column) for column in model.columns] or None,
        "reading": {key: value for key, value in model.reading.items() if key not in unknown},
    }
    lock(db, name, model.kind, **alike)


def change(db: Connection, collection_id: int, **values: Any) -> None:
    differs = [collections.c[name].is_distinct_from(value) for name, value in values.items()]
    this = update(collections).filter_by(id=collection_id)
    db.execute(this.where(or_(*differs)).values(values))


def member(db: Connection, collection: Collection, name: str) -> UUID:
    found = select(members.c.item_id).where(collection.snapshot.holds(), members.c.name == name)
    if (item_id := db.scalar(found)) is None:
        raise InputError(f"{collection.name} has nothing with the id {name!r}.")
    return UUID(str(item_id))


def count(db: Connection, snapshot: Snapshot) -> int:
    return db.execute(select(func.count()).where(snapshot.holds())).scalar_one()


def outdated_grid_settings(db: Connection, id: int, parser_id: UUID) -> Mapping[str, Any] | None:
    """The settings of the grids that a corpus shows, if they come from another parser."""
    shown = settings.join(collections, collections.c.grid_settings_id == settings.c.id)
    is_outdated = (collections.c.id == id) & (collections.c.parser_id != parser_id)
    row = db.execute(select(settings.c.value).select_from(shown).where(is_outdated)).first()
    return dict(row.value) if row else None


def _collection(row: Row[*tuple[Any, ...]]) -> Collection:
    # Potka 0.1 stored a code as it was given.
    language = language_code(row.language)
    return Collection(
        row.id,
        row.name,
        row.kind,
        language,
        row.revision,
        ParserSpec(**row.parser).but(language=language) if row.parser else None,
        tuple(Column(**column) for column in row.columns or ()),
        row.reading,
    )
