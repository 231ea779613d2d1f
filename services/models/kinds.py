"""The two kinds of model. Their code is imported on first use, so that commands start quickly."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any, Protocol, cast

from ..coherence import settings as ranking
from ..generation import settings as generating
from .base import Model, Outcome, Settings
lazy from ..evaluation.intervals import MetricStats


class Scoring(Protocol):
    """A module that turns one kind of model's outcomes into metrics."""

    def metric_stats(self, outcomes: Sequence[Outcome]) -> list[MetricStats]:
        """The statistics of every metric that the outcomes allow."""

    def promotion_metric(self, outcomes: Sequence[Outcome], settings: Any) -> MetricStats:
        """The statistics of the one metric by which two versions are compared."""


@dataclass(frozen=True)
class ModelKind:
    """What differs between rankers and generators, for code that handles both."""

    name: str
    collection: str
    fit_stage: str
    apply_stage: str
    settings: type[Settings]
    presets: Mapping[str, Settings]
    baselines: Callable[[Any], Mapping[str, Settings]]
    model_path: str
    scoring_path: str

    @property
    def model(self) -> type[Model]:
        return cast(type[Model], resolve_name(self.model_path))

    @property
    def scoring(self) -> Scoring:
        return cast(Scoring, resolve_name(self.scoring_path))

    def preset_of(self, settings: Mapping[str, Any]) -> str | None:
        """The name of the preset with these settings, apart from the language, if there is one."""
        values = self.settings.model_validate(settings).model_dump(exclude={"language"})
        presets = {
            name: preset.model_dump(exclude={"language"}) for name, preset in self.presets.items()
        }
        return next((name for name, preset in presets.items() if preset == values), None)


RANKER = ModelKind(
    name="ranker",
    collection="corpus",
    fit_stage="train",
    apply_stage="rank",
    settings=ranking.RankerSettings,
    presets=ranking.PRESETS,
    baselines=ranking.baselines,
    model_path="potka.services.coherence.ranker:Ranker",
    scoring_path="potka.services.evaluation.rankers",
)
GENERATOR = ModelKind(
    name="generator",
    collection="dataset",
    fit_stage="induce",
    apply_stage="generate",
    settings=generating.GeneratorSettings,
    presets=generating.PRESETS,
    baselines=generating.baselines,
    model_path="potka.services.generation.generator:Generator",
    scoring_path="potka.services.evaluation.generators",
)

KINDS = {name: kind for kind in (RANKER, GENERATOR) for name in (kind.name, kind.collection)}
"""Each kind under its own name, and under that of the collection that it learns from."""
