"""Domain shift: whether a corpus differs from the training texts in its commonest words.

It reads raw text and needs no model, so that a command can warn before its job starts.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain

SAMPLE, CHARACTERS = 100, 3000
"""This many texts of each corpus are compared, and so much of each."""
COMMON_WORDS = 60
FEWEST_WORDS = 1000
UNLIKE = 0.2
"""The distance from which corpora differ. Two samples of one are mostly under 0.1 apart."""

_WORD = re.compile(r"\w+")


def distance(training: Sequence[str], other: Sequence[str]) -> float:
    """A Hellinger distance over the training texts' commonest words, less what chance would give.

    It is 0 if there is too little text to tell.
    """
    ours, theirs = (
        [_WORD.findall(text.casefold()) for text in texts] for texts in (training, other)
    )
    if min(sum(map(len, ours)), sum(map(len, theirs))) < FEWEST_WORDS:
        return 0.0
    common = [word for word, _ in Counter(chain.from_iterable(ours)).most_common(COMMON_WORDS)]
    excess = total = 0.0
    both = zip(_rates(common, ours), _rates(common, theirs), strict=True)
    for (rate, noise), (other_rate, other_noise) in both:
        excess += (math.sqrt(rate) - math.sqrt(other_rate)) ** 2 - noise - other_noise
        total += rate
    return math.sqrt(max(excess / total, 0))


def _rates(words: Sequence[str], texts: Sequence[list[str]]) -> Iterator[tuple[float, float]]:
    """Each word's relative frequency, and the sampling variance of its square root.

    Words come in bursts, so the variance treats texts and not tokens as independent.
    """
    counts, size = list(map(Counter, texts)), sum(map(len, texts))
    for word in words:
        times = [text[word] for text in counts]
        burst = (sum(n * n for n in times) + 2) / (sum(times) + 1)
        yield sum(times) / size, burst / (4 * size)
