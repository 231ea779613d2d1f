"""Evidence that a text has two topics, whatever the order of its sentences.

The sentences are cut into the two sets that the fewest recurring words join, by spectral bisection
(Shi and Malik 2000). The measures say how clean that cut is.
"""

import numpy as np

from ..arrays import Floats
from .recurrence import Recurrence

SMALLEST_SHARE = 0.2
"""Of the sentences, on either side of a cut."""
SMOOTHING = 0.1
"""A share of the mean affinity, which every pair gets. It keeps a stray sentence from being cut off
alone."""
EIGENVECTORS = 2


def bisection(likeness: Floats, recurrence: Recurrence) -> Floats:
    """The measures of the best cut. `likeness` is by sentence, sentence and view."""
    chains, count = recurrence.chains, len(likeness)
    mentions, weights = chains.matrix(), recurrence.chain_weights()
    eigenvalues, cuts = _candidates((mentions * weights / (chains.sizes - 1)) @ mentions.T)
    shares, inside = cuts.mean(axis=1), cuts @ mentions
    is_crossing = (inside > 0) & (inside < chains.sizes)
    crossing: Floats = is_crossing @ weights
    shortfalls = recurrence.shortfall(crossing, shares)
    balances = shares * (1 - shares)
    best = np.argmin(shortfalls * np.sqrt(balances))
    sides = np.array([cuts[best], 1 - cuts[best]])
    sizes = sides.sum(axis=1)
    pairs: Floats = np.outer(sizes, sizes) - np.diag(sizes)
    means: Floats = sides @ likeness.transpose(2, 0, 1) @ sides.T / np.maximum(pairs, 1)
    first, second, across = means[:, 0, 0], means[:, 1, 1], means[:, 0, 1]
    by_view: Floats = np.concatenate([across, np.minimum(first, second), first + second])
    logs: Floats = np.log(np.maximum(by_view, 0) + 0.01)
    of_words: Floats = np.array([shortfalls[best], np.log(crossing[best] + 2)])
    longest_chain = np.log(chains.sizes.max(initial=1) / count)
    return np.hstack([of_words, balances[best], longest_chain, eigenvalues, logs])


def _candidates(affinity: Floats) -> tuple[Floats, Floats]:
    """The greatest eigenvalues of the normalised modularity matrix, and the cuts along their
    vectors: by cut and sentence, 1 on one side and 0 on the other."""
    count = len(affinity)
    np.fill_diagonal(affinity, 0)
    affinity += SMOOTHING * affinity.mean() + 1e-9
    degrees = affinity.sum(axis=1)
    expected: Floats = np.outer(degrees, degrees)
    values, vectors = np.linalg.eigh((affinity - expected / degrees.sum()) / np.sqrt(expected))
    positions: Floats = vectors.T[-EIGENVECTORS:] / np.sqrt(degrees)
    ranks = positions.argsort(axis=1, kind="stable").argsort(axis=1)
    fewest = min(max(2, int(SMALLEST_SHARE * count)), count // 2)
    sizes = np.arange(fewest, count - fewest + 1)
    cuts: Floats = 1.0 * (ranks[:, None] < sizes[:, None])
    return values[-EIGENVECTORS:], cuts.reshape(-1, count)
