"""The blocks of an HTML page. Nothing that it names is fetched, and no script is run."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import accumulate

lazy from selectolax.lexbor import LexborHTMLParser, LexborNode

from ...parsing.parse import BlockKind
from ..diagnostics import ReadError
from ..limits import HTML_DEPTH, HTML_TAGS
from .html_regions import Region, TextRun, classify, is_hidden, region_of
from .text_blocks import BULLET, TextBlock, data_table, kind_by_style, single_spaced

DEEPEST = 200
"""Elements below this depth are read as bare text. Browsers flatten them too."""

_UNREAD = (
    "script, style, noscript, template, svg, iframe, object, video, audio, canvas, select, "
    "textarea, button, rt, rp, annotation, del, s, "
    ".sr-only, .visually-hidden, .screen-reader-text, "
    # The marks that lead to footnotes and back, and the anchors of headings.
    "sup > a[href*='#'], a[href*='#'] > sup, a[href^='#_ftn'], a.footnote-backref, "
    "[role=doc-noteref], [role=doc-backlink], a.headerlink"
)
_KINDS: dict[str, BlockKind] = {
    **dict.fromkeys(("h1", "h2", "h3", "h4", "h5", "h6", "dt", "summary"), "heading"),
    "li": "list item",
    "pre": "code",
}
_BLOCKS = frozenset({
    *_KINDS, "address", "article", "aside", "blockquote", "caption", "center", "dd", "details",
    "dialog", "div", "dl", "fieldset", "figcaption", "figure", "footer", "form", "header",
    "hgroup", "hr", "main", "menu", "nav", "ol", "p", "section", "table", "td", "th", "tr", "ul",
})  # fmt: skip
_CONTAINER = re.compile(r"<(/?)(?:div|span|font|section|blockquote|center|[uod]l)\b", re.IGNORECASE)
_SPACE = re.compile(r"\s+")
_REPLACEMENT = "\N{REPLACEMENT CHARACTER}"


def html_blocks(source: str | bytes) -> list[TextBlock]:
    """A page's blocks. Bytes are decoded as the page declares, or else as UTF-8."""
    _check_size(source if isinstance(source, str) else source.decode("latin-1"))
    page = LexborHTMLParser(source, encoding=True, scripting=True)
    if page.body is None:
        return []
    collector = _RunCollector({node.mem_id for node in page.css(_UNREAD)})
    collector.read_children(page.body, _Ancestry())
    collector.end_run()
    blocks = classify(collector.runs)
    is_garbled = any(_REPLACEMENT in block.text for block in blocks)
    if is_garbled and isinstance(source, bytes) and _REPLACEMENT.encode() not in source:
        raise ReadError(
            "is not in the encoding that it declares, or declares none and is not UTF-8; "
            "name its encoding with --encoding, such as cp1250"
        )
    return blocks


def _check_size(source: str) -> None:
    if source.count("<") > HTML_TAGS:
        raise ReadError(f"has more than {HTML_TAGS:,} tags; split it")
    depths = accumulate(-1 if tag[1] else 1 for tag in _CONTAINER.finditer(source))
    if max(depths, default=0) > HTML_DEPTH:
        raise ReadError(f"nests elements more than {HTML_DEPTH:,} deep; close them")


@dataclass(frozen=True, slots=True)
class _Ancestry:
    """The properties that a text inherits from its enclosing elements."""

    kind: BlockKind = "paragraph"
    regions: tuple[Region, ...] = ()
    depth: int = 0
    bold: bool = False
    subdued: bool = False
    link: bool = False


