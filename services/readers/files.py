"""Finding the input files under some paths, and reading their bytes or lines."""

import codecs
import gzip
import io
import re
import shutil
import sys
import tempfile
import zlib
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from ..errors import InputError
from .diagnostics import Diagnostics, ReadError, Tally, counted
from .limits import RECORD_CHARACTERS
from .settings import FileOptions

FORMATS = {
    **{name: name for name in ("txt", "json", "jsonl", "csv", "tsv", "xlsx", "parquet", "conllu")},
    **dict.fromkeys(("xls", "xlsm", "xlsb", "ods"), "xlsx"),
    "ndjson": "jsonl",
    "tab": "tsv",
    "pq": "parquet",
    **dict.fromkeys(("md", "markdown", "mdown", "mkd"), "md"),
    **dict.fromkeys(("html", "htm", "xhtml"), "html"),
    "docx": "docx",
    "pdf": "pdf",
}
"""The format of each file suffix."""

MARKUP_FORMATS = frozenset({"md", "html", "docx", "pdf"})
"""A file in one of these is one document, with blocks."""

STANDARD_INPUT = Path("-")

OnError = Callable[[Path, str], None]

_ABOUT_FOLDER = re.compile(r"readme|licen[cs]e|changelog", re.IGNORECASE)
_OTHER_WORD_PROCESSORS = (".doc", ".odt", ".rtf", ".pages")
_UNDECODED = re.compile("[\udc80-\udcff]")
_NAME_ENCODING = (
    "name its encoding with --encoding: Windows saves Croatian as cp1250, "
    "western languages as cp1252, and 'Unicode' as utf-16"
)


@dataclass(frozen=True)
class File:
    """An input file, with its format and encoding."""

    path: Path
    name: str
    """Its path within the folder that was given, less the suffix. Empty for standard input.

    Markup keeps its suffix, since a text is often saved in several formats side by side.
    """
    format: str
    gzipped: bool
    encoding: str

    def __str__(self) -> str:
        if self.path == STANDARD_INPUT:
            return "standard input"
        return str(self.path).encode(errors="backslashreplace").decode()

    @contextmanager
    def open(self) -> Iterator[Any]:
        """Open a buffered stream of bytes. Errors in reading it are raised as ReadError."""
        try:
            with ExitStack() as stack:
                piped = self.path == STANDARD_INPUT
                stream = sys.stdin.buffer if piped else stack.enter_context(self.path.open("rb"))
                yield stack.enter_context(gzip.open(stream)) if self.gzipped else stream
        except (OSError, EOFError, zlib.error) as error:
            raise ReadError(f"cannot be read: {error}") from None

    @contextmanager
    def open_seekable(self) -> Iterator[IO[bytes]]:
        """Like `open`, but a pipe or a compressed file is first copied to a temporary file."""
        with self.open() as stream:
            if not self.gzipped and stream.seekable():
                yield stream
                return
            with tempfile.TemporaryFile() as copy:
                shutil.copyfileobj(stream, copy)
                copy.seek(0)
                yield copy

    def lines(self, most: int = RECORD_CHARACTERS, advice: str = "split it") -> Iterator[str]:
        """The decoded lines, ending in line feeds. `advice` is shown for a line that is too
        long."""
        legacy = not codecs.lookup(self.encoding).name.startswith("utf")
        number = 0
        with self.open() as stream:
            # Escaping lets a bad byte be reported on its own line, and not on its buffer's first.
            text = io.TextIOWrapper(stream, self.encoding, errors="surrogateescape")
            try:
                while line := text.readline(most + 1):
                    number += 1
                    if len(line) > most:
                        raise ReadError(f"is longer than {most:,} characters; {advice}", number)
                    wide = number == 1 and "\0" in line[:4]
                    if wide or (not line.isascii() and _UNDECODED.search(line)):
                        raise ReadError(f"is not {self.encoding} text; {_NAME_ENCODING}", number)
                    if legacy and not line.isascii():
                        self._refuse_utf8(line, number)
                        legacy = False
                    # Files that were joined end to end have byte-order marks further in.
                    yield line.removeprefix("\ufeff")
            except UnicodeError:
                raise ReadError(f"is not {self.encoding} text; {_NAME_ENCODING}") from None
            finally:
                text.detach()

    def read(self, most: int, advice: str) -> str:
        """The whole text, which may have `most` characters. `advice` is for a longer one."""
        lines, size = [], 0
        for line in self.lines(most, advice):
            lines.append(line)
            if (size := size + len(line)) > most:
                raise ReadError(f"is longer than {most:,} characters; {advice}")
        return "".join(lines)

    def _refuse_utf8(self, line: str, number: int) -> None:
        """Raise if a line is valid UTF-8, which a legacy encoding would silently misread."""
        try:
            line.encode(self.encoding).decode()
        except UnicodeError:
            return
        raise ReadError(
            f"is UTF-8, not {self.encoding}; leave --encoding out, or save all the files alike",
            number,
        )


