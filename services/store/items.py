"""Choose items, and load them as the plain values that models take."""

from collections.abc import Iterator, Sequence, Set
from typing import Any, NamedTuple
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
from ..evaluation.trials import Member, with_twins_joined
from ..models.base import Settings
from ..parsing.parse import Parse, Parsed, ParserSpec, Text
from ..readers.items import Column, Document, Series
from . import settings
from .collections import Snapshot
from .parses import COLUMNS, decode, decode_blocks

MOST_ITEMS = 5_000
MOST_CHARACTERS = 10_000_000
"""What one model learns from, and one evaluation measures on, so that memory is bounded."""

HELD_OUT = items.c.lot < 0.25
"""What a scheduled run never learns from. The views `documents` and `series` show it too."""


class Form(Settings):
    """How stored items are read: documents through a parser, series through their columns."""

    parser: ParserSpec | None = None
    columns: tuple[Column, ...] = ()

    @property
    def spec(self) -> ParserSpec:
        """The parser, where the items are known to be documents."""
        assert self.parser is not None
        return self.parser

    @property
    def parser_id(self) -> UUID:
        return settings.key(self.spec.identity())

    def identity(self) -> Any:
        return self.parser.identity() if self.parser else self.plain()["columns"]

    def readable(self) -> ColumnElement[bool]:
        """Leaves out documents that could not be parsed."""
        if self.parser is None:
            return true()
        return ~lacks(parses, source=items.c.source, parser_id=self.parser_id)

    def instructive(self) -> ColumnElement[bool]:
        """Items that a model can learn from."""
        return self.readable() if self.parser else func.cardinality(items.c.texts) > 0


class Sample(NamedTuple):
    ids: list[UUID]
    """In the order of the users' own ids, which does not depend on how they were added."""
    out_of: int

    def notes(self, purpose: str) -> list[str]:
        if len(self.ids) == self.out_of:
            return []
        return [f"{purpose} a random sample of {len(self.ids):,} of the {self.out_of:,} items."]


def lacks(results: Table, **key: Any) -> ColumnElement[bool]:
    # A scalar subquery is always an index probe. With NOT EXISTS, statistics that predate a large
    # job can lead the planner to scan the whole table for every item.
    return select(1).select_from(results).filter_by(**key).limit(1).scalar_subquery().is_(None)


def among(ids: Sequence[UUID]) -> ColumnElement[bool]:
    return items.c.id == any_(literal(list(ids), ARRAY(Uuid)))


def sample(
    db: Connection,
    snapshot: Snapshot,
    *where: ColumnElement[bool],
    whole_groups: bool = False,
    most: int = MOST_ITEMS,
) -> Sample:
    """All the members that qualify or, past the limits, a sample that their hashes decide."""
    order = [items.c.lot.desc(), items.c.id] if whole_groups else [items.c.id]
    drawn = (
        snapshot.select(
            items.c.id,
            items.c.name,
            func.sum(items.c.size).over(order_by=order).label("so_far"),
            func.count().over().label("out_of"),
        )
        .where(*where)
        .order_by(*order)
        .limit(most)
        .subquery()
    )
    within = select(drawn).where(drawn.c.so_far <= MOST_CHARACTERS)
    rows = db.execute(within.order_by(drawn.c.name.collate("C"))).all()
    return Sample([row.id for row in rows], rows[0].out_of if rows else 0)


def first(db: Connection, snapshot: Snapshot, count: int) -> list[UUID]:
    """By their hashes, and so a random sample."""
    found = snapshot.select(members.c.item_id).order_by(members.c.item_id).limit(count)
    return list(db.scalars(found))


def outline(db: Connection, ids: Sequence[UUID], form: Form, by_group: bool = True) -> list[Member]:
    """As much of each item as a split needs. A member's key is its id as a number."""
    length = _sentences(form) if form.parser else func.json_array_length(items.c.rows)
    unit = func.coalesce(items.c.group_name, items.c.name) if by_group else items.c.name
    rows = _rows(db, ids, unit, length, case((func.coalesce(length, 2) > 1, items.c.source)))
    members = [Member(id.int, unit, length or 0) for id, unit, length, _ in rows]
    return with_twins_joined(members, [source for *_, source in rows])


def present(db: Connection, ids: Sequence[UUID]) -> list[UUID]:
    """An imported model names items that may not be here."""
    return list(db.scalars(select(items.c.id).where(among(ids))))


def with_sources(db: Connection, ids: Sequence[UUID], sources: Set[UUID]) -> list[UUID]:
    return [id for id, source in _rows(db, ids, items.c.source) if source in sources]


def load(db: Connection, ids: Sequence[UUID], form: Form) -> list[Text] | list[Series]:
    return load_texts(db, ids, form) if form.parser else load_series(db, ids, form)


def load_texts(db: Connection, ids: Sequence[UUID], form: Form) -> list[Text]:
    found = _parsed(form, items.c.id, items.c.name, items.c.group_name, items.c.rating)
    texts = {
        id: Text(name, decode(parse), group, rating)
        for id, name, group, rating, *parse in db.execute(found.where(among(ids)))
    }
    return [texts[id] for id in ids]


def load_parses(db: Connection, ids: Sequence[UUID], form: Form) -> Iterator[tuple[UUID, Parse]]:
    """With their sources, which key all that is made from a parse.

    Decoded one by one: hundreds at once would outgrow the cache and wake the garbage collector.
    """
    found = _parsed(form, items.c.source).where(among(ids))
    return ((source, decode(parse)) for source, *parse in db.execute(found).all())


