"""Evidence that a text has two topics, whatever the order of its sentences.

Spectral bisection (Shi and Malik 2000) cuts the sentences into the two sets that the fewest lexical
chains join. The measures say how clean that cut is.
"""

import numpy as np

from ..arrays import Floats, segment_sum, stack_columns
from .recurrence import Recurrence

SMALLEST_SHARE = 0.2
"""The least share of the sentences on either side of a cut."""
SMOOTHING = 0.1
"""The share of the mean affinity that every pair gets, so that no sentence is cut off alone."""
TIE_BREAK = 1e-3
"""The smoothing differs by this much between pairs. Otherwise sentences that share no word would
have equal coordinates, and rounding would choose the cut, differently on each processor."""
EIGENVECTORS = 2


def bisection(similarity: Floats, recurrence: Recurrence) -> Floats:
    """Measures of each text's best cut. `similarity` is by text, view, sentence and sentence."""
    chains, weights = recurrence.mentions.chains, recurrence.chain_weights
    texts, count = chains.shape
    affinity = chains.products(
        (weights / (chains.sizes - 1))[chains.term], np.ones(len(chains.term))
    )
    eigenvalues, cuts = _candidate_cuts(affinity)
    shares = cuts[0].mean(axis=0)
    on_one_side = cuts.reshape(texts * count, -1).take(chains.sentence, axis=0)
    inside = segment_sum(on_one_side, chains.term, len(weights))
    is_crossing = (inside > 0) & (inside < chains.sizes[:, None])
    crossing = segment_sum(is_crossing, chains.text, texts, weights)
    ratios = recurrence.crossing_ratio(crossing, shares)
    balances = shares * (1 - shares)
    text, best = np.arange(texts), (ratios * np.sqrt(balances)).round(9).argmin(axis=1)
    longest_chain = np.ones(texts, np.intp)
    np.maximum.at(longest_chain, chains.text, chains.sizes)
    return stack_columns(
        ratios[text, best],
        np.log(crossing[text, best] + 2),
        balances[best],
        np.log(longest_chain / count),
        eigenvalues,
        _separation(similarity, cuts[text, :, best]),
        ndim=2,
    )


def _candidate_cuts(affinity: Floats) -> tuple[Floats, Floats]:
    """The greatest eigenvalues of the normalised modularity matrix, and cuts along their vectors.

    The cuts are by text, sentence and cut: 1 on one side and 0 on the other.
    """
    texts, count, _ = affinity.shape
    floor: Floats = SMOOTHING * affinity.mean(axis=(1, 2), keepdims=True) + 1e-9
    index = np.arange(count) / count
    affinity = affinity + floor * (1 - TIE_BREAK * abs(index - index[:, None]))
    degrees: Floats = affinity.sum(axis=2, keepdims=True)
    expected = degrees * degrees.mT
    modularity = affinity - expected / degrees.sum(axis=1, keepdims=True)
    values, vectors = np.linalg.eigh(modularity / np.sqrt(expected))
    embedding: Floats = vectors[..., -EIGENVECTORS:] / np.sqrt(degrees)
    # An eigenvector's sign is arbitrary, and would decide between cuts that are equally good.
    embedding = np.where(embedding[:, :1] < 0, -embedding, embedding)
    ranks = embedding.argsort(axis=1, kind="stable").argsort(axis=1)
    fewest = min(max(2, int(SMALLEST_SHARE * count)), count // 2)
    cuts = ranks[..., None] < np.arange(fewest, count - fewest + 1)
    return values[:, -EIGENVECTORS:], cuts.reshape(texts, count, -1).astype(float)


def _separation(similarity: Floats, cut: Floats) -> Floats:
    """By text, the log mean similarities across a cut and within its sides, in each view."""
    sides = stack_columns(cut, 1 - cut)[:, None]
    sizes: Floats = sides.sum(axis=2, keepdims=True)
    pairs: Floats = sizes.mT * sizes - sizes * np.eye(2)
    means: Floats = sides.mT @ similarity @ sides / np.maximum(pairs, 1)
    first, second, across = means[..., 0, 0], means[..., 1, 1], means[..., 0, 1]
    measures = stack_columns(across, np.minimum(first, second), first + second, ndim=2)
    logs: Floats = np.log(np.maximum(measures, 0) + 0.01)
    return logs
