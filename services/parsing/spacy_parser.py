"""A spaCy pipeline, by name or path. Relations keep the model's own labels."""

import json
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

lazy import spacy

from ..errors import InputError, SetupError
from .layout import chunks, sentence_slices
from .parse import Parse, ParserSpec, Sentence


def default_model(language: str) -> str:
    """The name of spaCy's small model for a language."""
    return f"{language}_core_{'web' if language in ('en', 'zh') else 'news'}_sm"


def files(model: str, language: str) -> list[Path]:
    """The files that decide a model's parses, found without importing spaCy."""
    if not find_spec("spacy"):
        raise SetupError("spaCy is not installed. Run: pip install spacy")
    folder = _folder(model)
    found = json.loads((folder / "meta.json").read_bytes()).get("lang")
    if found not in (language.partition("-")[0], "xx"):
        raise InputError(
            f"The spaCy model {model} is for the language {found!r}, and the corpus is in "
            f"{language!r}. Name another with --parser-model."
        )
    return sorted(path for path in folder.rglob("*") if path.is_file())


def _folder(model: str) -> Path:
    package = find_spec(model) if model.isidentifier() else None
    root = Path(package.origin).parent if package and package.origin else Path(model)
    # An installed model keeps its data one level down, in a folder named for its version.
    for config in (root / "config.cfg", *sorted(root.glob("*/config.cfg"))):
        if config.is_file() and config.with_name("meta.json").is_file():
            return config.parent
    install = (
        f"Run: python -m spacy download {model}" if model.isidentifier() else "Check the path."
    )
    raise SetupError(f"There is no spaCy model {model} on this machine. {install}")


class SpacyParser:
    """Parses with a spaCy pipeline that has a tagger and a dependency parser."""

    def __init__(self, model: str, spec: ParserSpec, device: str) -> None:
        try:
            if device != "cpu":
                spacy.require_gpu(int(device.partition(":")[2] or 0))
            self._nlp = spacy.load(_folder(model), exclude=["ner"])
        except (ImportError, OSError, ValueError) as error:
            raise SetupError(f"spaCy cannot load {model} on {device}: {error}") from error
        probe = self._nlp("Potka")
        if not (probe.has_annotation("DEP") and probe.has_annotation("POS")):
            raise SetupError(
                f"The spaCy model {model} lacks a tagger or a dependency parser. "
                "Name another with --parser-model."
            )
        self._sentence_per_line = spec.sentence_per_line

    def __call__(self, texts: Sequence[str]) -> list[Parse]:
        parts = (
            (self._tokenise(chunk), text_index)
            for text_index, text in enumerate(texts)
            for chunk in chunks(text, self._sentence_per_line)
        )
        parses: list[list[Sentence]] = [[] for _ in texts]
        for doc, text_index in self._nlp.pipe(parts, as_tuples=True, batch_size=32):
            for span in doc.sents:
                parses[text_index] += _sentences(span)
        return list(parses)

    def _tokenise(self, chunk: str) -> Any:
        doc = self._nlp.make_doc(chunk)
        if self._sentence_per_line:
            for token in doc[1:]:
                token.is_sent_start = False
        return doc


def _sentences(span: Any) -> Iterator[Sentence]:
    forms = tuple(token.text for token in span)
    for piece in sentence_slices(forms):
        part = span[piece]
        # A token whose head is in another slice becomes a root.
        heads = tuple(
            token.head.i - part.start + 1
            if token.head != token and part.start <= token.head.i < part.end
            else 0
            for token in part
        )
        yield Sentence(
            text=part.text,
            forms=forms[piece],
            lemmas=tuple(token.lemma_ or token.text for token in part),
            tags=tuple(token.pos_ or "X" for token in part),
            heads=heads,
            relations=tuple(token.dep_ or "dep" for token in part),
        )
