"""The files that schedules write. Potka replaces a file only while it holds what Potka wrote."""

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

# With a second number it names an advisory lock, apart from those that one number names.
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
    """Rows in the format that a path's suffix names, in a temporary file."""

    def __init__(self, path: str, table: Rows) -> None:
        self.file = tempfile.SpooledTemporaryFile(max_size=2**24)  # noqa: SIM115
        text = io.TextIOWrapper(self.file, encoding="utf-8", newline="")
        WRITERS[Path(path).suffix[1:].lower()](text, table)
        text.detach().seek(0)
        self.sha256 = hashlib.file_digest(self.file, "sha256").hexdigest()


def write(
    db: Connection, delivery: Delivery, content: Rendered, has_new_results: bool
) -> str | None:
    """Write the output, or a file beside it if it is someone else's. Returns the path, if any."""
    intended = delivery.path
    db.execute(select(func.pg_advisory_xact_lock(_LOCKS, func.hashtext(_real(intended)))))
    own = select(outputs).filter_by(model_id=delivery.model_id, intended=intended)
    last = db.execute(own.order_by(outputs.c.written_at.desc()).limit(1)).first()
    is_current = last is not None and last.sha256 == content.sha256
    # With nothing new, a file that was taken away has served, and is not brought back.
    if not has_new_results and (last is None or is_current or not Path(last.path).exists()):
        return None
    path = next(p for p in _places(intended) if _is_free(db, delivery, p, content.sha256))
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


def _places(path: str) -> Iterator[str]:
    """drafts.csv, drafts.2.csv, drafts.3.csv and so on."""
    yield path
    yield from (str(Path(path).with_stem(f"{Path(path).stem}.{n}")) for n in count(2))


def _is_free(db: Connection, delivery: Delivery, path: str, wanted: str) -> bool:
    if not Path(path).exists():
        return True
    if not Path(path).is_file():
        return False
    with Path(path).open("rb") as file:
        found = hashlib.file_digest(file, "sha256").hexdigest()
    record = db.execute(select(outputs).filter_by(path=_real(path))).first()
    if record and record.model_id != delivery.model_id:
        in_use = (schedules.c.model_id == record.model_id) & schedules.c.output.is_not(None)
        if db.scalar(select(exists().where(in_use))):
            return False
    # An attempt that died before its commit left the wanted bytes, and no record of them.
    return found == wanted or found == (
        record.sha256 if record else _first_release(db, delivery, path)
    )


def _first_release(db: Connection, delivery: Delivery, path: str) -> str | None:
    """The hash of what Potka 0.1 last wrote there. It stored none, so the file is made again."""
    asked = {"model": delivery.model_id, "note": f"Wrote the new results to {path}."}
    writes = db.exec_driver_sql(_FIRST_RELEASE_WRITES, asked).all()
    if not writes or not writes[0].here:
        return None
    earlier = next((one.run for one in writes[1:] if not (delivery.accumulates and one.here)), 0)
    if not results.is_stored(db, writes[0].run):
        return None
    read = results.scores if delivery.of_scores else results.generations
    columns, rows = read(db.engine, writes[0].run, _NEW_SINCE, earlier=earlier)
    width = len([name for name in columns if name != "status"])
    return Rendered(path, Rows(columns[:width], (row[:width] for row in rows))).sha256


def _real(path: str) -> str:
    return os.path.realpath(path)
