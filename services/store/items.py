"""Select items, and load them as the plain values that models take."""

from collections.abc import Iterator, Sequence, Set
from typing import Any
from uuid import UUID

from sqlalchemy import (
    ColumnElement,
    Connection,
    Select,
    Table,
    Uuid,
    any_,
    case,
    func,
    literal,
    select,
    true,
)
from sqlalchemy.dialects.postgresql import ARRAY, distinct_on

from ...schema.tables import items, members, parses
from ..evaluation.trials import Member, merge_duplicate_units
from ..models.base import Settings
from ..parsing.parse import Parse, ParsedText, ParserSpec
from ..readers.items import Column, Document, Series
from . import settings
from .collections import Snapshot
from .parses import COLUMNS, decode, decode_blocks


class InputSpec(Settings):
    """How stored items are read: documents through a parser, series through their columns."""

    parser: ParserSpec | None = None
    columns: tuple[Column, ...] = ()

    @property
    def parser_spec(self) -> ParserSpec:
        """The parser, where the items are known to be documents."""
        assert self.parser is not None
        return self.parser

    @property
    def parser_id(self) -> UUID:
        """The key under which this parser's results are stored."""
        return settings.key(self.parser_spec.identity())

    def identity(self) -> Any:
        """What decides how items are read, as JSON for use in a key."""
        return self.parser.identity() if self.parser else self.plain()["columns"]

    def is_readable(self) -> ColumnElement[bool]:
        """A condition that leaves out the documents that have no parse."""
        if self.parser is None:
            return true()
        return ~lacks(parses, source=items.c.source, parser_id=self.parser_id)

    def is_trainable(self) -> ColumnElement[bool]:
        """A condition that selects parsed documents, or series that have a text."""
        return self.is_readable() if self.parser else func.cardinality(items.c.texts) > 0


def lacks(results: Table, **key: Any) -> ColumnElement[bool]:
    """A condition that holds if a table of results has no row with this key."""
    # A scalar subquery is always an index probe. With NOT EXISTS, statistics that predate a large
    # job can lead the planner to scan the whole table for every item.
    return select(1).select_from(results).filter_by(**key).limit(1).scalar_subquery().is_(None)


def among(ids: Sequence[UUID]) -> ColumnElement[bool]:
    """A condition that selects the items with these ids."""
    return items.c.id == any_(literal(list(ids), ARRAY(Uuid)))


def split_members(
    db: Connection, ids: Sequence[UUID], input_spec: InputSpec, by_group: bool = True
) -> list[Member]:
    """The items as members of a split, with those that share a text in one unit.

    A member's key is its item's id as an integer.
    """
    length = _sentences(input_spec) if input_spec.parser else func.json_array_length(items.c.rows)
    unit = func.coalesce(items.c.group_name, items.c.name) if by_group else items.c.name
    rows = _rows(db, ids, unit, length, case((func.coalesce(length, 2) > 1, items.c.source)))
    members = [Member(id.int, unit, length or 0) for id, unit, length, _ in rows]
    return merge_duplicate_units(members, [source for *_, source in rows])


def with_sources(db: Connection, ids: Sequence[UUID], sources: Set[UUID]) -> list[UUID]:
    """Those of the ids whose document has one of these source hashes."""
    return [id for id, source in _rows(db, ids, items.c.source) if source in sources]


def load(
    db: Connection, ids: Sequence[UUID], input_spec: InputSpec
) -> list[ParsedText] | list[Series]:
    """Parsed documents or series, in the order of the ids."""
    return (
        load_texts(db, ids, input_spec) if input_spec.parser else load_series(db, ids, input_spec)
    )


def load_texts(db: Connection, ids: Sequence[UUID], input_spec: InputSpec) -> list[ParsedText]:
    """Parsed documents, in the order of the ids."""
    query = _parsed(input_spec, items.c.id, items.c.name, items.c.group_name, items.c.rating)
    texts = {
        id: ParsedText(name, decode(parse), group, rating)
        for id, name, group, rating, *parse in db.execute(query.where(among(ids)))
    }
    return [texts[id] for id in ids]


def load_parses(
    db: Connection, ids: Sequence[UUID], input_spec: InputSpec
) -> Iterator[tuple[UUID, Parse]]:
    """Yield each document's source hash, which is the key of its results, and its parse.

    Parses are decoded only when they are asked for, since they take far more memory then.
    """
    query = _parsed(input_spec, items.c.source).where(among(ids))
    return ((source, decode(parse)) for source, *parse in db.execute(query).all())


def load_sources(db: Connection, ids: Sequence[UUID]) -> dict[UUID, Document]:
    """The documents as a parser takes them, by source hash."""
    rows = _rows(db, ids, *items.c["source", "name", "text", "annotation", "blocks"])
    return {
        source: Document(name, text, annotation=annotation, blocks=decode_blocks(blocks))
        for _, source, name, text, annotation, blocks in rows
    }


