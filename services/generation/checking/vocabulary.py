"""Which words of a text nothing accounts for. No word passes for being unknown."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import groupby

from ..alignment.aligner import Aligner
from ..alignment.clauses import Clause, Piece, Reading
from ..lexicon import is_slot, symbol_of
from ..rulebook import Rulebook
from ..tokens import is_word, stem, tokenize
from .messages import FIGURE, UNFOUNDED, WORD, Fault


class Vocabulary:
    """The words that the rulebook has, in any of their forms."""

    def __init__(self, aligner: Aligner, rulebook: Rulebook) -> None:
        self._aligner, self._language = aligner, aligner.language
        self._lemma = lru_cache(1 << 14)(lambda word: stem(self._language.dictionary.lemma(word)))
        words = {
            symbol
            for own in (*rulebook.templates, *rulebook.house)
            for symbol in own.symbols(self._language)
        }
        forms = (option.form.pattern for own in rulebook.options.values() for option in own)
        phrases = (*forms, *rulebook.allowed)
        words.update(symbol_of(token, self._language) for own in phrases for token in tokenize(own))
        self._words = {word for word in words if is_word(word) and not is_slot(word)}

    def unfounded(self, clause: Clause, reading: Reading, faults: Sequence[Fault]) -> list[Fault]:
        """Runs of the names, numbers and content words that state no fact and are not frame."""
        accounted = {index for fault in faults for index in range(fault.start, fault.end)}
        for start, end, _ in self._aligner.lexicon.statements(clause.symbols):
            accounted.update(range(clause.words[start].start, clause.words[end - 1].end))

        def is_unfounded(piece: Piece) -> bool:
            is_free = piece.type is None and piece.start not in accounted
            return is_free and is_word(piece.symbol) and not self._has(piece.symbol)

        found = []
        for is_bad, run in groupby(clause.pieces, key=is_unfounded):
            if is_bad:
                pieces = list(run)
                first, last = pieces[0], pieces[-1]
                inner = reading.tokens[first.start + (first is clause.pieces[0]) : last.end]
                is_figure = not first.symbol.isalpha() or not "".join(inner or "x").islower()
                odds, why = FIGURE if is_figure else WORD, "is not in the data."
                found.append(Fault(first.start, last.end, UNFOUNDED, odds, None, why))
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
