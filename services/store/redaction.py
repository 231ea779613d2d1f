"""Redact replaced texts in the record of what collected files contributed.

A prune replaces each such text with its hash. The hash still shows whether the file has changed, so
a file that was only touched or moved does not bring the text back.
"""

from dataclasses import replace

from sqlalchemy import Connection, text, update

from ...schema.tables import contributions
from ..readers.series.merging import Fragment
from .database import digest

_HASHED = "\x1fpruned:"

# `series` pairs a contribution's name with its series' id. Texts that still wait for their
# series' rows have no pair, and stay.
_UNHELD_TEXTS = text("""
    WITH series AS (
        SELECT collection_id, name, name AS id FROM store.members
        UNION SELECT collection_id, unnest(ARRAY[name, key]), name FROM store.contributions
        WHERE json_array_length(content -> 'rows') > 0
    ), unheld AS (
        SELECT collection_id, name, given ->> 0 AS text
        FROM store.contributions, json_array_elements(content -> 'texts') given
        WHERE (collection_id, name) IN (SELECT collection_id, name FROM series)
          AND NOT starts_with(given ->> 0, :hashed)
        EXCEPT
        SELECT s.collection_id, s.name, unnest(i.texts) FROM series s
        JOIN store.members m ON (m.collection_id, m.name) = (s.collection_id, s.id)
        JOIN store.items i ON i.id = m.item_id
    )
    SELECT collection_id, path, name, content, texts FROM store.contributions
    JOIN (SELECT collection_id, name, array_agg(text) AS texts FROM unheld GROUP BY 1, 2) u
    USING (collection_id, name)
""")


def hash_unheld_texts(db: Connection) -> None:
    """Hash each contributed text that no stored version of its series has."""
    for row in db.execute(_UNHELD_TEXTS, {"hashed": _HASHED}).all():
        texts = [
            (_hashed(content_text) if content_text in row.texts else content_text, rating)
            for content_text, rating in row.content["texts"]
        ]
        key = {"collection_id": row.collection_id, "path": row.path, "name": row.name}
        content = row.content | {"texts": texts}
        db.execute(update(contributions).filter_by(**key).values(content=content))


def restored(stored: Fragment, new: Fragment) -> Fragment:
    """A stored contribution, with each hash replaced by its text if `new` has that text."""
    if not any(content_text.startswith(_HASHED) for content_text, _ in stored.texts):
        return stored
    known = {_hashed(content_text): content_text for content_text, _ in new.texts}
    texts = [
        (known.get(content_text, content_text), rating) for content_text, rating in stored.texts
    ]
    return replace(stored, texts=texts)


def without_hashes(stored: Fragment) -> Fragment:
    """A stored contribution, without the texts that were redacted."""
    return replace(stored, texts=[pair for pair in stored.texts if not pair[0].startswith(_HASHED)])


def _hashed(content_text: str) -> str:
    return f"{_HASHED}{digest(content_text)}"
