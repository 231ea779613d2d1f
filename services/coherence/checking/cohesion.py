"""Evidence of topic: what a sentence shares with those before it, after it, and all the rest."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Arrays, Floats, Ints, Orders
from ..folds import Folds
from ..passage import LONGEST, Passage
from ..tables import Table, count_matrix, main_axes, rarity, stacked_rows, vocabulary
from ..terms import unit_rows
from .bisection import bisection
from .copies import MOST_SENTENCES
from .evidence import Source, by_place
from .recurrence import Recurrence, learn_recurrence, recurrence
from .surface import roots_of

REACH = 12
"""Sentences on each side that a sentence is compared with."""
SPACES = {"segments": 5, "texts": LONGEST}
"""Latent semantic spaces, by how many sentences in a row have related words."""
DIMENSIONS = 64
WORDS = 20_000

_OFFSETS = np.r_[-REACH:0, 1 : REACH + 1]
_SIDES = np.array(
    [
        (_OFFSETS * side > 0) * weights
        for weights in (abs(_OFFSETS) == 1, 1 / abs(_OFFSETS), 1.0)
        for side in (-1, 1)
    ]
)
"""Weights by offset, before and after in turn: the neighbour, the near ones, and all in reach."""


class Cohesion(Source):
    @classmethod
    def learn(cls, folds: Folds, seed: int) -> list[Arrays]:
        stems = [passage.tokens.stem for passage in folds.passages]
        recurring = learn_recurrence(folds, rarity(stems))
        longest = min(np.quantile([len(p) for p in folds.passages], 0.9), MOST_SENTENCES)
        learned = []
        for used, table in zip(folds.held_in(), recurring, strict=True):
            own = {
                **rarity([stems[at] for at in used]).named("rarity"),
                **table.named("recurrence"),
            }
            for name, segment in SPACES.items():
                own |= _space([folds.passages[at] for at in used], segment, seed).named(name)
            learned.append(own | {"longest": np.array([longest], np.float64)})
        return [*learned]

    def read(self, passage: Passage) -> Ties:
        tokens, rare = passage.tokens, self.tables["rarity"]
        idf, highest = rare.lookup(tokens.stem).astype(np.float64), float(rare.values[-1])
        [words] = tokens.bags(tokens.stem, idf)
        [roots] = tokens.bags(roots_of(tokens), idf**1.5 * tokens.is_content)
        [manner] = tokens.bags(tokens.lemma, np.sqrt(idf) * ~tokens.is_content)
        meanings = (
            unit_rows(tokens.by_sentence(space.lookup(tokens.stem) * tokens.is_content[:, None]))
            for space in (self.tables[name] for name in SPACES)
        )
        likeness = np.dstack([view @ view.T for view in (words, roots, manner, *meanings)])
        likeness[..., :2] = np.sqrt(likeness[..., :2])
        likeness[np.diag_indices(len(passage))] = 0
        recurring = recurrence(tokens, self.tables["recurrence"], idf, highest)
        rest = likeness.sum(axis=1) / max(len(passage) - 1, 1)
        own = np.column_stack(
            [rest, likeness.max(axis=1), recurring.elsewhere(), np.log(tokens.lengths)]
        )
        return Ties(likeness, own, recurring, float(self.learned["longest"][0]))


@dataclass(frozen=True, eq=False)
class Ties:
    likeness: Floats
    """By sentence, sentence and view."""
    own: Floats
    """By sentence, the measures that no order changes."""
    recurrence: Recurrence
    longest: float
    """Sentences. The detectors know no longer texts, so lengths and distances stop here."""

    def __call__(self, orders: Orders) -> Floats:
        count, own = orders.shape[1], self.own
        place, mean = np.arange(count), own.mean(axis=0)
        sides, bridge, cuts = self._around(orders, mean[: self.likeness.shape[2]])
        directed, crossing = self.recurrence.directed(orders)
        gaps = np.dstack([cuts, crossing])
        padded = np.concatenate([0 * directed[:, :1], directed, 0 * directed[:, :1]], axis=1)
        padded[:, [0, -1]] = directed.mean(axis=1, keepdims=True)
        where = (place == 0, place == count - 1, self._log(place + 1), self._log(count - place))
        return np.dstack(
            [
                sides,
                bridge,
                self.anywhere(orders),
                directed,
                padded[:, :-2],
                padded[:, 2:],
                gaps[:, :-1],
                gaps[:, 1:],
                gaps[:, np.maximum(place - 1, 0)],
                np.broadcast_to(gaps.min(axis=1, keepdims=True), gaps[:, 1:].shape),
                by_place(orders, *where),
            ]
        )

    def anywhere(self, orders: Orders) -> Floats:
        """What no order changes: a sentence's own measures, and those against the text's."""
        own, mean = self.own, self.own.mean(axis=0)
        standard = (own - mean) / np.sqrt(own.var(axis=0) + (0.1 * mean) ** 2 + 1e-4)
        rows: Floats = np.column_stack([own, standard, np.full(len(own), self._log(len(own)))])
        return rows[orders]

    def unity(self, orders: Orders) -> Floats:
        """Of the whole text, and so the same at every place."""
        count = orders.shape[1]
        # A word that is only handed on to a neighbour ties a sentence to no more than two others.
        beyond = np.sort(self.likeness, axis=1)[:, : max(count - 2, 2)].mean(axis=(0, 1))
        measures = np.append(self.own.mean(axis=0), beyond)
        measures = np.concatenate([measures, measures * self._log(count), [self._log(count)]])
        return np.broadcast_to(measures, (*orders.shape, len(measures)))

    def division(self, orders: Orders) -> Floats:
        """Like `unity`, of the best way to cut the sentences in two."""
        cut, length = bisection(self.likeness, self.recurrence), self._log(orders.shape[1])
        measures = np.hstack([cut, cut[:2] * length, length, self.own.mean(axis=0)])
        return np.broadcast_to(measures, (*orders.shape, len(measures)))

    def _log(self, sentences: Ints | int) -> Floats:
        known: Floats = np.minimum(sentences, self.longest)
        logs: Floats = np.log(known)
        return logs

    def _around(self, orders: Orders, usual: Floats) -> tuple[Floats, Floats, Floats]:
        """By order and place: likeness to each side, and of the two neighbours to each other. By
        order and gap: the log of the mean likeness of the pairs that span it."""
        count = orders.shape[1]
        others = np.arange(count)[:, None] + _OFFSETS
        inside = (others >= 0) & (others < count)
        weights = _SIDES * inside[:, None]
        pairs = self.likeness[orders[..., None], orders[:, others % count]]
        sums, totals = weights @ pairs, weights.sum(axis=2, keepdims=True)
        sides = (sums + 0.1 * usual) / (totals + 0.1)
        bridge = np.tile(usual, (*orders.shape, 1))
        bridge[:, 1:-1] = self.likeness[orders[:, :-2], orders[:, 2:]]
        # A pair spans each gap from its first sentence on, and none from its second on.
        spanning, spans = (
            np.cumsum(x[..., 3::2, :] - x[..., 2::2, :], axis=-3) for x in (sums, totals)
        )
        means = (spanning + 0.5 * usual) / (spans + 0.5)
        cuts = np.log(np.maximum(np.concatenate([means[:, -1:], means], axis=1), 0) + 0.01)
        return sides.reshape(*orders.shape, -1), bridge, cuts.reshape(len(orders), count + 1, -1)


def _space(passages: Sequence[Passage], segment: int, seed: int) -> Table:
    keys = np.concatenate([p.tokens.stem[p.tokens.is_content] for p in passages])
    places = (p.places[p.tokens.sentence[p.tokens.is_content]] for p in passages)
    rows = stacked_rows([place // segment for place in places])
    known = vocabulary(keys, WORDS)
    if not len(known):
        return Table(known, np.zeros((1, 1)))
    return Table(known, main_axes(count_matrix(known, keys, rows), DIMENSIONS, seed))
