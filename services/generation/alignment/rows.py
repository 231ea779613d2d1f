"""A hidden Markov model that gives each clause of a text the row that it is about."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from math import exp, log, sumprod
from operator import mul

import numpy as np

from ..analysis.tables import FactTable
from ..columns.base import FAR
from ..columns.quantities import Quantity
from ..matrices import Floats
from .aligner import Aligner
from .clauses import Clause, Segment
from .numbers import NOISE

ONSET = 4
"""How much likelier a clause is to be about a row at which its columns change."""
SAME_ROW, BACKWARDS = 0.3, 0.03
"""The transition weights of staying at the last clause's row, and of going back."""

EmissionKey = tuple[object, ...]
"""What decides a segment's emission: its type, and what it states in figures or in words."""


class RowModel:
    """The model for one series. It caches emissions, since training aligns a text many times."""

    def __init__(self, aligner: Aligner, table: FactTable) -> None:
        self._aligner, self._table, self._rows = aligner, table, len(table)
        self._of_values: dict[EmissionKey, list[float]] = {}
        self._of_clauses: dict[tuple[EmissionKey, ...], Floats] = {}

    def assign(self, clauses: Sequence[Clause]) -> None:
        """Sets each clause's `weights` by forward-backward, and then its `row` and `said`.

        The row is the likeliest one that follows the row before it and suits the clause's words.
        """
        said: dict[str, int] = {}
        if self._rows > 1 and clauses:
            emissions = [self._clause_emission(clause.values) for clause in clauses]
            moves = [self._transitions(*pair) for pair in pairwise(clauses)]
            # The backward messages, each times its clause's emission.
            backward = [emissions[-1]]
            for emission, move in zip(emissions[-2::-1], moves[::-1], strict=True):
                backward.insert(0, emission * _normalised(move @ backward[0]))
            forward: Floats | float = 1.0
        for index, clause in enumerate(clauses):
            clause.said = dict(said)
            if self._rows > 1:
                clause.weights = _normalised(forward * backward[index])
                scores = backward[index]
                if index:
                    scores = scores * moves[index - 1][clauses[index - 1].row]
                clause.row = self._best_row(clause, scores.tolist())
                if index < len(moves):
                    forward = _normalised((forward * emissions[index]) @ moves[index])
            said |= dict.fromkeys(self._aligner.columns(clause), clause.row)

    def association(self, first: Segment, second: Segment) -> float:
        """The log of how much likelier than by chance two values are about the same row."""
        left, right = self._emission(first), self._emission(second)
        return log(sumprod(left, right) / (sum(left) * sum(right)) * self._rows)

    def weights_without(self, term: Segment, clause: Clause) -> Floats:
        """The probability of each row for a clause, if it lacked one of its terms."""
        others = [segment for segment in clause.values if segment.entry is not term.entry]
        ratio = clause.weights / self._clause_emission(clause.values)
        return _normalised(ratio * self._clause_emission(others))

    def _best_row(self, clause: Clause, scores: list[float]) -> int:
        for match in self._aligner.lexicon.conditions(clause.symbols):
            for fact in match.entry.when:
                if fact.by_row:
                    pairs = zip(scores, self._table.values(fact, clause.said), strict=True)
                    scores = [score if holds else score * NOISE for score, holds in pairs]
        return scores.index(max(scores))

    def _emission(self, segment: Segment) -> list[float]:
        """How well each row supports one value."""
        if (found := self._of_values.get(key := _emission_key(segment))) is None:
            found = self._of_values[key] = self._new_emission(segment)
        return found

    def _new_emission(self, segment: Segment) -> list[float]:
        if segment.entry:
            holds = map(all, zip(*map(self._table.values, segment.entry.states), strict=True))
            return [1.0 if true else NOISE for true in holds]
        assert segment.type is not None and segment.stated is not None
        type_, stated = self._aligner.types[segment.type], segment.stated
        if isinstance(type_, Quantity) and type_.scatter > type_.unit / 2:
            # Imprecise writers centre a range on the value. That does not apply to a bound.
            centre, is_bound = type_.centre(stated), FAR in map(abs, map(float, stated))
            stated = stated if is_bound else (centre, centre)
        scale, values = max(type_.reach / 3, 1e-9), self._table.values(type_.fact)
        return [exp(-type_.miss(stated, value) / scale) + NOISE / 10 for value in values]

    def _clause_emission(self, values: Sequence[Segment]) -> Floats:
        """How well each row supports all of a clause's values."""
        segments = list(filter(self._aligner.by_row, values))
        if (found := self._of_clauses.get(key := tuple(map(_emission_key, segments)))) is None:
            product, onsets = [1.0] * self._rows, set()
            for segment in segments:
                emission = self._emission(segment)
                product = list(map(mul, product, emission, strict=True))
                if self._table.is_ordered and not self._is_clock(segment):
                    onsets.add(0)
                    onsets.update(n for n in range(1, self._rows) if emission[n] > emission[n - 1])
            for row in onsets:
                product[row] *= ONSET
            found = self._of_clauses[key] = np.array(product)
        return found

    def _transitions(self, before: Clause, after: Clause) -> Floats:
        types = {segment.type for segment in before.values}
        shares_type = any(
            segment.type in types and self._aligner.by_row(segment) and not self._is_clock(segment)
            for segment in after.values
        )
        if after.opens and not shares_type:
            return _moves(self._rows, 1, 1)
        back = BACKWARDS if self._table.is_ordered else 1
        return _moves(self._rows, BACKWARDS if shares_type else SAME_ROW, back)

    def _is_clock(self, segment: Segment) -> bool:
        return segment.type is not None and self._aligner.types[segment.type].kind == "clock"


def _emission_key(segment: Segment) -> EmissionKey:
    return segment.type, segment.entry.states if segment.entry else segment.stated


def _normalised(weights: Floats) -> Floats:
    normalised: Floats = weights / np.add.reduce(weights)
    return normalised


@lru_cache(maxsize=256)
def _moves(rows: int, same: float, back: float) -> Floats:
    """Transition weights: 1 to any later row, and the given ones to the same or an earlier row."""
    return np.triu(np.ones((rows, rows)), 1) + same * np.eye(rows) + back * np.tri(rows, k=-1)
