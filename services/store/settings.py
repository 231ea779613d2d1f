"""Store settings under their hash, which is part of the key of each result."""

from collections.abc import Mapping
from typing import Any
from uuid import UUID

from sqlalchemy import Connection
from sqlalchemy.dialects.postgresql import insert

from ...schema.tables import settings
from .database import digest


def key(value: Mapping[str, Any]) -> UUID:
    """The hash under which settings are stored."""
    return digest(value)


def save(db: Connection, value: Mapping[str, Any]) -> UUID:
    """Store settings unless they are stored already, and return their key."""
    db.execute(insert(settings).values(id=key(value), value=value).on_conflict_do_nothing())
    return key(value)
