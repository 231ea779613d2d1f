"""Which words a text would be expected to use again, and which it does.

A rare name comes back in its own text and seldom in another (Church 2000). So a sentence whose
words should recur and do not is foreign, and a place that few recurring words cross is a seam.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Floats, Ints, Orders
from ..folds import Folds
from ..tables import Table, ridge
from ..tokens import Keys, Tokens, combine, side_by_side, tally
from .evidence import tables_by_fold

PENALTY = 20.0
BASE_RATES = np.array([0.45, 0.3, 0.3])
"""About how often a content word is also in another sentence, an earlier one, and a later one."""


class Chains:
    """The content words of a passage by stem: a mention for each sentence that has one."""

    def __init__(self, tokens: Tokens) -> None:
        self.sentences = len(tokens.starts)
        token = np.flatnonzero(tokens.is_content)
        word, _ = tally(tokens.stem[token])
        _, once = np.unique(word * self.sentences + tokens.sentence[token], return_index=True)
        self.token, word = token[once], word[once]
        self.sentence = tokens.sentence[self.token]
        sizes = np.bincount(word)
        self.size = sizes[word]
        """By mention, how many its chain has."""
        self.linked = np.flatnonzero(self.size > 1)
        """The mentions whose word recurs, chain by chain."""
        self.sizes = sizes[sizes > 1]
        self.starts = self.sizes.cumsum() - self.sizes

    def ends(self, places: Ints) -> tuple[Ints, Ints]:
        """Given each sentence's place in each order: by chain, its first and its last mention."""
        count = max(len(self.token), 1)
        coded = places[:, self.sentence[self.linked]] * count + self.linked
        first, last = (end.reduceat(coded, self.starts, 1) for end in (np.minimum, np.maximum))
        return first % count, last % count

    def matrix(self) -> Floats:
        """By sentence and chain of a recurring word: 1 where the sentence has the word."""
        mentions = np.zeros((self.sentences, len(self.sizes)))
        chain = np.arange(len(self.sizes)).repeat(self.sizes)
        mentions[self.sentence[self.linked], chain] = 1
        return mentions

    def total(self, values: Floats) -> Floats:
        """By sentence, the sum of a value for each mention."""
        return np.bincount(self.sentence, values, self.sentences).astype(np.float64)


class Recurrence(NamedTuple):
    """By mention and direction: elsewhere, earlier and later."""

    chains: Chains
    surprise: Floats
    """If the word is not there."""
    support: Floats
    """If it is: the log of how much likelier that is in its own text than in another."""

    def elsewhere(self) -> Floats:
        """By sentence."""
        chains, recurs = self.chains, self.chains.size > 1
        surprise, support = self.surprise[:, 0], self.support[:, 0]
        sums = [chains.total(v) for v in (surprise * ~recurs, surprise, support * recurs)]
        peaks = np.zeros((2, chains.sentences))
        np.maximum.at(peaks[0], chains.sentence, surprise * ~recurs)
        np.maximum.at(peaks[1], chains.sentence, support * recurs)
        spread = np.sqrt(chains.total(support * np.log(chains.size)))
        return np.column_stack([*_measures(*sums), *peaks, spread])

    def directed(self, orders: Orders) -> tuple[Floats, Floats]:
        """By order and place, the same for earlier and for later sentences; and by order and gap
        between sentences, how far the chains that cross it fall short of chance."""
        chains, places = self.chains, orders.argsort(axis=1)
        recurs, measures, end_places = chains.size > 1, [], []
        for direction, end in enumerate(chains.ends(places), 1):
            surprise, support = self.surprise[:, direction], self.support[:, direction]
            at = np.take_along_axis(places, chains.sentence[end], axis=1)
            missed = chains.total(surprise * ~recurs)[orders] + _sums(at, surprise[end], orders)
            found = chains.total(support * recurs)[orders] - _sums(at, support[end], orders)
            measures += _measures(missed, chains.total(surprise)[orders], found)
            end_places.append(at)
        weights = self.chain_weights()
        opened, closed = (_sums(at, weights, orders) for at in end_places)
        crossing = np.pad((opened - closed).cumsum(axis=1), ((0, 0), (1, 0)))
        before = np.linspace(0, 1, chains.sentences + 1)
        return np.dstack(measures), self.shortfall(abs(crossing), before)

    def chain_weights(self) -> Floats:
        """By chain, how strongly its word ties sentences to one topic."""
        chains = self.chains
        sums: Floats = np.add.reduceat(self.support[chains.linked, 0], chains.starts)
        weights: Floats = (sums / chains.sizes) ** 2
        return weights

    def shortfall(self, crossing: Floats, shares: Floats) -> Floats:
        """The log ratio of the weight of the chains that cross each cut to what chance would give,
        for cuts with these `shares` of the sentences on one side."""
        sizes, side = self.chains.sizes, shares[:, None]
        chance: Floats = (1 - side**sizes - (1 - side) ** sizes) @ self.chain_weights()
        ratios: Floats = np.log((crossing + 2) / (chance + 2))
        return ratios


