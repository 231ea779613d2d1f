"""Converts a generator of model file format 1.

Its phrases, number forms and word meanings become a rulebook. Its weights have no counterpart, so
the converted generator says only what it owes.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise, product
from typing import Any

import numpy as np

from .. import languages
from ..languages.compass import POINT, POINTS
from ..models.base import State
from ..readers.items import VARIABLE
from .alignment.aligner import Aligner
from .alignment.mentions import ContextWeights, MentionFinder
from .alignment.numbers import ErrorModel
from .analysis.facts import Fact, conjuncts, constant, name, parse
from .baselines.slots import TERMS, Term
from .columns.base import FAR, Form, Stated
from .columns.categories import Category, shape
from .columns.directions import Direction
from .columns.number_format import Bound, NumberFormat
from .columns.quantities import Clock, Number, Quantity
from .columns.types import AnyType
from .columns.zones import Zones
from .generator import ALIGNER, RULEBOOK
from .lexicon import RANGE, Entry, Lexicon, phrase_of
from .patterns import Pattern
from .rulebook import LINK, Obligation, Option, Rulebook, Slot, Template, escaped
from .settings import GeneratorSettings
from .tokens import is_word, stem, tokenize
from .training_range import valid_ranges

Old = Any
"""A JSON value of format 1."""

MAX_EDGES = 8
"""The most openings of a phrase that are kept, and the most endings."""
MIN_USES = 2
"""The fewest uses of a phrase that is kept."""
ASSUMED_USES = 1000
"""The count given to a word with a meaning, since format 1 has none."""

_SIGNS = {"rises": ">", "veers": ">", "falls": "<", "backs": "<", "holds": "==", "changes": "!="}
_ORDERS = {"is above": ">", "is below": "<", "equals": "=="}
_PLACES = {
    "the first": "position() == 0",
    "the last": "position() == 1",
    "early": "0 < position() < 0.35",
    "in the middle": "0.35 <= position() < 0.7",
    "late": "0.7 <= position() < 1",
}
_NEVER = "0 == 1"


def upgraded(state: State, settings: GeneratorSettings) -> State:
    """A generator's state of format 1, in the current format."""
    values, arrays = dict(state.values), dict(state.arrays)
    reader, writer = values.pop("reader"), dict(values["writer"])
    converter = _Converter(reader, [column[0] for column in values["columns"]], settings)
    rulebook = Rulebook([], list(converter.obligations()), allowed=converter.words(writer))
    if settings.writer == "conditioned":
        converter.add_phrases(writer, rulebook)
        writer, arrays["writer.weights"] = (
            {"inputs": [], "outputs": []},
            np.zeros((0, 0), np.float32),
        )
    elif settings.writer == "nearest":
        writer["texts"] = [[text] for text in writer["texts"]]
    else:
        writer["terms"] = TERMS.dump_python(converter.terms, mode="json")
    converter.add_meanings(rulebook.allowed)
    stated = list(map(int, values["extent"]["values"]))
    valid = valid_ranges(converter.types, stated, settings.thresholds.outlier)
    values |= {
        "aligner": ALIGNER.dump_python(converter.aligner, mode="json"),
        "rulebook": RULEBOOK.dump_python(rulebook, mode="json"),
        "extent": values["extent"] | {"valid": valid},
        "writer": writer,
    }
    return State(values, arrays)


