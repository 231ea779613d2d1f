"""Local search for the order of a text that scores highest."""

import numpy as np

from .arrays import Floats, Ints, Order, Orders
from .bound_scorer import TIE, TextScorer
from .orders import moves

LONGEST_RUN = 4
"""The most consecutive sentences that move together."""
CANDIDATES = 150
"""Moves that are scored in a round."""
MOST_ROUNDS = 60


def best_order(scorer: TextScorer, start: Order) -> Order:
    """The better of two hill climbs, from `start` and from the best greedy order."""
    links = scorer.links
    greedy = _greedy_orders(links, start)
    climbed = np.array([_climb(scorer, start), _climb(scorer, greedy[scorer(greedy).argmax()])])
    from_start, from_greedy = scorer(climbed)
    best: Order = climbed[1] if from_greedy > from_start + TIE else climbed[0]
    return best


def move_gains(links: Floats, source: Ints, target: Ints, span: Ints | int) -> Floats:
    """What the links alone gain when `span` sentences move from each source to its target."""
    # The positions before the first and after the last are the text's ends, which have no links.
    padded = np.zeros((*links.shape[:-2], links.shape[-1] + 1, links.shape[-1] + 1))
    padded[..., :-1, :-1] = links

    def link(earlier: Ints, later: Ints) -> Floats:
        return padded[..., earlier, later]

    last, after = source + span - 1, np.where(target > source, target + span, target)
    removal = link(source - 1, last + 1) - link(source - 1, source) - link(last, last + 1)
    return removal + (link(after - 1, source) + link(last, after) - link(after - 1, after))


def _greedy_orders(links: Floats, start: Order) -> Orders:
    """From each sentence, the order that always takes the strongest link to an unused one."""
    links = links[start[:, None], start]
    rows = np.arange(len(start))
    greedy, used = np.tile(rows[:, None], len(rows)), np.eye(len(rows), dtype=bool)
    for position in rows[1:]:
        greedy[:, position] = np.where(used, -np.inf, links[greedy[:, position - 1]]).argmax(axis=1)
        used[rows, greedy[:, position]] = True
    return start[greedy]


def _climb(scorer: TextScorer, order: Order) -> Order:
    """Move runs of sentences while that raises the score."""
    rng = np.random.default_rng(0)
    [score] = scorer(order[None])
    for _ in range(MOST_ROUNDS):
        candidates = _promising_moves(scorer.links, order, rng)
        scores = scorer(order[candidates])
        if scores.max() <= score + TIE:
            break
        # Moves that touch different positions hardly interact, so several are tried together.
        combined = order[_combine(candidates[np.argsort(-scores)[: (scores > score + TIE).sum()]])]
        scores = scorer(combined)
        order, score = combined[scores.argmax()], scores.max()
    return order


def _promising_moves(links: Floats, order: Order, rng: np.random.Generator) -> Orders:
    """The moves that gain most by their links alone, and as many at random."""
    count = len(order)
    span, source, target = np.indices((LONGEST_RUN, count, count)).reshape(3, -1)
    span += 1
    possible = (source != target) & (np.maximum(source, target) + span <= count)
    span, source, target = span[possible], source[possible], target[possible]
    gain = move_gains(links[order[:, None], order], source, target, span)
    chosen = np.union1d(
        np.argpartition(-gain, min(CANDIDATES, len(gain)) - 1)[:CANDIDATES],
        rng.choice(len(gain), min(CANDIDATES, len(gain)), replace=False),
    )
    return moves(count, source[chosen], target[chosen], span[chosen, None])


def _combine(ranked: Orders) -> Orders:
    """The best move, then that together with the next that does not overlap it, and so on."""
    positions = np.arange(ranked.shape[1])
    steps = [ranked[0]]
    for move in ranked[1:]:
        touched = move != positions
        if (steps[-1][touched] == positions[touched]).all():
            steps.append(np.where(touched, move, steps[-1]))
    return np.array(steps)
