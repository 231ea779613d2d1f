"""The NIST score, as Doddington (2002) defines it and the mteval script computes it."""

from collections import Counter
from collections.abc import Sequence
from math import exp, log, log2

ORDER = 5
BETA = log(0.5) / log(1.5) ** 2
"""A text two thirds as long as its references loses half of its score."""

Tokenised = Sequence[str]


def ngrams(words: Tokenised, *orders: int) -> Counter[tuple[str, ...]]:
    """The counts of the n-grams of each of these orders."""
    return Counter(
        tuple(words[start : start + order])
        for order in orders
        for start in range(len(words) - order + 1)
    )


def nist_counts(
    texts: Sequence[Tokenised], references: Sequence[Sequence[Tokenised]]
) -> list[list[float]]:
    """A row of sufficient statistics for each text.

    It holds the references' mean length, the matched information for each order, and the text's
    number of n-grams for each order. The information weights come from all references given.
    """
    orders = range(1, ORDER + 1)
    reference_counts: Counter[tuple[str, ...]] = Counter()
    matches = []
    for text, text_references in zip(texts, references, strict=True):
        text_ngrams = ngrams(text, *orders)
        matched: Counter[tuple[str, ...]] = Counter()
        for reference in text_references:
            reference_ngrams = ngrams(reference, *orders)
            reference_counts.update(reference_ngrams)
            reference_counts[()] += len(reference)
            matched |= text_ngrams & reference_ngrams
        matches.append(matched)
    rows = []
    for text, text_references, matched in zip(texts, references, matches, strict=True):
        information = [0.0] * ORDER
        for ngram, times in matched.items():
            information[len(ngram) - 1] += times * log2(
                reference_counts[ngram[:-1]] / reference_counts[ngram]
            )
        totals = [max(len(text) - order + 1, 0) for order in orders]
        rows.append([sum(map(len, text_references)) / len(text_references), *information, *totals])
    return rows


def nist(sums: Sequence[float]) -> float:
    """The NIST score, from the sum of some rows of `nist_counts`."""
    expected, information, totals = sums[0], sums[1 : 1 + ORDER], sums[1 + ORDER :]
    if not totals[0]:
        return 0.0
    penalty = exp(BETA * log(totals[0] / max(totals[0], expected)) ** 2)
    return penalty * sum(bits / n for bits, n in zip(information, totals, strict=True) if n)
