"""The full method: draws drafts from the rulebook, and keeps the one that they agree on most."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from random import Random
from typing import Self

from ...models.base import State
from ..checking.checker import Checker
from ..checking.messages import owed
from ..columns.base import FAR
from ..fallback import raw_cells
from ..grammars.consensus import agreement
from ..grammars.decoders import DECODERS, Decoder, roulette
from ..grammars.grammar import Grammar
from ..induction.training import Lessons
from ..patterns import Pattern
from ..settings import GeneratorSettings
from ..writers import Candidate, Case, Example, RuleRow, citations
from . import productions
from .choices import Chooser, Weights, fit_weights
from .drafts import Draft, Drafter, statements_in
from .house import Editor
from .realisation import realise
from .repertoire import Repertoire
from .selection import Scene
from .training import events

DRAWS, RECORD_DRAWS = 48, 120
"""A record's facts may come in any order, so it has more drafts to choose among."""
ROUNDS = 4
"""Where a round of draws has no complete draft, another is drawn. The last two are freer."""
PROOFREAD = 6
"""So many more drafts than are wanted may be read back, to find ones that pass the check."""


@dataclass(frozen=True)
class Planner:
    checker: Checker
    weights: Weights

    @classmethod
    def fit(
        cls,
        examples: Sequence[Example],
        lessons: Lessons,
        checker: Checker,
        settings: GeneratorSettings,
    ) -> Self:
        repertoire = Repertoire(checker.rulebook, checker.aligner)
        chosen = events(repertoire, examples, lessons.used, lessons.forms)
        return cls(checker, fit_weights(chosen) if examples else Weights())

    @classmethod
    def from_state(cls, state: State, checker: Checker, settings: GeneratorSettings) -> Self:
        values = state.values
        return cls(checker, Weights(values["inputs"], values["outputs"], state.arrays["weights"]))

    def state(self) -> State:
        inputs, outputs, values = self.weights
        return State({"inputs": list(inputs), "outputs": list(outputs)}, {"weights": values})

    def grammars(self) -> dict[int | None, Grammar]:
        has_rules = self._repertoire.topics or self._repertoire.house
        return {None: productions.grammar(self._repertoire)} if has_rules else {}

    def rules(self) -> list[RuleRow]:
        return list(productions.rule_rows(self._repertoire, self._chooser))

    def write(self, case: Case, decoder: str, count: int, rng: Random) -> list[Candidate]:
        scene = Scene(self._repertoire, case.sheet, case.cluster)
        editor = Editor(scene, rng)
        draws = max(DRAWS if len(case.sheet) > 1 else RECORD_DRAWS, 2 * count)
        drafts = self._drafts(scene, editor, DECODERS[decoder], draws, rng)
        best = self._best(drafts, case, count)
        return [self._candidate(text, drafts[text], scene, editor.blocked) for text in best]

    def _drafts(
        self, scene: Scene, editor: Editor, decoder: Decoder, draws: int, rng: Random
    ) -> dict[str, Draft]:
        """Those that leave out least, the best first. A ranker cannot see what a draft omits."""
        drawn: dict[str, Draft] = {}
        counts: Counter[str] = Counter()
        strict = Drafter(scene, self._chooser, sharp=decoder.consensus, orderly=True)
        free = Drafter(scene, self._chooser, sharp=False, orderly=False)
        finish = cache(lambda draft: self._finished(editor.edit(draft) if editor.steps else draft))
        for attempt in range(ROUNDS):
            drafter = strict if attempt < ROUNDS - 2 else free
            # Greedy has one draft to offer. If that is incomplete, drawing may find another.
            is_greedy = not decoder.draws and not attempt
            choose = decoder.choice(rng) if decoder.draws or is_greedy else roulette(rng)
            # Where no learned sentence can open the text, the house's may.
            opening = editor.steps if attempt % 2 else []
            for _ in range(1 if is_greedy else draws):
                text, draft = finish(drafter.draw(choose, opening) or Draft((), scene.start.unmet))
                if text:
                    counts[text] += 1
                    drawn.setdefault(text, draft)
            if any(not draft.unmet for draft in drawn.values()):
                break

        def omitted(text: str) -> tuple[int, ...]:
            unmet = [scene.duties[index] for index in drawn[text].unmet]
            unsaid = sum(duty.obligation.slack == FAR for duty in unmet)
            keys = {duty.type.key for duty in unmet}
            return unsaid, len(keys), len(unmet), *editor.cost(drawn[text])

        least = min(map(omitted, drawn), default=None)
        scores = agreement(counts) if decoder.consensus and counts else {}
        ranked = sorted(drawn, key=lambda text: -scores.get(text, 0))
        return {text: drawn[text] for text in ranked if omitted(text) == least}

    def _finished(self, draft: Draft) -> tuple[str, Draft]:
        """With its text, which is empty if the house rules forbid it."""
        book, rules = self.checker.rulebook, self.checker.rules
        text = (
            rules.replaced(realise(draft.steps, book, self._repertoire.language))
            if draft.steps
            else ""
        )
        return "" if rules.banned.first_in(text) else text, draft

    def _best(self, drafts: dict[str, Draft], case: Case, count: int) -> list[str]:
        """Each draft is true as it was planned. One that the check reads in another way may
        mislead a reader too, so it gives way to one that passes."""
        passed = []
        for text in list(drafts)[: count + PROOFREAD]:
            findings = self.checker.check(text, case.sheet)
            if not any(finding.sentence or not drafts[text].unmet for finding in findings):
                passed.append(text)
            if len(passed) == count:
                break
        return passed or list(drafts)[:1]

    def _candidate(
        self, text: str, draft: Draft, scene: Scene, blocked: Sequence[Pattern]
    ) -> Candidate:
        sheet = scene.sheet
        cited = (
            citation
            for step in draft.steps
            for statement, words in statements_in(step, scene)
            if not (statement.fact.by_discourse or statement.fact.operator in ("step", "next"))
            for citation in citations(statement.fact, sheet, statement.row, words)
        )
        candidate = Candidate(text, productions.derivation(draft.steps), tuple(cited))
        if not draft.unmet and not blocked:
            return candidate
        unmet = [scene.duties[index] for index in sorted(draft.unmet)]
        by_fact = {duty.type.fact: [d for d in unmet if d.type is duty.type] for duty in unmet}
        columns = {column for fact in by_fact for column in fact.columns}
        cells = raw_cells(sheet.series, columns.union(*(pattern.columns for pattern in blocked)))
        lacks = [owed(own, sheet) for own in by_fact.values()]
        lacks += [f'"{pattern.template.text}", for want of a form' for pattern in blocked]
        reason = f"No sentence could say {'; '.join(lacks)}."
        return candidate._replace(text=f"{text}\n\n{cells}", status="incomplete", reason=reason)

    @cached_property
    def _repertoire(self) -> Repertoire:
        return Repertoire(self.checker.rulebook, self.checker.aligner)

    @cached_property
    def _chooser(self) -> Chooser:
        return Chooser(self.weights)
