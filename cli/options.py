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

Corpus = Annotated[str, Argument(help="The name of a corpus.", metavar="CORPUS")]
Dataset = Annotated[str, Argument(help="The name of a dataset.", metavar="DATASET")]
CorpusOrDataset = Annotated[
    str, Argument(help="The name of a corpus or a dataset.", metavar="CORPUS_OR_DATASET")
]
ModelArgument = Annotated[
    str,
    Argument(
        help="A model's name, which means its champion, or one version, as in editor@3.",
        metavar="MODEL",
    ),
]
Model = Annotated[
    str,
    Option(
        "--model", help="A model's name, which means its champion, or one version, as in editor@3."
    ),
]
NewModel = Annotated[
    str, Option("--name", help="The name of the model. If it exists, it gains a new version.")
]

Format = Annotated[
    Literal["table", "json", "jsonl", "csv"],
    Option(help="Print the rows as a table, or as json, jsonl or csv."),
]
Detach = Annotated[
    bool, Option("--detach", help="Print the job's id instead of waiting for the job.")
]
Preset = Annotated[
    Literal["full", "classic"],
    Option(
        help="Start from the settings of Potka's own method (full) or the published one (classic)."
    ),
]
Seed = Annotated[int | None, Option(metavar="N", help="Seed the random choices. The default is 0.")]
Set = Annotated[
    list[str] | None,
    Option(
        "--set",
        metavar="NAME=VALUE",
        help="Change one of the settings that `potka settings` lists. You can repeat this option.",
    ),
]
FromRatings = Annotated[
    bool, Option("--from-ratings", help="Learn from the documents' ratings within each group.")
]
Decoder = Annotated[
    str | None,
    Option(
        help="Choose the wording with this decoder: greedy, roulette, viterbi, random, bigram "
        "or consensus. The default depends on the model."
    ),
]
Parser = Annotated[
    Literal["stanza", "lexical", "spacy", "conllu"] | None,
    Option(
        metavar="NAME",
        help="Parse with stanza, lexical, spacy or conllu. A new corpus gets stanza, or conllu "
        "for CoNLL-U files. lexical is the fastest and needs no model.",
    ),
]
ParserModel = Annotated[
    str | None,
    Option(
        metavar="MODEL",
        help="Use this folder of Stanza models, or this spaCy model (a name or a folder).",
    ),
]
ParserPackage = Annotated[
    str | None, Option(help="Stanza's package of models. A new corpus gets default_fast.")
]

_FILES = "Reading the files"


def reading(*flags: str, help: str, metavar: str | None = None) -> Any:
    """An option that is listed with the others on how files are read."""
    return Option(*flags, help=help, metavar=metavar, rich_help_panel=_FILES)


IdColumn = Annotated[
    str | None, reading("--id", metavar="COLUMN", help="Read the ids from this column.")
]
TextColumn = Annotated[
    str | None, reading("--text", metavar="COLUMN", help="Read the texts from this column.")
]
RatingColumn = Annotated[
    str | None,
    reading("--rating", metavar="COLUMN", help="Read each text's rating from this column."),
]
Encoding = Annotated[
    str | None,
    reading(help="Decode the files with this encoding, such as cp1250. The default is utf-8."),
]
InputFormat = Annotated[
    str | None,
    reading(
        metavar="FORMAT",
        help="Read standard input, or files with an unknown suffix, in this format.",
    ),
]
Delimiter = Annotated[
    str | None,
    reading(
        metavar="CHAR",
        help="Split cells at this character. A comma, semicolon, tab or bar is detected.",
    ),
]
Sheet = Annotated[str | None, reading(help="Read this sheet of a workbook that has several.")]
Decimal = Annotated[
    str | None,
    reading(
        metavar="CHAR", help="Use this decimal mark where a number such as 1,234 is ambiguous."
    ),
]
HeaderLine = Annotated[
    int | None, reading(metavar="N", help="Read the column names from this line.")
]
DataLine = Annotated[
    int | None,
    reading(metavar="N", help="Start the data at this line, for example to skip a row of units."),
]
JsonPath = Annotated[
    str | None,
    reading(
        metavar="KEYS", help="Find the table under these keys of a JSON file, such as data.hourly."
    ),
]
SkipBad = Annotated[
    bool, Option("--skip-bad", help="Add what can be read and list the rest, instead of failing.")
]
Replace = Annotated[
    bool, Option("--replace", help="Replace the items whose ids are already there.")
]


def pairs(given: Sequence[str] | None, flag: str) -> dict[str, str]:
    """The NAME=VALUE arguments of a repeated option, as a dictionary."""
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
    """The parts of a comma-separated option."""
    return None if given is None else [part.strip() for part in given.split(",") if part.strip()]


def changes(sets: Sequence[str] | None, **flags: Any) -> dict[str, Any]:
    """The settings given by `--set` and by flags. A value is read as JSON, or else as a string."""
    values: dict[str, Any] = {}
    for name, value in pairs(sets, "--set").items():
        try:
            values[name] = json.loads(value)
        except ValueError:
            values[name] = value
    return values | given(flags)


def given(flags: Mapping[str, Any]) -> dict[str, Any]:
    """The flags that the user gave: those that are neither None nor False."""
    return {
        name: value for name, value in flags.items() if value is not None and value is not False
    }


def build[S: "Settings"](settings: type[S], flags: Mapping[str, Any]) -> S:
    """Validated settings, from the given flags that the class has a field for."""
    try:
        return settings.model_validate(
            {name: value for name, value in given(flags).items() if name in settings.model_fields}
        )
    except ValidationError as error:
        raise invalid(error, "In the options") from None
