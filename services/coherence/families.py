"""Families of texts that copy from each other, such as a news report and its updates."""

from collections.abc import Sequence

import numpy as np
lazy from scipy.sparse.csgraph import connected_components

from .arrays import Ints
from .passage import Passage
from .tables import Vocabulary, count_matrix, weigh_by_rarity
from .tokens import combine

ALIKE = (0.1, 0.2, 0.4, 0.8, 2.0)
"""Cosines over word trigrams from which two texts are kin. The last parts even equal texts."""
BOILERPLATE = 100
"""A trigram in more texts than this marks no family, and would make the comparison quadratic."""


def families(passages: Sequence[Passage]) -> Ints:
    """A number for each passage, which it shares with its kin and with theirs."""
    trigrams = [
        np.unique(combine(t.with_previous(t.form), t.after(t.form)))
        for t in (passage.tokens for passage in passages)
    ]
    keys = np.concatenate(trigrams)
    known, texts = np.unique(keys, return_counts=True)
    rows = np.repeat(np.arange(len(passages)), [len(text) for text in trigrams])
    vectors, _ = weigh_by_rarity(count_matrix(Vocabulary(known[texts <= BOILERPLATE]), keys, rows))
    cosines = vectors @ vectors.T
    for alike in ALIKE:
        family: Ints = connected_components(cosines > alike, directed=False)[1]
        # What most texts share is the genre's pattern, which new texts will follow too.
        if np.bincount(family).max() <= len(passages) / 3:
            break
    return family
