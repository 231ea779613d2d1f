"""A ranker's settings. Presets and baselines are named values of them."""

from pathlib import Path
from typing import Annotated, Literal, Self, get_args

from pydantic import Field, field_validator, model_validator

from ..models.base import Settings

GROUPS = (
    "transitions",
    "graph",
    "overlap",
    "position",
    "mentions",
    "junction",
    "succession",
    "precedent",
    "quotation",
    "faults",
    "findings",
)
"""The modules of `groups` that a ranker uses unless told otherwise."""

RATED = ("size", "style", "wording")
"""Those that it uses too when it learns from ratings, since nothing else can teach them."""

OPTIONAL = ("centering", "lsa", "hmm", "length")
"""Those that it uses only when asked, as by a baseline or a stored model."""

Test = Literal[
    "shuffle",
    "first pinned",
    "swap",
    "block shuffle",
    "insertion",
    "distance",
    "reorder",
    "transitions",
    "damage",
]
TESTS: tuple[Test, ...] = tuple(test for test in get_args(Test) if test != "transitions")


CANNOT_CHECK = (
    "has not learned to find faults, as full rankers do from Potka 0.2 on. Train it again"
)


class GridSettings(Settings):
    grouping: Literal["lemma", "coreference", "none"] = Field(
        default="lemma",
        description="Which mentions count as one entity. With none, each is its own.",
    )
    roles: bool = Field(default=True, description="Tell subjects and objects from other mentions.")
    head_roles: bool = Field(
        default=False, description="Give a noun inside a name or noun phrase its head's role."
    )
    salience: int | None = Field(
        default=2,
        ge=2,
        description="The mentions that make an entity salient. With null, there is one class.",
    )
    lengths: tuple[Annotated[int, Field(ge=1, le=4)], ...] = Field(
        default=(2, 3),
        min_length=1,
        description="The lengths of transitions, from 1 to 4 sentences.",
    )

    @field_validator("lengths")
    @classmethod
    def _ascending(cls, lengths: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(sorted(set(lengths)))


class RankerSettings(Settings):
    seed: int = Field(default=0, ge=0, description="Seeds the training orders and the folds.")
    grid: GridSettings = Field(default=GridSettings(), description="How the entity grid is built.")
    groups: tuple[str, ...] = Field(
        default=(*GROUPS, *RATED), description="The feature groups to use."
    )
    without: tuple[str, ...] = Field(default=(), description="Feature groups to switch off.")
    running_text: bool = Field(
        default=False, description="Leave out headings, bylines, captions and the like."
    )
    encoder: str | None = Field(
        default=None, description="A sentence-transformers model, by name or folder."
    )
    language_model: str | None = Field(
        default=None, description="A causal language model, by name or folder."
    )
    from_ratings: bool = Field(
        default=False, description="Learn from the documents' ratings within each group."
    )
    shuffles: int = Field(
        default=20,
        ge=1,
        le=100,
        description="The number of random orders of each training document.",
    )
    hard_negatives: bool = Field(
        default=True, description="Also train against swapped and moved sentences."
    )
    relative: bool = Field(
        default=True, description="Score a text against its own shuffles, so that texts compare."
    )
    shrink: bool = Field(
        default=True,
        description="Regularise weak features more, and keep each weight to its own sign.",
    )
    kernel: Literal["linear", "rbf", "poly"] = Field(
        default="linear", description="The SVM's kernel. Only a linear one has weights to show."
    )
    alarms: float = Field(
        default=0.12,
        gt=0,
        lt=1,
        description="The share of held-out good texts in which the check may find something.",
    )
    folds: int = Field(
        default=5, ge=2, le=20, description="The number of cross-validation folds in training."
    )
    tests: tuple[Test, ...] = Field(default=TESTS, description="What an evaluation measures.")

    @property
    def active_groups(self) -> tuple[str, ...]:
        asked = (*self.groups, *self._pretrained)
        off = self.without if self.from_ratings else (*self.without, *RATED)
        return tuple(name for name in dict.fromkeys(asked) if name not in off)

    @property
    def _pretrained(self) -> list[str]:
        return [name for name in ("encoder", "language_model") if getattr(self, name)]

    @field_validator("encoder", "language_model")
    @classmethod
    def _absolute(cls, name: str | None) -> str | None:
        """Make a folder's path absolute, since workers do not run in the user's folder."""
        folder = Path(name or "").expanduser()
        return str(folder.absolute()) if name and folder.is_dir() else name

    @model_validator(mode="after")
    def _known_groups(self) -> Self:
        known = (*GROUPS, *RATED, *OPTIONAL, *self._pretrained)
        for name in (*self.groups, *self.without):
            if name not in known:
                raise ValueError(f"{name!r} is no feature group; choose from {', '.join(known)}")
        if not self.active_groups:
            raise ValueError("every feature group is switched off; leave at least one on")
        return self


CLASSIC = RankerSettings(
    groups=("transitions",),
    hard_negatives=False,
    relative=False,
    shrink=False,
    tests=tuple(test for test in TESTS if test != "damage"),
)
PRESETS = {"classic": CLASSIC, "full": RankerSettings(running_text=True)}

NO_LINKS = GridSettings(grouping="none", roles=False, salience=None)
"""A grid that knows only how many nouns each sentence has."""


def baselines(settings: RankerSettings) -> dict[str, RankerSettings]:
    """Simpler rankers to set beside one, trained on the same signal and given the same tests."""
    plain = CLASSIC.but(
        seed=settings.seed,
        running_text=settings.running_text,
        from_ratings=settings.from_ratings,
        tests=settings.tests,
    )
    return {
        "length": plain.but(groups=("length",)),
        "classic": plain,
        "no links": plain.but(grid=NO_LINKS),
        **{
            name: plain.but(groups=(name.lower(),), shrink=True)
            for name in ("LSA", "graph", "Centering", "HMM")
        },
    }
