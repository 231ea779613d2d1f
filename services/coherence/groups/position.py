"""Where in a text a sentence belongs, as told by its words, its grammar and how it opens."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
lazy from scipy.sparse import eye_array

from ..arrays import Arrays, Floats, Orders
from ..cues import sentence_cues
from ..passage import Passage
from ..settings import RankerSettings
from ..tables import Table, cue_matrix, ridge, sentence_rows, spans
from ..terms import FeatureGroup, Joined, Pairs, Terms

PLACES = ("first", "second", "last", "early")
PENALTY = 50.0
STEP_PENALTY = 50.0
EARLY = 3
"""About this many sentences are early in a text."""


class Group(FeatureGroup):
    names = ("runs forward to the next", "runs forward nearby", *(f"fits {p}" for p in PLACES))

    @classmethod
    def learn(cls, passages: Sequence[Passage], settings: RankerSettings) -> Arrays:
        known, cues = cue_matrix(
            [sentence_cues(passage.tokens) for passage in passages], sentence_rows(passages)
        )
        places = np.concatenate([_profiles(len(passage))[:, :-1] for passage in passages])
        # Lateness is learned from the step between neighbours, in which a text's topic cancels.
        earlier = np.concatenate([np.arange(text.start, text.stop - 1) for text in spans(passages)])
        steps = eye_array(len(places), k=1, format="csr") - eye_array(len(places), format="csr")
        lateness = ridge(steps[earlier] @ cues, np.ones((len(earlier), 1)), STEP_PENALTY)
        return Table(known, np.hstack([ridge(cues, places, PENALTY), -lateness])).named("cues")

    def terms(self, passage: Passage) -> Terms:
        keys, weights = sentence_cues(passage.tokens)
        votes = weights[:, None] @ self.tables["cues"].lookup(keys)
        leanings = passage.tokens.by_sentence(votes[:, 0])
        forward = np.tanh(2 * (leanings[:, -1:] - leanings[:, -1]))
        return Joined(Pairs([forward], [forward]), _Places(leanings))


@dataclass(frozen=True)
class _Places(Terms):
    leanings: Floats
    """By sentence, towards each of `PLACES`."""

    def features(self, orders: Orders) -> Floats:
        sentences = orders.shape[1]
        fits = self.leanings[orders.T] * _profiles(sentences)[:, None]
        means: Floats = fits.sum(axis=0) / (sentences - 1)
        return means


@lru_cache(maxsize=512)
def _profiles(sentences: int) -> Floats:
    """For each place, how far it is each of `PLACES`, against the mean place."""
    place = np.arange(sentences)
    profiles = np.column_stack([place == 0, place == 1, place == place[-1], np.exp(-place / EARLY)])
    centred: Floats = profiles - profiles.mean(axis=0)
    return centred
