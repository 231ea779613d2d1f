"""Locating and downloading Stanza's model files.

This follows `stanza.resources.common`, and the tests compare the two. That module is not used
because it imports torch, has no timeout, and keeps a download that fails its checksum.
"""

import hashlib
import json
import logging
import os
import runpy
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path
lazy import requests
lazy from filelock import FileLock

from ..errors import InputError, PotkaError, SetupError
from ..languages.codes import STANZA_SCRIPTS, best_match
from ..output.atomic import atomic_write
from . import checksums
from .parse import ParserSpec

FOLDER_VARIABLE = "STANZA_RESOURCES_DIR"
INDEX = "resources.json"
LOCK = "potka.lock"
INDEX_URL = "https://raw.githubusercontent.com/stanfordnlp/stanza-resources/main"
STANFORD_URL = "https://nlp.stanford.edu/software/stanza/stanza-resources/"
HUB_URL = "https://huggingface.co"
TIMEOUTS = (4, 15)
"""Seconds to connect, and seconds of silence."""

PREFERRED_PACKAGES = ("default_fast", "default")
"""A new corpus gets the first of these that the index lists.

`default_fast` leaves out the character language models, which take most of the time in the
languages that have them.
"""

_MALFORMED_INDEX = (AttributeError, LookupError, ValueError)

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Models:
    """The files of one package of a language, for some processors."""

    folder: Path
    language: str
    package: str
    processors: tuple[str, ...]
    files: Mapping[str, Mapping[str, Any]]
    """The index's entry for each file, by its path under the language's folder."""

    def path(self, name: str) -> Path:
        return self.folder / self.language / name

    def missing(self) -> list[str]:
        return [name for name in self.files if not self.path(name).is_file()]

    def checksum(self) -> str:
        return checksums.of_files([self.path(name) for name in sorted(self.files)])


def describe(spec: ParserSpec, processors: Sequence[str], download: bool) -> dict[str, Any]:
    """A spec's `model`, `package` and `checksum`. A folder that the user named is only read."""
    folder = Path(spec.model).expanduser().absolute() if spec.model else host_folder()
    obtain = fetch if download and not spec.model else find
    try:
        models = obtain(folder, spec.language, processors, spec.package)
    except SetupError as error:
        # `stanza.download`, with which users prepare an offline machine, gets only `default`.
        fallback = installed(folder, spec.language, processors).get("default")
        if spec.package or not fallback:
            raise
        log.warning("Using Stanza's slower package 'default', which is on disk. %s", error)
        models = fallback
    model = str(folder) if spec.model else folder_by_variable()
    return {"model": model, "package": models.package, "checksum": models.checksum()}


def locate(spec: ParserSpec, processors: Sequence[str]) -> Models:
    """A spec's models on this host, which need not be the one that resolved it."""
    home = host_folder()
    named = Path(spec.model) if spec.model else home
    try:
        if named == home:
            models = fetch(home, spec.language, processors, spec.package)
        else:
            folder = home if (home / INDEX).exists() and not named.exists() else named
            models = find(folder, spec.language, processors, spec.package)
    except PotkaError as error:
        raise SetupError(
            f"This machine lacks Stanza's model for {spec.language!r}. {error} Copy the models to "
            f"{named}, or start the worker with {FOLDER_VARIABLE} set to a copy of them."
        ) from error
    checksums.require(spec, models.checksum(), f"The models in {models.path('')}")
    return models


@cache
def resources_version() -> str:
    """The version of the models that the installed Stanza needs, read without importing it."""
    package = find_spec("stanza")
    assert package and package.origin
    versions = runpy.run_path(str(Path(package.origin).with_name("_version.py")))
    return str(versions["__resources_version__"])


def host_folder() -> Path:
    """Where Stanza itself would keep models on this host."""
    default = user_cache_path("stanza", "StanfordNLP", resources_version()) / "resources"
    return Path(os.environ.get(FOLDER_VARIABLE) or default).expanduser().absolute()


def folder_by_variable() -> str | None:
    """The folder that `FOLDER_VARIABLE` names, if it is set.

    It is recorded in the spec, since workers do not share the submitter's environment.
    """
    return str(host_folder()) if os.environ.get(FOLDER_VARIABLE) else None


def find(folder: Path, language: str, processors: Sequence[str], package: str | None) -> Models:
    """The models in `folder`, or a SetupError that says what it lacks.

    If `package` is None, it is the first of `PREFERRED_PACKAGES` that the index lists.
    """
    try:
        index = json.loads((folder / INDEX).read_bytes())
        models = _listed(index, folder, language, processors, package)
    except OSError as error:
        raise SetupError(f"{folder / INDEX} cannot be read: {error.strerror}.") from error
    except _MALFORMED_INDEX as error:
        raise SetupError(f"{folder / INDEX} is not Stanza's index of models: {error}.") from error
    if missing := models.missing():
        raise SetupError(f"{models.path(missing[0])} is missing.")
    return models


def installed(folder: Path, language: str, processors: Sequence[str]) -> dict[str, Models]:
    """The language's packages that have all of their files in `folder`, by name."""
    packages = {}
    with suppress(OSError, *_MALFORMED_INDEX):
        index = json.loads((folder / INDEX).read_bytes())
        for name in _language_entry(index, language)[1].get("packages", ()):
            with suppress(InputError):
                packages[name] = _listed(index, folder, language, processors, name)
    return {name: models for name, models in packages.items() if not models.missing()}