def find_files(
    paths: Sequence[Path], options: FileOptions, diagnostics: Diagnostics, formats: Collection[str]
) -> list[File]:
    """The files that were named and those under the folders, if they have one of `formats`."""
    files = []
    passed_over, auxiliary = Tally(), Tally()
    for path in paths:
        if path != STANDARD_INPUT and not path.exists():
            raise InputError(f"There is no file or folder {path}.")
        if path == STANDARD_INPUT or not path.is_dir():
            relative = path.relative_to(options.root) if options.root else Path(path.name)
            file = _file(path, relative, options)
            if not file.format and path.suffix.lower() in _OTHER_WORD_PROCESSORS:
                raise InputError(f"{file}: {path.suffix} files cannot be read. Save it as .docx.")
            # A table may be called .txt, but a folder's README.txt is not one.
            if file.format not in {*formats, "txt"}:
                raise InputError(
                    f"{file} is not in a format that can be read here. Name its format with "
                    f"--input-format if it is one of {', '.join(sorted(formats))}."
                )
            files.append(file)
            continue
        for inner in _walk(path):
            file = _file(inner, inner.relative_to(path), options)
            if file.format not in formats:
                passed_over.add(inner.name)
            elif _is_auxiliary(file):
                auxiliary.add(inner.name)
            else:
                files.append(file)
    if passed_over.count:
        diagnostics.notes.append(
            f"Passed over {counted(passed_over.count, 'file')} of other formats: {passed_over}."
        )
    if auxiliary.count:
        diagnostics.notes.append(
            f"Passed over {counted(auxiliary.count, 'file')} that only came with the documents: "
            f"{auxiliary}. To add such a file, name it."
        )
    return files


def data_files(folder: Path, markup: bool = False, on_error: OnError | None = None) -> list[Path]:
    """The files under a folder whose suffixes name a format, with markup only if asked for.

    `on_error` is called for each dead link and unreadable folder, and the walk continues.
    """
    files = (_file(path, path, FileOptions()) for path in _walk(folder, on_error))
    return [
        file.path
        for file in files
        if file.format and not _is_auxiliary(file) and (markup or file.format not in MARKUP_FORMATS)
    ]


def _is_auxiliary(file: File) -> bool:
    """Whether markup describes its folder, or is a frame that a browser saved beside a page."""
    if file.format not in MARKUP_FORMATS:
        return False
    folder = file.path.parent
    page = folder.name.removesuffix("_files")
    is_frame = page != folder.name and any(
        (folder.parent / f"{page}{suffix}").exists() for suffix in (".html", ".htm")
    )
    return is_frame or bool(_ABOUT_FOLDER.fullmatch(file.path.name.partition(".")[0]))


def _walk(
    folder: Path, on_error: OnError | None = None, above: frozenset[Path] = frozenset()
) -> Iterator[Path]:
    """The files under a folder, through links, without hidden files and Office's lock files."""
    if (real := folder.resolve()) in above:
        return
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        message = f"The folder {folder} cannot be read: {error.strerror}."
        if on_error is None:
            raise InputError(message) from None
        on_error(folder, message)
        return
    for path in paths:
        if path.name.startswith((".", "~$", "__MACOSX")):
            continue
        if on_error and path.is_symlink() and not path.exists():
            on_error(path, f"{path} is a link that leads nowhere. Mend it or remove it.")
        else:
            yield from _walk(path, on_error, above | {real}) if path.is_dir() else [path]


def _file(path: Path, relative: Path, options: FileOptions) -> File:
    gzipped = relative.suffix.lower() == ".gz"
    if gzipped:
        relative = relative.with_suffix("")
    file_format = FORMATS.get(relative.suffix[1:].lower(), "")
    is_markup = file_format in MARKUP_FORMATS
    name = (relative.with_suffix("") if file_format and not is_markup else relative).as_posix()
    if options.input_format and (is_markup or file_format in ("", "txt")):
        given = options.input_format.lower().lstrip(".")
        named = FORMATS.get(given.removesuffix(".gz"), "")
        if not named:
            raise InputError(f"--input-format is one of {', '.join(FORMATS)}, not {given!r}.")
        # Markup may be read as plain text, but not as other markup.
        if not (is_markup and named in MARKUP_FORMATS):
            file_format, gzipped = named, gzipped or given.endswith(".gz")
    if path == STANDARD_INPUT:
        name, file_format = "", file_format or "jsonl"
    return File(path, name, file_format, gzipped, options.encoding)