def load_documents(
    db: Connection, ids: Sequence[UUID], input_spec: InputSpec
) -> Iterator[tuple[UUID, str, Parse]]:
    """Like `load_parses`, with each document's text between the hash and the parse."""
    query = _parsed(input_spec, items.c.source, items.c.text).where(among(ids))
    return ((source, text, decode(parse)) for source, text, *parse in db.execute(query).all())


def load_openings(db: Connection, ids: Sequence[UUID], characters: int) -> list[str]:
    """The first characters of each document, in no particular order."""
    return list(db.scalars(select(func.left(items.c.text, characters)).where(among(ids))))


def load_series(db: Connection, ids: Sequence[UUID], input_spec: InputSpec) -> list[Series]:
    """Series, in the order of the ids."""
    return [
        Series(
            name,
            input_spec.columns,
            tuple(map(tuple, rows)),
            tuple(texts),
            tuple(ratings),
            tuple(map(tuple, cells)),
        )
        for _, name, rows, texts, ratings, cells in _rows(
            db, ids, *items.c["name", "rows", "texts", "ratings", "cells"]
        )
    ]


def load_contents(db: Connection, ids: Sequence[UUID]) -> dict[UUID, str]:
    """Each document's text, or each series' rows as JSON. Unknown ids are left out."""
    content = func.coalesce(items.c.text, func.text(items.c.rows))
    return dict(db.execute(select(items.c.id, content).where(among(ids))).all())


def work_items(snapshot: Snapshot, *where: ColumnElement[bool]) -> Select[*tuple[Any, ...]]:
    """A query for the id, position and size of members, from which a stage makes tasks."""
    return snapshot.select(items.c.id, members.c.position, items.c.size).where(*where)


def distinct_texts(snapshot: Snapshot, *where: ColumnElement[bool]) -> Select[*tuple[Any, ...]]:
    """Like `work_items`, with one document for each text, since results are keyed by text."""
    query = work_items(snapshot, *where).ext(distinct_on(items.c.source))
    return query.order_by(items.c.source, members.c.position)


def added_by(revision: int) -> ColumnElement[bool]:
    """A condition that selects the members that were added up to a revision."""
    return members.c.added <= revision


def held_since(db: Connection, snapshot: Snapshot, revision: int, names: Sequence[str]) -> set[str]:
    """Those of the names that were members, with the same content, at an earlier revision."""
    query = snapshot.select(members.c.name).where(added_by(revision), members.c.name.in_(names))
    return set(db.scalars(query))


def all_annotated(db: Connection, snapshot: Snapshot) -> bool:
    """Whether every document came as CoNLL-U."""
    return not db.scalar(snapshot.select(1).where(items.c.annotation.is_(None)).limit(1))


def count_among(db: Connection, snapshot: Snapshot, ids: Sequence[UUID]) -> int:
    """How many members have the same text as one of these items."""
    sources = select(items.c.source).where(among(ids)).correlate(None)
    return int(db.scalar(snapshot.select(func.count()).where(items.c.source.in_(sources))) or 0)


def count_new(db: Connection, snapshot: Snapshot, since: int) -> int:
    """How many items to learn from were added after a revision. Repeated texts do not count."""
    content = func.coalesce(items.c.source, items.c.id)
    is_trainable_item = items.c.source.is_not(None) | (func.cardinality(items.c.texts) > 0)
    before = snapshot._replace(revision=since).select(content)
    new = snapshot.select(content).where(is_trainable_item, ~added_by(since)).except_(before)
    return db.execute(select(func.count()).select_from(new.subquery())).scalar_one()


def count_usable(
    db: Connection, snapshot: Snapshot, input_spec: InputSpec, enough: int, rated: bool = False
) -> int:
    """How many items a model could learn from, counting no further than `enough`.

    A document that is not parsed yet counts if its text could hold two sentences.
    """
    usable = input_spec.is_trainable()
    if input_spec.parser:
        may_have_two = items.c.text.regexp_match(r"(\n|[^[:alnum:][:space:],]).*[[:alpha:]]")
        usable = func.coalesce(_sentences(input_spec) > 1, may_have_two)
    query = snapshot.select(1).where(usable, items.c.rating.is_not(None) if rated else true())
    return len(db.execute(query.limit(enough)).all())


def _sentences(input_spec: InputSpec) -> ColumnElement[int]:
    query = select(parses.c.sentences).filter_by(
        source=items.c.source, parser_id=input_spec.parser_id
    )
    return query.scalar_subquery()


def _parsed(input_spec: InputSpec, *columns: Any) -> Select[*tuple[Any, ...]]:
    joined = items.join(parses, parses.c.source == items.c.source)
    return (
        select(*columns, *COLUMNS)
        .select_from(joined)
        .where(parses.c.parser_id == input_spec.parser_id)
    )


def _rows(db: Connection, ids: Sequence[UUID], *columns: Any) -> list[Any]:
    rows = {row[0]: row for row in db.execute(select(items.c.id, *columns).where(among(ids)))}
    return [rows[id] for id in ids]
