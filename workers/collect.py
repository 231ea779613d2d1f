"""collect: add the files that have appeared or changed in a schedule's folder."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import Connection

from ..services.errors import InputError
from ..services.jobs import lifecycle, schedules
from ..services.jobs.work import Step, Task
from ..services.readers.files import data_files
from ..services.readers.settings import DocumentOptions, SeriesOptions
from ..services.store import collections, imports
from ..services.store.collections import Collection
from ..services.store.membership import Added
from .stage import Stage, Store, whole

Stamps = dict[str, str]
"""The size and the time of change of each file."""


def run(db: Connection, task: Task) -> Store:
    into = collections.get(db, task.step.snapshot.collection_id)
    # Beside tables, a .txt file is a README, unless the dataset's own tables are called so.
    takes_txt = into.kind == "corpus" or bool(into.reading.get("input_format"))
    data = _stamps(task.step.options["folder"], takes_txt, markup=into.kind == "corpus")
    texts = _stamps(task.step.options.get("texts_folder"), takes_txt=True)
    data = {path: stamp for path, stamp in data.items() if path not in texts}
    intake = _Intake(db, task.step, into, data, texts, schedules.collected(db, into.id))
    fresh = [path for path in data | texts if not intake.has(path)]
    changed = [path for path in fresh if path in intake.known]
    unseen = [path for path in fresh if path not in intake.known]
    batches = [changed, unseen] if into.kind == "corpus" else [fresh]
    if faults := [fault for batch in batches for fault in _sifting(intake.take, batch)]:
        hint = f"A schedule reads files with the options of the last `potka {into.kind} add`."
        raise InputError("\n".join([*dict.fromkeys(faults), hint]))
    return lambda db: None


@dataclass
class _Intake:
    db: Connection
    step: Step
    into: Collection
    data: Stamps
    texts: Stamps
    known: Stamps

    def has(self, path: str) -> bool:
        return self.known.get(path) == self.data.get(path, self.texts.get(path))

    def take(self, paths: list[str]) -> None:
        stamps = {path: self.data.get(path) or self.texts[path] for path in paths}
        add = self._documents if self.into.kind == "corpus" else self._series
        # Adding the same file again changes nothing, so this may commit before the task does.
        with self.db.engine.begin() as writing:
            added = add(writing, stamps)
            schedules.mark_collected(writing, self.into.id, stamps)
            lifecycle.record(writing, self.step.job_id, added.told(self.into))
        self.known |= stamps

    def _documents(self, db: Connection, files: Stamps) -> Added:
        """A changed file replaces what it gave before. A new one may not take another's ids."""
        options = DocumentOptions(**{**self.into.reading, "root": self.step.options["folder"]})
        paths, changed = list(map(Path, files)), files.keys() <= self.known.keys()
        return imports.add_documents(db, self.into.name, paths, options, replace=changed)[1]

    def _series(self, db: Connection, files: Stamps) -> Added:
        """With all the files that were taken before: a series and its texts may span several."""
        data, texts = (
            [Path(path) for path in stamps if path in files or self.has(path)]
            for stamps in (self.data, self.texts)
        )
        if not data:
            return Added(0, 0, 0, [])
        options = SeriesOptions.model_validate(self.into.reading)
        return imports.add_series(
            db, self.into.name, data, texts, options, replace=True, keep_fuller=True
        )[1]


def _sifting(take: Callable[[list[str]], None], paths: list[str]) -> Iterator[str]:
    """Take them all at once, or else by halves, so that a bad file holds up no other."""
    try:
        if paths:
            take(paths)
    except InputError as error:
        if len(paths) == 1:
            yield str(error)
            return
        yield from _sifting(take, paths[: len(paths) // 2])
        yield from _sifting(take, paths[len(paths) // 2 :])


def _stamps(folder: str | None, takes_txt: bool, markup: bool = False) -> Stamps:
    if folder is None:
        return {}
    if not Path(folder).is_dir():
        raise InputError(f"The worker finds no folder {folder}.")
    files = (
        file
        for file in data_files(Path(folder), markup)
        if takes_txt or file.suffix.lower() != ".txt"
    )
    return {str(file): f"{file.stat().st_size} {file.stat().st_mtime_ns}" for file in files}


STAGE = Stage("files", whole, run, vital=False, seconds=6 * 3600)
