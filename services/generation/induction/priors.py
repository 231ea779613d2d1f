"""Prior weights on the conditions of a phrase. They multiply the gains from its uses."""

from collections import defaultdict
from collections.abc import Collection, Sequence

import numpy as np

from ..alignment.aligner import Aligner
from ..analysis.facts import Fact
from ..columns.types import name_words
from ..matrices import Floats
from .conditions import Prior

BY_ROW, BY_TIME = 0.7, 0.5
"""For a condition on an uncertain row, and for one on the time. Both fit easily by chance."""
BY_PLACE = 0.6
"""For a condition on the position in the series."""
BY_DEFAULT = 0.6
"""For a category's commonest value, such as "none", which texts seldom put in words."""
BY_END = 0.8
"""For the first or the last value, which a condition on the row usually explains better."""
BY_CHANGE, BY_STEP = 1.3, 0.6
"""For a change since the last statement, and for one between neighbouring rows."""
SPELLED = 0.4
"""For a column that texts spell out, since words mostly say what the numbers do not."""
BESIDE = 1.3
"""For a column whose value stands in the same clause."""
NAMED = 2
"""For a column or a list member that the phrase names."""
LETTERS = 6
"""A word names a column if it shares this many first letters with a word of its name."""


class Priors:
    """Builds the prior of each phrase over the candidate conditions."""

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
            # A condition on this row is preferred to one on any row. Conditions on position are
            # tried only in the final round, after those on the hour.
            if condition.operator == "in" and condition.is_membership and not types[0].attribute:
                weight = 0
            if condition.subject.operator == "position":
                weight *= BY_PLACE if final else 0
            is_spelled = not spelled.isdisjoint(condition.columns) and not condition.is_membership
            if is_spelled:
                weight *= SPELLED
            commonest = [t.known[:1] for t in types if t.kind == "category" and len(t.known) > 2]
            if condition.operator == "==" and (condition.operands[1].value,) in commonest:
                weight *= BY_DEFAULT
            # That a spelled-out column has a value is no part of a word's meaning.
            if is_spelled and "given(" in condition.text:
                weight = 0
            if condition.subject.operator in ("first", "last"):
                weight *= BY_END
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
        self._is_all = np.array([fact.operator == "all" for fact in conditions], dtype=bool)
        self._is_step = np.array([fact.is_step for fact in conditions], dtype=bool)

    def of_slot(self, beside: Collection[str]) -> Prior:
        """The prior for a slot, which may depend on a category or a peak, but not on a
        threshold."""
        weights = self._weights * ~(self._is_cut | self._is_time | self._is_step | self._by_row)
        picking = [n for column in beside for n in self._about[column] if self._picks_row[n]]
        weights[picking] = BESIDE
        return lambda known: weights * ~(self._picks_row & any(f.picks_row for f in known))

    def of(
        self, words: Sequence[str], beside: Collection[str], timely: bool, anchored: bool
    ) -> Prior:
        """The prior for a phrase.

        `words` are its words, if it has nothing else. `beside` are the columns that its clauses
        nearly always spell out. Only a `timely` phrase may be a time. It is `anchored` if another
        value usually shows its row.
        """
        weights = self._weights.copy()
        weights[self._by_row] *= BESIDE if anchored else BY_ROW
        near = [n for column in beside for n in self._about[column] if self._conditions[n].by_row]
        changes = [index for index in near if self._conditions[index].by_discourse]
        weights[near] = BESIDE
        # "Rain all day" is about the whole column, and not about the row that it was aligned to.
        weights[[n for column in beside for n in self._about[column] if self._is_all[n]]] = BESIDE
        weights[changes] *= BY_CHANGE
        weights[self._is_time] = self._weights[self._is_time] if timely else 0
        weights[self._is_step] *= BY_STEP if words else 0
        weights[[index for word in words for index in self._named.get(word[:LETTERS], ())]] *= NAMED

        def prior(known: Sequence[Fact]) -> Floats:
            # Allow one way to pick a row: "highest" and "lowest" together would mean "constant".
            possible = weights * ~(self._picks_row & any(fact.picks_row for fact in known))
            if not words or not known:
                return np.asarray(possible)
            # Further conditions must relate to the known ones. "Rain" correlates with cooler days
            # than "showers" does, but temperature is no part of its meaning.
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
