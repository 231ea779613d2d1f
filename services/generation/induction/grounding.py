"""Word grounding: decides which words of a clause are accounted for.

A word is accounted for if it is in a slot, if it states a fact, or if it is a frame word, which
writers use for the clause's facts whatever their values. Any other word may tell something that the
table does not hold. The signs of such a word are that it is rare, a name, a number or a column's
value, that many words alternate in its position, that writers often leave it out, or that its
sentence would say nothing new without it.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise, permutations, product, takewhile

import numpy as np

from ..alignment.aligner import Aligner
from ..analysis.tables import FactTable
from ..association import log_likelihood_ratio
from ..columns.categories import Category
from ..columns.types import name_words
from ..lexicon import WORDS, Phrase
from ..settings import Thresholds
from ..tokens import fold, is_word
from .compression import MAX_OPTIONAL_LENGTH, Compressor
from .instances import Instance, Item, Role

MIN_TEXTS = 3
"""A word in fewer texts than this is rare."""
MIN_TEXT_PAIRS = 200
"""The fewest pairs of texts about one series from which the writers' agreement is measured."""

Neighbourhood = tuple[Phrase, Phrase]
"""The symbols before an item or the symbols after it. The other side is empty."""


class WordGrounding:
    """Corpus statistics of words, and the test of whether each is accounted for."""

    def __init__(
        self,
        instances: Sequence[Instance],
        compressor: Compressor,
        aligner: Aligner,
        thresholds: Thresholds,
    ) -> None:
        self._aligner, self._thresholds, self._language = aligner, thresholds, aligner.language
        self._instances, self._compressor = instances, compressor
        self._uses = Counter(symbol for instance in instances for symbol in instance.symbols)
        self._keys = Counter(key for instance in instances for key in instance.keys)
        self._by_key = Counter(
            pair for instance in instances for pair in product(instance.keys, {*instance.symbols})
        )
        stated = {(id(instance.alignment), key) for instance in instances for key in instance.keys}
        self._texts = Counter(key for _, key in stated)
        beside = {
            (id(instance.alignment), *pair)
            for instance in instances
            for pair in product(instance.keys, instance.symbols)
        }
        self._by_text = Counter((key, word) for _, key, word in beside)
        texts = {
            (instance.alignment.table, symbol)
            for instance in instances
            for symbol in instance.symbols
        }
        self.spread = Counter(symbol for _, symbol in texts)
        """For each word, the number of series whose texts have it."""
        self._meant = {
            (column, word)
            for phrase, when, states, *_ in aligner.lexicon.entries.values()
            for fact in (when if len(phrase) == 1 else states)
            for column, word in product(fact.columns, phrase)
        }
        """The pairs of a column and a word that has a condition on it or helps to state it."""
        self._decisive: set[tuple[str, str]] = set()
        self._mark_indicative()
        self._mark_modifiers()
        words = (entry for entry in aligner.lexicon.entries.values() if len(entry.phrase) == 1)
        self._timely = {e.phrase[0] for e in words if any(fact.is_about_time for fact in e.when)}
        self._time_words = self._words_before_times()
        self._optional = {word for word in self._optional_words() if not self._is_style(word)}
        self._beside: Counter[tuple[str, str]] = Counter()
        self._redundant = self._redundant_words()
        self._of_values, self._open_class = self._value_neighbourhoods()
        self._suspicious = {*self._values(), *self._names(), *self._timed_words()}
        self._suspicious |= self._language.calendar_words

    def unaccounted(self, instance: Instance) -> list[bool]:
        """For each item of a clause, whether nothing accounts for it."""
        found, follows_cut = [], False
        for index, item in enumerate(instance.items):
            is_bad = item.role == Role.FAULT or (
                item.role < Role.STATEMENT and not self._is_frame(instance, index)
            )
            # A time is cut with the words before it, as in "20 km/h becoming light this evening".
            found.append(is_bad or (follows_cut and item.is_time))
            follows_cut |= is_bad and not self._leads_to_time(instance.items, index)
            follows_cut &= not item.slot
        return found

    def _is_frame(self, instance: Instance, index: int) -> bool:
        """Whether writers use a word for the clause's facts whatever their values."""
        (word, _, role, *_), thresholds = instance.items[index], self._thresholds
        if not is_word(word):
            return True
        share = max((self._by_key[key, word] / self._keys[key] for key in instance.keys), default=0)
        if word[-1].isdecimal() or word in self._language.numerals.values():
            return share >= thresholds.precision and self.spread[word] >= MIN_TEXTS
        if word in self._language.sequences and len(instance.alignment.table) == 1:
            return share >= thresholds.usual
        if word in self._redundant and not self._language.is_connective(word):
            stating = (item.symbol for item in instance.items if item.role == Role.STATEMENT)
            shares = (
                self._beside[symbol, word] / (self._beside[symbol, symbol] or 1)
                for symbol in stating
            )
            return max(shares, default=0) >= thresholds.precision and self.spread[word] >= MIN_TEXTS
        is_of_time = word in self._timely and self._leads_to_time(instance.items, index)
        if is_of_time or any((key, word) in self._decisive for key in instance.keys):
            return True
        if self.spread[word] < MIN_TEXTS or (word in self._optional and role == Role.WORD):
            return False
        is_suspicious = word in self._suspicious or self._stands_for_value(instance, index)
        is_usual = any(
            self._by_text[key, word] >= thresholds.usual * self._texts[key] for key in instance.keys
        )
        return (
            is_usual if is_suspicious else share >= thresholds.frame
        ) or self._language.is_connective(word)

    def _stands_for_value(self, instance: Instance, index: int) -> bool:
        """Whether a word with no condition on its clause's facts stands where values do."""
        word, (wide, narrow) = instance.symbols[index], _neighbourhoods(instance, index)
        if not self._meant.isdisjoint((key, word) for key in instance.keys):
            return False
        # The verb after the subject varies for style, so its variety is no sign of a value.
        if index == 1 and instance.clause.opens and instance.items[0].slot:
            narrow = []
        is_content = not self._language.dictionary.is_function_word(word)
        return not self._open_class.isdisjoint(narrow) or (
            is_content and not self._of_values.isdisjoint(wide)
        )

    def _value_neighbourhoods(self) -> tuple[set[Neighbourhood], set[Neighbourhood]]:
        """The neighbourhoods that mostly hold a column's value, and those with an open class of
        words.

        A class is open if, by the Good-Turing estimate, the next writer may well use a new word.
        """
        uses, values, rare = (
            Counter[Neighbourhood](),
            Counter[Neighbourhood](),
            Counter[Neighbourhood](),
        )
        for instance in self._instances:
            for index, item in enumerate(instance.items):
                wide, narrow = _neighbourhoods(instance, index)
                uses.update((*wide, *narrow))
                if item.role >= Role.STATEMENT:
                    values.update(wide)
                elif self.spread[item.symbol] < MIN_TEXTS:
                    rare.update(narrow)
        return (
            {context for context, n in values.items() if n > max(uses[context] - n, MIN_TEXTS)},
            {p for p, n in rare.items() if n >= max(self._thresholds.open * uses[p], MIN_TEXTS)},
        )

    def _mark_indicative(self) -> None:
        """Mark the words that correlate with the value of a category that their clause states."""
        uses = defaultdict(list)
        categories = [t for t in self._aligner.types if isinstance(t, Category) and not t.listed]
        for instance, type_ in product(self._instances, categories):
            spelled = {item.slot.expression for item in instance.items if item.slot}
            if type_.key in instance.keys and type_.expression not in spelled:
                value = instance.alignment.table.values(type_.fact)[instance.clause.row]
                uses[type_.key].append(({*instance.symbols}, value))
        indicative = {*product(self._keys, self._language.negations)}
        self._decisive |= {*product(uses, self._language.negations)}
        thresholds = self._thresholds
        for key, examples in uses.items():
            values = Counter(value for _, value in examples)
            words = Counter(word for symbols, _ in examples for word in symbols)
            both = Counter((word, value) for symbols, value in examples for word in symbols)
            for (word, value), count in both.items():
                rate, precision = values[value] / len(examples), count / words[word]
                if (
                    count < MIN_TEXTS
                    or log_likelihood_ratio(count, words[word], rate) < thresholds.evidence
                ):
                    continue
                if (
                    precision >= max(thresholds.usual, 2 * rate)
                    or count >= thresholds.usual * values[value]
                ):
                    self._decisive.add((key, word))
                if precision >= thresholds.precision or (key, word) in self._decisive:
                    indicative.add((key, word))
        for instance in self._instances:
            for index, item in enumerate(instance.items):
                is_indicative = any((key, item.symbol) in indicative for key in instance.keys)
                is_indicative &= item.symbol not in self._language.sequences
                if is_indicative and item.role == Role.WORD and is_word(item.symbol):
                    instance.items[index] = item._replace(role=Role.INDICATIVE)

    def _mark_modifiers(self) -> None:
        """Mark the words that modify the term after them: "partly cloudy" is not "cloudy"."""
        for items in (instance.items for instance in self._instances):
            for index, (item, following) in enumerate(pairwise(items)):
                slot = following.slot
                if (
                    slot
                    and slot.style == WORDS
                    and not following.is_time
                    and item.role == Role.WORD
                ):
                    pair = self._aligner.type_of(slot.expression).key, item.symbol
                    if pair in self._meant and is_word(item.symbol):
                        items[index] = item._replace(role=Role.INDICATIVE)
                        self._decisive.add(pair)

    def _optional_words(self) -> set[str]:
        """The words that writers often leave out where they could stand."""
        return self._mostly(
            word for instance in self._instances for word in self._omissible(instance)
        )

    def _is_style(self, word: str) -> bool:
        """Whether a common word is a matter of style, as "located" is.

        It is if writers of the same series use it independently of one another.
        """
        key = max(self._keys, key=lambda k: self._by_text[k, word] / self._texts[k], default="")
        if not key or self._by_text[key, word] < self._thresholds.recall * self._texts[key]:
            return False
        texts: dict[FactTable, dict[int, bool]] = defaultdict(dict)
        for example in (instance for instance in self._instances if key in instance.keys):
            has_word = texts[example.alignment.table]
            has_word[id(example.alignment)] = (
                has_word.get(id(example.alignment), False) or word in example.symbols
            )
        pairs = [pair for has_word in texts.values() for pair in permutations(has_word.values(), 2)]
        return (
            len(pairs) >= MIN_TEXT_PAIRS
            and np.corrcoef(np.transpose(pairs))[0, 1] < self._thresholds.recall
        )

    def _omissible(self, instance: Instance) -> Iterator[str]:
        items, found = instance.items, set()
        for start in range(len(items)):
            words = []
            for end, item in enumerate(items[start : start + MAX_OPTIONAL_LENGTH], start + 1):
                if item.role not in (Role.WORD, Role.FAULT) and not item.is_time:
                    break
                is_content = is_word(item.symbol) and not self._language.is_connective(item.symbol)
                if is_content and not self._leads_to_time(items, end - 1):
                    words.append(end - 1)
                if (
                    words
                    and self._compressor.left_out(instance, start, end) >= self._thresholds.optional
                ):
                    # Count only the phrase's rarest word: "showers" in "in showers".
                    found.add(min(words, key=lambda index: self.spread[items[index].symbol]))
        return (items[index].symbol for index in found)

    def _leads_to_time(self, items: Sequence[Item], index: int) -> bool:
        """Whether a word is a part of a time phrase, as in "by late evening"."""
        run = len([*takewhile(lambda item: item.symbol in self._time_words, items[index:])])
        return run > 0 and any(item.is_time for item in items[index + run :][:1])

    def _words_before_times(self) -> set[str]:
        """The words that precede a time in clauses on different subjects, or that narrow a time."""
        subjects = defaultdict(set)
        for items in (instance.items for instance in self._instances):
            subject = [item.slot for item in items if item.slot and not item.is_time][:1]
            for index in (n for n, item in enumerate(items) if item.is_time):
                before = takewhile(lambda item: item.role < Role.STATEMENT, items[:index][::-1])
                for item in list(before)[:3]:
                    subjects[item.symbol].update(subject)
        return {
            w
            for w, subjects_of_word in subjects.items()
            if (len(subjects_of_word) > 1 or w in self._timely) and is_word(w)
        }

    def _redundant_words(self) -> set[str]:
        """The words of sentences that have no slot and state nothing new.

        Such a sentence is there to tell something else. Its words are kept only if they nearly
        always accompany its statement, as "risk" does "frostbite".
        """
        redundant: list[str] = []
        for _, group in groupby(self._instances, key=lambda instance: id(instance.alignment)):
            text = list(group)
            for instance in text:
                others = {key for other in text if other is not instance for key in other.keys}
                if instance.keys <= others and not any(item.slot for item in instance.items):
                    redundant += instance.symbols
                stating = (i for i in instance.items if i.role >= Role.STATEMENT and not i.slot)
                self._beside.update(product({i.symbol for i in stating}, {*instance.symbols}))
        return self._mostly(redundant)

    def _timed_words(self) -> set[str]:
        """The words that occur with a time and no value, and so tell of an event: "ending"."""
        timed = Counter(
            item.symbol
            for items in (instance.items for instance in self._instances)
            if {item.is_time for item in items if item.slot} == {True}
            for index, item in enumerate(items)
            if not self._leads_to_time(items, index)
        )
        return {
            word for word, n in timed.items() if n >= self._thresholds.precision * self._uses[word]
        }

    def _values(self) -> set[str]:
        categories = (type_ for type_ in self._aligner.types if isinstance(type_, Category))
        return {label.casefold() for type_ in categories for label in type_.known}

    def _names(self) -> set[str]:
        """The words that have a capital inside a sentence, where other words do not."""
        items = (
            item
            for instance in self._instances
            for item in (instance.items[1:] if instance.clause.opens else instance.items)
        )
        inner = [item.text.strip() for item in items if not item.slot and item.symbol.isalpha()]
        capitals = Counter(fold(word) for word in inner if not word.islower())
        if self._language.capitalises_nouns or 2 * capitals.total() > len(inner):
            return set()
        counts = Counter(map(fold, inner))
        headers = {word for type_ in self._aligner.types for word in name_words(type_.name)}
        return {word for word, count in capitals.items() if 2 * count > counts[word]} - headers

    def _mostly(self, uses: Iterable[str]) -> set[str]:
        """The words for which the given uses are most of all their uses."""
        counts = Counter(uses).items()
        return {word for word, n in counts if n > self._thresholds.usual * self._uses[word]}


def _neighbourhoods(
    instance: Instance, index: int
) -> tuple[list[Neighbourhood], list[Neighbourhood]]:
    """An item's neighbourhoods of two symbols, and those of one."""
    left, right = instance.around(index, index + 1)
    return [(left, ()), ((), right)], [(left[1:], ()), ((), right[:1])]
