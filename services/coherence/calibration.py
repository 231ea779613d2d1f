"""What makes scores compare across texts: one unit at any length."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .arrays import Floats
from .features import Description, Features
from .passage import Passage
from .scorer import Scorer

EXCERPT = range(2, 9)
"""Sentences."""
ENDS = np.geomspace(1, 64, 13)
"""The values of `Features.ends` that are tried."""


class Specimen(NamedTuple):
    """A good text's features of order."""

    row: Floats
    links: int


def opening(text: Passage, features: Features) -> Specimen:
    """The text's first few sentences, as an example of a short text."""
    settings = features.settings
    parse = text.parse[: text.rng(settings.seed, 2).choice(EXCERPT)]
    description = Description(Passage(parse, settings.grid), features)
    return Specimen(description.order_rows(np.arange(len(parse))[None])[0], len(parse) - 1)


def calibrate(
    scorer: Scorer, features: Features, texts: Sequence[Specimen], openings: Sequence[Specimen]
) -> tuple[Scorer, float]:
    """With the `Features.ends` under which a good order scores about 1, whatever the length."""
    # A kernel was fitted to features of one size, and would misjudge them at another.
    ends = features.ends if scorer.kernel else _fairest_ends(scorer, features, [*texts, *openings])
    rows = [row * (links + features.ends) / (links + ends) for row, links in texts]
    unit = float(abs(scorer(np.array(rows))).mean())
    return scorer.times(1 / (unit or 1)), ends


def _fairest_ends(scorer: Scorer, features: Features, specimens: Sequence[Specimen]) -> float:
    """The worth of a text's ends under which short and long texts score most nearly alike."""
    links = np.array([specimen.links for specimen in specimens])
    totals = scorer(np.array([specimen.row for specimen in specimens])) * (links + features.ends)
    lengths = np.log(links) - np.log(links).mean()
    if not np.ptp(links):
        return features.ends
    scores = totals / (links + ENDS[:, None])
    return float(ENDS[np.argmin(abs(scores @ lengths) / (abs(scores).sum(axis=1) + 1e-12))])
