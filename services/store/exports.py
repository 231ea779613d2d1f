"""Stream a corpus's parses, for export."""

from collections.abc import Iterator, Mapping
from typing import Any

from sqlalchemy import Connection, Engine

from ...schema.tables import items
from ..parsing.parse import ParsedText
from .collections import Snapshot
from .items import InputSpec
from .parses import COLUMNS, decode
from .query import stream


def parsed(
    database: Engine, snapshot: Snapshot, input_spec: InputSpec, by_group: bool = False
) -> Iterator[tuple[ParsedText, Mapping[str, Any], str | None]]:
    """Yield each document that has a sentence, with its fields and any CoNLL-U that it came as.

    Documents come in the order that they were added; with `by_group`, group by group.
    """
    source = "i.annotation" if input_spec.parser_spec.name == "conllu" else "NULL"
    order = 'i.group_name COLLATE "C", m.position' if by_group else "m.position"
    query = f"""
        SELECT m.name, i.group_name, i.rating, i.fields, {source}, p.{", p.".join(COLUMNS.keys())}
        FROM store.members m
        JOIN store.items i ON i.id = m.item_id
        JOIN store.parses p ON p.source = i.source AND p.parser_id = %(parser_id)s
        WHERE m.collection_id = %(collection_id)s AND m.added <= %(revision)s
          AND (m.removed IS NULL OR m.removed > %(revision)s) AND p.sentences > 0
        ORDER BY {order}
    """
    _, rows = stream(database, query, parser_id=input_spec.parser_id, **snapshot._asdict())
    for id, group, rating, fields, annotation, *parse in rows:
        yield ParsedText(id, decode(parse), group, rating), fields or {}, annotation


def has_ratings(db: Connection, snapshot: Snapshot) -> bool:
    return bool(db.scalar(snapshot.select(1).where(items.c.rating.is_not(None)).limit(1)))
