"""Learns the obligations: the facts that writers nearly always state, and where they do."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence
from math import log
from typing import Any

import numpy as np

from ..alignment.aligner import Aligner
from ..alignment.clauses import Alignment, Clause
from ..analysis.facts import Fact, constant, parse
from ..association import log_likelihood_ratio
from ..columns.base import FAR
from ..columns.categories import Category
from ..columns.quantities import Number
from ..columns.types import AnyType, name_words
from ..matrices import Flags
from ..rulebook import Obligation
from ..settings import Thresholds
from ..statements import Statement, requirements, statements_of, unmet_requirements
from .predicates import Predicates

MAX_DEPTH = 3
"""The most conditions that an obligation has."""
SLACK_FACTOR = 1.5
"""A draft may be this many times further from a row's value than most writers' texts are."""
MIN_TEXTS = 3
"""The fewest texts from which an obligation is learned."""


class ObligationLearner:
    """Proposes obligations for each fact, and keeps those that the writers' texts meet."""

    def __init__(
        self,
        alignments: Sequence[Alignment],
        used: Container[Clause],
        aligner: Aligner,
        predicates: Predicates,
        thresholds: Thresholds,
    ) -> None:
        """The `used` clauses gave templates. `predicates` are at each row of the tables."""
        self._tables = [alignment.table for alignment in alignments]
        self._statements = [list(_statements(alignment, used, aligner)) for alignment in alignments]
        self._aligner, self._thresholds = aligner, thresholds
        distinct = list(dict.fromkeys(self._tables))
        self._records = all(len(table) == 1 for table in distinct)
        attributes = {
            type_.key
            for type_ in aligner.types[: len(distinct[0].series.columns)]
            if type_.attribute
        }
        kept = [
            index
            for index, fact in enumerate(predicates.conditions)
            if self._records
            or not fact.by_row
            or (fact.columns and attributes.issuperset(fact.columns))
        ]
        firsts = dict(zip(distinct, np.cumsum([0, *map(len, distinct)]), strict=False))
        self._truth = predicates.truth[[firsts[table] for table in self._tables]][:, kept]
        self._conditions = [predicates.conditions[index] for index in kept]
        self._costs = predicates.costs[kept]

    def learn(self) -> Iterator[Obligation]:
        """The obligations, each with the share of the texts that meet it."""
        for obligation in dict.fromkeys(self._found()):
            yield obligation._replace(share=round(_share(self._met(obligation)[1]), 2))

    def _found(self) -> Iterator[Obligation]:
        stated = {statement.key for statements in self._statements for statement in statements}
        columns = len(self._tables[0].series.columns)
        for index, type_ in enumerate(self._aligner.types):
            is_clock = type_.kind == "clock" and not (type_.attribute and type_.literal)
            if type_.key not in stated or is_clock or not self._aligner.keys([type_.key]):
                continue
            if type_.kind == "date" and self._aligner.type_of_key(type_.key).kind != "clock":
                continue
            listed = isinstance(type_, Category) and type_.listed
            is_cell = index < columns or type_.kind == "date"
            least = self._thresholds.usual if self._records and is_cell else self._thresholds.owed
            by_value = (
                list(self._of_values(type_, least))
                if isinstance(type_, Category) and not listed
                else []
            )
            yield from by_value
            for found in (
                ()
                if by_value
                else self._where(Obligation(type_.expression, twin=self._twin(type_)), least)
            ):
                yield found._replace(slack=0) if listed else found
            if not self._records and not type_.attribute:
                yield from self._of_rows(type_)
            if type_.literal:
                yield from self._in_words(type_)

    def _twin(self, type_: AnyType) -> str:
        """For a record, the column at the other end of a range, if one number may stand for
        both."""
        types = self._aligner.types
        for first, other in ((types[a], types[b]) for a, b in self._aligner.finder.rivals):
            differences = (
                table.values(parse(f"{first.fact} - {other.fact}"))[0] for table in self._tables
            )
            signs = {difference > 0 for difference in differences if difference}
            given = [
                len({s.key for s in statements} & {first.key, other.key})
                for statements in self._statements
            ]
            is_range = given.count(1) >= self._thresholds.noise * len(given)
            if self._records and type_ in (first, other) and len(signs) == 1 and is_range:
                return other.key if type_ is first else first.key
        return ""

    def _of_rows(self, type_: AnyType) -> Iterator[Obligation]:
        """The obligations on a varying column: its extremes, top ranks, changes and spells."""
        cell, owed = type_.expression, self._thresholds.owed
        slack = type_.tolerance if type_.literal else type_.standard_unit
        if isinstance(type_, Number) and type_.literal:
            # Understating a peak fails to warn, so the peak is owed to the tighter tolerance.
            peak, trough = (
                Obligation(cell, (f"{cell} == {end}({cell})",), type_.reach)
                for end in ("max", "min")
            )
            yield from (found._replace(slack=slack) for found in self._where(peak, owed, type_))
            yield from self._where(trough, owed, type_)
        if not self._tables[0].is_ordered:
            numbers = [
                t.expression for t in self._aligner.types if isinstance(t, Number) and t.literal
            ]
            for rank in (f"rank({number}) == {n}" for number in numbers for n in (1, 2, 3)):
                if _share(self._met(Obligation(cell, (rank,), slack))[1]) >= owed:
                    yield Obligation(cell, (rank,), slack)
        if self._tables[0].is_ordered and self._is_followed(type_):
            yield from self._tracking(type_, slack)
        elif isinstance(type_, Number) and not type_.literal:
            # Each spell needs its own time: "rain at dawn" does not cover rain at noon.
            spells = Obligation(cell, (f"{cell} > {constant(type_.cuts[0])}",), is_timely=True)
            timed = sum(
                any(s.key == type_.key and s.during for s in statements)
                for statements in self._statements
            )
            if timed >= MIN_TEXTS and _share(self._met(spells)[1]) >= owed:
                yield spells

    def _is_followed(self, type_: AnyType) -> bool:
        """Whether writers follow a column through time.

        They do if they often give a second value, say when or how it changes, and choose the rows
        by the data.
        """
        timed, rows = [], []
        for statements in self._statements:
            on_column = [s for s in statements if s.key == type_.key]
            if values := {
                s.row for s in on_column if s.fact.by_row and s.in_words != type_.literal
            }:
                rows.append(frozenset(values))
            if len({s.row for s in on_column}) > 1:
                last = (s for s in statements if s.row == max(s.row for s in on_column))
                timed.append(
                    any(s.fact.by_discourse or self._aligner.is_clock(s.key) for s in last)
                )
        several = [len(stated_rows) > 1 for stated_rows in rows]
        is_fixed = max(Counter(rows).values(), default=0) >= self._thresholds.owed * len(rows)
        return not is_fixed and min(_share(several), _share(timed)) >= self._thresholds.recall

    def _of_values(self, type_: Category, least: float) -> Iterator[Obligation]:
        """The obligation to state each value of a category, except those that writers pass over."""
        met, slack = defaultdict(list), FAR if type_.attribute else 0
        for table, statements in zip(self._tables, self._statements, strict=True):
            for requirement in requirements(
                [Obligation(type_.expression, slack=slack)], self._aligner, table
            ):
                met[requirement.value].append(
                    not unmet_requirements([requirement], statements, table)
                )
        # The commonest value may mean "none". Any other is exempt only if it is hardly ever stated.
        commonest = max(met, key=lambda value: len(met[value]), default=None)
        rates = {commonest: self._thresholds.recall}
        passed = sorted(
            value
            for value, flags in met.items()
            if len(flags) >= MIN_TEXTS and np.mean(flags) < rates.get(value, self._thresholds.noise)
        )
        rest = [flag for value, flags in met.items() if value not in passed for flag in flags]
        if len(rest) >= MIN_TEXTS and np.mean(rest) >= (least if passed else self._thresholds.owed):
            tests = (f"{type_.expression} != {constant(value)}" for value in passed)
            yield Obligation(type_.expression, tuple(tests), slack)

    def _tracking(self, type_: AnyType, least: float) -> Iterator[Obligation]:
        """The obligation that no row's value is far from what the text says just before and after
        it."""
        obligation = Obligation(type_.expression, slack=0, if_stated=True, in_order=True)
        distances = []
        for table, statements in zip(self._tables, self._statements, strict=True):
            found = requirements([obligation], self._aligner, table)
            measured = (d for d in found if isinstance(d.value, float) or not type_.graded)
            distances.append(
                min(max((d.distance(statements, table) for d in measured), default=0), FAR)
            )
        slack = SLACK_FACTOR * float(np.quantile(distances, self._thresholds.owed, method="lower"))
        if slack < FAR:
            settled = (f"point({type_.expression}) != 'VRB'",) if type_.kind == "direction" else ()
            yield obligation._replace(slack=max(slack, least) if type_.graded else 0, when=settled)

    def _in_words(self, type_: AnyType) -> Iterator[Obligation]:
        """The obligations to add a word to a number, as "frost" is added to a low of -3."""
        entries = self._aligner.lexicon.entries.values()
        meanings = {
            e.states: None for e in entries if e.states and e.subject.columns == (type_.key,)
        }
        for states in meanings if isinstance(type_, Number) else ():
            if states[0].by_discourse or states[0].subject.operator in ("step", "next"):
                continue
            when = [fact.text for fact in states]
            if states[0].by_row and not self._records:
                when.append(f"{type_.expression} == max({type_.expression})")
            obligation = Obligation(type_.expression, tuple(when), in_words=True)
            if (
                len(met := self._met(obligation)[1]) >= MIN_TEXTS
                and np.mean(met) >= self._thresholds.owed
            ):
                yield obligation

    def _met(self, obligation: Obligation) -> tuple[list[int], list[bool]]:
        """The texts that the obligation would bind, and whether each meets it."""
        bound, met = [], []
        picks = [f for f in map(parse, obligation.when) if f.picks_row and obligation.slack < FAR]
        for index, (table, statements) in enumerate(
            zip(self._tables, self._statements, strict=True)
        ):
            if found := requirements([obligation], self._aligner, table):
                bound.append(index)
                # A term counts only at the row that the obligation picks, even if its band is
                # wider.
                statements = [
                    s
                    for s in statements
                    if not (s.in_words and s.fact.by_row) or table.holds(picks, s.row)
                ]
                met.append(not unmet_requirements(found, statements, table))
        return bound, met

    def _where(
        self, obligation: Obligation, least: float, extreme: Number | None = None
    ) -> Iterator[Obligation]:
        """The obligation, for each kind of series in which writers meet it often enough."""
        bound, met = self._met(obligation)
        if extreme:
            # Ignore the series in which the column is nearly constant, since any number gives its
            # extremes, and the texts that do not state the column at all.
            spread = parse(f"spread({extreme.expression})")
            indicative = [
                n
                for n, index in enumerate(bound)
                if self._tables[index].values(spread)[0] > obligation.slack
                and any(s.key == extreme.key for s in self._statements[index])
            ]
            bound, met = [bound[n] for n in indicative], [met[n] for n in indicative]
            obligation = obligation._replace(if_stated=True)
        if len(bound) >= MIN_TEXTS:
            # If it is owed overall, exempt only the cases in which it is not even usual.
            least = self._thresholds.usual if np.mean(met) >= least else least
            truth = self._truth[bound]
            # Do not split on a category's own value: the words for a value may just be unlearned.
            if (
                _share(met) >= self._thresholds.usual
                and not (type_ := self._aligner.type_of(obligation.fact)).graded
            ):
                truth = truth & [type_.key not in fact.columns for fact in self._conditions]
            for path in self._leaves(truth, np.array(met), least, MAX_DEPTH):
                yield obligation._replace(when=(*obligation.when, *(fact.text for fact in path)))

    def _leaves(self, truth: Flags, met: Flags, least: float, depth: int) -> list[tuple[Fact, ...]]:
        """The conditions of those leaves of a decision tree in which the share met is enough."""
        sizes, hits = truth.sum(axis=0), truth[met].sum(axis=0)
        sides = (hits, sizes), (met.sum() - hits, len(met) - sizes)
        gains: Any = (
            sum(
                log_likelihood_ratio(count, size, met.mean())
                + log_likelihood_ratio(size - count, size, 1 - met.mean())
                for count, size in sides
            )
            - self._costs
        )
        gains = np.where(np.minimum(sizes, len(met) - sizes) >= MIN_TEXTS, gains, 0)
        if (
            not depth
            or not len(gains)
            or gains.max() < self._thresholds.evidence + log(len(gains)) / 2
        ):
            return [()] if met.mean() >= least else []
        best = int(gains.round(6).argmax())
        condition, holds = self._conditions[best], truth[:, best]
        inside, outside = (
            self._leaves(truth[side], met[side], least, depth - 1) for side in (holds, ~holds)
        )
        if inside == outside:
            return inside
        opposite = (
            condition.operands[0] if condition.operator == "not" else parse(f"not ({condition})")
        )
        return [(condition, *path) for path in inside] + [(opposite, *path) for path in outside]


def _share(flags: Sequence[bool]) -> float:
    return sum(flags) / max(len(flags), 1)


def _statements(
    alignment: Alignment, used: Container[Clause], aligner: Aligner
) -> Iterator[Statement]:
    """The statements that count towards obligations.

    An unused sentence that has only words for a spelled-out number does not count as stating it.
    """
    for clause in alignment.clauses:
        # A word that names a column and depends on its values counts as stating it.
        for entry in filter(None, (aligner.lexicon.entries.get((w,)) for w in clause.symbols)):
            for fact in (fact for fact in entry.when if len(fact.columns) == 1):
                type_ = aligner.type_of_key(fact.columns[0])
                if not type_.literal and name_words(type_.key) == {*entry.phrase}:
                    yield Statement(type_.key, clause.row, None, type_.fact, in_words=True)
        for statement in statements_of(clause, aligner, alignment.table):
            type_ = aligner.type_of_key(statement.key)
            if clause in used or clause.values or not (type_.literal and type_.kind == "number"):
                yield statement
