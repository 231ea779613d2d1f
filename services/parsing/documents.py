"""Parse whole documents with any parser, and assign each sentence to its block."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

from ..readers.items import Document
from . import layout, parsers
from .parse import RUNNING_TEXT, Block, Parse, Parsed, ParserSpec
lazy from .blocks import LayoutBlock, find_blocks

_BY_LINE = ("code", "table", "front matter")
"""The kinds of block in which each line is a separate passage."""


def parse_documents(
    spec: ParserSpec, documents: Sequence[Document], device: str = "cpu"
) -> list[Parsed]:
    """Each document's parse and blocks. `sentence_per_line` applies only to plain text."""
    if spec.name == "conllu":
        parses = parsers.load(spec, device)([document.annotation or "" for document in documents])
        return list(map(_one_paragraph, documents, parses, strict=True))
    results: dict[int, Parsed] = {}
    line_modes = [spec.sentence_per_line and not document.blocks for document in documents]
    for by_line in set(line_modes):
        selected = {
            index: documents[index] for index, mode in enumerate(line_modes) if mode == by_line
        }
        layout_blocks = [
            _layout_blocks(document, spec.language, by_line) for document in selected.values()
        ]
        parser = parsers.load(spec.but(sentence_per_line=by_line), device)
        parses = parser(["\n\n".join(_passages(blocks, by_line)) for blocks in layout_blocks])
        for (index, document), blocks, parse in zip(
            selected.items(), layout_blocks, parses, strict=True
        ):
            results[index] = _assign_blocks(document.text, blocks, parse)
    return [results[index] for index in range(len(documents))]


def _one_paragraph(document: Document, parse: Parse) -> Parsed:
    for sentence in parse:
        sentence.block, sentence.kind = 1, "paragraph"
    return Parsed(document.text, parse, [Block("paragraph", 0, len(document.text))])


def _layout_blocks(document: Document, language: str, by_line: bool) -> list[LayoutBlock]:
    if by_line:
        return [LayoutBlock("paragraph", lines) for lines in layout.paragraphs(document.text)]
    return find_blocks(document.text, document.blocks, language)


def _passages(layout_blocks: list[LayoutBlock], by_line: bool) -> Iterator[str]:
    """The passages to give the parser, which no sentence may cross."""
    runs: list[list[layout.Line]] = []
    for index, layout_block in enumerate(layout_blocks):
        if by_line or layout_block.kind in _BY_LINE:
            runs += ([line] for line in layout_block.lines)
        elif _may_run_on(layout_blocks, index):
            runs[-1] += layout_block.lines
        else:
            runs.append(list(layout_block.lines))
    return map(layout.joined, runs)


def _may_run_on(layout_blocks: list[LayoutBlock], index: int) -> bool:
    """Whether a sentence may continue into this block from the one before."""
    return (
        layout_blocks[index].after_line_break
        and {layout_blocks[index - 1].kind, layout_blocks[index].kind} <= RUNNING_TEXT
    )


def _assign_blocks(text: str, layout_blocks: list[LayoutBlock], parse: Parse) -> Parsed:
    """Give each sentence its block, and merge the blocks that a sentence crosses.

    Sentences are located by counting characters other than spaces, which parsers leave unchanged.
    """
    # Only the borders between blocks need the counts, and most short texts have none.
    sizes = [
        _length_without_spaces(sentence.text) if len(layout_blocks) > 1 else 0 for sentence in parse
    ]
    edges = list(accumulate(sizes, initial=0))
    sentence_starts = set(edges)
    blocks: list[Block] = []
    block_starts: list[int] = []
    position = 0
    for index, layout_block in enumerate(layout_blocks):
        if _may_run_on(layout_blocks, index) and position not in sentence_starts:
            blocks[-1] = blocks[-1]._replace(end=layout_block.lines[-1].end)
        else:
            blocks.append(
                Block(layout_block.kind, layout_block.lines[0].start, layout_block.lines[-1].end)
            )
            block_starts.append(position)
        position += sum(_length_without_spaces(line.text) for line in layout_block.lines)
    for sentence, start in zip(parse, edges, strict=False):
        sentence.block = bisect_right(block_starts, start)
        sentence.kind = blocks[sentence.block - 1].kind
    return Parsed(text, parse, blocks)


def _length_without_spaces(text: str) -> int:
    return len(text) - text.count(" ")
