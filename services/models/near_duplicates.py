"""Near-duplicate texts, such as a news report and its updates, found by their word shingles.

Cross-validation keeps them in one fold, and an evaluation leaves out test items that duplicate
training items. Otherwise memorising would pass for learning.
"""

from collections.abc import Sequence

import numpy as np
lazy from scipy.sparse import csr_array
lazy from scipy.sparse.csgraph import connected_components
lazy from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer

CONTAINMENT_SHINGLE, CLUSTER_SHINGLE = 5, 3
"""Words in a shingle."""
MIN_CONTAINMENT = 0.5
CLUSTER_THRESHOLDS = (0.1, 0.2, 0.4, 0.8, 2.0)
"""The TF-IDF cosines that are tried in turn. The last joins no texts at all."""
MOST_TEXTS = 100
"""A shingle in more texts than this is boilerplate, and would make clustering quadratic."""
_BATCH_SIZE = 200

_UNSPACED = r"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
"""Thai, Lao, Myanmar, Khmer, kana and Han, in which each character counts as a word."""
_WORD = rf"[{_UNSPACED}]|-?[^\W{_UNSPACED}]+(?:\.\d+)?"


def near_duplicates(
    tests: Sequence[str], training: Sequence[str], mutual: bool = False
) -> list[bool]:
    """For each test text, whether a single training text contains half of its shingles.

    With `mutual`, they must also be half of that text's shingles, so that an extract does not count
    as a duplicate of its source.
    """
    shingles = _shingles([*tests, *training], CONTAINMENT_SHINGLE)
    known, verbatim = shingles[len(tests) :].T.tocsr(), set(training)
    sizes = known.sum(axis=0)
    flags: list[bool] = []
    for start in range(0, len(tests), _BATCH_SIZE):
        batch = shingles[start : min(start + _BATCH_SIZE, len(tests))]
        common = batch @ known
        if mutual:
            common.data[common.data < MIN_CONTAINMENT * sizes[common.indices]] = 0
        shared = common.max(axis=1).toarray()
        flags += (shared >= MIN_CONTAINMENT * np.maximum(batch.sum(axis=1), 1)).tolist()
    return [near or test in verbatim for near, test in zip(flags, tests, strict=True)]


def near_duplicate_clusters(texts: Sequence[str]) -> list[int]:
    """Each text's cluster, by single linkage."""
    shingles = _shingles(texts, CLUSTER_SHINGLE)
    is_boilerplate = shingles.sum(axis=0) > MOST_TEXTS
    shingles.data[is_boilerplate[shingles.indices]] = 0
    shingles.eliminate_zeros()
    vectors = TfidfTransformer().fit_transform(shingles)
    cosines = vectors @ vectors.T
    for threshold in CLUSTER_THRESHOLDS:
        clusters: list[int] = connected_components(cosines > threshold, directed=False)[1].tolist()
        # What most texts share is the genre's pattern, which new texts will follow too.
        if np.bincount(clusters).max() <= len(texts) / 3:
            break
    return clusters


def _shingles(texts: Sequence[str], length: int) -> csr_array:
    """By text and shingle, 1 where the text has it."""
    hashed = HashingVectorizer(
        token_pattern=_WORD,
        ngram_range=(length, length),
        n_features=2**31 - 1,
        binary=True,
        norm=None,
        alternate_sign=False,
        dtype=np.float32,
    ).transform(texts)
    used, columns = np.unique(hashed.indices, return_inverse=True)
    return csr_array((hashed.data, columns, hashed.indptr), (len(texts), max(len(used), 1)))
