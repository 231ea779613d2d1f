"""Finds what a text contradicts, what it adds to the data, and what it leaves out."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import compress

from ...findings import Finding
from ..alignment.clauses import Aligner, Clause, Reading
from ..analysis.facts import Fact, conjunction
from ..analysis.sheets import Sheet
from ..fallback import without_raw_cells
from ..house.rules import HouseRules
from ..lexicon import WORDS, Match, is_slot
from ..patterns import Pattern
from ..rulebook import Rulebook
from ..statements import Duty, Statement, duties, statements_of
from ..tokens import is_word, offsets, tokenize
from .messages import Fault, described, owed, value_of
from .vocabulary import Vocabulary

CONTRADICTS, UNFOUNDED, LEAVES_OUT = "contradicts the data", "not in the data", "leaves out"
UNRULY = "breaks a house rule"
SURE = 0.99
NEAR_MISS = 0.7
"""The probability of a fault in a value that misses by no more than writers often do."""
BINDING = 0.95
"""A word that states nothing is held to its conditions only if they held in so many of its uses."""


class Checker:
    def __init__(self, aligner: Aligner, rulebook: Rulebook, rules: HouseRules) -> None:
        self.aligner, self.rulebook, self.rules = aligner, rulebook, rules

    def check(self, text: str, sheet: Sheet, reading: Reading | None = None) -> list[Finding]:
        """In the order of the text, and last what it leaves out. A `reading` of it saves time."""
        text, listed = without_raw_cells(text, sheet.series)
        written = tokenize(text)
        tokens, origins = self.rules.replaced.tokens(written)
        if reading is None or reading.tokens != tokens:
            reading = self.aligner.read(tokens, sheet)
        places = offsets(text, written)
        spans = [(places[first][0], places[last][1]) for first, last in origins]
        broken = list(self._broken_rules(written, origins))
        found, statements, sentence = [], list[Statement](), 0
        for clause in reading.clauses:
            sentence += clause.opens
            statements += statements_of(clause, self.aligner, sheet)
            faults = {CONTRADICTS: self._contradictions(clause, sheet)}
            start, end = clause.pieces[0].start, clause.pieces[-1].end
            faults[UNRULY] = [fault for fault in broken if start <= fault.start < end]
            known = [fault for own in faults.values() for fault in own]
            faults[UNFOUNDED] = self._vocabulary.unfounded(clause, reading, known)
            located = [(fault, kind) for kind, own in faults.items() for fault in own]
            for (first, last, probability, related, why), kind in sorted(located, key=_by_start):
                start, end = spans[first][0], spans[last - 1][1]
                message = f'"{" ".join(text[start:end].split())}" {why}'
                found.append(Finding(sentence, start, end, kind, probability, related, message))
        unmet = [
            duty
            for duty in duties(self.rulebook.obligations, self.aligner, sheet)
            if not duty.is_met(statements, sheet) and not {*duty.type.fact.columns} <= {*listed}
        ]
        found += self._omissions(unmet, sheet)
        found += self._missing_sentences(reading, statements, listed)
        if not (found or statements or listed or any(map(is_word, tokens))):
            found.append(Finding(None, None, None, LEAVES_OUT, SURE, None, "The text is empty."))
        return found

    def _broken_rules(
        self, written: Sequence[str], origins: Sequence[tuple[int, int]]
    ) -> Iterator[Fault]:
        """`origins` are the written tokens that each token of the reading stands for."""
        whys = {
            span[:2]: "is banned by the house rules." for span in self.rules.banned.find(written)
        }
        for start, end, new in self.rules.replaced.find(written):
            whys[start, end] = f'is "{new}" by the house rules.'
        for (start, end), why in whys.items():
            own = [n for n, (first, last) in enumerate(origins) if first < end and start <= last]
            yield Fault(own[0], own[-1] + 1, SURE, None, why)

    def _missing_sentences(
        self, reading: Reading, statements: Sequence[Statement], listed: Sequence[str]
    ) -> Iterator[Finding]:
        """A required sentence is there if all its facts are stated, in whatever words."""
        sheet, words = reading.sheet, {s for clause in reading.clauses for s in clause.symbols}
        stated = {(statement.key, statement.in_words) for statement in statements}
        for pattern in self._required:
            types = (self.aligner.type_of(s.expression) for s in pattern.slots if s.style != WORDS)
            figures = {(type_.key, False) for type_ in types}
            subjects = (match.entry.subject for match in pattern.statements)
            meant = {(subject.columns[0], True) for subject in subjects}
            has_words = words.issuperset(s for s in pattern.symbols if not is_slot(s))
            is_said = figures <= stated and (has_words or ({*figures, *meant} and meant <= stated))
            is_listed = pattern.columns and pattern.columns.issubset(listed)
            if not (is_said or is_listed) and pattern.rows(sheet):
                related = conjunction(pattern.conditions) or None
                why = f" when {related}" if related else ""
                message = (
                    f'It leaves out "{pattern.template.text}", which the house rules require{why}.'
                )
                yield Finding(None, None, None, LEAVES_OUT, SURE, related, message)

    @cached_property
    def _required(self) -> list[Pattern]:
        return [Pattern(own, self.aligner) for own in self.rulebook.house if own.required]

    def _omissions(self, unmet: Sequence[Duty], sheet: Sheet) -> Iterator[Finding]:
        """One for each fact."""
        by_fact: dict[Fact, list[Duty]] = {}
        for duty in unmet:
            by_fact.setdefault(duty.type.fact, []).append(duty)
        for fact, own in by_fact.items():
            related = described(fact, sheet, [duty.row for duty in own])
            message = f"It leaves out {owed(own, sheet)}."
            yield Finding(None, None, None, LEAVES_OUT, own[0].obligation.share, related, message)

    def _contradictions(self, clause: Clause, sheet: Sheet) -> list[Fault]:
        faults = [*self._false_values(clause, sheet)]
        lexicon = self.aligner.lexicon
        for match in (*lexicon.statements(clause.symbols), *lexicon.conditions(clause.symbols)):
            fault = self._false_words(match, clause, sheet)
            if fault and not any(fault.overlaps(other) for other in faults):
                faults.append(fault)
        return faults

    def _false_values(self, clause: Clause, sheet: Sheet) -> Iterator[Fault]:
        for piece in clause.values:
            if piece.type is not None and piece.stated is not None:
                type_ = self.aligner.types[piece.type]
                if not type_.true(piece.stated, sheet.values(type_.fact)[clause.row]):
                    is_near = self.aligner.is_near(piece, clause, sheet)
                    yield Fault(
                        piece.start,
                        piece.end,
                        NEAR_MISS if is_near else SURE,
                        described(type_.fact, sheet, [clause.row]),
                        f"is false: {value_of(type_.fact, self.aligner, sheet, clause.row)}.",
                    )

    def _false_words(self, match: Match, clause: Clause, sheet: Sheet) -> Fault | None:
        entry = match.entry
        held = entry.when if entry.probability >= BINDING else entry.states
        false = [fact for fact in held if not sheet.values(fact, clause.said)[clause.row]]
        # That a noun agrees with its number is grammar, and no claim about the data.
        false = [fact for fact in false if fact.subject.operator != "plural"]
        rows = compress(range(len(sheet)), clause.likely_rows)
        if any(sheet.holds(false, row, clause.said) for row in rows) or all(
            map(is_slot, entry.phrase)
        ):
            return None
        start, end = clause.words[match.start].start, clause.words[match.end - 1].end
        truth = value_of(false[0], self.aligner, sheet, clause.row)
        why = f"needs {' and '.join(map(str, false))}" + (f", but {truth}." if truth else ".")
        related = described(false[0].subject, sheet, [clause.row])
        return Fault(start, end, round(entry.probability, 2), related, why)

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return Vocabulary(self.aligner, self.rulebook)


def _by_start(located: tuple[Fault, str]) -> int:
    return located[0].start
