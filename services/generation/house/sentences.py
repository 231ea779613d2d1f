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
    """The template of a house sentence, which is written wherever it applies.

    Its condition overrides the learned meanings of its words, but not the person's own. With no
    condition it keeps the learned meanings, unless it is required.
    """
    pattern = Pattern(template, aligner)
    is_ruled = bool(when) or template.required
    words = [match.entry for match in pattern.statements if match.entry.is_house or not is_ruled]
    needs = [f for e in words for f in (e.when if e.is_house else e.states) if not f.by_discourse]
    return replace(template, when=tuple(dict.fromkeys(fact.text for fact in (*when, *needs))))


def add_meanings(templates: Sequence[Template], aligner: Aligner) -> None:
    """Add each whole sentence to the lexicon as a phrase, so that the check enforces its
    condition."""
    alike: dict[Phrase, list[list[Fact]]] = defaultdict(list)
    for template in templates:
        facts = [fact for fact in map(parse, template.when) if not fact.by_discourse]
        alike[template.symbols(aligner.language)].append(facts)
    for symbols, variants in alike.items():
        either = " or ".join(map(conjunction, variants))
        when = variants[0] if len(variants) == 1 else [parse(either)] if all(variants) else []
        aligner.lexicon.add(entry_of(symbols, when))


class CountedSentences:
    """The file's sentences that have a count, which mostly come from a printed rulebook."""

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
        """The learned template that was printed with this text and condition, if there is one."""
        return self._printed.get((template.text, frozenset(when)))

    def add(self, edited: Sequence[Template], rulebook: Rulebook) -> None:
        """Add edited sentences. Each needs only its own condition and those of the person's
        words."""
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
        """The template with the person's definitions of its words in place of the printed ones."""
        when = list(map(parse, template.when))
        for _, _, entry in Pattern(template, self._aligner).statements:
            if entry.is_house:
                old = self._learned.get(entry.phrase, entry)
                when = [*(fact for fact in when if fact not in conjuncts(*old.when)), *entry.when]
        return replace(template, when=tuple(dict.fromkeys(fact.text for fact in when)))

    def _pin(self, symbols: Phrase, rulebook: Rulebook) -> None:
        """Copy the current conditions into other templates with these words, so that they keep
        them."""
        for index, other in enumerate(rulebook.templates):
            if other.symbols(self._aligner.language) == symbols:
                when = tuple(fact.text for fact in Pattern(other, self._aligner).conditions)
                rulebook.templates[index] = replace(other, when=when)

    def _lost(self, symbols: Phrase, when: Sequence[Fact]) -> tuple[Fact, ...]:
        """The conditions that an edited sentence states and its words no longer do.

        "Dry" edited to "No rain" still states that the sum is low.
        """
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
    """The topic without its `in_order` flag."""
    return topic._replace(in_order=True)


def join(
    added: Sequence[Template], learned: Sequence[Template], aligner: Aligner, book: Rulebook
) -> None:
    """Let each new clause follow and precede whatever the learned clauses on its topic do."""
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
            if pattern.lead not in allowed and not theirs.isdisjoint(allowed):
                allowed.append(pattern.lead)
