"""Refuses the mistakes in house rules, and names the rules that never apply."""

from collections.abc import Iterator, Sequence

from ...errors import InputError
from ...readers.diagnostics import quoted
from ...readers.items import Column
from ..analysis.facts import Fact
from ..analysis.tables import FactTable
from ..lexicon import WORDS
from ..rulebook import Rulebook, Slot
from ..settings import GeneratorSettings
from ..tokens import fold, tokenize
from .expressions import Expressions
from .phrases import Phrases
from .rules import HouseRules, Path, at, line_of, located, read


def validate(
    settings: GeneratorSettings, columns: Sequence[Column], name: str = "the rules"
) -> HouseRules:
    """Read the settings' house rules and check them against the columns. `name` is for messages."""
    if settings.writer != "conditioned":
        raise InputError(
            "House rules need the full preset, with no --template. If they are the champion's, "
            "choose another --name, or drop them with an empty --rules file."
        )
    source = settings.rules
    rules, expressions = read(source, name), Expressions(columns)
    with located(source, name):
        _check_wordings(rules)
        _check_words(rules, expressions)
        _check_sentences(rules, expressions)
        for index, text in enumerate(rules.require):
            with at("require", index):
                facts = expressions.conditions(text)
                if not any(f.columns for f in facts) or any(f.by_discourse for f in facts):
                    raise InputError(f"{quoted(text)} is no fact of the table.")
        for index, owed in enumerate(rules.owed):
            with at("owed", index, "fact"):
                expressions.template(f"{{{expressions.fact(owed.fact)}}}")
            with at("owed", index, "when"):
                expressions.conditions(owed.when)
            with at("owed", index, "twin"):
                expressions.column(owed.twin or columns[0].name)
        for column, limits in rules.columns.items():
            with at("columns", column):
                if expressions.column(column).kind != "number":
                    raise InputError(f"valid is for numbers, and {column} has none.")
            with at("columns", column, "valid"):
                if limits.valid[0] > limits.valid[1]:
                    raise InputError("valid takes the lowest value first.")
    return rules


def unused_rule_notes(
    source: str, tables: Sequence[FactTable], sayable: Sequence[str], rulebook: Rulebook
) -> Iterator[str]:
    """A note on each rule that never applies. `sayable` are the training texts."""
    rules, expressions = read(source), Expressions(tables[0].series.columns)
    conditions: dict[Path, str | None] = {("require", n): t for n, t in enumerate(rules.require)}
    conditions |= {("words", n): w.when for n, w in enumerate(rules.words) if w.count is None}
    conditions |= {("sentences", n): s.when for n, s in enumerate(rules.sentences) if s.is_own}
    causes = {
        path: f"{text} holds for none of the series"
        for path, text in conditions.items()
        if _never(expressions.conditions(text), tables)
    }
    phrases: dict[Path, str] = {("replace", old): old for old in rules.replace}
    phrases |= {(key, n): p for key in ("ban", "allow") for n, p in enumerate(getattr(rules, key))}
    texts = [
        tokenize(text) for text in (*sayable, *(sentence.text for sentence in rules.sentences))
    ]
    for path, phrase in phrases.items():
        if not any(map(any, map(Phrases([phrase]).find, texts))):
            causes[path] = f"no text has {quoted(phrase)}"
    templates = (*rulebook.templates, *rulebook.house)
    slots = {
        str(part) for template in templates for part in template.parts if isinstance(part, Slot)
    }
    wordings = [option.form.pattern for slot in slots for option in rulebook.options.get(slot, ())]
    wordings += [template.text for template in templates]
    for index, word in enumerate(rules.words):
        if word.count is None and not any(map(Phrases([word.say]).first_in, wordings)):
            causes.setdefault(("words", index), f"no sentence has a place for {quoted(word.say)}")
    cells = {cell for table in tables for row in table.series.rows for cell in row}
    causes |= {("forms", v): f"no cell holds {quoted(v)}" for v in rules.forms if v not in cells}
    for line, cause in sorted((line_of(source, path), cause) for path, cause in causes.items()):
        yield f"The rule on line {line} never applies to the training data: {cause}."


def _never(conditions: Sequence[Fact], tables: Sequence[FactTable]) -> bool:
    facts = [fact for fact in conditions if not fact.by_discourse]
    return not any(table.holds(facts, row) for table in tables for row in range(len(table)))


def _check_wordings(rules: HouseRules) -> None:
    for index, phrase in enumerate(rules.allow):
        with at("allow", index):
            _refuse_banned(phrase, rules)
    for old, new in rules.replace.items():
        with at("replace", old):
            _refuse_banned(new, rules)
            if other := Phrases(rules.replace.keys() - {old}).first_in(new):
                raise InputError(f"{quoted(new)} has {quoted(other)}, which is replaced too.")
    for value, forms in rules.forms.items():
        by_preceding_word: dict[str, str] = {}
        for index, form in enumerate(forms):
            with at("forms", value, index):
                if " " not in form:
                    raise InputError(
                        f'give {quoted(form)} with the word that comes before it, as in "u Puli".'
                    )
                if (other := by_preceding_word.setdefault(fold(form.split()[0]), form)) != form:
                    raise InputError(f"{quoted(form)} conflicts with {quoted(other)}.")


def _check_words(rules: HouseRules, expressions: Expressions) -> None:
    meanings: dict[tuple[str, ...], set[Fact]] = {}
    for index, word in enumerate(rules.words):
        with at("words", index, "when"):
            when = set(expressions.conditions(word.when))
            if meanings.setdefault(tuple(map(fold, tokenize(word.say))), when) != when:
                raise InputError(
                    f"{quoted(word.say)} already has another condition. Join the two with `or`."
                )
        if word.count is None:
            with at("words", index, "say"):
                _refuse_banned(word.say, rules)


def _check_sentences(rules: HouseRules, expressions: Expressions) -> None:
    subjects = {expressions.conditions(word.when)[0].subject.text for word in rules.words}
    for index, sentence in enumerate(rules.sentences):
        with at("sentences", index, "when"):
            expressions.conditions(sentence.when)
        with at("sentences", index, "text"):
            template = expressions.template(sentence.text)
            if not sentence.is_own:
                continue
            if not (template.opens and template.closes):
                raise InputError("only a whole sentence can be required, or go without a count.")
            for part in template.parts:
                if not isinstance(part, Slot):
                    _refuse_banned(part, rules)
                elif part.style == WORDS and part.expression not in subjects:
                    raise InputError(
                        f"{part} needs [[words]] with a condition on {part.expression}."
                    )


def _refuse_banned(words: str, rules: HouseRules) -> None:
    if phrase := rules.banned.first_in(words):
        raise InputError(f"this conflicts with the ban on {quoted(phrase)}.")