def load_sources(db: Connection, ids: Sequence[UUID]) -> dict[UUID, Document]:
    """What the parser is given, by source."""
    rows = _rows(db, ids, *items.c["source", "name", "text", "annotation", "blocks"])
    return {
        source: Document(name, text, annotation=annotation, blocks=decode_blocks(blocks))
        for _, source, name, text, annotation, blocks in rows
    }


def load_documents(
    db: Connection, ids: Sequence[UUID], form: Form
) -> Iterator[tuple[UUID, str, Parse]]:
    """Like `load_parses`, with each one's stored text."""
    found = _parsed(form, items.c.source, items.c.text).where(among(ids))
    return ((source, text, decode(parse)) for source, text, *parse in db.execute(found).all())


def load_parsed(db: Connection, id: UUID, form: Form) -> Parsed:
    """The stored text, the parse and the blocks of a document that has been parsed."""
    row = db.execute(_parsed(form, items.c.text).where(items.c.id == id)).one()
    return Parsed(row.text, decode(row[1:]), decode_blocks(row.blocks))


def load_openings(db: Connection, ids: Sequence[UUID], characters: int) -> list[str]:
    return list(db.scalars(select(func.left(items.c.text, characters)).where(among(ids))))


def load_series(db: Connection, ids: Sequence[UUID], form: Form) -> list[Series]:
    return [
        Series(
            name,
            form.columns,
            tuple(map(tuple, rows)),
            tuple(texts),
            tuple(ratings),
            tuple(map(tuple, cells)),
        )
        for _, name, rows, texts, ratings, cells in _rows(
            db, ids, *items.c["name", "rows", "texts", "ratings", "cells"]
        )
    ]


def load_contents(db: Connection, ids: Sequence[UUID]) -> list[str]:
    """Each document's text or series' rows, for telling near-copies."""
    content = func.coalesce(items.c.text, func.text(items.c.rows))
    return [row[1] for row in _rows(db, ids, content)]


def each(snapshot: Snapshot, *where: ColumnElement[bool]) -> Select[*tuple[Any, ...]]:
    """Members as a stage shares them out: id, position and size."""
    return snapshot.select(items.c.id, members.c.position, items.c.size).where(*where)


def distinct_texts(snapshot: Snapshot, *where: ColumnElement[bool]) -> Select[*tuple[Any, ...]]:
    """One document for each text, since results are keyed by text."""
    found = each(snapshot, *where).ext(distinct_on(items.c.source))
    return found.order_by(items.c.source, members.c.position)


def added_by(revision: int) -> ColumnElement[bool]:
    return members.c.added <= revision


def held_since(db: Connection, snapshot: Snapshot, revision: int, names: Sequence[str]) -> set[str]:
    """Those of the names that were members, with the same content, at an earlier revision."""
    found = snapshot.select(members.c.name).where(added_by(revision), members.c.name.in_(names))
    return set(db.scalars(found))


def not_held_out(db: Connection, ids: Sequence[UUID]) -> list[UUID]:
    free = set(db.scalars(select(items.c.id).where(among(ids), ~HELD_OUT)))
    return [id for id in ids if id in free]


def all_annotated(db: Connection, snapshot: Snapshot) -> bool:
    return not db.scalar(snapshot.select(1).where(items.c.annotation.is_(None)).limit(1))


def count_among(db: Connection, snapshot: Snapshot, ids: Sequence[UUID]) -> int:
    """Documents with the text of one of these, under any id."""
    sources = select(items.c.source).where(among(ids)).correlate(None)
    return int(db.scalar(snapshot.select(func.count()).where(items.c.source.in_(sources))) or 0)


def count_new(db: Connection, snapshot: Snapshot, since: int) -> int:
    """Items to learn from that came after a revision. A text that was there before is not new."""
    content = func.coalesce(items.c.source, items.c.id)
    teaches = items.c.source.is_not(None) | (func.cardinality(items.c.texts) > 0)
    before = snapshot._replace(revision=since).select(content)
    new = snapshot.select(content).where(teaches, ~added_by(since)).except_(before)
    return db.execute(select(func.count()).select_from(new.subquery())).scalar_one()


def count_usable(
    db: Connection, snapshot: Snapshot, form: Form, enough: int, rated: bool = False
) -> int:
    """Up to `enough`. A document that is not parsed yet counts if it could hold two sentences."""
    usable = form.instructive()
    if form.parser:
        could = items.c.text.regexp_match(r"(\n|[^[:alnum:][:space:],]).*[[:alpha:]]")
        usable = func.coalesce(_sentences(form) > 1, could)
    found = snapshot.select(1).where(usable, items.c.rating.is_not(None) if rated else true())
    return len(db.execute(found.limit(enough)).all())


def _sentences(form: Form) -> ColumnElement[int]:
    found = select(parses.c.sentences).filter_by(source=items.c.source, parser_id=form.parser_id)
    return found.scalar_subquery()


def _parsed(form: Form, *columns: Any) -> Select[*tuple[Any, ...]]:
    joined = items.join(parses, parses.c.source == items.c.source)
    return (
        select(*columns, *COLUMNS).select_from(joined).where(parses.c.parser_id == form.parser_id)
    )


def _rows(db: Connection, ids: Sequence[UUID], *columns: Any) -> list[Any]:
    rows = {row[0]: row for row in db.execute(select(items.c.id, *columns).where(among(ids)))}
    return [rows[id] for id in ids]
