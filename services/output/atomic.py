"""Atomic writes: a file gets all of its new content, or stays as it was."""

import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, Literal


@contextmanager
def atomic_write(
    path: Path, mode: Literal["w", "wb"] = "w", *, private: bool = False
) -> Iterator[IO[Any]]:
    """A temporary file that takes the place of `path` if the block ends without an error.

    Text is written as UTF-8, with its line ends unchanged. A `private` file can be read only by
    its owner; any other keeps the permissions of the file that it replaces. A symbolic link is
    followed, and a pipe or a device, such as /dev/stdout, is written directly.
    """
    options: dict[str, Any] = {"encoding": "utf-8", "newline": ""} if mode == "w" else {}
    old = path.stat() if path.exists() else None
    target = path.resolve()
    partial = target.with_name(f".potka-{secrets.token_hex(8)}.partial")
    try:
        if old and not stat.S_ISREG(old.st_mode):
            with path.open(mode, **options) as file:
                yield file
            return
        flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL
        descriptor = os.open(partial, flags, 0o600 if private or old else 0o666)
        with os.fdopen(descriptor, mode, **options) as file:
            try:
                if old and not private:
                    os.fchmod(file.fileno(), stat.S_IMODE(old.st_mode))
                yield file
                file.flush()
                os.fsync(file.fileno())
                partial.replace(target)
            finally:
                partial.unlink(missing_ok=True)
    except OSError as error:
        # A failed write names no file, and the temporary name would mean nothing to the user.
        if error.errno and error.filename in (None, str(partial), partial):
            error.filename = str(path)
        raise
