"""Prints a rulebook as TOML, in the format that house rules have."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from ..alignment.aligner import Aligner
from ..analysis.facts import Fact, conjunction, parse
from ..columns.base import FAR
from ..lexicon import WORDS, Entry, phrase_of
from ..patterns import Pattern, Topic
from ..rulebook import Rulebook, Slot
from .rules import HouseRules, OwedRule

HEADER = """\
# All that this generator may say. Edit it, and give it back with `potka induce --rules FILE`.
# A sentence or a word is written only where its condition, `when`, holds. Its `count` is how
# often the writers used it. A sentence with no count is written wherever it applies.
# A sentence that opens or ends with … is a clause, and joins others.

complete = true  # Nothing is learned beside what stands here."""


def toml(rules: HouseRules, aligner: Aligner, rulebook: Rulebook) -> str:
    """The rulebook as TOML. `rules` are the house rules that the generator was given."""
    patterns = [Pattern(template, aligner) for template in rulebook.templates]
    blocks = [
        HEADER,
        *_given(rules),
        *_words(rules, patterns, aligner, rulebook),
        *_sentences(rules, patterns),
        *_owed(rulebook),
        *_forms(patterns, rulebook),
    ]
    return "\n\n".join(blocks) + "\n"


def _given(rules: HouseRules) -> Iterator[str]:
    lists = {"ban": rules.ban, "allow": rules.allow, "require": rules.require}
    yield _toml_table("", lists)
    for name, toml_table in rules.model_dump(include={"replace", "forms"}).items():
        if toml_table:
            yield _toml_table(
                f"[{name}]", {_value(key): value for key, value in toml_table.items()}
            )
    for column, limits in rules.columns.items():
        yield _toml_table(f"[columns.{_value(column)}]", {"valid": limits.valid})


def _owed(rulebook: Rulebook) -> Iterator[str]:
    learned = [obligation for obligation in rulebook.obligations if not obligation.is_required]
    if learned:
        yield _comment(
            "What a complete draft states: a `fact`, `when` it is owed, `within` what distance,",
            "and whether `in_words`. `share` is how often the writers did.",
        )
    for obligation in learned:
        same = {
            key: value
            for key, value in obligation._asdict().items()
            if key in OwedRule.model_fields
        }
        when = conjunction(map(parse, obligation.when)) or None
        within = obligation.slack if obligation.slack < FAR else None
        owed = OwedRule.model_validate(same | {"when": when, "within": within})
        yield _toml_table("[[owed]]", owed.model_dump(exclude_defaults=True))


def _words(
    rules: HouseRules, patterns: Sequence[Pattern], aligner: Aligner, rulebook: Rulebook
) -> Iterator[str]:
    spelled: dict[Entry, str] = {}
    for slot, options in rulebook.options.items():
        for form, _ in options if slot.endswith(f":{WORDS}}}") else ():
            if entry := aligner.lexicon.entries.get(phrase_of(form.pattern, aligner.language)):
                spelled.setdefault(entry, form.pattern)
    for entry in (match.entry for pattern in patterns for match in pattern.statements):
        if phrase_of(" ".join(entry.phrase), aligner.language) == entry.phrase:
            spelled.setdefault(entry, " ".join(entry.phrase))
    by_subject = defaultdict(list)
    for entry, say in spelled.items():
        if entry.states and not entry.is_house:
            when = conjunction((*entry.states, *entry.when))
            fields = {"say": say, "when": when, "count": entry.seen}
            by_subject[entry.subject.text].append((-entry.seen, _toml_table("[[words]]", fields)))
    own_words = {phrase_of(say, aligner.language) for e, say in spelled.items() if not e.is_house}
    for word in rules.words:
        entry = aligner.lexicon.entries.get(phrase_of(rules.replaced(word.say), aligner.language))
        if entry and entry.is_house and entry.phrase not in own_words:
            yield _toml_table("[[words]]", {"say": word.say, "when": word.when})
    for subject, toml_tables in sorted(by_subject.items()):
        yield _comment(f"Words for {subject}")
        yield from (toml_table for _, toml_table in sorted(toml_tables))


def _sentences(rules: HouseRules, patterns: Sequence[Pattern]) -> Iterator[str]:
    if house_sentences := [sentence for sentence in rules.sentences if sentence.is_own]:
        yield _comment("The house's own sentences")
        yield from (
            _toml_table("[[sentences]]", sentence.model_dump(exclude_defaults=True))
            for sentence in house_sentences
        )
    topics: dict[str, list[Pattern]] = defaultdict(list)
    for pattern in sorted(patterns, key=lambda pattern: -pattern.template.count):
        topics[_title(pattern.topic)].append(pattern)
    for title, alike in topics.items():
        yield _comment(title)
        for pattern in alike:
            text, count = pattern.template.text, pattern.template.count
            when = conjunction(_plainest_first(pattern.conditions))
            yield _toml_table("[[sentences]]", {"text": text, "when": when or None, "count": count})


def _plainest_first(conditions: Iterable[Fact]) -> list[Fact]:
    return sorted(conditions, key=lambda fact: fact.by_discourse)


def _title(topic: Topic) -> str:
    keys = (f"{key} (again)" if key in topic.again else key for key in topic.keys)
    return f"{'Sentences' if topic.opens else 'Clauses'} on {', '.join(keys)}"


def _forms(patterns: Sequence[Pattern], rulebook: Rulebook) -> Iterator[str]:
    slots: set[Slot] = {slot for pattern in patterns for slot in pattern.slots}
    lines = [
        f"  {slot}: {' | '.join(str(form) for form, _ in rulebook.options.get(str(slot), ()))}"
        for slot in sorted(slots)
    ]
    if lines:
        yield _comment(
            "Learned from the texts, a slot gives its value x in one of these forms:", *lines
        )


def _toml_table(header: str, values: Mapping[str, object]) -> str:
    lines = (f"{key} = {_value(value)}" for key, value in values.items() if value is not None)
    return "\n".join([header, *lines]).strip()


def _value(value: object) -> str:
    """A value in TOML, which writes strings, numbers and booleans as JSON does."""
    if isinstance(value, tuple):
        return f"[{', '.join(map(_value, value))}]"
    if isinstance(value, float):
        value = int(value) if value.is_integer() else float(f"{value:.12g}")
    return _printable(json.dumps(value, ensure_ascii=False))


def _comment(*lines: str) -> str:
    return "\n".join(f"# {_printable(line)}" for line in lines)


def _printable(text: str) -> str:
    """The text with control characters escaped, so that it is one line and safe in a terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]", lambda m: f"\\u{ord(m[0]):04x}", text)
