"""Rule induction: finds the conditions under which writers use a phrase.

The model is that a phrase is used only where its conditions hold, apart from some noise. The
condition with the greatest likelihood ratio is added greedily while the evidence lasts. Where the
row of a use is uncertain, each row counts by its probability.

A site is a position in a text where a phrase could stand. Each use is compared with the other sites
of its stratum, whose clauses have the same slots. Otherwise "gusts" would come to mean a strong
wind, and "high" the afternoon.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np

from ..alignment.clauses import Clause
from ..analysis.facts import Fact, constant, parse
from ..analysis.functions import round_off
from ..analysis.tables import FactTable
from ..matrices import Flags, Floats
from ..sampling import sampled
from ..settings import Thresholds
from .predicates import Builder, Predicates
from .sites import ANY, Floats32, Indices, SiteSample, Stratum

Prior = Callable[[Sequence[Fact]], Floats]
"""Gives the weight of each condition's gain, from a phrase's conditions so far. Zero excludes
it."""

MAX_CONDITIONS = 3
"""The most conditions that a phrase gets, beyond those of the phrases in it."""
MAX_USES = 250
"""The most uses of a phrase that are sampled to decide its conditions."""
MAX_PEERS = 150
"""The most sites of a stratum that are sampled to estimate how often a condition holds there."""
MIN_EFFECT = 0.12
"""The least gain per use. With very many uses, even a trivial effect would be significant."""
HIGH_NOISE = 0.25
"""A second noise rate, tried beside the usual one, for writers who depart from their data."""
HIGH_NOISE_WEIGHT = 0.75
"""The weight of a gain at that rate, so that a wider condition that nearly always holds wins."""
SHORTLIST = 3
"""How many facts have their best condition refined before one is chosen."""
OTHER_END = 1.5
"""The least gain for which a band gets its second end."""
TIE = 1.0
"""Gains that differ by less than this count as equal."""
SHRINKAGE = 2
"""The pseudo-count with which a stratum's rate is smoothed towards the overall rate."""
MIN_ROW_PROBABILITY = 0.02
"""A row that is less probable than this is left out."""

_TESTS = {">=": np.greater_equal, "<=": np.less_equal}


class ScoredCondition(NamedTuple):
    """A condition with its evidence."""

    condition: Fact
    gain: float
    """The log-likelihood ratio."""


