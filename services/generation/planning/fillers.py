"""The words that can truthfully fill each slot. Results are cached by value, across series."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from ..alignment.aligner import Aligner
from ..analysis.facts import Fact, parse
from ..analysis.functions import SCALARS
from ..analysis.tables import difference
from ..columns.base import Form, Stated
from ..columns.types import AnyType
from ..lexicon import END, START, WORDS, Entry, Phrase, phrase_of
from ..patterns import Pattern
from ..rulebook import Rulebook, Slot
from ..tokens import DASHES, ending
from .choice_model import FeatureNames, OptionSet
from .features import slot_features

OFFSET_BINS = 1.6
"""How many bins of the offset between a form's words and the value make one standardised unit."""


class Filler(NamedTuple):
    """A true way to fill a slot with one value."""

    form: Form
    words: str
    stated: Stated | None
    """What the words state, if they spell the value out."""
    entry: Entry | None
    """The lexicon's entry, if the words are a term for the value."""
    first: str
    last: str
    """The first and the last symbol of the words."""


class Surroundings(NamedTuple):
    """What a template says around one of its slots."""

    before: Phrase
    after: Phrase
    """Up to two symbols on each side."""
    agrees_before: bool
    agrees_after: bool
    """Whether this slot and its neighbour both take words, which must then agree."""
    bounds: tuple[tuple[str, float], ...]
    """The template's comparisons on the slot's fact, which a rounded number must also satisfy."""


@dataclass(frozen=True, eq=False)
class SlotContext:
    """A slot in its surroundings. Templates that have the same ones share the object."""

    slot: Slot
    type: AnyType
    surroundings: Surroundings
    family: str
    terms: dict[int, tuple[Fact, ...]]
    """For a slot that takes words: the conditions of each form that suits the surroundings."""
    house_terms: dict[int, tuple[Fact, ...]]
    """The conditions of the forms that house rules define."""
    by_discourse: bool
    """Whether any of these conditions depends on what the text has said."""


@dataclass(frozen=True, eq=False)
class SlotChoice:
    """The fillers that a position allows for one value."""

    slot_context: SlotContext
    value: Any
    option_set: OptionSet
    indices: tuple[int, ...]
    """The index of each filler in the option set."""
    fillers: tuple[Filler, ...]
    features: FeatureNames

    @property
    def commonest(self) -> Filler:
        """The filler whose form writers used most."""
        return self.fillers[self.option_set.priors.take(self.indices).argmax()]


