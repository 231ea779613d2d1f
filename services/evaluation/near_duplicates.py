"""Find test items that are near-duplicates of training items, by their shared word n-grams."""

from collections.abc import Sequence

import numpy as np
lazy from sklearn.feature_extraction.text import HashingVectorizer

SHINGLE_LENGTH = 5
MIN_CONTAINMENT = 0.5
_BATCH_SIZE = 200


def near_duplicates(
    tests: Sequence[str], training: Sequence[str], mutual: bool = False
) -> list[bool]:
    """For each test text, whether a single training text contains half of its 5-word shingles.

    With `mutual`, they must also be half of that text's shingles, so that an extract does not count
    as a duplicate of its source.
    """
    shingles = HashingVectorizer(
        token_pattern=r"-?\w+(?:\.\d+)?",
        ngram_range=(SHINGLE_LENGTH, SHINGLE_LENGTH),
        n_features=2**24,
        binary=True,
        norm=None,
        alternate_sign=False,
        dtype=np.float32,
    )
    known, verbatim = shingles.transform(training).T.tocsr(), set(training)
    sizes = known.getnnz(axis=0)
    flags: list[bool] = []
    for start in range(0, len(tests), _BATCH_SIZE):
        batch = shingles.transform(tests[start : start + _BATCH_SIZE])
        common = batch @ known
        if mutual:
            common.data[common.data < MIN_CONTAINMENT * sizes[common.indices]] = 0
        shared = common.max(axis=1).toarray().ravel()
        flags += (shared >= MIN_CONTAINMENT * np.maximum(batch.getnnz(axis=1), 1)).tolist()
    return [near or test in verbatim for near, test in zip(flags, tests, strict=True)]
