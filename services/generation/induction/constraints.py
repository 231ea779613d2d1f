"""Constrains each template to the circumstances in which writers used it.

The meanings of single words miss negation, roles and rare verbs. These conditions cover them.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import compress, pairwise
from typing import Any

from ..alignment.aligner import Aligner
from ..analysis.facts import constant, name, parse
from ..columns.categories import Category
from ..columns.quantities import Clock, Number
from ..columns.types import AnyType, shared_words
from ..lexicon import WORDS, slot_symbol
from ..matrices import Flags
from ..patterns import Pattern
from ..settings import Thresholds
from .grounding import MIN_TEXTS, WordGrounding
from .instances import Instance

COMMON_WORD_TEXTS = 30
"""A word in more texts than this is assumed to have its meaning in the lexicon."""
MIN_RANK_USES = 8
"""The fewest uses for which a clause with a time is constrained to a rank."""

_SIGNS = {
    (-1,): "<", (0,): "==", (1,): ">", (-1, 0): "<=", (0, 1): ">=", (-1, 1): "!=",
}  # fmt: skip


class TemplateUses:
    """The clauses that gave one template."""

    def __init__(self, instances: Sequence[Instance], thresholds: Thresholds) -> None:
        self._instances, self._noise_count = instances, 2 * thresholds.noise * len(instances)
        self.table, self.said = instances[0].alignment.table, instances[0].clause.said
        self.count = len(instances)

    def values(self, expression: str) -> list[Any]:
        """A fact's value at each use."""
        fact = parse(expression)
        return [
            i.alignment.table.values(fact, i.clause.said)[i.clause.row] for i in self._instances
        ]

    def seen(self, expression: str, key: Callable[[Any], Any] = lambda value: value) -> list[Any]:
        """A fact's distinct values at the uses, without those that are rare enough to be noise."""
        counts = Counter(None if value is None else key(value) for value in self.values(expression))
        return sorted((value for value, n in counts.items() if n >= self._noise_count), key=str)

    def share(self, condition: str) -> float:
        """The share of the uses in which a condition holds."""
        return sum(map(bool, self.values(condition))) / len(self._instances)

    def likely_rows(self) -> list[Flags]:
        """For each use, the rows that it could be about."""
        return [instance.clause.likely_rows for instance in self._instances]

    def highest(self, expression: str) -> list[float]:
        """A number's highest value at the likely rows of each use that has one."""
        columns = (
            instance.alignment.table.values(parse(expression)) for instance in self._instances
        )
        numbers = (
            filter(None, compress(*pair)) for pair in zip(columns, self.likely_rows(), strict=True)
        )
        return [number for column in numbers if (number := max(column, default=None))]

    def narrowed(self, rows: Sequence[Flags], condition: str) -> list[Flags] | None:
        """The rows of each use at which a condition holds, or None if too many uses have none."""
        fact, tables = parse(condition), (instance.alignment.table for instance in self._instances)
        kept = [
            flags & list(map(bool, table.values(fact)))
            for flags, table in zip(rows, tables, strict=True)
        ]
        return kept if sum(not flags.any() for flags in kept) < self._noise_count else None

    def signs(self, left: str, right: str = "0") -> Iterator[str]:
        """The comparison of two facts that holds at all the uses, if there is one."""
        found = self.seen(f"({left}) - ({right})", lambda number: (number > 0) - (number < 0))
        if None not in found and (test := _SIGNS.get(tuple(sorted(found)))):
            yield f"{left} {test} {right}"


