"""Scanning a folder that other programs write to, and waiting until its files are complete."""

import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from .files import data_files

POLL_SECONDS = 0.25
PATIENCE_SECONDS = 60
"""How long a run waits for files that keep changing, beyond the quiet time itself."""


class Stamp(NamedTuple):
    """A file's size and times. `changed_ns` detects a copy that keeps the modification time."""

    size: int
    modified_ns: int
    changed_ns: int

    def __str__(self) -> str:
        return " ".join(map(str, self))


def stamp_of(path: str) -> Stamp | None:
    """The file's stamp, or None if the file is gone."""
    try:
        status = Path(path).stat()
    except OSError:
        return None
    return Stamp(status.st_size, status.st_mtime_ns, status.st_ctime_ns)


def scan(folder: str, problems: dict[str, str], *, txt: bool, markup: bool) -> list[str]:
    """The data files under a folder. What cannot be opened is put in `problems`, by its path."""

    def report(path: Path, problem: str) -> None:
        problems[_printable(str(path))] = _printable(problem)

    if not Path(folder).is_dir():
        report(Path(folder), f"The worker finds no folder {folder}.")
        return []
    found = []
    for path in data_files(Path(folder), markup, report):
        if path.suffix.lower() == ".txt" and not txt:
            continue
        if _printable(str(path)) != str(path):
            report(path, f"The name of {path} is not UTF-8. Rename it.")
        elif not path.is_file():
            report(path, f"{path} is not a regular file, or the worker may not open it.")
        else:
            found.append(str(path))
    return found


def read_when_still(
    paths: Iterable[str],
    read: Callable[[str, Stamp], None],
    quiet_seconds: float,
    clock: Callable[[], float] = time.time,
    sleep: Callable[[float], None] = time.sleep,
) -> list[str]:
    """Read each file once it is unchanged for `quiet_seconds`, and again if it then changes.

    Returns the files that kept changing or that vanished.
    """
    # A time of change in the future comes from another machine's clock.
    waiting = {
        path: (stamp, min(clock(), stamp.modified_ns / 1e9))
        for path in paths
        if (stamp := stamp_of(path))
    }
    vanished = []
    for _ in range(int((quiet_seconds + PATIENCE_SECONDS) / POLL_SECONDS)):
        for path, (seen, since) in list(waiting.items()):
            if (stamp := stamp_of(path)) is None:
                vanished.append(path)
                del waiting[path]
            elif stamp != seen:
                waiting[path] = stamp, clock()
            elif clock() - since >= quiet_seconds:
                read(path, stamp)
                if stamp_of(path) == stamp:
                    del waiting[path]
        if not waiting:
            break
        sleep(POLL_SECONDS)
    return [*waiting, *vanished]


def _printable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()
