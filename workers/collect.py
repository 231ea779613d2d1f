"""collect: take what has appeared or changed in a schedule's folders."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Set

from sqlalchemy import Connection

from ..services import config
from ..services.errors import InputError
from ..services.jobs import lifecycle
from ..services.jobs.work import Task
from ..services.readers import folders
from ..services.readers.findings import SHOWN
from ..services.store import collections, contributions
from ..services.store.arrivals import Arrivals
from ..services.store.collections import Collection
from ..services.store.contributions import Known
from ..services.store.intake import Intake, is_training_data
from .stage import Stage, Store, whole


def run(db: Connection, task: Task) -> Store:
    options = task.step.options
    into = collections.get(db, task.step.snapshot.collection_id)
    watched = [folder for folder in (options["folder"], options.get("texts_folder")) if folder]
    problems: dict[str, str] = {}
    is_corpus = into.kind == "corpus"
    # Beside tables, a .txt file is a README, unless the dataset's own tables are called so.
    txt = is_corpus or bool(into.reading.get("input_format"))
    data = folders.scan(watched[0], problems, txt=txt, markup=is_corpus)
    texts = folders.scan(watched[1], problems, txt=True, markup=False) if watched[1:] else []
    present = {*data, *texts}
    known = contributions.files(db, into.id)
    # Tables come first, since they name the series that texts belong to.
    due = [path for path in [*sorted(present - {*texts}), *texts] if _is_due(path, known)]
    names = contributions.names_by_key(db, into.id) if {*due} & {*texts} else {}
    arrivals = Arrivals(into, watched[0], texts, names)
    problems |= _read(arrivals, due, known)
    # Taking the same files again changes nothing, so this may commit before the task does.
    with db.engine.begin() as writing:
        into = collections.lock(writing, into.name, into.kind)
        contributions.clear_problems(writing, into.id, watched)
        notes, problems = _take(writing, into, arrivals, present, problems)
        lifecycle.record(writing, task.step.job_id, notes)
    if problems:
        hint = f"A schedule reads files with the options of the last `potka {into.kind} add`."
        raise InputError("\n".join([*problems.values(), hint]))
    return lambda db: None


def _is_due(path: str, known: Mapping[str, Known]) -> bool:
    """Whether a file is new or changed, or had a problem, which a change elsewhere may mend."""
    last = known.get(path, Known())
    return bool(last.problem) or last.stamp != str(folders.stamp_of(path))


def _read(arrivals: Arrivals, due: list[str], known: Mapping[str, Known]) -> dict[str, str]:
    """Read the files, and return the problems of those that would not stay still."""
    unread = folders.read_when_still(due, arrivals.read, config.load().settle_seconds)
    # One day's file may not show whether 03/04 is in March, though other files do.
    notations = [one.notation for one in known.values()]
    notations += [file.reading.notation for file in arrivals.files.values()]
    if notation := _agreed(notations):
        for path, file in list(arrivals.files.items()):
            if file.problem and path not in unread:
                arrivals.read(path, file.stamp, **notation)
                unread += [path] if folders.stamp_of(path) != file.stamp else []
    for path in unread:
        arrivals.files.pop(path, None)
    return {
        path: f"{path} is still being written, so it is left for the next run."
        for path in unread
        if folders.stamp_of(path)
    }


def _agreed(notations: Iterable[Mapping[str, str]]) -> dict[str, str]:
    """The options on which no two files disagree."""
    values = defaultdict(set)
    for notation in notations:
        for option, value in notation.items():
            values[option].add(value)
    return {option: seen.pop() for option, seen in values.items() if len(seen) == 1}


def _take(
    db: Connection, into: Collection, arrivals: Arrivals, present: Set[str], unread: dict[str, str]
) -> tuple[list[str], dict[str, str]]:
    """Change the locked collection, and record the files. Returns notes and each file's problem."""
    known, files = contributions.files(db, into.id), arrivals.files
    keeps = is_training_data(db, into.id)
    if not keeps:
        # A file with a fault may still have the items that were not read from it.
        whole_files = [path for path, file in files.items() if not file.problem]
        arrivals.withdraw(contributions.withdrawals(db, into.id, whole_files))
    by_age = sorted(files, key=lambda path: (files[path].stamp.modified_ns, path))
    stamps = {path: str(files[path].stamp) for path in by_age if files[path].reading.is_usable}
    contributions.save_files(db, into.id, {path: Known() for path in stamps if path not in known})
    intake = Intake(db, into, keeps, known, stamps, present)
    added = intake.take(arrivals.by_item(intake.problems))

    problems = dict(unread)
    for path, file in files.items():
        if found := [*filter(None, [file.problem]), *intake.problems[path][:SHOWN]]:
            problems[path] = "\n".join(found)
    records = {path: known.get(path, Known()) for path in problems}
    records |= {path: Known(stamps[path], None, files[path].reading.notation) for path in stamps}
    contributions.save_files(
        db,
        into.id,
        {path: one._replace(problem=problems.get(path)) for path, one in records.items()},
    )
    clean = [file for file in files.values() if not file.problem]
    notes = dict.fromkeys(note for file in clean for note in file.reading.findings.notes)
    return [*list(notes)[:SHOWN], *(added.told(into) if files else ())], problems


STAGE = Stage("files", whole, run, vital=False, seconds=6 * 3600)