@dataclass
class _RunCollector:
    """Gathers a page's text into runs, which end wherever a block element starts or ends."""

    unread: set[int]
    runs: list[TextRun] = field(default_factory=list)
    _texts: list[tuple[str, _Ancestry]] = field(default_factory=list)
    _mark: str = ""
    _has_text: bool = False
    _under_image: bool = False

    def read_children(self, parent: LexborNode, context: _Ancestry) -> None:
        marks = _list_marks(parent)
        for node in parent.iter(include_text=True):
            if node.is_text_node:
                self._add(node.text_content or "", context)
            elif node.is_element_node and node.mem_id not in self.unread:
                if node.tag == "li":
                    self.end_run()
                    self._mark = next(marks)
                self._read(node, context)

    def _read(self, node: LexborNode, outer: _Ancestry) -> None:
        tag = node.tag or ""
        if tag == "br":
            self._break_line(outer)
        elif tag == "img":
            self._under_image = not self._has_text
        elif outer.depth > DEEPEST:
            self._add(node.text(separator=" "), outer)
        elif tag in _BLOCKS or ("-" in tag and node.css_first("p, div")):
            self.end_run()
            self._read_block(node, tag, outer)
            self.end_run()
        elif not is_hidden(node):
            inner = replace(
                outer,
                regions=_within(node, outer) if "class" in node.attrs else outer.regions,
                depth=outer.depth + 1,
                bold=outer.bold or (tag in ("b", "strong") and not _is_unbolded(node)),
                subdued=outer.subdued or tag in ("i", "em", "small"),
                link=outer.link or (tag == "a" and "href" in node.attrs),
            )
            self.read_children(node, inner)

    def _read_block(self, node: LexborNode, tag: str, outer: _Ancestry) -> None:
        regions = _within(node, outer)
        kind = _KINDS.get(tag, outer.kind)
        if tag == "h1":
            for around in regions:
                around.has_headline = True
        inner = replace(outer, kind=kind, regions=regions, depth=outer.depth + 1)
        if tag == "table" and (table := self._table(node)):
            for caption in node.css("caption"):
                self._read(caption, inner)
            self.runs.append(TextRun(table.kind, table.text, 0, regions))
        else:
            self.read_children(node, inner)
        if tag == "li":
            self.end_run()
            self._mark = ""

    def _table(self, node: LexborNode) -> TextBlock | None:
        if node.attrs.get("role") == "presentation" or node.css_first("td table, td h1, td h2"):
            return None
        rows = [
            [self._cell(cell) for cell in row.iter() if cell.tag in ("td", "th")]
            for row in node.css("tr")
        ]
        return data_table(rows, has_header=node.css_first("th") is not None)

    def _cell(self, node: LexborNode) -> str:
        collector = _RunCollector(self.unread)
        collector.read_children(node, _Ancestry(depth=DEEPEST - 20))
        collector.end_run()
        return " ".join(run.text for run in collector.runs)

    def _add(self, text: str, context: _Ancestry) -> None:
        self._has_text = self._has_text or bool(text.strip())
        self._texts.append((text if context.kind == "code" else _SPACE.sub(" ", text), context))

    def _break_line(self, context: _Ancestry) -> None:
        """Two line breaks in a row end a paragraph."""
        last = next((text for text, _ in reversed(self._texts) if text != " "), "")
        if last == "\n" and context.kind != "code":
            self.end_run()
        else:
            self._texts.append(("\n", context))

    def end_run(self) -> None:
        texts, self._texts, self._has_text = self._texts, [], False
        filled = [(text.strip(), context) for text, context in texts if text.strip()]
        if not filled:
            return
        context, text = filled[0][1], "".join(text for text, _ in texts)
        kind = context.kind
        text = text if kind == "code" else single_spaced(text)
        if kind == "paragraph":
            kind = kind_by_style(
                text,
                prominent=all(ancestry.bold for _, ancestry in filled),
                subdued=all(ancestry.subdued for _, ancestry in filled),
                under_image=self._under_image,
            )
        linked = sum(len(part) for part, ancestry in filled if ancestry.link)
        share = linked / sum(len(part) for part, _ in filled)
        mark = self._mark if kind == "list item" else ""
        # An inline element, such as a name in a sentence, counts only if it holds all the text.
        regions = [
            region
            for region in context.regions
            if all(region in ancestry.regions for _, ancestry in filled)
        ]
        self.runs.append(TextRun(kind, text, share, tuple(regions), mark))
        self._mark, self._under_image = "", False


def _within(node: LexborNode, outer: _Ancestry) -> tuple[Region, ...]:
    """The regions around an element's text."""
    return (*outer.regions, region) if (region := region_of(node)) else outer.regions


def _list_marks(parent: LexborNode) -> Iterator[str]:
    start = parent.attrs.get("start") or ""
    number = int(start) if start.isdecimal() and len(start) < 10 else 1
    while True:
        yield f"{number}. " if parent.tag == "ol" else BULLET
        number += 1


def _is_unbolded(node: LexborNode) -> bool:
    """Whether a `b` element's style cancels its bold, as Google Docs does around a whole text."""
    return "font-weight:normal" in (node.attrs.get("style") or "").replace(" ", "")
