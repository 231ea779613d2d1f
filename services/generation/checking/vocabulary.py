"""Finds the words of a text that neither the data nor the rulebook accounts for."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import groupby

from ..alignment.aligner import Aligner
from ..alignment.clauses import Alignment, Clause, Segment
from ..lexicon import is_slot, symbol_of
from ..rulebook import Rulebook
from ..tokens import is_word, stem, tokenize
from .messages import FIGURE, UNFOUNDED, WORD, ClauseFinding


class KnownWords:
    """The words of the rulebook, in any of their inflected forms."""

    def __init__(self, aligner: Aligner, rulebook: Rulebook) -> None:
        self._aligner, self._language = aligner, aligner.language
        self._lemma = lru_cache(1 << 14)(lambda word: stem(self._language.dictionary.lemma(word)))
        words = {
            symbol
            for template in (*rulebook.templates, *rulebook.house)
            for symbol in template.symbols(self._language)
        }
        forms = (option.form.pattern for options in rulebook.options.values() for option in options)
        phrases = (*forms, *rulebook.allowed)
        words.update(
            symbol_of(token, self._language) for phrase in phrases for token in tokenize(phrase)
        )
        self._words = {word for word in words if is_word(word) and not is_slot(word)}

    def unfounded(
        self, clause: Clause, alignment: Alignment, faults: Sequence[ClauseFinding]
    ) -> list[ClauseFinding]:
        """The runs of names, numbers and content words that state no fact and are not known."""
        accounted = {index for fault in faults for index in range(fault.start, fault.end)}
        for start, end, _ in self._aligner.lexicon.statements(clause.symbols):
            accounted.update(range(clause.words[start].start, clause.words[end - 1].end))

        def is_unfounded(segment: Segment) -> bool:
            is_free = segment.type is None and segment.start not in accounted
            return is_free and is_word(segment.symbol) and not self._has(segment.symbol)

        found = []
        for is_bad, run in groupby(clause.segments, key=is_unfounded):
            if is_bad:
                segments = list(run)
                first, last = segments[0], segments[-1]
                # A clause's first word may have a capital without being a name.
                skipped = 1 if first is clause.segments[0] else 0
                inner = alignment.tokens[first.start + skipped : last.end]
                is_figure = not first.symbol.isalpha() or not "".join(inner or "x").islower()
                probability, why = FIGURE if is_figure else WORD, "is not in the data."
                found.append(
                    ClauseFinding(first.start, last.end, UNFOUNDED, probability, None, why)
                )
        return found

    def _has(self, word: str) -> bool:
        if word in self._words or not word[-1].isalpha():
            return word in self._words
        if word in self._language.negations or word in self._language.calendar_words:
            return False
        return self._language.dictionary.is_function_word(word) or self._lemma(word) in self._lemmas

    @cached_property
    def _lemmas(self) -> set[str]:
        return set(map(self._lemma, self._words))
