"""The files that one run reads for a collection, with their contributions kept on disk."""

import pickle
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count
from typing import NamedTuple

from ..errors import describe
from ..readers import contributions as readers
from ..readers.contributions import Contribution, Reading
from ..readers.findings import SHOWN
from ..readers.folders import Stamp
from ..readers.settings import DocumentOptions, SeriesOptions
from ..readers.spool import Spool
from . import imports
from .collections import Collection


class IncomingFile(NamedTuple):
    attempt: int
    stamp: Stamp
    reading: Reading
    problem: str | None
    lacks_table: bool


class IncomingFiles:
    """Each file is read alone. If it is read again, only the last attempt counts."""

    def __init__(
        self, into: Collection, folder: str, texts: Sequence[str], names: Mapping[str, str]
    ) -> None:
        """`texts` are the files that hold texts, and `names` the series of keys that are no ids."""
        self.files: dict[str, IncomingFile] = {}
        self._into, self._folder, self._texts, self._names = into, folder, set(texts), dict(names)
        self._spool, self._attempts = Spool(), count()

    def read(self, path: str, stamp: Stamp, **notation: str) -> None:
        attempt, reading, problem = next(self._attempts), Reading(), None
        kept = 0
        try:
            kept = self._keep(attempt, self._contributions(path, reading, notation))
        except Exception as error:  # Whatever a reader makes of one file, the others go on.
            reading.is_usable, problem = False, describe(error)
            problem = problem if path in problem else f"{path}: {problem}"
        if reading.findings.fault_count:
            cost = "Their items were not taken" if reading.is_usable else "None of it was taken"
            problem = f"{path} has faults. {cost}:\n{reading.findings.listed(SHOWN)}"
        if lacks_table := not kept and reading.findings.lacks_table:
            reading.findings.notes.append(f"{path} holds no table.")
        self.files[path] = IncomingFile(attempt, stamp, reading, problem, lacks_table)

    def withdraw(self, withdrawals: Iterable[Contribution]) -> None:
        """Add contributions of nothing, which count for the items that their files lack now.

        A file that has lost even its header is more likely a failed download, and is a problem.
        """
        for withdrawal in withdrawals:
            path, file = withdrawal.path, self.files[withdrawal.path]
            if file.lacks_table:
                problem = f"{path} holds no table now, so its items stay. Mend it, or delete it."
                self.files[path] = file._replace(problem=problem)
            else:
                self._keep(file.attempt, [withdrawal])

    def by_item(self, problems: dict[str, list[str]]) -> Iterator[tuple[str, list[Contribution]]]:
        """Each item's id with one contribution a file. An id that a file repeats is a problem."""
        counted = {file.attempt for file in self.files.values() if file.reading.is_usable}
        for name, kept in self._spool.groups():
            first: dict[str, Contribution] = {}
            for one in (pickle.loads(data) for attempt, data in kept if attempt in counted):
                if first.setdefault(one.path, one) != one and one.content:
                    problems[one.path].append(
                        f"{one.path} has the id {name!r} twice, and only the first was taken."
                    )
            if first:
                yield name, list(first.values())

    def _keep(self, attempt: int, contributions: Iterable[Contribution]) -> int:
        """Spool the contributions, and return their count."""
        kept = 0
        for one in contributions:
            kept += 1
            if one.content and one.key != one.name:
                self._names[one.key] = one.name
            name = self._names.get(one.key, one.name) if one.path in self._texts else one.name
            self._spool.add((attempt, pickle.dumps(one)), name)
        return kept

    def _contributions(
        self, path: str, reading: Reading, notation: Mapping[str, str]
    ) -> Iterator[Contribution]:
        into = self._into
        if into.kind == "corpus":
            asked = DocumentOptions.model_validate({**into.reading, "root": self._folder})
            documents = readers.documents_in(path, asked, into.language, reading)
            suited = imports.suited(documents, into, reading.findings)
            return (Contribution(path, one.id, one.id, one) for one in suited)
        given = {name: value for name, value in into.reading.items() if value is not None}
        options = SeriesOptions.model_validate({**notation, **given})
        if path in self._texts:
            return readers.texts_in(path, options, reading)
        return readers.rows_in(path, options, into.columns, reading)
