"""Passages with the same number of sentences, which are processed together as arrays."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from functools import cached_property
from itertools import batched
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .arrays import Bools, Ints, gather
from .grid import Grid, build_grids
from .passage import Passage
from .running_text import SectionOpening
from .settings import GridSettings
from .tokens import Tokens

MOST_SENTENCES, MOST_PAIRS = 1000, 25_000
"""Sentences, and pairs of sentences, in a batch. Larger ones would leave the processor's cache."""


class Batch:
    """Passages of one length. Arrays by sentence are in canonical order unless said otherwise."""

    def __init__(self, passages: Sequence[Passage], settings: GridSettings) -> None:
        self.passages = passages
        self.texts, self.sentences = len(passages), len(passages[0])
        self.order: Ints = np.array([passage.order for passage in passages])
        """By text and position, the sentence that stands there."""
        self._settings = settings

    @cached_property
    def tokens(self) -> Tokens:
        if self.texts == 1:
            return self.passages[0].tokens
        return Tokens([s for passage in self.passages for s in passage.sentences], self.texts)

    @cached_property
    def grid(self) -> Grid:
        return build_grids([passage.sentences for passage in self.passages], self._settings)

    @cached_property
    def sentence_texts(self) -> list[str]:
        return [sentence.text for passage in self.passages for sentence in passage.sentences]

    @cached_property
    def opens_section(self) -> Bools:
        """By text and position, whether the sentence is the first under a heading."""
        return np.array([[isinstance(s, SectionOpening) for s in p.parse] for p in self.passages])

    @cached_property
    def ends_paragraph(self) -> Bools:
        """By text and position, whether it ends the text or a paragraph of several sentences."""
        blocks = np.array([[sentence.block for sentence in p.parse] for p in self.passages])
        continues = blocks[:, 1:] == blocks[:, :-1]
        ends = np.zeros(blocks.shape, bool)
        ends[:, 1:-1] = continues[:, :-1] & ~continues[:, 1:]
        ends[:, -1] = True
        return ends

    def in_text_order(self, values: NDArray[Any]) -> NDArray[Any]:
        """An array by text and sentence, rearranged to be by text and position."""
        return gather(values, self.order)


def length_batches(texts: Sequence[Sized]) -> Iterator[tuple[int, ...]]:
    """The indices of the texts, in batches of one length."""
    by_length = defaultdict(list)
    for index, text in enumerate(texts):
        by_length[len(text)].append(index)
    for length, indices in by_length.items():
        size = min(MOST_SENTENCES // max(length, 1), MOST_PAIRS // max(length, 1) ** 2)
        yield from batched(indices, max(size, 1), strict=False)


def map_batches[T: Sized, R](
    function: Callable[[list[T]], Iterable[R]], texts: Sequence[T]
) -> list[R]:
    """A result for each text, in order, from a function of a batch of texts of one length."""
    results: dict[int, R] = {}
    for batch in length_batches(texts):
        results.update(zip(batch, function([texts[index] for index in batch]), strict=True))
    return [results[index] for index in range(len(texts))]
