"""Which conditions a phrase is likely to have, before its uses are looked at."""

from collections import defaultdict
from collections.abc import Collection, Sequence

import numpy as np

from ..alignment.aligner import Aligner
from ..analysis.facts import Fact
from ..columns.types import name_words
from ..matrices import Floats
from .conditions import Prior

BY_ROW, BY_TIME = 0.7, 0.5
"""A row that may be any row fits too easily, and whatever follows the sun goes with the hour."""
BY_PLACE = 0.6
"""For a place in the series."""
BY_DEFAULT = 0.6
"""For a category's commonest value, such as "none", which texts seldom put in words."""
BY_END = 0.8
"""For the first or the last value, which is better said of a row."""
BY_CHANGE, BY_STEP = 1.3, 0.6
"""A text tells a change from what it last said, more often than a rank or a step."""
SPELLED = 0.4
"""For a column that texts spell out. Words are there to say what figures do not."""
BESIDE = 1.3
"""A word beside a figure is likeliest to be about that figure."""
NAMED = 2
"""For a column that the phrase names, or a member."""
LETTERS = 6
"""A word names a column if it shares so many first letters with a word of the column's name."""


class Priors:
    def __init__(self, conditions: Sequence[Fact], aligner: Aligner, final: bool) -> None:
        self._conditions = conditions
        spelled = {type_.key for type_ in aligner.types if type_.literal}
        worded = {
            c for e in aligner.lexicon.entries.values() if e.states for c in e.subject.columns
        }
        self._named: dict[str, list[int]] = defaultdict(list)
        self._about: dict[str, list[int]] = defaultdict(list)
        weights, is_class, is_unanchored = [], [], []
        for index, condition in enumerate(conditions):
            names = [condition.operands[0].value] if condition.is_membership else condition.columns
            for word in name_words(names[0]) if len(names) == 1 else ():
                self._named[word[:LETTERS]].append(index)
            for column in condition.columns:
                self._about[column].append(index)
            types = list(map(aligner.type_of_key, condition.columns))
            varies = condition.by_row and not (types and all(type_.attribute for type_ in types))
            weight = BY_TIME if condition.is_about_time else 1.0
            is_unanchored.append(
                varies
                and not condition.is_about_time
                and all(t.graded for t in types)
                and not condition.by_discourse
            )
            # That some row has a value is better said of that row. A place in the series is tried
            # last, where no hour would do.
            weight *= not (
                condition.operator == "in" and condition.is_membership and not types[0].attribute
            )
            weight *= BY_PLACE * final if condition.subject.operator == "position" else 1
            is_spelled = not spelled.isdisjoint(condition.columns) and not condition.is_membership
            weight *= SPELLED if is_spelled else 1
            commonest = [t.known[:1] for t in types if t.kind == "category" and len(t.known) > 2]
            weight *= (
                BY_DEFAULT
                if condition.operator == "==" and (condition.operands[1].value,) in commonest
                else 1
            )
            # That a figure exists is no part of a word's meaning.
            weight *= not (is_spelled and "given(" in condition.text)
            weight *= BY_END if condition.subject.operator in ("first", "last") else 1
            weights.append(1 if condition.by_discourse else weight)
            is_class.append(
                bool(types)
                and all(
                    t.kind == "category" and t.attribute and t.key not in spelled | worded
                    for t in types
                )
            )
        self._weights, self.classes = np.array(weights), np.array(is_class, dtype=bool)
        self._by_row = np.array(is_unanchored, dtype=bool)
        self._is_time = np.array([fact.is_about_time for fact in conditions], dtype=bool)
        self._spelled = spelled
        self._is_unspelled = np.array(
            [bool(f.columns) and spelled.isdisjoint(f.columns) for f in conditions], dtype=bool
        )
        categories = (t for t in aligner.types if t.kind == "category" and t.attribute)
        self._labels = {type_.key for type_ in categories} - spelled
        self._is_label = np.array(
            [not self._labels.isdisjoint(f.columns) for f in conditions], dtype=bool
        )
        self._is_cut = np.array([f.operator in (">=", "<=") for f in conditions], dtype=bool)
        self._picks_row = np.array([fact.picks_row for fact in conditions], dtype=bool)
        self.hours = self._is_time & [fact.subject.operator == "hour" for fact in conditions]
        self._is_step = np.array([fact.is_step for fact in conditions], dtype=bool)

    def of_slot(self, beside: Collection[str]) -> Prior:
        """A slot may be for the night or for a peak. That writers skip small values is no rule."""
        weights = self._weights * ~(self._is_cut | self._is_time | self._is_step | self._by_row)
        picking = [n for column in beside for n in self._about[column] if self._picks_row[n]]
        weights[picking] = BESIDE
        return lambda known: weights * ~(self._picks_row & any(f.picks_row for f in known))

    def of(
        self, words: Sequence[str], beside: Collection[str], timely: bool, anchored: bool
    ) -> Prior:
        """`words` are the phrase's, if it has nothing else. `beside` are the columns that its
        clauses nearly always spell out. Only a phrase that is `timely` may be a time."""
        weights = self._weights.copy()
        weights[self._by_row] *= BESIDE if anchored else BY_ROW
        near = [n for column in beside for n in self._about[column] if self._conditions[n].by_row]
        changes = [index for index in near if self._conditions[index].by_discourse]
        weights[near] = BESIDE
        weights[changes] *= BY_CHANGE
        weights[self._is_time] = self._weights[self._is_time] * timely
        weights[self._is_step] *= BY_STEP * bool(words)
        weights[[index for word in words for index in self._named.get(word[:LETTERS], ())]] *= NAMED

        def prior(known: Sequence[Fact]) -> Floats:
            # A row is picked in one way, or "the highest and the lowest" would mean "constant".
            possible = weights * ~(self._picks_row & any(fact.picks_row for fact in known))
            if not words or not known:
                return np.asarray(possible)
            # "Rain" is for cooler days than "showers" is, but that is no part of its meaning.
            related = self.classes | self._is_time
            if all(self._spelled.issuperset(fact.columns) for fact in known):
                related |= self._is_unspelled
            if any(self._labels.intersection(fact.columns) for fact in known):
                related |= self._is_label
            related[changes] = True
            for column in (column for fact in known for column in fact.columns):
                related[self._about[column]] = True
            return np.asarray(possible * related)

        return prior
