"""Find, create and change corpora and datasets."""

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
    """A collection at one revision. Its members stay the same, whatever is added later."""

    collection_id: int
    revision: int

    def holds(self) -> ColumnElement[bool]:
        """A condition that selects the snapshot's rows of `members`."""
        return (
            (members.c.collection_id == self.collection_id)
            & (members.c.added <= self.revision)
            & (members.c.removed.is_(None) | (members.c.removed > self.revision))
        )

    def select(self, *columns: Any) -> Select[*tuple[Any, ...]]:
        """A query for any columns of `members` and `items`, with a row for each member."""
        return select(*columns).select_from(members.join(items)).where(self.holds())


@dataclass(frozen=True)
class Collection:
    """A corpus or a dataset."""

    id: int
    name: str
    kind: str
    language: str
    revision: int
    parser: ParserSpec | None
    """A corpus's parser. It has no checksum until a job has resolved it."""
    columns: tuple[Column, ...]
    reading: Mapping[str, Any]
    """The options with which files were last imported."""

    @property
    def snapshot(self) -> Snapshot:
        return Snapshot(self.id, self.revision)


def check_name(name: str) -> None:
    """Raise InputError unless this is a valid name for a collection or a model."""
    if len(name) > LONGEST_NAME or not re.fullmatch(r"\w[\w.-]*", name):
        raise InputError(
            f"{name!r} cannot be a name. Use up to {LONGEST_NAME} letters, digits and . - _"
        )


def find(db: Connection, name: str, kind: str | None = None) -> Collection:
    """The collection with this name. Raises InputError if there is none of that kind."""
    found = lookup(db, name, kind)
    if found is None:
        hint = f"potka {kind} list" if kind else "potka corpus list, potka dataset list"
        raise InputError(f"There is no {kind or 'corpus or dataset'} {name!r}. See: {hint}")
    return found


def lookup(db: Connection, name: str, kind: str | None = None) -> Collection | None:
    """Like `find`, but returns None if the name is unused."""
    row = db.execute(select(collections).where(collections.c.name == name)).first()
    if row and kind and row.kind != kind:
        raise InputError(f"{name!r} is a {row.kind}, and this needs a {kind}.")
    return _collection(row) if row else None


def get(db: Connection, collection_id: int) -> Collection:
    return _collection(db.execute(select(collections).filter_by(id=collection_id)).one())


def lock(db: Connection, name: str, kind: str, **if_new: Any) -> Collection:
    """Lock a collection's membership until the transaction ends.

    If there is no such collection, it is created with the values in `if_new`.
    """
    check_name(name)
    if lookup(db, name, kind) is None:
        new = insert(collections).values(name=name, kind=kind, **if_new)
        db.execute(new.on_conflict_do_nothing())
    # An advisory lock is used because jobs update the row, and a long import would block them.
    locking = select(func.pg_advisory_xact_lock(collections.c.id)).filter_by(name=name)
    db.execute(locking.with_for_update(read=True, key_share=True))
    return find(db, name, kind)


def add_like(db: Connection, name: str, template: Collection) -> None:
    """Create an empty collection that reads files as `template` does, unless one has the name."""
    # Items that are yet to be scored have no ratings, and series yet to be written no texts.
    dropped = ["rating_column", "text_column"] if template.kind == "dataset" else ["rating_column"]
    inherited = {
        "language": template.language,
        "parser": template.parser.plain() if template.parser else None,
        "columns": [asdict(column) for column in template.columns] or None,
        "reading": {key: value for key, value in template.reading.items() if key not in dropped},
    }
    lock(db, name, template.kind, **inherited)


def change(db: Connection, collection_id: int, **values: Any) -> None:
    """Update columns of a collection. A row that would not change is not locked."""
    differs = [collections.c[name].is_distinct_from(value) for name, value in values.items()]
    statement = update(collections).filter_by(id=collection_id)
    db.execute(statement.where(or_(*differs)).values(values))


def member(db: Connection, collection: Collection, name: str) -> UUID:
    """The item id of the member with the user's id `name`. Raises InputError if there is none."""
    query = select(members.c.item_id).where(collection.snapshot.holds(), members.c.name == name)
    if (item_id := db.scalar(query)) is None:
        raise InputError(f"{collection.name} has nothing with the id {name!r}.")
    return UUID(str(item_id))


def count(db: Connection, snapshot: Snapshot) -> int:
    return db.execute(select(func.count()).where(snapshot.holds())).scalar_one()


def outdated_grid_settings(db: Connection, id: int, parser_id: UUID) -> Mapping[str, Any] | None:
    """The settings of a corpus's grids, if they were built from another parser's output."""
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
