"""The settings of a generator: how it learns, and how it writes."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, get_args

from pydantic import Field, field_validator

from ..errors import InputError
from ..models.base import Settings
from ..parsing.parse import ParserSpec
from .clustering.settings import CLASSIC, ClusterSettings
from .grammars.decoders import DECODERS

Method = Literal["conditioned", "treebank", "nearest", "template"]
Status = Literal["ok", "incomplete", "plain", "none", "false"]
STATUSES: tuple[Status, ...] = get_args(Status)
Share = Annotated[float, Field(gt=0, lt=1)]

FEWEST = 5
"""With fewer texts than this, house rules that have sentences make the generator on their own."""
FIT = 0.5
"""The least share of ok drafts with which a version replaces a champion."""


class Thresholds(Settings):
    """The evidence that is needed to learn a rule from texts."""

    evidence: float = Field(
        default=6,
        gt=0,
        description="The least log-likelihood ratio for which a word gets a condition.",
    )
    noise: Share = Field(
        default=0.05, description="The share of a word's uses that are taken for writers' slips."
    )
    precision: Share = Field(
        default=0.8, description="The least share of a word's uses in which its condition holds."
    )
    recall: Share = Field(
        default=0.2,
        description="A word states a fact if writers use it at least this often where the fact "
        "holds and no other word states it.",
    )
    frame: Share = Field(
        default=0.02,
        description="A word with no condition is written only if at least this share of the "
        "sentences about one of its sentence's facts have it.",
    )
    usual: Share = Field(
        default=0.5,
        description="What writers usually do. A cell of a record is owed if they state it this "
        "often. A name that no column holds is written if they include it this often.",
    )
    optional: Share = Field(
        default=0.33,
        description="A word with no condition is cut if writers leave it out this often.",
    )
    open: Share = Field(
        default=0.1,
        description="Where this share of the words in a place are rare, they are taken for values "
        "of a column that the table lacks.",
    )
    owed: Share = Field(
        default=0.85,
        description="A fact of a series is owed where writers state it at least this often.",
    )
    tolerance: float = Field(
        default=0.15,
        ge=0,
        description="No learned tolerance is wider than this share of the standard deviation.",
    )
    outlier: float = Field(
        default=3,
        gt=0,
        description="A value gives no text if it is this many times the training range outside it.",
    )


class GeneratorSettings(Settings):
    """How a generator learns."""

    method: Literal["conditioned", "treebank", "nearest"] = Field(
        default="conditioned",
        description="conditioned learns a grammar whose probabilities depend on the data; treebank "
        "reads one plain grammar off each cluster's texts; nearest takes the text of the most "
        "similar training series, and swaps its values.",
    )
    template: str | None = Field(
        default=None,
        min_length=1,
        description="A pattern to fill instead, whose slots are column names in capitals with a "
        'number: "DIRECTION1 SPEED1 later DIRECTION2 SPEED2".',
    )
    clusters: ClusterSettings = Field(
        default=ClusterSettings(), description="How the series are clustered."
    )
    constituency: ParserSpec | None = Field(
        default=None,
        description="The parser that gives the treebank method its trees. With none, they come "
        "from merging tags.",
    )
    min_count: int = Field(
        default=1, ge=1, description="Drop the rules seen fewer times than this."
    )
    tolerances: dict[str, Annotated[float, Field(ge=0, allow_inf_nan=False)]] = Field(
        default={},
        description="By column, how far a stated value may miss the data, in the data's unit "
        "(degrees for a direction). The others are learned.",
    )
    follow_writers: bool = Field(
        default=False,
        description="Where the training texts run steadily above or below the data, do as they do.",
    )
    rules: str | None = Field(
        default=None, description="House rules, in TOML. `induce --rules` reads them from a file."
    )
    thresholds: Thresholds = Field(
        default=Thresholds(), description="What it takes to learn a rule from texts."
    )
    language: str | None = Field(
        default=None, description="The language of the texts. By default, the dataset's."
    )
    seed: int = Field(default=0, ge=0, description="The same seed gives the same model.")

    @property
    def writer(self) -> Method:
        """The method of writing. A template overrides `method`."""
        return self.method if self.template is None else "template"

    def decoder(self, asked: str | None) -> str:
        """The decoder that was asked for, or the method's default. Raises InputError if it is
        unsuitable."""
        treebank = self.writer == "treebank"
        if asked is None:
            return "greedy" if treebank else "consensus"
        if self.writer in ("nearest", "template"):
            raise InputError(f"The {self.writer} method has no decoder. Leave --decoder out.")
        suited = [name for name, decoder in DECODERS.items() if treebank or not decoder.grammar]
        if asked not in suited:
            raise InputError(
                f"The {asked} decoder needs a grammar that ignores the data, such as that of the "
                f"classic preset. This model takes {', '.join(suited)}."
            )
        return asked


class Decoding(Settings):
    """How a fitted generator writes."""

    decoder: str | None = Field(
        default=None,
        description=f"One of {', '.join(DECODERS)}. By default consensus for the "
        "conditioned grammar, and greedy for the treebank one.",
    )
    candidates: int = Field(default=1, ge=1, le=100, description="The most texts for each series.")
    seed: int = Field(default=0, ge=0, description="The same seed gives the same texts.")

    @field_validator("decoder")
    @classmethod
    def _known(cls, name: str | None) -> str | None:
        if name not in (None, *DECODERS):
            raise ValueError(f"{name!r} is no decoder; use {', '.join(DECODERS)}")
        return name


PRESETS = {
    "classic": GeneratorSettings(method="treebank", clusters=CLASSIC),
    "full": GeneratorSettings(),
}


def is_unfit(settings: Mapping[str, Any], ok_share: float | None) -> bool:
    """Whether a generator may not replace a champion. Those that ignore the data are exempt."""
    if ok_share is None or ok_share >= FIT:
        return False
    return GeneratorSettings.model_validate(settings).writer not in ("treebank", "template")


def baselines(settings: GeneratorSettings) -> dict[str, GeneratorSettings]:
    """The settings of the baselines, with the same tolerances so that statuses can be compared."""
    shared = settings.model_dump(include={"tolerances", "follow_writers", "language", "seed"})
    nearest = GeneratorSettings(method="nearest", clusters=settings.clusters)
    return {
        "classic": PRESETS["classic"].model_copy(update=shared),
        "nearest text": nearest.model_copy(update=shared),
    }
