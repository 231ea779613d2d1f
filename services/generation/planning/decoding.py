"""Decoding: collects drafts of one series in rounds, and picks the best that pass the check."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from random import Random

from ..checking.checker import TextChecker
from ..columns.base import FAR
from ..grammars.consensus import agreement
from ..grammars.decoders import DecoderSpec, roulette
from .choice_model import ChoiceModel
from .context import DecodingContext
from .drafts import Draft, DraftScorer, PlannedClause
from .house import HouseEditor
from .realisation import realise
from .sampler import Sampler
from .search import BeamSearch

SEARCHES = 3
"""The most beam searches. Each after the first favours what the one before it left out."""
ROUND = 8
"""The drafts that are sampled at a time."""
DRAWS = 48
"""The drafts that are sampled in the writers' order. Twice as many may follow in any order."""
RECORD_DRAWS = 120
"""The drafts of a record that the consensus decoder compares."""
RECALL, RECORD_RECALL = 6, 3
"""The weight of recall against precision in the consensus. A beam leans more to short texts."""
EXTRA_CHECKS = 6
"""How many more drafts than are wanted may be checked, to find ones that pass."""


class DraftPool:
    """The drafts of one series, by their text."""

    def __init__(
        self,
        context: DecodingContext,
        choice_model: ChoiceModel,
        checker: TextChecker,
        decoder: DecoderSpec,
        rng: Random,
    ) -> None:
        self._context, self._choice_model, self._checker = context, choice_model, checker
        self._decoder, self._rng = decoder, rng
        self.editor = HouseEditor(context, rng)
        self._scorer = DraftScorer(context, choice_model, sharp=decoder.consensus, orderly=True)
        self._search = BeamSearch(self._scorer)
        self._drafts: dict[str, Draft] = {}
        self._omissions: dict[str, tuple[int, ...]] = {}
        self._weights: dict[str, float] = defaultdict(float)
        self._texts: dict[Draft, str] = {}
        self._passes: dict[str, bool] = {}
        self._sampled, self._is_record = 0, len(context.table) == 1

    def best(self, count: int) -> list[tuple[str, Draft]]:
        """Up to `count` texts with their drafts, the best first."""
        draws = max(DRAWS, 2 * count)
        for _ in self._rounds(draws):
            if self._is_complete() and (
                len(self._checked(count)) == count
                or self._sampled >= draws
                or len(self._passes) >= count + EXTRA_CHECKS
            ):
                break
        return [(text, self._drafts[text]) for text in self._checked(count) or self._ranked[:1]]

    def _rounds(self, draws: int) -> Iterator[None]:
        """Adds drafts by ever costlier and freer means, and yields after each round."""
        decoder, orderly = self._decoder, Sampler(self._scorer)
        if decoder.consensus:
            # A record's facts can come in any order, and a beam holds too few orders to compare.
            if self._is_record:
                self._sample(orderly, max(draws, RECORD_DRAWS))
                yield
            yield from self._searches()
        elif not decoder.draws:
            self._add([(orderly.draw(decoder.choice(self._rng)), 1)])
            yield
        free = Sampler(DraftScorer(self._context, self._choice_model, sharp=False, orderly=False))
        for number in range(3 * draws // ROUND):
            # Where no learned sentence can open the text, the house's may.
            opening = self.editor.clauses if number % 2 else []
            self._sample(orderly if number * ROUND < draws else free, ROUND, opening)
            yield

    def _searches(self) -> Iterator[None]:
        for _ in range(SEARCHES):
            texts = self._add(list(self._search.drafts()) or [(None, 1)])
            yield
            if not texts or self._is_complete():
                return
            self._search.boost(self._drafts[min(texts, key=self._omissions.__getitem__)].unmet)

    def _sample(self, sampler: Sampler, count: int, opening: Sequence[PlannedClause] = ()) -> None:
        choose = self._decoder.choice(self._rng) if self._decoder.draws else roulette(self._rng)
        self._add([(sampler.draw(choose, opening), 1 / DRAWS) for _ in range(count)])
        self._sampled += count

    def _add(self, drafts: Iterable[tuple[Draft | None, float]]) -> list[str]:
        """Adds drafts with their weights, and returns their texts. None is the empty draft."""
        texts = []
        for found, weight in drafts:
            draft = found or Draft((), self._context.start.unmet)
            if (text := self._texts.get(draft)) is None:
                edited = self.editor.edit(draft) if self.editor.clauses else draft
                text = self._texts[draft] = self._text(edited)
                if text and text not in self._drafts:
                    self._drafts[text], self._omissions[text] = edited, self._omitted(edited)
            if text:
                self._weights[text] += weight
                texts.append(text)
        vars(self).pop("_ranked", None)
        return texts

    def _text(self, draft: Draft) -> str:
        """The draft's text, which is empty if the house rules forbid it."""
        if not draft.clauses:
            return ""
        rules, language = self._checker.rules, self._context.compiled.language
        text = rules.replaced(realise(draft.clauses, self._checker.rulebook, language))
        return "" if rules.banned.first_in(text) else text

    def _omitted(self, draft: Draft) -> tuple[int, ...]:
        """Counts of what a draft leaves out, the gravest kind first."""
        unmet = [self._context.requirements[index] for index in draft.unmet]
        unsaid = sum(requirement.obligation.slack == FAR for requirement in unmet)
        return (
            unsaid,
            len({requirement.type.key for requirement in unmet}),
            len(unmet),
            *self.editor.cost(draft),
        )

    def _is_complete(self) -> bool:
        """Whether a draft leaves out nothing that could be said."""
        if not self._drafts:
            return False
        closest = self._drafts[min(self._omissions, key=self._omissions.__getitem__)]
        return all(map(self._search.is_unreachable, closest.unmet))

    @cached_property
    def _ranked(self) -> list[str]:
        """The texts that leave out least, the best first."""
        least = min(self._omissions.values(), default=None)
        texts = [text for text, omitted in self._omissions.items() if omitted == least]
        if self._decoder.consensus and len(texts) > 1:
            scores = agreement(self._weights, RECORD_RECALL if self._is_record else RECALL)
            texts.sort(key=scores.__getitem__, reverse=True)
        return texts

    def _checked(self, count: int) -> list[str]:
        """The best texts in which the check finds no fault.

        Each draft is true as planned, but one that the check misreads may mislead a person too.
        """
        passed = []
        for text in self._ranked[: count + EXTRA_CHECKS]:
            if text not in self._passes:
                findings = self._checker.check(text, self._context.table)
                is_complete = not self._drafts[text].unmet
                self._passes[text] = not any(
                    is_complete or finding.sentence for finding in findings
                )
            if self._passes[text]:
                passed.append(text)
            if len(passed) == count:
                break
        return passed
