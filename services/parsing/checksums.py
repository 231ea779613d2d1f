"""Checksums of a parser's files and libraries, so that every host gives the same parse."""

import hashlib
from collections.abc import Iterable, Sequence
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from platformdirs import user_cache_path

from ..errors import SetupError
from .parse import ParserSpec

LENGTH = 16

_PREFIX = "1"
"""Part of every checksum. It must never change, since stored rankers hold checksums."""


def of_files(paths: Sequence[Path]) -> str:
    """The checksum of some files, cached on disk until one changes, since models are large."""
    try:
        states = ((path.absolute(), path.stat()) for path in paths)
        state = _join(f"{p} {s.st_size} {s.st_mtime_ns} {s.st_ctime_ns}" for p, s in states)
        cached = user_cache_path("potka") / "checksums" / state
        with suppress(OSError):
            if len(known := cached.read_text()) == LENGTH:
                return known
        checksum = _join(map(_digest, paths))
    except OSError as error:
        raise SetupError(f"{error.filename} cannot be read: {error.strerror}.") from error
    with suppress(OSError):
        cached.parent.mkdir(parents=True, exist_ok=True)
        cached.write_text(checksum)
    return checksum


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def of_libraries(names: Iterable[str]) -> str:
    """The checksum of the installed versions of some libraries."""
    return _join(f"{name}=={version(name)}" for name in names)


def require(spec: ParserSpec, found: str, what: str) -> None:
    """Raise a SetupError if `found` is not the spec's checksum. `what` names the files."""
    if found != spec.checksum:
        raise SetupError(
            f"{what} on this machine are not those that the job was submitted with (checksum "
            f"{found}, not {spec.checksum}). Put the same on every machine, and then run: "
            "potka parse CORPUS"
        )


def _join(parts: Iterable[str]) -> str:
    joined = " ".join([_PREFIX, *parts]).encode(errors="replace")
    return hashlib.sha256(joined).hexdigest()[:LENGTH]
