"""Add items to a collection, atomically and without duplicates, and remove them from it."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple
from uuid import UUID

from sqlalchemy import Connection, text, update

from ...schema.tables import items, members
from ..errors import InputError
from ..readers.items import Document, Series
from . import collections
from .collections import Collection
from .database import analyze, copy, digest

SHOWN = 20

_COLUMNS = ", ".join(f'"{column.name}"' for column in items.columns)

_REPEATED = """
    DELETE FROM arriving a
    USING (SELECT DISTINCT ON (name) name, id, origin, position FROM arriving
           ORDER BY name, position) f
    WHERE a.name = f.name AND a.position > f.position
    RETURNING a.position, a.origin, a.name, a.id <> f.id AS differs, f.origin AS first
"""
_CLASHES = f"""
    WITH repeated AS ({_REPEATED})
    SELECT origin, name, first, count(*) OVER () AS total
    FROM repeated WHERE differs ORDER BY position LIMIT {SHOWN}
"""
_HELD = "m.collection_id = :collection AND m.name = a.name AND m.removed IS NULL"


class Added(NamedTuple):
    """The counts of what an import changed, and its notes."""

    new: int
    replaced: int
    unchanged: int
    notes: list[str]
    removed: int = 0

    def summary(self, collection: Collection) -> list[str]:
        """The notes, and then a sentence with the counts."""
        counts = {
            "new": self.new,
            "replaced": self.replaced,
            "removed": self.removed,
            "there already": self.unchanged,
        }
        listed = ", ".join(f"{n:,} {how}" for how, n in counts.items() if n or how == "new")
        what = "Documents" if collection.kind == "corpus" else "Series"
        return [*self.notes, f"{what} in {collection.name}: {listed}."]


def add(
    db: Connection,
    collection: Collection,
    arriving: Iterable[Document | Series],
    *,
    replace: bool = False,
    skip_bad: bool = False,
    by_file: bool = False,
) -> Added:
    """Add items as one new revision. The caller holds the collection's lock.

    An id that is there with other content raises InputError, unless `replace` or `skip_bad` is set,
    and the caller must then roll back. `by_file` means that a schedule's file, and not a person,
    made the change.
    """
    db.exec_driver_sql(
        f"CREATE TEMP TABLE arriving AS SELECT 0 AS position, ''::text AS origin, {_COLUMNS} "
        "FROM store.items WITH NO DATA"
    )
    copy(db, "arriving", ((n, item.origin, *_row(item)) for n, item in enumerate(arriving, 1)))
    db.exec_driver_sql("ANALYZE arriving (name, id)")
    parameters = {
        "collection": collection.id,
        "revision": collection.revision + 1,
        "by_file": by_file,
    }

    def run(statement: str) -> Any:
        return db.execute(text(statement), parameters)

    notes = _refuse(
        run(_CLASHES).all(),
        "{0.origin}: the id {0.name!r} has other content at {0.first}",
        "Give each its own id, or pass --skip-bad to keep the first.",
        skip_bad,
    )
    unchanged = run(
        f"DELETE FROM arriving a USING store.members m WHERE {_HELD} AND m.item_id=a.id"
    )
    if not replace:
        notes += _refuse(
            run(f"""
                WITH taken AS (DELETE FROM arriving a USING store.members m WHERE {_HELD}
                               RETURNING a.position, a.origin, a.name)
                SELECT origin, name, count(*) OVER () AS total
                FROM taken ORDER BY position LIMIT {SHOWN}
            """).all(),
            f"{{0.origin}}: {collection.name} already has {{0.name!r}}, with other content",
            "Pass --replace to take the new content, or --skip-bad to keep the old.",
            skip_bad,
        )
    replaced = run(f"""UPDATE store.members m SET removed = :revision, removed_by_file = :by_file
                       FROM arriving a WHERE {_HELD}""")
    run(f"""INSERT INTO store.items ({_COLUMNS}) SELECT {_COLUMNS} FROM arriving ORDER BY id
            ON CONFLICT DO NOTHING""")
    added = run("""
        INSERT INTO store.members (collection_id, name, item_id, position, added)
        SELECT :collection, name, id,
               row_number() OVER (ORDER BY position) + (SELECT coalesce(max(position), 0)
                   FROM store.members WHERE collection_id = :collection), :revision
        FROM arriving
    """).rowcount
    run("DROP TABLE arriving")
    if added:
        collections.change(db, collection.id, revision=collection.revision + 1)
        analyze(db, added, "members", "items (id, source, lot)")
    return Added(added - replaced.rowcount, replaced.rowcount, unchanged.rowcount, notes)


def remove(
    db: Connection, collection: Collection, names: Sequence[str], *, by_file: bool = False
) -> int:
    """Remove and count the members with these names. The caller holds the collection's lock."""
    held = update(members).filter_by(collection_id=collection.id, removed=None)
    ended = {"removed": collection.revision + 1, "removed_by_file": by_file}
    removed = db.execute(held.where(members.c.name.in_(names)).values(ended)).rowcount
    if removed:
        collections.change(db, collection.id, revision=collection.revision + 1)
    return removed


def item_id(item: Document | Series) -> UUID:
    """The hash of an item's content."""
    id: UUID = _row(item)[0]
    return id


def _refuse(faults: Sequence[Any], line: str, advice: str, skip_bad: bool) -> list[str]:
    """Raise InputError with a list of the clashing ids, or with `skip_bad` return it as a note."""
    if not faults:
        return []
    lines = [line.format(fault) for fault in faults]
    if faults[0].total > len(faults):
        lines.append(f"and {faults[0].total - len(faults):,} more")
    listed = "".join(f"\n  {line}" for line in lines)
    if not skip_bad:
        raise InputError(f"Nothing was added, because ids clash:{listed}\n{advice}")
    return [f"Left out, because ids clash:{listed}"]


def _row(item: Document | Series) -> tuple[Any, ...]:
    """An item's values, in the order of the columns of `items`."""
    if isinstance(item, Document):
        source = digest(item.annotation or item.text, *item.blocks)
        return (
            digest(item.id, source, item.group, item.rating, item.fields),
            *(item.id, item.group, _split_hash(item.group or item.id), len(item.text)),
            *(item.text, item.annotation, source, item.rating, dict(item.fields)),
            *(None, None, None, None, item.blocks or None),
        )
    columns = [(column.name, column.kind) for column in item.columns]
    size = len(item.rows) * len(columns) + sum(map(len, item.texts))
    return (
        digest(item.id, columns, item.rows, item.texts, item.ratings),
        *(item.id, None, _split_hash(item.id), size),
        *(None, None, None, None, None),
        *(item.rows, item.cells, list(item.texts), list(item.ratings), None),
    )


def _split_hash(unit: str) -> float:
    """A hash in [0, 1) of a group or an id, which decides whether its items are held out."""
    return digest("lot", unit).int / 2**128
