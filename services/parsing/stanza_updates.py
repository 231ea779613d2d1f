"""Stanza's models after Stanford has replaced files, which it does within a version.

Machines that download at different times then hold different files. No file is ever lost: each
set other than the folder's own is kept in a subfolder named after its checksum.
"""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

lazy from filelock import FileLock

from ..errors import PotkaError, SetupError
from ..output.atomic import atomic_write
from . import stanza_files
from .parse import ParserSpec
from .stanza_files import INDEX, LOCK, Models

KEPT = "potka-kept"


def locate(spec: ParserSpec, processors: Sequence[str]) -> Models:
    """A spec's models: the usual ones, a set that was kept, or those that are published now."""
    own = stanza_files.host_folder()
    folder = Path(spec.model) if spec.model else own
    kept = folder / KEPT / spec.checksum
    if (kept / INDEX).exists():
        return stanza_files.locate(spec.but(model=str(kept)), processors)
    try:
        return stanza_files.locate(spec, processors)
    except SetupError as error:
        if folder != own:
            raise
        try:
            with _published(own, spec.language, processors) as published:
                if published.checksum() == spec.checksum:
                    _keep(published, own)
                    return stanza_files.find(kept, spec.language, processors)
        except PotkaError, OSError:
            raise error from None
    raise SetupError(
        f"Stanza's models for {spec.language!r} that the job was submitted with (checksum "
        f"{spec.checksum}) are not on this machine, and Stanford now publishes others. To move to "
        f"those, run `potka download {spec.language}` where you submit jobs, and submit again. To "
        f"stay with the old ones, copy that machine's folder of models to {kept} here."
    )


def update(language: str, processors: Sequence[str]) -> tuple[Models, bool]:
    """Make the published models this machine's own. Also says whether other files were here."""
    own = stanza_files.host_folder()
    with _published(own, language, processors) as published:
        try:
            old = stanza_files.find(own, language, processors)
        except PotkaError:
            old = None
        if old and old.checksum() == published.checksum():
            return old, False
        if old:
            _keep(old, own)
        for name in published.files:
            path = own / published.language / name
            path.parent.mkdir(parents=True, exist_ok=True)
            published.path(name).replace(path)
        _merge_index(published, own)
    return stanza_files.find(own, language, processors), old is not None


@contextmanager
def _published(own: Path, language: str, processors: Sequence[str]) -> Iterator[Models]:
    """The models that are published now, in a temporary folder, with `own` locked."""
    own.mkdir(parents=True, exist_ok=True)
    with FileLock(own / LOCK), TemporaryDirectory(prefix="potka-", dir=own) as folder:
        yield stanza_files.fetch(Path(folder), language, processors, reuse=own)


def _keep(models: Models, own: Path) -> None:
    kept = own / KEPT / models.checksum()
    for name in models.files:
        stanza_files.link(models.path(name), kept / models.language / name)
    # The index comes last, so a set that has one is whole.
    stanza_files.link(models.folder / INDEX, kept / INDEX)


def _merge_index(published: Models, own: Path) -> None:
    """Take the new index, except for other languages whose files are here."""
    index = json.loads((published.folder / INDEX).read_bytes())
    with suppress(OSError, ValueError):
        for language, entry in json.loads((own / INDEX).read_bytes()).items():
            if language != published.language and (own / language).is_dir():
                index[language] = entry
    with atomic_write(own / INDEX) as file:
        json.dump(index, file)
