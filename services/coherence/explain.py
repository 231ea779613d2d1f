"""Why a text got its score, and an order that would score higher."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..errors import InputError
from ..parsing.parse import Parse
from .bound_scorer import TIE
from .grid import Grid, build_grid
from .passage import LONGEST
from .ranker import Ranker
from .running_text import scored_text
from .search import best_order


class Explanation(NamedTuple):
    """A score, with the grid, the links and the features behind it."""

    score: float | None
    reason: str | None
    grid: Grid
    links: Sequence[float | None]
    contributions: list[tuple[str, float]]
    """Largest first, whatever their sign. They sum to the score; under a kernel, nearly."""


def explain(ranker: Ranker, parse: Parse) -> Explanation:
    score, reason, links, features = ranker.score(parse)
    contributions = []
    if score is not None:
        amounts = (features * ranker.scorer.integrated_gradients(features)).tolist()
        contributions = [
            (f"{group}: {name}", amount)
            for (group, name), amount in zip(ranker.features.names, amounts, strict=True)
            if amount
        ]
        contributions.sort(key=lambda contribution: -abs(contribution[1]))
    return Explanation(score, reason, build_grid(parse, ranker.settings.grid), links, contributions)


def reorder(ranker: Ranker, parse: Parse) -> list[int]:
    """The sentences, counted from 0, in the best order found. It is never worse than the given.

    Those that are not scored stay where they are.
    """
    scored, positions, _ = scored_text(parse, ranker.settings)
    if len(scored) > LONGEST:
        raise InputError(
            f"At most {LONGEST} sentences can be reordered, and this text has {len(scored):,}. "
            "Add its sections as documents of their own."
        )
    given = list(range(len(parse)))
    if len(scored) < 2:
        return given
    scorer = ranker.bind(scored)
    order = np.array(given)
    order[positions] = order[positions][best_order(scorer, np.arange(len(scored)))]
    # The search does not ask a language model, which may score the new order lower.
    found: list[int] = order.tolist()
    score = ranker.score([parse[index] for index in found]).score
    return given if score is None or score < scorer.score - TIE else found
