"""The content model (Barzilay & Lee 2004): a hidden Markov model whose states are topics.

The states start as clusters of sentences and are re-estimated by Viterbi training. A state emits a
sentence's lemmas and bigrams.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
lazy from scipy.sparse import csr_array
lazy from sklearn.cluster import KMeans

from ..arrays import Arrays, Floats, Ints, Orders, gather
from ..batch import Batch
from ..hashing import Keys, stack_keys
from ..passage import Passage
from ..settings import RankerSettings
from ..sparse_models import count_matrix, sentence_rows, sentence_spans, tf_idf
from ..tables import Table, frequent_keys
from ..tokens import Tokens
from .base import FeatureFunction, FeatureGroup, per_link

STATES = 20
KEYS = 20_000
ROUNDS = 2
SMOOTHING = 1000
"""Tokens of the whole corpus that are mixed into each state's emissions."""
INVERSE_TEMPERATURE = 0.25
"""Scales the emissions' log probabilities, since a sentence's words are far from independent."""


class Group(FeatureGroup):
    names = ("log likelihood",)

    @classmethod
    def learn(cls, passages: Sequence[Passage], settings: RankerSettings) -> Arrays:
        keys = np.concatenate([_emitted(passage.tokens) for passage in passages])
        vocabulary = frequent_keys(keys, KEYS)
        counts = count_matrix(vocabulary, keys, sentence_rows(passages)[:, None])
        texts = sentence_spans(passages)
        size = min(STATES, 1 + counts.shape[0] // 10)
        # K-means is linear in the sentences, unlike the paper's complete linkage.
        clustering = KMeans(size, n_init=1, max_iter=10, random_state=settings.seed)
        states = clustering.fit_predict(tf_idf(counts)[0])
        for _ in range(ROUNDS):
            emitted = counts @ _emissions(counts, states, size)
            log_transitions = np.log(_transitions(states, texts, size))
            states = np.concatenate([_viterbi(emitted[text], log_transitions) for text in texts])
        table = Table(vocabulary, _emissions(counts, states, size))
        return {**table.named("emissions"), "moves": _transitions(states, texts, size)}

    def prepare(self, batch: Batch) -> FeatureFunction:
        emitted = batch.tokens.embed(self.tables["emissions"], _emitted(batch.tokens))
        likelihoods = np.exp(emitted - emitted.max(axis=2, keepdims=True))
        return _Likelihood(likelihoods, self.learned["moves"])


@dataclass(frozen=True)
class _Likelihood(FeatureFunction):
    emissions: Floats
    """By text, sentence and state, up to a factor for each sentence, which no order changes."""
    transitions: Floats
    """From state to state. The last row is the text's start, and the last column its end."""

    def features(self, orders: Orders) -> Floats:
        """The forward algorithm, for all the orders together."""
        forward, sentences = self.transitions[-1], orders.shape[2]
        log_likelihood = np.zeros((*orders.shape[:2], 1))
        for position in range(sentences):
            joint: Floats = forward[..., :-1] * gather(self.emissions, orders[..., position])
            total = joint.sum(axis=2, keepdims=True)
            forward = joint @ self.transitions[:-1] / total
            log_likelihood += np.log(total)
        log_likelihood += np.log(forward[..., -1:].copy())
        return per_link(log_likelihood, orders)

    def links(self, weights: Floats) -> Floats:
        states: Floats = self.emissions / self.emissions.sum(axis=2, keepdims=True)
        links: Floats = np.log(states @ self.transitions[:-1, :-1] @ states.mT)
        return weights[..., None] * links


def _emitted(tokens: Tokens) -> Keys:
    return stack_keys(tokens.lemma, tokens.bigrams(tokens.lemma))


def _emissions(counts: csr_array, states: Ints, size: int) -> Floats:
    """By key and state, the scaled log ratio of the key's probability there to that overall."""
    by_state = counts.T @ np.eye(size)[states]
    overall = (by_state.sum(axis=1, keepdims=True) + 1) / (by_state.sum() + len(by_state))
    ratios = (by_state / overall + SMOOTHING) / (by_state.sum(axis=0) + SMOOTHING)
    ratios[-1] = 1
    emissions: Floats = INVERSE_TEMPERATURE * np.log(ratios)
    return emissions


def _transitions(states: Ints, texts: Sequence[slice], size: int) -> Floats:
    """Smoothed transition probabilities, with one more state for the texts' starts and ends."""
    path = np.insert(states, [0, *(text.stop for text in texts)], size)
    transitions = np.full((size + 1, size + 1), 0.3)
    np.add.at(transitions, (path[:-1], path[1:]), 1)
    transitions /= transitions.sum(axis=1, keepdims=True)
    return transitions


def _viterbi(emitted: Floats, log_transitions: Floats) -> Ints:
    """The likeliest state of each sentence."""
    best, inner = np.empty_like(emitted), log_transitions[:-1, :-1]
    best[0] = log_transitions[-1, :-1] + emitted[0]
    for position in range(1, len(best)):
        best[position] = (best[position - 1, :, None] + inner).max(axis=0) + emitted[position]
    path = np.full(len(best) + 1, -1)
    for position in reversed(range(len(best))):
        path[position] = (best[position] + log_transitions[:-1, path[position + 1]]).argmax()
    return path[:-1]
