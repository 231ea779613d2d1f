"""Clusters of near-duplicate texts, such as a news report and its updates."""

from collections.abc import Sequence

import numpy as np
lazy from scipy.sparse.csgraph import connected_components

from .arrays import Ints
from .hashing import combine
from .passage import Passage
from .sparse_models import count_matrix, tf_idf
from .tables import Vocabulary

THRESHOLDS = (0.1, 0.2, 0.4, 0.8, 2.0)
"""TF-IDF cosines over word trigrams that are tried in turn. The last joins no texts at all."""
MOST_TEXTS = 100
"""A trigram in more texts than this is boilerplate, and would make the comparison quadratic."""


def near_duplicate_clusters(passages: Sequence[Passage]) -> Ints:
    """Each passage's cluster, by single linkage."""
    trigrams = [
        np.unique(combine(t.bigrams(t.form), t.after(t.form)))
        for t in (passage.tokens for passage in passages)
    ]
    keys = np.concatenate(trigrams)
    distinct, texts = np.unique(keys, return_counts=True)
    rows = np.repeat(np.arange(len(passages)), [len(text) for text in trigrams])
    vectors, _ = tf_idf(count_matrix(Vocabulary(distinct[texts <= MOST_TEXTS]), keys, rows))
    cosines = vectors @ vectors.T
    for threshold in THRESHOLDS:
        clusters: Ints = connected_components(cosines > threshold, directed=False)[1]
        # What most texts share is the genre's pattern, which new texts will follow too.
        if np.bincount(clusters).max() <= len(passages) / 3:
            break
    return clusters
