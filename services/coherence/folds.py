"""Training texts dealt into folds, so that each can be seen by what has not learned from it."""

from collections.abc import Sequence

import numpy as np

from .arrays import Ints
from .passage import Passage


class Folds:
    def __init__(self, units: Sequence[Sequence[Passage]], count: int) -> None:
        """A unit, such as a text and its near-copies, stays in one fold."""
        self.passages = [passage for unit in units for passage in unit]
        self.unit = np.repeat(np.arange(len(units)), [len(unit) for unit in units])
        self.fold = self.unit % count
        """Like `unit`, by passage."""
        self.count = min(count, len(units))

    def of(self, passage: int) -> int:
        return int(self.fold[passage])

    def held_in(self) -> list[Ints]:
        """The passages outside each fold, and last all of them. A lone fold holds nothing out."""
        outside = [np.flatnonzero(self.fold != fold) for fold in range(self.count)]
        everything = np.arange(len(self.passages))
        return [rest if len(rest) else everything for rest in (*outside, everything)]

    def strangers(self, passage: int) -> Ints:
        """Passages of other units: of its own fold if there are any, since their words are as
        unknown as its own."""
        foreign = self.unit != self.unit[passage]
        unseen = foreign & (self.fold == self.fold[passage])
        return np.flatnonzero(unseen if unseen.any() else foreign)
