"""Grouped cross-validation folds over the training texts."""

from collections.abc import Sequence

import numpy as np

from .arrays import Ints
from .passage import Passage


class Folds:
    """Passages dealt into folds. A group, such as a text and its near-duplicates, stays in one."""

    def __init__(self, groups: Sequence[Sequence[Passage]], count: int) -> None:
        self.passages = [passage for group in groups for passage in group]
        self._group = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
        self._fold = self._group % count
        self.count = min(count, len(groups))

    def of(self, passage: int) -> int:
        """The fold of the passage with this index."""
        return int(self._fold[passage])

    def training_sets(self) -> list[Ints]:
        """The passages outside each fold, and last all of them. A lone fold holds nothing out."""
        outside = [np.flatnonzero(self._fold != fold) for fold in range(self.count)]
        everything = np.arange(len(self.passages))
        return [rest if len(rest) else everything for rest in (*outside, everything)]

    def unrelated(self, passage: int) -> Ints:
        """The passages of other groups.

        They are from the same fold if it has any, so that their words are equally unseen.
        """
        is_other = self._group != self._group[passage]
        is_unseen = is_other & (self._fold == self._fold[passage])
        return np.flatnonzero(is_unseen if is_unseen.any() else is_other)
