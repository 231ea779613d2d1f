"""Parse whole documents with any parser: find their blocks, and put each sentence in its own."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

from ..readers.items import Document
from . import layout, parsers
from .parse import RUNNING_TEXT, Block, Parse, Parsed, ParserSpec
lazy from .blocks import LayoutBlock, find_blocks

_BY_LINE = ("code", "table", "front matter")
"""The kinds of block in which no sentence goes on to the next line."""


def parse_documents(
    spec: ParserSpec, documents: Sequence[Document], device: str = "cpu"
) -> list[Parsed]:
    """Each document's parse and blocks. `sentence_per_line` applies only to plain text."""
    if spec.name == "conllu":
        parses = parsers.load(spec, device)([document.annotation or "" for document in documents])
        return list(map(_one_paragraph, documents, parses, strict=True))
    made: dict[int, Parsed] = {}
    wanted = [spec.sentence_per_line and not document.blocks for document in documents]
    for by_line in set(wanted):
        texts = {at: documents[at] for at, own in enumerate(wanted) if own == by_line}
        parts = [_parts(document, spec.language, by_line) for document in texts.values()]
        parser = parsers.load(spec.but(sentence_per_line=by_line), device)
        parses = parser(["\n\n".join(_passages(own, by_line)) for own in parts])
        for (at, document), own, parse in zip(texts.items(), parts, parses, strict=True):
            made[at] = _placed(document.text, own, parse)
    return [made[at] for at in range(len(documents))]


def _one_paragraph(document: Document, parse: Parse) -> Parsed:
    for sentence in parse:
        sentence.block, sentence.kind = 1, "paragraph"
    return Parsed(document.text, parse, [Block("paragraph", 0, len(document.text))])


def _parts(document: Document, language: str, by_line: bool) -> list[LayoutBlock]:
    if by_line:
        return [LayoutBlock("paragraph", lines) for lines in layout.paragraphs(document.text)]
    return find_blocks(document.text, document.blocks, language)


def _passages(parts: list[LayoutBlock], by_line: bool) -> Iterator[str]:
    """The stretches that no sentence may cross."""
    runs: list[list[layout.Line]] = []
    for at, part in enumerate(parts):
        if by_line or part.kind in _BY_LINE:
            runs += ([line] for line in part.lines)
        elif _may_run_on(parts, at):
            runs[-1] += part.lines
        else:
            runs.append(list(part.lines))
    return map(layout.joined, runs)


def _may_run_on(parts: list[LayoutBlock], at: int) -> bool:
    """Whether the parser decides if a sentence ends before this part."""
    return parts[at].follows_on and {parts[at - 1].kind, parts[at].kind} <= RUNNING_TEXT


def _placed(text: str, parts: list[LayoutBlock], parse: Parse) -> Parsed:
    """Match sentences to parts by counting characters: a parser adds or drops only spaces."""
    # Only the borders between parts need the counting, and most short texts have none.
    sizes = [_size(sentence.text) if len(parts) > 1 else 0 for sentence in parse]
    edges = list(accumulate(sizes, initial=0))
    sentence_starts = set(edges)
    blocks: list[Block] = []
    block_starts: list[int] = []
    position = 0
    for at, part in enumerate(parts):
        if _may_run_on(parts, at) and position not in sentence_starts:
            blocks[-1] = blocks[-1]._replace(end=part.lines[-1].end)
        else:
            blocks.append(Block(part.kind, part.lines[0].start, part.lines[-1].end))
            block_starts.append(position)
        position += sum(_size(line.text) for line in part.lines)
    for sentence, start in zip(parse, edges, strict=False):
        sentence.block = bisect_right(block_starts, start)
        sentence.kind = blocks[sentence.block - 1].kind
    return Parsed(text, parse, blocks)


def _size(text: str) -> int:
    return len(text) - text.count(" ")
