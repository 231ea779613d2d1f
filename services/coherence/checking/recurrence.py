"""Word burstiness: which words a text would be expected to use again, and which it does.

A rare name recurs in its own text and seldom in another (Church 2000). So a sentence whose words
should recur and do not is off topic, and a gap that few lexical chains cross is a topic shift.
"""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from ..arrays import Bools, Floats, Ints, segment_sum, stack_columns
from ..batch import Batch
from ..folds import Folds
from ..hashing import Keys, combine, stack_keys
from ..postings import Postings
from ..sparse_models import ridge
from ..tables import Table
from ..tokens import Tokens
from .evidence import tables_by_fold

PENALTY = 20.0
ELSEWHERE, EARLIER, LATER = range(3)
BASE_RATES = np.array([0.45, 0.3, 0.3])
"""About how often a content word is also in another sentence, an earlier one, and a later one."""


@dataclass(frozen=True)
class Recurrence:
    """The content stems of a batch, with what it would mean for each mention to recur or not."""

    batch: Batch
    mentions: Postings
    surprisal: Floats
    """By direction (`ELSEWHERE`, `EARLIER`, `LATER`) and mention, that of its not recurring."""
    log_ratio: Floats
    """The same for its recurring: the log likelihood ratio of its own text to another."""

    @classmethod
    def of(cls, batch: Batch, table: Table, idf: Floats, highest_idf: float) -> Recurrence:
        """`idf` is by token."""
        mentions = batch.tokens.content_stems
        scores = table.sum_rows(_context_keys(batch.tokens, idf / highest_idf, mentions.token))
        in_own_text = np.clip(scores + BASE_RATES, 0.02, 0.95).T.copy()
        in_another = np.exp(-idf[mentions.token]) - 0.7 * np.exp(-highest_idf)
        return cls(batch, mentions, -np.log1p(-in_own_text), np.log1p(in_own_text / in_another))

    def undirected(self) -> Floats:
        """By text and sentence, measures of how far its words recur anywhere in the text."""
        mentions, total = self.mentions, self.mentions.sum_by_sentence
        missed, found = self._outcomes(ELSEWHERE, mentions.recurs)
        maxima = np.zeros((2, self.batch.order.size))
        np.maximum.at(maxima[0], mentions.sentence, missed)
        np.maximum.at(maxima[1], mentions.sentence, found)
        spread = np.sqrt(total(self.log_ratio[ELSEWHERE] * np.log(mentions.sizes)[mentions.term]))
        measures = self._measures(ELSEWHERE, missed, found)
        return stack_columns(*measures, *maxima.reshape(2, *mentions.shape), spread)

    def directed(self) -> tuple[Floats, Floats]:
        """Recurrence before and after each position, and the `crossing_ratio` of each gap.

        A text has one more gap than sentences, since its start and end count.
        """
        batch, mentions = self.batch, self.mentions
        recurs = _recurs_by_direction(mentions, batch.order.argsort(axis=1).ravel())
        measures = []
        for direction in (EARLIER, LATER):
            measures += self._measures(direction, *self._outcomes(direction, recurs[direction]))
        # A chain opens at the mention that recurs only later, and closes at its last.
        steps = np.subtract(recurs[LATER], recurs[EARLIER], dtype=float)[mentions.recurs]
        chains = mentions.chains
        change = chains.sum_by_sentence(steps * self.chain_weights[chains.term])
        crossing = np.zeros((batch.texts, batch.sentences + 1))
        crossing[:, 1:] = abs(batch.in_text_order(change).cumsum(axis=1))
        crossing_ratio = self.crossing_ratio(crossing, np.linspace(0, 1, batch.sentences + 1))
        return batch.in_text_order(stack_columns(*measures)), crossing_ratio

    @cached_property
    def chain_weights(self) -> Floats:
        """By chain, how strongly its word ties sentences to one topic."""
        chains, log_ratio = self.mentions.chains, self.log_ratio[ELSEWHERE][self.mentions.recurs]
        weights: Floats = (np.add.reduceat(log_ratio, chains.starts) / chains.sizes) ** 2
        return weights

    def crossing_ratio(self, crossing: Floats, shares: Floats) -> Floats:
        """By text and cut, the log ratio of the weight of the chains that cross it to chance.

        `shares` has the share of the sentences on one side of each cut.
        """
        chains, sizes = self.mentions.chains, np.arange(self.batch.sentences + 1)[:, None]
        cells = chains.text * len(sizes) + chains.sizes
        by_size = segment_sum(self.chain_weights, cells, len(crossing) * len(sizes))
        crosses: Floats = 1 - shares**sizes - (1 - shares) ** sizes
        chance: Floats = by_size.reshape(len(crossing), 1, -1) @ crosses
        ratios: Floats = np.log((crossing + 2) / (chance[:, 0] + 2))
        return ratios

    def _outcomes(self, direction: int, recurs: Bools) -> tuple[Floats, Floats]:
        """By mention, its surprisal if it does not recur, and its log ratio if it does."""
        missed = np.where(recurs, 0, self.surprisal[direction])
        return missed, np.where(recurs, self.log_ratio[direction], 0)

    def _measures(self, direction: int, missed: Floats, found: Floats) -> list[Floats]:
        total = self.mentions.sum_by_sentence
        surprisal, expected = total(missed), total(self.surprisal[direction])
        met: Floats = np.log((expected - surprisal + 0.2) / (expected + 0.4))
        return [np.sqrt(surprisal), np.sqrt(total(found) + 1e-3), met]


def learn_recurrence(folds: Folds, idf: Table) -> list[Table]:
    """A table for each of `Folds.training_sets`. `idf` is that of all the passages."""
    passages, keys, targets = folds.passages, [], []
    for passage in passages:
        tokens, mentions = passage.tokens, passage.tokens.content_stems
        # Leave the passage out, so that its own use of a word does not make the word common.
        shares = np.exp(-idf.lookup(tokens.stem)) - 1 / (len(passages) + 2)
        keys.append(_context_keys(tokens, np.log(shares) / -idf.values[-1], mentions.token))
        targets.append(_recurs_by_direction(mentions, passage.positions).T - BASE_RATES)
    sources = np.repeat(np.arange(len(passages)), [len(text) for text in keys])
    fit = partial(ridge, penalty=PENALTY)
    return tables_by_fold(np.concatenate(keys), np.concatenate(targets), sources, folds, fit)


def _recurs_by_direction(mentions: Postings, positions: Ints) -> Bools:
    """By direction and mention, whether its word is there too. `positions` is by sentence."""
    position, first, last = mentions.extents(positions)
    term = mentions.term
    return np.array([mentions.recurs, position > first[term], position < last[term]])


def _context_keys(tokens: Tokens, relative_idf: Floats, rows: Ints) -> Keys:
    """For each of some tokens, its stem, its IDF on a scale of 0 to 1, and the words around it."""
    shape = combine(tokens.shape, (tokens.from_start == 0).astype(np.uint64))
    shape_and_idf = combine(shape, (relative_idf > 0.7).astype(np.uint64))
    before, after = tokens.before(tokens.delexicalised), tokens.after(tokens.delexicalised)
    context = (
        (5.99 * relative_idf).astype(np.uint64),
        combine(before, after),
        tokens.before(tokens.form),
        tokens.after(tokens.form),
        tokens.offset_bin,
    )
    return stack_keys(
        tokens.stem,
        *(combine(keys, shape) for keys in context),
        *(combine(keys, shape_and_idf) for keys in (before, after, tokens.ending)),
        rows=rows,
    )
