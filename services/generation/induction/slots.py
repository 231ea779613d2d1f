"""Turns the mentions of aligned clauses into slots, and learns the forms that fill each slot."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise, permutations, product
from typing import cast

from ..alignment.aligner import Aligner
from ..alignment.clauses import Alignment, Clause, Segment
from ..columns.base import Form, Stated
from ..columns.categories import MAX_SMALL_CATEGORY, Category
from ..columns.inflection import PLAIN, Cases, InflectedUse
from ..columns.types import AnyType
from ..lexicon import END, RANGE, START, WORDS, is_slot
from ..rulebook import Option, Slot, SymbolPairs
from ..settings import Thresholds
from ..tokens import ending, fold, spell, stem, tokenize
from .instances import Instance, Item, Role

MIN_FORM_USES = 2
"""The fewest uses of a form that is kept. A single use may be a mistake."""
MIN_CONTEXT_PROBABILITY = 0.1
"""A number gets no slot if its context gives its fact less probability than this."""
MAX_SENSE_ERROR = 0.6
"""Words are a writer's mistake if they mean another value with this probability."""
DEFAULT_FORM_COUNT = 0.01
"""The count of a type's default forms, which is so low that they are only a last resort."""
MIN_EXPECTED = 4
"""A label avoids a neighbour that it never has, if chance predicts this many such pairs."""
PLENTIFUL_USES = 100
"""With this many uses, a label of a small category has shown every neighbour that suits it."""


