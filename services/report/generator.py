"""A generator's report: its texts beside their data, its clusters, and its grammar."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from ..readers.items import Series
from .dendrogram import dendrogram
from .measures import Evaluation, panels
from .page import ModelInfo, render
from .plots import column_ranges, plot, zoomed_ranges

if TYPE_CHECKING:
    from ..generation.clustering.clusters import Leaf


class ClusterSample(NamedTuple):
    """A cluster of series, with some of its members."""

    number: int
    size: int
    description: str
    members: Sequence[Series]
    """A sample of the cluster. It is empty if the model was imported."""


class ListedRule(NamedTuple):
    """A grammar rule, as the report lists it."""

    cluster: int | None
    left: str
    right: str
    probability: float
    uses: int
    triggers: str


class GeneratedSample(NamedTuple):
    """A series with the text that was generated for it."""

    series: Series
    text: str | None
    status: str | None
    reason: str | None
    reference_contradictions: Sequence[Sequence[str]]
    """The contradictions that the check finds in each of the series' reference texts."""


@dataclass(frozen=True)
class GeneratorReport:
    """The contents of a generator's report."""

    about: ModelInfo
    evaluation: Evaluation | None
    held_out: Sequence[GeneratedSample]
    dataset: str | None
    learned_from: bool
    newest: Sequence[GeneratedSample]
    """The latest texts generated for `dataset`."""
    stated: Sequence[str]
    """Columns that its texts are known to state."""
    clusters: Sequence[ClusterSample]
    """The largest clusters."""
    leaves: Sequence[Leaf]
    merges: Sequence[tuple[int, int, float]]
    rules: Sequence[ListedRule]
    all_rules: int

    def html(self) -> str:
        members = [series for cluster in self.clusters for series in cluster.members]
        ranges = column_ranges([*members, *(w.series for w in (*self.held_out, *self.newest))])
        return render(
            "generator.html",
            report=self,
            about=self.about,
            evaluation=self.evaluation,
            panels=panels(self.evaluation),
            all_clusters=len({leaf.cluster for leaf in self.leaves}),
            tree=dendrogram(self.leaves, self.merges),
            plot_one=lambda series: plot([series], zoomed_ranges(series, ranges), self.stated),
            plot_many=lambda series: plot(series, ranges, self.stated),
        )
