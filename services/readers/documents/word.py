"""The blocks of a Word document, as it reads with every tracked change accepted."""

import zipfile
import zlib
from collections.abc import Iterator
from io import BytesIO
from typing import Any

lazy import docx
lazy from docx.oxml import parse_xml

from ...parsing.parse import BlockKind
from ..diagnostics import ReadError
from ..limits import WORD_BYTES, WORD_TEXT_BYTES
from .text_blocks import BULLET, TextBlock, data_table, kind_by_style, single_spaced

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
_UNREAD = frozenset({f"{_W}del", f"{_W}moveFrom", f"{_W}rt", _FALLBACK})
_CHARACTERS = {
    f"{_W}{tag}": text
    for tag, text in {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}.items()
}
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
"""What both an old .doc and an encrypted .docx begin with."""
_BODY_LEVEL = "9"

# Word stores its own styles under their English names, whatever its language.
_BY_STYLE: dict[str, BlockKind] = {
    **dict.fromkeys(("title", "subtitle", "heading"), "heading"),
    **dict.fromkeys(("caption", "image caption", "table caption"), "caption"),
    **dict.fromkeys(("toc", "toc heading", "table of figures", "index"), "navigation"),
    **dict.fromkeys(("source code", "code", "html preformatted", "preformatted text"), "code"),
    **dict.fromkeys(("author", "byline"), "byline"),
    "date": "date",
    "bibliography": "footnote",
}


def word_blocks(content: bytes) -> list[TextBlock]:
    """The body, then the footnotes and endnotes. Headers, footers and comments are left out."""
    if content.startswith(_COMPOUND_FILE):
        raise ReadError("is encrypted, or an old .doc; save it as .docx with no password")
    try:
        _check_size(zipfile.ZipFile(BytesIO(content)))
        document = docx.Document(BytesIO(content))
        parts = {
            link.reltype.rpartition("/")[2]: _xml_of(link.target_part)
            for link in document.part.rels.values()
            if link.reltype.endswith(("/styles", "/numbering", "/footnotes", "/endnotes"))
        }
    except ReadError:
        raise
    # These are what a damaged archive, a missing part and malformed XML raise.
    except (
        zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, KeyError, ValueError, SyntaxError,
        AttributeError, TypeError,
    ):  # fmt: skip
        raise ReadError("is damaged, or is no Word document; save it again as .docx") from None
    reader = _BodyReader(parts.get("styles"), parts.get("numbering"))
    notes = [
        TextBlock("footnote", reader.text_of(note))
        for name in ("footnotes", "endnotes")
        for note in parts.get(name, ())
    ]
    return [*reader.blocks(document.element), *notes]


def _xml_of(part: Any) -> Any:
    """The root element of a part. python-docx has already parsed the parts that it knows."""
    return part.element if hasattr(part, "element") else parse_xml(part.blob)


def _check_size(archive: zipfile.ZipFile) -> None:
    members = archive.infolist()
    markup = sum(member.file_size for member in members if member.filename.endswith(".xml"))
    if markup > WORD_TEXT_BYTES:
        raise ReadError(f"unpacks to over {WORD_TEXT_BYTES:,} bytes of XML; split it")
    if sum(member.file_size for member in members) > WORD_BYTES:
        raise ReadError(f"unpacks to over {WORD_BYTES:,} bytes; split it")


def _find(element: Any, path: str) -> Any:
    """The first element at a path of tags. lxml's own `find` takes several times as long."""
    tag, _, rest = path.partition("/")
    for child in element.iterchildren(_W + tag):
        if (found := _find(child, rest) if rest else child) is not None:
            return found
    return None


def _value(element: Any, path: str) -> str | None:
    """The value of a property, or "1" if it is present with no value, which means on."""
    found = _find(element, path)
    return None if found is None else str(found.get(f"{_W}val", "1"))


def _outermost(element: Any, *tags: str) -> Iterator[Any]:
    """The elements with these tags, through content controls, links and tracked insertions."""
    for child in element:
        if child.tag in tags:
            yield child
        elif child.tag not in _UNREAD:
            yield from _outermost(child, *tags)


