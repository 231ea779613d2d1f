"""Splitting a CoNLL-U file into its documents."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from ...errors import InputError
from ...parsing import conllu
from ..diagnostics import Diagnostics, ReadError
from ..files import File
from ..headers import GROUP, RATING, Header, Row, folded
from ..limits import RECORD_CHARACTERS, SENTENCE_WORDS
from ..settings import DocumentOptions
from ..strings import normalise_text

_NEW_DOCUMENT = re.compile(r"#\s*newdoc(?:[\s_]+id)?(?:\s*=\s*|\s+|$)(.*)")
_COMMENT = re.compile(r"#\s*(meta::)?([^=]+?)\s*=\s*(.*)")
_LOCATED_ERROR = re.compile(r"line (\d+): (.*)", re.DOTALL)


@dataclass
class _DocumentLines:
    """The lines of one document."""

    start: int
    id: str
    lines: list[str] = field(default_factory=list)
    size: int = 0
    fault: ReadError | None = None


def parsed_rows(
    file: File, options: DocumentOptions, diagnostics: Diagnostics
) -> Iterator[tuple[Row, str]]:
    """Each document as a row of its id, text and metadata, and as CoNLL-U."""
    with diagnostics.catch_fatal(str(file)):
        for document in _split_documents(file):
            with diagnostics.catch(str(file)):
                if document.fault:
                    raise document.fault
                if made := _row(file, document, options):
                    yield made


def _split_documents(file: File) -> Iterator[_DocumentLines]:
    # With no `# newdoc`, the file is one document.
    document = _DocumentLines(1, file.name)
    words = 0
    for number, line in enumerate(file.lines(), 1):
        if not line.startswith("#"):
            words = words + 1 if line.strip() else 0
        elif match := _NEW_DOCUMENT.match(line.strip()):
            # Comments just above `# newdoc` belong to the new document's first sentence.
            comments = []
            while document.lines and document.lines[-1].startswith("#"):
                if _NEW_DOCUMENT.match(document.lines[-1].strip()):
                    break
                comments.append(document.lines.pop())
            yield document
            document, words = _DocumentLines(number - len(comments), match[1], comments[::-1]), 0
        document.size += len(line)
        if document.fault:
            continue
        if document.size > RECORD_CHARACTERS:
            cause = f"the document is over {RECORD_CHARACTERS:,} characters of CoNLL-U"
            document.fault = ReadError(f"{cause}; start each with '# newdoc'", document.start)
        elif words > SENTENCE_WORDS:
            cause = f"the sentence has over {SENTENCE_WORDS:,} words"
            document.fault = ReadError(f"{cause}; split it", number - SENTENCE_WORDS)
        document.lines.append(line)
    yield document


def _row(file: File, document: _DocumentLines, options: DocumentOptions) -> tuple[Row, str] | None:
    written = "".join(document.lines)
    blank_lines = written[: len(written) - len(written.lstrip())].count("\n")
    start = document.start + blank_lines
    annotation = normalise_text(written)
    try:
        sentences = conllu.parse(annotation)
    except InputError as error:
        located = _LOCATED_ERROR.match(str(error))
        line, cause = (int(located[1]), located[2]) if located else (1, str(error))
        raise ReadError(cause, start + line - 1) from None
    if not sentences:
        if "newdoc" in annotation:
            raise ReadError("the document has no sentences", start)
        return None
    cells = _metadata(document, options)
    if document.id:
        cells.setdefault(options.id_column or "id", document.id)
    cells[options.text_column or "text"] = "\n".join(sentence.text for sentence in sentences)
    return Row(Header(str(file), tuple(cells)), start, tuple(cells.values())), annotation + "\n\n"


def _metadata(document: _DocumentLines, options: DocumentOptions) -> dict[str, str]:
    """The fields in a document's opening comments: `# meta::genre = news`, its group and rating."""
    named = (options.id_column, options.group_column, options.rating_column)
    wanted = {*GROUP.usual, *RATING.usual, *(folded(name) for name in named if name)}
    found = {}
    for line in document.lines:
        if line.strip() and not line.startswith("#"):
            break
        match = _COMMENT.match(line)
        if match and (folded(match[2]) in wanted or (match[1] and match[2] not in ("id", "text"))):
            found[normalise_text(match[2])] = match[3]
    return found
