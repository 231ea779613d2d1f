"""Evidence that a sentence is out of place: what the score would gain if it were moved."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, stack_columns
from ..bound_scorer import BoundScorer
from ..orders import moves
from ..search import move_gains
from .damage import SHORTEST_MOVE

CANDIDATES = 3
"""Moves that are scored in full for each sentence: those that gain most by their links alone."""
INVERSE_TEMPERATURES = np.array([0.3, 1.0])


class Placement(NamedTuple):
    evidence: Floats
    targets: Ints
    """By text and position, where the sentence would best go."""


def placement(bound: BoundScorer) -> Placement:
    """The best moves in texts of at least `2 * SHORTEST_MOVE` sentences."""
    links, (texts, count) = bound.links, bound.batch.order.shape
    position = np.arange(count)
    sources, targets = np.indices((count, count))
    by_links = move_gains(links, sources, targets, 1)
    by_links[:, abs(sources - targets) < SHORTEST_MOVE] = -np.inf
    tried = np.argsort(-by_links, axis=2, kind="stable")
    tried = tried[..., : min(CANDIDATES, count - 2 * SHORTEST_MOVE + 1)]
    # The first move, from 0 to 0, leaves the text as written.
    moved = np.pad(position.repeat(tried.shape[2]), (1, 0))
    orders = moves(count, moved, np.pad(tried.reshape(texts, -1), ((0, 0), (1, 0))))
    scores = bound.order_scores(orders)
    gains = (scores[:, 1:] - scores[:, :1]).reshape(tried.shape) * (count + 1)
    soft_maxima = np.logaddexp.reduce(gains[..., None] * INVERSE_TEMPERATURES, axis=2)
    padded = np.pad(links, ((0, 0), (0, 1), (0, 1)))
    around = (padded[:, position + a, position + b] for a, b in ((-1, 0), (0, 1), (-1, 1)))
    measures: Floats = np.arcsinh(stack_columns(soft_maxima / INVERSE_TEMPERATURES, *around))
    best = np.take_along_axis(tried, gains.argmax(axis=2, keepdims=True), axis=2)
    centred = measures - measures.mean(axis=1, keepdims=True)
    return Placement(stack_columns(measures, centred), best[..., 0])
