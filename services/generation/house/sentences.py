"""Puts a person's sentences into the rulebook."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from ..alignment.aligner import Aligner
from ..analysis.facts import Fact, conjunction, conjuncts, parse
from ..lexicon import Entry, Phrase
from ..patterns import Pattern, Topic
from ..rulebook import Rulebook, Template
from .words import entry_of


def own_sentence(template: Template, when: Sequence[Fact], aligner: Aligner) -> Template:
    """One that is written wherever it applies. Its condition overrules what was learned of its
    words, but not what the person says of them. With no condition, it keeps their meanings,
    unless it is required."""
    pattern = Pattern(template, aligner)
    is_ruled = bool(when) or template.required
    words = [match.entry for match in pattern.statements if match.entry.is_house or not is_ruled]
    needs = [f for e in words for f in (e.when if e.is_house else e.states) if not f.by_discourse]
    return replace(template, when=tuple(dict.fromkeys(fact.text for fact in (*when, *needs))))


def add_meanings(templates: Sequence[Template], aligner: Aligner) -> None:
    """Each whole sentence becomes a phrase of the lexicon, so its condition binds the check."""
    alike: dict[Phrase, list[list[Fact]]] = defaultdict(list)
    for template in templates:
        facts = [fact for fact in map(parse, template.when) if not fact.by_discourse]
        alike[template.symbols(aligner.language)].append(facts)
    for symbols, variants in alike.items():
        either = " or ".join(map(conjunction, variants))
        when = variants[0] if len(variants) == 1 else [parse(either)] if all(variants) else []
        aligner.lexicon.add(entry_of(symbols, when))


class CountedSentences:
    """The sentences that have a count. Most come from a printed rulebook, as it had them."""

    def __init__(self, aligner: Aligner, learned: Sequence[Template]) -> None:
        """`aligner` has the lexicon as it was learned."""
        self._aligner = aligner
        patterns = [Pattern(template, aligner) for template in learned]
        self._printed = {
            (p.template.text, frozenset(conjuncts(*p.conditions))): p.template for p in patterns
        }
        self._in_order = {_kind(p.topic): p.template.in_order for p in patterns}
        self._learned = dict(aligner.lexicon.entries)

    def unchanged(self, template: Template, when: Sequence[Fact]) -> Template | None:
        return self._printed.get((template.text, frozenset(when)))

    def add(self, edited: Sequence[Template], rulebook: Rulebook) -> None:
        """Each needs just what its own condition says, and what the person's words do."""
        aligner, shared = self._aligner, dict[Phrase, list[Fact]]()
        templates = list(map(self._with_words, edited))
        for template in templates:
            facts = list(map(parse, template.when))
            known = shared.setdefault(template.symbols(aligner.language), facts)
            known[:] = [fact for fact in known if fact in facts and fact.operator != "said"]
        for template in templates:
            symbols = template.symbols(aligner.language)
            if symbols in shared:
                self._pin(symbols, rulebook)
                when = tuple(shared.pop(symbols))
                aligner.lexicon.add(Entry(symbols, when, self._lost(symbols, when), seen=1))
        for template in templates:
            in_order = self._in_order.get(_kind(Pattern(template, aligner).topic), True)
            rulebook.templates.append(replace(template, in_order=in_order))

    def _with_words(self, template: Template) -> Template:
        """Without what was printed of a word that the person has since defined."""
        when = list(map(parse, template.when))
        for _, _, entry in Pattern(template, self._aligner).statements:
            if entry.is_house:
                old = self._learned.get(entry.phrase, entry)
                when = [*(fact for fact in when if fact not in conjuncts(*old.when)), *entry.when]
        return replace(template, when=tuple(dict.fromkeys(fact.text for fact in when)))

    def _pin(self, symbols: Phrase, rulebook: Rulebook) -> None:
        """Other sentences with these words keep their conditions."""
        for index, other in enumerate(rulebook.templates):
            if other.symbols(self._aligner.language) == symbols:
                when = tuple(fact.text for fact in Pattern(other, self._aligner).conditions)
                rulebook.templates[index] = replace(other, when=when)

    def _lost(self, symbols: Phrase, when: Sequence[Fact]) -> tuple[Fact, ...]:
        """What the sentence states that its words no longer do. "Dry" edited to "No rain" still
        states that the sum is low, and "Rain" with another condition states that one."""
        inner = [match.entry for match in self._aligner.lexicon.statements(symbols)]
        for entry in (
            candidate for candidate in inner if not {*conjuncts(*candidate.states)} <= {*when}
        ):
            if overruling := tuple(fact for fact in when if fact.subject is entry.subject):
                return overruling
        kept = {entry.subject for entry in inner}
        meanings = (entry.states for entry in self._learned.values() if entry.states)
        found = (m for m in meanings if {*conjuncts(*m)} <= {*when} and m[0].subject not in kept)
        return next((meaning for meaning in found if len(meaning[0].subject.columns) == 1), ())


def _kind(topic: Topic) -> Topic:
    """The topic, whatever order its clauses keep."""
    return topic._replace(in_order=True)


def join(
    added: Sequence[Template], learned: Sequence[Template], aligner: Aligner, book: Rulebook
) -> None:
    """A new clause goes before and after whatever the writers' clauses on its topic do."""
    by_topic = defaultdict(list)
    for pattern in (Pattern(template, aligner) for template in learned):
        by_topic[_kind(pattern.topic)].append(pattern)
    patterns = [Pattern(template, aligner) for template in added]
    leads = [pattern.lead for pattern in patterns if not pattern.template.opens]
    known = {lead for followers in book.joints.values() for lead in followers}
    for pattern in patterns:
        like = by_topic.get(_kind(pattern.topic), [])
        if pattern.joint not in book.joints:
            after = {lead for other in like for lead in book.joints.get(other.joint, ())}
            book.joints[pattern.joint] = sorted(after if like else {*leads})
    for pattern in (
        candidate
        for candidate in patterns
        if candidate.lead in leads and candidate.lead not in known
    ):
        theirs = {other.lead for other in by_topic.get(_kind(pattern.topic), [])}
        for allowed in book.joints.values():
            allowed += [pattern.lead] * (pattern.lead not in allowed and not theirs.isdisjoint(allowed))
