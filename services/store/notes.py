"""Shorten the notes of an import, which may say the same thing about each of many files."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from ..readers.diagnostics import counted

_FILE_AND_REMARK = re.compile(r"(.+?\.[A-Za-z]\w*)([:, ].*)", re.DOTALL)


def merge_repeated(notes: Iterable[str], paths: Sequence[Path | str]) -> list[str]:
    """The notes, with those that differ only in their file merged into the first of them.

    A note is about a file if it starts with the name of a file at or under one of the `paths`.
    """
    # Files in the current folder are named without it.
    prefixes = tuple("" if path == Path() else str(path) for path in paths)
    files_by_remark: dict[str, list[str]] = {}
    for note in dict.fromkeys(notes):
        match = _FILE_AND_REMARK.fullmatch(note) if note.startswith(prefixes) else None
        file, remark = match.groups() if match else ("", note)
        files_by_remark.setdefault(remark, []).append(file)
    return [
        f"{first} (and {counted(len(others), 'other file')}){remark}" if others else first + remark
        for remark, (first, *others) in files_by_remark.items()
    ]
