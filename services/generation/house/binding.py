"""Applies house rules to what was learned, so that they bind both the writer and the check."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from ..alignment.aligner import Aligner
from ..analysis.facts import Fact, conjunction, conjuncts, parse
from ..analysis.tables import FactTable
from ..columns.base import FAR
from ..lexicon import WORDS, phrase_of
from ..patterns import Pattern
from ..rulebook import Obligation, Rulebook, Slot, Template
from . import sentences, words
from .expressions import Expressions
from .rules import HouseRules, at
from .slots import SlotMaker


def bind(
    rules: HouseRules, aligner: Aligner, rulebook: Rulebook, tables: Sequence[FactTable]
) -> None:
    """Apply house rules to the aligner and the rulebook, in place.

    A sentence with a count is either unchanged from the learned one and is `kept`, or it is
    `edited`. A sentence with no count is the house's own. Words are defined before the last two
    kinds are added, since those take on the words' conditions.
    """
    expressions, learned = Expressions(tables[0].series.columns), list(rulebook.templates)
    slots, counted_sentences = (
        SlotMaker(rules, aligner, rulebook, tables),
        sentences.CountedSentences(aligner, learned),
    )
    given = [
        (
            expressions.template(sentence.text).reworded(rules.replaced),
            expressions.conditions(sentence.when),
            index,
        )
        for index, sentence in enumerate(rules.sentences)
    ]
    counted = {
        index: (counted_sentences.unchanged(template, when), count)
        for template, when, index in given
        if (count := rules.sentences[index].count) and not rules.sentences[index].is_own
    }
    kept = {old: replace(old, count=count) for old, count in counted.values() if old}
    rulebook.templates = [kept.get(t, t) for t in learned if t in kept or not rules.complete]
    _add_words(rules, expressions, aligner, rulebook)
    edited = []
    for template, when, index in given:
        old, count = counted.get(index, (None, None))
        with at("sentences", index, "text"):
            template = template if old else slots.adopt(template, insist=count is None)
        if count is None:
            template = replace(template, required=rules.sentences[index].required)
            rulebook.house.append(sentences.own_sentence(template, when, aligner))
        elif not old:
            edited.append(replace(template, when=tuple(map(str, when)), count=count))
    counted_sentences.add(edited, rulebook)
    sentences.join(edited, learned, aligner, rulebook)
    sentences.add_meanings(rulebook.house, aligner)
    slots.add_forms()
    stated = _stated((*rulebook.templates, *rulebook.house), aligner)
    owed = [*([] if rules.complete else rulebook.obligations), *_owed(rules, expressions, slots)]
    # A column whose sentences were all taken out of the file is not meant to be stated.
    dropped = _stated(learned, aligner) - stated
    rulebook.obligations = [
        obligation for obligation in owed if aligner.type_of(obligation.fact).key not in dropped
    ]
    for when in map(expressions.conditions, rules.require):
        rulebook.obligations += _required(when, stated, aligner, tables)
    _remove_banned(rules, rulebook)
    rulebook.allowed += (*rules.allow, *rules.replace.values())


def _add_words(
    rules: HouseRules, expressions: Expressions, aligner: Aligner, rulebook: Rulebook
) -> None:
    listed = set()
    for word in rules.words:
        say, when = rules.replaced(word.say), expressions.conditions(word.when)
        entry = words.entry_of(phrase_of(say, aligner.language), when)
        old = aligner.lexicon.entries.get(entry.phrase)
        listed.add(entry.phrase)
        if not (word.count and old and {*conjuncts(*old.when)} == {*when}):
            words.define(say, entry, aligner, rulebook)
    for slot, options in rulebook.options.items():
        if rules.complete and slot.endswith(f":{WORDS}}}"):
            options[:] = [
                o for o in options if phrase_of(o.form.pattern, aligner.language) in listed
            ]


def _remove_banned(rules: HouseRules, rulebook: Rulebook) -> None:
    def is_clean(parts: Sequence[str | Slot]) -> bool:
        return not any(isinstance(part, str) and rules.banned.first_in(part) for part in parts)

    rulebook.templates = [template for template in rulebook.templates if is_clean(template.parts)]
    for options in rulebook.options.values():
        options[:] = [option for option in options if is_clean([option.form.pattern])]


def _stated(templates: Iterable[Template], aligner: Aligner) -> set[str]:
    patterns = (Pattern(template, aligner) for template in templates)
    return {key for pattern in patterns for key in (*pattern.keys, *pattern.columns)}


def _owed(rules: HouseRules, expressions: Expressions, slots: SlotMaker) -> Iterator[Obligation]:
    for owed in rules.owed:
        type_ = slots.type_of(expressions.fact(owed.fact).text)
        when = tuple(map(str, expressions.conditions(owed.when)))
        flags = owed.model_dump(exclude={"fact", "when", "within", "twin"})
        twin = owed.twin and expressions.column(owed.twin).name
        slack = FAR if owed.within is None else owed.within
        yield Obligation(type_.expression, when, slack, twin=twin, **flags)


def _required(
    when: Sequence[Fact], stated: set[str], aligner: Aligner, tables: Sequence[FactTable]
) -> Iterator[Obligation]:
    """The obligations of a `require` rule: one for each column that makes its condition hold.

    An attribute beside it, as in "frost by night", only says when the rule applies.
    """
    columns = list(dict.fromkeys(column for fact in when for column in fact.columns))
    columns = (
        [c for c in columns if not aligner.is_attribute(c) and not aligner.is_clock(c)]
        or [c for c in columns if c in stated]
        or columns
    )
    for column in columns:
        type_ = aligner.type_of_key(column)
        picks = (
            f"{type_.expression} == {fact.subject}"
            for fact in when
            if fact.subject.picked is type_.fact and fact.subject is not type_.fact
        )
        conditions = dict.fromkeys(parse(text).text for text in (*map(str, when), *picks))
        meanings = {e.states for e in aligner.lexicon.entries.values() if e.states}
        meanings_of_column = (
            states for states in meanings if states[0].subject.columns == (column,)
        )
        told_by = sorted(
            conjunction(states) for states in meanings_of_column if _implies(states, when, tables)
        )
        yield Obligation(
            type_.expression,
            tuple(conditions),
            type_.tolerance,
            told_by=(*told_by,),
            is_required=True,
        )


def _implies(states: Sequence[Fact], when: Sequence[Fact], tables: Sequence[FactTable]) -> bool:
    """Whether words with this meaning imply the condition on their column in the training series.

    "Rain" implies that max(rain) > 0, and "dry" does not.
    """
    on_column = [fact for fact in when if states[0].subject.columns[0] in fact.columns]
    worded = [s for s in tables if any(s.holds(states, row) for row in range(len(s)))]
    if not worded:
        return any(fact.subject is states[0].subject for fact in on_column)
    return all(any(table.holds(on_column, row) for row in range(len(table))) for table in worded)
