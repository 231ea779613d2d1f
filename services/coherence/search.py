"""The search for the order that a ranker likes best."""

import numpy as np

from .arrays import Floats, Ints, Order, Orders
from .judge import TIE, Judge
from .orders import moves

LONGEST_RUN = 4
"""Sentences that can move together."""
CANDIDATES = 150
"""Moves that are scored in a round."""
MOST_ROUNDS = 60


def best_order(judge: Judge, start: Order) -> Order:
    """Climbs from `start`, and from chains of strong links, so it is never worse than `start`."""
    links = judge.links
    chains = _chains(links, start)
    climbed = np.array([_climb(judge, start), _climb(judge, chains[judge(chains).argmax()])])
    own, other = judge(climbed)
    best: Order = climbed[int(other > own + TIE)]
    return best


def move_gains(links: Floats, source: Ints, target: Ints, span: Ints | int) -> Floats:
    """What the links alone gain when `span` sentences move from each source to its target."""
    # The place before the first and the one after the last are the text's ends, with no links.
    between = np.pad(links, (0, 1))
    last, after = source + span - 1, np.where(target > source, target + span, target)
    gains: Floats = (
        between[source - 1, last + 1] - between[source - 1, source] - between[last, last + 1]
    ) + (between[after - 1, source] + between[last, after] - between[after - 1, after])
    return gains


def _chains(links: Floats, start: Order) -> Orders:
    """From each sentence, the order that always takes the strongest link to an unused one."""
    links = links[start[:, None], start]
    rows = np.arange(len(start))
    chains, used = np.tile(rows[:, None], len(rows)), np.eye(len(rows), dtype=bool)
    for place in rows[1:]:
        chains[:, place] = np.where(used, -np.inf, links[chains[:, place - 1]]).argmax(axis=1)
        used[rows, chains[:, place]] = True
    return start[chains]


def _climb(judge: Judge, order: Order) -> Order:
    """Moves runs of sentences while that raises the score."""
    rng = np.random.default_rng(0)
    [score] = judge(order[None])
    for _ in range(MOST_ROUNDS):
        candidates = _promising_moves(judge.links, order, rng)
        scores = judge(order[candidates])
        if scores.max() <= score + TIE:
            break
        # Moves that touch different places hardly interact, so several are tried together.
        combined = order[_combine(candidates[np.argsort(-scores)[: (scores > score + TIE).sum()]])]
        scores = judge(combined)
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
    """The best move, then that with the next one that it leaves room for, and so on."""
    places = np.arange(ranked.shape[1])
    steps = [ranked[0]]
    for move in ranked[1:]:
        touched = move != places
        if (steps[-1][touched] == places[touched]).all():
            steps.append(np.where(touched, move, steps[-1]))
    return np.array(steps)
