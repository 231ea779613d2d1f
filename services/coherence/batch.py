"""Passages with the same number of sentences, which are processed together as arrays."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import batched
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..parsing.parse import Parse
from .arrays import Bools, Ints, gather
from .grid import Grid, build_grids
from .passage import Passage
from .running_text import SectionOpening
from .settings import GridSettings
from .tokens import Tokens

BATCH_SENTENCES, BATCH_PAIRS, BATCH_TOKENS = 1000, 25_000, 25_000
"""The limits of a batch of several texts. A larger one is no faster, and takes more memory."""
CHUNK_TOKENS = 400_000
"""Tokens of parsed texts that are held in memory at once, to be sorted into batches."""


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


def length_batches(parses: Sequence[Parse]) -> Iterator[list[int]]:
    """The indices of the texts, in batches of one length."""
    by_length = defaultdict(list)
    for index, parse in enumerate(parses):
        by_length[len(parse)].append(index)
    for length, indices in by_length.items():
        most = min(BATCH_SENTENCES // max(length, 1), BATCH_PAIRS // max(length, 1) ** 2)
        for run in batched(indices, max(most, 1), strict=False):
            yield from _token_chunks(run, parses.__getitem__, BATCH_TOKENS)


def map_batches[R](
    function: Callable[[list[Parse]], Iterable[R]], parses: Sequence[Parse]
) -> list[R]:
    """A result for each text, in order, from a function of a batch of texts of one length."""
    results: dict[int, R] = {}
    for batch in length_batches(parses):
        results.update(zip(batch, function([parses[index] for index in batch]), strict=True))
    return [results[index] for index in range(len(parses))]


def with_results[T: tuple[Any, ...], R](
    function: Callable[[list[Parse]], Iterable[R]], rows: Iterable[T]
) -> Iterator[tuple[T, R]]:
    """Each row with its result, from a function of many parses. A row ends with its parse.

    The rows are read in chunks of `CHUNK_TOKENS`, so there can be any number of them.
    """
    for chunk in _token_chunks(rows, itemgetter(-1), CHUNK_TOKENS):
        yield from zip(chunk, function([row[-1] for row in chunk]), strict=True)


def _token_chunks[T](
    items: Iterable[T], parse_of: Callable[[T], Parse], most: int
) -> Iterator[list[T]]:
    """Runs of consecutive items with at most `most` tokens. A larger item is a run of its own."""
    chunk: list[T] = []
    total = 0
    for item in items:
        # An empty text counts too, so that no run is endless.
        tokens = 1 + sum(len(sentence.forms) for sentence in parse_of(item))
        if chunk and total + tokens > most:
            yield chunk
            chunk, total = [], 0
        chunk.append(item)
        total += tokens
    if chunk:
        yield chunk
