"""Ways to get a text out of a grammar. To add one, write it here and name it in `DECODERS`."""

from bisect import bisect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import log
from random import Random
from typing import Any, NamedTuple, Self

from .bigrams import bigram_grammar
from .grammar import Choice, Distribution, Grammar, Rule, Tree, cheapest
from .trees import words_of


def greedy(distribution: Distribution) -> int:
    """The index of the most probable rule. The first wins a tie."""
    return distribution.weights.index(max(distribution.weights))


def roulette(rng: Random) -> Choice:
    """Draws rules by their probabilities."""
    draw = rng.random
    return lambda distribution: bisect(distribution.cumulative, draw() * distribution.total)


def uniform(rng: Random) -> Choice:
    """Draws any possible rule as often as any other."""
    return lambda distribution: rng.choice([i for i, w in enumerate(distribution.weights) if w])


class Derivation(NamedTuple):
    """The words of a derived text, and the rules that were used."""

    words: list[str]
    rules: list[Rule]


@dataclass(frozen=True)
class TextModel:
    """The grammar and the bigram model of a set of texts."""

    grammar: Grammar
    bigrams: Grammar

    @classmethod
    def from_trees(cls, trees: Sequence[Tree], prune: int = 1) -> Self:
        """Estimate both from parse trees. Rules seen fewer than `prune` times are dropped."""
        return cls(Grammar.from_trees(trees).pruned(prune), bigram_grammar(map(words_of, trees)))

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        """Load a model from its stored `state`."""
        return cls(Grammar.from_state(state["grammar"]), Grammar.from_state(state["bigrams"]))

    def state(self) -> dict[str, Any]:
        """The JSON values that are stored."""
        return {"grammar": self.grammar.state(), "bigrams": self.bigrams.state()}

    def decode(self, name: str, rng: Random) -> Derivation:
        """Derive one text with the decoder of this name."""
        decoder = DECODERS[name]
        grammar = decoder.grammar(self) if decoder.grammar else self.grammar
        trace = _Trace(grammar, unnested=not decoder.draws)
        return Derivation(grammar.derive(decoder.choice(rng), trace), trace.rules)

    @cached_property
    def likeliest(self) -> Grammar:
        """The grammar with only the rules of the most probable derivation."""
        best = cheapest(self.grammar.rules, lambda rule, below: sum(below) - log(rule.probability))
        counts = {(rule.left, rule.right): 1 for _, rule in best.values()}
        return Grammar(self.grammar.start, counts)


class DecoderSpec(NamedTuple):
    """A decoder: how it chooses among rules, and what it does with the texts."""

    choice: Callable[[Random], Choice]
    draws: bool = True
    """False if it gives the same text every time."""
    consensus: bool = False
    """Whether it makes several texts, and ranks them by what they share."""
    grammar: Callable[[TextModel], Grammar] | None = None
    """Gives another grammar to derive from. It is fixed beforehand, so it cannot see the data."""


DECODERS = {
    "consensus": DecoderSpec(roulette, consensus=True),
    "greedy": DecoderSpec(lambda rng: greedy, draws=False),
    "roulette": DecoderSpec(roulette),
    "random": DecoderSpec(uniform),
    "viterbi": DecoderSpec(lambda rng: greedy, draws=False, grammar=lambda model: model.likeliest),
    "bigram": DecoderSpec(roulette, grammar=lambda model: model.bigrams),
}


class _Trace:
    """Records a derivation's rules. If `unnested`, it closes a symbol that recurs inside itself."""

    def __init__(self, grammar: Grammar, unnested: bool) -> None:
        self._grammar, self._unnested = grammar, unnested
        self._ancestors: list[frozenset[str]] = [frozenset()]
        self.rules: list[Rule] = []

    def distribution(self, symbol: str) -> Distribution | None:
        return self._grammar.closing(symbol) if symbol in self._ancestors[-1] else None

    def chosen(self, rule: Rule, index: int) -> None:
        self.rules.append(rule)
        if self._unnested:
            above = self._ancestors.pop()
            self._ancestors += [above | {rule.left}] * len(rule.symbols)
