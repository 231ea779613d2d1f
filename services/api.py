"""The Python API: use an exported model in your own process, with no server."""

import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import batched
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, overload

from pydantic import ValidationError

from .errors import InputError, invalid
from .generation.settings import Decoding, Status
from .languages.codes import language_code
from .models import modelfile
from .models.findings import Finding
from .parsing import parsers
from .parsing.documents import parse_documents
from .parsing.parse import Parse, ParserSpec
from .readers.diagnostics import Diagnostics, ReadError
from .readers.items import Document, Series
from .readers.series.conform import series_from_rows
from .readers.settings import DocumentOptions
from .readers.strings import as_text
lazy from .coherence.batch import with_results
lazy from .coherence.checking.messages import select_findings
lazy from .readers.documents.corpus import read_document

InputRow = Mapping[str, Any]

_PARSED_AT_ONCE = 50


class Score(NamedTuple):
    """The coherence of one text."""

    score: float | None
    """Higher is more coherent. It is None if the text cannot be scored."""
    reason: str | None
    """Why there is no score."""
    links: Sequence[float | None]
    """The strength of the link from each sentence to the next. None beside a heading or another
    sentence that is not scored."""


class Text(NamedTuple):
    """The draft for one series."""

    text: str | None
    reason: str | None
    """Why the status is not ok."""
    candidates: Sequence[str]
    """Best first; `text` is the first."""
    status: Status
    """ok, incomplete, plain, none or false."""


class Ranker:
    """A trained ranker with its parser, as `potka.load` returns it."""

    def __init__(self, ranker: Any, parser: ParserSpec) -> None:
        self._ranker, self._parser = ranker, parser

    def score(
        self, texts: Iterable[str | Document], *, sentence_per_line: bool = False
    ) -> list[Score]:
        """A score for each text. Higher is more coherent."""
        if isinstance(texts, str | Document):
            raise InputError("score() takes a list of texts. For one, call score([text]).")
        results = with_results(self._ranker.score_all, self._parse(texts, sentence_per_line))
        return [Score(*score[:3]) for _, score in results]

    def score_and_check(
        self,
        texts: Iterable[str | Document],
        *,
        top: int | None = None,
        sentence_per_line: bool = False,
    ) -> list[tuple[Score, list[Finding]]]:
        """Each text's score and findings. It reads a text once, so it is faster than both calls."""
        _require_count(top)
        if isinstance(texts, str | Document | Mapping):
            raise InputError("score_and_check() takes a list of texts. For one, pass [text].")
        results = with_results(self._ranker.score_and_check, self._parse(texts, sentence_per_line))
        return [
            (Score(*score[:3]), select_findings(text, parse, faults, top))
            for (text, parse), (score, faults) in results
        ]

    @overload
    def check(  # type: ignore[overload-overlap]
        self, texts: str | Document, *, top: int | None = None, sentence_per_line: bool = False
    ) -> list[Finding]: ...

    @overload
    def check(
        self,
        texts: Iterable[str | Document],
        *,
        top: int | None = None,
        sentence_per_line: bool = False,
    ) -> list[list[Finding]]: ...

    def check(
        self,
        texts: str | Document | Iterable[str | Document],
        *,
        top: int | None = None,
        sentence_per_line: bool = False,
    ) -> list[Finding] | list[list[Finding]]:
        """The faults of a text, or of each of several. `top` asks for the likeliest few."""
        _require_count(top)
        if isinstance(texts, Mapping):
            raise InputError("check() takes a text or a list of texts, and not a mapping.")
        several = [texts] if isinstance(texts, str | Document) else texts
        results = with_results(self._ranker.check_all, self._parse(several, sentence_per_line))
        found = [select_findings(text, parse, faults, top) for (text, parse), faults in results]
        return found if several is texts else found[0]

    def _parse(
        self, texts: Iterable[str | Document], sentence_per_line: bool
    ) -> Iterator[tuple[str, Parse]]:
        """Yield each text with its parse. For CoNLL-U, the text is its sentences, one to a line."""
        if not isinstance(texts, Iterable):
            raise InputError(f"This takes a list of texts, and not a {type(texts).__name__}.")
        spec = self._parser.but(sentence_per_line=sentence_per_line)
        for batch in batched(texts, _PARSED_AT_ONCE, strict=False):
            parsed = parse_documents(spec, list(map(self._document, batch)))
            for given, (_, parse, _) in zip(batch, parsed, strict=True):
                text = given.text if isinstance(given, Document) else given
                is_written = isinstance(text, str) and self._parser.name != "conllu"
                yield text if is_written else "\n".join(s.text for s in parse), parse

    def _document(self, text: str | Document) -> Document:
        if isinstance(text, PathLike):
            raise InputError("This takes texts, and not paths. For a file, pass potka.read(path).")
        if isinstance(text, Document):
            if self._parser.name == "conllu" and text.annotation is None:
                raise InputError(
                    f"{text.id} is raw text, and this ranker learned from CoNLL-U. "
                    "Name a parser: potka.load(path, parser=...)."
                )
            return text
        if self._parser.name == "conllu":
            return Document("", "", annotation=text)
        try:
            return Document("", as_text(text))
        except ReadError as error:
            raise InputError(f"A text {error}.") from None


