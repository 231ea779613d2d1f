"""What every parser gives, and what names a parser."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Protocol, Self

from pydantic import Field, model_validator

from ..errors import InputError
from ..models.base import Settings

ParserName = Literal["stanza", "lexical", "spacy", "conllu"]

BlockKind = Literal[
    "paragraph",
    "heading",
    "list item",
    "navigation",
    "front matter",
    "code",
    "table",
    "caption",
    "byline",
    "date",
    "footnote",
]

RUNNING_TEXT: frozenset[BlockKind] = frozenset({"paragraph", "list item"})
"""The kinds of block that are scored."""


class Block(NamedTuple):
    """A paragraph, a heading or another part of a document: `text[start:end]` of its text."""

    kind: BlockKind
    start: int
    end: int


class Mention(NamedTuple):
    """A span that coreference gives to an entity: tokens `start` to `end`, from 1, inclusive."""

    entity: str
    start: int
    end: int


# Not frozen: a frozen dataclass takes five times as long to create.
@dataclass(slots=True)
class Sentence:
    """Tokens by column, as in CoNLL-U. There is at least one; none holds a tab or a line break."""

    text: str
    forms: Sequence[str]
    lemmas: Sequence[str]
    tags: Sequence[str]
    """Universal tags. The lexical parser gives NOUN to every content word."""
    heads: Sequence[int] = ()
    """From 1, with 0 for the root. Empty, like `relations`, if the parser gives no tree."""
    relations: Sequence[str] = ()
    mentions: Sequence[Mention] = ()
    block: int = 0
    """The number of its block in the document, from 1. It is 0 where blocks are unknown."""
    kind: BlockKind = "paragraph"
    """The kind of its block."""


Parse = Sequence[Sentence]
"""The sentences of all of a document's blocks, headings too, in order."""


class Parsed(NamedTuple):
    """A document's text, with its sentences and its blocks."""

    text: str
    parse: Parse
    blocks: Sequence[Block]
    """A sentence's block is `blocks[sentence.block - 1]`. Empty where blocks are unknown."""


@dataclass(frozen=True, slots=True)
class Text:
    """A parsed document, as a ranker takes it."""

    id: str
    parse: Parse
    group: str | None = None
    rating: float | None = None


class ParserSpec(Settings):
    """All that decides a parse, resolved when a job is submitted."""

    name: ParserName
    language: str
    sentence_per_line: bool = False
    model: str | None = None
    """A folder or model that the user named. It says where to look, and is no part of a key."""
    package: str | None = Field(default="default", exclude_if=lambda name: name == "default")
    """Stanza's package of models. If it is None, the corpus's first job chooses one."""
    checksum: str = ""
    """Of the model's files, or of the versions of the libraries that stand in for a model."""
    precision: Literal["fp32", "bf16"] = "fp32"
    revision: int = Field(default=1, exclude_if=lambda revision: revision == 1)
    """Of Potka's own parsing code. The first is left out, as it is in the keys of stored parses."""

    @classmethod
    def new(cls, **fields: Any) -> Self:
        """The spec of a newly chosen parser. Stanza's package is left open unless it is given."""
        open_fields = {"package": None} if fields["name"] == "stanza" else {}
        return cls.model_validate(open_fields | fields)

    @model_validator(mode="after")
    def _only_stanza_has_packages(self) -> Self:
        if self.name != "stanza" and self.package != "default":
            raise InputError(f"The {self.name} parser has no packages. Leave out --parser-package.")
        return self

    def identity(self) -> dict[str, Any]:
        """The key of stored parses. The checksum stands for the model's folder and package."""
        return self.model_dump(mode="json", exclude={"model", "package"})


class Parser(Protocol):
    def __call__(self, texts: Sequence[str]) -> list[Parse]: ...
