"""Read a schedule's new and changed files, and spool what each contributes to each item."""

import pickle
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count
from typing import NamedTuple

from ..errors import describe
from ..readers import contributions as readers
from ..readers.contributions import Contribution, ReadReport
from ..readers.diagnostics import SHOWN
from ..readers.folders import Stamp
from ..readers.settings import DocumentOptions, SeriesOptions
from ..readers.spool import Spool
from . import imports
from .collections import Collection


class IncomingFile(NamedTuple):
    """The result of reading one file."""

    attempt: int
    """Identifies this reading of the file among the spooled contributions."""
    stamp: Stamp
    reading: ReadReport
    problem: str | None
    lacks_table: bool


class IncomingFiles:
    """The files that one run reads for a collection.

    Each file is read separately. If one is read again, only the last reading counts.
    """

    def __init__(
        self, collection: Collection, folder: str, texts: Sequence[str], names: Mapping[str, str]
    ) -> None:
        """`texts` lists the files of texts, and `names` maps a series' key to its id."""
        self.files: dict[str, IncomingFile] = {}
        self._collection, self._folder, self._texts, self._names = (
            collection,
            folder,
            set(texts),
            dict(names),
        )
        self._spool, self._attempts = Spool(), count()

    def read(self, path: str, stamp: Stamp, **notation: str) -> None:
        """Read one file. An error becomes that file's problem, and is not raised."""
        attempt, reading, problem = next(self._attempts), ReadReport(), None
        spooled = 0
        try:
            spooled = self._spool_all(attempt, self._contributions(path, reading, notation))
        except Exception as error:  # One bad file must not stop the others.
            reading.is_usable, problem = False, describe(error)
            problem = problem if path in problem else f"{path}: {problem}"
        if reading.diagnostics.fault_count:
            effect = "Their items were not taken" if reading.is_usable else "None of it was taken"
            problem = f"{path} has faults. {effect}:\n{reading.diagnostics.listed(SHOWN)}"
        if lacks_table := not spooled and reading.diagnostics.lacks_table:
            reading.diagnostics.notes.append(f"{path} holds no table.")
        self.files[path] = IncomingFile(attempt, stamp, reading, problem, lacks_table)

    def withdraw(self, withdrawals: Iterable[Contribution]) -> None:
        """Add empty contributions, which apply to the items that their files no longer have.

        A file that has lost even its header is probably a failed download, so it withdraws nothing
        and is reported as a problem.
        """
        for withdrawal in withdrawals:
            path, file = withdrawal.path, self.files[withdrawal.path]
            if file.lacks_table:
                problem = f"{path} holds no table now, so its items stay. Mend it, or delete it."
                self.files[path] = file._replace(problem=problem)
            else:
                self._spool_all(file.attempt, [withdrawal])

    def by_item(self, problems: dict[str, list[str]]) -> Iterator[tuple[str, list[Contribution]]]:
        """Yield each item's id with one contribution for each file.

        An id that a file repeats with other content is added to `problems`.
        """
        valid_attempts = {file.attempt for file in self.files.values() if file.reading.is_usable}
        for name, spooled in self._spool.groups():
            first: dict[str, Contribution] = {}
            for contribution in (
                pickle.loads(data) for attempt, data in spooled if attempt in valid_attempts
            ):
                if (
                    first.setdefault(contribution.path, contribution) != contribution
                    and contribution.content
                ):
                    problems[contribution.path].append(
                        f"{contribution.path} has the id {name!r} twice, "
                        "and only the first was taken."
                    )
            if first:
                yield name, list(first.values())

    def _spool_all(self, attempt: int, contributions: Iterable[Contribution]) -> int:
        """Spool the contributions, and return their count."""
        total = 0
        for contribution in contributions:
            total += 1
            if contribution.content and contribution.key != contribution.name:
                self._names[contribution.key] = contribution.name
            name = (
                self._names.get(contribution.key, contribution.name)
                if contribution.path in self._texts
                else contribution.name
            )
            self._spool.add((attempt, pickle.dumps(contribution)), name)
        return total

    def _contributions(
        self, path: str, reading: ReadReport, notation: Mapping[str, str]
    ) -> Iterator[Contribution]:
        collection = self._collection
        if collection.kind == "corpus":
            document_options = DocumentOptions.model_validate(
                {**collection.reading, "root": self._folder}
            )
            documents = readers.documents_in(path, document_options, collection.language, reading)
            parsable = imports.parsable(documents, collection, reading.diagnostics)
            return (Contribution(path, document.id, document.id, document) for document in parsable)
        remembered = {
            name: value for name, value in collection.reading.items() if value is not None
        }
        options = SeriesOptions.model_validate({**notation, **remembered})
        if path in self._texts:
            return readers.texts_in(path, options, reading)
        return readers.rows_in(path, options, collection.columns, reading)
