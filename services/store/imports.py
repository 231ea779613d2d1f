"""Import users' files into a corpus or a dataset, in the caller's transaction."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import chain
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, func

from ...schema.tables import items
from ..errors import InputError
from ..languages.codes import language_code
from ..parsing.parse import ParserSpec
from ..readers.cells import option_for
from ..readers.diagnostics import Diagnostics, counted
from ..readers.documents.corpus import read_documents
from ..readers.headers import folded
from ..readers.items import Document
from ..readers.series.dataset import read_series
from ..readers.settings import DocumentOptions, FileOptions, SeriesOptions
from . import collections, corrections, membership
from .collections import Collection
from .membership import Added
from .notes import merge_repeated


def add_documents(
    db: Connection,
    name: str,
    paths: Sequence[Path],
    options: DocumentOptions,
    *,
    language: str | None = None,
    parser: str | None = None,
    parser_model: str | None = None,
    parser_package: str | None = None,
    sentence_per_line: bool = False,
    replace: bool = False,
) -> tuple[Collection, Added]:
    """Add documents to a corpus, which is created if it is new.

    For an existing corpus, the language and the parser default to its own and must match them.
    """
    known = collections.lookup(db, name, "corpus")
    if known is None and language is None:
        raise InputError(f"The corpus {name!r} is new, so name its language: --lang hr, say.")
    language = language_code(language or (known.language if known else ""))
    diagnostics = Diagnostics()
    documents = read_documents(paths, options, diagnostics, language)
    first = next(documents)
    parsed = first.annotation is not None
    if parser_model and Path(parser_model).expanduser().exists():
        parser_model = str(Path(parser_model).expanduser().absolute())
    requested: dict[str, Any] = {
        "name": parser,
        "language": language,
        "model": parser_model,
        "package": parser_package,
        "sentence_per_line": sentence_per_line or None,
    }
    requested = {key: value for key, value in requested.items() if value is not None}
    default = {"name": "conllu" if parsed else "stanza", "sentence_per_line": parsed}
    spec = ParserSpec.new(**default | requested)

    corpus = collections.lock(db, name, "corpus", language=language, parser=spec.plain())
    _require_same_parser(corpus, requested)
    accepted = parsable(chain([first], documents), corpus, diagnostics)
    added = membership.add(db, corpus, accepted, replace=replace, skip_bad=options.skip_bad)
    collections.change(db, corpus.id, reading=_stored_options(options, corpus, replace))
    corpus = collections.get(db, corpus.id)
    notes = merge_repeated(diagnostics.notes, paths) + added.notes
    if added.new:
        notes += _duplicates_note(db, corpus)
    return corpus, added._replace(notes=notes)


def add_series(
    db: Connection,
    name: str,
    data: Sequence[Path],
    texts: Sequence[Path],
    options: SeriesOptions,
    *,
    language: str | None = None,
    replace: bool = False,
) -> tuple[Collection, Added]:
    """Add series and their texts to a dataset, which is created if it is new."""
    language = language_code(language) if language else None
    dataset = collections.lock(db, name, "dataset", language=language or "en")
    if language not in (None, dataset.language):
        raise InputError(f"{name} is in {dataset.language!r}. Use another name for {language!r}.")
    diagnostics = Diagnostics()
    options = _with_earlier_codes(options, dataset, diagnostics)
    columns, series = read_series(data, texts, options, diagnostics, dataset.columns)
    if replace:
        series = corrections.with_stored_ids(db, dataset, series)
    added = membership.add(db, dataset, series, replace=replace, skip_bad=options.skip_bad)
    reading = _stored_options(options, dataset, replace)
    collections.change(db, dataset.id, columns=list(map(asdict, columns)), reading=reading)
    notes = merge_repeated(diagnostics.notes, [*data, *texts]) + added.notes
    return collections.get(db, dataset.id), added._replace(notes=notes)


def _stored_options(options: FileOptions, collection: Collection, replace: bool) -> dict[str, Any]:
    """The options with which a schedule will read files. `skip_bad` is never kept.

    An import with `replace` keeps the options that it does not give, since a correction is often
    typed by hand in a simpler layout.
    """
    options = options.but(skip_bad=False)
    given = options.model_dump(mode="json", exclude_defaults=True)
    return {**collection.reading, **given} if replace and collection.reading else options.plain()


def _with_earlier_codes(
    options: SeriesOptions, dataset: Collection, diagnostics: Diagnostics
) -> SeriesOptions:
    """The options, with the gap codes and scales of the last import where they give none."""
    last = SeriesOptions.model_validate(dataset.reading)
    names = {folded(column.name) for column in dataset.columns}
    scale = {
        name: factor
        for name, factor in last.scale.items()
        if folded(name) in names.difference(map(folded, options.scale))
    }
    missing = [
        entry
        for entry, (column, _) in last.gap_codes.items()
        if not options.missing and (column is None or folded(column) in names)
    ]
    kept = [option_for("--scale", name, f"{factor:g}") for name, factor in scale.items()]
    if kept := kept + [f"--missing={shlex.quote(entry)}" for entry in missing]:
        diagnostics.notes.append(f"Read with {' '.join(kept)}, as {dataset.name} was last time.")
    return options.but(scale=scale | options.scale, missing=options.missing or missing)


def _require_same_parser(corpus: Collection, requested: dict[str, Any]) -> None:
    assert corpus.parser is not None
    current = dict(corpus.parser)
    if requested["language"] != corpus.language:
        raise InputError(f"{corpus.name} is in {corpus.language!r}, and a corpus has one language.")
    if current["name"] != "conllu" and any(
        current[key] != value for key, value in requested.items()
    ):
        lines = ", a sentence per line" if current["sentence_per_line"] else ""
        raise InputError(
            f"{corpus.name} is read by the {current['name']} parser{lines}. Leave out the "
            "parser's options here, or change them for all of it: "
            f"potka parse {corpus.name} --help"
        )
    if current["name"] != requested.get("name", current["name"]):
        raise InputError(f"{corpus.name} holds CoNLL-U. Use another name for raw text.")


def parsable(
    documents: Iterator[Document], corpus: Collection, diagnostics: Diagnostics
) -> Iterator[Document]:
    """Yield the documents. Raises InputError at one that the corpus's parser cannot take."""
    assert corpus.parser is not None
    parser, reparsed = corpus.parser.name, 0
    for document in documents:
        if parser == "conllu" and document.annotation is None:
            raise InputError(
                f"{document.origin}: this is raw text, and {corpus.name} holds CoNLL-U. "
                "Add it to another corpus, or name a --parser for a new corpus of both."
            )
        if parser != "conllu" and document.annotation is not None:
            reparsed += 1
        yield document
    if reparsed:
        diagnostics.notes.append(
            f"{counted(reparsed, 'document')} came parsed, and will be parsed again by {parser}."
        )


def _duplicates_note(db: Connection, corpus: Collection) -> list[str]:
    duplicates = db.scalar(
        corpus.snapshot.select(func.count() - func.count(items.c.source.distinct()))
    )
    if not duplicates:
        return []
    return [f"Duplicates: the text of {counted(duplicates, 'document')} is also under another id."]
