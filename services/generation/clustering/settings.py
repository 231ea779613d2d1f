"""How series are clustered."""

from typing import Literal

from pydantic import Field

from ...models.base import Settings


class ClusterSettings(Settings):
    """The distance, the linkage and where the dendrogram is cut."""

    distance: Literal["hamming", "numeric"] = Field(
        default="numeric",
        description="hamming counts the meta-features (stable, trend) in which two series differ; "
        "numeric compares their levels, changes and spreads.",
    )
    linkage: Literal["single", "complete"] = Field(
        default="complete",
        description="Whether two clusters are as far apart as their nearest members (single) "
        "or their farthest (complete).",
    )
    count: int | None = Field(
        default=None,
        ge=1,
        description="The most clusters to make. With no count and no height, the count is chosen "
        "on held-out series.",
    )
    height: float | None = Field(
        default=None,
        ge=0,
        allow_inf_nan=False,
        description="Merge the clusters that are no farther apart than this: in meta-features "
        "for hamming, in standard deviations for numeric.",
    )
    seed: int = Field(default=0, ge=0, description="The same seed gives the same clusters.")


CLASSIC = ClusterSettings(distance="hamming", linkage="complete", count=13)
