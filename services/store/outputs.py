"""Write a schedule's output file, without ever overwriting content that Potka did not write."""

import hashlib
import io
import os
import shutil
import tempfile
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from sqlalchemy import Connection, exists, func, select
from sqlalchemy.dialects.postgresql import insert

from ...schema.tables import outputs, schedules
from ..output.atomic import atomic_write
from ..output.formats import WRITERS, Rows
from . import results
from .deliveries import Delivery

# The first half of a two-number advisory lock, which cannot clash with a collection's lock.
_LOCKS = 1

_FIRST_RELEASE_WRITES = """
    SELECT (j.result ->> 'run')::bigint AS run, note = %(note)s AS here
    FROM store.jobs j JOIN store.decisions d ON d.job_id = j.id, unnest(j.notes) note
    WHERE d.model_id = %(model)s AND j.potka = '0.1.0' AND starts_with(note, 'Wrote the new')
    ORDER BY j.id DESC
"""
_NEW_SINCE = """(r.failed OR NOT EXISTS (
    SELECT FROM store.run_items p
    WHERE (p.run, p.item_id, p.version_id) = (%(earlier)s, r.item_id, r.version_id)))"""


class Rendered:
    """Rows rendered into a temporary file, in the format that a path's suffix names."""

    def __init__(self, path: str, table: Rows) -> None:
        self.file = tempfile.SpooledTemporaryFile(max_size=2**24)  # noqa: SIM115
        text = io.TextIOWrapper(self.file, encoding="utf-8", newline="")
        WRITERS[Path(path).suffix[1:].lower()](text, table)
        text.detach().seek(0)
        self.sha256 = hashlib.file_digest(self.file, "sha256").hexdigest()


def write(
    db: Connection, delivery: Delivery, content: Rendered, has_new_results: bool
) -> str | None:
    """Write the output file, or a numbered one beside it if it was edited.

    Returns the path that was written, or None if there was nothing to write.
    """
    intended = delivery.path
    db.execute(select(func.pg_advisory_xact_lock(_LOCKS, func.hashtext(_real(intended)))))
    query = select(outputs).filter_by(model_id=delivery.model_id, intended=intended)
    last = db.execute(query.order_by(outputs.c.written_at.desc()).limit(1)).first()
    is_current = last is not None and last.sha256 == content.sha256
    # If nothing is new, a file that the user has moved away is not written again.
    if not has_new_results and (last is None or is_current or not Path(last.path).exists()):
        return None
    path = next(
        p for p in _alternative_paths(intended) if _can_write(db, delivery, p, content.sha256)
    )
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with atomic_write(Path(path), "wb") as file:
        content.file.seek(0)
        shutil.copyfileobj(content.file, file)
    record = {
        "model_id": delivery.model_id,
        "intended": intended,
        "diverted": path != intended,
        "sha256": content.sha256,
        "written_at": func.clock_timestamp(),
    }
    new = insert(outputs).values(path=_real(path), **record)
    db.execute(new.on_conflict_do_update(index_elements=["path"], set_=record))
    return path


def _alternative_paths(path: str) -> Iterator[str]:
    """Yield drafts.csv, drafts.2.csv, drafts.3.csv and so on."""
    yield path
    yield from (str(Path(path).with_stem(f"{Path(path).stem}.{n}")) for n in count(2))


def _can_write(db: Connection, delivery: Delivery, path: str, wanted: str) -> bool:
    """Whether a path is unused, or holds just what Potka wrote there for this schedule."""
    if not Path(path).exists():
        return True
    if not Path(path).is_file():
        return False
    with Path(path).open("rb") as file:
        current = hashlib.file_digest(file, "sha256").hexdigest()
    record = db.execute(select(outputs).filter_by(path=_real(path))).first()
    if record and record.model_id != delivery.model_id:
        in_use = (schedules.c.model_id == record.model_id) & schedules.c.output.is_not(None)
        if db.scalar(select(exists().where(in_use))):
            return False
    # An attempt that died before its commit left the wanted bytes, and no record of them.
    return current == wanted or current == (
        record.sha256 if record else _hash_from_first_release(db, delivery, path)
    )


def _hash_from_first_release(db: Connection, delivery: Delivery, path: str) -> str | None:
    """The hash of what Potka 0.1 last wrote to a path. It stored none, so this renders it again."""
    parameters = {"model": delivery.model_id, "note": f"Wrote the new results to {path}."}
    writes = db.exec_driver_sql(_FIRST_RELEASE_WRITES, parameters).all()
    if not writes or not writes[0].here:
        return None
    earlier = next(
        (
            write_row.run
            for write_row in writes[1:]
            if not (delivery.accumulates and write_row.here)
        ),
        0,
    )
    if not results.is_stored(db, writes[0].run):
        return None
    read = results.scores if delivery.of_scores else results.generations
    columns, rows = read(db.engine, writes[0].run, _NEW_SINCE, earlier=earlier)
    width = len([name for name in columns if name != "status"])
    return Rendered(path, Rows(columns[:width], (row[:width] for row in rows))).sha256


def _real(path: str) -> str:
    return os.path.realpath(path)