class _Converter:
    """Builds the aligner and the rulebook from the parts of format 1."""

    def __init__(self, reader: Old, columns: Sequence[str], settings: GeneratorSettings) -> None:
        self._reader, self._columns, self._settings = reader, columns, settings
        self._language = languages.get(settings.language or "en")
        self._is_records: bool = reader["finder"]["records"]
        self.types = [self._type(old) for old in reader["finder"]["types"]]
        self.terms = [
            Term(column, self._band(column, self._stated(column, said)), words)
            for _, column, said, words in reader["finder"]["terms"]
        ]
        habits = reader["finder"]["habits"]
        quantities = {n: t for n, t in enumerate(self.types) if isinstance(t, Quantity)}
        finder = MentionFinder(
            self.types,
            next((type_.notation for type_ in quantities.values()), NumberFormat()),
            {
                column: ContextWeights(prior, context_features)
                for column, prior, context_features, _ in habits
            },
            {
                column: ErrorModel(near=0.5, scale=max(scatter, 0.1), ranged=True)
                for column, _, _, scatter in habits
                if column in quantities and quantities[column].literal
            },
            ranges={"-": 0.05 if self._is_records else 0.95},
        )
        self.aligner = Aligner(finder, Lexicon())

    def words(self, writer: Old) -> tuple[str, ...]:
        """Every word that the writer could use. Format 1 had no list of unexplained words."""
        grammars = [model["grammar"] for _, model in writer.get("languages", ())]
        rules = (
            rule
            for grammar in (*grammars, writer.get("grammar"))
            if grammar
            for rule in grammar["rules"]
        )
        phrases = [item for _, right, _ in rules for item in right if isinstance(item, str)]
        phrases += [form[0] for form in writer.get("glossary", {}).get("forms", {}).values()]
        phrases += [*writer.get("texts", ()), self._settings.template or ""]
        phrases += [term.words for term in self.terms]
        return tuple(
            sorted({word for phrase in phrases for word in phrase_of(phrase, self._language)})
        )

    def add_meanings(self, words: Sequence[str]) -> None:
        """Add the old claims and terms to the lexicon, for every form in `words`."""
        lexicon, forms = self.aligner.lexicon, defaultdict(list)
        for word in words:
            forms[stem(word)].append(word)
        for cue, claims in self._reader["claims"].items():
            when = self._conditions(claims)
            states = tuple(fact for fact in when if fact.by_discourse and fact.columns)[:1]
            # A word for a time gives its clause a row of its own.
            hours = (
                f for f in conjuncts(*when) if f.is_about_time and f.subject.operator == "hour"
            )
            states = states or tuple(hours)[:1]
            for phrase in product(*(forms[part] for part in cue.split())) if when else ():
                lexicon.add(Entry(phrase, conjuncts(*when), states, seen=ASSUMED_USES))
        for (stems, *_), term in zip(self._reader["finder"]["terms"], self.terms, strict=True):
            for phrase in product(*(forms[part] for part in stems)):
                lexicon.add(Entry(phrase, term.when, term.when, seen=ASSUMED_USES))

    def obligations(self) -> Iterator[Obligation]:
        """The obligations to state the usual columns and their extremes."""
        for column, drift in self._reader["usual"]:
            type_ = self.types[column]
            if (cell := type_.fact.picked) is not type_.fact:
                yield Obligation(cell.text, (f"{cell} == {type_.fact}",), type_.tolerance)
                continue
            yield Obligation(type_.expression)
            if not type_.attribute:
                is_complete = column in self._reader["complete"] or not type_.graded
                slack = type_.tolerance + (0 if is_complete else (1 + drift) * type_.standard_unit)
                when = (f"point({type_.expression}) != 'VRB'",) if type_.kind == "direction" else ()
                yield Obligation(type_.expression, when, slack, if_stated=True, in_order=True)
        for column, sign in self._reader["extremes"]:
            if (type_ := self.types[column]).literal and not type_.attribute:
                extreme = (
                    f"{type_.expression} == {'max' if sign > 0 else 'min'}({type_.expression})"
                )
                yield Obligation(type_.expression, (extreme,), type_.tolerance, if_stated=True)

    def add_phrases(self, writer: Old, rulebook: Rulebook) -> None:
        """Add the old grammar's phrases and forms to the rulebook, as templates and options."""
        glossary, rules = writer["glossary"], defaultdict(list)
        for left, right, seen in writer["grammar"]["rules"]:
            rules[left].append((right, seen))
        slots = {}
        for symbol, column in glossary["slots"].items():
            style = re.sub(r"[{}]", "", symbol[1:-1].removeprefix(self.types[column].name)).strip(
                ": "
            )
            slot = slots[symbol] = Slot(
                self.types[column].expression, style.replace("words", "word")
            )
            forms = ((self._form(column, glossary["forms"][key]), n) for (key,), n in rules[symbol])
            rulebook.options[str(slot)] = [
                Option(*pair) for pair in forms if self._is_form(pair[0], slot)
            ]
        self.add_meanings(rulebook.allowed)
        for symbol, (columns, opening, _) in glossary["topics"].items():
            for (before, *frame, after), seen in rules[symbol]:
                edges = [
                    sorted(rules[edge], key=lambda rule: -rule[1])[:MAX_EDGES]
                    for (edge,) in (before, after)
                ]
                total = np.prod([sum(n for _, n in edge_rules) for edge_rules in edges])
                for (start, a), (end, b) in product(*edges):
                    parts = [
                        slots[p[0]] if isinstance(p, list) else p for p in (*start, *frame, *end)
                    ]
                    if min(seen, a, b) >= MIN_USES:
                        count = float(seen * a * b / total)
                        rulebook.templates += self._templates(
                            parts, columns, opening, count, glossary
                        )
        patterns = [Pattern(template, self.aligner) for template in rulebook.templates]
        # A clause carries on a sentence only if that is about the same thing.
        leads = defaultdict(set)
        for pattern in (pattern for pattern in patterns if not pattern.template.opens):
            for key in pattern.keys:
                leads[key].add(pattern.lead)
        rulebook.joints = {
            p.joint: sorted({n for key in p.keys for n in leads[key]}) for p in patterns
        }
        rulebook.templates = [pattern.template for pattern in patterns if pattern.is_sound]
        rulebook.capitals = glossary["capitals"]
        rulebook.final_stop = bool(max(rules["End"], key=lambda rule: rule[1])[0])

    def _templates(
        self,
        parts: Sequence[str | Slot],
        columns: Sequence[int],
        opening: str,
        count: float,
        glossary: Old,
    ) -> Iterator[Template]:
        """A phrase's templates: one for each set of its columns that may have been stated
        before."""
        when, after = list[str](), -1
        for index, part in enumerate(parts):
            if isinstance(part, Slot):
                is_last = not any(isinstance(later, Slot) for later in parts[index + 1 :])
                after = -1 if is_last else self.types.index(self.aligner.type_of(part.expression))
                continue
            words = [stem(token) for token in tokenize(part) if is_word(token)]
            if not all(map(self._is_accounted, words)):
                return
            for cue in (*words, *map(" ".join, pairwise(words))):
                when += map(str, self._conditions(glossary["habits"].get(f"{cue}/{after}", ())))
        text = "".join(str(part) if isinstance(part, Slot) else escaped(part) for part in parts)
        opens = opening == "first" or text[:1] in ".!?"
        text = f"{text.lstrip('.!? ') if opens else LINK + text}."
        when += ["not said()" if opening == "first" else "said()"]
        types = [self.types[column] for column in columns]
        if opening != "again" and not self._is_records and not any(t.attribute for t in types):
            when += ["position() == 0"] if opens else []
        usual = {self.types[column].key for column, _ in self._reader["usual"]}
        choices = [
            (True, False)
            if t.name != t.key or (opening == "again" and t.key not in usual)
            else (opening == "again",)
            for t in types
        ]
        for again in product(*choices) if opening != "again" or not self._is_records else ():
            said = [f"said({name(t.key)})" for t, flag in zip(types, again, strict=True) if flag]
            yield Template(text, tuple(dict.fromkeys([*said, *when])), count)

    def _is_accounted(self, word: str) -> bool:
        """Whether a word may be written. A number or a time with no learned meaning may not."""
        is_claim = word[-1].isdecimal() or word in map(stem, self._language.calendar_words)
        claims = self._reader["claims"].get(word, ())
        return not is_claim or any(family == "time" for (family, *_), _ in claims)

    def _type(self, old: Old) -> AnyType:
        cell, period = name(old["name"]), old.get("period")
        if summary := old.get("summary"):
            cell = f"{'max' if summary[1] > 0 else 'min'}({name(self._columns[summary[0]])})"
        common = {
            "name": old["name"],
            "expression": f"{period}({cell})" if period else cell,
            "language_code": self._language.code,
            "attribute": old["attribute"] or self._is_records or bool(summary),
            "literal": old["literal"],
            "tolerance": old["tolerance"] / old.get("scale", 1),
        }
        if old["kind"] == "direction":
            return Direction(
                **common, names=tuple(old["names"]), stride=old["stride"], variable=old["variable"]
            )
        if old["kind"] == "category":
            known, codes = tuple(old["known"]), tuple(old["codes"])
            return Category(
                **common,
                known=known,
                codes=tuple(map(shape, codes)),
                letter_case=old["case"],
                compass=bool(old["compass"]),
            )
        scale, shift, marks = old["scale"], old["shift"], old["notation"]
        bounds = (
            Bound(tuple(before), tuple(after), upper) for before, after, upper in marks["bounds"]
        )
        known_bounds = (
            b for b in bounds if " ".join([*b.before, "_", *b.after]) in self._language.bounds
        )
        common |= {
            "notation": NumberFormat(
                marks["mark"], marks["grouped"], marks["minus"], tuple(known_bounds)
            ),
            "scale": scale,
            "shift": shift,
            "decimals": old["decimals"],
            "centred": tuple(old["centred"]),
            "bias": old["bias"] / scale if self._settings.follow_writers else 0.0,
            "spread": old["spread"] / scale,
            "cuts": tuple((cut - shift) / scale for cut in old["cuts"]),
        }
        if old["kind"] == "number":
            return Number(**common)
        zones = old["zones"] and Zones(*map(tuple, old["zones"]))
        return Clock(**common, period=period, hours=tuple(old["hours"]), zones=zones)

    def _form(self, column: int, old: Old) -> Form:
        pattern, fixed, offsets, *rest = old
        return Form(pattern, fixed and self._stated(column, fixed), tuple(offsets), *rest)

    def _is_form(self, form: Form, slot: Slot) -> bool:
        """Whether a form is valid. Format 1 took some words for a bound: "32 GRADUALLY BACKING"."""
        type_, tokens = self.aligner.type_of(slot.expression), tokenize(form.pattern)
        if form.fixed is None or slot.style != RANGE or not isinstance(type_, Quantity):
            return True
        return any(
            type_.notation.bound(tokens, n) for n in type_.notation.numerals(tokens, self._language)
        )

    def _stated(self, column: int, said: Old) -> Stated:
        if isinstance(said, str):
            return said
        type_ = self.types[column]
        low, high = map(type_.in_data_unit, said) if isinstance(type_, Quantity) else said
        return low, high

    def _band(self, column: int, stated: Stated) -> tuple[Fact, ...]:
        type_ = self.types[column]
        cell = type_.expression
        if isinstance(stated, str):
            return (parse(f"{cell} == {constant(stated)}"),)
        if isinstance(type_, Direction):
            points = tuple(p for n, p in enumerate(POINTS["en"]) if type_.true(stated, n * POINT))
            return (parse(f"point({cell}) in {constant(points)}"),)
        bias = type_.bias if isinstance(type_, Quantity) else 0
        ends = {">=": stated[0] - type_.tolerance - bias, "<=": stated[1] + type_.tolerance - bias}
        return tuple(
            parse(f"{cell} {t} {constant(n)}") for t, n in ends.items() if abs(n) < FAR / 2
        )

    def _conditions(self, claims: Old) -> tuple[Fact, ...]:
        """The conditions of old claims. A claim was a set of facts, of which one had to be true."""
        return tuple(
            parse(" or ".join(f"({self._condition(aspect, fact)})" for fact in facts) or _NEVER)
            for aspect, facts in claims
            if aspect[0] not in ("topic", "debut", "course")
        )

    def _condition(self, aspect: Old, fact: str) -> str:
        family, column, other = aspect
        if family == "place":
            return _PLACES[fact.removeprefix("the row is ")]
        type_ = self.types[column]
        cell, told = type_.expression, fact.removeprefix(f"{type_.name} ")
        if family == "change":
            return f"change({name(type_.key)}) {_SIGNS[told]} 0" if told in _SIGNS else _NEVER
        if family == "order":
            test = _ORDERS.get(told.removesuffix(f" {self.types[other].name}"))
            rival = self.types[other].expression
            return f"{cell} {test} {rival}" if test else f"not (given({cell}) and given({rival}))"
        told = told.removeprefix("is ")
        if family == "rank":
            ranks = {"at its highest": "{0} == max({0})", "at its lowest": "{0} == min({0})"}
            return ranks.get(told, "min({0}) < {0} < max({0})").format(cell)
        if told == "empty":
            return f"not given({cell})"
        if isinstance(type_, Clock):
            return _time(type_, told)
        if isinstance(type_, Direction):
            points: Mapping[str, str] = dict(zip(type_.names, POINTS["en"], strict=True))
            return f"point({cell}) == {constant(points.get(told, VARIABLE))}"
        if not isinstance(type_, Number):
            return f"{cell} == {constant(told)}"
        ends = {">=": r"(?:^from |^(?=\S+ or more))(\S+)", "<": r"under (\S+)"}
        found = {test: match[1] for test, end in ends.items() if (match := re.search(end, told))}
        tests = (
            f"{cell} {test} {constant(type_.in_data_unit(float(n)))}" for test, n in found.items()
        )
        return " and ".join(tests) or f"given({cell})"


def _time(clock: Clock, told: str) -> str:
    """The condition for an old time such as "hour 21, at the end", with its neighbouring hours."""
    tests = [f"position() == {1 if told.endswith('end') else 0}"] if "at the " in told else []
    if found := re.match(r"\w+ (-?\d+)", told):
        number = int(found[1])
        first, last = (
            number if (number - 1) % 24 in clock.hours else number - 1,
            number if (number + 1) % 24 in clock.hours else number + 1,
        )
        hours = f"within({clock.expression}, {first % 24}, {last % 24 + 0.99})"
        tests.append(hours if clock.period == "hour" else f"{clock.expression} == {number}")
    return " and ".join(tests) or _NEVER