class Fillers:
    """Finds the fillers of a rulebook's slots."""

    def __init__(self, rulebook: Rulebook, aligner: Aligner) -> None:
        self._rulebook, self._aligner = rulebook, aligner
        self.slot_contexts = cache(self._slot_contexts)
        self.of_value = lru_cache(1 << 13)(self._of_value)
        self.choice = lru_cache(1 << 15)(self._choice)
        self.moving = lru_cache(1 << 15)(self._moving)
        self._slot_context = cache(self._new_slot_context)
        self._option_set = cache(self._new_option_set)

    def family(self, slot: Slot) -> str:
        """The group of slots for which a text tends to keep one form. All dates are one group."""
        return "date" if self._aligner.type_of(slot.expression).kind == "date" else slot.expression

    def agree(self, left: Filler, right: Filler) -> bool:
        """Whether writers have put a word that ends as `left` does before `right`."""
        return (ending(left.last), right.first) in self._rulebook.attested

    def narrowed(self, choice: SlotChoice, keep: Callable[[Filler], bool]) -> SlotChoice | None:
        """The choice with only some of its fillers, or None if none is kept."""
        among = tuple(compress(choice.indices, map(keep, choice.fillers)))
        return self.choice(choice.slot_context, choice.value, among)

    def _moving(
        self, choice: SlotChoice, earlier: Stated, sign: int, promised: bool
    ) -> SlotChoice | None:
        """The fillers that move from an earlier statement as the data does, in the given direction.

        A value may also stay where it was, unless the template's words have `promised` a change.
        """
        type_ = choice.slot_context.type

        def moves_truly(filler: Filler) -> bool:
            if filler.stated is None:
                return True
            old, new = type_.centre(earlier), type_.centre(filler.stated)
            change = difference(old, new, type_.kind == "direction", type_.language) or 0
            return sign * change > 0 or not (change or (promised and sign))

        return self.narrowed(choice, moves_truly)

    def _slot_contexts(self, pattern: Pattern) -> list[SlotContext]:
        """The position of each of a template's slots."""
        symbols, slotted = (START, *pattern.symbols, END), {slot.symbol for slot in pattern.slots}
        indices = (index for index, symbol in enumerate(symbols) if symbol in slotted)
        slots = dict(zip(indices, pattern.slots, strict=True))
        worded = {
            index
            for index, slot in slots.items()
            if slot.style == WORDS and not self._aligner.is_clock(parse(slot.expression).columns[0])
        }
        return [
            self._slot_context(
                slot,
                Surroundings(
                    symbols[max(index - 2, 0) : index],
                    symbols[index + 1 : index + 3],
                    {index, index - 1} <= worded,
                    {index, index + 1} <= worded,
                    pattern.bounds(self._aligner.type_of(slot.expression).fact),
                ),
            )
            for index, slot in slots.items()
        ]

    def _new_slot_context(self, slot: Slot, around: Surroundings) -> SlotContext:
        terms, house_terms = {}, {}
        for index, filler in enumerate(self.of_value(slot, None)[1] if slot.style == WORDS else ()):
            if filler and (entry := filler.entry):
                if entry.is_house:
                    house_terms[index] = entry.when
                if self._fits(filler, around):
                    terms[index] = tuple(dict.fromkeys(self._conditions(entry, around)))
        facts = (fact for when in (*terms.values(), *house_terms.values()) for fact in when)
        type_, by_discourse = (
            self._aligner.type_of(slot.expression),
            any(f.by_discourse for f in facts),
        )
        return SlotContext(slot, type_, around, self.family(slot), terms, house_terms, by_discourse)

    def _conditions(self, entry: Entry, around: Surroundings) -> Iterator[Fact]:
        """What a term states, and the conditions of the phrases that it forms here."""
        yield from entry.states
        symbols = (*around.before, *entry.phrase, *around.after)
        for match in self._aligner.lexicon.conditions(symbols):
            if not set(match.entry.phrase).isdisjoint(entry.phrase):
                yield from match.entry.when

    def _choice(
        self, slot_context: SlotContext, value: Any, among: tuple[int, ...] | None
    ) -> SlotChoice | None:
        """The fillers `among` some of the forms, or else all that suit. None if there is none."""
        option_set, fillers = self.of_value(slot_context.slot, value)
        around = slot_context.surroundings
        if among is None:
            among = tuple(
                n for n, filler in enumerate(fillers) if filler and self._fits(filler, around)
            )
        if not among:
            return None
        features = slot_features(slot_context.type, value, around.before[-1], around.after[0])
        kept = tuple(filter(None, map(fillers.__getitem__, among)))
        return SlotChoice(slot_context, value, option_set, among, kept, features)

    def _fits(self, filler: Filler, around: Surroundings) -> bool:
        """Whether a filler suits its surroundings, whatever the rest of the data is."""
        left, right = (around.before[-1], filler.first), (filler.last, around.after[0])
        if around.before[-1] in DASHES and filler.words[0] in "-−":
            return False  # It would give "2--1".
        if filler.entry:
            attested = self._rulebook.attested
            return (around.agrees_before or left in attested) and (
                around.agrees_after or right in attested
            )
        stated = filler.stated
        # A number must stay in the band of the words beside it: 2.5 is not "2 or moderate".
        bounds = around.bounds if isinstance(stated, tuple) and stated[0] == stated[1] else ()
        if stated and not all(SCALARS[test](stated[0], edge) for test, edge in bounds):
            return False
        return self._rulebook.avoided.isdisjoint((left, right))

    def _of_value(self, slot: Slot, value: Any) -> tuple[OptionSet, list[Filler | None]]:
        """The slot's options, and each form's filler, or None if it is not true of the value.

        Terms are all returned, since their conditions may depend on more than the value.
        """
        type_, fillers, offset_bins = self._aligner.type_of(slot.expression), [], []
        is_words = slot.style == WORDS
        for form, _ in self._rulebook.options.get(str(slot), ()):
            spoken = (form.pattern, None) if is_words else type_.say(form, value)
            symbols = phrase_of(spoken[0], self._aligner.language) if spoken else ()
            entry = self._aligner.lexicon.entries.get(symbols) if is_words else None
            stated = spoken[1] if spoken else None
            is_true = bool(entry and entry.states) if stated is None else type_.true(stated, value)
            fillers.append(
                Filler(form, spoken[0], stated, entry, symbols[0], symbols[-1])
                if spoken and is_true and symbols
                else None
            )
            offset = 0.0
            if isinstance(stated, tuple) and type_.kind == "number":
                offset = (float(type_.centre(stated)) - value) / type_.standard_unit
            offset_bins.append(max(min(round(offset * OFFSET_BINS), 5), -5))
        return self._option_set(slot, tuple(offset_bins)), fillers

    def _new_option_set(self, slot: Slot, offset_bins: tuple[int, ...]) -> OptionSet:
        options = self._rulebook.options.get(str(slot), [])
        features = [
            [f"leans {offset}", *_form_features(option.form)]
            for option, offset in zip(options, offset_bins, strict=True)
        ]
        return OptionSet(slot.symbol, np.log([option.seen for option in options]), features)


def _form_features(form: Form) -> Iterator[str]:
    yield from (str(form), form.pattern)
    if form.fixed is None and "{}" in form.pattern:
        yield from (f"offsets {form.offsets}", f"digit {form.digit}", f"padding {form.padding}")
        yield f"offsets {form.offsets} digit {form.digit}"