class ConditionMiner:
    """Scores candidate conditions on sites.

    An observation is one row of a clause's table, together with what the text said before the
    clause.
    """

    def __init__(
        self,
        clauses: Sequence[tuple[Clause, FactTable]],
        static: Predicates,
        tables: Sequence[FactTable],
        by_discourse: Sequence[tuple[Fact, Builder]],
        thresholds: Thresholds,
    ) -> None:
        """`static` are the predicates that do not depend on the text, at every row of the
        `tables`."""
        self._thresholds = thresholds
        self._contexts = [(table, clause.said) for clause, table in clauses]
        self._static, self._discourse = static, Predicates(by_discourse, self._contexts)
        firsts = dict(zip(tables, np.cumsum([0, *map(len, tables)]), strict=False))
        self._rows = np.concatenate([firsts[table] + np.arange(len(table)) for _, table in clauses])
        self._firsts = np.cumsum([0, *(len(table) for _, table in clauses)])
        self._costs = np.concatenate([static.costs, self._discourse.costs])
        self.conditions = static.conditions + self._discourse.conditions
        self._indices = {condition: index for index, condition in enumerate(self.conditions)}
        self._subjects = np.array([id(condition.subject) for condition in self.conditions])
        by_row = [fact.by_row and len(self._rows) > len(clauses) for fact in self.conditions]
        self._by_row = np.array(by_row, dtype=bool)
        ends = (f.subject.operator == "position" and f.operator == "==" for f in self.conditions)
        self._is_end = np.fromiter(ends, dtype=bool)
        self._is_time = np.array([fact.is_about_time for fact in self.conditions], dtype=bool)
        self._holds: dict[Fact, Flags] = {}
        self._sites: list[tuple[int, Floats, int]] = []
        self._strata: dict[Stratum, int] = {}
        self._members: list[list[int]] = []
        self._population = cache(self._population_of)
        self._chance = cache(self._chance_of)

    def site(self, clause: int, weights: Floats, stratum: Stratum, is_peer: bool) -> int:
        """Register a site with the probability of each row, and return its index.

        Only peers count towards their stratum's rates.
        """
        number = self._strata.setdefault(stratum, len(self._strata))
        if number == len(self._members):
            self._members.append([])
        if is_peer:
            self._members[number].append(len(self._sites))
        self._sites.append((clause, weights, number))
        return len(self._sites) - 1

    def sample(self, sites: Sequence[int]) -> SiteSample:
        """Some sites with their likely rows. No site may be registered after the first call."""
        (every, starts), at = self._every_site, np.array(sites)
        counts = starts[at + 1] - starts[at]
        owners = np.arange(len(at)).repeat(counts)
        taken = np.arange(len(owners)) + (starts[at + 1] - counts.cumsum())[owners]
        return SiteSample(every.observations[taken], every.weights[taken], owners, every.strata[at])

    @cached_property
    def _every_site(self) -> tuple[SiteSample, Indices]:
        """The sample of all sites, and where each one's observations start in it."""
        clauses, by_site, strata = zip(*self._sites, strict=True)
        weights, counts = np.concatenate(by_site), np.array(list(map(len, by_site)))
        starts, owners = counts.cumsum() - counts, np.arange(len(counts)).repeat(counts)
        observations = np.arange(len(weights)) + (self._firsts.take(clauses) - starts)[owners]
        totals, highest = np.add.reduceat(weights, starts), np.maximum.reduceat(weights, starts)
        is_likely = weights >= np.minimum(MIN_ROW_PROBABILITY * totals, highest)[owners]
        weights, owners = weights[is_likely], owners[is_likely]
        weights = (weights / np.bincount(owners, weights)[owners]).astype(np.float32)
        every = SiteSample(observations[is_likely], weights, owners, np.array(strata))
        return every, np.append(0, np.bincount(owners).cumsum())

    def holds(self, condition: Fact) -> Flags:
        """For each observation, whether a condition holds."""
        if condition not in self._holds:
            if (index := self._indices.get(condition)) is None:
                values = (table.values(condition, said) for table, said in self._contexts)
                truth = np.array([bool(value) for by_row in values for value in by_row])
            elif index < len(self._static.conditions):
                truth = self._static.truth[self._rows, index]
            else:
                truth = self._discourse.truth[:, index - len(self._static.conditions)]
            self._holds[condition] = truth
        return self._holds[condition]

    def shares(self, sites: Sequence[int], conditions: Iterable[Fact]) -> Floats32:
        """For each site, the probability that the conditions all hold."""
        sample = self.sample(sites)
        truth = np.all([self.holds(fact)[sample.observations] for fact in conditions], axis=0)
        return np.bincount(sample.owners, sample.weights * truth).astype(np.float32)

    def precision(self, sites: Sequence[int], conditions: Iterable[Fact]) -> float:
        """The share of the uses in which the conditions may all hold."""
        return float(np.mean(self.shares(sampled(sites, MAX_USES), conditions) > 0))

    def tightest(self, conditions: Sequence[Fact]) -> tuple[Fact, ...]:
        """The conditions without those that another on the same subject implies."""
        kept = list(dict.fromkeys(conditions))
        for condition in list(kept):
            rivals = (
                other
                for other in kept
                if other is not condition and other.subject is condition.subject
            )
            if any((self.holds(other) <= self.holds(condition)).all() for other in rivals):
                kept.remove(condition)
        return tuple(kept)

    def find(
        self, sites: Sequence[int], known: Sequence[Fact], prior: Prior, cheap: Flags
    ) -> list[ScoredCondition]:
        """The conditions beyond the `known` ones that set the sites apart from their strata.

        A further condition takes twice the evidence of a first, and a `cheap` one or a narrower
        one half of it.
        """
        scale = max(len(sites) / MAX_USES, 1)
        sample, conditions, found = (
            self.sample(sampled(sites, MAX_USES)),
            list(known),
            list[ScoredCondition](),
        )
        for condition in known:
            sample = sample.where(self.holds(condition))
        while len(sample.strata) and len(found) < MAX_CONDITIONS and self.conditions:
            shares = sample.shares(self._truth(sample.observations))
            chance = self._chance(frozenset(conditions))[sample.strata]
            gains = scale * self._gains(shares, chance) - self._costs
            for fact in conditions:
                cheap = cheap | (self._subjects == id(fact.subject))
            factor = 2 if conditions else 1
            needed = np.where(cheap, 0.5, factor) * self._thresholds.evidence
            needed = np.maximum(
                needed, MIN_EFFECT * scale * len(shares) * np.where(cheap, 1, factor)
            )
            preference = prior(conditions)
            eligible = (gains > needed / 2) & (preference > 0)
            # Nearly any clause could be about the first or last row, so those conditions must be
            # probable and not merely possible.
            eligible &= np.where(self._is_end, shares, shares > 0).mean(axis=0) >= 2 / 3
            ranked = np.argsort(np.where(eligible, -gains * preference, np.inf), kind="stable")[
                : eligible.sum()
            ]
            # The best condition on each of a few facts is refined before one of them is chosen.
            firsts = np.sort(np.unique(self._subjects[ranked], return_index=True)[1])
            rivals = []
            for index in ranked[firsts[:SHORTLIST]]:
                band, gain = self._refined(index, sample, frozenset(conditions))
                gain = scale * gain - self._costs[index] if band else gains[index]
                if gain > needed[index] and not set(
                    band := band or [self.conditions[index]]
                ) <= set(conditions):
                    rivals.append((gain * preference[index], band, gain))
            if not rivals:
                break
            _, band, gain = max(rivals, key=lambda rival: rival[0])
            for condition in band:
                found.append(ScoredCondition(condition, float(gain)))
                conditions.append(condition)
                sample = sample.where(self.holds(condition))
        return found

    def likeliest(self, sites: Sequence[int], known: Sequence[Fact], among: Flags) -> list[Fact]:
        """The best of some conditions, however little evidence it has. Empty if none helps."""
        sample = self.sample(sampled(sites, MAX_USES))
        for condition in known:
            sample = sample.where(self.holds(condition))
        shares = sample.shares(self._truth(sample.observations))
        gains = self._gains(shares, self._chance(frozenset(known))[sample.strata]) * among
        helps = len(shares) and gains.max(initial=0) > MIN_EFFECT * len(shares)
        return [self.conditions[gains.argmax()]] if helps else []

    def supports(self, sites: Sequence[int], condition: Fact) -> bool:
        """Whether a condition holds at the sites any more often than at their like."""
        sample, population = self.sample(sampled(sites, MAX_USES)), self._population(frozenset())
        by_row = condition.by_row and len(self._rows) > len(self._contexts)
        rates = self._rates(
            population, self.holds(condition)[population.observations, None], by_row
        )
        shares = sample.shares(self.holds(condition)[sample.observations, None])
        return bool(self._gains(shares, rates[sample.strata])[0] > MIN_EFFECT * len(shares))

    def is_uninformative(
        self, sites: Sequence[int], condition: Fact, others: Iterable[Fact]
    ) -> bool:
        """Whether a condition nearly always holds anyway, in the sites' strata, where others do."""
        population = self._population(frozenset([*others, parse(f"given({condition.subject})")]))
        truth = self.holds(condition)[population.observations, None]
        by_row = condition.by_row and len(self._rows) > len(self._contexts)
        chance = self._rates(population, truth, by_row)[
            self.sample(sampled(sites, MAX_USES)).strata
        ]
        return bool(-np.log(chance).mean() < MIN_EFFECT)

    def _gains(self, shares: Floats32, chance: Floats32) -> Floats:
        ratios = shares / chance
        strict, lenient = (
            np.log(noise + (1 - noise) * ratios).sum(axis=0)
            for noise in np.array([self._thresholds.noise, HIGH_NOISE], dtype=np.float32)
        )
        higher: Any = np.maximum(strict, lenient * HIGH_NOISE_WEIGHT)
        return np.asarray(higher, dtype=float)

    def _truth(self, observations: Indices) -> Flags:
        static = self._static.truth[self._rows[observations]]
        return np.hstack([static, self._discourse.truth[observations]])

    def _population_of(self, conditions: frozenset[Fact]) -> SiteSample:
        """A sample of every stratum's sites, with the observations in which the conditions hold."""
        if conditions:
            holds = np.all([self.holds(fact) for fact in conditions], axis=0)
            return self._population(frozenset()).where(holds, normalised=False)
        scales = [max(len(members) / MAX_PEERS, 1) for members in self._members]
        sample = self.sample(
            [site for members in self._members for site in sampled(members, MAX_PEERS)]
        )
        weights = sample.weights * np.take(scales, sample.strata[sample.owners])
        return replace(sample, weights=weights.astype(np.float32))

    def _chance_of(self, conditions: frozenset[Fact]) -> Floats32:
        """By stratum, how often each condition holds where the given ones do."""
        population = self._population(conditions)
        # A change is compared only with the observations in which it is defined.
        defined = self._discourse.defined[population.observations]
        static = self._static.truth[self._rows[population.observations]]
        count = static.shape[1]
        rates = self._rates(population, static, self._by_row[:count], is_time=self._is_time[:count])
        changes = self._rates(
            population, self._discourse.truth[population.observations], True, defined
        )
        return np.hstack([rates, changes])

    def _rates(
        self,
        population: SiteSample,
        truth: Flags,
        by_row: Flags | bool,
        defined: Flags | None = None,
        is_time: Flags | bool = False,
    ) -> Floats32:
        defined = np.ones((len(truth), 1), dtype=bool) if defined is None else defined
        hits, totals = (
            population.by_stratum(flags, len(self._strata)) for flags in (truth, defined)
        )
        overall = (hits.sum(axis=0) + 0.5) / (totals.sum(axis=0) + 0.5)
        rates = (hits + SHRINKAGE * overall) / (totals + SHRINKAGE)
        # A sentence with no slot is informative by its presence, so it is compared with all texts.
        has_slots, is_compared = self._kinds_of_strata
        is_own = (has_slots[:, None] | by_row) & (is_compared[:, None] | is_time)
        chosen: Any = np.where(is_own, rates, rates[self._strata[ANY]])
        return np.asarray(chosen, dtype=np.float32)

    @cached_property
    def _kinds_of_strata(self) -> Flags:
        return np.array([(bool(stratum.slots), stratum.is_compared) for stratum in self._strata]).T

    def _refined(
        self, index: int, sample: SiteSample, conditions: frozenset[Fact]
    ) -> tuple[list[Fact], float]:
        """For a threshold condition, the interval of its fact that best explains the uses, and its
        gain.

        The interval stays open at its other end, unless the uses show where it ends.
        """
        condition, population = self.conditions[index], self._population(conditions)
        numbers = self._static.numbers[index] if index < len(self._static.numbers) else None
        if numbers is None:
            return [], 0
        at_uses, others = (
            numbers[self._rows[sites.observations]] for sites in (sample, population)
        )
        cuts = np.unique(at_uses[np.isfinite(at_uses)])
        tests = sorted(_TESTS, key=lambda test: test != condition.operator)
        inside, around = (
            np.ones((len(at_uses), 1), dtype=bool),
            np.ones((len(others), 1), dtype=bool),
        )
        band, best = [], -np.inf
        for test in tests:
            within = inside & _TESTS[test](at_uses[:, None], cuts)
            among = around & _TESTS[test](others[:, None], cuts)
            gains = self._gains(
                sample.shares(within),
                self._rates(population, among, self._by_row[index])[sample.strata],
            )
            # Of the cuts that are about as good, the widest.
            good = np.flatnonzero(gains >= gains.max() - TIE)
            at = int(good[0] if test == ">=" else good[-1])
            if gains[at] > best + OTHER_END:
                best, inside, around = float(gains[at]), within[:, [at]], among[:, [at]]
                cut = _into_gap(float(cuts[at]), test, numbers)
                band.append(parse(f"{condition.operands[0]} {test} {constant(cut)}"))
                self._holds.setdefault(band[-1], _TESTS[test](numbers, cut)[self._rows])
        return band, best


def _into_gap(cut: float, test: str, numbers: Floats) -> float:
    """A threshold moved a quarter of the way into a wide gap in the data beyond it.

    One at the lowest value stays, since a word that was only used for no rain does not cover a
    little rain.
    """
    known = np.unique(numbers[np.isfinite(numbers)])
    beyond = known[known < cut][-1:] if test == ">=" else known[known > cut][:1]
    if cut == known[0] or not len(beyond) or abs(beyond[0] - cut) < 4 * np.median(np.diff(known)):
        return cut
    return round_off(cut + (beyond[0] - cut) / 4)
