"""Evidence within a sentence: whether its words follow each other, and end, as they usually do.

One linear model over the look of words tells real neighbours from scrambled ones. Another tells a
sentence's last word from the rest.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from ...parsing.parse import Sentence
from ..arrays import Arrays, Bools, Floats, Ints, Orders
from ..folds import Folds
from ..passage import Passage
from ..tables import Table, Vocabulary, ridge, vocabulary
from ..tokens import Keys, Tokens, combine, side_by_side
from .damage import FEWEST_WORDS, scrambled
from .evidence import Evidence, Source, by_place, tables_by_fold
from .logistic import fit_sparse_logistic
from .surface import COMMON_WORDS, Surface, surface

MOST_TOKENS = 100_000
"""That the two models learn from."""
ORDER_PENALTY = 30.0
ENDING_PENALTY = 20.0
SHORT = 5
"""Tokens. A short sentence may have been cut, but being shorter still is no more of a sign."""
LONGEST_HEADING = 10
LONGEST_LOOP = 8
WINDOW = 6
"""Tokens in the stretch by which a sentence that is garbled in part is judged."""


class WordOrder(Source):
    @classmethod
    def learn(cls, folds: Folds, seed: int) -> list[Arrays]:
        sentences, owners, common = _sample(folds.passages)
        rng = np.random.default_rng(seed)
        tokens = Tokens([*sentences, *(scrambled(sentence, rng) for sentence in sentences)])
        targets = np.where(tokens.sentence < len(sentences), -1.0, 1.0)[:, None]
        cues, fit = (
            _order_cues(tokens, surface(tokens, common)),
            partial(ridge, penalty=ORDER_PENALTY),
        )
        tables = tables_by_fold(cues, targets, np.tile(owners, 2)[tokens.sentence], folds, fit)
        return [_stored(table, common) for table in tables]

    def read(self, passage: Passage) -> Evidence:
        tokens = passage.tokens
        look = surface(tokens, self.tables["common"].known)
        oddness = self.tables["cues"].lookup(_order_cues(tokens, look)).sum((1, 2), np.float64)
        total, lengths = tokens.by_sentence(oddness), tokens.lengths
        running = np.append(0, oddness.cumsum())
        ends = np.arange(1, len(running))
        stretches = running[ends] - running[ends - np.minimum(tokens.place + 1, WINDOW)]
        measures = np.column_stack(
            [
                total,
                total / np.sqrt(lengths),
                np.maximum.reduceat(stretches, tokens.starts),
                np.log(lengths),
                _loops(tokens, look),
            ]
        )
        return lambda orders: measures[orders]


class Ending(Source):
    @classmethod
    def learn(cls, folds: Folds, seed: int) -> list[Arrays]:
        sentences, owners, common = _sample(folds.passages)
        tokens = Tokens(sentences)
        look = surface(tokens, common)
        goes_on = np.ones(len(tokens.place))
        goes_on[_last_words(tokens, look)] = 0
        used = look.is_word | (goes_on == 0)
        cues, owners = _ending_cues(tokens, look)[used], owners[tokens.sentence][used]
        fit = partial(fit_sparse_logistic, penalty=ENDING_PENALTY)
        tables = tables_by_fold(cues, goes_on[used], owners, folds, fit)
        return [_stored(table, common) for table in tables]

    def read(self, passage: Passage) -> Endings:
        tokens = passage.tokens
        look = surface(tokens, self.tables["common"].known)
        cues = _ending_cues(tokens, look)[_last_words(tokens, look)]
        openness = self.tables["cues"].lookup(cues).sum(axis=1, dtype=np.float64)
        lengths = np.log(np.maximum(tokens.lengths, SHORT))
        texts = [sentence.text for sentence in passage.sentences]
        no_mark = np.array([text[-1].isalnum() or text[-1] == "," for text in texts])
        measures = np.column_stack(
            [
                openness,
                np.maximum(openness, 0),
                np.maximum(openness - 1.5, 0),
                lengths,
                lengths - lengths.mean(),
                tokens.by_sentence(tokens.is_quote) % 2,
                [text.count("(") > text.count(")") for text in texts],
                no_mark & (tokens.lengths > LONGEST_HEADING),
            ]
        )

        return Endings(measures, no_mark, tokens.lengths, passage.ends_paragraph)


@dataclass(frozen=True, eq=False)
class Endings:
    """How each sentence of a passage ends."""

    measures: Floats
    is_bare: Bools
    """Whether it lacks a closing mark."""
    lengths: Ints
    ends_paragraph: Bools
    """By place, unlike the others."""

    def __call__(self, orders: Orders) -> Floats:
        place, bare = np.arange(orders.shape[1]), self.is_bare[orders]
        is_last = self.ends_paragraph
        # With no mark, an opening or a short line is a heading, and need not be a sentence.
        is_heading = bare & ((place == 0) | (self.lengths[orders] <= LONGEST_HEADING)) & ~is_last
        return self._rows(orders, bare & is_last, is_heading)

    def anywhere(self, orders: Orders) -> Floats:
        """With no regard to where the sentence stands."""
        return self._rows(orders, self.is_bare[orders], False)

    def _rows(self, orders: Orders, breaks_off: Bools, is_heading: Bools | bool) -> Floats:
        # Up to three words with their mark are a reply or an exclamation.
        is_reply = ~self.is_bare & (self.lengths < FEWEST_WORDS)
        is_exempt = is_reply[orders] | is_heading
        found = np.dstack([self.measures[orders], breaks_off]) * ~is_exempt[..., None]
        return np.dstack([found, by_place(orders, is_exempt)])


def _sample(passages: Sequence[Passage]) -> tuple[list[Sentence], Ints, Vocabulary]:
    """Sentences from all the passages, the passage of each, and the common words."""
    step = 1 + sum(passage.size for passage in passages) // MOST_TOKENS
    sentences = [sentence for passage in passages for sentence in passage.sentences]
    owners = np.repeat(np.arange(len(passages)), [len(passage) for passage in passages])
    # By the texts that have them, and so many that no one text decides it.
    forms = np.concatenate([np.unique(passage.tokens.form) for passage in passages])
    common = vocabulary(forms, COMMON_WORDS, least=max(len(passages) // 6, 2))
    return sentences[::step], owners[::step], common


def _stored(cues: Table, common: Vocabulary) -> Arrays:
    return {**cues.named("cues"), **Table(common, np.empty(0)).named("common")}


def _order_cues(tokens: Tokens, look: Surface) -> Keys:
    """By token: the pairs and triples that end with it, from words down to their shapes."""
    form, before, paired = tokens.form, tokens.before, tokens.with_previous
    coarse, fine = look.coarse, look.by_inflection
    return side_by_side(
        *map(paired, (form, tokens.lemma, coarse, look.by_ending, fine)),
        *(combine(before(first), second) for first, second in _mixed(form, look.ending)),
        *(combine(before(first), second) for first, second in _mixed(form, coarse)),
        *(combine(before(first), second) for first, second in _mixed(fine, coarse)),
        *(combine(before(paired(view)), view) for view in (coarse, look.shape)),
        *(combine(before(before(view)), view) for view in (coarse, fine)),
    )


def _mixed(first: Keys, second: Keys) -> tuple[tuple[Keys, Keys], ...]:
    return (first, second), (second, first)


def _last_words(tokens: Tokens, look: Surface) -> Ints:
    """Of each sentence, before any marks."""
    places = np.maximum.reduceat(tokens.place * look.is_word, tokens.starts)
    last: Ints = tokens.starts + places
    return last


def _ending_cues(tokens: Tokens, look: Surface) -> Keys:
    """By token: it, and the two before it."""
    form, before, paired = tokens.form, tokens.before, tokens.with_previous
    coarse, fine = look.coarse, look.by_inflection
    views = (form, coarse, look.by_ending, fine)
    return side_by_side(
        *views,
        *map(paired, views),
        tokens.lemma,
        look.ending,
        *map(before, (form, fine, before(coarse))),
        combine(before(form), look.shape),
        *(combine(before(first), second) for first, second in _mixed(fine, coarse)),
        combine(before(paired(coarse)), coarse),
        np.log2(np.maximum(tokens.place, SHORT) ** 2).astype(np.uint64),
        *(combine(tokens.is_content.astype(np.uint64), view) for view in (look.shape, look.ending)),
    )


def _loops(tokens: Tokens, look: Surface) -> Floats:
    """By sentence, the log of how many times in a row it says one phrase."""
    index = np.arange(len(tokens.place))
    periods = np.arange(1, LONGEST_LOOP + 1)[:, None]
    same = (tokens.form == tokens.form[index - periods.clip(max=len(index))]) & (
        tokens.place >= periods
    )
    run = index - np.maximum.accumulate(index * ~same, axis=1)
    times = (run // periods).max(axis=0) * look.is_word
    loops: Floats = np.log1p(np.maximum.reduceat(times, tokens.starts))
    return loops
