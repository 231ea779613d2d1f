"""Short and long texts show a fault differently, so much is learned once for each."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from ..arrays import Floats

SHORT, LONG = 5, 12
"""Sentences. A text in between is judged by a blend."""
BANDS = (range(LONG), range(SHORT + 1, 2**31))
"""The lengths that each of the two learns from."""


class Measured(Protocol):
    @property
    def sentences(self) -> int: ...


def blend(short_and_long: Floats, sentences: int) -> Floats:
    share = min(max((sentences - SHORT) / (LONG - SHORT), 0), 1)
    return np.asarray((1 - share) * short_and_long[0] + share * short_and_long[1])


def in_bands[T: Measured](texts: Sequence[T]) -> list[Sequence[T]]:
    """The short ones and the long ones. All stand in for a band that has none."""
    return [[text for text in texts if text.sentences in band] or texts for band in BANDS]
