"""Options that several commands share."""

import json
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Annotated, Any, Literal, Self

from typer import Argument, BadParameter, Option
lazy from pydantic import ValidationError

from ..services.errors import InputError, invalid
lazy from ..services.models.base import Settings

Corpus = Annotated[str, Argument(help="A corpus's name.", metavar="CORPUS")]
Dataset = Annotated[str, Argument(help="A dataset's name.", metavar="DATASET")]
CorpusOrDataset = Annotated[
    str, Argument(help="A corpus or a dataset.", metavar="CORPUS_OR_DATASET")
]
ModelArgument = Annotated[
    str, Argument(help="A model's name, for its champion, or NAME@3.", metavar="MODEL")
]
Model = Annotated[str, Option("--model", help="A model's name, for its champion, or NAME@3.")]
NewModel = Annotated[str, Option("--name", help="The model that gains a version.")]

Format = Annotated[Literal["table", "json", "jsonl", "csv"], Option(help="How to print rows.")]
Detach = Annotated[bool, Option("--detach", help="Print the job's id, and do not wait.")]
Preset = Annotated[
    Literal["full", "classic"], Option(help="classic is the published method; full is Potka's.")
]
Seed = Annotated[int | None, Option(help="The same seed gives the same result. Default: 0.")]
Set = Annotated[
    list[str] | None,
    Option("--set", metavar="NAME=VALUE", help="Change a setting; `potka settings` lists them."),
]
FromRatings = Annotated[
    bool, Option("--from-ratings", help="Learn from the documents' ratings within each group.")
]
Decoder = Annotated[
    str | None,
    Option(help="greedy, roulette, viterbi, random, bigram or consensus. Default: the model's."),
]
Parser = Annotated[
    Literal["stanza", "lexical", "spacy", "conllu"] | None,
    Option(help="Default: stanza, or conllu for CoNLL-U. lexical needs no model, and is fastest."),
]
ParserModel = Annotated[
    str | None, Option(help="A folder of Stanza's models, or a spaCy model's name or folder.")
]

_FILES = "Reading the files"


def reading(*flags: str, help: str, metavar: str | None = None) -> Any:
    return Option(*flags, help=help, metavar=metavar, rich_help_panel=_FILES)


IdColumn = Annotated[str | None, reading("--id", help="The column of ids.")]
TextColumn = Annotated[str | None, reading("--text", help="The column of texts.")]
RatingColumn = Annotated[str | None, reading("--rating", help="The column that rates each text.")]
Encoding = Annotated[str | None, reading(help="Default: utf-8. Windows uses cp1250 for Croatian.")]
InputFormat = Annotated[
    str | None, reading(help="The format of standard input (-), or of files with odd suffixes.")
]
Delimiter = Annotated[str | None, reading(help="If not a comma, semicolon, tab or bar.")]
Sheet = Annotated[str | None, reading(help="The sheet to read, in a workbook of several.")]
Decimal = Annotated[str | None, reading(help="The decimal mark, where 1,234 leaves it open.")]
HeaderLine = Annotated[int | None, reading(help="The line that names the columns.")]
DataLine = Annotated[int | None, reading(help="The first line of data, below a row of units.")]
JsonPath = Annotated[str | None, reading(help="The keys that lead to the table: data.hourly.")]
SkipBad = Annotated[bool, Option("--skip-bad", help="Take what can be read, and list the rest.")]
Replace = Annotated[bool, Option("--replace", help="Take new content for ids that are there.")]


def pairs(given: Sequence[str] | None, flag: str) -> dict[str, str]:
    if malformed := [pair for pair in given or () if "=" not in pair]:
        raise InputError(f"{flag} takes NAME=VALUE, not {malformed[0]!r}.")
    return {name: value for name, _, value in (pair.partition("=") for pair in given or ())}


@dataclass(frozen=True)
class Amount:
    """A count, or a percentage of some total."""

    number: Fraction
    is_percent: bool

    @classmethod
    def parse(cls, given: str) -> Self:
        if match := re.fullmatch(r"\s*(?:(\d+)|(\d*[.,]?\d+) ?%)\s*", given, re.ASCII):
            number = Fraction(match[1] or match[2].replace(",", "."))
            if 0 < number <= (2**62 if match[1] else 100):
                return cls(number, not match[1])
        raise BadParameter("give a count, such as 20, or a share of up to 100%, such as 5%.")

    def of(self, total: int) -> int:
        return math.ceil(self.number * total / 100 if self.is_percent else self.number)


def listed(given: str | None) -> list[str] | None:
    return None if given is None else [part.strip() for part in given.split(",") if part.strip()]


def changes(sets: Sequence[str] | None, **flags: Any) -> dict[str, Any]:
    """The settings that were asked for. A value is JSON, or else a string."""
    found: dict[str, Any] = {}
    for name, value in pairs(sets, "--set").items():
        try:
            found[name] = json.loads(value)
        except ValueError:
            found[name] = value
    return found | given(flags)


def given(flags: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: value for name, value in flags.items() if value is not None and value is not False
    }


def build[S: "Settings"](settings: type[S], flags: Mapping[str, Any]) -> S:
    """From those of the flags that were given and that it has a field for."""
    try:
        return settings.model_validate(
            {name: value for name, value in given(flags).items() if name in settings.model_fields}
        )
    except ValidationError as error:
        raise invalid(error, "In the options") from None
