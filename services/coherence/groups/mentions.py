"""Given and new information: a text introduces a thing in full, and then refers back to it.

A linear model gives each mention in a lexical chain a novelty: how much it looks like a first one.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Arrays, Bools, Floats, Ints, Orders, segment_sum, stack_columns
from ..batch import Batch
from ..hashing import Keys, combine, stack_keys
from ..passage import Passage
from ..postings import Postings
from ..settings import RankerSettings
from ..sparse_models import fit_ridge_table
from ..tokens import Tokens
from .base import Concatenated, FeatureFunction, FeatureGroup, Pairwise, per_link

PENALTY = 60.0


class Group(FeatureGroup):
    names = (
        "introduced, then taken up by the next",
        "next refers back to this",
        "nouns introduced first",
        "words introduced first",
        "spread of a word's mentions",
    )

    @classmethod
    def learn(cls, passages: Sequence[Passage], settings: RankerSettings) -> Arrays:
        keys, targets = [], []
        for passage in passages:
            chains = passage.tokens.content_lemmas.chains
            is_first, _ = _first_mentions(chains, passage.positions[:, None])
            keys.append(_context_keys(passage.tokens, chains.token))
            targets.append(is_first[:, 0] - 1 / chains.sizes[chains.term])
        return fit_ridge_table(np.concatenate(keys), np.concatenate(targets), PENALTY).named("cues")

    def prepare(self, batch: Batch) -> FeatureFunction:
        tokens = batch.tokens
        chains = tokens.content_lemmas.chains
        novelty = self.tables["cues"].sum_rows(_context_keys(tokens, chains.token))
        of_nouns = np.where(tokens.is_noun[chains.token], novelty, 0)
        return Concatenated(
            _given_after_new(chains, novelty), _Introductions(chains, (of_nouns, novelty))
        )


def _first_mentions(chains: Postings, positions: Ints) -> tuple[Bools, Ints]:
    """By mention and order, whether it is its chain's first; by chain and order, the chain's span.

    `positions` is by sentence and order.
    """
    position, first, last = chains.extents(positions)
    return position == first.take(chains.term, axis=0), last - first


def _given_after_new(chains: Postings, novelty: Floats) -> FeatureFunction:
    """Whether the words that two sentences share look new in the first and given in the second."""
    share = 1 / (chains.sizes[chains.term] - 1)
    introduced = chains.products(novelty, share)
    given = chains.products(share, np.maximum(-novelty, 0))
    return Pairwise([np.tanh(5 * (introduced - introduced.mT)), given])


@dataclass(frozen=True)
class _Introductions(FeatureFunction):
    """The summed novelty of the mentions that come first, and the summed log spans of chains."""

    chains: Postings
    novelties: Sequence[Floats]
    """For each feature, a value for each mention."""

    def features(self, orders: Orders) -> Floats:
        chains, (texts, count, sentences) = self.chains, orders.shape
        is_first, spans = _first_mentions(chains, orders.argsort(axis=2).mT.reshape(-1, count))
        text = chains.sentence // sentences
        sums = [segment_sum(is_first, text, texts, novelty) for novelty in self.novelties]
        spread = segment_sum(np.log(np.arange(1, sentences)).take(spans - 1), chains.text, texts)
        return per_link(stack_columns(*sums, spread), orders)


def _context_keys(tokens: Tokens, mentions: Ints) -> Keys:
    """By mention and template: the words around it and its dependents, such as an article."""
    delexicalised, index = tokens.delexicalised, np.arange(len(tokens))
    before, after = tokens.before(delexicalised), tokens.after(delexicalised)
    previous, following = tokens.before(tokens.form), tokens.after(tokens.form)
    leftmost = index.copy()
    np.minimum.at(leftmost, tokens.head, index)
    unlexicalised = stack_keys(
        before,
        after,
        tokens.bigrams(before),
        combine(tokens.after(after), after),
        tokens.relation,
        np.minimum(np.bincount(tokens.head, minlength=len(index)), 5).astype(np.uint64),
        delexicalised[leftmost],
        tokens.offset_bin,
        tokens.length_bin[tokens.sentence],
        tokens.ending,
        rows=mentions,
    )
    lexicalised = stack_keys(
        previous,
        following,
        combine(previous, tokens.form),
        combine(following, tokens.form),
        combine(delexicalised[leftmost[tokens.head]], tokens.relation),
        rows=mentions,
    )
    return np.hstack([combine(unlexicalised, delexicalised[mentions, None]), lexicalised])
