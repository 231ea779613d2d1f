"""Calibration: a scale on which the scores of short and long texts compare."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .arrays import Floats
from .features import CachedFeatures, Features
from .passage import Passage
from .scorer import Scorer

EXCERPT_LENGTHS = range(2, 9)
ENDS = np.geomspace(1, 64, 13)
"""The values of `Features.ends` that are tried."""


class GoodText(NamedTuple):
    """A training text's features of order, and its number of links."""

    row: Floats
    links: int


def short_excerpt(text: Passage, features: Features) -> GoodText:
    """The text's first few sentences, as an example of a short text."""
    parse = text.parse[: text.rng(features.settings.seed, 2).choice(EXCERPT_LENGTHS)]
    rows = CachedFeatures.of(Passage(parse), features).order_rows(np.arange(len(parse))[None, None])
    return GoodText(rows[0, 0], len(parse) - 1)


def calibrate(
    scorer: Scorer, features: Features, texts: Sequence[GoodText], excerpts: Sequence[GoodText]
) -> tuple[Scorer, float]:
    """The scorer and the `Features.ends` under which a good order scores about 1 at any length."""
    # A kernel was fitted to features of one scale, and would misjudge them at another.
    ends = features.ends if scorer.kernel else _best_ends(scorer, features, [*texts, *excerpts])
    rows = [row * (links + features.ends) / (links + ends) for row, links in texts]
    unit = float(abs(scorer(np.array(rows))).mean())
    return scorer.times(1 / (unit or 1)), ends


def _best_ends(scorer: Scorer, features: Features, texts: Sequence[GoodText]) -> float:
    """The value among `ENDS` under which the score depends least on the length."""
    links = np.array([text.links for text in texts])
    totals = scorer(np.array([text.row for text in texts])) * (links + features.ends)
    lengths = np.log(links) - np.log(links).mean()
    if not np.ptp(links):
        return features.ends
    scores = totals / (links + ENDS[:, None])
    return float(ENDS[np.argmin(abs(scores @ lengths) / (abs(scores).sum(axis=1) + 1e-12))])
