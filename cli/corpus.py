"""potka corpus ..."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from ..services.errors import InputError
from . import following
from . import options as o
from .deployment import show_listing, transaction
from .output import say
lazy from ..services.readers.diagnostics import counted
lazy from ..services.readers.settings import DocumentOptions
lazy from ..services.store import collections, imports, membership, removal, selection
lazy from ..workers import plans

app = Typer(help="Add, select, inspect and export sets of documents.", no_args_is_help=True)


@app.command(epilog="Example: potka corpus add news articles/ --lang hr")
def add(
    name: o.Corpus,
    paths: Annotated[
        list[Path], Argument(help="The files or folders to read, or - for standard input.")
    ],
    lang: Annotated[
        str | None, Option(help="Set the language of a new corpus, such as en or hr.")
    ] = None,
    parser: o.Parser = None,
    parser_model: o.ParserModel = None,
    parser_package: o.ParserPackage = None,
    sentence_per_line: Annotated[
        bool, Option("--sentence-per-line", help="Treat each line of a text as one sentence.")
    ] = False,
    replace: o.Replace = False,
    skip_bad: o.SkipBad = False,
    id_column: o.IdColumn = None,
    text_column: o.TextColumn = None,
    group_column: Annotated[
        str | None,
        o.reading(
            "--group",
            metavar="COLUMN",
            help="Read the groups from this column. Documents are ranked within their group.",
        ),
    ] = None,
    rating_column: o.RatingColumn = None,
    encoding: o.Encoding = None,
    input_format: o.InputFormat = None,
    delimiter: o.Delimiter = None,
    sheet: o.Sheet = None,
    header_line: o.HeaderLine = None,
    data_line: o.DataLine = None,
    json_path: o.JsonPath = None,
    decimal: o.Decimal = None,
) -> None:
    """Add documents from text, Markdown, HTML, Word, PDF, table or CoNLL-U files."""
    flags = dict(locals())
    options = o.build(DocumentOptions, flags)
    with transaction() as db:
        corpus, added = imports.add_documents(
            db,
            name,
            paths,
            options,
            language=lang,
            parser=parser,
            parser_model=parser_model,
            parser_package=parser_package,
            sentence_per_line=sentence_per_line,
            replace=replace,
        )
    say(*added.summary(corpus))


@app.command("list", epilog="Example: potka corpus list")
def list_(format: o.Format = "table") -> None:
    """List the corpora."""
    show_listing("corpora", format)


@app.command(epilog="Example: potka corpus show news --limit 3")
def show(
    name: o.Corpus,
    document: Annotated[str | None, Argument(help="The id of one document to print.")] = None,
    limit: Annotated[int, Option(min=1, metavar="N", help="Print this many documents.")] = 10,
    format: o.Format = "table",
) -> None:
    """Print a corpus's first documents, or one of them."""
    with transaction() as db:
        corpus = collections.find(db, name, "corpus")
        if document is not None:
            collections.member(db, corpus, document)
        size = collections.count(db, corpus.snapshot)
    parser = corpus.parser.name if corpus.parser else ""
    say(f"{name} has {size:,} documents in {corpus.language!r}, for the {parser} parser.")
    show_listing("documents", format, name=name, id=document, limit=limit)


Strings = list[str] | None


@app.command(epilog="Example: potka corpus select news crime --contains ubojstv --lacks promet")
def select(
    source: o.Corpus,
    name: Annotated[str, Argument(help="The name of the new corpus.", metavar="NEW")],
    contains: Annotated[
        Strings,
        Option(
            metavar="TEXT",
            help="Keep the texts that contain this string. Write a|b for either of two.",
        ),
    ] = None,
    lacks: Annotated[
        Strings, Option(metavar="TEXT", help="Keep the texts that do not contain this string.")
    ] = None,
    lemma: Annotated[
        Strings, Option(help="Keep the texts that contain this lemma or sequence of lemmas.")
    ] = None,
    lacks_lemma: Annotated[
        Strings,
        Option(
            metavar="LEMMA",
            help="Keep the texts that do not contain this lemma or sequence of lemmas.",
        ),
    ] = None,
    min_sentences: Annotated[
        int | None,
        Option(min=1, metavar="N", help="Keep the texts with at least this many sentences."),
    ] = None,
    max_sentences: Annotated[
        int | None,
        Option(min=1, metavar="N", help="Keep the texts with at most this many sentences."),
    ] = None,
    field: Annotated[
        Strings, Option(metavar="NAME=VALUE", help="Keep the documents whose field has this value.")
    ] = None,
    split: Annotated[
        float | None,
        Option(
            min=0,
            max=1,
            metavar="SHARE",
            help="Keep a random share of the selected documents, such as 0.8.",
        ),
    ] = None,
    rest: Annotated[
        str | None,
        Option(
            metavar="NAME", help="Put the documents that --split leaves out into this new corpus."
        ),
    ] = None,
    matched: Annotated[
        bool,
        Option(
            "--matched",
            help="Make the two parts of --split alike in the lengths of their documents.",
        ),
    ] = False,
    seed: o.Seed = None,
) -> None:
    """Make a new corpus from a part of another, without copying or parsing anything again."""
    if split is None and (rest or matched):
        raise InputError("--rest and --matched go with --split, as in --split 0.8.")
    criteria = selection.Criteria(
        contains=contains or (),
        lacks=lacks or (),
        lemmas=lemma or (),
        lacks_lemmas=lacks_lemma or (),
        min_sentences=min_sentences,
        max_sentences=max_sentences,
        fields=o.pairs(field, "--field"),
    )
    if criteria.needs_parses or matched:
        following.conclude(
            following.run(lambda db: plans.parse(db, collections.find(db, source, "corpus")))
        )
    share = None if split is None else selection.Split(split, rest, matched, seed or 0)
    with transaction() as db:
        sizes = selection.select_into(
            db, collections.find(db, source, "corpus"), name, criteria, share
        )
    say(*(f"{corpus} has {size:,} documents." for corpus, size in sizes.items()))


IdsOption = Annotated[
    Strings, Option("--id", help="Remove only the item with this id. You can repeat this option.")
]


@app.command(epilog="Example: potka corpus remove crime")
def remove(name: o.Corpus, ids: IdsOption = None) -> None:
    """Remove a corpus that no job or model needs, with its results, or some of its documents."""
    remove_from(name, "corpus", ids)


def remove_from(name: str, kind: str, ids: list[str] | None) -> None:
    """Remove the items with these ids, all or none. With no ids, remove the collection."""
    with transaction() as db:
        collection = collections.find(db, name, kind)
        if ids:
            collection = collections.lock(db, name, kind)
            for id in ids:
                collections.member(db, collection, id)
            removed = f"{counted(membership.remove(db, collection, ids), 'item')} from {name}"
        else:
            removal.remove_collection(db, collection)
            removed = name
    say(f"Removed {removed}.")
