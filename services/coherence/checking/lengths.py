"""Separate parameters for short and long texts, which show a fault differently."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from ..arrays import Floats

SHORT, LONG = 5, 12
"""Lengths in sentences. Between them, the parameters are interpolated."""
BANDS = (range(LONG), range(SHORT + 1, 2**31))
"""The lengths that each of the two sets of parameters is fitted to."""


class HasLength(Protocol):
    @property
    def sentences(self) -> int: ...


def interpolate(short_and_long: Floats, sentences: int) -> Floats:
    """The parameters for a text of this length."""
    share = min(max((sentences - SHORT) / (LONG - SHORT), 0), 1)
    return np.asarray((1 - share) * short_and_long[0] + share * short_and_long[1])


def by_length_band[T: HasLength](texts: Sequence[T]) -> list[Sequence[T]]:
    """The texts in each of `BANDS`. A band that would be empty gets all of them."""
    return [[text for text in texts if text.sentences in band] or texts for band in BANDS]
