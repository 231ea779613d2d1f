"""Layout of the top of a dendrogram, drawn sideways so that each branch has a line of text."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from .page import share

if TYPE_CHECKING:
    from ..generation.clustering.clusters import Leaf

BRANCHES = 30


class Branch(NamedTuple):
    """One line of the drawing: a leaf, or a collapsed subtree."""

    clusters: list[int]
    size: int
    description: str
    """The description of its largest leaf."""
    leaves: int


class Fork(NamedTuple):
    """The lines that draw one merge."""

    cluster: int | None
    """None where it joins different clusters."""
    path: str
    """An SVG path, 100 wide with the root at the left, and one unit down for each branch."""


class Dendrogram(NamedTuple):
    """The drawing's branches and forks, and the total number of leaves."""

    branches: list[Branch]
    forks: list[Fork]
    leaves: int


def dendrogram(leaves: Sequence[Leaf], merges: Sequence[tuple[int, int, float]]) -> Dendrogram:
    """Lay out a dendrogram. With n leaves, merge i joins two nodes at a height into node n + i."""
    first_drawn = len(leaves) + max(0, len(merges) - BRANCHES + 1)
    highest = max((height for *_, height in merges), default=0) or 1
    branches: list[Branch] = []
    forks: list[Fork] = []

    def draw(node: int) -> tuple[float, float, int | None]:
        if node < first_drawn:
            branches.append(branch := _branch(node, leaves, merges))
            return 100, len(branches) - 0.5, None if branch.clusters[1:] else branch.clusters[0]
        left, right, height = merges[node - len(leaves)]
        (x1, y1, upper), (x2, y2, lower) = draw(left), draw(right)
        x, cluster = 100 - share(height, 0, highest), upper if upper == lower else None
        forks.append(Fork(cluster, f"M{x1:.1f} {y1:.2f}H{x:.1f}V{y2:.2f}H{x2:.1f}"))
        return x, (y1 + y2) / 2, cluster

    draw(len(leaves) + len(merges) - 1)
    return Dendrogram(branches, forks, len(leaves))


def _branch(node: int, leaves: Sequence[Leaf], merges: Sequence[tuple[int, int, float]]) -> Branch:
    # Not by recursion: a chain of merges can be as deep as there are leaves.
    below, pending = [], [node]
    while pending:
        if (node := pending.pop()) < len(leaves):
            below.append(leaves[node])
        else:
            pending += merges[node - len(leaves)][:2]
    largest = max(below, key=lambda leaf: leaf.size)
    clusters = sorted({leaf.cluster for leaf in below})
    return Branch(clusters, sum(leaf.size for leaf in below), largest.description, len(below))
