"""A text as the feature groups see it: a set of sentences, apart from their order."""

import hashlib
import math
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.random import Generator

from ..parsing.parse import Parse, Sentence
from .arrays import Bools, Ints, Orders
from .grid import Grid, build_grid
from .running_text import SectionOpening
from .settings import GridSettings
from .tokens import Tokens

LONGEST = 300
"""Sentences in a passage. Groups compare every sentence with every other, so this bounds memory."""


class Passage:
    """Sentences are kept in the order of their hashes, and `order` says how the text had them.

    So no feature can see the original order by accident, and two orders of the same sentences
    are described by the same arrays, bit for bit.
    """

    def __init__(self, parse: Parse, settings: GridSettings) -> None:
        digests = [_digest(sentence) for sentence in parse]
        by_digest = sorted(range(len(parse)), key=digests.__getitem__)
        first_seen: dict[bytes, int] = {}
        self.parse = parse
        """As the text has them. No feature of order may look."""
        self.sentences = [parse[place] for place in by_digest]
        self.places = np.array(by_digest)
        """For each sentence, its place in the text. Only learning may look."""
        self.order = self.places.argsort()
        self.wording = np.array([first_seen.setdefault(d, len(first_seen)) for d in digests])
        """For each place in the text, a number that sentences share if they read the same."""
        self.digest = hashlib.blake2b(b"".join(digests), digest_size=8).digest()
        self.size = sum(len(sentence.forms) for sentence in parse)
        self.lead = 0.0
        """In training from ratings, by how much its rating beats the mean of its rivals'."""
        self._settings = settings

    def __len__(self) -> int:
        return len(self.sentences)

    def arranged(self, orders: Orders) -> Orders:
        """Orders of the text's places as orders of `sentences`.

        Sentences that read the same keep their turns, so that equal texts get equal arrays.
        """
        if self.wording.max() < len(self) - 1:
            turns = self.wording[orders].argsort(axis=1, kind="stable").argsort(axis=1)
            orders = self.wording.argsort(kind="stable")[turns]
        return self.order[orders]

    def rng(self, *stream: int) -> Generator:
        """Random numbers that depend on this text alone, and not on its neighbours in a batch."""
        return np.random.default_rng([*self.digest, *stream])

    @cached_property
    def tokens(self) -> Tokens:
        return Tokens(self.sentences)

    @cached_property
    def sections(self) -> Ints:
        """The places where a section opens. Like `ends_paragraph`, they hold for every order."""
        return np.flatnonzero([isinstance(sentence, SectionOpening) for sentence in self.parse])

    @cached_property
    def ends_paragraph(self) -> Bools:
        """By place: whether it ends the text, or a paragraph of two or more sentences."""
        goes_on = np.diff([sentence.block for sentence in self.parse]) == 0
        ends = np.append(False, goes_on) & np.append(~goes_on, True)
        ends[-1] = True
        return ends

    @cached_property
    def grid(self) -> Grid:
        return build_grid(self.sentences, self._settings)


def obstacle(parse: Parse, settings: GridSettings, left_out: int = 0) -> str | None:
    """Why a text cannot be scored, if it cannot. `left_out` counts its headings and the like."""
    if len(parse) < 2:
        count = "one sentence" if parse else "no sentences"
        return f"It has {count}{' of running text' if left_out else ''}, and coherence needs two."
    if settings.grouping == "coreference" and not any(sentence.mentions for sentence in parse):
        return "It has no coreference. Give CoNLL-U with Entity= marks, or group by lemma."
    return None


def cut(parse: Parse) -> list[Parse]:
    """Equal parts of at most `LONGEST` sentences. Each opens with the last one's last sentence."""
    links = len(parse) - 1
    parts = math.ceil(links / (LONGEST - 1))
    edges = [links * part // parts for part in range(parts + 1)]
    return [parse[start : end + 1] for start, end in pairwise(edges)]


def _digest(sentence: Sentence) -> bytes:
    return hashlib.blake2b("".join(sentence.forms).encode(), digest_size=8).digest()
