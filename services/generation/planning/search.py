"""Beam search over drafts, with threshold pruning and repair.

Each hypothesis carries a share of the probability. It follows its best continuation and any other
whose share would reach a threshold, and these divide its whole share. The total therefore does not
shrink with length, and a handful of finished drafts approximates the model's distribution. Each
slot takes its likeliest form.
"""

from collections.abc import Collection, Iterator, Sequence
from heapq import heapify, heappop, heappush
from operator import itemgetter

import numpy as np

from ..columns.base import FAR
from ..grammars.decoders import greedy
from ..matrices import Floats
from ..patterns import Pattern
from .context import DiscourseState
from .drafts import (
    MAX_CLAUSES,
    Draft,
    DraftScorer,
    Hypothesis,
    PlannedClause,
    Templates,
    statements_of_clause,
)

THRESHOLD = 0.17
"""The least share of the probability for which a second continuation is followed."""
BOOST = 100
"""The factor on the weight of a clause that meets a requirement which the last search missed."""

_WEIGHT = itemgetter(0)


class BeamSearch:
    """Searches the drafts of one series."""

    def __init__(self, scorer: DraftScorer) -> None:
        self._scorer, self._context = scorer, scorer.context
        self._topics = scorer.context.compiled.topics
        self._clauses: dict[int, list[tuple[int, Pattern, int]]] = {}
        self._step_boosts: Floats | None = None
        self._template_boosts: dict[tuple[Pattern, int], float] = {}

    def drafts(self) -> Iterator[tuple[Draft, float]]:
        """The drafts in the beam, each with its share of the probability."""
        stack = [(self._scorer.root, 1.0)]
        while stack:
            hypothesis, share = stack.pop()
            end, children = self._expand(hypothesis, share)
            if end and hypothesis.clauses:
                yield hypothesis.draft, share * end
            total = sum(weight for _, weight in children)
            stack += [
                (child, share * (1 - end) * weight / total) for child, weight in children[::-1]
            ]

    def boost(self, unmet: Collection[int]) -> None:
        """Makes later searches favour the clauses that meet these requirements."""
        if self._step_boosts is None:
            self._step_boosts = np.ones((len(self._context.table), len(self._topics) + 1))
        clauses = {clause for index in unmet for clause in self._meeting(index)}
        for topic, row in {(topic, row) for topic, _, row in clauses}:
            self._step_boosts[row, topic] *= BOOST
        for _, pattern, row in clauses:
            self._template_boosts[pattern, row] = (
                self._template_boosts.get((pattern, row), 1) * BOOST
            )

    def is_unreachable(self, index: int) -> bool:
        """Whether no learned clause can meet a requirement, in any form and after any text."""
        obligation, type_, *_ = self._context.requirements[index]
        depends_on_form = obligation.is_timely or (obligation.slack < FAR and type_.graded)
        return not (depends_on_form or obligation.if_stated or self._meeting(index))

    def _expand(
        self, parent: Hypothesis, share: float
    ) -> tuple[float, list[tuple[Hypothesis, float]]]:
        """The probability that the text ends here, and the continuations with their weights."""
        state, columns = parent.state, len(self._topics) + 1
        weights = self._scorer.step_weights(state)
        end = weights.item(-1)
        if state.unmet and self._step_boosts is not None:
            weights = weights * self._step_boosts
        flat = weights.ravel()[:-1]
        steps = flat.nonzero()[0]
        # Weights are negated, since the heap gives its lowest item first.
        queue = list(zip((-flat[steps]).tolist(), steps.tolist(), strict=True))
        if end and state.unmet and self._must_continue(state, queue):
            end = 0
        heapify(queue)
        children: list[tuple[Hypothesis, float]] = []
        onward, kept, discounted = -sum(map(_WEIGHT, queue)), 0.0, set()
        while queue and len(parent.clauses) < MAX_CLAUSES:
            weight, step = -queue[0][0], queue[0][1]
            if children and share * weight < THRESHOLD * (onward + end):
                break
            if not children and end and max(share, THRESHOLD) * onward < THRESHOLD * (onward + end):
                break
            heappop(queue)
            row, topic = divmod(step, columns)
            templates = self._scorer.templates(state, topic, row)
            if templates and templates.discount < 1 and step not in discounted:
                discounted.add(step)
                heappush(queue, (-weight * templates.discount, step))
            elif templates and (
                found := self._clauses_on(parent, templates, row, share * weight / (onward + end))
            ):
                children += [(child, weight * part) for child, part in found]
                kept += weight
                continue
            # Weights differ by many orders of magnitude, so subtracting one would lose the rest.
            onward = kept - sum(map(_WEIGHT, queue))
        if not children:
            return 1.0 if state.closes else 0.0, []
        return end / (onward + end), children

    def _clauses_on(
        self, parent: Hypothesis, templates: Templates, row: int, share: float
    ) -> list[tuple[Hypothesis, float]]:
        """The continuations on one topic and row, with their probabilities among themselves."""
        weights = templates.distribution.weights
        if boosts := self._template_boosts:
            pairs = zip(weights, templates.usable, strict=True)
            weights = [weight * boosts.get((pattern, row), 1) for weight, (pattern, _) in pairs]
        least, found, failures = (
            THRESHOLD * sum(weights) / share,
            list[tuple[Hypothesis, float]](),
            0,
        )
        for index in sorted(range(len(weights)), key=weights.__getitem__, reverse=True):
            if (found and weights[index] < least) or failures > 1:
                break
            if child := self._scorer.fill(parent, *templates.usable[index], row, greedy):
                found.append((child, weights[index]))
            else:
                failures += 1
        total = sum(weight for _, weight in found)
        return [(child, weight / total) for child, weight in found]

    def _must_continue(self, state: DiscourseState, steps: Sequence[tuple[float, int]]) -> bool:
        """Whether one of the steps could say something that is owed, so the text must not end."""
        is_owed = self._context.owed_topics(state).tolist()
        for _, step in sorted(steps):
            row, topic = divmod(step, len(self._topics) + 1)
            if is_owed[topic] and self._scorer.templates(state, topic, row):
                return True
        return False

    def _meeting(self, index: int) -> list[tuple[int, Pattern, int]]:
        """The topic, template and row of each clause that would meet a requirement on its own."""
        if index not in self._clauses:
            self._clauses[index] = list(self._clauses_meeting(index))
        return self._clauses[index]

    def _clauses_meeting(self, index: int) -> Iterator[tuple[int, Pattern, int]]:
        context, requirement = self._context, self._context.requirements[index]
        for number, topic in enumerate(self._topics):
            if (
                requirement.type.key not in topic.keys
                and requirement.obligation.twin not in topic.keys
            ):
                continue
            for pattern in context.compiled.patterns[topic]:
                rows = pattern.rows(context.table)
                if not pattern.by_row:
                    rows = [0] if rows else []
                elif requirement.obligation.in_order:
                    rows = [row for row in rows if row == requirement.row]
                for row in rows:
                    if (choices := context.choices(pattern, row, ())) is not None:
                        clause = PlannedClause(
                            pattern, row, tuple(choice.commonest for choice in choices)
                        )
                        if not context.unmet([index], statements_of_clause(clause, context.table)):
                            yield number, pattern, row
