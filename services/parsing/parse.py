"""The types that all parsers share: sentences, blocks, and the spec that identifies a parser."""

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
    """A paragraph, a heading or another part of a document, as character offsets into its text."""

    kind: BlockKind
    start: int
    end: int


class Mention(NamedTuple):
    """A coreference mention of an entity: tokens `start` to `end`, from 1 and inclusive."""

    entity: str
    start: int
    end: int


# Not frozen: a frozen dataclass takes five times as long to create.
@dataclass(slots=True)
class Sentence:
    """A sentence's tokens, by column as in CoNLL-U.

    There is at least one token, and none contains a tab or a line break.
    """

    text: str
    forms: Sequence[str]
    lemmas: Sequence[str]
    tags: Sequence[str]
    """Universal tags. The lexical parser gives NOUN to every content word."""
    heads: Sequence[int] = ()
    """Each token's head, from 1, with 0 for the root. Empty, like `relations`, with no tree."""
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
class ParsedText:
    """A parse with its document's id, group and rating, as a ranker takes it."""

    id: str
    parse: Parse
    group: str | None = None
    rating: float | None = None


class ParserSpec(Settings):
    """Everything that determines a parse. It is resolved when a job is submitted."""

    name: ParserName
    language: str
    sentence_per_line: bool = False
    model: str | None = None
    """The folder or model that the user named. It is not part of the `identity`."""
    package: str | None = Field(default="default", exclude_if=lambda name: name == "default")
    """Stanza's package of models. If it is None, the corpus's first job chooses one."""
    checksum: str = ""
    """A hash of the model's files, or of the library versions for a parser with no model."""
    precision: Literal["fp32", "bf16"] = "fp32"
    revision: int = Field(default=1, exclude_if=lambda revision: revision == 1)
    """The revision of Potka's parsing code. Revision 1 is omitted, as in the first stored keys."""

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
    """A callable that returns a parse for each text."""

    def __call__(self, texts: Sequence[str]) -> list[Parse]: ...
