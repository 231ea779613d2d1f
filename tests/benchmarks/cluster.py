"""The classic clusters of distinct series, beside scikit-learn's agglomerative clustering.

Potka merges series with equal meta-features before it clusters them, and real datasets have few
distinct vectors. These series all differ, so both sides cluster the same number of points.
"""

from collections import Counter
from itertools import pairwise
from pathlib import Path
from time import process_time

import numpy as np
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics import adjusted_rand_score

from potka.services.generation.clustering.clusters import Clustering
from potka.services.generation.clustering.settings import CLASSIC
from potka.services.readers.items import Column, Series

from .row import Row

SERIES = 5_000
ROWS = 8
COLUMNS = tuple(Column(f"level{number}", "number") for number in range(12))


def meta_features(series):
    """Whether each column is stable and whether it has a trend, straight from the definition."""
    features = []
    for values in zip(*series.rows, strict=True):
        rises = sum(a < b for a, b in pairwise(values))
        falls = sum(a > b for a, b in pairwise(values))
        features.append(2 * max(Counter(values).values()) > len(values))
        features.append(2 * max(rises, falls) >= len(values) - 1)
    return tuple(features)


def distinct_series(rng):
    """Random walks, by their meta-features, of which no two are equal."""
    found = {}
    while len(found) < SERIES:
        steps = rng.choice([-1.0, 0.0, 0.0, 1.0, 1.0], (ROWS, len(COLUMNS)))
        series = Series(str(len(found)), COLUMNS, tuple(map(tuple, steps.cumsum(0).tolist())))
        found.setdefault(meta_features(series), series)
    # Hamming distances often tie, and the order of the points breaks a tie. This is Potka's order.
    return dict(sorted(found.items()))


def compare(data: Path) -> list[Row]:
    by_features = distinct_series(np.random.default_rng(0))
    series, vectors = list(by_features.values()), np.array(list(by_features))
    peer = AgglomerativeClustering(CLASSIC.count, metric="hamming", linkage=CLASSIC.linkage)

    start = process_time()
    clustering = Clustering.fit(series, CLASSIC)
    middle = process_time()
    peer.fit(vectors)
    end = process_time()

    assert len(clustering.leaves()) == SERIES
    assert adjusted_rand_score(clustering.assign(series), peer.labels_) == 1
    work = f"cluster classic, {SERIES:,} series with distinct meta-features"
    name = "scikit-learn AgglomerativeClustering, given the vectors"
    agreement = f"the same {len(clustering.clusters())} clusters"
    return [Row(work, name, middle - start, end - middle, agreement)]
