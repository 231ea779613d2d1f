"""Write pages to files, and never over a file that Potka did not write."""

import hashlib
import re
from collections.abc import Iterable
from pathlib import Path

from ..errors import InputError
from .marked import Entry, MarkedDocument, contents

INDEX = "index.html"
LONGEST_NAME = 50
"""Characters of an id in a file's name. File systems allow 255 bytes."""

_SIGNATURE = b'<meta name="generator" content="Potka">'
_UNSAFE = re.compile(r"[^\w-]+")


def write_page(path: Path, html: str) -> None:
    try:
        if path.is_file() and path.stat().st_size and not _is_own(path):
            raise InputError(f"{path} is there, and Potka did not write it. Choose another -o.")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(html, encoding="utf-8")
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from None


def write_folder(
    folder: Path, documents: Iterable[MarkedDocument], corpus: str, language: str, model: str
) -> list[Entry]:
    """A page for each document, and an index of them."""
    entries, taken = [], {INDEX}
    for document in documents:
        name = _file_name(document.id, taken)
        taken.add(name.casefold())
        write_page(folder / name, document.html(language, model))
        entries.append(Entry(document.id, name, [finding.kind for finding in document.findings]))
    write_page(folder / INDEX, contents(corpus, model, entries))
    return entries


def _is_own(path: Path) -> bool:
    with path.open("rb") as file:
        return _SIGNATURE in file.read(200)


def _file_name(id: str, taken: set[str]) -> str:
    """The id where it is a safe name, also on a file system that ignores case. Otherwise what is
    safe of it, and a hash."""
    safe = _UNSAFE.sub("-", id).strip("-")[:LONGEST_NAME]
    if safe == id and f"{id}.html".casefold() not in taken:
        return f"{id}.html"
    return f"{safe}.{hashlib.sha256(id.encode()).hexdigest()[:8]}.html".lstrip(".")
