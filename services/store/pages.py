"""Load checked documents, with everything that `potka page` shows."""

from collections.abc import Iterator
from uuid import UUID

from sqlalchemy import Engine

from ... import __version__
from ..models.findings import Finding
from ..parsing.parse import Parsed
from ..report.marked import MarkedDocument
from .collections import Snapshot
from .parses import COLUMNS, decode, decode_blocks
from .query import stream

_CHECKED = f"""
    SELECT m.name, i.text, c.findings, p.{", p.".join(COLUMNS.keys())}
    FROM store.members m
    JOIN store.items i ON i.id = m.item_id
    JOIN store.parses p ON p.source = i.source AND p.parser_id = %(parser_id)s
    JOIN store.document_checks c
      ON (c.version_id, c.source, c.parser_id, c.potka)
       = (%(version_id)s, p.source, p.parser_id, %(potka)s)
    WHERE m.collection_id = %(collection_id)s AND m.added <= %(revision)s
      AND (m.removed IS NULL OR m.removed > %(revision)s) AND m.name = coalesce(%(name)s, m.name)
    ORDER BY m.position
"""


def checked_documents(
    database: Engine, snapshot: Snapshot, version_id: int, parser_id: UUID, name: str | None
) -> Iterator[MarkedDocument]:
    """The document with this name, or else all of them in the order that they were added."""
    key = {"version_id": version_id, "parser_id": parser_id, "name": name, "potka": __version__}
    columns, rows = stream(database, _CHECKED, **key, **snapshot._asdict())
    blocks_index = columns.index("blocks")
    for row in rows:
        id, text, findings, *parse = row
        document = Parsed(text, decode(parse), decode_blocks(row[blocks_index]))
        reported = [
            Finding(*map(finding.get, Finding._fields))
            for finding in findings
            if finding["reported"]
        ]
        checked = frozenset(finding["sentence"] for finding in findings)
        yield MarkedDocument(id, document, reported, checked)
