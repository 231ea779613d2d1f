"""Evidence within a sentence: whether its words follow each other, and end, as they usually do.

One linear model over surface n-grams tells real word order from scrambled. Another tells a
sentence's last word from the rest.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from ...parsing.parse import Sentence
from ..arrays import Arrays, Bools, Floats, Ints, stack_columns
from ..batch import Batch
from ..folds import Folds
from ..hashing import Keys, combine, stack_keys
from ..passage import Passage
from ..sparse_models import ridge
from ..tables import Table, Vocabulary, frequent_keys
from ..tokens import Tokens
from .damage import FEWEST_WORDS, scrambled
from .evidence import Extractor, tables_by_fold
from .logistic import fit_sparse_logistic
from .surface import COMMON_WORDS, Surface, surface

MOST_TOKENS = 100_000
"""The most that the two models learn from."""
ORDER_PENALTY = 30.0
ENDING_PENALTY = 20.0
SHORT = 5
"""Lengths in tokens are clipped to this: a still shorter sentence is no likelier to be cut off."""
LONGEST_HEADING = 10
LONGEST_LOOP = 8
WINDOW = 6
"""Tokens in the sliding window that finds a sentence which is only partly scrambled."""


class WordOrder(Extractor[Floats]):
    """Evidence that a sentence is scrambled or repeats a phrase in a loop."""

    @classmethod
    def learn(cls, folds: Folds, seed: int) -> list[Arrays]:
        sentences, sources, common = _sample(folds.passages)
        rng = np.random.default_rng(seed)
        tokens = Tokens([*sentences, *(scrambled(sentence, rng) for sentence in sentences)])
        targets = np.where(tokens.sentence < len(sentences), -1.0, 1.0)[:, None]
        keys = _order_keys(tokens, surface(tokens, common))
        fit = partial(ridge, penalty=ORDER_PENALTY)
        tables = tables_by_fold(keys, targets, np.tile(sources, 2)[tokens.sentence], folds, fit)
        return [_stored(table, common) for table in tables]

    def read(self, batch: Batch) -> Floats:
        tokens = batch.tokens
        features = surface(tokens, self.tables["common"].vocabulary)
        scores = self.tables["cues"].sum_rows(_order_keys(tokens, features))[:, 0]
        windows = scores.copy()
        for lag in range(1, WINDOW):
            windows[lag:] += np.where(tokens.from_start[lag:] >= lag, scores[:-lag], 0)
        total, lengths = tokens.pool(np.add, scores), tokens.by_text(tokens.lengths)
        measures = stack_columns(
            total,
            total / np.sqrt(lengths),
            tokens.pool(np.maximum, windows),
            np.log(lengths),
            _loops(tokens, features),
        )
        return batch.in_text_order(measures)


@dataclass(frozen=True)
class Endings:
    """How the sentences of a batch end. All the arrays are by text and position."""

    measures: Floats
    is_unpunctuated: Bools
    lengths: Ints
    ends_paragraph: Bools

    def evidence(self) -> Floats:
        """Its last measure is 1 for a sentence that cannot be cut off."""
        # A first or short line with no closing mark is a heading, and need not be a sentence.
        is_title_like = self.lengths <= LONGEST_HEADING
        is_title_like[:, 0] = True
        is_heading = self.is_unpunctuated & is_title_like & ~self.ends_paragraph
        return self._rows(self.is_unpunctuated & self.ends_paragraph, is_heading)

    def position_free(self) -> Floats:
        """Like `evidence`, but with no regard to where a sentence stands."""
        return self._rows(self.is_unpunctuated, False)

    def _rows(self, breaks_off: Bools, is_heading: Bools | bool) -> Floats:
        # Up to three words with a closing mark are a reply or an exclamation.
        is_exempt = (~self.is_unpunctuated & (self.lengths < FEWEST_WORDS)) | is_heading
        rows = stack_columns(self.measures, breaks_off, is_exempt)
        rows[is_exempt, :-1] = 0
        return rows


class Ending(Extractor[Endings]):
    """Evidence that a sentence stops before its end."""

    @classmethod
    def learn(cls, folds: Folds, seed: int) -> list[Arrays]:
        sentences, sources, common = _sample(folds.passages)
        tokens = Tokens(sentences)
        features = surface(tokens, common)
        continues = np.ones(len(tokens))
        continues[_last_words(tokens, features)] = 0
        used = np.flatnonzero(features.is_word | (continues == 0))
        keys = _ending_keys(tokens, features, used)
        fit = partial(fit_sparse_logistic, penalty=ENDING_PENALTY)
        tables = tables_by_fold(keys, continues[used], sources[tokens.sentence[used]], folds, fit)
        return [_stored(table, common) for table in tables]

    def read(self, batch: Batch) -> Endings:
        tokens, texts = batch.tokens, batch.sentence_texts
        features = surface(tokens, self.tables["common"].vocabulary)
        keys = _ending_keys(tokens, features, _last_words(tokens, features))
        continues = tokens.by_text(self.tables["cues"].sum_rows(keys))
        lengths = tokens.by_text(tokens.lengths)
        log_lengths = np.log(np.maximum(lengths, SHORT))
        has_comma = np.array([text.endswith(",") for text in texts])
        is_unpunctuated = tokens.by_text(tokens.unfinished | has_comma)
        measures = stack_columns(
            continues,
            np.maximum(continues, 0),
            np.maximum(continues - 1.5, 0),
            log_lengths,
            log_lengths - log_lengths.mean(axis=1, keepdims=True),
            tokens.pool(np.add, tokens.is_quote) % 2,
            tokens.by_text(np.array([text.count("(") > text.count(")") for text in texts])),
            is_unpunctuated & (lengths > LONGEST_HEADING),
        )
        return Endings(
            batch.in_text_order(measures),
            batch.in_text_order(is_unpunctuated),
            batch.in_text_order(lengths),
            batch.ends_paragraph,
        )


def _sample(passages: Sequence[Passage]) -> tuple[list[Sentence], Ints, Vocabulary]:
    """Sentences from all the passages, the passage of each, and the common words."""
    step = 1 + sum(passage.token_count for passage in passages) // MOST_TOKENS
    sentences = [sentence for passage in passages for sentence in passage.sentences]
    sources = np.repeat(np.arange(len(passages)), [len(passage) for passage in passages])
    # By document frequency, so that no single text makes a word common.
    forms = np.concatenate([np.unique(passage.tokens.form) for passage in passages])
    common = frequent_keys(forms, COMMON_WORDS, least=max(len(passages) // 6, 2))
    return sentences[::step], sources[::step], common


def _stored(weights: Table, common: Vocabulary) -> Arrays:
    return {**weights.named("cues"), **Table(common, np.empty(0)).named("common")}


def _order_keys(tokens: Tokens, features: Surface) -> Keys:
    """By token, the bigrams and trigrams that it ends, from words down to their shapes."""
    form, before, bigrams = tokens.form, tokens.before, tokens.bigrams
    coarse, fine = features.by_shape, features.by_inflection
    return stack_keys(
        *map(bigrams, (form, tokens.lemma, coarse, features.by_ending, fine)),
        *_mixed_bigrams(tokens, form, features.ending),
        *_mixed_bigrams(tokens, form, coarse),
        *_mixed_bigrams(tokens, fine, coarse),
        *(combine(before(bigrams(view)), view) for view in (coarse, features.shape)),
        *(combine(before(before(view)), view) for view in (coarse, fine)),
    )


def _mixed_bigrams(tokens: Tokens, first: Keys, second: Keys) -> tuple[Keys, Keys]:
    """The bigrams that take one token from each view, both ways round."""
    return combine(tokens.before(first), second), combine(tokens.before(second), first)


def _last_words(tokens: Tokens, features: Surface) -> Ints:
    """By sentence, its last token before any closing punctuation."""
    offsets: Ints = np.where(features.is_word, tokens.from_start, 0)
    last: Ints = tokens.starts + np.maximum.reduceat(offsets, tokens.starts)
    return last


def _ending_keys(tokens: Tokens, features: Surface, rows: Ints) -> Keys:
    """For each of some tokens, features of it and of the two before it."""
    form, before, bigrams = tokens.form, tokens.before, tokens.bigrams
    coarse, fine = features.by_shape, features.by_inflection
    views, is_content = (
        (form, coarse, features.by_ending, fine),
        tokens.is_content.astype(np.uint64),
    )
    return stack_keys(
        *views,
        *map(bigrams, views),
        tokens.lemma,
        features.ending,
        *map(before, (form, fine, before(coarse))),
        combine(before(form), features.shape),
        *_mixed_bigrams(tokens, fine, coarse),
        combine(before(bigrams(coarse)), coarse),
        np.log2(np.maximum(tokens.from_start, SHORT) ** 2).astype(np.uint64),
        *(combine(is_content, view) for view in (features.shape, features.ending)),
        rows=rows,
    )


def _loops(tokens: Tokens, features: Surface) -> Floats:
    """By text and sentence, log(1 + how many times in a row it repeats one phrase)."""
    repeats = np.zeros(len(tokens), np.intp)
    for period in range(1, LONGEST_LOOP + 1):
        same = period + (tokens.form[period:] == tokens.form[:-period]).nonzero()[0]
        same = same[tokens.from_start[same] >= period]
        # The tokens of one run have the same difference between their index and their rank.
        rank = np.arange(len(same))
        run = rank + 1 - (same - rank).searchsorted(same - rank)
        repeats[same] = np.maximum(repeats[same], run // period)
    loops: Floats = np.log1p(tokens.pool(np.maximum, np.where(features.is_word, repeats, 0)))
    return loops
