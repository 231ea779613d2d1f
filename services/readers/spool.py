"""Temporary storage on disk, so that no table has to fit in memory."""

import marshal
import sqlite3
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

_BATCH = 1_000


class Spool:
    """An append-only list in a temporary SQLite file, which can be read back grouped by key."""

    def __init__(self) -> None:
        # With no name, SQLite makes a private temporary file and removes it, even after a kill.
        self._db = sqlite3.connect("", check_same_thread=False)
        self._db.execute("PRAGMA journal_mode = OFF")
        self._db.execute("CREATE TABLE kept (key TEXT, value BLOB)")
        self._waiting: list[tuple[str, bytes]] = []

    def add(self, value: Any, key: str = "") -> None:
        """Append a value made of plain tuples, lists, strings, numbers and None."""
        self._waiting.append((key, marshal.dumps(value)))
        if len(self._waiting) == _BATCH:
            self._flush()

    def __iter__(self) -> Iterator[Any]:
        """Every value, in the order added."""
        self._flush()
        for (value,) in self._db.execute("SELECT value FROM kept ORDER BY rowid"):
            yield marshal.loads(value)

    def groups(self) -> Iterator[tuple[str, Iterator[Any]]]:
        """Each key with its values, both in the order added."""
        self._flush()
        self._db.execute("CREATE INDEX by_key ON kept (key)")
        rows = self._db.execute(
            "SELECT key, value FROM kept JOIN (SELECT key, min(rowid) AS first FROM kept "
            "GROUP BY key) USING (key) ORDER BY first, kept.rowid"
        )
        for key, group in groupby(rows, itemgetter(0)):
            yield key, (marshal.loads(value) for _, value in group)

    def __del__(self) -> None:
        self._db.close()

    def _flush(self) -> None:
        self._db.executemany("INSERT INTO kept VALUES (?, ?)", self._waiting)
        self._waiting.clear()
