"""The stored record of collected files, and of what each last contributed to each item."""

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
from ..readers.series.ordering import SeriesRow


class CollectedFile(NamedTuple):
    """The stored record of a collected file."""

    stamp: str | None = None
    """Its size and its times of change when it was last imported, or None if it never was."""
    problem: str | None = None
    notation: Mapping[str, str] = {}
    """Its date order and decimal mark, where the file shows them."""

    @property
    def is_from_first_release(self) -> bool:
        """Whether Potka 0.1 imported it, which stored two-number stamps and no contributions."""
        return self.stamp is not None and len(self.stamp.split()) == 2

    def has_size_and_time_of(self, stamp: str) -> bool:
        """Whether the size and the modification time are equal, as they are after a move."""
        return self.stamp is not None and self.stamp.split()[:2] == stamp.split()[:2]


class StoredContribution(NamedTuple):
    """What a file last gave to an item: a document's hash, or a series' rows and texts."""

    path: str
    name: str
    key: str
    content: UUID | Fragment


def files(db: Connection, collection_id: int) -> dict[str, CollectedFile]:
    """The record of each file of a collection, by path."""
    query = select(*collected_files.c["path", "stamp", "problem", "notation"])
    rows = db.execute(query.filter_by(collection_id=collection_id))
    return {path: CollectedFile(*rest) for path, *rest in rows}


def save_files(db: Connection, collection_id: int, known: Mapping[str, CollectedFile]) -> None:
    """Insert or update the records of files."""
    new = insert(collected_files)
    changes = {name: new.excluded[name] for name in CollectedFile._fields}
    if rows := [
        {"collection_id": collection_id, "path": path, **file._asdict()}
        for path, file in known.items()
    ]:
        db.execute(new.on_conflict_do_update(collected_files.primary_key, set_=changes), rows)


def clear_problems(db: Connection, collection_id: int, folders: Sequence[str]) -> None:
    """Clear the problems of the files in these folders, and mark those files to be read again."""
    # Zeroing the stamp's last number forces a read. The first two still identify a moved file.
    stale = func.regexp_replace(collected_files.c.stamp, r"^(\S+ \S+) \S+$", r"\1 0")
    for folder in folders:
        inside = func.starts_with(collected_files.c.path + "/", f"{folder}/")
        statement = update(collected_files).filter_by(collection_id=collection_id)
        faulty = statement.where(inside, collected_files.c.problem.is_not(None))
        db.execute(faulty.values(problem=None, stamp=stale))


def load(
    db: Connection, collection_id: int, names: Collection[str]
) -> dict[str, list[StoredContribution]]:
    """The stored contributions to each of these items, oldest first."""
    query = select(*contributions.c[*StoredContribution._fields]).filter_by(
        collection_id=collection_id
    )
    query = query.where(any_of(contributions.c.name, names)).order_by(contributions.c.number)
    by_item = defaultdict(list)
    for path, name, key, content in db.execute(query):
        by_item[name].append(StoredContribution(path, name, key, _decode(path, content)))
    return by_item


def withdrawals(
    db: Connection, collection_id: int, paths: Collection[str]
) -> Iterator[Contribution]:
    """An empty contribution for each item that these files contributed to."""
    query = select(*contributions.c["path", "name", "key"]).filter_by(collection_id=collection_id)
    for path, name, key in db.execute(query.where(any_of(contributions.c.path, paths))):
        yield Contribution(path, name, key, None)


def names_by_key(db: Connection, collection_id: int) -> dict[str, str]:
    """The id of the newest series with each key, for data whose key is its file's name."""
    key, name = contributions.c["key", "name"]
    query = select(key, name).filter_by(collection_id=collection_id).where(key != name)
    return dict(db.execute(query.order_by(contributions.c.number)).all())


def replace(
    db: Connection,
    collection_id: int,
    old: Sequence[StoredContribution],
    new: Sequence[StoredContribution],
) -> None:
    """Delete the contributions in `old`, and insert those in `new`."""
    if old:
        pairs = func.unnest(
            _texts([contribution.path for contribution in old]),
            _texts([contribution.name for contribution in old]),
        )
        gone = pairs.table_valued("path", "name").render_derived()
        which = tuple_(*contributions.c["path", "name"]).in_(select(gone))
        db.execute(delete(contributions).filter_by(collection_id=collection_id).where(which))
    if new:
        rows = [
            contribution._asdict() | {"content": _encode(contribution.content)}
            for contribution in new
        ]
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
            SeriesRow(path, tuple(values), tuple(cells), issued)
            for values, cells, issued in content["rows"]
        ],
        [(text, rating) for text, rating in content["texts"]],
        content["order"],
    )
