"""A Markdown, HTML, Word or PDF file as one document, with its blocks."""

from ...parsing.parse import RUNNING_TEXT
from ..diagnostics import Diagnostics, ReadError, counted
from ..files import File
from ..items import Document
from ..limits import DOCUMENT_BYTES, DOCUMENT_CHARACTERS, HTML_BYTES
from ..strings import as_id, content_id
from .html import html_blocks
from .markdown import markdown_blocks
from .pdf import pdf_blocks
from .text_blocks import TextBlock, assemble
from .word import word_blocks


def read_markup(file: File, diagnostics: Diagnostics, language: str | None) -> Document:
    """The file's document. Raises ReadError. The language helps to dehyphenate a PDF."""
    text, blocks = assemble(_text_blocks(file, diagnostics, language))
    if not text:
        raise ReadError("has no text")
    if not any(block.kind in RUNNING_TEXT for block in blocks):
        diagnostics.notes.append(f"{file} has no running text, so it will get no score.")
    return Document(as_id(file.name) or content_id(text), text, blocks=blocks, origin=str(file))


def _text_blocks(file: File, diagnostics: Diagnostics, language: str | None) -> list[TextBlock]:
    if file.format == "md":
        return markdown_blocks(file.read(DOCUMENT_CHARACTERS, "split it"))
    if file.format == "html":
        # An encoding that the user names overrides the one that the page declares.
        is_named = file.encoding != "utf-8"
        return html_blocks(
            file.read(HTML_BYTES, "split it") if is_named else _bytes(file, HTML_BYTES)
        )
    if file.format == "docx":
        return word_blocks(_bytes(file, DOCUMENT_BYTES))
    blocks, scans = pdf_blocks(_bytes(file, DOCUMENT_BYTES), language)
    if scans:
        diagnostics.notes.append(
            f"{file}: passed over {counted(len(scans), 'page')} with a picture and no text layer, "
            f"from page {scans[0]}."
        )
    return blocks


def _bytes(file: File, most: int) -> bytes:
    with file.open() as stream:
        content: bytes = stream.read(most + 1)
    if len(content) > most:
        raise ReadError(f"is larger than {most:,} bytes; split it")
    return content
