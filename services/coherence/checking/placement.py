"""Evidence that a sentence is out of place: what the ranker would gain by moving it."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..judge import Judge
from ..orders import moves
from ..search import move_gains
from .damage import SHORTEST_MOVE

TRIED = 3
"""Places that are scored in full for each sentence: those that its links alone favour most."""
SHARPNESS = np.array([0.3, 1.0])


class Placement(NamedTuple):
    rows: Floats
    """The evidence, by place."""
    targets: Ints
    """By place, where the sentence would best go."""


def placement(judge: Judge) -> Placement:
    """For a text of at least `2 * SHORTEST_MOVE` sentences."""
    links, count = judge.links, len(judge.links)
    place = np.arange(count)
    sources, targets = np.indices((count, count))
    by_links = move_gains(links, sources, targets, 1)
    by_links[abs(sources - targets) < SHORTEST_MOVE] = -np.inf
    tried = np.argsort(-by_links, axis=1, kind="stable")[
        :, : min(TRIED, count - 2 * SHORTEST_MOVE + 1)
    ]
    orders = moves(count, place.repeat(tried.shape[1]), tried.ravel())
    scores = judge.of_order_alone(np.vstack([place, orders]))
    gains = (scores[1:] - scores[0]).reshape(tried.shape) * (count + 1)
    # The likelihood that a sentence came from any of those places, at a few temperatures.
    odds = np.logaddexp.reduce(gains[..., None] * SHARPNESS, axis=1) / SHARPNESS
    between = np.pad(links, (0, 1))
    around = (between[place + a, place + b] for a, b in ((-1, 0), (0, 1), (-1, 1)))
    measures = np.arcsinh(np.column_stack([odds, *around]))
    rows = np.hstack([measures, measures - measures.mean(axis=0)])
    return Placement(rows, tried[place, gains.argmax(axis=1)])
