"""Ranks drawn texts by how much each shares with all the others (minimum Bayes risk)."""

import re
from collections import defaultdict
from collections.abc import Mapping
from itertools import chain
from math import fsum

_WORD = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d][\w'’-]*|\S")
"""Whole words, as scores count them: N-NE must not weigh three times as much as NNE."""


def agreement(weights: Mapping[str, float], recall: float) -> dict[str, float]:
    """For each text, its expected n-gram overlap with one that is drawn by these weights.

    `recall` is how much more it costs to leave out what the others say than to say what they do
    not. At 1 the score is an F1 measure, and short texts win.
    """
    grams = {text: _grams(text) for text in weights}
    shares: dict[int, float] = defaultdict(float)
    for text, weight in weights.items():
        for gram in grams[text]:
            shares[gram] += weight
    usual = sum(len(grams[text]) * weight for text, weight in weights.items()) / sum(
        weights.values()
    )
    return {
        text: fsum(map(shares.__getitem__, text_grams)) / (len(text_grams) + recall * usual or 1)
        for text, text_grams in grams.items()
    }


def _grams(text: str) -> list[int]:
    """Of one to four words, each once. Hashed here, since a tuple is hashed anew at every use."""
    words = _WORD.findall(text.casefold())
    shifted = [words[start:] for start in range(4)]
    grams = chain.from_iterable(zip(*shifted[:n], strict=False) for n in range(1, 5))
    return list(set(map(hash, grams)))
