"""From users' files to a corpus or a dataset, in the caller's transaction."""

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
from ..readers.cells import flag
from ..readers.documents.corpus import read_documents
from ..readers.findings import Findings, counted
from ..readers.headers import folded
from ..readers.items import Document
from ..readers.series.dataset import read_series
from ..readers.settings import DocumentOptions, FileOptions, SeriesOptions
from . import collections, corrections, membership
from .collections import Collection
from .membership import Added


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
    """What is not given comes from the corpus, if it exists; what is given must agree with it."""
    known = collections.lookup(db, name, "corpus")
    if known is None and language is None:
        raise InputError(f"The corpus {name!r} is new, so name its language: --lang hr, say.")
    language = language_code(language or (known.language if known else ""))
    findings = Findings()
    documents = read_documents(paths, options, findings, language)
    first = next(documents)
    parsed = first.annotation is not None
    if parser_model and Path(parser_model).expanduser().exists():
        parser_model = str(Path(parser_model).expanduser().absolute())
    asked: dict[str, Any] = {
        "name": parser,
        "language": language,
        "model": parser_model,
        "package": parser_package,
        "sentence_per_line": sentence_per_line or None,
    }
    asked = {key: value for key, value in asked.items() if value is not None}
    default = {"name": "conllu" if parsed else "stanza", "sentence_per_line": parsed}
    spec = ParserSpec.new(**default | asked)

    corpus = collections.lock(db, name, "corpus", language=language, parser=spec.plain())
    _require_same_parser(corpus, asked)
    fitting = suited(chain([first], documents), corpus, findings)
    added = membership.add(db, corpus, fitting, replace=replace, skip_bad=options.skip_bad)
    collections.change(db, corpus.id, reading=_remembered(options, corpus, replace))
    corpus = collections.get(db, corpus.id)
    notes = findings.notes + added.notes + (_twins(db, corpus) if added.new else [])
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
    language = language_code(language) if language else None
    dataset = collections.lock(db, name, "dataset", language=language or "en")
    if language not in (None, dataset.language):
        raise InputError(f"{name} is in {dataset.language!r}. Use another name for {language!r}.")
    findings = Findings()
    options = _with_codes_kept(options, dataset, findings)
    columns, series = read_series(data, texts, options, findings, dataset.columns)
    if replace:
        series = corrections.in_place_of_earlier(db, dataset, series)
    added = membership.add(db, dataset, series, replace=replace, skip_bad=options.skip_bad)
    reading = _remembered(options, dataset, replace)
    collections.change(db, dataset.id, columns=list(map(asdict, columns)), reading=reading)
    return collections.get(db, dataset.id), added._replace(notes=findings.notes + added.notes)


def _remembered(options: FileOptions, collection: Collection, replace: bool) -> dict[str, Any]:
    """The options that a schedule reads with. `skip_bad` holds for one import only.

    A correction is often typed by hand in a plainer layout, so it unsets no option.
    """
    options = options.but(skip_bad=False)
    given = options.model_dump(mode="json", exclude_defaults=True)
    return {**collection.reading, **given} if replace and collection.reading else options.plain()


def _with_codes_kept(
    options: SeriesOptions, dataset: Collection, findings: Findings
) -> SeriesOptions:
    """With the gap codes and scales of the dataset's last import, where these options give none."""
    last = SeriesOptions.model_validate(dataset.reading)
    has = {folded(column.name) for column in dataset.columns}
    scale = {
        name: factor
        for name, factor in last.scale.items()
        if folded(name) in has.difference(map(folded, options.scale))
    }
    missing = [
        entry
        for entry, (column, _) in last.gap_codes.items()
        if not options.missing and (column is None or folded(column) in has)
    ]
    kept = [flag("--scale", name, f"{factor:g}") for name, factor in scale.items()]
    if kept := kept + [f"--missing={shlex.quote(entry)}" for entry in missing]:
        findings.notes.append(f"Read with {' '.join(kept)}, as {dataset.name} was last time.")
    return options.but(scale=scale | options.scale, missing=options.missing or missing)


def _require_same_parser(corpus: Collection, asked: dict[str, Any]) -> None:
    assert corpus.parser is not None
    has = dict(corpus.parser)
    if asked["language"] != corpus.language:
        raise InputError(f"{corpus.name} is in {corpus.language!r}, and a corpus has one language.")
    if has["name"] != "conllu" and any(has[key] != value for key, value in asked.items()):
        lines = ", a sentence per line" if has["sentence_per_line"] else ""
        raise InputError(
            f"{corpus.name} is read by the {has['name']} parser{lines}. Leave out the parser's "
            f"options here, or change them for all of it: potka parse {corpus.name} --help"
        )
    if has["name"] != asked.get("name", has["name"]):
        raise InputError(f"{corpus.name} holds CoNLL-U. Use another name for raw text.")


def suited(
    documents: Iterator[Document], corpus: Collection, findings: Findings
) -> Iterator[Document]:
    """The documents. Raises InputError at one that the corpus's parser cannot take."""
    assert corpus.parser is not None
    parser, overruled = corpus.parser.name, 0
    for document in documents:
        if parser == "conllu" and document.annotation is None:
            raise InputError(
                f"{document.origin}: this is raw text, and {corpus.name} holds CoNLL-U. "
                "Add it to another corpus, or name a --parser for a new corpus of both."
            )
        overruled += parser != "conllu" and document.annotation is not None
        yield document
    if overruled:
        findings.notes.append(
            f"{counted(overruled, 'document')} came parsed, and will be parsed again by {parser}."
        )


def _twins(db: Connection, corpus: Collection) -> list[str]:
    twins = db.scalar(corpus.snapshot.select(func.count() - func.count(items.c.source.distinct())))
    if not twins:
        return []
    return [f"Duplicates: the text of {counted(twins, 'document')} is also under another id."]