class TemplateConstraints:
    """Derives a template's conditions from its uses."""

    def __init__(
        self,
        instances: Sequence[Instance],
        grounding: WordGrounding,
        aligner: Aligner,
        thresholds: Thresholds,
    ) -> None:
        self._grounding, self._aligner, self._thresholds = grounding, aligner, thresholds
        self._ranked = [
            t.expression
            for t in aligner.types
            if isinstance(t, Number) and t.literal and not t.attribute
        ]
        self._plurals: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        for instance in instances:
            for segment, following in pairwise(instance.clause.segments):
                if segment.type is not None and isinstance(segment.stated, tuple):
                    category = aligner.language.plural_category(abs(segment.stated[1]))
                    self._plurals[segment.symbol, following.symbol][category] += 1

    def conditions(
        self, pattern: Pattern, instances: Sequence[Instance], whole: Sequence[Instance]
    ) -> Iterator[str]:
        """The conditions of a template. `whole` are the instances from which nothing was cut."""
        uses = TemplateUses(instances, self._thresholds)
        spelled = [self._aligner.type_of(slot.expression) for slot in pattern.slots]
        # Use only uncut clauses, since a cut phrase such as "through the morning" may be what made
        # the rest true.
        uncut = TemplateUses(whole, self._thresholds) if len(whole) >= MIN_TEXTS else uses
        yield from self._of_categories(pattern, spelled, uncut)
        yield from self._of_roles(spelled, uses)
        yield from self._of_agreement(pattern, uses)
        if len(uses.table) > 1 and pattern.by_row:
            yield from self._of_rows(pattern, spelled, uses)

    def _of_categories(
        self, pattern: Pattern, spelled: Sequence[AnyType], uses: TemplateUses
    ) -> Iterator[str]:
        """Conditions that keep the words for a small category to the values that they were used
        for."""
        worded = set(pattern.keys) - {type_.key for type_ in spelled}
        for type_ in self._aligner.types:
            is_small = isinstance(type_, Category) and type_.is_small
            is_fixed = type_.attribute or len(uses.table) == 1 or pattern.is_timed
            if type_.key in worded and is_small and is_fixed:
                match tuple(filter(None, uses.seen(type_.expression))):
                    case (only,):
                        yield f"{type_.expression} == {constant(only)}"
                    case (_, *_) as several:
                        yield f"{type_.expression} in {constant(several)}"

    def _of_roles(self, spelled: Sequence[AnyType], uses: TemplateUses) -> Iterator[str]:
        """Conditions on which side wins, and on the sign of a number that is written without
        one."""
        columns = {column for type_ in spelled for column in type_.fact.columns}
        has_role = any(map(self._has_twin, spelled))
        rivals = [
            [self._aligner.types[index] for index in pair] for pair in self._aligner.finder.rivals
        ]
        is_scored = any(type_.key in columns for pair in rivals for type_ in pair)
        for first, other in rivals:
            given = len(columns & {first.key, other.key})
            if given == 2 or (has_role and (given or not is_scored)):
                yield from uses.signs(first.expression, other.expression)
        for type_ in spelled:
            signed = type_.fact.operands[0] if type_.fact.operator == "*" else type_.fact
            if signed.operator == "abs" and len(signed.columns) == 1:
                yield from uses.signs(signed.operands[0].text)

    def _has_twin(self, type_: AnyType) -> bool:
        """Whether another column holds the same names, as home and away sides do."""
        others = (t for t in self._aligner.types if isinstance(t, Category) and t.literal)
        return isinstance(type_, Category) and any(
            other is not type_ and type_.overlaps(other) for other in others
        )

    def _of_agreement(self, pattern: Pattern, uses: TemplateUses) -> Iterator[str]:
        """Conditions that keep an inflected word to the plural categories of the number before
        it."""
        dictionary = self._aligner.language.dictionary
        plain = {str(s): self._aligner.type_of(s.expression) for s in pattern.slots if not s.style}
        for symbol, word in pairwise(pattern.symbols):
            type_, counts = plain.get(symbol), self._plurals[symbol, word]
            # In "one player was", the noun is the words for the value.
            is_noun = type_ is not None and word == slot_symbol(type_.expression, WORDS)
            if (
                is_noun
                and type_
                and (seen := tuple(filter(None, uses.seen(f"plural({type_.fact})"))))
            ):
                yield f"plural({type_.expression}) in {constant(seen)}"
            if (
                isinstance(type_, Number)
                and not (type_.scaled or type_.decimals)
                and word.isalpha()
            ):
                least = self._thresholds.noise * counts.total()
                categories = tuple(sorted(c for c, n in counts.items() if n >= least)) or ("other",)
                inflects = dictionary.lemma(word).casefold() != word or categories == ("one",)
                if inflects and not dictionary.is_function_word(word):
                    yield f"plural({type_.expression}) in {constant(categories)}"

    def _siblings(self, pattern: Pattern, spelled: Sequence[AnyType]) -> list[str]:
        """The numbers that the template leaves out, and whose names match one of its categories.

        A bare "Snow" then needs as high a `snow_chance` as writers had for it.
        """
        categories = [type_.key for type_ in spelled if isinstance(type_, Category)]
        return [
            cell
            for cell in self._ranked
            for key in [self._aligner.type_of(cell).key]
            if key not in pattern.columns
            and any(shared_words(key, category) for category in categories)
        ]

    def _of_events(
        self, pattern: Pattern, siblings: Sequence[str], uses: TemplateUses
    ) -> Iterator[str]:
        """Conditions on the change at the row, for a time such as "ending at noon"."""
        columns = (c for c in sorted(pattern.columns) if not self._aligner.is_clock(c))
        rows = uses.likely_rows()
        for cell in (*siblings, *(name(c) for c in columns if not self._aligner.is_attribute(c))):
            is_number = isinstance(self._aligner.type_of_key(parse(cell).columns[0]), Number)
            tests = ("<", ">") if is_number else ("!=",)
            steps = (f"step({cell}) {test} 0" for test in tests)
            for event in (*steps, *(f"next({cell}) {test} {cell}" for test in tests)):
                if (narrowed := uses.narrowed(rows, event)) is not None:
                    rows = narrowed
                    yield event
                    break

    def _ranks(self, spelled: Sequence[AnyType], uses: TemplateUses) -> list[str]:
        """Conditions on the rank that the row has in every use, such as a peak or a runner-up."""
        pins = []
        for cell in (t.expression for t in spelled if isinstance(t, Number) and not t.attribute):
            if sum(map(bool, uses.values(f"spread({cell})"))) >= MIN_TEXTS:
                pins += [f"{cell} == max({cell})", f"{cell} == min({cell})"]
        held = [pin for pin in pins if uses.narrowed(uses.likely_rows(), pin) is not None]
        for cell in () if held or uses.table.is_ordered or uses.count < MIN_TEXTS else self._ranked:
            match uses.seen(f"rank({cell})"):
                case [float(rank)]:
                    held.append(f"rank({cell}) == {constant(rank)}")
        return held

    def _of_rows(
        self, pattern: Pattern, spelled: Sequence[AnyType], uses: TemplateUses
    ) -> Iterator[str]:
        """Conditions on which row a template may be about."""
        again = [key for key in pattern.keys if key in uses.said]
        is_ordered = uses.table.is_ordered
        # The lexicon has the conditions of common words, so only rare ones need more.
        stating = {symbol for match in pattern.statements for symbol in match.entry.phrase}
        words = [s for s in pattern.symbols if s.isalpha() and s not in stating]
        is_rare = any(self._grounding.spread[word] <= COMMON_WORD_TEXTS for word in words)
        for key in again if is_rare and is_ordered else ():
            if key in pattern.columns and self._aligner.type_of_key(key).graded:
                yield from uses.signs(f"change({name(key)})")
        for match in pattern.statements:
            # A verb with no value, such as "easing", needs the smallest change seen with it.
            subject = match.entry.subject
            if subject.operator in ("change", "step") and {*subject.columns}.isdisjoint(
                t.key for t in spelled
            ):
                sizes = [abs(size) for size in uses.values(subject.text) if size]
                if sizes and self._aligner.type_of_key(subject.columns[0]).graded:
                    yield f"abs({subject}) >= {constant(min(sizes))}"
        siblings = self._siblings(pattern, spelled)
        for cell in siblings:
            if numbers := uses.highest(cell):
                yield f"{cell} >= {constant(min(numbers))}"
        has_time = any(self._aligner.is_clock(type_.key) for type_ in spelled)
        held = self._ranks([t for t in spelled if t.literal], uses) if words else []
        if pattern.is_timed and (again or has_time):
            # A verb of change with no value already has its condition.
            has_value = any(not self._aligner.is_clock(type_.key) for type_ in spelled)
            if is_ordered and not (
                has_value and any(fact.by_discourse for fact in pattern.conditions)
            ):
                yield from self._of_events(pattern, siblings, uses)
            yield from held if uses.count >= MIN_RANK_USES else ()
            return
        if again and words and is_ordered:
            ends = ("position() == 0", "position() == 1")
            held += [end for end in ends if uses.narrowed(uses.likely_rows(), end) is not None][-1:]
        # A first statement that has no time and picks no row is about the first row.
        is_picked = held or any(fact.picks_row for fact in pattern.conditions)
        start = "position() == 0"
        if is_picked:
            # If the picked row was nearly always the first, the words may mean either, so both
            # conditions are required.
            exact = (slot.expression for slot in pattern.slots if not slot.style)
            cells = (cell for cell in exact if self._aligner.type_of(cell).kind == "number")
            spreads = [uses.values(f"spread({cell})") for cell in cells]
            starts = list(compress(uses.values(start), map(any, zip(*spreads, strict=True))))
            is_start = len(starts) >= MIN_TEXTS and sum(starts) >= self._thresholds.precision * len(
                starts
            )
        else:
            is_start = pattern.is_timed or uses.share(start) >= self._thresholds.usual
            is_start |= uses.narrowed(uses.likely_rows(), start) is not None
        if is_ordered and not again and is_start:
            held.append(start)
        yield from (pin for pin in held if parse(pin) not in pattern.conditions)
        for type_ in self._aligner.types if again and is_rare and not held else ():
            if isinstance(type_, Clock) and type_.period == "hour" and not type_.attribute:
                hours = set(uses.values(type_.expression)) - {None}
                if 0 < len(hours) < len(type_.hours):
                    yield f"{type_.expression} in {constant(tuple(sorted(hours)))}"
