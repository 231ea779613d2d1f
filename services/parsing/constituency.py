"""Constituency trees from Stanza, for sentences that are already split into tokens."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from ..errors import PotkaError
from ..languages.codes import language_code
from . import stanza_files
from .layout import sentence_slices
from .parse import ParserSpec
lazy from .stanza_parser import document, open_pipeline

PROCESSORS = ("tokenize", "pos", "constituency")
ROOT = "ROOT"

type Tree = tuple[str, tuple["Tree | str", ...]]


def resolve(language: str, model: str | None = None, *, download: bool = True) -> ParserSpec:
    """The spec of Stanza's constituency parser for a language."""
    language = language_code(language)
    # The package stays `default`, since `default_fast` has no constituency model.
    spec = ParserSpec(name="stanza", language=language, model=model)
    try:
        return spec.but(**stanza_files.describe(spec, PROCESSORS, download))
    except PotkaError as error:
        raise type(error)(
            f"Stanza's constituency model for {language!r} cannot be had. {error}\n"
            "Use the default trees, from tag merging, which need no model; or name the folder that "
            f"holds Stanza's resources.json in {stanza_files.FOLDER_VARIABLE}."
        ) from error


def trees(sentences: Sequence[Sequence[str]], spec: ParserSpec) -> list[Tree]:
    """A tree under ROOT for each sentence, whose leaves are the given tokens, unchanged."""
    split = [
        [tuple(words[span]) for span in sentence_slices(words) if words] for words in sentences
    ]
    distinct = sorted({span for parts in split for span in parts})
    branches = dict(zip(distinct, _branches(distinct, spec), strict=True))
    return [(ROOT, tuple(tree for span in parts for tree in branches[span])) for parts in split]


def _branches(
    sentences: Sequence[Sequence[str]], spec: ParserSpec
) -> Iterator[tuple[Tree | str, ...]]:
    if sentences:
        parsed = _pipeline(spec)(document(sentences)).sentences
        for words, sentence in zip(sentences, parsed, strict=True):
            yield _children(sentence.constituency, iter(words))


def _children(node: Any, words: Iterator[str]) -> tuple[Tree | str, ...]:
    return tuple(
        (child.label, _children(child, words)) if child.children else next(words)
        for child in node.children
    )


@lru_cache(maxsize=1)
def _pipeline(spec: ParserSpec) -> Any:
    return open_pipeline(stanza_files.locate(spec, PROCESSORS), "cpu", tokenize_pretokenized=True)
