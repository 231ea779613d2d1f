"""A rulebook made ready to write with: its templates by topic, and the menu of each choice."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import pairwise, product
from math import log
from typing import Any, NamedTuple

import numpy as np

from ..alignment.clauses import Aligner
from ..columns.base import Form, Stated
from ..lexicon import WORDS, Entry, phrase_of
from ..patterns import Pattern, Topic
from ..rulebook import Rulebook, Slot
from .choices import Flags, Menu

RARE = 1.5
"""What a template's logit loses for each run of three symbols that no other template has."""
BARE = 5
"""What it loses if it is a record's cells with no word among them, which is hardly prose."""
LEANS = 1.6
"""The grades, in one notch, of how far above the value a form's words lie."""


class Filler(NamedTuple):
    """A true way to fill a slot with one value."""

    form: Form
    words: str
    stated: Stated | None
    """If it spells the value out."""
    entry: Entry | None
    """If it is the lexicon's words for the value."""
    first: str
    last: str
    """The symbols at its edges."""


class Repertoire:
    def __init__(self, rulebook: Rulebook, aligner: Aligner) -> None:
        self.rulebook, self.aligner = rulebook, aligner
        self.language = aligner.language
        self.patterns: dict[Topic, list[Pattern]] = defaultdict(list)
        for template in rulebook.templates:
            pattern = Pattern(template, aligner)
            self.patterns[pattern.topic].append(pattern)
        self.topics = list(self.patterns)
        self.house = [Pattern(template, aligner) for template in rulebook.house]
        self._trigrams: Counter[tuple[str, ...]] = Counter()
        for pattern in (pattern for own in self.patterns.values() for pattern in own):
            self._trigrams.update(dict.fromkeys(pattern.trigrams, pattern.template.count))
        self.templates = {topic: self._template_menu(topic) for topic in self.topics}
        self.steps = self._step_menu()
        """The topics, and last the end of the text."""
        self.keys = sorted({key for topic in self.topics for key in topic.keys})
        self.has_key = self._marks([topic.keys for topic in self.topics])
        self.has_again = self._marks([topic.again for topic in self.topics])
        self.precedes = _flags(pair in rulebook.order for pair in product(self.keys, repeat=2))
        self.precedes = self.precedes.reshape(len(self.keys), len(self.keys))
        self.varies = _flags(not aligner.type_of_key(key).attribute for key in self.keys)
        self.opens = _flags(topic.opens for topic in self.topics)
        self.by_row = _flags(topic.by_row for topic in self.topics)
        self.in_order = _flags(topic.in_order for topic in self.topics)
        followed = {aligner.type_of(own.fact).key for own in rulebook.obligations if own.in_order}
        topics = self.topics if 2 * len(followed) > len(self.keys) else []
        self.chained = {
            pair for topic in topics for pair in product(followed & {*topic.keys}, repeat=2)
        }
        """Pairs of columns whose turns texts tell together, where that is most of what they do."""
        self.fillers = lru_cache(1 << 13)(self._fillers)
        self._form_menu = cache(self._form_menu_of)

    def family(self, slot: Slot) -> str:
        """A text tends to keep to one form for the slots of a family. All dates are one."""
        return "date" if self.aligner.type_of(slot.expression).kind == "date" else slot.expression

    def _marks(self, keys: Sequence[Collection[str]]) -> Flags:
        """By topic and key."""
        marks = _flags(key in own for own in keys for key in self.keys)
        return marks.reshape(len(self.topics), len(self.keys))

    def _step_menu(self) -> Menu:
        totals = [float(np.exp(self.templates[topic].priors).sum()) for topic in self.topics]
        features = [
            [
                str(topic),
                *(f"{key} {key in topic.again} {topic.opens}" for key in topic.keys),
                f"{len(topic.keys)} keys",
            ]
            for topic in self.topics
        ]
        return Menu("step", np.log([*totals, sum(totals) / 2 or 1]), [*features, ["end"]])

    def _template_menu(self, topic: Topic) -> Menu:
        priors, features = [], []
        for pattern in self.patterns[topic]:
            rare = sum(self._trigrams[own] <= 1 for own in pattern.trigrams)
            is_bare = len(pattern.slots) > 2 and not any(map(str.isalpha, pattern.symbols))
            priors.append(
                log(pattern.template.count) - RARE * rare - BARE * is_bare * (not pattern.by_row)
            )
            words = pattern.symbols
            features.append([" ".join(words), *words, *map(" ".join, pairwise(words))])
        return Menu("template", np.array(priors), features)

    def _fillers(self, slot: Slot, value: Any) -> tuple[Menu, list[Filler | None]]:
        """For each of the slot's forms, how it says the value if it truly can. The words for a
        value are all given, since their conditions may ask about more than the value."""
        type_, found, leans = self.aligner.type_of(slot.expression), [], []
        for form, _ in self.rulebook.options.get(str(slot), ()):
            is_words = slot.style == WORDS
            spoken = (form.pattern, None) if is_words else type_.say(form, value)
            symbols = phrase_of(spoken[0], self.language) if spoken else ()
            entry = self.aligner.lexicon.entries.get(symbols) if is_words else None
            stated = spoken[1] if spoken else None
            is_true = bool(entry and entry.states) if stated is None else type_.true(stated, value)
            found.append(
                Filler(form, spoken[0], stated, entry, symbols[0], symbols[-1])
                if spoken and is_true and symbols
                else None
            )
            lean = 0.0
            if isinstance(stated, tuple) and type_.kind == "number":
                lean = (float(type_.centre(stated)) - value) / type_.notch
            leans.append(max(min(round(lean * LEANS), 5), -5))
        return self._form_menu(slot, tuple(leans)), found

    def _form_menu_of(self, slot: Slot, leans: tuple[int, ...]) -> Menu:
        options = self.rulebook.options.get(str(slot), [])
        features = [
            [f"leans {lean}", *_form_features(own.form)]
            for own, lean in zip(options, leans, strict=True)
        ]
        return Menu(slot.symbol, np.log([option.seen for option in options]), features)


def _flags(truths: Iterable[bool]) -> Flags:
    return np.fromiter(truths, dtype=np.bool_)


def _form_features(form: Form) -> Iterator[str]:
    yield from (str(form), form.pattern)
    if form.fixed is None and "{}" in form.pattern:
        yield from (f"offsets {form.offsets}", f"digit {form.digit}", f"padding {form.padding}")
        yield f"offsets {form.offsets} digit {form.digit}"
