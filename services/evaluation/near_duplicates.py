"""Find test items that are nearly training items, such as an update of the same report."""

from collections.abc import Sequence

import numpy as np
lazy from sklearn.feature_extraction.text import HashingVectorizer

SHINGLE = 5
SHARED = 0.5
_AT_A_TIME = 200


def near_duplicates(
    tests: Sequence[str], training: Sequence[str], mutual: bool = False
) -> list[bool]:
    """For each test, whether one training item holds half of its runs of five words or values.

    If `mutual`, they must be half of the training item's too: a summary is no copy of its source.
    """
    shingles = HashingVectorizer(
        token_pattern=r"-?\w+(?:\.\d+)?",
        ngram_range=(SHINGLE, SHINGLE),
        n_features=2**24,
        binary=True,
        norm=None,
        alternate_sign=False,
        dtype=np.float32,
    )
    known, verbatim = shingles.transform(training).T.tocsr(), set(training)
    sizes = known.getnnz(axis=0)
    found: list[bool] = []
    for start in range(0, len(tests), _AT_A_TIME):
        some = shingles.transform(tests[start : start + _AT_A_TIME])
        common = some @ known
        if mutual:
            common.data[common.data < SHARED * sizes[common.indices]] = 0
        shared = common.max(axis=1).toarray().ravel()
        found += (shared >= SHARED * np.maximum(some.getnnz(axis=1), 1)).tolist()
    return [near or test in verbatim for near, test in zip(found, tests, strict=True)]
