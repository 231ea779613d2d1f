"""Sentence compression: deletes words, if writers have used every n-gram that is left."""

from collections import Counter
from collections.abc import Sequence

from ...languages import Language
from ..lexicon import Phrase, is_slot, outline
from ..tokens import DASHES, is_word
from .instances import EDGE, MARGIN, Instance, Role

MAX_OPTIONAL_LENGTH = 6
"""The most symbols that are tried together as an optional phrase."""
LABEL = "{}"
"""The symbol that stands for any label in an n-gram."""
MIN_INITIAL_SHARE = 0.1
"""A word can open a sentence if it does in this share of its uses."""
FREQUENT_CLAUSE = 8
"""The number of uses from which a clause counts as frequent."""
CLAUSES_PER_ERROR = 1000
"""For each this many clauses, an n-gram needs one more use to count as attested."""


class Compressor:
    """The n-gram counts of the training clauses, and the cuts that they allow."""

    def __init__(self, instances: Sequence[Instance], language: Language) -> None:
        self._is_function_word = language.dictionary.is_function_word
        self._conjunction = language.list_separators[1].strip()
        self._ngrams: Counter[Phrase] = Counter()
        for padded in (instance.padded for instance in instances):
            for size in range(2, MAX_OPTIONAL_LENGTH + 4):
                self._ngrams.update(padded[n : n + size] for n in range(len(padded) - size + 1))
        for instance in instances:
            labels = (index for index, item in enumerate(instance.items) if item.is_label)
            self._ngrams.update((*instance.around(index, index)[0], LABEL) for index in labels)
        self._wholes = Counter(instance.symbols for instance in instances)
        self._clauses = {
            outline(symbols[:end])
            for symbols in self._wholes
            for end in [self._first_joint(symbols)]
            if symbols[end : end + 1] != (",",)
        }
        self._initials = Counter(
            instance.symbols[0] for instance in instances if instance.clause.opens
        )
        self._uses = Counter(symbol for instance in instances for symbol in instance.symbols)
        self._attested = 1 + len(instances) // CLAUSES_PER_ERROR

    def left_out(self, instance: Instance, start: int, end: int) -> float:
        """How often writers go without some items, between the same neighbours."""
        (left, right), phrase = instance.around(start, end), instance.symbols[start:end]
        rest = instance.symbols[:start] + instance.symbols[end:]
        # A frequent sentence that never occurs without the items needs them.
        if self._wholes[instance.symbols] >= FREQUENT_CLAUSE and not self._wholes[rest]:
            return 0
        counts = (
            (self._ngrams[before + after], self._ngrams[before + phrase + after])
            for before, after in ((left, right[:1]), (left[1:], right))
        )
        return min(without / (without + within) for without, within in counts)

    def cut(self, instance: Instance, unaccounted: Sequence[bool]) -> list[int] | None:
        """The indices of the most items that can be kept without the unaccounted ones, or None."""
        end = len(instance.items) + MARGIN
        # By the last two positions kept: the best score, and the positions.
        best: dict[tuple[int, int], tuple[float, list[int]]] = {(0, 1): (0, [])}
        for position in range(MARGIN, end + MARGIN):
            if position < end and unaccounted[position - MARGIN]:
                continue
            for (first, second), (score, kept) in list(best.items()):
                skips = position - second > 1
                if skips and (position > end or not _may_skip(instance, second, position)):
                    continue
                if position - first == 2 or self._is_attested(instance, first, second, position):
                    found = score + 1 - skips / 2, [*kept, position]
                    best[second, position] = max(best.get((second, position), found), found)
        if (end, end + 1) not in best:
            return None
        kept = [position - MARGIN for position in best[end, end + 1][1][:-MARGIN]]
        values = [
            n in kept for n, item in enumerate(instance.items) if item.slot and not item.is_time
        ]
        # Reject a fragment: one that lost a value and its first word, or most of its values.
        return kept if all(values) or (kept[:1] == [0] and 2 * sum(values) >= len(values)) else None

    def opening(self, instance: Instance, unaccounted: Sequence[bool]) -> list[int]:
        """The indices of a sentence's start, if that could stand alone.

        It ends before an "and" or a comma, at a point where other sentences end.
        """
        end = self._first_joint(instance.symbols)
        is_whole = outline(instance.symbols[:end]) in self._clauses
        is_ending = self._ngrams[(*instance.around(end, end)[0], EDGE)] >= self._attested
        is_sound = is_whole and is_ending and not any(unaccounted[:end])
        return list(range(end)) if is_sound and end < len(instance.items) else []

    def is_fragment(self, symbols: Phrase) -> bool:
        """Whether a sentence opens with a word that nearly always stands inside one: "with"."""
        return self._initials[symbols[0]] < MIN_INITIAL_SHARE * self._uses[symbols[0]]

    def _first_joint(self, symbols: Phrase) -> int:
        joints = (n for n, symbol in enumerate(symbols) if symbol in (",", self._conjunction))
        return next(joints, len(symbols))

    def _is_attested(self, instance: Instance, first: int, second: int, third: int) -> bool:
        """Whether writers have used a trigram. A label may be attested one side at a time, or as
        any label."""
        trigram = tuple(instance.padded[position] for position in (first, second, third))
        # Two slots that meet may have lost the verb between them.
        if third - second > 1 and all(map(is_slot, trigram[1:])):
            return self._ngrams[trigram] >= self._attested + 2
        is_label = is_slot(trigram[1]) and instance.items[second - MARGIN].is_label
        # A label that lost a word of its own phrase may have lost its noun: "a Danish painter".
        lost = instance.padded[second + 1]
        is_label &= (
            third - second == 1
            or (not is_word(lost) and not is_slot(lost))
            or self._is_function_word(lost)
        )
        runs = [trigram[:2], trigram[1:]] if is_label else [(*trigram[:2], LABEL), trigram[1:]]
        return self._ngrams[trigram] >= self._attested or (
            (is_label or (is_slot(trigram[2]) and instance.items[third - MARGIN].is_label))
            and all(self._ngrams[run] > self._attested for run in runs)
        )


def _may_skip(instance: Instance, left: int, right: int) -> bool:
    """Whether the items between two positions may be deleted.

    Brackets go in pairs and compounds go whole. An indicative word stays. So does a label or a true
    value, except at the end of a record's sentence.
    """
    skipped = instance.items[left + 1 - MARGIN : right - MARGIN]
    is_tail = right - MARGIN == len(instance.items) and len(instance.alignment.table) == 1
    symbols = [item.symbol for item in skipped]
    edges = (item.text for item in (skipped[0], *instance.items[right - MARGIN :][:1]))
    splits_word = any(text[0] != " " and (is_word(text) or text in DASHES) for text in edges)
    return (
        not splits_word
        and symbols.count("(") == symbols.count(")")
        and all(
            is_tail
            if item.is_label
            else item.role in (Role.WORD, Role.FAULT) or item.is_time or (item.slot and is_tail)
            for item in skipped
        )
    )
