"""Writes the house's own sentences into a draft, in place of learned ones that say no more."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from random import Random

from ..patterns import Pattern
from ..statements import Statement
from .drafts import Draft, Step, statements_of_step
from .selection import Scene

Sentence = tuple[Step, ...]


class Editor:
    def __init__(self, scene: Scene, rng: Random) -> None:
        self._scene, self._statements = scene, dict[Sentence, list[Statement]]()
        self.blocked: list[Pattern] = []
        """The required sentences that apply, but have a value that no form can say."""
        alike = defaultdict(list)
        for number, step in enumerate(self._applicable()):
            slots = frozenset(slot.expression for slot in step.pattern.slots)
            # With no slot, "Rain." is like "Rain at times.", and unlike "Take an umbrella."
            says = frozenset(step.pattern.conditions), slots or step.pattern.symbols[1]
            alike[number if step.pattern.template.required else says].append(step)
        self.steps = [rng.choice(own) if own[1:] else own[0] for own in alike.values()]
        """Those to write. Of several that say the same, one is drawn."""

    def edit(self, draft: Draft) -> Draft:
        sentences, earliest = _sentences(draft.steps), 0
        for step in self.steps:
            new = (step,)
            same = [n for n, old in enumerate(sentences) if self._replaces(new, old, sentences)]
            if new in sentences:
                sentences = [old for n, old in enumerate(sentences) if n not in same]
            elif same:
                sentences[same[0]] = new
                sentences = [old for n, old in enumerate(sentences) if n not in same[1:]]
            elif step.pattern.template.required or self._is_news(new, sentences):
                sentences.insert(max(self._place(new, sentences), earliest), new)
            earliest = max(earliest, sentences.index(new) + 1) if new in sentences else earliest
        return Draft(tuple(step for own in sentences for step in own), self._unmet(sentences))

    def cost(self, draft: Draft) -> tuple[int, int]:
        """How many of the house's sentences a draft lacks, and how many figures it repeats."""
        if not self.steps:
            return 0, 0
        stated = [s for own in _sentences(draft.steps) for s in self._stated(own) if not s.in_words]
        repeats = len(stated) - len({(s.fact, s.stated) for s in stated})
        return sum(step not in draft.steps for step in self.steps), repeats

    def _applicable(self) -> Iterator[Step]:
        scene = self._scene
        for pattern in scene.repertoire.house:
            rows = pattern.rows(scene.sheet)
            for row in rows:
                if (choices := scene.choices(pattern, row, ())) is not None:
                    yield Step(pattern, row, tuple(choice.commonest for choice in choices))
                    break
            else:
                self.blocked += [pattern] * bool(rows and pattern.template.required)

    def _stated(self, sentence: Sentence) -> list[Statement]:
        if (found := self._statements.get(sentence)) is None:
            found = [s for step in sentence for s in statements_of_step(step, self._scene.sheet)]
            self._statements[sentence] = found
        return found

    def _unmet(self, sentences: Sequence[Sentence]) -> frozenset[int]:
        stated = [statement for own in sentences for statement in self._stated(own)]
        return frozenset(self._scene.unmet(range(len(self._scene.duties)), stated))

    def _replaces(self, new: Sentence, old: Sentence, sentences: Sequence[Sentence]) -> bool:
        """Whether the text would lose no column, no figure and nothing that it owes."""
        ours, theirs = self._stated(new), self._stated(old)
        if (
            old[0] in self.steps
            or not theirs
            or not {s.key for s in theirs} <= {s.key for s in ours}
        ):
            return False
        if not self._figures(theirs) <= self._figures(ours):
            return False
        others = [own for own in sentences if own is not old]
        return self._unmet([*others, new]) <= self._unmet([*sentences, new])

    def _figures(self, statements: Sequence[Statement]) -> set[tuple[object, object]]:
        values = self._scene.sheet.values
        return {(s.fact, values(s.fact)[s.row]) for s in statements if not s.in_words}

    def _is_news(self, new: Sentence, sentences: Sequence[Sentence]) -> bool:
        """Whether it gives a new figure, or words for a column that no learned sentence has."""
        ours, theirs = self._stated(new), [s for own in sentences for s in self._stated(own)]
        if not ours or self._unmet([*sentences, new]) < self._unmet(sentences):
            return True
        if figures := self._figures(ours):
            return not figures <= self._figures(theirs)
        learned = (s for own in sentences if own[0] not in self.steps for s in self._stated(own))
        return not {s.key for s in ours} <= {s.key for s in learned if s.in_words}

    def _place(self, new: Sentence, sentences: Sequence[Sentence]) -> int:
        """After what the text says on the same columns, or else where writers take them up."""
        keys = {statement.key for statement in self._stated(new)}
        theirs = [{statement.key for statement in self._stated(own)} for own in sentences]
        if shared := [n for n, own in enumerate(theirs) if own & keys]:
            return shared[-1] + 1
        later = {second for first, second in self._scene.repertoire.rulebook.order if first in keys}
        return next((n for n, own in enumerate(theirs) if own and own <= later), len(sentences))


def _sentences(steps: Sequence[Step]) -> list[Sentence]:
    found: list[Sentence] = []
    for step in steps:
        found.append((step,) if step.pattern.template.opens else (*found.pop(), step))
    return found
