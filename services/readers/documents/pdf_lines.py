"""The lines of a PDF page, in drawing order, with their positions and fonts.

Lengths are in points, measured along the text's direction and up from it, so a page may be rotated.
"""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from ctypes import addressof, c_double, c_int, create_string_buffer
from itertools import pairwise
from typing import Any, NamedTuple

lazy import pypdfium2.raw as raw

from ..diagnostics import ReadError

SCAN_CHARACTERS = 100
"""A page that is mostly a picture is a scan if it has less text than this, such as a stamp."""
CELL_GAP = 2.0
"""The least space between the cells of a table, in ems."""
SMALLER = 0.9
"""Type below this share of another's size is visibly smaller."""

_BOLD = re.compile(r"bold|black|heavy|demi|-medi|cmbx", re.IGNORECASE)
_ITALIC = re.compile(r"ital|oblique|cmti", re.IGNORECASE)
_MONOSPACED = re.compile(r"mono(?!type)|courier|consol|menlo|cmtt", re.IGNORECASE)
_LIGATURE = re.compile("[\ufb00-\ufb06]")
# Word draws its bullets from symbol fonts, whose characters are in the private use area.
_BULLET = re.compile(r"^[•·▪◦‣●○■\uf000-\uf0ff] ?")
_BREAK_HYPHENS = "\x02\ufffe\xad"
"""What PDFium gives for a hyphen at the end of a line."""


class Style(NamedTuple):
    """The size, angle and face of some type."""

    size: float
    angle: int
    bold: bool
    italic: bool
    monospaced: bool


class PdfLine(NamedTuple):
    """A line of text, with the geometry and type that the layout rules use."""

    text: str
    page: int
    left: float
    right: float
    baseline: float
    style: Style
    """The size of most of its characters. It is bold, italic or monospaced if they all are."""
    has_cells: bool
    has_bullet: bool
    opens_note: bool
    """Whether it begins with a raised number, as a footnote does."""
    is_link: bool
    below_image: float
    """Ems from the nearest picture above it to its baseline."""


class Page(NamedTuple):
    """A page's lines, and its vertical extent."""

    number: int
    lines: list[PdfLine]
    bottom: float
    top: float
    is_scan: bool
    unmapped: int
    """The number of glyphs that stand for no known character."""


class _Box(NamedTuple):
    """A bounding box."""

    left: float
    bottom: float
    right: float
    top: float


class _Glyph(NamedTuple):
    """One character, with its position and type."""

    text: str
    char_index: int
    """Its index in the text layer."""
    x: float
    y: float
    style: Style
    after_space: bool


def read_page(number: int, page: Any, layer: Any) -> Page:
    """A page's lines, without text at another angle than most of it, such as a watermark."""
    glyphs = list(_glyphs(layer))
    unmapped = sum(not glyph.text for glyph in glyphs)
    angles = Counter(glyph.style.angle for glyph in glyphs)
    angle = max(angles, key=angles.__getitem__, default=0)
    frame = _rotated_box(page.get_bbox(), angle)
    images, dots = [], []
    for shape in page.get_objects((raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_PATH)):
        box = _rotated_box(shape.get_bounds(), angle)
        if shape.type == raw.FPDF_PAGEOBJ_IMAGE:
            images.append(box)
        elif 2 < box.right - box.left < 8 and 2 < box.top - box.bottom < 8:
            dots.append(box)
    rows = _rows([glyph for glyph in glyphs if glyph.text and glyph.style.angle == angle])
    lines = [_line(number, row, page, layer, images, dots) for row in rows]
    is_scan = len(glyphs) < SCAN_CHARACTERS and sum(map(_area, images)) > _area(frame) / 2
    return Page(number, [] if is_scan else lines, frame.bottom, frame.top, is_scan, unmapped)


def _glyphs(layer: Any) -> Iterator[_Glyph]:
    styles: dict[int, Style] = {}
    x, y = c_double(), c_double()
    after_space = False
    for index in range(layer.count_chars()):
        text = chr(min(raw.FPDFText_GetUnicode(layer, index), 0x10FFFF))
        if text.isspace() or not (owner := raw.FPDFText_GetTextObject(layer, index)):
            after_space = True
            continue
        if (key := addressof(owner.contents)) not in styles:
            styles[key] = _style(layer, index)
        if text in _BREAK_HYPHENS:
            text = "\xad" if text == "\xad" else "-"
        elif raw.FPDFText_HasUnicodeMapError(layer, index) or text < " ":
            text = ""
        raw.FPDFText_GetCharOrigin(layer, index, x, y)
        style = styles[key]
        yield _Glyph(text, index, *_rotate(x.value, y.value, style.angle), style, after_space)
        after_space = False