def _require_count(top: int | None) -> None:
    if top is not None and not (isinstance(top, int) and top >= 1):
        raise InputError(f"`top` is a count of findings, from 1, and not {top!r}.")


class Generator:
    """A trained generator, as `potka.load` returns it."""

    def __init__(self, generator: Any) -> None:
        self._generator = generator

    @property
    def columns(self) -> dict[str, str]:
        """The columns that it needs, with their kinds."""
        return {column.name: column.kind for column in self._generator.columns}

    def generate(
        self,
        rows: InputRow | Sequence[InputRow],
        *,
        candidates: int = 1,
        seed: int = 0,
        decoder: str | None = None,
    ) -> Text:
        """The text for one series, given as its rows, or for one record."""
        try:
            decoding = Decoding.model_validate(
                {"candidates": candidates, "seed": seed, "decoder": decoder}
            )
        except ValidationError as error:
            raise invalid(error, "In the call to generate()") from None
        (generated,) = self._generator.apply([self._series(rows)], decoding)
        texts = [candidate.text for candidate in generated.candidates]
        return Text(generated.text, generated.reason, texts, generated.status)

    def check(self, rows: InputRow | Sequence[InputRow], text: str) -> list[Finding]:
        """The findings of any text against its data: what it contradicts, adds or leaves out."""
        return list(self._generator.check(self._series(rows), text))

    def rules(self) -> str:
        """The generator's rulebook as TOML, as `potka model rules` prints it."""
        return str(self._generator.rulebook())

    def _series(self, rows: InputRow | Sequence[InputRow]) -> Series:
        table = [rows] if isinstance(rows, Mapping) else rows
        return series_from_rows("given", table, self._generator.columns)


def read(
    path: str | PathLike[str], *, language: str | None = None, encoding: str = "utf-8"
) -> Document:
    """The document in a text, Markdown, HTML, Word or PDF file, for a ranker to score or check.

    With a `language`, a dictionary helps to mend the words that a PDF breaks at line ends.
    """
    try:
        options = DocumentOptions(encoding=encoding)
    except ValidationError as error:
        raise invalid(error, "In the call to read()") from None
    diagnostics = Diagnostics()
    code = language_code(language) if language else None
    document = read_document(Path(path), options, diagnostics, code)
    for note in diagnostics.notes:
        warnings.warn(note, stacklevel=2)
    return document


def load(
    path: str | PathLike[str], *, parser: str | None = None, parser_model: str | None = None
) -> Ranker | Generator:
    """Open a file that `potka model export` wrote.

    A ranker uses the parser that it learned from, and refuses other files of it. To choose for
    yourself, name the `parser` or its model's folder.
    """
    card, model = modelfile.read(Path(path).read_bytes())
    learned = card.parser
    if learned is None:
        return Generator(model)
    if parser is None and parser_model is None:
        return Ranker(model, parsers.for_this_machine(learned))
    name = parser or learned.name
    kept: dict[str, Any] = {"precision": learned.precision, "package": learned.package}
    options = kept if name == learned.name else {}
    return Ranker(model, parsers.resolve(name, learned.language, parser_model, **options))
