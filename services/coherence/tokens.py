"""A passage's tokens as flat arrays of keys, so that groups need no loop over words."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import chain
from typing import Any

import numpy as np
import regex
from numpy.typing import NDArray

from ..parsing.parse import Sentence
from .arrays import Bools, Floats, Ints
from .grid import NOUNS

Keys = NDArray[np.uint64]
"""Hashes of words, or of combinations of them. They are the same in every process."""

CONTENT = NOUNS | {"VERB", "ADJ", "NUM"}
STEM, ENDING = 5, 2
"""Letters at a word's start and end, which stand in for morphology in any language."""

_QUOTE = regex.compile(r"(?!['’]$)[\p{Quotation_Mark}`]+")
"""But not a lone apostrophe."""

_MIX = np.uint64(0x9E3779B97F4A7C15)
_MARKS = np.arange(32, dtype=np.uint64) * _MIX


class Tokens:
    """Each array has a value for every token. Words are case-folded; `shape` keeps the case."""

    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self._sentences = sentences
        self.lengths = np.array([len(sentence.forms) for sentence in sentences])
        self.starts = self.lengths.cumsum() - self.lengths
        self.sentence = np.repeat(np.arange(len(sentences)), self.lengths)
        self.place = np.arange(len(self.sentence)) - self.starts[self.sentence]
        self.to_end = self.lengths[self.sentence] - 1 - self.place
        self.ends = self.starts + self.lengths - 1
        words = self.read(_word, lambda s: s.forms)
        self.form, self.stem, self.ending, self.shape, self.is_quote = words
        self.lemma = self.read(_word, lambda s: s.lemmas)[0]
        self.tag, noun, content = self.read(_tag, lambda s: s.tags)
        self.is_noun, self.is_content = noun.astype(bool), content.astype(bool)
        self.relation = np.zeros_like(self.tag)
        if any(sentence.relations for sentence in sentences):
            self.relation = self.read(_tag, lambda s: s.relations or [""] * len(s.forms))[0]

    @cached_property
    def head(self) -> Ints:
        """The index of each token's head. A root, or a token with no tree, is its own."""
        heads = chain.from_iterable(s.heads or [0] * len(s.forms) for s in self._sentences)
        head = np.fromiter(heads, np.intp, len(self.place))
        index: Ints = np.where(head, head - 1, self.place) + self.starts[self.sentence]
        return index

    @cached_property
    def skeleton(self) -> Keys:
        """Function words as they are, and only the tag and shape of content words."""
        return np.where(self.is_content, combine(self.tag, self.shape), self.form)

    @cached_property
    def size(self) -> Keys:
        """For each sentence, its length on a coarse scale."""
        return np.array(1.5 * np.log2(self.lengths), np.uint64)

    @cached_property
    def unfinished(self) -> Bools:
        """For each sentence, whether it stops with no mark, as one cut off at a length limit."""
        return np.array([sentence.text[-1:].isalnum() for sentence in self._sentences])

    def before(self, keys: Keys) -> Keys:
        """The previous token's key, or 0 at the start of a sentence."""
        shifted = np.concatenate([keys[-1:], keys[:-1]])
        shifted[self.starts] = 0
        return shifted

    def after(self, keys: Keys) -> Keys:
        shifted = np.concatenate([keys[1:], keys[:1]])
        shifted[self.starts - 1] = 0
        return shifted

    def with_previous(self, keys: Keys) -> Keys:
        """A key for each bigram."""
        return combine(self.before(keys), keys)

    def by_sentence(self, values: NDArray[Any]) -> NDArray[Any]:
        return np.add.reduceat(values, self.starts)

    def cells(self, keys: Keys) -> tuple[Bools, Ints, int]:
        """For a table of sentences by key: which tokens are in it, their flat cells, and its width.

        A key that occurs once can match nothing, so it gets no column.
        """
        column, counts = tally(keys)
        recurs = counts > 1
        shared, width = recurs[column], int(np.count_nonzero(recurs))
        return shared, (self.sentence * width + recurs.cumsum()[column] - 1)[shared], width

    def bags(self, keys: Keys, *weightings: Floats) -> list[Floats]:
        """For each weighting of the tokens, the sentences as unit vectors over the keys."""
        shared, cells, width = self.cells(keys)
        bags = []
        for weights in weightings:
            bag = np.zeros((len(self.starts), width))
            np.maximum.at(bag.ravel(), cells, weights[shared])
            squares = (bag**2).sum(axis=1) + self.by_sentence(weights**2 * ~shared)
            bags.append(bag / np.sqrt(squares + 1e-12)[:, None])
        return bags

    def read(
        self, keys: Callable[[str], bytes], column: Callable[[Sentence], Iterable[str]]
    ) -> Keys:
        """A row for each of the keys that `keys` packs for a value of the column."""
        packed = b"".join(map(keys, chain.from_iterable(map(column, self._sentences))))
        return np.frombuffer(packed, np.uint64).reshape(len(self.place), -1).T.copy()


def tally(keys: Keys) -> tuple[Ints, Ints]:
    """For each key, a number that equal keys share; and for each number, its count."""
    number = np.sort(keys).searchsorted(keys)
    return number, np.bincount(number)


def combine(first: Keys, second: Keys) -> Keys:
    """A key for each pair."""
    return (first ^ (first >> np.uint64(29))) * _MIX + second


def side_by_side(*kinds: Keys) -> Keys:
    """A column for each kind of key, marked so that one word differs from kind to kind."""
    keys: Keys = np.add(np.array(kinds).T, _MARKS[: len(kinds)], order="C")
    return keys


def key(text: str) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=8).digest()


@lru_cache(maxsize=1 << 17)
def _word(word: str) -> bytes:
    folded = word.casefold()
    if word[:1].isdigit():
        shape = "0" * min(len(word), 5)
    else:
        shape = "AA" if word.isupper() and len(word) > 1 else "A" if word[:1].isupper() else "a"
    keys = b"".join(map(key, (folded, folded[:STEM], folded[-ENDING:], shape)))
    return keys + np.uint64(bool(_QUOTE.fullmatch(word))).tobytes()


@lru_cache(maxsize=1024)
def _tag(tag: str) -> bytes:
    return key(tag) + np.array([tag in NOUNS, tag in CONTENT], np.uint64).tobytes()
