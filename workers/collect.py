"""The stage `collect`: import the new and changed files of a schedule's folders."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Set

from sqlalchemy import Connection

from ..services import config
from ..services.errors import InputError
from ..services.jobs import lifecycle
from ..services.jobs.payloads import CollectPayload
from ..services.jobs.steps import Task
from ..services.readers import folders
from ..services.readers.diagnostics import SHOWN
from ..services.store import collections, contributions
from ..services.store.collections import Collection
from ..services.store.contributions import CollectedFile
from ..services.store.incoming import IncomingFiles
from ..services.store.notes import merge_repeated
from ..services.store.sync import CollectionSync, is_training_data
from .stage import Stage, Store, single_task


def run(db: Connection, task: Task[CollectPayload]) -> Store:
    payload = task.step.payload
    collection = collections.get(db, task.step.snapshot.collection_id)
    watched = [folder for folder in (payload.folder, payload.texts_folder) if folder]
    problems: dict[str, str] = {}
    is_corpus = collection.kind == "corpus"
    # In a dataset's folder a .txt file is ignored, unless the last import named a format.
    txt = is_corpus or bool(collection.reading.get("input_format"))
    data = folders.scan(watched[0], problems, txt=txt, markup=is_corpus)
    texts = folders.scan(watched[1], problems, txt=True, markup=False) if watched[1:] else []
    present = {*data, *texts}
    known = contributions.files(db, collection.id)
    # Tables come first, since they name the series that texts belong to.
    changed = [
        path for path in [*sorted(present - {*texts}), *texts] if _needs_reading(path, known)
    ]
    names = contributions.names_by_key(db, collection.id) if {*changed} & {*texts} else {}
    incoming = IncomingFiles(collection, watched[0], texts, names)
    problems |= _read(incoming, changed, known)
    # Importing the same files again changes nothing, so this can commit before the task does.
    with db.engine.begin() as writing:
        collection = collections.lock(writing, collection.name, collection.kind)
        contributions.clear_problems(writing, collection.id, watched)
        notes, problems = _import_files(writing, collection, incoming, present, problems)
        lifecycle.record(writing, task.step.job_id, notes)
    if problems:
        hint = f"A schedule reads files with the options of the last `potka {collection.kind} add`."
        raise InputError("\n".join([*problems.values(), hint]))
    return lambda db: None


def _needs_reading(path: str, known: Mapping[str, CollectedFile]) -> bool:
    """Whether a file is new, has changed, or had a problem that another change may have solved."""
    last = known.get(path, CollectedFile())
    return bool(last.problem) or last.stamp != str(folders.stamp_of(path))


def _read(
    incoming: IncomingFiles, changed: list[str], known: Mapping[str, CollectedFile]
) -> dict[str, str]:
    """Read the files, and return a problem for each one that is still being written."""
    unread = folders.read_when_still(changed, incoming.read, config.load().settle_seconds)
    # Other files may settle a date order or a decimal mark that one file leaves ambiguous.
    notations = [record.notation for record in known.values()]
    notations += [file.reading.notation for file in incoming.files.values()]
    if notation := _common_notation(notations):
        for path, file in list(incoming.files.items()):
            if file.problem and path not in unread:
                incoming.read(path, file.stamp, **notation)
                unread += [path] if folders.stamp_of(path) != file.stamp else []
    for path in unread:
        incoming.files.pop(path, None)
    return {
        path: f"{path} is still being written, so it is left for the next run."
        for path in unread
        if folders.stamp_of(path)
    }


def _common_notation(notations: Iterable[Mapping[str, str]]) -> dict[str, str]:
    """The date order and decimal mark, as far as no two files disagree on them."""
    values = defaultdict(set)
    for notation in notations:
        for option, value in notation.items():
            values[option].add(value)
    return {option: seen.pop() for option, seen in values.items() if len(seen) == 1}


def _import_files(
    db: Connection,
    collection: Collection,
    incoming: IncomingFiles,
    present: Set[str],
    unread: dict[str, str],
) -> tuple[list[str], dict[str, str]]:
    """Apply the files to the locked collection. Returns notes, and the problem of each file."""
    known, files = contributions.files(db, collection.id), incoming.files
    keeps_items = is_training_data(db, collection.id)
    if not keeps_items:
        # A file with a fault withdraws nothing, since it may hold items that could not be read.
        whole_files = [path for path, file in files.items() if not file.problem]
        incoming.withdraw(contributions.withdrawals(db, collection.id, whole_files))
    by_age = sorted(files, key=lambda path: (files[path].stamp.modified_ns, path))
    stamps = {path: str(files[path].stamp) for path in by_age if files[path].reading.is_usable}
    contributions.save_files(
        db, collection.id, {path: CollectedFile() for path in stamps if path not in known}
    )
    sync = CollectionSync(db, collection, keeps_items, known, stamps, present)
    added = sync.apply(incoming.by_item(sync.problems))

    problems = dict(unread)
    for path, file in files.items():
        if found := [*filter(None, [file.problem]), *sync.problems[path][:SHOWN]]:
            problems[path] = "\n".join(found)
    records = {path: known.get(path, CollectedFile()) for path in problems}
    records |= {
        path: CollectedFile(stamps[path], None, files[path].reading.notation) for path in stamps
    }
    contributions.save_files(
        db,
        collection.id,
        {path: record._replace(problem=problems.get(path)) for path, record in records.items()},
    )
    clean = [file for file in files.values() if not file.problem]
    notes = merge_repeated((n for file in clean for n in file.reading.diagnostics.notes), [*files])
    return [*notes[:SHOWN], *(added.summary(collection) if files else ())], problems


STAGE = Stage(CollectPayload, "files", single_task, run, stops_job=False, seconds=6 * 3600)
