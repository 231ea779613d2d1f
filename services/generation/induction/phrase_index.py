"""Every phrase of the aligned texts, with the places at which it is used."""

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
from .conditions import ANY, ConditionMiner, Stratum

LONGEST = 3
"""Phrases of up to so many symbols are tried, and whole clauses."""
STEM = "~"
"""Ends the phrase that stands for all forms of a word."""


class PhraseUse(NamedTuple):
    clause: int
    site: int
    """The miner's."""
    start: int
    end: int


class PhraseIndex:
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
        """Of the clauses."""
        # A slot has no peers, so it is compared with all texts, and with all of their rows.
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
        """The words that are known to be times of day."""
        self.everywhere: dict[Phrase, list[int]] = defaultdict(list)
        """The clauses that have each phrase."""
        self.uses: dict[Phrase, list[PhraseUse]] = defaultdict(list)
        """In the clauses that keep to the data. Where the figures depart from it, the words do."""
        for index, clause in enumerate(self.clauses):
            for phrase, use in self._phrases(index, clause):
                self.everywhere[phrase].append(index)
                if self.is_near[index]:
                    self.uses[phrase].append(use)

    def pooled(self, word: Phrase) -> Phrase:
        """What all forms of a word share, so that a rare form means what the common ones do."""
        return (self._lemma(word[0]),)

    def sites_of(self, phrase: Phrase) -> list[int]:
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
            slotted = (*[START] * clause.opens, *inner)
            runs = {slotted[n : n + size] for size in (2, 3) for n in range(len(slotted))}
            worded = {self.aligner.slot(segment) for segment in clause.values if segment.entry}
            phrases = {run for run in runs if not worded.isdisjoint(run)}
            if clause.opens and clause.closes and not any(map(is_slot, slotted)):
                phrases.add((*slotted, END))
            elif len(slotted) > LONGEST:
                phrases.add(slotted)
            yield from ((phrase, PhraseUse(index, usual, 0, 0)) for phrase in sorted(phrases))

    def _spans_of(self, symbols: Phrase) -> list[tuple[Phrase, int, int]]:
        """The short phrases of a clause, each with its start and end."""
        spans = []
        # What a phrase implies by ending its sentence is no part of its meaning.
        length = len(symbols) - 1 if symbols[-1] == END else len(symbols)
        for start in range(length):
            for end in range(start + 1, min(start + LONGEST, length) + 1):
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
            # The words for a value must not be judged by the row that they chose themselves.
            others = [segment for segment in clause.values if segment.entry is not word.entry]
            weights = self._row_models[self.texts[index]].weights_without(word, clause)
            return self._site(index, weights, self._stratum(others, clause))
        # Until words for times are known, those between two clauses may belong to either, and
        # those after a comma may be a clause of their own.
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
    """None if it has a slot or a mark."""
    is_plain = all(symbol[0].isalnum() or symbol == "-" for symbol in phrase)
    return [word.rstrip(STEM) for word in phrase] if is_plain else []


def is_pooled(phrase: Phrase) -> bool:
    return len(phrase[0]) > 1 and phrase[0].endswith(STEM)
