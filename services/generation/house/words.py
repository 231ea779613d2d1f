"""Puts a person's words into the lexicon, in place of what was learned of them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..alignment.aligner import Aligner
from ..analysis.facts import Fact, conjunction, parse
from ..columns.base import Form
from ..lexicon import WORDS, Entry, Phrase, is_slot, phrase_of
from ..patterns import Pattern
from ..rulebook import Option, Rulebook, Slot, Template
from ..tokens import is_word
from .phrases import Replacer


def entry_of(phrase: Phrase, when: Sequence[Fact]) -> Entry:
    """The entry of a person's phrase. It states the conditions that share the first one's
    subject."""
    states = (fact for fact in when if fact.subject is when[0].subject and fact.columns)
    return Entry(phrase, tuple(when), tuple(states))


def define(say: str, entry: Entry, aligner: Aligner, rulebook: Rulebook) -> None:
    """Give a phrase its meaning. Where that holds, it is preferred to other words on its
    subject."""
    lexicon, columns = aligner.lexicon, {c for fact in entry.states for c in fact.columns}
    users = [t for t in rulebook.templates if _has(t.symbols(aligner.language), entry.phrase)]
    is_known = entry.phrase in lexicon.entries or any(
        _merely_contains(other, entry) for other in lexicon.entries.values()
    )
    for other in [other for other in lexicon.entries.values() if _merely_contains(other, entry)]:
        kept = [fact for fact in other.when if columns.isdisjoint(fact.columns)]
        lexicon.add(other._replace(when=(*entry.when, *kept), states=()))
    lexicon.add(entry)
    rulebook.allowed += (say,)
    if not entry.states:
        return
    for index, template in enumerate(rulebook.templates):
        if template in users:
            rulebook.templates[index] = _without_bands(template, entry)
    if not (users and is_known):
        rulebook.templates += _variants(say, entry, aligner, rulebook.templates)
    _prefer(entry, aligner, rulebook)
    _offer(say, entry, aligner, rulebook)


def _offer(say: str, entry: Entry, aligner: Aligner, rulebook: Rulebook) -> None:
    """Let a phrase fill the slots that take terms for its subject, beside the same neighbours."""
    cell = entry.subject.operands[0] if entry.subject.operator == "point" else entry.subject
    for slot in {Slot(cell.text, WORDS), Slot(cell.picked.text, WORDS)}:
        options = rulebook.options.setdefault(str(slot), [])
        phrases = [phrase_of(option.form.pattern, aligner.language) for option in options]
        if entry.phrase not in phrases:
            firsts, lasts = ({phrase[end] for phrase in phrases} for end in (0, -1))
            known = rulebook.attested
            rulebook.attested |= {
                (left, entry.phrase[0]) for left, right in known if right in firsts
            }
            rulebook.attested |= {
                (entry.phrase[-1], right) for left, right in known if left in lasts
            }
            options.append(Option(Form(say), sum(option.seen for option in options) or 1))
        users = [
            (n, Pattern(t, aligner)) for n, t in enumerate(rulebook.templates) if slot in t.parts
        ]
        for index, pattern in users:
            _widen(index, pattern, entry, aligner, rulebook)


def _widen(index: int, pattern: Pattern, entry: Entry, aligner: Aligner, book: Rulebook) -> None:
    """Extend a template's band to cover a redefined term.

    If writers had "{speed:words}, up to" only from 34 knots and a gale now begins at 30, so does
    the template. A word of its own, such as "severe", keeps its band.
    """
    worded = {fact for word in pattern.words for fact in word.when}
    bands = [fact for fact in pattern.conditions if _is_band(fact, entry) and fact not in worded]
    if bands:
        rest = [fact for fact in pattern.conditions if fact not in bands]
        either = parse(f"{conjunction(bands)} or {conjunction(entry.when)}")
        book.templates[index] = replace(pattern.template, when=tuple(map(str, (*rest, either))))
        shared = (fact for fact in rest if fact.text not in pattern.template.when)
        aligner.lexicon.add(Entry(pattern.symbols, tuple(shared), seen=1))


def _is_band(fact: Fact, entry: Entry) -> bool:
    """Whether a condition is on the entry's subject, or on the column whose extreme that is."""
    return fact.subject in (entry.subject, entry.subject.picked)


def _without_bands(template: Template, entry: Entry) -> Template:
    return replace(template, when=tuple(w for w in template.when if not _is_band(parse(w), entry)))


def _has(symbols: Phrase, phrase: Phrase) -> bool:
    return any(symbols[n : n + len(phrase)] == phrase for n in range(len(symbols)))


def _merely_contains(other: Entry, entry: Entry) -> bool:
    """Whether a longer phrase only uses the entry's, as "gale, up to" does and "severe gale" does
    not."""
    words = [symbol for symbol in other.phrase if is_word(symbol) and not is_slot(symbol)]
    is_term = bool(other.states) and len(words) > sum(map(is_word, entry.phrase))
    return other.phrase != entry.phrase and _has(other.phrase, entry.phrase) and not is_term


def _competing(pattern: Pattern, entry: Entry) -> list[Entry]:
    """The pattern's learned words on the entry's subject."""
    stated = (match.entry for match in pattern.statements)
    return [
        other
        for other in stated
        if not other.is_house and other.subject in (entry.subject, entry.subject.picked)
    ]


def _variants(
    say: str, entry: Entry, aligner: Aligner, templates: Sequence[Template]
) -> Iterator[Template]:
    """Copies of templates with a new term in place of one on the same scale: "Near gale" for
    "Gale"."""
    patterns = [Pattern(template, aligner) for template in templates]
    scale = {competitor.phrase for pattern in patterns for competitor in _competing(pattern, entry)}
    texts = {template.text for template in templates}
    for pattern in patterns if len(scale) > 1 else ():
        for competitor in _competing(pattern, entry):
            old = " ".join(symbol for symbol in competitor.phrase if is_word(symbol))
            template = pattern.template.reworded(Replacer({old: say[0].lower() + say[1:]}))
            if template.text not in texts:
                texts.add(template.text)
                yield _without_bands(template, entry)


def _prefer(entry: Entry, aligner: Aligner, rulebook: Rulebook) -> None:
    patterns = [Pattern(template, aligner) for template in rulebook.templates]
    topics = {p.topic for p in patterns if any(m.entry is entry for m in p.statements)}
    unless = parse(f"not ({conjunction(entry.when)})")
    for index, pattern in enumerate(patterns):
        if pattern.topic in topics and _competing(pattern, entry):
            when = (*pattern.template.when, unless.text)
            rulebook.templates[index] = replace(pattern.template, when=when)
