"""Reading documents from files of any format, one document at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from ...errors import InputError
from ..cells import GAPS
from ..diagnostics import Diagnostics, ReadError, quoted
from ..files import MARKUP_FORMATS, File, find_files
from ..headers import DOCUMENT_ID, GROUP, RATING, TEXT, Header, Row
from ..items import Document
from ..ratings import RatingCheck, read_ratings
from ..rows.records import ROW_FORMATS, read_rows, with_layouts
from ..settings import DocumentOptions
from ..strings import as_id, as_json, as_list, as_text, content_id
from .language import LanguageCheck
from .markup import read_markup
from .treebanks import parsed_rows

_FORMATS = ROW_FORMATS | MARKUP_FORMATS | {"conllu"}


class _DocumentColumns(NamedTuple):
    """The index of each column that a document is made from."""

    id: int | None
    text: int
    group: int | None
    rating: int | None
    fields: list[tuple[str, int]]


def read_documents(
    paths: Sequence[Path], options: DocumentOptions, diagnostics: Diagnostics, language: str
) -> Iterator[Document]:
    """Yield the documents under some paths.

    After the last one, raises InputError if there were faults that may not be skipped.
    """
    check, ratings = LanguageCheck(language), RatingCheck()
    taken = 0
    for file in find_files(paths, options, diagnostics, _FORMATS):
        for document in _file_documents(file, options, diagnostics, language):
            taken += 1
            check.add(document)
            ratings.add([document.rating], document.origin)
            yield document
    diagnostics.raise_for_faults(skip_bad=options.skip_bad, taken=taken)
    ratings.refuse_gap_codes()
    check.report(diagnostics)


def read_document(
    path: Path, options: DocumentOptions, diagnostics: Diagnostics, language: str | None
) -> Document:
    """The one document in a file. Raises InputError if it cannot be read, or holds several."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Read its files one by one.")
    [file] = find_files([path], options, diagnostics, _FORMATS)
    documents = list(islice(_file_documents(file, options, diagnostics, language), 2))
    if diagnostics.faults:
        raise InputError(str(diagnostics.faults[0]))
    if len(documents) != 1:
        raise InputError(f"{file} holds {'several documents' if documents else 'no document'}.")
    return documents[0]


def _file_documents(
    file: File, options: DocumentOptions, diagnostics: Diagnostics, language: str | None
) -> Iterator[Document]:
    if file.format in MARKUP_FORMATS:
        with diagnostics.catch(str(file)):
            yield read_markup(file, diagnostics, language)
        return
    if file.format == "conllu":
        for row, annotation in parsed_rows(file, options, diagnostics):
            with diagnostics.catch(row.origin):
                for document in _documents(row, _layout(row.header, options), options):
                    yield replace(document, annotation=annotation)
        return
    rows = read_rows(file, options, diagnostics)
    for row, layout in with_layouts(rows, lambda header: _layout(header, options), diagnostics):
        with diagnostics.catch(row.origin):
            yield from _documents(row, layout, options)


def _layout(header: Header, options: DocumentOptions) -> _DocumentColumns:
    id = header.optional(DOCUMENT_ID, options.id_column)
    group = header.optional(GROUP, options.group_column)
    if group == id and not options.id_column:
        # With `--group id`, the rows that share an id are candidates, and need ids of their own.
        id = None
    rating = header.optional(RATING, options.rating_column)
    text = header.need(TEXT, options.text_column, (id, group, rating))
    taken = (id, text, group, rating)
    fields = [(name, index) for index, name in enumerate(header.names) if index not in taken]
    return _DocumentColumns(id, text, group, rating, fields)


def _documents(row: Row, layout: _DocumentColumns, options: DocumentOptions) -> list[Document]:
    """The document in a row, or one for each candidate if its text cell holds a list."""
    id = as_id(row.at(layout.id))
    if layout.id is not None and not id:
        raise ReadError(f"has nothing in column {quoted(row.header.names[layout.id])}")
    group = as_id(row.at(layout.group))
    fields = {
        name: value
        for name, index in layout.fields
        if (value := as_json(row.cells[index])) not in (None, "")
    }
    # An id must not depend on whether a column was named as the group.
    others = sorted(str(value) for value in (group, *fields.values()) if value != "")
    written = row.cells[layout.text]
    candidates = as_list(written) if row.header.unit else None
    if candidates is None:
        [rating] = read_ratings(row.at(layout.rating), 1, options.decimal)
        text = _text(written)
        id = id or content_id(text, rating, others)
        return [Document(id, text, group or None, rating, fields, origin=row.origin)]
    if not candidates:
        raise ReadError("the list of texts is empty")
    ratings = read_ratings(row.at(layout.rating), len(candidates), options.decimal)
    id = id or content_id(as_json(candidates), ratings, others)
    return [
        _candidate(
            Document(as_id(f"{id}-{number}"), "", group or id, rating, fields, origin=row.origin),
            candidate,
            options,
        )
        for number, (candidate, rating) in enumerate(zip(candidates, ratings, strict=True), 1)
    ]


def _candidate(shared: Document, candidate: Any, options: DocumentOptions) -> Document:
    """A candidate's document, from a text or from an object with a text, rating and fields."""
    if not isinstance(candidate, dict):
        return replace(shared, text=_text(candidate))
    row = Row(Header(shared.origin, tuple(as_json(candidate)), ""), 0, tuple(candidate.values()))
    layout = _layout(row.header, DocumentOptions())
    [candidate_document] = _documents(row, layout, options)
    return replace(
        shared,
        id=shared.id
        if layout.id is None
        else as_id(f"{shared.id.rpartition('-')[0]}-{candidate_document.id}"),
        text=candidate_document.text,
        rating=shared.rating if candidate_document.rating is None else candidate_document.rating,
        fields={**shared.fields, **candidate_document.fields},
    )


def _text(value: Any) -> str:
    text = as_text(value)
    if text in GAPS:
        raise ReadError("has no text")
    return text