def _style(layer: Any, index: int) -> Style:
    matrix, name = raw.FS_MATRIX(), create_string_buffer(256)
    raw.FPDFText_GetMatrix(layer, index, matrix)
    raw.FPDFText_GetFontInfo(layer, index, name, len(name), c_int())
    font = name.value.decode("latin-1")
    size = abs(raw.FPDFText_GetFontSize(layer, index)) * math.hypot(matrix.c, matrix.d)
    if not math.isfinite(size + matrix.a + matrix.b + matrix.e + matrix.f):
        raise ReadError("is damaged: its text has no place on the page")
    return Style(
        max(round(size, 1), 1.0),
        round(math.degrees(math.atan2(matrix.b, matrix.a))),
        *(bool(look.search(font)) for look in (_BOLD, _ITALIC, _MONOSPACED)),
    )


def _rows(glyphs: list[_Glyph]) -> list[list[_Glyph]]:
    """The glyphs of each line. A drop cap joins the line that it begins."""
    rows: list[list[_Glyph]] = []
    for glyph in glyphs:
        last = rows[-1][-1] if rows else None
        if last and len(rows[-1]) == 1 and _is_drop_cap(last, glyph):
            rows[-1] = [last._replace(y=glyph.y), glyph._replace(after_space=False)]
        elif last and abs(glyph.y - last.y) < 0.7 * max(glyph.style.size, last.style.size):
            rows[-1].append(glyph)
        else:
            rows.append([glyph])
    return rows


def _is_drop_cap(glyph: _Glyph, following: _Glyph) -> bool:
    size = glyph.style.size
    return size > 2 * following.style.size and 0 <= following.y - glyph.y < size


def _line(
    number: int, row: list[_Glyph], page: Any, layer: Any, images: list[_Box], dots: list[_Box]
) -> PdfLine:
    [(size, _)] = Counter(glyph.style.size for glyph in row).most_common(1)
    first = next(glyph for glyph in row if glyph.style.size == size)
    left, baseline = min(glyph.x for glyph in row), first.y
    right = _rotated_box(
        layer.get_charbox(max(row, key=lambda g: g.x).char_index), first.style.angle
    ).right
    letters = [glyph.style for glyph in row if glyph.text.isalpha()] or [first.style]
    style = Style(size, first.style.angle, *map(all, list(zip(*letters, strict=True))[2:]))
    written = _text(row, size, baseline)
    text = _BULLET.sub("", written)
    gaps = [after.x - before.x for before, after in pairwise(row) if after.after_space]
    # The gap after a list's mark is wide too.
    if written.find(" ") < 4:
        gaps = gaps[1:]
    wide = [gap > (CELL_GAP + 1) * size for gap in gaps]
    dotted = any(
        0 < left - dot.right < 2 * size and -size / 4 < dot.bottom - baseline < size / 2
        for dot in dots
    )
    above = (
        box.bottom
        for box in images
        if box.bottom > baseline and box.left < right and left < box.right
    )
    return PdfLine(
        text or written,
        number,
        left,
        right,
        baseline,
        style,
        has_cells=any(wide),
        has_bullet=dotted or text != written,
        opens_note=row[0].text.isdigit() and _is_raised(row[0], size, baseline),
        is_link=all(_is_linked(page, layer, row[index]) for index in (0, len(row) // 2, -1)),
        below_image=(min(above, default=math.inf) - baseline) / size,
    )


def _text(row: list[_Glyph], size: float, baseline: float) -> str:
    """A line's text, without the raised numbers that lead to footnotes."""
    parts = [row[0].text]
    is_reference = False
    for before, glyph in pairwise(row):
        if glyph.text not in "0123456789," or not _is_raised(glyph, size, baseline):
            is_reference = False
        elif not is_reference:
            # An exponent, as in "m²" or "10³", follows a digit or a very short word.
            word = "".join(parts[-3:])
            is_reference = (len(word) == 3 and word.isalpha()) or before.text in '.,;:!?”’")'
        if not is_reference:
            parts.append(" " + glyph.text if glyph.after_space else glyph.text)
    # Where wide characters have 16 bits, PDFium gives a character in two halves.
    text = "".join(parts).encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
    return _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text) or " "


def _is_raised(glyph: _Glyph, size: float, baseline: float) -> bool:
    return glyph.style.size < SMALLER * size and glyph.y - baseline > size / 5


def _is_linked(page: Any, layer: Any, glyph: _Glyph) -> bool:
    left, bottom, right, top = layer.get_charbox(glyph.char_index)
    return bool(raw.FPDFLink_GetLinkAtPoint(page, (left + right) / 2, (bottom + top) / 2))


def _rotate(x: float, y: float, angle: int) -> tuple[float, float]:
    if not angle:
        return x, y
    cosine, sine = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    return x * cosine + y * sine, y * cosine - x * sine


def _rotated_box(box: tuple[float, float, float, float], angle: int) -> _Box:
    (x1, y1), (x2, y2) = _rotate(box[0], box[1], angle), _rotate(box[2], box[3], angle)
    return _Box(min(x1, x2), min(y1, y2), max(x1, x2), max(y1, y2))


def _area(box: _Box) -> float:
    return (box.right - box.left) * (box.top - box.bottom)
