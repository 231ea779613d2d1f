"""Track which results a schedule has written to its output file, and which are new."""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

from sqlalchemy import Connection

from ..output.formats import Rows
from . import results

_DELIVERY = "SELECT FROM store.deliveries d WHERE (d.model_id, d.item_id) = (%(model)s, r.item_id)"
_NEW = f"NOT EXISTS ({_DELIVERY} AND (d.version_id, d.failed) = (r.version_id, r.failed))"
_NEW_OR_THERE = f"({_NEW} OR EXISTS ({_DELIVERY} AND d.path = %(path)s))"


@dataclass(frozen=True)
class Delivery:
    """The results of one run, as they relate to one output file of a schedule."""

    run: int
    model_id: int
    path: str
    of_scores: bool
    """Whether the results are scores, and not drafts."""
    accumulates: bool
    """Whether the file keeps its earlier items when there are new ones, as a dated file does."""

    def has_new_results(self, db: Connection) -> bool:
        return bool(self._query(db, f"SELECT EXISTS (SELECT {self._results} AND {_NEW})").scalar())

    def rows(self, db: Connection, has_new_results: bool) -> Rows:
        """The current result of each item that the file should hold."""
        read = results.scores if self.of_scores else results.generations
        shown = _NEW if has_new_results and not self.accumulates else _NEW_OR_THERE
        return read(db.engine, self.run, shown, model=self.model_id, path=self.path)

    def shortfalls(self, db: Connection) -> list[str]:
        """Notes on the new results that have no score, or whose draft is not ok."""
        if not self.of_scores:
            return results.statuses(db, self.run, _NEW, model=self.model_id)
        query = f"SELECT count(reason), min(reason) {self._results} AND {_NEW}"
        count, reason = self._query(db, query).one()
        return [f"There is no result for {count:,} of them. One reason: {reason}"] if count else []

    def failures(self, db: Connection) -> list[UUID]:
        """The ids of the items whose task failed."""
        return list(self._query(db, f"SELECT item_id {self._results} AND failed").scalars())

    def mark(self, db: Connection, has_new_results: bool, failures: list[UUID]) -> None:
        """Record what was written. An item that has left is forgotten, and is new if it returns."""
        self._query(
            db,
            """DELETE FROM store.deliveries WHERE model_id = %(model)s AND item_id IN (
                   SELECT item_id FROM store.deliveries WHERE model_id = %(model)s
                   EXCEPT SELECT item_id FROM store.run_items WHERE run = %(run)s)""",
        )
        if not has_new_results:
            return
        if not self.accumulates:
            emptied = "model_id = %(model)s AND path = %(path)s"
            self._query(db, f"UPDATE store.deliveries SET path = NULL WHERE {emptied}")
        marked = f"""
            INSERT INTO store.deliveries (item_id, model_id, version_id, path, failed)
            SELECT item_id, %(model)s, version_id, %(path)s, failed
            FROM (SELECT item_id, version_id, item_id = ANY (%(failures)s::uuid[]) AS failed
                  FROM store.run_items WHERE run = %(run)s) r
            WHERE {_NEW}
            ON CONFLICT (item_id, model_id) DO UPDATE
            SET version_id = excluded.version_id, path = excluded.path, failed = excluded.failed
        """
        self._query(db, marked, failures=failures)

    @property
    def _results(self) -> str:
        view = "run_scores" if self.of_scores else "run_generations"
        return f"FROM store.{view} r WHERE run = %(run)s"

    def _query(self, db: Connection, statement: str, **more: Any) -> Any:
        values = {"run": self.run, "model": self.model_id, "path": self.path}
        return db.exec_driver_sql(statement, values | more)
