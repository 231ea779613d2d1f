"""Writes the house's own sentences into a draft, in place of learned ones that say no more."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from random import Random

from ..patterns import Pattern
from ..statements import Statement
from .context import DecodingContext
from .drafts import Draft, PlannedClause, statements_of_clause

PlannedSentence = tuple[PlannedClause, ...]


class HouseEditor:
    """Edits the drafts of one series."""

    def __init__(self, context: DecodingContext, rng: Random) -> None:
        self._context, self._statements = context, dict[PlannedSentence, list[Statement]]()
        self.blocked: list[Pattern] = []
        """The required sentences that apply, but have a value that no form can say."""
        alike = defaultdict(list)
        for number, clause in enumerate(self._applicable()):
            slots = frozenset(slot.expression for slot in clause.pattern.slots)
            # Sentences with no slot are alternatives if they open alike: "Rain." and "Rain at
            # times."
            says = frozenset(clause.pattern.conditions), slots or clause.pattern.symbols[1]
            alike[number if clause.pattern.template.required else says].append(clause)
        self.clauses = [
            rng.choice(clauses) if clauses[1:] else clauses[0] for clauses in alike.values()
        ]
        """The house sentences to write. Of several that say the same, one is drawn at random."""

    def edit(self, draft: Draft) -> Draft:
        """The draft with each house sentence that replaces a learned one, adds to it or is
        required."""
        sentences, earliest = _sentences(draft.clauses), 0
        for clause in self.clauses:
            new = (clause,)
            same = [n for n, old in enumerate(sentences) if self._replaces(new, old, sentences)]
            if new in sentences:
                sentences = [old for n, old in enumerate(sentences) if n not in same]
            elif same:
                sentences[same[0]] = new
                sentences = [old for n, old in enumerate(sentences) if n not in same[1:]]
            elif clause.pattern.template.required or self._adds_information(new, sentences):
                sentences.insert(max(self._insertion_index(new, sentences), earliest), new)
            earliest = max(earliest, sentences.index(new) + 1) if new in sentences else earliest
        return Draft(
            tuple(clause for sentence in sentences for clause in sentence), self._unmet(sentences)
        )

    def cost(self, draft: Draft) -> tuple[int, int]:
        """How many of the house's sentences a draft lacks, and how many values it repeats."""
        if not self.clauses:
            return 0, 0
        stated = [
            s
            for sentence in _sentences(draft.clauses)
            for s in self._stated(sentence)
            if not s.in_words
        ]
        repeats = len(stated) - len({(s.fact, s.stated) for s in stated})
        return sum(clause not in draft.clauses for clause in self.clauses), repeats

    def _applicable(self) -> Iterator[PlannedClause]:
        context = self._context
        for pattern in context.compiled.house:
            rows = pattern.rows(context.table)
            for row in rows:
                if (choices := context.choices(pattern, row, ())) is not None:
                    yield PlannedClause(pattern, row, tuple(choice.commonest for choice in choices))
                    break
            else:
                if rows and pattern.template.required:
                    self.blocked.append(pattern)

    def _stated(self, sentence: PlannedSentence) -> list[Statement]:
        if (found := self._statements.get(sentence)) is None:
            found = [
                s for clause in sentence for s in statements_of_clause(clause, self._context.table)
            ]
            self._statements[sentence] = found
        return found

    def _unmet(self, sentences: Sequence[PlannedSentence]) -> frozenset[int]:
        stated = [statement for sentence in sentences for statement in self._stated(sentence)]
        return frozenset(self._context.unmet(range(len(self._context.requirements)), stated))

    def _replaces(
        self, new: PlannedSentence, old: PlannedSentence, sentences: Sequence[PlannedSentence]
    ) -> bool:
        """Whether a new sentence can replace an old one with no loss of a column, value or
        requirement."""
        ours, theirs = self._stated(new), self._stated(old)
        if (
            old[0] in self.clauses
            or not theirs
            or not {s.key for s in theirs} <= {s.key for s in ours}
        ):
            return False
        if not self._figures(theirs) <= self._figures(ours):
            return False
        others = [sentence for sentence in sentences if sentence is not old]
        return self._unmet([*others, new]) <= self._unmet([*sentences, new])

    def _figures(self, statements: Sequence[Statement]) -> set[tuple[object, object]]:
        values = self._context.table.values
        return {(s.fact, values(s.fact)[s.row]) for s in statements if not s.in_words}

    def _adds_information(self, new: PlannedSentence, sentences: Sequence[PlannedSentence]) -> bool:
        """Whether a sentence gives a new value, or words for a column that no learned sentence
        has."""
        ours, theirs = (
            self._stated(new),
            [s for sentence in sentences for s in self._stated(sentence)],
        )
        if not ours or self._unmet([*sentences, new]) < self._unmet(sentences):
            return True
        if figures := self._figures(ours):
            return not figures <= self._figures(theirs)
        learned = (
            s
            for sentence in sentences
            if sentence[0] not in self.clauses
            for s in self._stated(sentence)
        )
        return not {s.key for s in ours} <= {s.key for s in learned if s.in_words}

    def _insertion_index(self, new: PlannedSentence, sentences: Sequence[PlannedSentence]) -> int:
        """Where a sentence goes: after those on the same columns, or else in the writers' order."""
        keys = {statement.key for statement in self._stated(new)}
        theirs = [{statement.key for statement in self._stated(sentence)} for sentence in sentences]
        if shared := [n for n, other_keys in enumerate(theirs) if other_keys & keys]:
            return shared[-1] + 1
        later = {second for first, second in self._context.compiled.rulebook.order if first in keys}
        return next(
            (n for n, other_keys in enumerate(theirs) if other_keys and other_keys <= later),
            len(sentences),
        )


def _sentences(clauses: Sequence[PlannedClause]) -> list[PlannedSentence]:
    found: list[PlannedSentence] = []
    for clause in clauses:
        found.append((clause,) if clause.pattern.template.opens else (*found.pop(), clause))
    return found
