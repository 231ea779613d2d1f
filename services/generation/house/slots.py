"""Gives each slot in a person's sentences a type, forms and context features."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from ...errors import InputError
from ..alignment.aligner import Aligner
from ..alignment.mentions import ContextWeights, context_features
from ..alignment.numbers import ErrorModel
from ..analysis.facts import parse
from ..analysis.tables import FactTable
from ..columns.base import Form
from ..columns.categories import Category
from ..columns.directions import Direction
from ..columns.quantities import Clock, Quantity
from ..columns.types import AnyType, type_of
from ..lexicon import END, RANGE, START, WORDS, phrase_of
from ..rulebook import Option, Rulebook, Slot, Template
from ..tokens import fold, tokenize
from .rules import HouseRules

PRIOR, CONTEXT_WEIGHT = -6.0, 3.0
"""The prior logit of a fact that only house sentences give, and the weight of a context word."""
DECIMALS = 6
"""The most decimals with which a cell is written. A mean or a ratio gets one."""


class SlotMaker:
    """Extends the aligner and the rulebook, so that new slots can be filled and checked."""

    def __init__(
        self, rules: HouseRules, aligner: Aligner, rulebook: Rulebook, tables: Sequence[FactTable]
    ) -> None:
        self._aligner, self._rulebook, self._tables = aligner, rulebook, tables
        self._language, self._replaced = aligner.language, rules.replaced
        self._forms = [
            (value, phrase_of(word, self._language)[-1], form)
            for value, forms in rules.forms.items()
            for word, form in (phrase.split(maxsplit=1) for phrase in forms)
        ]
        """Each value with a word, and with the form that it has after that word."""
        self._cases = {
            (slot.expression, before): slot.style
            for template in sorted(rulebook.templates, key=lambda template: template.count)
            for before, slot in self._slots_after_words(template)
            if "_" in slot.style
        }
        """The case that writers give a fact after a word."""

    def adopt(self, template: Template, insist: bool) -> Template:
        """The template with each slot in the case that its context calls for.

        With `insist`, a case or a range that the texts do not show is an error. Without it, the
        rulebook may have been printed from other texts.
        """
        made = [self._slot(*preceded) for preceded in self._slots_after_words(template)]
        for slot, (_, asked) in (
            zip(made, self._slots_after_words(template), strict=True) if insist else ()
        ):
            if asked.style == RANGE != slot.style:
                raise InputError(f"no text gives {asked}. Write its two ends, as in {{min(...)}}.")
            type_ = self._aligner.type_of(slot.expression)
            is_unknown = isinstance(type_, Category) and type_.cases.get(slot.style) == {}
            if is_unknown and all(f"{word} _" != slot.style for _, word, _ in self._forms):
                raise InputError(f"no text shows the case in {slot}. Give it under [forms].")
        slots = iter(made)
        template = template.with_parts(
            next(slots) if isinstance(p, Slot) else p for p in template.parts
        )
        self._register(template)
        return template

    def add_forms(self) -> None:
        """Add the person's forms of values to their cases, with aliases so that the check knows
        them."""
        for named in (
            candidate for candidate in self._aligner.types if isinstance(candidate, Category)
        ):
            named.aliases |= {
                new: old for old in named.known if (new := self._replaced(old)) != old
            }
        for template in (*self._rulebook.templates, *self._rulebook.house):
            for before, slot in self._slots_after_words(template):
                type_ = self._aligner.type_of(slot.expression)
                if isinstance(type_, Category) and slot.style in type_.cases:
                    given = {value: form for value, word, form in self._forms if word == before}
                    type_.cases[slot.style] = type_.cases[slot.style] | given
                    type_.aliases |= {form: value for value, form in given.items()}

    def _slots_after_words(self, template: Template) -> list[tuple[str, Slot]]:
        """Each slot, with the word before it."""
        return [
            ([START, *phrase_of(left, self._language)][-1] if isinstance(left, str) else "", slot)
            for left, slot in pairwise(["", *template.parts])
            if isinstance(slot, Slot)
        ]

    def _slot(self, before: str, slot: Slot) -> Slot:
        type_ = self.type_of(slot.expression)
        slot = Slot(type_.expression, slot.style)
        if slot.style == WORDS:
            return slot
        if isinstance(type_, Category) and not type_.listed and slot.style not in type_.cases:
            slot = Slot(slot.expression, self._case(type_, before, slot))
        if not type_.literal:
            self._spell_out(type_)
        if str(slot) not in self._rulebook.options and not isinstance(type_, Category):
            slot = Slot(slot.expression)
        if str(slot) not in self._rulebook.options:
            self._rulebook.options[str(slot)] = self._options(type_, slot.style)
        return slot

    def _case(self, type_: Category, before: str, slot: Slot) -> str:
        if known := self._cases.get((type_.expression, before)):
            return known
        values = {value for table in self._tables for value in table.values(type_.fact)}
        cells = {cell for table in self._tables for row in table.series.rows for cell in row}
        # A value that the table does not have yet may belong to any column.
        words_before = (
            word for value, word, _ in self._forms if value in values or value not in cells
        )
        has_form = before in words_before
        if style := f"{before} _" if has_form else slot.style:
            type_.cases.setdefault(style, {})
        return style

    def type_of(self, expression: str) -> AnyType:
        """The type of a fact, which is added to the aligner if it is new."""
        aligner, fact = self._aligner, parse(expression)
        if fact in aligner.facts:
            return aligner.type_of(expression)
        if fact.operator == "column":  # A time, whose own type is a part of it.
            column_type = aligner.type_of_key(fact.value)
            is_hourly = isinstance(column_type, Clock) and column_type.period == "hour"
            return column_type if is_hourly else self.type_of(f"date({expression})")
        cell = fact.picked
        if cell in aligner.facts and (column := aligner.type_of(cell.text)).literal:
            # It keeps the unit, the rounding and the forms that texts give its column.
            type_ = replace(column, name=expression, expression=expression, attribute=True)
            if plain := self._rulebook.options.get(str(Slot(cell.text))):
                exact = [option for option in plain if option.form.digit is None]
                self._rulebook.options[str(Slot(expression))] = exact
        else:
            type_ = type_of(expression, self._tables)
        aligner.add(type_)
        return type_

    def _spell_out(self, type_: AnyType) -> None:
        """Make a type literal that no text gave, so that it is written as the data has it."""
        type_.literal = True
        if isinstance(type_, Quantity):
            type_.notation, type_.bias = self._aligner.finder.notation, 0
            type_.decimals = 1 if type_.fact.is_inexact else DECIMALS
            type_.tolerance = max(type_.tolerance, type_.unit / 2)
        elif isinstance(type_, Direction):
            type_.tolerance = max(type_.tolerance, type_.standard_unit / 2)

    def _options(self, type_: AnyType, style: str) -> list[Option]:
        """The default forms of a type, each far likelier than the next."""
        forms = [form._replace(variant=style) for form in type_.default_forms()]
        if isinstance(type_, Clock) and type_.period == "hour":
            forms = [Form("{}:{}", padding=2)]
        elif isinstance(type_, Quantity) and type_.decimals > 0:
            forms = [Form("{}", decimals=count) for count in range(type_.decimals + 1)]
        return [Option(form, 100.0**-rank) for rank, form in enumerate(forms)]

    def _register(self, template: Template) -> None:
        """Add a template's contexts to the finder, and its neighbours to the attested pairs."""
        finder, symbols, slot_starts = self._aligner.finder, list[str](), []
        for part in (*template.parts, template.stop):
            if isinstance(part, str):
                symbols += finder.symbols(tokenize(part), ())
                continue
            type_ = self._aligner.type_of(part.expression)
            if part.style != WORDS:
                slot_starts.append((len(symbols), finder.types.index(type_)))
            symbols.append("0" if isinstance(type_, Quantity) else f"{{{type_.name}}}")
        for start, index in slot_starts:
            prior, logits = finder.contexts.get(index, ContextWeights(PRIOR))
            # A feature that ends in a space has no word, because it is outside the sentence.
            near = (
                feature
                for feature in context_features(symbols, start, start + 1)
                if not feature.endswith(" ")
            )
            raised = {feature: max(logits.get(feature, 0), CONTEXT_WEIGHT) for feature in near}
            finder.contexts[index] = ContextWeights(prior, {**logits, **raised})
            if isinstance(finder.types[index], Quantity):
                finder.errors.setdefault(index, ErrorModel())
        padded = (START, *template.symbols(self._language), END)
        for slot in (p for p in template.parts if isinstance(p, Slot) and p.style == WORDS):
            self._attest(
                slot, padded[padded.index(slot.symbol) - 1], padded[padded.index(slot.symbol) + 1]
            )

    def _attest(self, slot: Slot, before: str, after: str) -> None:
        """Allow a neighbour for all of a slot's terms, if writers gave it to none of them."""
        options, book = self._rulebook.options.get(str(slot), ()), self._rulebook
        phrases = [list(map(fold, tokenize(option.form.pattern))) for option in options]
        for pairs in (
            {(before, phrase[0]) for phrase in phrases},
            {(phrase[-1], after) for phrase in phrases},
        ):
            if book.attested.isdisjoint(pairs):
                book.attested |= pairs
