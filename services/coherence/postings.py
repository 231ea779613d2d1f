"""An inverted index within each text of a batch: the sentences in which each term occurs."""

from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
lazy from scipy.sparse import csc_array

from .arrays import Bools, Floats, Ints, fill_diagonals, segment_sum, sorted_by_group
from .hashing import Keys

TEXT_BITS = 16
"""The high bits of a sort key, which hold the text. The term's hash fills the rest."""


class Postings:
    """A posting for each term and sentence that has it, sorted by text, term and sentence.

    Texts share no terms: a word that two texts use is two terms. Sentences are numbered through the
    whole batch. The postings of a term that is in several sentences are a lexical chain.
    """

    def __init__(self, tokens: Ints, terms: Ints, sentences: Ints, shape: tuple[int, int]) -> None:
        """`terms` and `sentences` have a value for each of `tokens`, which are in posting order.

        `shape` is the number of texts, and of sentences in each.
        """
        self.shape = shape
        self._tokens, self._terms, self._sentences = tokens, terms, sentences
        opens_term = _differs_from_previous(terms)
        self._token_starts = (opens_term | _differs_from_previous(sentences)).nonzero()[0]
        self.token: Ints = tokens[self._token_starts]
        """By posting, its first token."""
        self.sentence: Ints = sentences[self._token_starts]
        """By posting."""
        opens_term = opens_term[self._token_starts]
        self.term: Ints = opens_term.cumsum() - 1
        """By posting."""
        self.starts: Ints = opens_term.nonzero()[0]
        """By term, its first posting."""
        self.sizes: Ints = np.bincount(self.term)
        """By term, the number of its postings."""

    @classmethod
    def build(cls, keys: Keys, sentences: Ints, shape: tuple[int, int]) -> Self:
        """From each token's key and sentence."""
        texts = (sentences // shape[1]).astype(np.uint64)
        sort_keys = texts << np.uint64(64 - TEXT_BITS) | keys >> np.uint64(TEXT_BITS)
        tokens: Ints = sort_keys.argsort()
        terms = _differs_from_previous(sort_keys[tokens]).cumsum()
        tokens = sorted_by_group(tokens, terms)
        return cls(tokens, terms, sentences[tokens], shape)

    def restricted(self, is_kept: Bools) -> Postings:
        """The postings of the tokens that the mask keeps."""
        kept = is_kept[self._tokens].nonzero()[0]
        return Postings(self._tokens[kept], self._terms[kept], self._sentences[kept], self.shape)

    @cached_property
    def recurs(self) -> Bools:
        """By posting, whether its term is in another sentence too."""
        recurs: Bools = (self.sizes > 1)[self.term]
        return recurs

    @cached_property
    def chains(self) -> Postings:
        """The postings that recur, each with only its first token."""
        kept = self.recurs.nonzero()[0]
        return Postings(self.token[kept], self.term[kept], self.sentence[kept], self.shape)

    @cached_property
    def text(self) -> Ints:
        """By term."""
        return self.sentence[self.starts] // self.shape[1]

    def terms_per_text(self) -> Ints:
        return np.bincount(self.text, minlength=self.shape[0])

    def token_frequencies(self) -> Ints:
        """By token, how many tokens of its text have its term."""
        frequencies = np.empty_like(self._tokens)
        frequencies[self._tokens] = np.bincount(self._terms)[self._terms]
        return frequencies

    def extents(self, positions: Ints) -> tuple[Ints, Ints, Ints]:
        """The position of each posting, and the first and the last position of each term.

        `positions` is by sentence, and may have further axes.
        """
        position = positions.take(self.sentence, axis=0)
        first, last = (end.reduceat(position, self.starts) for end in (np.minimum, np.maximum))
        return position, first, last

    def pool(self, ufunc: np.ufunc, values: NDArray[Any]) -> Floats:
        """By posting, the values of its tokens reduced by `ufunc`."""
        pooled: Floats = ufunc.reduceat(values[self._tokens], self._token_starts)
        return pooled

    def sum_by_sentence(self, values: NDArray[Any]) -> Floats:
        """By text and sentence, the sum of a value for each posting."""
        texts, sentences = self.shape
        return segment_sum(values, self.sentence, texts * sentences).reshape(self.shape)

    def unit_vectors(self, weights: Floats) -> Floats:
        """By posting, the greatest weight of its tokens, scaled to give each sentence length 1."""
        pooled = self.pool(np.maximum, weights)
        norms: Floats = np.sqrt(self.sum_by_sentence(pooled**2) + 1e-12)
        return pooled / norms.take(self.sentence)

    def cosines(self, weights: Floats) -> Floats:
        """The `products` of the sentences' `unit_vectors`."""
        vectors = self.unit_vectors(weights)
        return self.products(vectors, vectors)

    def products(self, left: NDArray[Any], right: NDArray[Any]) -> Floats:
        """Dot products of sentences as vectors over the terms, given a value for each posting.

        At [text, i, j] is sentence i's `left` times sentence j's `right`. The diagonals are 0.
        """
        chains, (texts, sentences) = self.chains, self.shape
        dense = np.zeros((len(chains.sizes), sentences))
        dense[chains.term, chains.sentence % sentences] = right[self.recurs]
        sparse = csc_array(
            (left[self.recurs], chains.sentence, np.append(chains.starts, len(chains.term))),
            (texts * sentences, len(dense)),
        )
        products: Floats = (sparse @ dense).reshape(texts, sentences, sentences)
        fill_diagonals(products, 0)
        return products


def _differs_from_previous(values: NDArray[Any]) -> Bools:
    differs = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=differs[1:])
    return differs
