"""The blocks of a PDF, from its text layer."""

from contextlib import closing
from threading import Lock

lazy import pypdfium2 as pdfium

from ..diagnostics import ReadError
from ..limits import DOCUMENT_CHARACTERS, PDF_PAGES
from .pdf_lines import Page, read_page
from .text_blocks import TextBlock
lazy from .pdf_layout import page_blocks

MOST_UNMAPPED = 0.05
"""The share of glyphs that may stand for no known character, as those of formulas often do."""

_LOCK = Lock()  # PDFium may not be called from two threads at once.


def pdf_blocks(content: bytes, language: str | None) -> tuple[list[TextBlock], list[int]]:
    """The blocks, and the numbers of the few pages that are scans and could not be read."""
    with _LOCK:
        try:
            pages = _pages(content)
        except pdfium.PdfiumError as error:
            if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
                raise ReadError("is encrypted; save a copy with no password") from None
            raise ReadError("is damaged, or is no PDF") from None
    scans = [page.number for page in pages if page.is_scan]
    characters = sum(len(line.text) for page in pages for line in page.lines)
    if 2 * len(scans) > len(pages) or not characters:
        raise ReadError(
            "is a scan, or has no text layer; give it one with an OCR program, such as OCRmyPDF"
        )
    if sum(page.unmapped for page in pages) > MOST_UNMAPPED * characters:
        raise ReadError(
            "has fonts that do not say which letters they draw; export it again, or run OCR on it"
        )
    return page_blocks(pages, language), scans


def _pages(content: bytes) -> list[Page]:
    pages: list[Page] = []
    characters = 0
    with pdfium.PdfDocument(content) as document:
        if len(document) > PDF_PAGES:
            raise ReadError(f"has more than {PDF_PAGES:,} pages; split it")
        for index in range(len(document)):
            with closing(document[index]) as page, closing(page.get_textpage()) as layer:
                if (characters := characters + layer.count_chars()) > DOCUMENT_CHARACTERS:
                    raise ReadError(f"is longer than {DOCUMENT_CHARACTERS:,} characters; split it")
                pages.append(read_page(index + 1, page, layer))
    return pages
