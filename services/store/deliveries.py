"""Which results of a run a schedule has yet to write to a file."""

from dataclasses import dataclass
from uuid import UUID

from sqlalchemy import Connection, text

from ..formats import Rows
from . import results

_UNWRITTEN = """NOT EXISTS (
    SELECT FROM store.deliveries d
    WHERE (d.item_id, d.version_id) = (r.item_id, r.version_id) AND d.path <> %(rewritten)s
)"""


@dataclass(frozen=True)
class Delivery:
    run: int
    of_scores: bool

    @property
    def _view(self) -> str:
        return "store.run_scores" if self.of_scores else "store.run_generations"

    def is_due(self, db: Connection) -> bool:
        query = f"SELECT EXISTS (SELECT FROM {self._view} r WHERE run = %(run)s AND {_UNWRITTEN})"
        return bool(db.exec_driver_sql(query, {"run": self.run, "rewritten": ""}).scalar())

    def gaps(self, db: Connection) -> list[str]:
        if not self.of_scores:
            return results.statuses(db, self.run, _UNWRITTEN, rewritten="")
        query = f"SELECT count(reason), min(reason) FROM {self._view} r WHERE run = %(run)s"
        asked = {"run": self.run, "rewritten": ""}
        count, reason = db.exec_driver_sql(f"{query} AND {_UNWRITTEN}", asked).one()
        return [f"There is no result for {count:,} of them. One reason: {reason}"] if count else []

    def failures(self, db: Connection) -> list[UUID]:
        query = text(f"SELECT item_id FROM {self._view} WHERE run = :run AND failed")
        return list(db.scalars(query, {"run": self.run}))

    def rows(self, db: Connection, rewritten: str) -> Rows:
        """Those that are due, and those that were written to the file `rewritten`."""
        read = results.scores if self.of_scores else results.generations
        return read(db.engine, self.run, _UNWRITTEN, rewritten=rewritten)

    def mark(self, db: Connection, path: str, failures: list[UUID]) -> None:
        """An item that failed stays due, until it has a result."""
        statement = text("""
            INSERT INTO store.deliveries AS d (item_id, model_id, version_id, path)
            SELECT item_id, model_id, version_id, :path
            FROM store.run_items JOIN store.named USING (version_id)
            WHERE run = :run AND item_id <> ALL (CAST(:failures AS uuid[]))
            ON CONFLICT (item_id, model_id) DO UPDATE
            SET version_id = excluded.version_id, path = excluded.path
            WHERE d.version_id <> excluded.version_id
        """)
        db.execute(statement, {"run": self.run, "path": path, "failures": failures})
