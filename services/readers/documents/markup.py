"""A Markdown, HTML, Word or PDF file as one document, with its blocks."""

from ...parsing.parse import RUNNING_TEXT
from ..files import File
from ..findings import Findings, Unreadable, counted
from ..items import Document
from ..limits import DOCUMENT_BYTES, DOCUMENT_CHARACTERS, HTML_BYTES
from ..strings import as_id, made_id
from .html import html_pieces
from .markdown import markdown_pieces
from .pdf import pdf_pieces
from .pieces import Piece, assemble
from .word import word_pieces


def read_markup(file: File, findings: Findings, language: str | None) -> Document:
    """Raises Unreadable. The language helps to mend the words that a PDF breaks."""
    text, blocks = assemble(_pieces(file, findings, language))
    if not text:
        raise Unreadable("has no text")
    if not any(block.kind in RUNNING_TEXT for block in blocks):
        findings.notes.append(f"{file} has no running text, so it will get no score.")
    return Document(as_id(file.name) or made_id(text), text, blocks=blocks, origin=str(file))


def _pieces(file: File, findings: Findings, language: str | None) -> list[Piece]:
    if file.format == "md":
        return markdown_pieces(file.read(DOCUMENT_CHARACTERS, "split it"))
    if file.format == "html":
        # An encoding that the user names overrides the one that the page declares.
        is_named = file.encoding != "utf-8"
        return html_pieces(
            file.read(HTML_BYTES, "split it") if is_named else _bytes(file, HTML_BYTES)
        )
    if file.format == "docx":
        return word_pieces(_bytes(file, DOCUMENT_BYTES))
    pieces, scans = pdf_pieces(_bytes(file, DOCUMENT_BYTES), language)
    if scans:
        findings.notes.append(
            f"{file}: passed over {counted(len(scans), 'page')} with a picture and no text layer, "
            f"from page {scans[0]}."
        )
    return pieces


def _bytes(file: File, most: int) -> bytes:
    with file.open() as stream:
        content: bytes = stream.read(most + 1)
    if len(content) > most:
        raise Unreadable(f"is larger than {most:,} bytes; split it")
    return content
