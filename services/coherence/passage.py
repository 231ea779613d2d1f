"""A passage: a text, or a part of a long one, as a set of sentences and their order."""

import hashlib
import math
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.random import Generator

from ..parsing.parse import Parse
from .arrays import Ints, Order, Orders
from .hashing import hash_text
from .settings import GridSettings
from .tokens import Tokens

LONGEST = 300
"""Sentences in a passage. Features compare each sentence with all others, so this bounds memory."""


class Passage:
    """Sentences in a canonical order, which is that of their hashes, and the text's own `order`.

    Features see only the canonical order. So none can learn the original order by accident, and
    two orders of the same sentences are described by the same arrays.
    """

    def __init__(self, parse: Parse) -> None:
        self._digests = [hash_text("".join(sentence.forms)) for sentence in parse]
        positions = sorted(range(len(parse)), key=self._digests.__getitem__)
        self.parse = parse
        """The sentences in text order. Features of order must not read it."""
        self.sentences = [parse[position] for position in positions]
        """The sentences in canonical order."""
        self.positions: Ints = np.array(positions)
        """By canonical sentence, its position in the text. Only training may read it."""
        self.order: Order = self.positions.argsort()
        self.centred_rating = 0.0
        """In training from ratings, its rating less the mean of the texts that it competes with."""

    def __len__(self) -> int:
        return len(self.sentences)

    @cached_property
    def sentence_ids(self) -> Ints:
        """By position, a number from 0 that equal sentences share."""
        ids: dict[bytes, int] = {}
        return np.array([ids.setdefault(digest, len(ids)) for digest in self._digests])

    @cached_property
    def digest(self) -> bytes:
        return hashlib.blake2b(b"".join(self._digests), digest_size=8).digest()

    @cached_property
    def token_count(self) -> int:
        return sum(len(sentence.forms) for sentence in self.parse)

    @cached_property
    def tokens(self) -> Tokens:
        return Tokens(self.sentences)

    def canonical(self, orders: Orders) -> Orders:
        """Permutations of the text's positions, as permutations of `sentences`.

        Equal sentences keep their relative order, so that equal texts get equal arrays.
        """
        ids = self.sentence_ids
        if ids.max() < len(self) - 1:
            ranks = ids[orders].argsort(axis=1, kind="stable").argsort(axis=1)
            orders = ids.argsort(kind="stable")[ranks]
        return self.order[orders]

    def rng(self, *stream: int) -> Generator:
        """A random generator that is seeded by this text alone."""
        return np.random.default_rng([*self.digest, *stream])


def unscorable_reason(parse: Parse, settings: GridSettings, left_out: int = 0) -> str | None:
    """Why a text cannot be scored, or None. `left_out` counts its headings and the like."""
    if len(parse) < 2:
        count = "one sentence" if parse else "no sentences"
        return f"It has {count}{' of running text' if left_out else ''}, and coherence needs two."
    if settings.grouping == "coreference" and not any(sentence.mentions for sentence in parse):
        return "It has no coreference. Give CoNLL-U with Entity= marks, or group by lemma."
    return None


def split_long(parse: Parse) -> list[Parse]:
    """Equal parts of at most `LONGEST` sentences. Consecutive parts overlap by one sentence."""
    if len(parse) <= LONGEST:
        return [parse] if parse else []
    links = len(parse) - 1
    parts = math.ceil(links / (LONGEST - 1))
    edges = [links * part // parts for part in range(parts + 1)]
    return [parse[start : end + 1] for start, end in pairwise(edges)]
