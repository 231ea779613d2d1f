"""Updating Stanza's models, whose files Stanford sometimes replaces without a new version.

Machines that download at different times then hold different files. Stored jobs and rankers need
theirs, so every set but the current one is archived in a subfolder named after its checksum.
"""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

lazy from filelock import FileLock

from ..errors import InputError, PotkaError, SetupError
from ..output.atomic import atomic_write
from . import stanza_files
from .parse import ParserSpec
from .stanza_files import INDEX, LOCK, Models

ARCHIVE = "potka-kept"


def locate(spec: ParserSpec, processors: Sequence[str]) -> Models:
    """A spec's models: the current ones, an archived set, or else those published now."""
    home = stanza_files.host_folder()
    folder = Path(spec.model) if spec.model else home
    archived = folder / ARCHIVE / spec.checksum
    if (archived / INDEX).exists():
        return stanza_files.locate(spec.but(model=str(archived)), processors)
    try:
        return stanza_files.locate(spec, processors)
    except SetupError as error:
        if folder != home:
            raise
        try:
            with _staging_folder(home) as staging:
                published = stanza_files.fetch(
                    staging, spec.language, processors, spec.package, reuse=home
                )
                if published.checksum() == spec.checksum:
                    _archive(published, home)
                    return stanza_files.find(archived, spec.language, processors, spec.package)
        except PotkaError, OSError:
            raise error from None
    raise SetupError(
        f"Stanza's models for {spec.language!r} that the job was submitted with (checksum "
        f"{spec.checksum}) are not on this machine, and Stanford now publishes others. To move to "
        f"those, run `potka download {spec.language}` where you submit jobs, and submit again. To "
        f"stay with the old ones, copy that machine's folder of models to {archived} here."
    )


def update(language: str, processors: Sequence[str]) -> tuple[Models, bool]:
    """Install the published files of the preferred package and of every installed one.

    Returns the preferred package's models, and whether any installed package has changed.
    Packages share files, so they can only be updated together.
    """
    home = stanza_files.host_folder()
    with _staging_folder(home) as staging:
        installed = stanza_files.installed(home, language, processors)
        preferred = stanza_files.fetch(staging, language, processors, None, reuse=home)
        published = {preferred.package: preferred}
        for package in installed:
            with suppress(InputError):  # The package has been withdrawn.
                published[package] = stanza_files.fetch(
                    staging, language, processors, package, reuse=home
                )
        outdated = [
            models
            for package, models in installed.items()
            if package not in published or models.checksum() != published[package].checksum()
        ]
        if outdated or preferred.package not in installed:
            for models in outdated:
                _archive(models, home)
            for name in {name for models in published.values() for name in models.files}:
                path = home / preferred.language / name
                path.parent.mkdir(parents=True, exist_ok=True)
                preferred.path(name).replace(path)
            _merge_index(preferred, home)
    return stanza_files.find(home, language, processors, preferred.package), bool(outdated)


@contextmanager
def _staging_folder(home: Path) -> Iterator[Path]:
    """A temporary folder to download into, inside `home`, which is locked meanwhile."""
    home.mkdir(parents=True, exist_ok=True)
    with FileLock(home / LOCK), TemporaryDirectory(prefix="potka-", dir=home) as folder:
        yield Path(folder)


def _archive(models: Models, home: Path) -> None:
    archived = home / ARCHIVE / models.checksum()
    for name in models.files:
        stanza_files.link(models.path(name), archived / models.language / name)
    # The index comes last, so an archived set that has one is complete.
    stanza_files.link(models.folder / INDEX, archived / INDEX)


def _merge_index(published: Models, home: Path) -> None:
    """Take the new index, except for other languages whose files are here."""
    index = json.loads((published.folder / INDEX).read_bytes())
    with suppress(OSError, ValueError):
        for language, entry in json.loads((home / INDEX).read_bytes()).items():
            if language != published.language and (home / language).is_dir():
                index[language] = entry
    with atomic_write(home / INDEX) as file:
        json.dump(index, file)
