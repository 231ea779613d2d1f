"""The content model (Barzilay & Lee 2004): texts of a kind pass through topics in a usual order.

Topics start as clusters of sentences and are then re-estimated along each text's best path. A
topic emits a sentence's words and bigrams.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
lazy from scipy.sparse import csr_array

from ..arrays import Arrays, Floats, Ints, Orders
from ..passage import Passage
from ..settings import RankerSettings
from ..tables import Table, count_matrix, sentence_rows, spans, vocabulary, weigh_by_rarity
from ..terms import FeatureGroup, Terms, unit_rows
from ..tokens import Keys, Tokens, side_by_side

TOPICS = 20
KEYS = 20_000
ROUNDS = 2
SMOOTHING = 1000
"""Tokens of the whole corpus that are mixed into each topic."""
TEMPER = 0.25
"""A sentence's words are far from independent, so their evidence is weakened."""


class Group(FeatureGroup):
    names = ("log likelihood",)

    @classmethod
    def learn(cls, passages: Sequence[Passage], settings: RankerSettings) -> Arrays:
        keys = np.concatenate([_emitted(passage.tokens) for passage in passages])
        known = vocabulary(keys, KEYS)
        counts = count_matrix(known, keys, sentence_rows(passages)[:, None])
        texts = spans(passages)
        count = min(TOPICS, 1 + counts.shape[0] // 10)
        topics = _clusters(counts, count, settings.seed)
        for _ in range(ROUNDS):
            emissions, moves = _emissions(counts, topics, count), _moves(topics, texts, count)
            evidence, log_moves = counts @ emissions, np.log(moves)
            topics = np.concatenate([_best_path(evidence[text], log_moves) for text in texts])
        table = Table(known, _emissions(counts, topics, count))
        return {**table.named("emissions"), "moves": _moves(topics, texts, count)}

    def terms(self, passage: Passage) -> Terms:
        emissions = self.tables["emissions"].lookup(_emitted(passage.tokens))
        evidence = passage.tokens.by_sentence(emissions.sum(axis=1)).astype(np.float64)
        return _Paths(np.exp(evidence - evidence.max(axis=1, keepdims=True)), self.learned["moves"])


@dataclass(frozen=True)
class _Paths(Terms):
    likelihoods: Floats
    """By sentence and topic, up to a factor for each sentence, which no order can change."""
    moves: Floats
    """From topic to topic. The last row is the text's start, and the last column its end."""

    def features(self, orders: Orders) -> Floats:
        """The forward algorithm, for all the orders together."""
        onward, belief = self.moves[:-1], self.moves[-1:]
        totals = np.empty((orders.shape[1] + 1, len(orders)))
        for place, sentences in enumerate(orders.T):
            joint = belief[:, :-1] * self.likelihoods[sentences]
            totals[place] = joint.sum(axis=1)
            belief = joint @ onward / totals[place, :, None]
        totals[-1] = belief[:, -1]
        mean: Floats = np.log(totals).sum(axis=0)[:, None] / (orders.shape[1] - 1)
        return mean

    def links(self, weights: Floats) -> Floats:
        topics = self.likelihoods / self.likelihoods.sum(axis=1, keepdims=True)
        links: Floats = weights[0] * np.log(topics @ self.moves[:-1, :-1] @ topics.T)
        return links


def _emitted(tokens: Tokens) -> Keys:
    return side_by_side(tokens.lemma, tokens.with_previous(tokens.lemma))


def _clusters(counts: csr_array, count: int, seed: int) -> Ints:
    """Spherical k-means, which unlike the paper's complete linkage is linear in the sentences."""
    vectors, _ = weigh_by_rarity(counts)
    topics: Ints = np.random.default_rng(seed).integers(count, size=counts.shape[0])
    for _ in range(2 * ROUNDS):
        centres = unit_rows((vectors.T @ np.eye(count)[topics]).T)
        topics = (vectors @ centres.T).argmax(axis=1)
    return topics


def _emissions(counts: csr_array, topics: Ints, count: int) -> Floats:
    """By key and topic, the log of how much likelier the key is there than anywhere."""
    by_topic = counts.T @ np.eye(count)[topics]
    overall = (by_topic.sum(axis=1, keepdims=True) + 1) / (by_topic.sum() + len(by_topic))
    ratios = (by_topic / overall + SMOOTHING) / (by_topic.sum(axis=0) + SMOOTHING)
    ratios[-1] = 1
    emissions: Floats = TEMPER * np.log(ratios)
    return emissions


def _moves(topics: Ints, texts: Sequence[slice], count: int) -> Floats:
    path = np.insert(topics, [0, *(text.stop for text in texts)], count)
    moves = np.full((count + 1, count + 1), 0.3)
    np.add.at(moves, (path[:-1], path[1:]), 1)
    moves /= moves.sum(axis=1, keepdims=True)
    return moves


def _best_path(evidence: Floats, log_moves: Floats) -> Ints:
    """Viterbi's algorithm."""
    best = np.empty_like(evidence)
    best[0] = log_moves[-1, :-1] + evidence[0]
    for place in range(1, len(best)):
        best[place] = (best[place - 1, :, None] + log_moves[:-1, :-1]).max(axis=0) + evidence[place]
    path = np.full(len(best) + 1, -1)
    for place in reversed(range(len(best))):
        path[place] = (best[place] + log_moves[:-1, path[place + 1]]).argmax()
    return path[:-1]
