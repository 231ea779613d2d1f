"""A rulebook as a probabilistic grammar: a topic gives a template, and a slot gives a form."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from ..analysis.facts import Fact
from ..grammars.grammar import Grammar, Right, Symbol
from ..lexicon import WORDS, phrase_of
from ..rulebook import Slot
from ..writers import RuleRow
from .choice_model import ChoiceModel
from .compiled import CompiledRulebook
from .drafts import PlannedClause

TEXT = "Text"


def grammar(compiled: CompiledRulebook) -> Grammar:
    """The grammar with its probabilities before any data is seen. Each form is one terminal."""
    counts: dict[tuple[str, Right], float] = defaultdict(float)
    house = [(pattern.topic, [pattern]) for pattern in compiled.house]
    for topic, patterns in (*compiled.patterns.items(), *house):
        seen = sum(pattern.template.count for pattern in patterns)
        counts[TEXT, (Symbol(str(topic)), Symbol(TEXT))] += seen / 2
        counts[TEXT, (Symbol(str(topic)),)] += seen / 2
        for template in (pattern.template for pattern in patterns):
            parts = ([Symbol(str(p))] if isinstance(p, Slot) else p.split() for p in template.parts)
            right = [item for part in parts for item in part]
            if template.closes:
                right.append(template.stop)
            counts[str(topic), tuple(right)] += template.count
    for slot, options in compiled.rulebook.options.items():
        for form, seen in options:
            is_words = "{" not in form.pattern
            counts[slot, (str(form) if is_words else f"<{slot[1:-1]}: {form}>",)] += seen
    return Grammar(TEXT, counts)


def rule_rows(compiled: CompiledRulebook, choice_model: ChoiceModel) -> Iterator[RuleRow]:
    """The templates and forms as rows of the view `rules`."""
    for topic, patterns in compiled.patterns.items():
        total = sum(pattern.template.count for pattern in patterns)
        likelier = choice_model.triggers(compiled.templates[topic])
        for pattern, features in zip(patterns, likelier, strict=True):
            text, count = pattern.template.text, pattern.template.count
            triggers = _triggers(pattern.conditions, features)
            yield RuleRow(None, str(topic), text, count / total, round(count), triggers)
    for pattern in compiled.house:
        always = "Required." if pattern.template.required else "A house rule."
        triggers = f"{always} {_triggers(pattern.conditions, ())}".strip()
        yield RuleRow(None, str(pattern.topic), pattern.template.text, 1, 0, triggers)
    entries = compiled.aligner.lexicon.entries
    for slot, options in compiled.rulebook.options.items():
        total = sum(option.seen for option in options)
        for form, seen in options:
            entry = entries.get(phrase_of(form.pattern, compiled.language))
            when = entry.when if entry and slot.endswith(f":{WORDS}}}") else ()
            yield RuleRow(None, slot, str(form), seen / total, round(seen), _triggers(when, ()))


def derivation(clauses: Sequence[PlannedClause]) -> tuple[str, ...]:
    """The rules that a draft used, each once."""
    rules = []
    for pattern, _, fillers in clauses:
        rules.append(f"{pattern.topic} -> {pattern.template.text}")
        rules += [f"{slot} -> {f.form}" for slot, f in zip(pattern.slots, fillers, strict=True)]
    return tuple(dict.fromkeys(rules))


def _triggers(conditions: Sequence[Fact], likelier: Sequence[str]) -> str:
    parts = {"Only if": [fact.text for fact in conditions], "Likelier when": likelier}
    return " ".join(f"{name} {'; '.join(items)}." for name, items in parts.items() if items)
