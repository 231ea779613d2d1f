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
    try:
        if path.is_file() and path.stat().st_size and not _is_own(path):
            raise InputError(f"{path} is there, and Potka did not write it. Choose another -o.")
        path.parent.mkdir(parents=True, exist_ok=True)
        with atomic_write(path) as file:
            file.write(html)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from None


def write_folder(
    folder: Path, documents: Iterable[MarkedDocument], corpus: str, language: str, model: str
) -> list[IndexEntry]:
    """A page for each document, and an index of them. Pages that only the last index had go."""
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
        if page.name.casefold() not in taken and _is_own(page):
            page.unlink()
    return entries


def _listed(index: Path) -> list[Path]:
    """The files in its folder that an index of Potka's links to."""
    if not _is_own(index):
        return []
    names = set(map(unquote, _LINK.findall(index.read_text(encoding="utf-8"))))
    return [page for page in index.parent.iterdir() if page.name in names]


def _is_own(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return _SIGNATURE in file.read(200)


def _file_name(id: str, taken: set[str]) -> str:
    """The id where it is a safe name, also on a file system that ignores case. Otherwise what is
    safe of it, and a hash."""
    safe = _UNSAFE.sub("-", id).strip("-")[:LONGEST_NAME]
    if safe == id and f"{id}.html".casefold() not in taken:
        return f"{id}.html"
    return f"{safe}.{hashlib.sha256(id.encode()).hexdigest()[:8]}.html".lstrip(".")
