"""A CoNLL-U file, cut into its documents."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from ...errors import InputError
from ...parsing import conllu
from ..files import File
from ..findings import Findings, Unreadable
from ..headers import GROUP, RATING, Header, Row, folded
from ..limits import RECORD_CHARACTERS, SENTENCE_WORDS
from ..settings import DocumentOptions
from ..strings import tidy

_NEW_DOCUMENT = re.compile(r"#\s*newdoc(?:[\s_]+id)?(?:\s*=\s*|\s+|$)(.*)")
_COMMENT = re.compile(r"#\s*(meta::)?([^=]+?)\s*=\s*(.*)")
_PLACED = re.compile(r"line (\d+): (.*)", re.DOTALL)


@dataclass
class _Block:
    """The lines of one document."""

    start: int
    id: str
    lines: list[str] = field(default_factory=list)
    size: int = 0
    fault: Unreadable | None = None


def parsed_rows(
    file: File, options: DocumentOptions, findings: Findings
) -> Iterator[tuple[Row, str]]:
    """Each document as a row of its id, text and metadata, and as CoNLL-U."""
    with findings.reading(str(file)):
        for block in _blocks(file):
            with findings.at(str(file)):
                if block.fault:
                    raise block.fault
                if made := _row(file, block, options):
                    yield made


def _blocks(file: File) -> Iterator[_Block]:
    # With no `# newdoc`, the file is one document.
    block = _Block(1, file.name)
    words = 0
    for number, line in enumerate(file.lines(), 1):
        if not line.startswith("#"):
            words = words + 1 if line.strip() else 0
        elif match := _NEW_DOCUMENT.match(line.strip()):
            # Comments just above it are its first sentence's.
            own = []
            while block.lines and block.lines[-1].startswith("#"):
                if _NEW_DOCUMENT.match(block.lines[-1].strip()):
                    break
                own.append(block.lines.pop())
            yield block
            block, words = _Block(number - len(own), match[1], own[::-1]), 0
        block.size += len(line)
        if block.fault:
            continue
        if block.size > RECORD_CHARACTERS:
            cause = f"the document is over {RECORD_CHARACTERS:,} characters of CoNLL-U"
            block.fault = Unreadable(f"{cause}; start each with '# newdoc'", block.start)
        elif words > SENTENCE_WORDS:
            cause = f"the sentence has over {SENTENCE_WORDS:,} words"
            block.fault = Unreadable(f"{cause}; split it", number - SENTENCE_WORDS)
        block.lines.append(line)
    yield block


def _row(file: File, block: _Block, options: DocumentOptions) -> tuple[Row, str] | None:
    written = "".join(block.lines)
    blank_lines = written[: len(written) - len(written.lstrip())].count("\n")
    start = block.start + blank_lines
    annotation = tidy(written)
    try:
        sentences = conllu.parse(annotation)
    except InputError as error:
        placed = _PLACED.match(str(error))
        line, cause = (int(placed[1]), placed[2]) if placed else (1, str(error))
        raise Unreadable(cause, start + line - 1) from None
    if not sentences:
        if "newdoc" in annotation:
            raise Unreadable("the document has no sentences", start)
        return None
    cells = _metadata(block, options)
    if block.id:
        cells.setdefault(options.id_column or "id", block.id)
    cells[options.text_column or "text"] = "\n".join(sentence.text for sentence in sentences)
    return Row(Header(str(file), tuple(cells)), start, tuple(cells.values())), annotation + "\n\n"


def _metadata(block: _Block, options: DocumentOptions) -> dict[str, str]:
    """From above the first word: `# meta::genre = news`, and the group and the rating."""
    named = (options.id_column, options.group_column, options.rating_column)
    wanted = {*GROUP.usual, *RATING.usual, *(folded(name) for name in named if name)}
    found = {}
    for line in block.lines:
        if line.strip() and not line.startswith("#"):
            break
        match = _COMMENT.match(line)
        if match and (folded(match[2]) in wanted or (match[1] and match[2] not in ("id", "text"))):
            found[tidy(match[2])] = match[3]
    return found
