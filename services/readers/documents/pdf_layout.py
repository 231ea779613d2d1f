"""Join a PDF's lines into blocks, across columns and pages, and leave out its running heads."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise

from ...parsing.layout import HEADING_WIDTH, LIST_MARK, ends_sentence
from ...parsing.parse import BlockKind
from .hyphens import Joiner
from .pdf_lines import SMALLER, Page, PdfLine
from .text_blocks import BULLET, TextBlock, kind_by_style

MARGIN = 0.15
"""The share of a page's height, at the top and at the foot, in which a running head may stand."""
EDGE = 0.07
"""Small type this near the edge is a running head, even if it stands on one page only."""
PARAGRAPH_GAP = 1.2
"""Lines that are further apart than this many times the usual are in different paragraphs."""
DOUBLE_SPACING = 2.6
"""The largest line spacing within a paragraph, in ems."""
TOUCHING, NEAR = 1.6, 4
"""The most ems from a picture to its caption: in body type, and in small or italic type."""
NEIGHBOURS = 8
"""The number of lines on each side that are used to estimate the width of a column."""

_NUMBER = re.compile(r"\d+")
_PAGE_NUMBER = re.compile(r"\W*(?:\w+\.? )?\d{1,3}(?: ?(?:/|\w{1,3}) ?\d+)?[^\w.!?]*|[ivx]{1,5}")
_LEADER = re.compile(r"(?:\. ?){6} ?\d")
"""The dots that lead to a page's number, in a table of contents."""
_NOTE_MARK = re.compile(r"[\d*†‡]")


def page_blocks(pages: list[Page], language: str | None) -> list[TextBlock]:
    """The blocks of a document's pages, in reading order."""
    sizes: Counter[float] = Counter()
    for page in pages:
        for line in page.lines:
            sizes[line.style.size] += len(line.text)
    [(size, _)] = sizes.most_common(1)
    lines = list(_without_running_heads(pages, size))
    layout = _PageLayout(lines, size)
    join = Joiner([line.text for line in lines], language)
    blocks = []
    for block in layout.blocks():
        block_lines = [lines[index] for index in block]
        texts = [line.text for line in block_lines]
        kind = layout.kind(block_lines, text := join(texts))
        if kind in ("table", "code"):
            text = "\n".join(texts)
        blocks.append(TextBlock(kind, BULLET + text if kind == "list item" else text))
    return blocks


def _without_running_heads(pages: list[Page], size: float) -> Iterator[PdfLine]:
    """The lines, except those set apart in a margin that recur, are small or are page numbers."""

    def height(line: PdfLine) -> int:
        return round(line.baseline / 4)

    def key(line: PdfLine) -> tuple[str, int]:
        return _NUMBER.sub("", line.text), height(line)

    outer = [set(_outer_lines(page, size)) for page in pages]
    counts = Counter(found for lines in outer for found in set(map(key, lines)))
    # The last words of two paragraphs may be alike, but they stand where other pages have text.
    in_body = Counter(
        height(line)
        for page, candidates in zip(pages, outer, strict=True)
        for line in page.lines
        if line not in candidates
    )
    for page, candidates in zip(pages, outer, strict=True):
        for line in page.lines:
            is_small = line.style.size < SMALLER * size and _edge_distance(line, page) < EDGE
            recurs = counts[key(line)] > max(1, in_body[height(line)])
            is_head = recurs or is_small or _PAGE_NUMBER.fullmatch(line.text)
            if not (is_head and line in candidates):
                yield line


def _outer_lines(page: Page, size: float) -> Iterator[PdfLine]:
    """The few lines in the top and bottom margins that white space separates from the rest."""
    downwards = sorted(page.lines, key=lambda line: -line.baseline)
    for lines in (downwards, downwards[::-1]):
        for count, line in enumerate(lines[:4], 1):
            if _edge_distance(line, page) > MARGIN or line.style.size * SMALLER > size:
                break
            inner = lines[count] if count < len(lines) else None
            if (
                inner is None
                or abs(line.baseline - inner.baseline) > 1.8 * size
                or (line.style.size < SMALLER * inner.style.size)
            ):
                yield from lines[:count]
                break


def _edge_distance(line: PdfLine, page: Page) -> float:
    """How far a line is from the nearer edge, as a share of the page's height."""
    distance = min(page.top - line.baseline, line.baseline - page.bottom)
    return distance / max(page.top - page.bottom, 1)


