"""Write pages to files, and never over a file that Potka did not write."""

import hashlib
import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote

from ..errors import InputError
from ..output.atomic import atomic_write
from .marked import IndexEntry, MarkedDocument, contents

INDEX = "index.html"
LONGEST_NAME = 50
"""Characters of an id in a file's name. File systems allow 255 bytes."""

_SIGNATURE = b'<meta name="generator" content="Potka">'
_LINK = re.compile('href="(.*?)"')
_UNSAFE = re.compile(r"[^\w-]+")


def write_page(path: Path, html: str) -> None:
    """Write a page atomically. Refuses to replace a file that Potka did not write."""
    try:
        if path.is_file() and path.stat().st_size and not _is_potka_page(path):
            raise InputError(f"{path} is there, and Potka did not write it. Choose another -o.")
        path.parent.mkdir(parents=True, exist_ok=True)
        with atomic_write(path) as file:
            file.write(html)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from None


def write_folder(
    folder: Path, documents: Iterable[MarkedDocument], corpus: str, language: str, model: str
) -> list[IndexEntry]:
    """Write a page for each document and an index, and delete the pages that it no longer lists."""
    entries, taken, earlier = [], {INDEX}, _listed(folder / INDEX)
    for document in documents:
        name = _file_name(document.id, taken)
        taken.add(name.casefold())
        write_page(folder / name, document.html(language, model))
        entries.append(
            IndexEntry(document.id, name, [finding.kind for finding in document.findings])
        )
    write_page(folder / INDEX, contents(corpus, model, entries))
    for page in earlier:
        if page.name.casefold() not in taken and _is_potka_page(page):
            page.unlink()
    return entries


def _listed(index: Path) -> list[Path]:
    """The files that an earlier index links to in its folder."""
    if not _is_potka_page(index):
        return []
    names = set(map(unquote, _LINK.findall(index.read_text(encoding="utf-8"))))
    return [page for page in index.parent.iterdir() if page.name in names]


def _is_potka_page(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return _SIGNATURE in file.read(200)


def _file_name(id: str, taken: set[str]) -> str:
    """A file name that is safe and not `taken`, even where the file system ignores case.

    It is the id if possible, and otherwise the id's safe characters followed by its hash.
    """
    safe = _UNSAFE.sub("-", id).strip("-")[:LONGEST_NAME]
    if safe == id and f"{id}.html".casefold() not in taken:
        return f"{id}.html"
    return f"{safe}.{hashlib.sha256(id.encode()).hexdigest()[:8]}.html".lstrip(".")
