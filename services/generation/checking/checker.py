"""Finds what a text contradicts, what it adds to the data, and what it leaves out."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from operator import itemgetter

from ...models.findings import Finding
from ..alignment.aligner import Aligner
from ..alignment.clauses import Alignment
from ..alignment.segmentation import TextAligner
from ..analysis.facts import Fact, conjunction
from ..analysis.tables import FactTable
from ..fallback import without_raw_cells
from ..house.rules import HouseRules
from ..lexicon import WORDS, is_slot
from ..patterns import Pattern
from ..rulebook import Rulebook
from ..statements import Requirement, Statement, requirements, statements_of, unmet_requirements
from ..tokens import is_word, offsets, tokenize
from .claims import Claims
from .messages import BREAKS_RULE, CERTAIN, LEAVES_OUT, UNFOUNDED, ClauseFinding, described, owed
from .vocabulary import KnownWords

MIN_RECOGNISED_SHARE = 0.9
"""If a fact was recognised in fewer of the writers' texts than this share, some words for it were
not learned. A text with unknown words is then not reported for leaving it out."""


class TextChecker:
    """Checks a text against its series, the rulebook and the house rules."""

    def __init__(self, aligner: Aligner, rulebook: Rulebook, rules: HouseRules) -> None:
        self.aligner, self.rulebook, self.rules = aligner, rulebook, rules
        self._claims = Claims(aligner, rulebook)

    def check(
        self, text: str, table: FactTable, strict: bool = True, alignment: Alignment | None = None
    ) -> list[Finding]:
        """The findings in the order of the text, followed by what it leaves out.

        A `strict` check uses the generator's tolerances. Otherwise a text gets the leeway that the
        writers take. An existing `alignment` of the text saves time.
        """
        text, listed = without_raw_cells(text, table.series)
        written = tokenize(text)
        tokens, origins = self.rules.replaced.tokens(written)
        if alignment is None or alignment.tokens != tokens:
            alignment = TextAligner(self.aligner, tokens, table).align()
        token_spans = offsets(text, written)
        spans = [(token_spans[first][0], token_spans[last][1]) for first, last in origins]
        broken = defaultdict(list)
        for fault in self._broken_rules(written, origins):
            broken[fault.start].append(fault)
        found, statements, sentence = [], list[Statement](), 0
        told = self._claims.true_labels(alignment)
        for clause in map(self._claims.with_house_slots, alignment.clauses):
            if clause.opens:
                sentence += 1
            statements += statements_of(clause, self.aligner, table)
            faults = self._claims.faults(clause, alignment, strict, told)
            for index in range(clause.segments[0].start, clause.segments[-1].end) if broken else ():
                faults += broken.get(index, ())
            faults += self._vocabulary.unfounded(clause, alignment, faults)
            for first, last, kind, probability, related, why in sorted(
                faults, key=lambda f: f.start
            ):
                start, end = spans[first][0], spans[last - 1][1]
                message = f'"{" ".join(text[start:end].split())}" {why}'
                found.append(Finding(sentence, start, end, kind, probability, related, message))
        has_unknown_words = not strict and any(finding.kind == UNFOUNDED for finding in found)
        statements = (
            statements if strict else [self._with_leeway(statement) for statement in statements]
        )
        required = requirements(self.rulebook.obligations, self.aligner, table)
        unmet = [
            requirement
            for requirement in unmet_requirements(required, statements, table)
            if not {*requirement.type.fact.columns} <= {*listed}
            if not (has_unknown_words and requirement.obligation.share < MIN_RECOGNISED_SHARE)
            # A person may give one number for a narrow range: "around 10".
            if strict
            or all(statement.key != requirement.obligation.twin for statement in statements)
        ]
        found += self._omissions(unmet, table)
        found += self._missing_sentences(alignment, statements, listed)
        if not (found or statements or listed or any(map(is_word, tokens))):
            found.append(Finding(None, None, None, LEAVES_OUT, CERTAIN, None, "The text is empty."))
        return found

    def _with_leeway(self, statement: Statement) -> Statement:
        """The statement widened to all the values that writers would give by the same number."""
        if statement.in_words or not statement.stated or statement.fact not in self.aligner.facts:
            return statement
        type_ = self.aligner.type_of(statement.fact.text)
        return statement._replace(stated=type_.with_leeway(statement.stated))

    def _broken_rules(
        self, written: Sequence[str], origins: Sequence[tuple[int, int]]
    ) -> Iterator[ClauseFinding]:
        """The banned and replaced wordings. `origins` maps aligned tokens to written ones."""
        whys = {
            span[:2]: "is banned by the house rules." for span in self.rules.banned.find(written)
        }
        for start, end, new in self.rules.replaced.find(written):
            whys[start, end] = f'is "{new}" by the house rules.'
        for (start, end), why in whys.items():
            first = bisect_left(origins, start, key=itemgetter(1))
            yield ClauseFinding(
                first, bisect_left(origins, end, key=itemgetter(0)), BREAKS_RULE, CERTAIN, None, why
            )

    def _missing_sentences(
        self, alignment: Alignment, statements: Sequence[Statement], listed: Sequence[str]
    ) -> Iterator[Finding]:
        """The required sentences that are missing. One is present if all its facts are stated."""
        table, words = alignment.table, {s for clause in alignment.clauses for s in clause.symbols}
        stated = {(statement.key, statement.in_words) for statement in statements}
        for pattern in self._required:
            types = (self.aligner.type_of(s.expression) for s in pattern.slots if s.style != WORDS)
            figures = {(type_.key, False) for type_ in types}
            subjects = (match.entry.subject for match in pattern.statements)
            meant = {(subject.columns[0], True) for subject in subjects}
            has_words = words.issuperset(s for s in pattern.symbols if not is_slot(s))
            is_said = figures <= stated and (has_words or ({*figures, *meant} and meant <= stated))
            is_listed = pattern.columns and pattern.columns.issubset(listed)
            if not (is_said or is_listed) and pattern.rows(table):
                related = conjunction(pattern.conditions) or None
                why = f" when {related}" if related else ""
                message = (
                    f'It leaves out "{pattern.template.text}", which the house rules require{why}.'
                )
                yield Finding(None, None, None, LEAVES_OUT, CERTAIN, related, message)

    @cached_property
    def _required(self) -> list[Pattern]:
        return [
            Pattern(template, self.aligner) for template in self.rulebook.house if template.required
        ]

    def _omissions(self, unmet: Sequence[Requirement], table: FactTable) -> Iterator[Finding]:
        """A finding for each fact that has an unmet requirement."""
        by_fact: dict[Fact, list[Requirement]] = {}
        for requirement in unmet:
            by_fact.setdefault(requirement.type.fact, []).append(requirement)
        for fact, missed in by_fact.items():
            related = described(fact, table, [requirement.row for requirement in missed])
            message = f"It leaves out {owed(missed, table)}."
            yield Finding(
                None, None, None, LEAVES_OUT, missed[0].obligation.share, related, message
            )

    @cached_property
    def _vocabulary(self) -> KnownWords:
        return KnownWords(self.aligner, self.rulebook)
