"""The classic clusters of 10,000 series, beside scikit-learn's agglomeration of all of them."""

from collections import Counter
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from random import Random
from time import process_time

import numpy as np
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics import adjusted_rand_score

from potka.services.generation.clustering.clusters import Clustering
from potka.services.generation.clustering.settings import CLASSIC
from potka.services.readers.findings import Findings
from potka.services.readers.series.dataset import read_series
from potka.services.readers.settings import SeriesOptions

SERIES = 10_000


def bits(series):
    """The meta-features, straight from their definition."""
    found = []
    for column, values in zip(series.columns, zip(*series.rows, strict=True), strict=True):
        if column.kind != "time" and not column.attribute:
            found.append(2 * max(Counter(values).values()) > len(values))
        if column.kind == "number":
            rises = sum(a < b for a, b in pairwise(values))
            falls = sum(a > b for a, b in pairwise(values))
            found.append(2 * max(rises, falls) >= len(values) - 1)
    return found


def compare(data: Path) -> list[tuple[str, str, float, float, str]]:
    _, real = read_series([data / "corpora/sumtime-wind/data.csv"], [], SeriesOptions(), Findings())
    drawn = Random(0).choices(list(real), k=SERIES)
    series = [replace(one, rows=tuple((*row,) for row in one.rows)) for one in drawn]
    # The peer is handed its vectors, untimed. Potka's time includes making them.
    vectors = np.array([bits(one) for one in series])
    peer = AgglomerativeClustering(CLASSIC.count, metric="hamming", linkage=CLASSIC.linkage)

    start = process_time()
    clustering = Clustering.fit(series, CLASSIC)
    middle = process_time()
    peer.fit(vectors)
    end = process_time()

    assert adjusted_rand_score(clustering.assign(series), peer.labels_) == 1
    return [
        (
            f"cluster classic, {SERIES:,} series",
            "scikit-learn AgglomerativeClustering",
            middle - start,
            end - middle,
            f"the same {len(clustering.clusters())} clusters",
        )
    ]
