"""An inverted index of the phrases in the aligned texts."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from ..alignment.aligner import Aligner
from ..alignment.clauses import Alignment, Clause, Segment
from ..alignment.rows import RowModel
from ..analysis.facts import parse
from ..lexicon import END, START, Phrase, is_slot
from ..matrices import Floats
from ..tokens import is_word, stem
from .conditions import ConditionMiner
from .sites import ANY, Stratum

MAX_PHRASE_LENGTH = 3
"""The most symbols in a phrase, other than a whole clause."""
STEM = "~"
"""The mark at the end of a pooled phrase, which stands for all inflected forms of a word."""


class PhraseUse(NamedTuple):
    """One use of a phrase: its clause's index, its site, and its tokens."""

    clause: int
    site: int
    """The index of its site in the `ConditionMiner`."""
    start: int
    end: int


class PhraseIndex:
    """The uses of every phrase, each registered as a site with the miner."""

    def __init__(
        self,
        alignments: Sequence[Alignment],
        row_models: Sequence[RowModel],
        aligner: Aligner,
        miner: ConditionMiner,
        final: bool,
    ) -> None:
        """Before the `final` round, only the short phrases that may stand for values are listed."""
        self.aligner, self.miner, self.final = aligner, miner, final
        self._row_models = row_models
        self.clauses = [clause for alignment in alignments for clause in alignment.clauses]
        self.tables = [alignment.table for alignment in alignments for _ in alignment.clauses]
        self.texts = [n for n, alignment in enumerate(alignments) for _ in alignment.clauses]
        self.is_near = np.array([
            all(aligner.is_near(segment, clause, table) for segment in clause.values)
            for clause, table in zip(self.clauses, self.tables, strict=True)
        ])  # fmt: skip
        self.spelled = [
            {aligner.types[segment.type or 0].key for segment in clause.values if not segment.entry}
            for clause in self.clauses
        ]
        """The keys that each clause has mentions of."""
        self.sites = [
            self._site(index, clause.weights, self._stratum(clause.values, clause))
            for index, clause in enumerate(self.clauses)
        ]
        """The site of each clause."""
        # A slot defines its own stratum, so it is compared with all rows of all texts instead.
        self._anywhere = [miner.site(n, c.weights, ANY, False) for n, c in enumerate(self.clauses)]
        for index in {text: index for index, text in enumerate(self.texts)}.values():
            miner.site(index, np.ones(len(self.tables[index])), ANY, True)
        self._lemma = cache(lambda word: stem(aligner.language.dictionary.lemma(word)) + STEM)
        self._spans = cache(self._spans_of)
        clocks = [t for t in aligner.types if t.fact.operator == "hour" and not t.attribute]
        hours = dict(aligner.language.halved_times)
        hours |= {
            self.pooled((word,)): span for word, span in aligner.language.times_of_day.items()
        }
        self.times = {
            phrase: parse(f"within({clock.expression}, {first}, {last})")
            for clock in clocks[:1]
            for phrase, (first, last) in hours.items()
        }
        """The condition of each phrase that the language lists as a time of day."""
        self.everywhere: dict[Phrase, list[int]] = defaultdict(list)
        """The clauses that have each phrase."""
        self.uses: dict[Phrase, list[PhraseUse]] = defaultdict(list)
        """Each phrase's uses in the clauses whose values agree with the data."""
        for index, clause in enumerate(self.clauses):
            for phrase, use in self._phrases(index, clause):
                self.everywhere[phrase].append(index)
                if self.is_near[index]:
                    self.uses[phrase].append(use)

    def pooled(self, word: Phrase) -> Phrase:
        """The phrase for all forms of a word, so that a rare form gets the meaning of common
        ones."""
        return (self._lemma(word[0]),)

    def sites_of(self, phrase: Phrase) -> list[int]:
        """The site of each use of a phrase."""
        return [use.site for use in self.uses[phrase]]

    def is_label(self, phrase: Phrase) -> bool:
        """Whether a number usually follows, as in "Low 3"."""
        uses = self.uses[phrase]
        following = (
            p for use in uses for p in self.clauses[use.clause].segments if p.start == use.end
        )
        numbers = sum(isinstance(p.stated, tuple) or p.symbol[-1].isdecimal() for p in following)
        return 2 * numbers > len(uses)

    def is_anchored(self, phrase: Phrase) -> bool:
        """Whether another value of the clause usually shows its row."""

        def has_anchor(use: PhraseUse) -> bool:
            values = filter(self.aligner.by_row, self.clauses[use.clause].values)
            return any(not use.start <= segment.start < use.end for segment in values)

        return 2 * sum(map(has_anchor, self.uses[phrase])) > len(self.uses[phrase])

    def _phrases(self, index: int, clause: Clause) -> Iterator[tuple[Phrase, PhraseUse]]:
        usual, words = self.sites[index], clause.words
        sites = list(self._sites_of_words(index, clause))
        is_uniform = sites.count(usual) == len(sites)
        for phrase, start, end in self._spans(clause.symbols):
            site = usual if is_uniform else next((s for s in sites[start:end] if s != usual), usual)
            if len(phrase) == 1 and is_slot(phrase[0]):
                site = self._anywhere[index]
            yield phrase, PhraseUse(index, site, words[start].start, words[end - 1].end)
        if self.final:
            inner = map(self.aligner.slot, clause.segments)
            slotted = (START, *inner) if clause.opens else tuple(inner)
            runs = {slotted[n : n + size] for size in (2, 3) for n in range(len(slotted))}
            worded = {self.aligner.slot(segment) for segment in clause.values if segment.entry}
            phrases = {run for run in runs if not worded.isdisjoint(run)}
            if clause.opens and clause.closes and not any(map(is_slot, slotted)):
                phrases.add((*slotted, END))
            elif len(slotted) > MAX_PHRASE_LENGTH:
                phrases.add(slotted)
            yield from ((phrase, PhraseUse(index, usual, 0, 0)) for phrase in sorted(phrases))

    def _spans_of(self, symbols: Phrase) -> list[tuple[Phrase, int, int]]:
        """The short phrases of a clause, each with its start and end."""
        spans = []
        # Leave out the end mark: ending a sentence is no part of a phrase's meaning.
        length = len(symbols) - 1 if symbols[-1] == END else len(symbols)
        for start in range(length):
            for end in range(start + 1, min(start + MAX_PHRASE_LENGTH, length) + 1):
                phrase = symbols[start:end]
                is_words = all(symbol[-1].isalnum() or symbol == "-" for symbol in phrase)
                if any(is_word(s) or is_slot(s) for s in phrase) and (self.final or is_words):
                    spans.append((phrase, start, end))
                    if len(phrase) == 1 and is_words:
                        spans.append((self.pooled(phrase), start, end))
        return spans

    def _sites_of_words(self, index: int, clause: Clause) -> Iterator[int]:
        values = [segment for segment in clause.values if self.aligner.by_row(segment)]
        several_rows, sites = len(self.tables[index]) > 1, {}
        for word in clause.words:
            kind: object = None
            if several_rows and word.entry:
                kind = word.entry.phrase
            elif several_rows and values and not self.final and word.type is None:
                pauses = (
                    p for p in clause.segments if p.symbol == "," and p.start >= values[-1].end
                )
                kind = "before" if word.end <= values[0].start and not clause.opens else None
                kind = "after" if any(pause.start <= word.start for pause in pauses) else kind
            if kind and kind not in sites:
                sites[kind] = self._site_of_word(index, word, kind)
            yield sites.get(kind, self.sites[index])

    def _site_of_word(self, index: int, word: Segment, kind: object) -> int:
        clause = self.clauses[index]
        if word.entry:
            # Leave the term out of the row estimate, or it would confirm its own meaning.
            others = [segment for segment in clause.values if segment.entry is not word.entry]
            weights = self._row_models[self.texts[index]].weights_without(word, clause)
            return self._site(index, weights, self._stratum(others, clause))
        # Until the words for times are known, words between two clauses may belong to either, and
        # words after a comma may be about any later row.
        if kind == "before":
            weights = clause.weights + self.clauses[index - 1].weights
        else:
            weights = np.cumsum(clause.weights)
        stratum = self._stratum(clause.values, clause)
        return self._site(index, weights, stratum._replace(kind=(kind, stratum.kind)))

    def _site(self, clause: int, weights: Floats, stratum: Stratum) -> int:
        return self.miner.site(clause, weights, stratum, bool(self.is_near[clause]))

    def _stratum(self, values: Sequence[Segment], clause: Clause) -> Stratum:
        aligner, several_rows = self.aligner, len(clause.weights) > 1
        untimed = [p for p in values if not aligner.is_clock(aligner.types[p.type or 0].key)]
        slots = (
            aligner.slot(p) for p in untimed if not p.entry or (several_rows and aligner.by_row(p))
        )
        return Stratum(frozenset(slots), clause.opens, is_compared=bool(untimed) or not values)


def words_of(phrase: Phrase) -> list[str]:
    """The words of a phrase, or an empty list if it has a slot or a punctuation mark."""
    is_plain = all(symbol[0].isalnum() or symbol == "-" for symbol in phrase)
    return [word.rstrip(STEM) for word in phrase] if is_plain else []


def is_pooled(phrase: Phrase) -> bool:
    """Whether a phrase stands for all forms of a word."""
    return len(phrase[0]) > 1 and phrase[0].endswith(STEM)
