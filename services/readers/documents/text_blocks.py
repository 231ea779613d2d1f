"""The output of every reader of markup, and the rules that those readers share."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ...parsing.parse import Block, BlockKind
from ..strings import as_text

BULLET = "- "
"""Opens each item of an unnumbered list, so that a list reads alike in every format."""
LONGEST_HEADING = 200
LONGEST_CAPTION = 300
LONGEST_CELL = 400
"""A table with no header and a cell of more characters than this is taken for page layout."""


class TextBlock(NamedTuple):
    """A block's kind and text, before it has offsets in a document."""

    kind: BlockKind
    text: str


def assemble(text_blocks: Iterable[TextBlock]) -> tuple[str, tuple[Block, ...]]:
    """A document's text, with blank lines between its blocks, and the blocks' offsets.

    Adjacent navigation blocks are merged.
    """
    parts: list[str] = []
    blocks: list[Block] = []
    for kind, written in text_blocks:
        if not (text := as_text(written)):
            continue
        if kind == "heading" and len(text) > LONGEST_HEADING and _is_sentence(text):
            kind = "paragraph"  # A lead is often set in a heading's style.
        end = blocks[-1].end if blocks else 0
        if blocks and kind == blocks[-1].kind == "navigation":
            parts.append(f"\n{text}")
            blocks[-1] = blocks[-1]._replace(end=end + len(parts[-1]))
        else:
            parts.append(f"\n\n{text}" if blocks else text)
            end += len(parts[-1])
            blocks.append(Block(kind, end - len(text), end))
    return as_text("".join(parts)), tuple(blocks)


def single_spaced(text: str) -> str:
    """A text with single spaces in each line."""
    return "\n".join(" ".join(line.split()) for line in text.split("\n")).strip()


def kind_by_style(text: str, *, prominent: bool, subdued: bool, under_image: bool) -> BlockKind:
    """The kind of a paragraph that is wholly bold or large, or wholly italic or small."""
    if subdued and under_image and len(text) <= LONGEST_CAPTION:
        return "caption"
    # An article's lead is often bold too, but it ends as a sentence does.
    is_heading = prominent and len(text) <= LONGEST_HEADING and not _is_sentence(text)
    return "heading" if is_heading else "paragraph"


def _is_sentence(text: str) -> bool:
    return text.rstrip("\"'”’“»«)").endswith((".", "…", ",", "。"))


def data_table(rows: Sequence[Sequence[str]], has_header: bool) -> TextBlock | None:
    """A table with a line for each row, or None if it only lays out the text in its cells."""
    cells = [[" ".join(cell.split()) for cell in row] for row in rows]
    lengths = [len(cell) for row in cells for cell in row if cell]
    is_grid = sum(sum(map(bool, row)) > 1 for row in cells) > 1
    if not has_header and (not is_grid or max(lengths) > LONGEST_CELL):
        return None
    return TextBlock("table", "\n".join(" | ".join(row) for row in cells if any(row)))