class _PageLayout:
    """Groups lines into blocks and classifies them. `size` is the font size of the body."""

    def __init__(self, lines: list[PdfLine], size: float) -> None:
        self._lines, self._size = lines, size
        steps = defaultdict(list)
        for line, following in pairwise(lines):
            if _is_below(line, following) and line.style.size == following.style.size:
                steps[line.style.size].append(line.baseline - following.baseline)
        # Most steps are those within a paragraph, unless the paragraphs are very short.
        self._leading = {size: sorted(gaps)[len(gaps) // 5] for size, gaps in steps.items()}
        self._is_typed = 2 * sum(line.style.monospaced for line in lines) > len(lines)
        self._is_bold = 2 * sum(line.style.bold for line in lines) > len(lines)
        # By page, the baseline of the lowest line that is not in small type.
        self._feet = {
            line.page: line.baseline
            for line in sorted(lines, key=lambda line: -line.baseline)
            if not self._is_small(line)
        }

    def blocks(self) -> list[list[int]]:
        """The indices of each block's lines. A sentence goes on past a footnote or a figure."""
        blocks: list[list[int]] = []
        body: list[int] = []
        for index, line in enumerate(self._lines):
            is_aside = line.opens_note or line.below_image < TOUCHING or self._is_set_off(line)
            is_body = _is_similar_size(line.style.size, self._size) and not is_aside
            if blocks and self._continues(blocks[-1], index):
                blocks[-1].append(index)
            elif is_body and body and body is not blocks[-1] and self._resumes(body, index):
                body.append(index)
            else:
                blocks.append([index])
                if is_body or line.style.size * SMALLER > self._size:
                    body = blocks[-1]
        return blocks

    def kind(self, lines: list[PdfLine], text: str) -> BlockKind:
        first = lines[0]
        if _LEADER.search(text):
            return "navigation"
        if all(line.has_cells for line in lines):
            return "table"
        if not self._is_typed and all(line.style.monospaced for line in lines):
            return "code"
        if all(line.is_link for line in lines) and not text.endswith("."):
            return "navigation"
        if first.has_bullet:
            return "list item"
        is_small = self._is_small(first)
        is_at_foot = is_small and first.baseline < self._feet.get(first.page, 0)
        if first.opens_note or (is_at_foot and _NOTE_MARK.match(text)):
            return "footnote"
        if len(lines) == 1 and first.below_image < TOUCHING:
            return "caption"
        is_bold = not self._is_bold and all(line.style.bold for line in lines)
        return kind_by_style(
            text,
            prominent=is_bold or first.style.size * SMALLER > self._size,
            subdued=is_small or all(line.style.italic for line in lines),
            under_image=first.below_image < NEAR,
        )

    def _continues(self, block: list[int], index: int) -> bool:
        """Whether a line belongs to the block before it."""
        last, line = self._lines[block[-1]], self._lines[index]
        size = last.style.size
        if line.has_bullet or not _is_similar_size(size, line.style.size):
            return False
        is_below = _is_below(last, line)
        if self._lines[block[0]].opens_note and (line.opens_note or not is_below):
            return False
        leading = min(self._leading.get(size, size), DOUBLE_SPACING * size)
        if is_below and last.baseline - line.baseline > PARAGRAPH_GAP * leading:
            return last.has_cells and line.has_cells
        if self._is_set_off(last) and self._is_set_off(line):
            return True
        if line.text[0].islower() and not LIST_MARK.match(line.text):
            return is_below or not self._is_set_off(last)
        room, width = self._room(block[-1], line)
        is_closed = ends_sentence(last.text)
        if room <= 0:
            is_indented = is_below and line.left - last.left > size and len(block) > 1
            starts = (
                is_indented
                or LIST_MARK.match(line.text)
                or (line.style.bold and not last.style.bold)
            )
            return not (is_closed and starts)
        is_apart = not is_below or abs(line.left - last.left) > size / 2
        is_alone = len(block) == 1 and room > (1 - HEADING_WIDTH) * width
        changes = last.style.bold != line.style.bold or LIST_MARK.match(line.text)
        return not (is_closed or is_alone or changes or (is_apart and room > 2 * size))

    def _resumes(self, block: list[int], index: int) -> bool:
        """Whether a line continues a paragraph that a footnote or a figure interrupted."""
        last, line = self._lines[block[-1]], self._lines[index]
        if ends_sentence(last.text) or not _is_similar_size(last.style.size, line.style.size):
            return False
        return line.text[0].islower() or self._room(block[-1], line)[0] <= 0

    def _room(self, index: int, following: PdfLine) -> tuple[float, float]:
        """The space left on a line if the next word were added, and the width of its column."""
        line = self._lines[index]
        near = self._lines[max(index - NEIGHBOURS, 0) : index + NEIGHBOURS + 1]
        # A headline may span several columns.
        largest = max(self._size, line.style.size) / SMALLER
        edge = max(
            other.right
            for other in near
            if other is line
            or (other.left < line.right and line.left < other.right and other.style.size <= largest)
        )
        letter = (following.right - following.left) / len(following.text)
        # Letters differ in width, so the word is allowed some more than the average gives it.
        word = 1.3 * letter * (len(following.text.partition(" ")[0]) + 2)
        return edge - line.right - word, edge - line.left

    def _is_set_off(self, line: PdfLine) -> bool:
        """Whether this is a line of a table or of code."""
        return line.has_cells or (line.style.monospaced and not self._is_typed)

    def _is_small(self, line: PdfLine) -> bool:
        return line.style.size < SMALLER * self._size


def _is_similar_size(size: float, other: float) -> bool:
    return min(size, other) >= SMALLER * max(size, other)


def _is_below(line: PdfLine, following: PdfLine) -> bool:
    """Whether the following line is further down the same column."""
    return line.page == following.page and following.baseline < line.baseline