class _BodyReader:
    """Turns a document's XML into blocks, given its parts for styles and numbering."""

    def __init__(self, styles: Any, numbering: Any) -> None:
        self._styles = _by_id(styles, "style", "styleId")
        self._lists = _by_id(numbering, "num", "numId")
        self._abstract_lists = _by_id(numbering, "abstractNum", "abstractNumId")
        self._counts: dict[str | None, dict[str, int]] = {}
        self._begun: set[str] = set()
        self._under_image = False

    def blocks(self, parent: Any) -> Iterator[TextBlock]:
        carried: list[Any] = []
        for element in _outermost(parent, f"{_W}p", f"{_W}tbl"):
            if element.tag == f"{_W}tbl":
                yield from self._table(element)
                continue
            carried += self._runs(element)
            # A paragraph whose mark is deleted runs on into the next.
            if _find(element, "pPr/rPr/del") is None or element.getnext() is None:
                yield from self._paragraph(element, carried)
                carried = []
        yield TextBlock("paragraph", _text(carried))

    def text_of(self, parent: Any) -> str:
        paragraphs = _outermost(parent, f"{_W}p")
        return " ".join(_text(self._runs(paragraph)) for paragraph in paragraphs)

    def _table(self, table: Any) -> Iterator[TextBlock]:
        rows = [list(_outermost(row, f"{_W}tc")) for row in _outermost(table, f"{_W}tr")]
        texts = [list(map(self.text_of, row)) for row in rows]
        if data := data_table(texts, has_header=_find(table, "tr/trPr/tblHeader") is not None):
            yield data
        else:
            yield from (block for row in rows for cell in row for block in self.blocks(cell))

    def _runs(self, paragraph: Any) -> list[Any]:
        runs = _outermost(paragraph, f"{_W}r", f"{_MATH}r")
        return [run for run in runs if not self._is_on("vanish", run, [])]

    def _paragraph(self, paragraph: Any, runs: list[Any]) -> Iterator[TextBlock]:
        if text := _text(runs):
            styles = self._style_chain(_value(paragraph, "pPr/pStyle"))
            if kind := _styled_kind(paragraph, styles):
                yield TextBlock(kind, text)
            elif mark := self._list_mark([paragraph, *styles]):
                yield TextBlock("list item", mark + text)
            else:
                filled = [run for run in runs if _text([run])]
                bold, italic = (
                    all(self._is_on(name, run, styles) for run in filled) for name in "bi"
                )
                look = kind_by_style(
                    text, prominent=bold, subdued=italic, under_image=self._under_image
                )
                yield TextBlock(look, text)
            self._under_image = False
        elif any(_find(run, "drawing") is not None for run in runs):
            self._under_image = True
        for run in runs:
            for box in _outermost(run, f"{_W}txbxContent"):
                yield from self.blocks(box)

    def _style_chain(self, id: str | None) -> list[Any]:
        """A style, and those that it is based on."""
        found: list[Any] = []
        while id in self._styles and self._styles[id] not in found:
            found.append(self._styles[id])
            id = _value(found[-1], "basedOn")
        return found

    def _is_on(self, name: str, run: Any, styles: list[Any]) -> bool:
        owners = [run, *self._style_chain(_value(run, "rPr/rStyle")), *styles]
        return _inherited(owners, f"rPr/{name}") in ("1", "true", "on")

    def _list_mark(self, owners: list[Any]) -> str:
        """The bullet or number of a list item, or the empty string for any other paragraph."""
        id = _inherited(owners, "pPr/numPr/numId")
        if id is None or id not in self._lists:
            return ""
        level = _inherited(owners, "pPr/numPr/ilvl") or "0"
        abstract_id = _value(self._lists[id], "abstractNumId")
        definition = _by_id(self._abstract_lists.get(abstract_id), "lvl", "ilvl").get(level)
        if definition is None or _value(definition, "numFmt") == "bullet":
            return BULLET
        # Lists that share an abstract definition share their numbering, unless one restarts it.
        restarts = _find(self._lists[id], "lvlOverride/startOverride") is not None
        counts = self._counts.get(abstract_id, {}) if id in self._begun or not restarts else {}
        self._begun.add(id)
        outer = {depth: count for depth, count in counts.items() if depth < level}
        self._counts[abstract_id] = outer | {level: counts.get(level, 0) + 1}
        return f"{self._counts[abstract_id][level]}. "


def _by_id(parent: Any, tag: str, attribute: str) -> dict[str | None, Any]:
    children = () if parent is None else parent.iterfind(_W + tag)
    return {child.get(_W + attribute, ""): child for child in children}


def _inherited(owners: list[Any], path: str) -> str | None:
    return next(filter(None, (_value(owner, path) for owner in owners)), None)


def _styled_kind(paragraph: Any, styles: list[Any]) -> BlockKind | None:
    for style in styles:
        if kind := _BY_STYLE.get((_value(style, "name") or "").lower().rstrip(" 0123456789")):
            return kind
    level = _inherited([paragraph, *styles], "pPr/outlineLvl")
    return None if level in (None, _BODY_LEVEL) else "heading"


def _text(runs: list[Any]) -> str:
    parts = (
        child.text or "" if child.tag in (f"{_W}t", f"{_MATH}t") else _CHARACTERS.get(child.tag, "")
        for run in runs
        for child in run
    )
    return single_spaced("".join(parts))
