"""Store each parse as one row. A column has a line for each sentence, and tabs between tokens."""

from collections.abc import Iterable, Sequence
from typing import Any
from uuid import UUID

from sqlalchemy import Connection

from ...schema.tables import parses
from ..parsing.parse import Block, Mention, Parse, Parsed, Sentence
from .database import insert_new

COLUMNS = parses.c[
    "texts", "forms", "lemmas", "tags", "heads", "relations", "mentions",
    "blocks", "sentence_blocks",
]  # fmt: skip


def save(
    db: Connection, parser_id: UUID, parsed: Iterable[tuple[UUID, Parsed]], job_id: int
) -> None:
    """Store parses, each under the source hash of its text."""
    rows = (
        (source, parser_id, len(parse), *_encode(parse), blocks, [s.block for s in parse], job_id)
        for source, (_, parse, blocks) in parsed
    )
    insert_new(db, parses, rows)


def _encode(parse: Parse) -> list[str]:
    columns = [
        [s.text.replace("\n", " ") for s in parse],
        ["\t".join(s.forms) for s in parse],
        ["\t".join(s.lemmas) for s in parse],
        ["\t".join(s.tags) for s in parse],
        ["\t".join(map(str, s.heads)) if s.heads else "" for s in parse],
        ["\t".join(s.relations) for s in parse],
        ["\t".join(map(_encode_mention, s.mentions)) if s.mentions else "" for s in parse],
    ]
    return ["\n".join(lines) for lines in columns]


def decode(columns: Sequence[Any]) -> Parse:
    """A parse from the values of `COLUMNS`."""
    if not columns[1]:
        return []
    *lines, blocks, numbers = columns
    return [
        Sentence(
            text,
            forms.split("\t"),
            lemmas.split("\t"),
            tags.split("\t"),
            list(map(int, heads.split("\t"))) if heads else (),
            relations.split("\t") if relations else (),
            list(map(_decode_mention, mentions.split("\t"))) if mentions else (),
            block,
            blocks[block - 1][0] if block else "paragraph",
        )
        for text, forms, lemmas, tags, heads, relations, mentions, block in zip(
            *(column.split("\n") for column in lines),
            numbers or [0] * (lines[0].count("\n") + 1),
            strict=True,
        )
    ]


def decode_blocks(stored: Sequence[Any] | None) -> tuple[Block, ...]:
    """Blocks from the column `blocks` of a parse or an item."""
    return tuple(Block(*block) for block in stored or ())


def _encode_mention(mention: Mention) -> str:
    return f"{mention.start} {mention.end} {mention.entity}"


def _decode_mention(encoded: str) -> Mention:
    start, end, entity = encoded.split(" ", 2)
    return Mention(entity, int(start), int(end))
