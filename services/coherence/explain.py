"""Why a text got its score, and an order that would score higher."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..errors import InputError
from ..parsing.parse import Parse
from .grid import Grid, build_grid
from .judge import TIE
from .passage import LONGEST
from .ranker import Ranker
from .search import best_order


class Explanation(NamedTuple):
    score: float | None
    reason: str | None
    grid: Grid
    links: Sequence[float]
    contributions: list[tuple[str, float]]
    """Largest first, whatever their sign. They sum to the score; under a kernel, nearly."""


def explain(ranker: Ranker, parse: Parse) -> Explanation:
    score, reason, links, features = ranker.score(parse)
    contributions = []
    if score is not None:
        amounts = (features * ranker.scorer.slopes(features)).tolist()
        contributions = [
            (f"{group}: {name}", amount)
            for (group, name), amount in zip(ranker.features.names, amounts, strict=True)
            if amount
        ]
        contributions.sort(key=lambda contribution: -abs(contribution[1]))
    return Explanation(score, reason, build_grid(parse, ranker.settings.grid), links, contributions)


def reorder(ranker: Ranker, parse: Parse) -> list[int]:
    """The sentences, counted from 0, in the best order found. It is never worse than the given."""
    if len(parse) > LONGEST:
        raise InputError(
            f"At most {LONGEST} sentences can be reordered, and this text has {len(parse):,}. "
            "Add its sections as documents of their own."
        )
    given = np.arange(len(parse))
    if len(parse) < 2:
        return list(range(len(parse)))
    judge = ranker.judge(parse)
    order: list[int] = best_order(judge, given).tolist()
    # The search does not ask a language model, which may like the new order less.
    is_worse = ranker.judge([parse[at] for at in order]).score < judge.score - TIE
    return sorted(order) if is_worse else order
