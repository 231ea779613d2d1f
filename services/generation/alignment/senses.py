"""Word sense classification: which value of a small category some words state.

The lexicon knows that "children" is about `kids_allowed`. Whether a sentence says yes or no depends
on a negation, a verb or a prefix nearby, which a logistic regression reads.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import pairwise, takewhile

import numpy as np
lazy from sklearn.linear_model import LogisticRegression

from ..lexicon import Match, Phrase
from ..matrices import incidence
from ..tokens import PAUSES
from .mentions import ContextWeights, softmax

Senses = Mapping[str, ContextWeights]
"""The scorer of each value of one category."""

WINDOW = 5
"""The most symbols on each side that are read."""
MIN_USES = 5
"""The fewest uses of a value that gets a scorer."""


def around(symbols: Phrase, match: Match) -> list[str]:
    """The words near a statement, and their pairs, as far as the next pauses."""
    left, right = (
        list(takewhile(lambda symbol: symbol not in PAUSES, side[:WINDOW]))
        for side in (symbols[: match.start][::-1], symbols[match.end :])
    )
    words = [*reversed(left), *match.entry.phrase, *right]
    return list(dict.fromkeys([*words, *map(" ".join, pairwise(words))]))


def sense_probability(senses: Senses, context_features: list[str], value: str) -> float:
    """The probability that the words mean the value, against the likeliest other one."""
    if value not in senses:
        return 1
    shares = dict(
        zip(
            senses,
            softmax(np.array([sense.logit(context_features) for sense in senses.values()])),
            strict=True,
        )
    )
    probability = shares.pop(value)
    return float(probability / (probability + max(shares.values())))


def fit_senses(uses: Iterable[tuple[str, list[str], str]]) -> dict[str, Senses]:
    """Fit a classifier for each column, from each statement's column, features and value."""
    by_column = defaultdict(list)
    for column, context_features, value in uses:
        by_column[column].append((context_features, value))
    found: dict[str, Senses] = {}
    for column, examples in by_column.items():
        counts = Counter(value for _, value in examples)
        examples = [
            (context_features, value)
            for context_features, value in examples
            if counts[value] >= MIN_USES
        ]
        values = [value for _, value in examples]
        names, marks = incidence([context_features for context_features, _ in examples], least=2)
        if len(set(values)) < 2 or not names:
            continue
        model = LogisticRegression(max_iter=200).fit(marks, values)
        rows = np.column_stack([model.intercept_, model.coef_]).round(3)
        rows = np.vstack([0 * rows, rows]) if len(rows) == 1 else rows
        found[column] = {
            str(value): ContextWeights(
                prior, {n: w for n, w in zip(names, weights, strict=True) if w}
            )
            for value, (prior, *weights) in zip(model.classes_, rows.tolist(), strict=True)
        }
    return found
