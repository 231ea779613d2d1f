"""Decides which phrases state a fact, and builds the lexicon.

A word that only correlates with a fact does not state it, as "fog" does not state cloud. Stating is
decided by competitive linking (Melamed 2000). From the strongest phrase down, each is linked to its
fact if writers often use it where no stronger phrase states that fact.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import cache

import numpy as np

from ..analysis.facts import Fact, name, parse
from ..columns.types import name_words
from ..lexicon import END, START, Entry, Lexicon, Phrase
from ..settings import Thresholds
from ..tokens import stem
from .conditions import HIGH_NOISE
from .meanings import DOMINANT_SHARE, MIN_STATING_USES, MIN_USES, MeaningLearner
from .phrase_index import MAX_PHRASE_LENGTH, PhraseIndex, PhraseUse, is_pooled, words_of


class CompetitiveLinker:
    """Links phrases to the facts that they state."""

    def __init__(self, phrase_index: PhraseIndex, thresholds: Thresholds) -> None:
        self._phrase_index, self._thresholds = phrase_index, thresholds
        self._aligner, self._miner, self._uses = (
            phrase_index.aligner,
            phrase_index.miner,
            phrase_index.uses,
        )
        self._meanings = MeaningLearner(phrase_index, thresholds)
        self._several_rows = any(len(table) > 1 for table in phrase_index.tables)
        self._mentioning = cache(self._clauses_mentioning)

    def lexicon(self) -> Lexicon:
        """The lexicon of all phrases with conditions, in which the linked ones state theirs."""
        entries, linked = self._meanings.entries, self._links()
        for phrase, condition in (
            *linked.items(),
            *self._refinements(linked),
            *self._collocations(linked),
        ):
            # A phrase with a number states more than a band: "10 cm" is not true of all deep snow.
            if any(symbol[-1].isdecimal() for symbol in phrase):
                continue
            entries.setdefault(phrase, self._meanings.entry(phrase))
            forms = (p for p in entries if len(p) == 1 and self._phrase_index.pooled(p) == phrase)
            for form in (
                candidate
                for candidate in (phrase, *forms)
                if not self._names_other_column(candidate, condition)
            ):
                if states := tuple(f for f in entries[form].when if f.subject is condition.subject):
                    entries[form] = entries[form]._replace(states=states)
        kept = [entry for phrase, entry in entries.items() if not is_pooled(phrase)]
        return Lexicon(self._pruned(list(self._narrowed(kept))))

    def _names_other_column(self, phrase: Phrase, condition: Fact) -> bool:
        """Whether a phrase is the name of a spelled-out column that the condition is not about."""
        named = (
            t.key for t in self._aligner.types if t.literal and name_words(t.name) == {*phrase}
        )
        return any(key not in condition.columns for key in named)

    def _links(self) -> dict[Phrase, Fact]:
        """The phrases that state a fact, each with its first condition on that fact.

        A phrase that fails for its strongest fact is tried for the next: "sunny" also implies no
        rain.
        """
        candidates = [
            candidate[2:]
            for candidate in sorted(self._candidates(), key=lambda candidate: candidate[:3])
        ]
        linked, failed = self._compete(candidates)
        retried = {phrase for phrase, _ in failed} & {
            p for p, f in candidates if (p, f) not in failed
        }
        return self._compete([c for c in candidates if c not in failed])[0] if retried else linked

    def _compete(
        self, candidates: Sequence[tuple[Phrase, Fact]]
    ) -> tuple[dict[Phrase, Fact], set[tuple[Phrase, Fact]]]:
        """One pass of linking. It returns the links, and those that were made and then undone."""
        stating: dict[Hashable, list[PhraseUse]] = defaultdict(list)
        linked: dict[Phrase, Fact] = {}
        failed = set()
        for phrase, condition in candidates:
            key = _key(condition)
            parts = [part for part in self._meanings.all_parts(phrase) if part in linked]
            is_told = any(phrase[0] == START or _key(linked[part]) == key for part in parts)
            if phrase not in linked and not is_told:
                free = self._unclaimed_share(phrase, condition, stating[key])
                is_enough = free * len(self._uses[phrase]) >= self._min_uses(phrase, condition)
                if free >= self._thresholds.usual and is_enough:
                    linked[phrase] = condition
                    stating[key] += self._uses[phrase]
        # Unlink a phrase that nearly always occurs beside another one for the same fact.
        for phrase, condition in reversed(list(linked.items())):
            rivals = [p for p, f in linked.items() if p != phrase and _key(f) == _key(condition)]
            others = [use for rival in rivals for use in self._uses[rival]]
            is_free = (
                self._unclaimed_share(phrase, condition, others) >= 1 - self._thresholds.precision
            )
            is_free &= not self._is_incidental(phrase, condition, rivals)
            if not is_free or not self._is_predictable(phrase, condition, others):
                failed.add((phrase, linked.pop(phrase)))
        return linked, failed

    def _is_incidental(self, phrase: Phrase, condition: Fact, rivals: Sequence[Phrase]) -> bool:
        """Whether the phrase's texts mostly state the fact in another sentence.

        The phrase is then there for something else, as "Fog" is in "Fog. Otherwise cloudy."
        """
        clauses = {use.clause for use in self._uses[phrase]}
        bare = (rival[1:] if rival[0] == START and len(rival) == 2 else rival for rival in rivals)
        apart = [use for rival in bare for use in self._uses[rival] if use.clause not in clauses]
        return self._unclaimed_share(phrase, condition, apart) < self._thresholds.usual

    def _candidates(self) -> Iterator[tuple[int, float, Phrase, Fact]]:
        """The possible links, each after the phrase's length and the negated gain, to sort by."""
        for phrase, found in self._meanings.new.items():
            # A word may have a meaning of its own where it opens a clause: "Rain", but "No rain".
            if words_of(phrase[1:] if phrase[0] in (START, ",") and len(phrase) == 2 else phrase):
                statable = [
                    scored
                    for scored in found
                    if scored.gain and self._can_state(phrase, scored.condition)
                ]
                times = [scored for scored in statable if scored.condition.is_about_time]
                others = [
                    scored for scored in statable if self._aligner.keys(scored.condition.columns)
                ]
                firsts = {
                    scored.condition.columns: scored for scored in reversed(times[:1] or others)
                }
                yield from ((len(phrase), -gain, phrase, fact) for fact, gain in firsts.values())
        # A whole sentence with no slot may state a fact that none of its words does: "Calm wind."
        for phrase, when in self._meanings.when.items():
            if (phrase[0], phrase[-1]) == (START, END) and words_of(phrase[1:-1]):
                facts = (f for f in when if not (f.by_row and self._several_rows))
                stated = [
                    f for f in facts if self._aligner.keys(f.columns) and self._can_state(phrase, f)
                ]
                yield from ((len(phrase), 0, phrase, fact) for fact in stated[:1])

    def _refinements(self, linked: dict[Phrase, Fact]) -> Iterator[tuple[Phrase, Fact]]:
        """The phrases in which a modifier narrows a linked word: "severe gale"."""
        meanings = self._meanings
        for phrase, when in meanings.when.items():
            if (
                not 1 < len(phrase) <= MAX_PHRASE_LENGTH
                or phrase in linked
                or len(self._uses[phrase]) < MIN_STATING_USES
            ):
                continue
            stated = [linked[part] for part in meanings.all_parts(phrase) if part in linked]
            if not stated or not words_of(phrase) or stated[0].is_about_time:
                continue
            conditions = [fact for fact in when if fact.subject is stated[0].subject]
            halves = (phrase[1:], phrase[:-1])
            inner = (p for p in halves if any(o in linked for o in (p, *meanings.all_parts(p))))
            is_graded = all(self._aligner.type_of_key(c).graded for c in stated[0].columns)
            if (
                conditions
                and is_graded
                and all({*conditions} - {*meanings.when.get(part, ())} for part in inner)
            ):
                yield phrase, conditions[0]

    def _collocations(self, linked: dict[Phrase, Fact]) -> Iterator[tuple[Phrase, Fact]]:
        """The pairs of words that give a time or a name together: "sredinom dana", "Karlova
        mostu"."""
        for phrase in (phrase for phrase in self._meanings.when if len(words_of(phrase)) == 2):
            facts = [
                linked.get((word,)) or linked.get(self._phrase_index.pooled((word,)))
                for word in phrase
            ]
            for word, other, fact in zip(phrase, phrase[::-1], facts, strict=True):
                is_bound = len(self._uses[phrase]) >= DOMINANT_SHARE * len(self._uses[word,])
                is_free = facts.count(None) == 1 and not self._aligner.language.is_connective(other)
                if not fact or not is_free:
                    continue
                is_own = 3 * len(self._uses[phrase]) >= len(self._uses[other,]) >= MIN_STATING_USES
                is_name = fact.operator == "==" and not self._several_rows and is_own
                if is_name or (fact.is_about_time and is_bound):
                    yield phrase, fact

    def _can_state(self, phrase: Phrase, condition: Fact) -> bool:
        phrase_index, band = self._phrase_index, self._band(phrase, condition)
        sites, is_time = phrase_index.sites_of(phrase), condition.is_about_time
        if phrase in phrase_index.times:
            return True
        if not _can_be_stated(condition) or self._miner.precision(sites, band) < 1 - HIGH_NOISE:
            return False
        words = words_of(tuple(symbol for symbol in phrase if symbol not in (START, END, ",")))
        if all(map(self._aligner.language.is_connective, words)):
            return False
        sequences = {
            *self._aligner.language.sequences,
            *map(stem, self._aligner.language.sequences),
        }
        if not self._several_rows and (
            sequences & {*words} or self._ignores_gaps(sites, condition)
        ):
            return False
        spelled = [t for t in self._aligner.types if t.literal and t.key in condition.columns]
        is_beside = not phrase_index.spelled[self._uses[phrase][0].clause].isdisjoint(
            condition.columns
        )
        if is_time:
            return not is_beside
        # A word that occurs with every value of a spelled-out column, as "chance" does, states
        # none.
        is_uninformative = (
            f.operator == "given" or self._miner.is_uninformative(sites, f, ()) for f in band
        )
        if (spelled and all(is_uninformative)) or any(word[-1].isdecimal() for word in words):
            return False
        # A word that labels the number after it, such as "gusts", states no value itself.
        is_value = any(not type_.graded for type_ in spelled)
        return is_value or _is_change(condition) or not phrase_index.is_label(phrase)

    def _ignores_gaps(self, sites: Sequence[int], condition: Fact) -> bool:
        """Whether a phrase is as common where the cell is empty, and so has another source."""
        given = [parse(f"given({name(column)})") for column in condition.columns]
        if not given or condition.operator == "not":
            return False
        missing, usual = (
            1 - self._miner.precision(s, given) for s in (sites, self._phrase_index.sites)
        )
        return missing * len(sites) >= MIN_USES and missing > self._thresholds.usual * usual

    def _band(self, phrase: Phrase, condition: Fact) -> list[Fact]:
        band = [fact for fact in self._meanings.when[phrase] if fact.subject is condition.subject]
        return band or [condition]

    def _min_uses(self, phrase: Phrase, condition: Fact) -> int:
        """The fewest uses for a link. A rare phrase fits some condition by chance."""
        is_named = not name_words(" ".join(condition.columns)).isdisjoint(words_of(phrase))
        return (
            1 if phrase in self._phrase_index.times else MIN_USES if is_named else MIN_STATING_USES
        )

    def _unclaimed_share(
        self, phrase: Phrase, condition: Fact, stronger: Sequence[PhraseUse]
    ) -> float:
        """The share of the phrase's uses in which no `stronger` phrase states its fact."""
        by_clause, texts = condition.by_row and self._several_rows, self._phrase_index.texts
        taken = {use.clause if by_clause else texts[use.clause] for use in stronger}
        units = [use.clause if by_clause else texts[use.clause] for use in self._uses[phrase]]
        return sum(unit not in taken for unit in units) / len(units)

    def _is_predictable(self, phrase: Phrase, condition: Fact, alike: Sequence[PhraseUse]) -> bool:
        """Whether writers usually state the fact where it holds.

        If the texts also give its number, they must nearly always add such a word.
        """
        if condition.is_about_time or _is_change(condition):
            return True
        phrase_index, of_clause = self._phrase_index, self._phrase_index.texts
        member = condition.operands[0].value if condition.is_membership else ""
        mentioning = self._mentioning(condition.columns, member)
        using = {of_clause[use.clause] for use in self._uses[phrase]}
        spelled = {of_clause[clause] for clause in mentioning}
        is_extra = 2 * len(using & spelled) > len(using)
        shares = self._miner.shares(phrase_index.sites, self._band(phrase, condition))
        holds = phrase_index.is_near & (shares > 0.5)
        if is_extra and condition.by_row:
            holds &= np.isin(np.arange(len(holds)), mentioning)
        texts = {of_clause[clause] for clause in np.flatnonzero(holds)} | using
        stated = texts & (using | {of_clause[use.clause] for use in alike})
        if is_extra:
            return len(stated) >= self._thresholds.precision * len(texts)
        return len(stated - spelled) >= self._thresholds.usual * len(texts - spelled)

    def _clauses_mentioning(self, columns: tuple[str, ...], member: str) -> list[int]:
        types = self._aligner.types
        return [
            index
            for index, clause in enumerate(self._phrase_index.clauses)
            if any(
                not segment.entry
                and types[segment.type or 0].key in columns
                and member in str(segment.stated)
                for segment in clause.values
            )
        ]

    def _narrowed(self, entries: Sequence[Entry]) -> Iterator[Entry]:
        """The entries refitted without their uses in longer phrases: "gale" without "severe
        gale"."""
        inside: dict[Phrase, set[int]] = defaultdict(set)
        for entry in (entry for entry in entries if entry.states and len(entry.phrase) > 1):
            for part in self._meanings.all_parts(entry.phrase):
                inside[part].update(use.clause for use in self._uses[entry.phrase])
        for entry in entries:
            taken = inside[entry.phrase]
            sites = [use.site for use in self._uses[entry.phrase] if use.clause not in taken]
            if entry.states and taken and len(sites) >= MIN_USES:
                found = (
                    scored.condition
                    for scored in self._meanings.find(entry.phrase, sites, entry.when)
                )
                narrower = [fact for fact in found if _key(fact) == _key(entry.states[0])]
                when = self._miner.tightest([*entry.when, *narrower])
                states = tuple(fact for fact in when if fact.subject is entry.subject)
                entry = entry._replace(when=when, states=states)
            yield entry

    def _pruned(self, entries: Sequence[Entry]) -> Iterator[Entry]:
        """The entries without the conditions that are no part of their meaning.

        Those are habits, which writers break too often for noise, and limits that only record where
        the training data ended, such as the highest value that ever followed "low".
        """
        stated = {fact for entry in entries for fact in entry.states}
        for entry in entries:
            when, sites = list(entry.when), self._phrase_index.sites_of(entry.phrase)
            for fact in entry.when:
                others = [other for other in when if other is not fact]
                # Drop a band's far end if writers often go past it: the worst storms are still
                # storms.
                is_far_end = any(other.subject is fact.subject for other in others)
                is_far_end &= self._miner.precision(sites, [fact]) < self._thresholds.precision
                is_limit = fact.operator in (">=", "<=") and (fact not in stated or is_far_end)
                if (
                    self._is_vacuous(entry, fact, sites)
                    or self._is_habit(entry, fact, sites)
                    or (is_limit and self._miner.is_uninformative(sites, fact, others))
                ):
                    when.remove(fact)
                    # Restore the wider condition that a part of the phrase states.
                    parts = (f for f in self._stated_in(entry) if f is not fact or not is_limit)
                    when += [f for f in parts if f.subject is fact.subject and f not in when]
            when += self._named_in(entry, when)
            states = tuple(fact for fact in entry.states if fact in when)
            yield entry._replace(when=tuple(dict.fromkeys(when)), states=states)

    def _is_vacuous(self, entry: Entry, fact: Fact, sites: Sequence[int]) -> bool:
        """Whether a condition picks an extreme of a column that is mostly constant anyway."""
        if not fact.picks_row or fact in entry.states or len(fact.columns) != 1:
            return False
        varies = parse(f"spread({name(fact.columns[0])}) > 0")
        return self._miner.precision(sites, [varies]) < self._thresholds.usual

    def _named_in(self, entry: Entry, when: Sequence[Fact]) -> list[Fact]:
        """The conditions that a column's name keeps inside a longer phrase, unless it is negated.

        If writers say "rain and snow" with no snow in the table, they know more than the table
        does.
        """
        if not self._aligner.language.negations.isdisjoint(entry.phrase):
            return []
        columns = {column for fact in when for column in fact.columns}
        shed = (f for f in self._stated_in(entry) if f.columns and columns.isdisjoint(f.columns))
        return [fact for fact in shed if set() < name_words(fact.columns[0]) <= {*entry.phrase}]

    def _stated_in(self, entry: Entry) -> list[Fact]:
        parts = map(self._meanings.entries.get, self._meanings.all_parts(entry.phrase))
        return [*entry.states, *(fact for part in parts if part for fact in part.states)]

    def _is_habit(self, entry: Entry, fact: Fact, sites: Sequence[int]) -> bool:
        """Whether writers often break a condition that is not a time, a change or a stated band."""
        is_meant = fact in self._stated_in(entry)
        is_named = name_words(" ".join(fact.columns)) == {*entry.phrase}
        spelled = self._phrase_index.spelled[self._uses[entry.phrase][0].clause]
        is_meant |= bool(words_of(entry.phrase)) and not spelled.isdisjoint(fact.columns)
        if is_meant or is_named or fact.is_about_time or _is_change(fact) or fact.picks_row:
            return False
        misses = 1 - self._miner.precision(sites, [fact])
        return misses > self._thresholds.noise and misses * len(sites) >= MIN_USES


def _is_change(condition: Fact) -> bool:
    return condition.by_discourse or condition.is_step


def _key(condition: Fact) -> tuple[object, ...]:
    """The thing that phrases compete to state: a column, a change in it, or a member of it."""
    if condition.subject.operator in ("hour", "weekday", "position"):
        return ("time",)
    if condition.is_membership:
        return condition.columns, condition.operands[0].value
    return condition.columns, _is_change(condition)


def _can_be_stated(condition: Fact) -> bool:
    """Whether words can state a condition. They can require any other, but do not tell it."""
    subject = condition.subject
    is_of_one = len(subject.columns) == 1 or subject.operator == "position"
    is_denial = condition.operator in ("not", "not in")
    is_fact = subject.operator not in ("said", "plural", "rank")
    return is_of_one and is_fact and not is_denial and not condition.picks_row
