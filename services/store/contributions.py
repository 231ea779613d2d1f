"""The record of collected files, and of what each last gave to each item."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple
from uuid import UUID

from sqlalchemy import (
    ColumnElement,
    Connection,
    Text,
    any_,
    delete,
    func,
    literal,
    select,
    tuple_,
    update,
)
from sqlalchemy.dialects.postgresql import ARRAY, insert

from ...schema.tables import collected_files, contributions
from ..readers.contributions import Contribution
from ..readers.series.merging import Fragment
from ..readers.series.ordering import Entry


class CollectedFile(NamedTuple):
    """The stored record of a collected file."""

    stamp: str | None = None
    problem: str | None = None
    notation: Mapping[str, str] = {}

    @property
    def is_from_first_release(self) -> bool:
        """Whether Potka 0.1 took it: its stamps have two numbers, and no contributions."""
        return self.stamp is not None and len(self.stamp.split()) == 2

    def has_size_and_time_of(self, stamp: str) -> bool:
        """Whether the size and the modification time are equal, as they are after a move."""
        return self.stamp is not None and self.stamp.split()[:2] == stamp.split()[:2]


class StoredContribution(NamedTuple):
    """A stored contribution. Of a document, only the hash is kept."""

    path: str
    name: str
    key: str
    content: UUID | Fragment


def files(db: Connection, collection_id: int) -> dict[str, CollectedFile]:
    found = select(*collected_files.c["path", "stamp", "problem", "notation"])
    rows = db.execute(found.filter_by(collection_id=collection_id))
    return {path: CollectedFile(*rest) for path, *rest in rows}


def save_files(db: Connection, collection_id: int, known: Mapping[str, CollectedFile]) -> None:
    new = insert(collected_files)
    changes = {name: new.excluded[name] for name in CollectedFile._fields}
    if rows := [
        {"collection_id": collection_id, "path": path, **one._asdict()}
        for path, one in known.items()
    ]:
        db.execute(new.on_conflict_do_update(collected_files.primary_key, set_=changes), rows)


def clear_problems(db: Connection, collection_id: int, folders: Sequence[str]) -> None:
    """Forget the folders' problems. Their files are read again if they are there, or return."""
    # The stamp loses its last number, and keeps the two by which a moved file is known.
    stale = func.regexp_replace(collected_files.c.stamp, r"^(\S+ \S+) \S+$", r"\1 0")
    for folder in folders:
        inside = func.starts_with(collected_files.c.path + "/", f"{folder}/")
        mine = update(collected_files).filter_by(collection_id=collection_id)
        faulty = mine.where(inside, collected_files.c.problem.is_not(None))
        db.execute(faulty.values(problem=None, stamp=stale))


def load(
    db: Connection, collection_id: int, names: Collection[str]
) -> dict[str, list[StoredContribution]]:
    """The stored contributions to each of these items, in the order that they were taken."""
    found = select(*contributions.c[*StoredContribution._fields]).filter_by(
        collection_id=collection_id
    )
    found = found.where(any_of(contributions.c.name, names)).order_by(contributions.c.number)
    given = defaultdict(list)
    for path, name, key, content in db.execute(found):
        given[name].append(StoredContribution(path, name, key, _decode(path, content)))
    return given


def withdrawals(
    db: Connection, collection_id: int, paths: Collection[str]
) -> Iterator[Contribution]:
    """A contribution of nothing for each item that these files gave to."""
    found = select(*contributions.c["path", "name", "key"]).filter_by(collection_id=collection_id)
    for path, name, key in db.execute(found.where(any_of(contributions.c.path, paths))):
        yield Contribution(path, name, key, None)


def names_by_key(db: Connection, collection_id: int) -> dict[str, str]:
    """The newest series of each key, where the data has no ids and a file's name is the key."""
    key, name = contributions.c["key", "name"]
    found = select(key, name).filter_by(collection_id=collection_id).where(key != name)
    return dict(db.execute(found.order_by(contributions.c.number)).all())


def replace(
    db: Connection,
    collection_id: int,
    old: Sequence[StoredContribution],
    new: Sequence[StoredContribution],
) -> None:
    if old:
        pairs = func.unnest(_texts([one.path for one in old]), _texts([one.name for one in old]))
        gone = pairs.table_valued("path", "name").render_derived()
        which = tuple_(*contributions.c["path", "name"]).in_(select(gone))
        db.execute(delete(contributions).filter_by(collection_id=collection_id).where(which))
    if new:
        rows = [one._asdict() | {"content": _encode(one.content)} for one in new]
        db.execute(insert(contributions).values(collection_id=collection_id), rows)


def any_of(column: ColumnElement[str], values: Collection[str]) -> ColumnElement[bool]:
    """Like IN, but with one parameter however many values there are."""
    return column == any_(_texts(values))


def _texts(values: Collection[str]) -> ColumnElement[Any]:
    return literal(list(values), ARRAY(Text))


def _encode(content: UUID | Fragment) -> Any:
    if isinstance(content, UUID):
        return str(content)
    rows = [(row.values, row.cells, row.issued) for row in content.rows]
    return {"rows": rows, "texts": content.texts, "order": content.order}


def _decode(path: str, content: Any) -> UUID | Fragment:
    if isinstance(content, str):
        return UUID(content)
    return Fragment(
        [
            Entry(path, tuple(values), tuple(cells), issued)
            for values, cells, issued in content["rows"]
        ],
        [(text, rating) for text, rating in content["texts"]],
        content["order"],
    )