class SlotInducer:
    """Delexicalises the aligned clauses into `instances`, and counts each slot's forms."""

    def __init__(
        self, alignments: Sequence[Alignment], aligner: Aligner, thresholds: Thresholds
    ) -> None:
        self._aligner, self._thresholds = aligner, thresholds
        self._forms: dict[Slot, Counter[Form]] = defaultdict(Counter)
        self.chosen: dict[tuple[Clause, int], tuple[Slot, Form]] = {}
        """The slot and the form of the value at each start of a segment."""
        mentions = [
            (alignment, clause, index)
            for alignment in alignments
            for clause in alignment.clauses
            for index, segment in enumerate(clause.segments)
            if segment.type is not None and (not segment.entry or self._is_term(segment))
        ]
        self._accuracy: dict[tuple[int | None, str], list[bool]] = defaultdict(list)
        uses = defaultdict(list)
        for alignment, clause, index in mentions:
            segment = clause.segments[index]
            is_true = self._type(segment).true(
                _stated(segment), self._value(alignment, clause, segment)
            )
            for context in ("", _neighbours(clause, index)[0]):
                self._accuracy[segment.type, context].append(is_true)
            if use := self._use(alignment, clause, index):
                uses[self._type(segment).expression].append(use)
        self._cases = {
            index: Cases(
                use for other in uses if self._decline_alike(index, other) for use in uses[other]
            )
            for index in uses
        }
        self._inflected = {
            index
            for index, of_type in uses.items()
            if sum(u.form != u.value for u in of_type) >= thresholds.recall * len(of_type)
        }
        self.instances = [
            instance for alignment in alignments for instance in self._instances(alignment)
        ]

    def options(self, used: set[Slot]) -> dict[str, list[Option]]:
        """The forms of each used slot. It also gives each category the cases that its slots
        need."""
        found = {}
        for slot in sorted(used):
            type_ = self._aligner.type_of(slot.expression)
            counts = self._forms[slot]
            least = min(MIN_FORM_USES, max(counts.values(), default=0))
            forms: dict[Form, float] = {form: n for form, n in counts.most_common() if n >= least}
            if slot.style not in (PLAIN, WORDS) and isinstance(type_, Category):
                type_.cases[slot.style] = self._cases[type_.expression].tables[slot.style]
            if not slot.style:
                forms = {
                    **forms,
                    **{
                        form: DEFAULT_FORM_COUNT
                        for form in type_.default_forms()
                        if form not in forms
                    },
                }
            found[str(slot)] = [Option(*pair) for pair in forms.items()]
        return found

    def attested(self) -> SymbolPairs:
        """The pairs of a term and a neighbour that may be written.

        Between two terms, only the first one's ending counts. Inflected words with the same ending
        share their neighbours: "na slabu buru" licenses "na jaku buru".
        """
        found = set()
        for instance in self.instances:
            padded = [Item(START, "", Role.WORD), *instance.items, Item(END, "", Role.WORD)]
            for left, right in pairwise(padded):
                last, first = _edges(left)[-1], _edges(right)[0]
                if _is_words(left) and _is_words(right) and not (left.is_time or right.is_time):
                    found.add((ending(last), first))
                    continue
                if _is_words(left):
                    found.add((last, _symbol(right)))
                if _is_words(right):
                    found.add((_symbol(left), first))
        for counts in (counts for slot, counts in self._forms.items() if slot.style == WORDS):
            words = {fold(form.pattern) for form in counts}
            stems = Counter(map(stem, words))
            for word, other in permutations((w for w in words if stems[stem(w)] > 1), 2):
                if ending(word) == ending(other):
                    found |= {(left, other) for left, right in found if right == word}
        return frozenset(found)

    def avoided(self) -> SymbolPairs:
        """The pairs of a label and a neighbour that writers avoid."""
        counts: dict[tuple[Slot, int], Counter[tuple[str, str]]] = defaultdict(Counter)
        for instance in self.instances:
            symbols = [
                START,
                *map(_symbol, instance.items),
                END,
            ]
            for index, item in enumerate(instance.items, 1):
                if (
                    item.slot
                    and item.slot.style != WORDS
                    and isinstance(self._aligner.type_of(item.slot.expression), Category)
                ):
                    words = list(map(fold, tokenize(item.text)))
                    counts[item.slot, -1][words[0], symbols[index - 1]] += 1
                    counts[item.slot, 1][words[-1], symbols[index + 1]] += 1
        seen = Counter(
            pair[::side]
            for (_, side), pair_counts in counts.items()
            for pair in pair_counts.elements()
        )
        items = (item for instance in self.instances for item in instance.items if item.is_label)
        plain = {
            fold(token) for item in items for token in tokenize(item.text) if not token.istitle()
        }
        found = set()
        for (_, side), neighbour_counts in counts.items():
            labels = Counter(label for label, _ in neighbour_counts.elements())
            neighbours = Counter(neighbour for _, neighbour in neighbour_counts.elements())
            common = {label for label, count in labels.items() if count >= MIN_EXPECTED}
            partners = Counter(
                neighbour for label, neighbour in neighbour_counts if label in common
            )
            is_small = len(labels) <= MAX_SMALL_CATEGORY
            for label, (word, count) in product(common, neighbours.items()):
                # A word that occurs with only some labels, such as "a few", needs less evidence.
                is_selective = len(common) <= MAX_SMALL_CATEGORY and 3 * partners[word] < 2 * len(
                    common
                )
                is_likely = count * labels[label] >= neighbour_counts.total() * (
                    1 if is_selective else MIN_EXPECTED
                )
                pair = (label, word) if side > 0 else (word, label)
                is_known = is_small and labels[label] >= PLENTIFUL_USES
                # Proper names are exempt: they suit any neighbour, so a missing pair is chance.
                is_avoided = is_likely and label in plain and not is_slot(word) and pair not in seen
                if is_known or is_avoided:
                    found.add(pair)
        return frozenset(found - {pair for pair, count in seen.items() if count >= MIN_FORM_USES})

    def _decline_alike(self, first: str, other: str) -> bool:
        """Whether two facts can share their cases: by the language's rules, or by their values."""
        types = [t for t in map(self._aligner.type_of, (first, other)) if isinstance(t, Category)]
        return first == other or self._aligner.language.declines or types[0].overlaps(types[1])

    def _instances(self, alignment: Alignment) -> Iterator[Instance]:
        depth = 0
        for number, clause in enumerate(alignment.clauses):
            depth = (
                min(number, 1)
                if clause.opens
                else depth + 1
                if not alignment.clauses[number - 1].opens
                else 1
            )
            items = [self._item(alignment, clause, index) for index in range(len(clause.segments))]
            misread = [
                m
                for m, p in self._aligner.sense_errors(clause, alignment.table)
                if p > MAX_SENSE_ERROR
            ]
            for match in self._aligner.lexicon.statements(clause.symbols):
                start, end, entry = match
                is_true = alignment.table.holds(entry.states, clause.row, clause.said)
                role = Role.STATEMENT if is_true and match not in misread else Role.FAULT
                first, last = clause.words[start].start, clause.words[end - 1].end
                for index, segment in enumerate(clause.segments):
                    if first <= segment.start < last and not items[index].slot:
                        items[index] = items[index]._replace(role=role)
            yield Instance(
                alignment, clause, items, frozenset(self._aligner.columns(clause)), min(depth, 2)
            )

    def _item(self, alignment: Alignment, clause: Clause, index: int) -> Item:
        segment = clause.segments[index]
        text = "".join(alignment.tokens[segment.start : segment.end])
        is_term = self._is_term(segment)
        if segment.type is None or (segment.entry and not (is_term or self._takes_words(segment))):
            return Item(segment.symbol, text, Role.WORD)
        # Of two terms in a row, the first is a modifier and no slot: "late evening".
        if segment.entry and any(
            p.entry and p.type == segment.type for p in clause.segments[index + 1 :][:1]
        ):
            return Item(segment.symbol, text, Role.WORD)
        is_label = isinstance(self._type(segment), Category) and not segment.entry
        is_label &= self._aligner.is_near(segment, clause, alignment.table)
        if (
            found := self._words(alignment, clause, index)
            if segment.entry and not is_term
            else self._mention(alignment, clause, index)
        ):
            slot, form = self.chosen[clause, segment.start] = found
            self._forms[slot][form] += 1
            is_time = self._aligner.is_clock(self._type(segment).key)
            return Item(str(slot), text, Role.STATEMENT, slot, is_time, is_label)
        return Item(self._aligner.slot(segment), text, Role.FAULT, is_label=is_label)

    def _is_term(self, segment: Segment) -> bool:
        """Whether a segment names one of a category's many values in other words, as a translation
        does."""
        if not segment.entry or [fact.operator for fact in segment.entry.states] != ["=="]:
            return False
        type_ = self._type(segment)
        return isinstance(type_, Category) and not (type_.is_small or type_.compass)

    def _takes_words(self, segment: Segment) -> bool:
        """Whether the terms for a type's values can fill the same slot."""
        type_ = self._type(segment)
        return type_.graded or (isinstance(type_, Category) and type_.compass)

    def _words(self, alignment: Alignment, clause: Clause, index: int) -> tuple[Slot, Form] | None:
        segment = clause.segments[index]
        assert segment.entry
        words = spell(alignment.tokens[segment.start : segment.end])
        if index == 0 and clause.opens and words[1:] == words[1:].lower():
            words = words.lower()
        holds = alignment.table.holds(segment.entry.states, clause.row, clause.said)
        type_, value = self._type(segment), self._value(alignment, clause, segment)
        if holds and not type_.graded:
            return Slot(type_.expression), Form(words, fixed=str(value))
        return (Slot(type_.expression, WORDS), Form(words)) if holds else None

    def _mention(
        self, alignment: Alignment, clause: Clause, index: int
    ) -> tuple[Slot, Form] | None:
        segment = clause.segments[index]
        type_, value = self._type(segment), self._value(alignment, clause, segment)
        if (
            not self._aligner.is_near(segment, clause, alignment.table)
            or segment.expected < MIN_CONTEXT_PROBABILITY
        ):
            return None
        # A number that is usually wrong after this word is another quantity: "humidex 28".
        overall, here = (
            self._accuracy[segment.type, c] for c in ("", _neighbours(clause, index)[0])
        )
        if type_.graded and sum(here) / len(here) < self._thresholds.usual * sum(overall) / len(
            overall
        ):
            return None
        form = type_.form(alignment.tokens[segment.start : segment.end], _stated(segment), value)
        style = RANGE if segment.symbol.endswith(f":{RANGE}}}") else ""
        use = self._use(alignment, clause, index)
        if segment.entry and not use:
            return None
        if form and use:
            is_inflected = type_.expression in self._inflected
            case = self._cases[type_.expression].of(use, evidence=MIN_FORM_USES)
            if case is None and (is_inflected or use.form != use.value):
                return None
            style = case or PLAIN
            form = form._replace(variant=style)
        return (Slot(type_.expression, style), form) if form else None

    def _use(self, alignment: Alignment, clause: Clause, index: int) -> InflectedUse | None:
        """A mention of a whole label as an inflected use, spelled as the label is apart from its
        ending."""
        segment = clause.segments[index]
        type_, label = self._type(segment), str(_stated(segment))
        if not isinstance(type_, Category) or type_.listed or type_.compass or "," in label:
            return None
        if label != self._value(alignment, clause, segment):
            return None
        written = spell(alignment.tokens[segment.start : segment.end])
        letters = ["".join(filter(str.isalnum, text.casefold())) for text in (written, label)]
        if letters[0] == letters[1]:
            written = label
        elif label[0].islower() or (segment.entry and not index):
            written = written[0].lower() + written[1:]
        return InflectedUse(label, written, _neighbours(clause, index))

    def _type(self, segment: Segment) -> AnyType:
        assert segment.type is not None
        return self._aligner.types[segment.type]

    def _value(self, alignment: Alignment, clause: Clause, segment: Segment) -> object:
        return alignment.table.values(self._type(segment).fact)[clause.row]


def _stated(segment: Segment) -> Stated:
    return cast(
        Stated, segment.entry.states[0].operands[1].value if segment.entry else segment.stated
    )


def _neighbours(clause: Clause, index: int) -> tuple[str, str]:
    """A segment's left and right context, such as "u _" and "_ je"."""
    symbols = ["", *("#" if is_slot(p.symbol) else p.symbol for p in clause.segments), ""]
    before, after = (symbols[index + n].strip("{}:") for n in (0, 2))
    return f"{before} _".strip(), f"_ {after or '.'}"


def _is_words(item: Item) -> bool:
    return item.slot is not None and item.slot.style == WORDS


def _symbol(item: Item) -> str:
    return item.slot.symbol if item.slot else item.symbol


def _edges(item: Item) -> list[str]:
    return list(map(fold, tokenize(item.text))) or [item.symbol]
