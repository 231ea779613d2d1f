"""Learns the conditions of each phrase. A phrase inherits from its parts, unless its uses
differ."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import compress

import numpy as np

from ..analysis.facts import Fact, constant, parse
from ..columns.categories import Category
from ..lexicon import Entry, Phrase, is_slot, slot_symbol
from ..settings import Thresholds
from .conditions import HIGH_NOISE, ScoredCondition
from .phrase_index import MAX_PHRASE_LENGTH, PhraseIndex, is_pooled, words_of
from .priors import Priors

MIN_USES = 3
"""The fewest uses of a phrase that gets conditions of its own."""
MIN_STATING_USES = 5
"""The fewest uses of a phrase that states a fact, unless it names the column."""
DOMINANT_SHARE = 0.9
"""A phrase with this share of the uses of one of its parts has the same meaning as that part."""


class MeaningLearner:
    """Learns the conditions of all phrases, the shorter ones first."""

    def __init__(self, phrase_index: PhraseIndex, thresholds: Thresholds) -> None:
        self._phrase_index, self._thresholds = phrase_index, thresholds
        self._miner, self._uses, aligner = (
            phrase_index.miner,
            phrase_index.uses,
            phrase_index.aligner,
        )
        self._priors = Priors(self._miner.conditions, aligner, phrase_index.final)
        self._figures: dict[int, dict[int, float]] = defaultdict(dict)
        """By type and clause, the number that the writer gave."""
        for index, clause in enumerate(phrase_index.clauses):
            for _, _, _, type_, stated, *_ in clause.values:
                if type_ in aligner.finder.errors and stated and stated[0] == stated[1]:
                    self._figures[type_ or 0][index] = float(stated[0])
        columns = aligner.types[: len(phrase_index.tables[0].series.columns)]
        given = (parse(f"given({t.expression})") for t in columns if t.attribute and t.literal)
        self._filled = {fact: self._miner.precision(phrase_index.sites, [fact]) for fact in given}
        """How often each attribute that texts spell out has a value."""
        self._names = {
            slot_symbol(type_.expression): type_.key
            for type_ in columns
            if isinstance(type_, Category) and not (type_.is_small or type_.listed)
        }
        self._texts = len(set(phrase_index.texts))
        alone = {
            e.phrase[0] for e in aligner.lexicon.entries.values() if e.states and not e.phrase[1:]
        }
        self._heads = {
            entry.phrase[-1]: entry.subject
            for entry in aligner.lexicon.entries.values()
            if entry.states and len(words_of(entry.phrase)) == 2
            if alone.isdisjoint(entry.phrase)
            if entry.subject.operator == "column" and aligner.is_attribute(entry.subject.value)
            if entry.seen >= thresholds.recall * self._texts
        }
        """The last words of the common phrases that stated an attribute in the last round."""
        self.when: dict[Phrase, tuple[Fact, ...]] = {}
        """The conditions of each phrase that was tried."""
        self.new: dict[Phrase, list[ScoredCondition]] = {}
        """For each phrase, the conditions that its parts lack."""
        self.entries: dict[Phrase, Entry] = {}
        """The entries of the phrases whose conditions differ from those of their parts."""
        for phrase in sorted(self._uses, key=lambda phrase: (len(phrase), not is_pooled(phrase))):
            is_known = (len(phrase) == 1 and self.parts(phrase)) or phrase in phrase_index.times
            if len(self._uses[phrase]) >= MIN_USES or is_known:
                self._learn(phrase)

    def parts(self, phrase: Phrase) -> list[Phrase]:
        """The longest phrases inside a phrase that have been tried."""
        if len(phrase) == 1:
            pooled = self._phrase_index.pooled(phrase)
            return [pooled] if pooled in self.when and not is_pooled(phrase) else []
        size = min(len(phrase) - 1, MAX_PHRASE_LENGTH)
        found: list[Phrase] = []
        for part in (phrase[n : n + size] for n in range(len(phrase) - size + 1)):
            found += [part] if part in self.when else self.parts(part)
        return found

    def all_parts(self, phrase: Phrase) -> list[Phrase]:
        """The `parts` of a phrase, and their parts in turn."""
        parts = self.parts(phrase)
        return [*parts, *(inner for part in parts for inner in self.all_parts(part))]

    def entry(self, phrase: Phrase) -> Entry:
        """The lexicon entry of a phrase that has been tried."""
        when, sites = self.when[phrase], self._phrase_index.sites_of(phrase)
        precision = round(self._miner.precision(sites, when), 3) if when else 1
        return Entry(phrase, when, seen=len(sites), precision=precision)

    def find(
        self, phrase: Phrase, sites: Sequence[int], known: Sequence[Fact]
    ) -> list[ScoredCondition]:
        """The conditions beyond the `known` ones, at some of a phrase's sites."""
        phrase_index, words, uses = self._phrase_index, words_of(phrase), self._uses[phrase]
        if hours := phrase_index.times.get(phrase):
            return [ScoredCondition(fact, np.inf) for fact in self._hours(sites, hours)]
        spelled = Counter(key for use in uses for key in phrase_index.spelled[use.clause])
        beside = [key for key, n in spelled.items() if n >= self._thresholds.precision * len(uses)]
        timely = bool(words) and not phrase_index.is_label(phrase)
        prior = self._priors.of(words, beside, timely, phrase_index.is_anchored(phrase))
        prior = self._priors.of_slot(beside) if len(phrase) == 1 and is_slot(phrase[0]) else prior
        found = self._miner.find(sites, known, prior, self._priors.classes)
        # A slot for a name takes any name, so drop conditions on the names seen in it.
        names = {(self._names[symbol],) for symbol in phrase if symbol in self._names}
        found = [scored for scored in found if scored.condition.columns not in names]
        conditions = [*known, *(scored.condition for scored in found)]
        if words and not any(set(fact.columns) & set(beside) for fact in conditions):
            found += self._by_figures(phrase)
        if phrase_index.final and phrase_index.aligner.language.is_connective(" ".join(phrase)):
            found += self._by_gaps(sites)
        return found

    def _learn(self, phrase: Phrase) -> None:
        miner, uses, parts = self._miner, self._uses[phrase], self.parts(phrase)
        sites = self._phrase_index.sites_of(phrase)
        inherited = list(dict.fromkeys(fact for part in parts for fact in self.when[part]))
        known, found = inherited, []
        is_own = all(len(uses) < DOMINANT_SHARE * len(self._uses[part]) for part in parts)
        if phrase in self._phrase_index.times or (len(uses) >= MIN_USES and is_own):
            known = [fact for fact in inherited if not self._refutes(sites, fact)]
            if len(phrase) == 1 and len(uses) >= MIN_STATING_USES:
                known = [fact for fact in known if miner.supports(sites, fact)]
            # A whole clause with slots only drops conditions here. `constraints` adds its own.
            is_clause = len(phrase) > MAX_PHRASE_LENGTH and any(map(is_slot, phrase))
            found = [] if is_clause else self.find(phrase, sites, known)
            # One form of a word may state a fact that the other forms do not, so each competes.
            if not found and len(phrase) == 1 and parts and parts[0] in self.new:
                self.new[phrase] = [
                    ScoredCondition(f, gain / 2) for f, gain in self.new[parts[0]] if f in known
                ]
        found = [*found, *self._by_head(phrase, sites, [*known, *(f.condition for f in found)])]
        self.when[phrase] = when = miner.tightest([*known, *(scored.condition for scored in found)])
        if found:
            self.new[phrase] = found
        if when != miner.tightest(inherited) or (len(phrase) == 1 and when):
            self.entries[phrase] = self.entry(phrase)

    def _by_head(
        self, phrase: Phrase, sites: Sequence[int], when: Sequence[Fact]
    ) -> list[ScoredCondition]:
        """A condition by analogy: if "mostly cloudy" states the sky, "partly cloudy" needs less
        evidence."""
        subject = self._heads.get(phrase[-1]) if len(words_of(phrase)) == 2 else None
        is_common = len(sites) >= self._thresholds.noise * self._texts
        if not (subject and is_common) or any(fact.subject is subject for fact in when):
            return []
        among = np.array(
            [
                fact.subject is subject
                and self._miner.precision(sites, [fact]) >= self._thresholds.precision
                for fact in self._miner.conditions
            ]
        )
        found = self._miner.likeliest(sites, (), among)
        return [ScoredCondition(fact, self._thresholds.evidence) for fact in found]

    def _hours(self, sites: Sequence[int], hours: Fact) -> list[Fact]:
        """The hours in which writers use a word that the language lists as a time of day."""
        timed = self._miner.shares(sites, [parse(f"given({hours.subject})")])
        sites = list(compress(sites, timed)) or sites
        known = [hours] if self._miner.precision(sites, [hours]) >= 1 - HIGH_NOISE else []
        return known + self._miner.likeliest(sites, known, self._priors.hours) or [hours]

    def _by_gaps(self, sites: Sequence[int]) -> list[ScoredCondition]:
        """Conditions that a column is empty, for a word such as "is" beside no date of death.

        Strata hide these, since a sentence with such a date has a slot for it.
        """
        evidence, found = 2 * self._thresholds.evidence, []
        for given, rate in self._filled.items():
            is_indicative = rate < 1 and -len(sites) * np.log1p(-rate) > evidence
            if is_indicative and self._miner.precision(sites, [given]) <= min(
                self._thresholds.noise, rate / 5
            ):
                found.append(ScoredCondition(parse(f"not {given}"), 0))
        return found

    def _by_figures(self, phrase: Phrase) -> list[ScoredCondition]:
        """The interval of the numbers that writers put beside a word, as in "3 or moderate".

        Where writers depart from the data, their words follow their own numbers.
        """
        clauses = self._phrase_index.everywhere[phrase]
        for type_, figures in self._figures.items():
            numbers = [figures[clause] for clause in clauses if clause in figures]
            if len(numbers) < max(MIN_STATING_USES, DOMINANT_SHARE * len(clauses)):
                continue
            quantity, low, high = (
                self._phrase_index.aligner.finder.quantity(type_),
                min(numbers),
                max(numbers),
            )
            share = np.mean([low <= figure <= high for figure in figures.values()])
            evidence = -len(numbers) * np.log(share)
            if share < self._thresholds.usual and evidence > 2 * self._thresholds.evidence:
                ends = {">=": low - quantity.unit / 2, "<": high + quantity.unit / 2}
                closed = [low > min(figures.values()), high < max(figures.values())]
                tests = (f"{quantity.expression} {test} {constant(n)}" for test, n in ends.items())
                return [ScoredCondition(parse(test), 0) for test in compress(tests, closed)]
        return []

    def _refutes(self, sites: Sequence[int], condition: Fact) -> bool:
        """Whether the uses break an inherited condition too often. One on a change is never
        dropped."""
        misses = len(sites) * (1 - self._miner.precision(sites, [condition]))
        least = max(MIN_USES - 0.5, 2 * (1 - self._thresholds.precision) * len(sites))
        return misses >= least and not condition.by_discourse