def _language_entry(index: Any, language: str) -> tuple[str, dict[str, Any]]:
    """Stanza's code for a language, and its entry in the index, which is empty if it has none."""
    language = best_match(language, index.keys(), STANZA_SCRIPTS) or language
    entry = index.get(language)
    if not isinstance(entry, dict):
        return language, {}
    return _language_entry(index, entry["alias"]) if "alias" in entry else (language, entry)


def _listed(
    index: Any, folder: Path, language: str, processors: Sequence[str], package: str | None
) -> Models:
    """The models that the index lists for a package, whether or not their files are there."""
    language, entry = _language_entry(index, language)
    packages = entry.get("packages", {})
    package = package or next((name for name in PREFERRED_PACKAGES if name in packages), "default")
    if packages and package not in packages:
        raise InputError(
            f"Stanza has no package {package!r} for the language {language!r} ({folder / INDEX}). "
            f"Choose one of {', '.join(packages)} with --parser-package."
        )
    offered = packages.get(package, {})
    offered = offered.get("optional", {}) | offered
    # Only some languages have multiword tokens.
    if lacking := [name for name in processors if name not in offered and name != "mwt"]:
        what = f"no {lacking[0]} model in its package {package!r}" if offered else "no models"
        raise InputError(f"Stanza has {what} for the language {language!r} ({folder / INDEX}).")
    chosen = {name: offered[name] for name in processors if name in offered}
    files = {}
    for kind, name in chosen.items():
        # The "identity" lemmatiser and other libraries' tokenisers have no file.
        if model := entry.get(kind, {}).get(name):
            files[f"{kind}/{name}.pt"] = model
            for need in model.get("dependencies", ()):
                kind, name = need["model"], need["package"]
                files[f"{kind}/{name}.pt"] = entry[kind][name]
    return Models(folder, language, package, tuple(chosen), files)


def fetch(
    folder: Path,
    language: str,
    processors: Sequence[str],
    package: str | None,
    reuse: Path | None = None,
) -> Models:
    """The models in `folder`, downloading what it lacks. One process does; the others wait.

    A file that the folder `reuse` already has, with the right MD5, is not downloaded again.
    """
    with suppress(SetupError):
        return find(folder, language, processors, package)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / LOCK):
            _complete(folder, language, processors, package, reuse)
    except (OSError, *_MALFORMED_INDEX) as error:  # The errors of `requests` are among these.
        raise SetupError(f"It could not be downloaded to {folder}: {error}.") from error
    return find(folder, language, processors, package)


def _complete(
    folder: Path, language: str, processors: Sequence[str], package: str | None, reuse: Path | None
) -> None:
    version = os.environ.get("STANZA_RESOURCES_VERSION") or resources_version()
    # An existing index is kept, since a newer one may list other files for languages in use.
    if not (folder / INDEX).exists():
        site = os.environ.get("STANZA_RESOURCES_URL") or INDEX_URL
        site = STANFORD_URL if site.lower() in ("stanford", "stanfordnlp") else site
        _download(f"{site}/resources_{version}.json", folder / INDEX, (), language)
    index = json.loads((folder / INDEX).read_bytes())
    models = _listed(index, folder, language, processors, package)
    pattern = os.environ.get("STANZA_MODEL_URL", "default")
    if pattern.lower() == "default":
        pattern = index.get("url", "")
    if mirror := os.environ.get("HF_ENDPOINT"):
        pattern = pattern.replace(HUB_URL, mirror.rstrip("/"))
    for name in models.missing() if pattern else ():
        url = pattern.format(resources_version=version, lang=models.language, filename=name)
        entry = models.files[name]
        md5s = entry["md5"], entry.get("alternate_md5")
        if reuse and (have := reuse / models.language / name).is_file() and _md5(have) in md5s:
            link(have, models.path(name))
        else:
            _download(url, models.path(name), md5s, language)


def link(source: Path, path: Path) -> None:
    """Give a file a second name: a hard link where the file system has them, or else a copy."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        path.hardlink_to(source.resolve())
    except OSError:
        with source.open("rb") as original, atomic_write(path, "wb") as copy:
            shutil.copyfileobj(original, copy)


def _md5(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, partial(hashlib.md5, usedforsecurity=False)).hexdigest()


def _download(url: str, path: Path, md5s: Sequence[str | None], language: str) -> None:
    """Download a file atomically, and check it against `md5s`, which is empty for the index."""
    path.parent.mkdir(parents=True, exist_ok=True)
    unchecked = path.with_suffix(".partial")
    try:
        with (
            requests.get(url, stream=True, timeout=TIMEOUTS) as reply,
            unchecked.open("wb") as file,
        ):
            reply.raise_for_status()
            log.warning("Downloading %s, once, to %s", url, path.parent)
            file.writelines(reply.iter_content(1 << 20))
        if not md5s:
            json.loads(unchecked.read_bytes())  # A proxy's login page must not become the index.
        elif _md5(unchecked) not in md5s:
            raise ValueError(
                f"{url} does not match its checksum. If Stanford has replaced the file, get the "
                f"current models: potka download {language}"
            )
        unchecked.replace(path)
    except requests.exceptions.SSLError as error:
        raise OSError(
            f"{url} has no certificate that this machine trusts ({error}). If your own authority "
            "or proxy signed it, name the authority's file in REQUESTS_CA_BUNDLE"
        ) from error
    except (requests.ConnectionError, requests.Timeout) as error:
        raise OSError(f"no answer from {url}") from error
    finally:
        unchecked.unlink(missing_ok=True)