def learn_recurrence(folds: Folds, idf: Table) -> list[Table]:
    """Tables in the order of `Folds.held_in`. `idf` is that of all the passages."""
    passages, cues, targets = folds.passages, [], []
    for passage in passages:
        tokens, chains = passage.tokens, Chains(passage.tokens)
        # As if the passage were new: its own use of a word does not make the word common.
        shares = np.exp(-idf.lookup(tokens.stem)) - 1 / (len(passages) + 2)
        cues.append(_cues(tokens, np.log(shares) / -idf.values[-1])[chains.token])
        met: Bools = np.repeat((chains.size > 1)[:, None], 3, axis=1)
        for direction, end in enumerate(chains.ends(passage.places[None]), 1):
            met[end[0], direction] = False
        targets.append(met - BASE_RATES)
    owners = np.repeat(np.arange(len(passages)), [len(text) for text in cues])
    fit = partial(ridge, penalty=PENALTY)
    return tables_by_fold(np.concatenate(cues), np.concatenate(targets), owners, folds, fit)


def recurrence(tokens: Tokens, table: Table, idf: Floats, highest_idf: float) -> Recurrence:
    chains = Chains(tokens)
    votes = table.lookup(_cues(tokens, idf / highest_idf)[chains.token]).sum(1, np.float64)
    own = np.clip(votes + BASE_RATES, 0.02, 0.95)
    foreign = np.exp(-idf[chains.token, None]) - 0.7 * np.exp(-highest_idf)
    return Recurrence(chains, -np.log1p(-own), np.log1p(own / foreign))


def _cues(tokens: Tokens, rareness: Floats) -> Keys:
    """By token: how rare the word is, from 0 to 1, and what stands around it."""
    shape = combine(tokens.shape, (tokens.place == 0).astype(np.uint64))
    kind = combine(shape, (rareness > 0.7).astype(np.uint64))
    before, after = tokens.before(tokens.skeleton), tokens.after(tokens.skeleton)
    of_shape = (
        (5.99 * rareness).astype(np.uint64),
        combine(before, after),
        tokens.before(tokens.form),
        tokens.after(tokens.form),
        np.log2(1 + tokens.place).astype(np.uint64),
    )
    return side_by_side(
        tokens.stem,
        *(combine(cue, shape) for cue in of_shape),
        *(combine(cue, kind) for cue in (before, after, tokens.ending)),
    )


def _measures(missed: Floats, expected: Floats, found: Floats) -> list[Floats]:
    met = np.log((expected - missed + 0.2) / (expected + 0.4))
    return [np.sqrt(missed), np.sqrt(np.maximum(found, 0) + 1e-3), met]


def _sums(places: Ints, values: Floats, orders: Orders) -> Floats:
    """By order and place, the sum of the values that stand there."""
    cells = places + orders.shape[1] * np.arange(len(orders))[:, None]
    sums = np.bincount(cells.ravel(), np.broadcast_to(values, cells.shape).ravel(), orders.size)
    return sums.reshape(orders.shape).astype(np.float64)
