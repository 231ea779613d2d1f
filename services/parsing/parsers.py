"""The registry of parsers. `resolve` turns a user's choice into a spec, and `load` loads that."""

import logging
import re
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import InputError, PotkaError, SetupError
from ..languages.codes import base_language, language_code
from . import checksums, conllu, spacy_parser, stanza_files, stanza_updates
from .parse import Parser, ParserSpec
lazy from .lexical import LexicalParser
lazy from .stanza_parser import StanzaParser

REVISION = 2
"""Raise this when a change to this package changes parses, so that stored ones are not reused."""

STANZA_PROCESSORS = ("tokenize", "mwt", "pos", "lemma", "depparse")
LEXICAL_LIBRARIES = ("sentencex", "simplemma", "stopwordsiso")
PRECISIONS = ("fp32", "bf16")
ALTERNATIVES = """
To parse with no model, and no grammatical roles:
  potka parse CORPUS --parser lexical
To use a copy of Stanza's models (the folder that holds resources.json):
  potka parse CORPUS --parser stanza --parser-model FOLDER"""

log = logging.getLogger(__name__)


def resolve(
    name: str,
    language: str,
    model: str | None = None,
    sentence_per_line: bool = False,
    *,
    download: bool = True,
    precision: str | None = None,
    package: str | None = None,
) -> ParserSpec:
    """The complete spec of a parser. This loads no model, and imports neither torch nor spaCy.

    `precision` and `package` apply only to Stanza, and are chosen automatically if they are None.
    """
    if name not in PARSERS:
        raise InputError(f"There is no parser {name!r}. Choose one of {', '.join(PARSERS)}.")
    if precision not in (None, *PRECISIONS):
        raise InputError(f"There is no precision {precision!r}. Choose {' or '.join(PRECISIONS)}.")
    language = language_code(language)
    fields: dict[str, Any] = {
        "name": name,
        "language": language,
        "sentence_per_line": sentence_per_line,
    }
    if name == "stanza":
        fields["precision"] = precision or best_precision()
        fields["package"] = package
    return refresh(ParserSpec.model_validate(fields | {"model": model}), download=download)


def refresh(spec: ParserSpec, *, download: bool = False) -> ParserSpec:
    """The spec with this release's revision, and the checksum of the files on this machine."""
    found = PARSERS[spec.name].resolve(spec, download)
    return spec.but(**found, revision=REVISION)


def has_package(spec: ParserSpec, package: str | None) -> bool:
    """Whether the folder that a Stanza spec names holds all the files of a package."""
    if not spec.model:
        return False
    folder = Path(spec.model).expanduser()
    return package in stanza_files.installed(folder, spec.language, STANZA_PROCESSORS)


def for_this_machine(spec: ParserSpec) -> ParserSpec:
    """A stored ranker's spec, adapted to this release and this machine.

    A model's files must still have the same checksum. If the spec's folder does not exist here, the
    default folder is used.
    """
    if spec.name == "lexical" and (installed := refresh(spec)).checksum != spec.checksum:
        log.warning(
            "This ranker learned with other versions of %s, so its scores may differ a little.",
            ", ".join(LEXICAL_LIBRARIES),
        )
        return installed
    spec = spec.but(revision=REVISION)
    if spec.model and (spec.model.isidentifier() or Path(spec.model).exists()):
        return spec
    return spec.but(model=stanza_files.folder_by_variable() if spec.name == "stanza" else None)


def load(spec: ParserSpec, device: str = "cpu") -> Parser:
    """The parser for a spec, which is cached for the life of the process."""
    if spec.revision > REVISION:
        raise SetupError("The job was submitted by a later release of Potka. Upgrade this worker.")
    return _load(spec, device)


@lru_cache(maxsize=4)
def _load(spec: ParserSpec, device: str) -> Parser:
    return PARSERS[spec.name].load(spec, device)


def best_precision() -> str:
    """bf16 if the processor has instructions for it, or else fp32, which is then faster."""
    with suppress(OSError):
        if re.search(r"\b(avx512|amx)_bf16\b", Path("/proc/cpuinfo").read_text()):
            return "bf16"
    return "fp32"


def _resolve_stanza(spec: ParserSpec, download: bool) -> dict[str, Any]:
    try:
        return stanza_files.describe(spec, STANZA_PROCESSORS, download)
    except PotkaError as error:
        message = f"Stanza's model for {spec.language!r} cannot be had. {error}{ALTERNATIVES}"
        raise type(error)(message) from error


def _load_stanza(spec: ParserSpec, device: str) -> Parser:
    models = stanza_updates.locate(spec, STANZA_PROCESSORS)
    return StanzaParser(models, spec, device)


def _resolve_spacy(spec: ParserSpec, download: bool) -> dict[str, Any]:
    model = spec.model or spacy_parser.default_model(base_language(spec.language))
    if not model.isidentifier() or Path(model, "meta.json").exists():
        model = str(Path(model).expanduser().absolute())
    files = spacy_parser.files(model, spec.language)
    return {"model": model, "checksum": checksums.of_files(files)}


def _load_spacy(spec: ParserSpec, device: str) -> Parser:
    model = spec.model or spacy_parser.default_model(base_language(spec.language))
    found = checksums.of_files(spacy_parser.files(model, spec.language))
    checksums.require(spec, found, f"The files of {model}")
    return spacy_parser.SpacyParser(model, spec, device)


def _resolve_lexical(spec: ParserSpec, download: bool) -> dict[str, Any]:
    if spec.model:
        raise InputError("The lexical parser takes no model. Leave out --parser-model.")
    return {"checksum": checksums.of_libraries(LEXICAL_LIBRARIES)}


def _load_lexical(spec: ParserSpec, device: str) -> Parser:
    found = checksums.of_libraries(LEXICAL_LIBRARIES)
    checksums.require(spec, found, f"The versions of {', '.join(LEXICAL_LIBRARIES)}")
    return LexicalParser(spec.language, spec.sentence_per_line)


def _resolve_conllu(spec: ParserSpec, download: bool) -> dict[str, Any]:
    return {"sentence_per_line": False, "model": None, "checksum": checksums.of_libraries(())}


def _load_conllu(spec: ParserSpec, device: str) -> Parser:
    return lambda texts: [conllu.parse(block) for block in texts]


class _Backend(NamedTuple):
    """The two functions that a parser provides."""

    resolve: Callable[[ParserSpec, bool], dict[str, Any]]
    """Gives the fields that a spec still lacks. The second argument allows downloads."""
    load: Callable[[ParserSpec, str], Parser]


PARSERS = {
    "stanza": _Backend(_resolve_stanza, _load_stanza),
    "lexical": _Backend(_resolve_lexical, _load_lexical),
    "spacy": _Backend(_resolve_spacy, _load_spacy),
    "conllu": _Backend(_resolve_conllu, _load_conllu),
}
