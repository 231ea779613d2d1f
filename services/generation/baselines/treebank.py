"""The classic method: a plain grammar for each cluster, read off trees of delexicalised texts."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from random import Random
from typing import Self

from ...models.base import State
from ...parsing.parse import ParserSpec
from ..checking.checker import TextChecker
from ..grammars.consensus import agreement
from ..grammars.decoders import DECODERS, Derivation, TextModel
from ..grammars.grammar import Grammar, Tree
from ..grammars.trees import merge_tags
from ..induction.training import TrainingResult
from ..settings import GeneratorSettings
from ..tokens import ends_sentence, is_word
from ..writers import Candidate, Example, RuleRow, WriterInput, named, rule_rows
from .slots import NumberedSlots
lazy from ...parsing.constituency import trees

DRAWS = 50
RECALL = 3
"""The weight of recall against precision in the consensus of the draws."""


@dataclass(frozen=True)
class Treebank:
    """The `Writer` of the classic preset, which derives words without looking at the data."""

    slots: NumberedSlots
    text_models: dict[int, TextModel]
    """The model of each cluster. The largest comes first, and serves any cluster with no texts."""
    tight: frozenset[str]
    """Marks that are written with no space on one side, with a + on that side."""

    @classmethod
    def fit(
        cls,
        examples: Sequence[Example],
        training: TrainingResult,
        checker: TextChecker,
        settings: GeneratorSettings,
    ) -> Self:
        slots = NumberedSlots.fit(examples, checker.aligner)
        texts, replaced = zip(
            *(slots.delexicalise(example.alignment) for example in examples), strict=True
        )
        members = defaultdict(list)
        for index, example in enumerate(examples):
            members[example.cluster].append(index)
        parsed = settings.constituency and _parsed(texts, replaced, slots, settings.constituency)
        text_models = {}
        for cluster, indices in sorted(members.items(), key=lambda item: -len(item[1])):
            if parsed:
                trees = [parsed[index] for index in indices]
            else:
                trees = merge_tags([[_tagged(token, slots) for token in texts[p]] for p in indices])
            text_models[cluster] = TextModel.from_trees(trees, settings.min_count)
        return cls(slots, text_models, _tight(texts))

    @classmethod
    def from_state(cls, state: State, checker: TextChecker, settings: GeneratorSettings) -> Self:
        text_models = {c: TextModel.from_state(stored) for c, stored in state.values["languages"]}
        slots = NumberedSlots.from_state(state.values["terms"], checker.aligner)
        return cls(slots, text_models, frozenset(state.values["tight"]))

    def state(self) -> State:
        text_models = [
            [cluster, text_model.state()] for cluster, text_model in self.text_models.items()
        ]
        values = {
            "languages": text_models,
            "tight": sorted(self.tight),
            "terms": self.slots.state(),
        }
        return State(values, {})

    def grammars(self) -> dict[int | None, Grammar]:
        return {cluster: self.text_models[cluster].grammar for cluster in sorted(self.text_models)}

    def rules(self) -> list[RuleRow]:
        return [row for item in self.grammars().items() for row in rule_rows(*item)]

    def write(self, source: WriterInput, decoder: str, count: int, rng: Random) -> list[Candidate]:
        text_model = self.text_models.get(source.cluster) or next(iter(self.text_models.values()))
        ranked = DECODERS[decoder].consensus
        draws = max(DRAWS if ranked else 0, count) if DECODERS[decoder].draws else 1
        drawn = [self._fill(text_model.decode(decoder, rng), source) for _ in range(draws)]
        distinct = {candidate.text: candidate for candidate in drawn if candidate.text}
        scores = agreement(Counter(candidate.text for candidate in drawn), RECALL) if ranked else {}
        return sorted(distinct.values(), key=lambda candidate: -scores.get(candidate.text, 0))[
            :count
        ]

    def _fill(self, derivation: Derivation, source: WriterInput) -> Candidate:
        words = derivation.words
        # A context-free rule may bring SPEED2 before SPEED1, so slots are numbered afresh.
        counts: Counter[int] = Counter()
        slots = {}
        for index, word in enumerate(words):
            if slot := self.slots.slot(word):
                counts[slot[0]] += 1
                slots[index] = slot[0], counts[slot[0]]
        filled = self.slots.fill(counts, source.table)
        text, cited, previous = "", [], ""
        for index, word in enumerate(words):
            if index in slots:
                if slots[index] not in filled:
                    continue
                cited += filled[slots[index]]
            close = f"+{word}" in self.tight or f"{previous}+" in self.tight
            text += ("" if close else " ") + (cited[-1].words if index in slots else word)
            previous = word
        return Candidate(text.strip(), named(derivation.rules), tuple(cited))


def _tagged(token: str, slots: NumberedSlots) -> Tree | str:
    word = token.strip()
    return (slots.names[slot[0]], (word,)) if (slot := slots.slot(word)) else word


def _tight(texts: Sequence[Sequence[str]]) -> frozenset[str]:
    votes: Counter[str] = Counter()
    for tokens in texts:
        for left, right in pairwise(tokens):
            vote = -1 if right[0] == " " else 1
            if not right.strip()[0].isalnum():
                votes[f"+{right.strip()}"] += vote
            elif not is_word(left):
                votes[f"{left.strip()}+"] += vote
    return frozenset(+votes)


def _parsed(
    texts: Sequence[Sequence[str]],
    replaced: Sequence[Sequence[str]],
    slots: NumberedSlots,
    spec: ParserSpec,
) -> list[Tree]:
    """The constituency tree of each text. Mentions are parsed as one token, then replaced by
    slots."""
    sentences, counts = [], []
    for tokens, mentions in zip(texts, map(iter, replaced), strict=True):
        words = [next(mentions, t) if slots.slot(t) else t for t in map(str.strip, tokens)]
        ends = {index + 1 for index in range(len(tokens)) if ends_sentence(tokens, index)}
        of_text = [words[start:end] for start, end in pairwise(sorted({0, *ends, len(words)}))]
        sentences += of_text
        counts.append(len(of_text))
    parses = iter(trees(sentences, spec))
    return [
        _with_leaves(("TEXT", tuple(next(parses) for _ in range(count))), map(str.strip, tokens))
        for tokens, count in zip(texts, counts, strict=True)
    ]


def _with_leaves(tree: Tree, words: Iterator[str]) -> Tree:
    label, children = tree
    return label, tuple(
        next(words) if isinstance(c, str) else _with_leaves(c, words) for c in children
    )
