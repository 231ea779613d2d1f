"""Finds what a clause claims against its data: by a value, a word, a negation or swapped sides."""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import compress, permutations, product

from ..alignment.aligner import Aligner
from ..alignment.clauses import Alignment, Clause
from ..analysis.facts import Fact, conjunction, name, parse
from ..analysis.tables import FactTable
from ..columns.categories import Category
from ..lexicon import RANGE, WORDS, Match, Phrase, is_slot, outline, slot_symbol
from ..patterns import Pattern
from ..rulebook import Rulebook, Slot
from ..tokens import PAUSES, spell
from .messages import CERTAIN, CONTRADICTS, UNFOUNDED, WORD, ClauseFinding, described, value_of

NEAR_MISS = 0.7
"""The probability given to a finding on a value that misses by no more than writers do."""
NEGATED = 0.85
"""The probability given to a finding on a negation or on swapped sides."""
BINDING = 0.95
"""A word that states nothing is checked only if its conditions held in this share of its uses."""
MAX_SENSE_ERROR = 0.8
"""Words contradict a two-valued category if they mean the other value with this probability."""


class Claims:
    """Checks the claims of one clause at a time."""

    def __init__(self, aligner: Aligner, rulebook: Rulebook) -> None:
        self._aligner, self._rulebook = aligner, rulebook

    def with_house_slots(self, clause: Clause) -> Clause:
        """The clause with each number typed as in the house sentence that it matches, if any."""
        slots = iter(self._house.get(outline(clause.symbols), ()))
        segments = list(clause.segments)
        for index, segment in enumerate(segments):
            if segment.type is not None and not segment.entry and (slot := next(slots, None)):
                type_ = self._aligner.type_of(slot.expression)
                if type_.key == self._aligner.types[segment.type].key:
                    number = self._aligner.types.index(type_)
                    segments[index] = segment._replace(type=number, symbol=slot.symbol)
        return clause if segments == clause.segments else replace(clause, segments=segments)

    def true_labels(self, alignment: Alignment) -> set[int]:
        """The types of the attributes whose true label a text gives."""
        return {
            segment.type
            for clause in alignment.clauses
            for segment in clause.values
            if segment.type is not None and segment.stated
            if isinstance(type_ := self._aligner.types[segment.type], Category)
            if type_.attribute and not type_.listed
            if type_.true(segment.stated, alignment.table.values(type_.fact)[0])
        }

    def faults(
        self, clause: Clause, alignment: Alignment, strict: bool, told: Container[int]
    ) -> list[ClauseFinding]:
        """The clause's false claims. Unless it is `strict`, a number gets the writers' leeway.

        `told` are the text's `true_labels`.
        """
        table, lexicon = alignment.table, self._aligner.lexicon
        faults = [*self._values(clause, alignment, strict, told)]
        matches = (*lexicon.statements(clause.symbols), *lexicon.conditions(clause.symbols))
        others = (
            *(self._words(match, clause, table) for match in matches),
            *self._senses(clause, table),
            *self._negations(clause, table),
            self._swapped_sides(clause, table),
        )
        taken = {index for fault in faults for index in range(fault.start, fault.end)}
        for fault in others:
            if fault and taken.isdisjoint(tokens := range(fault.start, fault.end)):
                faults.append(fault)
                taken.update(tokens)
        return faults

    def _values(
        self, clause: Clause, alignment: Alignment, strict: bool, told: Container[int]
    ) -> Iterator[ClauseFinding]:
        aligner, table = self._aligner, alignment.table
        for segment in clause.values:
            if segment.type is None or segment.stated is None:
                continue
            type_ = aligner.types[segment.type]
            value = table.values(type_.fact)[clause.row]
            if (type_.true if strict else type_.passes)(segment.stated, value):
                continue
            related = described(type_.fact, table, [clause.row])
            truth = value_of(type_.fact, aligner, table, clause.row)
            # A false label in lower case is probably an ordinary word if the text gives the true
            # one too, as in "a good fit, with a standard battery".
            words = spell(alignment.tokens[segment.start : segment.end])
            if segment.type in told and words.isalpha() and words.islower():
                yield ClauseFinding(
                    segment.start, segment.end, UNFOUNDED, WORD, related, "is not in the data."
                )
            elif value is None:
                why = f"is not in the data: {truth}."
                yield ClauseFinding(segment.start, segment.end, UNFOUNDED, CERTAIN, related, why)
            else:
                probability = NEAR_MISS if aligner.is_near(segment, clause, table) else CERTAIN
                yield ClauseFinding(
                    segment.start,
                    segment.end,
                    CONTRADICTS,
                    probability,
                    related,
                    f"is false: {truth}.",
                )

    def _words(self, match: Match, clause: Clause, table: FactTable) -> ClauseFinding | None:
        entry = match.entry
        held = entry.when if entry.probability >= BINDING else entry.states
        false = [fact for fact in held if not table.values(fact, clause.said)[clause.row]]
        # Agreement with a number is grammar, and not a claim about the data.
        false = [fact for fact in false if fact.subject.operator != "plural"]
        rows = compress(range(len(table)), clause.likely_rows)
        is_supported = any(table.holds(false, row, clause.said) for row in rows)
        if is_supported or all(map(is_slot, entry.phrase)):
            return None
        start, end = _tokens(match, clause)
        return self._unmet(false, start, end, round(entry.probability, 2), clause, table)

    def _unmet(
        self,
        false: Sequence[Fact],
        start: int,
        end: int,
        probability: float,
        clause: Clause,
        table: FactTable,
    ) -> ClauseFinding:
        truth = value_of(false[0], self._aligner, table, clause.row)
        why = f"needs {conjunction(false)}" + (f", but {truth}." if truth else ".")
        cells = (v for column in false[0].columns for v in table.values(parse(name(column))))
        is_silent = bool(false[0].columns) and all(value is None for value in cells)
        related = described(false[0].subject, table, [clause.row])
        return ClauseFinding(
            start, end, UNFOUNDED if is_silent else CONTRADICTS, probability, related, why
        )

    def _senses(self, clause: Clause, table: FactTable) -> Iterator[ClauseFinding]:
        for match, error_probability in self._aligner.sense_errors(clause, table):
            column = parse(name(match.entry.subject.columns[0]))
            if error_probability > MAX_SENSE_ERROR and len(self._aligner.senses[column.value]) == 2:
                why = (
                    f"reads as the opposite here, but {value_of(column, self._aligner, table, 0)}."
                )
                yield ClauseFinding(
                    *_tokens(match, clause),
                    CONTRADICTS,
                    round(error_probability, 2),
                    column.text,
                    why,
                )

    def _negations(self, clause: Clause, table: FactTable) -> Iterator[ClauseFinding]:
        """The negations that deny a true fact, unless writers use them to state that fact."""
        aligner, symbols = self._aligner, clause.symbols
        for index, fact in self._negated(symbols):
            senses = aligner.senses.get(fact.columns[0], {}).values()
            is_read = any(symbols[index] in sense.logits for sense in senses)
            is_usual = is_read or (symbols[index], fact.columns) in self._usual_negations
            if not is_usual and table.values(fact)[clause.row] is not None:
                word = clause.words[index]
                why = f"denies what the data holds: {value_of(fact, aligner, table, clause.row)}."
                # A clitic is quoted with its verb: the whole of "isn't".
                start = word.start if symbols[index].isalpha() else word.start - 1
                related = described(fact, table, [clause.row])
                yield ClauseFinding(start, word.end, CONTRADICTS, NEGATED, related, why)

    def _negated(self, symbols: Phrase) -> Iterator[tuple[int, Fact]]:
        """Each negation's index, with the next fact before a pause or else the nearest fact."""
        negations = [
            n for n, word in enumerate(symbols) if word in self._aligner.language.negations
        ]
        stating = self._aligner.lexicon.statements(symbols) if negations else []
        facts = {
            n: self._slots[symbol] for n, symbol in enumerate(symbols) if symbol in self._slots
        }
        facts |= {m.start: m.entry.subject for m in stating if m.entry.subject.columns}
        for index in negations if facts else ():
            if not any(match.start <= index < match.end for match in stating):
                pauses = (n for n in range(index, len(symbols)) if symbols[n] in PAUSES)
                ahead = range(index, next(pauses, len(symbols)))
                yield index, facts[min((n not in ahead, abs(n - index), n) for n in facts)[-1]]

    def _swapped_sides(self, clause: Clause, table: FactTable) -> ClauseFinding | None:
        """A finding if two sides, such as two teams, are the wrong way round.

        That is so if writers used the words between them only where a comparison came out the other
        way, or only with the sides exchanged.
        """
        span = self._between_sides(clause.symbols)
        symbols = clause.symbols[span]
        if not symbols:
            return None
        start, end = clause.words[span][0].start, clause.words[span][-1].end
        mirrors = (dict[str, str](), self._figures, self._sides)
        false, reversed_, swapped = (
            [[f for f in conditions if not table.values(f)[clause.row]] for conditions in known]
            for mirror in mirrors
            for known in [self._comparisons.get(tuple(mirror.get(s, s) for s in symbols), ())]
        )
        # Numbers are aligned by the data, so in a false "lost 2-1" they come out reversed.
        false = false or (reversed_ if all(reversed_) else [])
        if false and all(false):
            return self._unmet(false[0], start, end, NEGATED, clause, table)
        if false or all(swapped):
            return None
        sides = [self._slots[symbol] for symbol in symbols if symbol in self._sides]
        truth = " and ".join(value_of(side, self._aligner, table, clause.row) for side in sides)
        why = f"has the sides the wrong way round: {truth}."
        return ClauseFinding(start, end, CONTRADICTS, NEGATED, ", ".join(map(str, sides)), why)

    def _between_sides(self, symbols: Phrase) -> slice:
        """The span from the first to the last side or score. It is empty if no side is named."""
        at = [n for n, symbol in enumerate(symbols) if symbol in self._sides | self._figures]
        has_side = at[1:] and not self._sides.keys().isdisjoint(symbols)
        return slice(at[0], at[-1] + 1) if has_side else slice(0)

    @cached_property
    def _slots(self) -> dict[str, Fact]:
        styles = product(self._aligner.types, ("", RANGE, WORDS))
        return {slot_symbol(type_.expression, style): type_.fact for type_, style in styles}

    @cached_property
    def _figures(self) -> dict[str, str]:
        """For the slot of each number that texts compare with another, the other's slot."""
        slots = [slot_symbol(type_.expression) for type_ in self._aligner.types]
        pairs = (
            ordered for pair in self._aligner.finder.rivals[::-1] for ordered in permutations(pair)
        )
        return {slots[first]: slots[other] for first, other in pairs}

    @cached_property
    def _sides(self) -> dict[str, str]:
        """For the slot of each column that holds the same names as another, the other's slot."""
        names = [t for t in self._aligner.types if isinstance(t, Category) and not t.is_small]
        pairs = ((a, b) for a, b in permutations(names, 2) if a.literal and a.overlaps(b))
        return {slot_symbol(a.expression): slot_symbol(b.expression) for a, b in pairs}

    @cached_property
    def _patterns(self) -> list[Pattern]:
        book = self._rulebook
        return [Pattern(template, self._aligner) for template in (*book.templates, *book.house)]

    @cached_property
    def _house(self) -> dict[Phrase, list[Slot]]:
        """The slots of each house sentence that can be recognised by its words alone."""
        alike = defaultdict(list)
        for pattern in self._patterns:
            alike[outline(pattern.symbols)].append(pattern)
        return {
            words: first.slots
            for words, (first, *others) in alike.items()
            if first.template in self._rulebook.house
            and all(o.slots == first.slots for o in others)
        }

    @cached_property
    def _usual_negations(self) -> set[tuple[str, tuple[str, ...]]]:
        phrases = (pattern.symbols for pattern in self._patterns)
        return {
            (symbols[n], fact.columns) for symbols in phrases for n, fact in self._negated(symbols)
        }

    @cached_property
    def _comparisons(self) -> dict[Phrase, list[list[Fact]]]:
        """For the symbols between two sides, the comparisons that each such template requires."""
        found = defaultdict(list)
        for pattern in self._patterns:
            facts = [fact for fact in pattern.conditions if _is_comparison(fact)]
            found[pattern.symbols[self._between_sides(pattern.symbols)]].append(facts)
        return found


def _is_comparison(fact: Fact) -> bool:
    """Whether a condition compares two columns, with no margin above 1."""
    margins = (operand.value for operand in fact.operands if isinstance(operand.value, float))
    return len(fact.columns) > 1 and all(abs(margin) <= 1 for margin in margins)


def _tokens(match: Match, clause: Clause) -> tuple[int, int]:
    return clause.words[match.start].start, clause.words[match.end - 1].end
