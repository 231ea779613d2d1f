"""Extracts templates from the writers' clauses, and builds the rulebook."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby, pairwise, permutations, product

from ...languages import Language
from ..alignment.aligner import Aligner
from ..alignment.clauses import Alignment, Clause
from ..analysis.facts import name, parse
from ..columns.categories import Category
from ..house.rules import read
from ..lexicon import Entry, Phrase, is_slot
from ..patterns import Pattern, Topic, joint, lead
from ..rulebook import LINK, Rulebook, Slot, SymbolPairs, Template, escaped
from ..settings import GeneratorSettings
from ..tokens import capitalise, is_word, spell
from .compression import Compressor
from .constraints import TemplateConstraints, TemplateUses
from .crossover import DERIVED_COUNT, SMALL_RULEBOOK, crossovers
from .grounding import MIN_TEXTS, WordGrounding
from .instances import Instance, Role
from .phrase_index import words_of
from .slots import SlotInducer

PLENTIFUL_CLAUSES = 20
"""A topic with this many clauses needs no derived templates and no rare wordings."""
CLAUSES_PER_ERROR = 45
"""One in this many clauses on a column is assumed to have a mistaken wording."""


class TemplateInducer:
    """Builds a rulebook from aligned texts."""

    def __init__(
        self, alignments: Sequence[Alignment], aligner: Aligner, settings: GeneratorSettings
    ) -> None:
        self._alignments, self._aligner, self._settings = alignments, aligner, settings
        self._thresholds, self._rules = settings.thresholds, read(settings.rules)
        self._language, self._is_sparse = aligner.language, True
        self.slots = SlotInducer(alignments, aligner, settings.thresholds)
        self._compressor = Compressor(self.slots.instances, self._language)
        self._grounding = WordGrounding(
            self.slots.instances, self._compressor, aligner, settings.thresholds
        )
        self.unexplained: Counter[str] = Counter()
        """The wordings that were cut or left unused, because nothing accounts for them."""
        self.used: dict[Clause, Template] = {}
        """The template that each clause gave."""
        instances = self.slots.instances
        self._constraints = TemplateConstraints(
            instances, self._grounding, aligner, settings.thresholds
        )
        initials = [
            instance.items[0].text.strip()[0]
            for instance in instances
            if instance.clause.opens and not instance.items[0].slot
        ]
        initials = initials or [
            alignment.tokens[0].strip()[0] for alignment in alignments if alignment.tokens
        ]
        self._capitals = sum(map(str.isupper, initials)) >= sum(map(str.islower, initials))
        self._closing = {
            (instance.clause.opens, joint(instance.symbols))
            for instance in instances
            if instance.clause.closes
        }
        later = sum(instance.clause.opens and bool(instance.clause.said) for instance in instances)
        self._is_one_sentence = later < self._thresholds.noise * len(alignments)
        stated = Counter(
            key for instance in instances for key in instance.keys - instance.clause.said.keys()
        )
        again = Counter(
            key for instance in instances for key in instance.keys & instance.clause.said.keys()
        )
        self._restated = {
            key for key in again if again[key] >= self._thresholds.recall * stated[key]
        }
        openers = [instance for instance in instances if not instance.clause.said and instance.keys]
        dates = {type_.key for type_ in aligner.types if type_.kind == "date"}
        self._subjects = {
            type_.key
            for type_ in aligner.types
            if isinstance(type_, Category) and type_.literal and not type_.is_small
            if sum(type_.key in instance.keys for instance in openers)
            >= self._thresholds.precision * len(openers)
        } - dates

    def rulebook(self) -> Rulebook:
        """The templates, forms and ordering rules. Obligations are learned separately."""
        uses: dict[str, list[tuple[Instance, bool]]] = defaultdict(list)
        openings: dict[str, list[tuple[Instance, bool]]] = defaultdict(list)
        for instance in self.slots.instances:
            unaccounted = self._ruled(instance, self._grounding.unaccounted(instance))
            start = self._compressor.opening(instance, unaccounted)
            if start and len(instance.alignment.table) == 1:
                openings[self._text(instance, start) or ""].append((instance, True))
            everything = list(range(len(instance.items)))
            kept = self._compressor.cut(instance, unaccounted) if any(unaccounted) else everything
            self._note(instance, unaccounted, kept)
            if kept and (text := self._text(instance, kept)):
                uses[text].append((instance, kept == everything))
        self._is_sparse = (
            sum(any(whole for _, whole in group) for group in uses.values()) <= SMALL_RULEBOOK
        )
        for text, text_uses in uses.items():
            self._widen(text, [instance for instance, _ in text_uses])
        templates = [
            template for text, group in uses.items() for template in self._templates(text, group)
        ]
        templates += self._shortened(openings, templates)
        templates = self._without_rare_wordings(templates)
        templates = (
            self._without_paraphrases(templates) if len(templates) > SMALL_RULEBOOK else templates
        )
        templates += list(self._retaken(templates))
        templates += list(crossovers(templates, self._aligner))
        slots = {
            part for template in templates for part in template.parts if isinstance(part, Slot)
        }
        endings = [alignment.tokens[-1] for alignment in self._alignments if alignment.clauses]
        stops = [token for token in endings if not is_word(token)]
        return Rulebook(
            templates,
            options=self.slots.options(slots),
            joints=self._joints(),
            order=self._order(),
            subjects=tuple(sorted(self._subjects)) if len(self._subjects) == 1 else (),
            attested=self.slots.attested(),
            avoided=self.slots.avoided(),
            capitals=self._capitals,
            stop_space=" " if 2 * sum(token[0] == " " for token in stops) > len(stops) else "",
            final_stop=2 * len(stops) >= len(endings),
        )

    def _ruled(self, instance: Instance, unaccounted: list[bool]) -> list[bool]:
        """Apply house rules to the flags: allowed words are accounted for, and banned ones are
        not."""
        items = instance.items
        words = [item.symbol if item.slot else item.text for item in items]
        for start, end, _ in self._rules.allowed.find(words):
            unaccounted[start:end] = [item.role == Role.FAULT for item in items[start:end]]
        for start, end, _ in self._rules.banned.find(words):
            unaccounted[start:end] = [True] * (end - start)
        return unaccounted

    def _shortened(
        self, openings: Mapping[str, Sequence[tuple[Instance, bool]]], whole: Sequence[Template]
    ) -> list[Template]:
        """Templates from the starts of longer sentences, for topics with too few whole ones."""
        counts = Counter[Topic]()
        for template in whole:
            counts[Pattern(template, self._aligner).topic] += int(template.count)
        known, used = {"", *(template.text for template in whole)}, dict(self.used)
        found = [
            replace(template, count=DERIVED_COUNT * template.count)
            for text, group in openings.items()
            if text not in known
            for template in self._templates(text, group)
            if counts[Pattern(template, self._aligner).topic] < PLENTIFUL_CLAUSES
        ]
        self.used = used
        return found

    def _retaken(self, templates: Sequence[Template]) -> Iterator[Template]:
        """Copies of the clauses that continue a chain, for when all their columns were stated
        before."""
        known = {(t.text, Pattern(t, self._aligner).topic.again) for t in templates}
        for pattern in (Pattern(template, self._aligner) for template in templates):
            template, (keys, again, *_) = pattern.template, pattern.topic
            is_chained = again and pattern.by_row and not template.opens
            if is_chained and (template.text, keys) not in known and pattern.columns >= {*keys}:
                known.add((template.text, keys))
                said = (f"said({name(key)})" for key in keys if key not in again)
                yield replace(
                    template, when=(*template.when, *said), count=DERIVED_COUNT * template.count
                )

    def _without_rare_wordings(self, templates: Sequence[Template]) -> list[Template]:
        """The templates without those about rows that have a rare trigram, on plentiful topics.

        Such clauses are recombined freely, which would spread one writer's oddity. The more clauses
        a column has, the more uses a trigram needs.
        """
        patterns = [Pattern(template, self._aligner) for template in templates]
        trigrams, topics, keys = Counter[Phrase](), Counter[Topic](), Counter[str]()
        for pattern in patterns:
            count = int(pattern.template.count)
            trigrams.update(dict.fromkeys(pattern.trigrams, count))
            keys.update(dict.fromkeys(pattern.keys, count))
            topics[pattern.topic] += count

        def is_usual(pattern: Pattern) -> bool:
            errors = min(keys[key] for key in pattern.keys) // CLAUSES_PER_ERROR
            if not pattern.by_row or (
                topics[pattern.topic] < PLENTIFUL_CLAUSES
                and (errors < MIN_TEXTS or len(pattern.keys) > 1)
            ):
                return True
            return all(trigrams[t] > max(min(errors, 2 * MIN_TEXTS), 1) for t in pattern.trigrams)

        allowed = self._rules.allowed
        return [p.template for p in patterns if is_usual(p) or allowed.first_in(p.template.text)]

    def _without_paraphrases(self, templates: Sequence[Template]) -> list[Template]:
        """The templates without those that paraphrase a category which texts spell out.

        "Expensive" tells less than a record's "more than £30" does.
        """
        types = (type_ for type_ in self._aligner.types if isinstance(type_, Category))
        spelled = {t.key for t in types if t.literal and t.attribute and not (t.codes or t.listed)}
        patterns = (Pattern(template, self._aligner) for template in templates)
        return [
            pattern.template
            for pattern in patterns
            if spelled.isdisjoint(
                {*pattern.keys} - {parse(s.expression).columns[0] for s in pattern.slots}
            )
        ]

    def _note(
        self, instance: Instance, unaccounted: Sequence[bool], kept: Sequence[int] | None
    ) -> None:
        """Count the wordings that were cut or that made a clause unusable, except false values."""
        items = instance.items
        left = (
            {n for n, is_bad in enumerate(unaccounted) if not is_bad} if kept is None else {*kept}
        )
        for is_left, indices in groupby(range(len(items)), key=left.__contains__):
            run = [items[index] for index in indices]
            words = spell([item.text for item in run]).strip(",; ")
            is_error = any(item.role == Role.FAULT for item in run)
            if not (is_left or is_error or self._rules.banned.first_in(words)):
                self.unexplained[words] += 1

    def _text(self, instance: Instance, kept: Sequence[int]) -> str | None:
        """The template text of the kept items, or None if it is not well formed."""
        items, clause = instance.items, instance.clause
        text = ""
        for previous, index in pairwise([-1, *kept]):
            item = items[index]
            # After a cut, a word keeps the wider of the two spaces, and a mark its own.
            spaced = item.text[0] == " " or (
                index - previous > 1
                and (item.slot or is_word(item.symbol))
                and items[previous + 1].text[0] == " "
            )
            words = str(item.slot) if item.slot else escaped(item.text.strip())
            text += f" {words}" if spaced else words
            if item.slot or index - previous > 1:
                text = _rejoined(text, words, self._language, is_slot=bool(item.slot))
        symbols = tuple(items[index].symbol for index in kept)
        if not _is_balanced(text) or symbols[-1] in ",;:(-–—/":
            return None
        inner = (items[index].text.strip() for index in kept[1:] if not items[index].slot)
        if any(word.istitle() and self._language.is_connective(word.lower()) for word in inner):
            return None  # A capitalised connective means that the writer left out a stop.
        if clause.opens:
            if not (is_word(symbols[0]) or is_slot(symbols[0]) or symbols[0] in "\"“$£€'"):
                return None
            text = capitalise(text.strip()) if self._capitals else text.strip()
        text = text if clause.opens else LINK + text
        closes = clause.closes or (clause.opens, joint(symbols)) in self._closing
        return text + ((clause.stop or ".") if closes else LINK)

    def _widen(self, text: str, instances: Sequence[Instance]) -> None:
        """Free a template from the conditions of its words that its own uses refute.

        Writers put "Breezy" before a strong wind, so once that is cut, the bare sentence also suits
        strong winds. Statements, times, changes and bands are never dropped.
        """
        pattern, uses = (
            Pattern(Template(text), self._aligner),
            TemplateUses(instances, self._thresholds),
        )
        stated = {match.entry.subject for match in pattern.statements}
        meant = {f for e in pattern.words for f in e.when if f.by_discourse or f.is_about_time}
        phrases = (m.entry for m in self._aligner.lexicon.conditions(pattern.symbols))
        bands = (fact for entry in phrases if words_of(entry.phrase) for fact in entry.when)
        meant |= {
            fact
            for fact in bands
            if pattern.columns.issuperset(fact.columns) and fact.operator in "<=>="
        }
        least = max(MIN_TEXTS, self._thresholds.noise * uses.count)
        refuted = [
            fact
            for fact in pattern.conditions
            if fact.subject not in stated and fact not in meant and not fact.is_about_time
            if sum(not holds for holds in uses.values(fact.text)) >= least
        ]
        if refuted:
            when = tuple(fact for fact in pattern.conditions if fact not in refuted)
            self._aligner.lexicon.add(Entry(pattern.symbols, when, seen=uses.count))

    def _templates(self, text: str, uses: Sequence[tuple[Instance, bool]]) -> Iterator[Template]:
        """The templates of a text: one for each set of its columns that had been stated before
        it."""
        pattern = Pattern(Template(text), self._aligner)
        if not pattern.is_sound or self._is_fragment(pattern):
            return
        groups = defaultdict(list)
        for instance, is_whole in uses:
            if pattern.holds(instance.alignment.table, instance.clause.said, instance.clause.row):
                groups[tuple(key for key in pattern.keys if key in instance.clause.said)].append(
                    (instance, is_whole)
                )
        for again, group in groups.items():
            instances = [instance for instance, _ in group]
            # A compressed clause may have lost a word that it needs. It is kept only if two clauses
            # gave it, and not where whole clauses are plentiful.
            whole = [instance for instance, is_whole in group if is_whole]
            is_remnant = len(uses) > 1 and (self._is_sparse or not pattern.slots or pattern.by_row)
            is_attested = bool(whole) or is_remnant
            is_redundant = len(instances[0].alignment.table) == 1 and not self._restated.issuperset(
                again
            )
            if not is_attested or is_redundant or len(group) < self._settings.min_count:
                continue
            when = [f"said({name(key)})" for key in again if key in pattern.columns]
            if not again and pattern.template.opens and self._is_anaphoric(pattern, instances):
                when.append("said()")
            if pattern.template.opens and self._is_one_sentence and len(self._subjects) != 1:
                when.append("not said()")
            when += self._constraints.conditions(pattern, instances, whole)
            backwards = sum(
                instance.clause.row < max(instance.clause.said[key] for key in again)
                for instance in instances
                if again
            )
            template = Template(
                text,
                tuple(when),
                len(group),
                backwards <= self._thresholds.recall * len(group) or self._in_order(again),
            )
            self.used |= {instance.clause: template for instance in instances}
            yield template

    def _is_fragment(self, pattern: Pattern) -> bool:
        is_bare = len(self._subjects) == 1 and self._subjects.isdisjoint(pattern.keys)
        return is_bare and not pattern.by_row and self._compressor.is_fragment(pattern.symbols[1:])

    def _in_order(self, again: Sequence[str]) -> bool:
        """Whether writers tell these columns' values in the order of their rows."""
        moves = [
            instance.clause.row >= instance.clause.said[key]
            for instance in self.slots.instances
            for key in again
            if key in instance.keys and key in instance.clause.said
        ]
        return sum(moves) >= self._thresholds.precision * len(moves)

    def _is_anaphoric(self, pattern: Pattern, instances: Sequence[Instance]) -> bool:
        """Whether the sentence leans on an earlier one, as "It is" does."""
        opened = any(not instance.clause.said for instance in instances)
        lacks_subject = len(self._subjects) == 1 and self._subjects.isdisjoint(pattern.keys)
        return lacks_subject or (bool(self._subjects) and not opened)

    def _order(self) -> SymbolPairs:
        """The pairs of keys that writers nearly always first speak of in one order."""
        counts: Counter[tuple[str, str]] = Counter()
        for instance in self.slots.instances:
            counts.update(
                product(instance.clause.said, instance.keys - instance.clause.said.keys())
            )
        together = Counter(
            pair for instance in self.slots.instances for pair in permutations(instance.keys, 2)
        )
        return frozenset(
            (first, second)
            for (first, second), n in counts.items()
            if n >= PLENTIFUL_CLAUSES
            and counts[second, first] + together[first, second] <= self._thresholds.noise * n
        )

    def _joints(self) -> dict[str, list[str]]:
        found: dict[str, set[str]] = defaultdict(set)
        patterns = {
            template: Pattern(template, self._aligner) for template in set(self.used.values())
        }
        for first, other in pairwise(self.slots.instances):
            ends = [joint(first.symbols)]
            ends += [patterns[self.used[first.clause]].joint] if first.clause in self.used else []
            starts = [lead(other.symbols, other.keys)]
            starts += [patterns[self.used[other.clause]].lead] if other.clause in self.used else []
            for end in ends:
                found[end].update(starts if not other.clause.opens else ())
        return {end: sorted(starts) for end, starts in found.items() if starts}


def _rejoined(text: str, words: str, language: Language, is_slot: bool) -> str:
    """The text with a word such as "an" in the form that the last words call for."""
    before = text.removesuffix(words)
    forms = "|".join(map(re.escape, [*language.short_joins, *language.joins]))
    found = re.search(rf"(?i)(?<![\w-])({forms}) ?$", before) if forms else None
    if not found:
        return text
    short = language.short_joins.get(found[1].lower(), found[1].lower())
    return (
        before[: found.start()]
        + language.joined(short, "" if is_slot else words, like=found[1])
        + words
    )


def _is_balanced(text: str) -> bool:
    return text.count("(") == text.count(")") and text.count('"') % 2 == 0
