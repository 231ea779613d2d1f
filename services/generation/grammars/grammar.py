"""A probabilistic context-free grammar, read off trees, and the loop that derives text from it."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple, Protocol, Self

Tree = tuple[str, tuple["Tree | str", ...]]
"""A label and its children. A string among them is a word."""

EXPANSIONS = 1000
"""How many choices a derivation makes freely, before it must head for the end."""


class Symbol(NamedTuple):
    """A nonterminal on the right of a rule. A word there is a plain string, so S is never "S"."""

    name: str


Right = tuple[Symbol | str, ...]


class Rule(NamedTuple):
    """A production, with its count and its probability among the rules of its left side."""

    left: str
    right: Right
    seen: float
    probability: float

    @property
    def symbols(self) -> list[str]:
        """The names of the nonterminals on its right side."""
        return [item.name for item in self.right if isinstance(item, Symbol)]

    def __str__(self) -> str:
        items = (item.name if isinstance(item, Symbol) else f'"{item}"' for item in self.right)
        return " ".join([self.left, "->", *items])


class Distribution:
    """Weights of one symbol's rules, in the grammar's order, ready to be chosen from many times.

    They need not sum to one. A rule of weight zero is never chosen.
    """

    __slots__ = ("cumulative", "total", "weights")

    def __init__(self, weights: Sequence[float]) -> None:
        self.weights = weights
        self.cumulative = list(accumulate(weights))
        self.total = self.cumulative[-1]
        if not self.total > 0:
            raise ValueError("A distribution needs a weight above zero.")


Choice = Callable[[Distribution], int]
"""Picks an option from a distribution, and returns its index."""


class DerivationContext(Protocol):
    """What one derivation knows beyond the grammar: the data, and the rules chosen so far."""

    def distribution(self, symbol: str) -> Distribution | None:
        """The distribution for the symbol that is expanded next, or None for the grammar's own."""

    def chosen(self, rule: Rule, index: int) -> None:
        """Called after every expansion, leftmost first. `index` is the rule's among its
        symbol's."""


class Grammar:
    """A probabilistic context-free grammar in which every symbol is reachable and derives a
    text."""

    def __init__(self, start: str, counts: Mapping[tuple[str, Right], float]) -> None:
        """Build a grammar from the count of each (left, right). Useless rules are left out."""
        live = _live(start, [Rule(*sides, seen, 0) for sides, seen in counts.items() if seen > 0])
        if not live:
            raise ValueError(f"No text can be derived from {start}.")
        self.start = start
        self.choices: dict[str, tuple[Rule, ...]] = {}
        """Each symbol's rules, in the order first given. The start comes first."""
        for symbol, rules in live.items():
            total = sum(rule.seen for rule in rules)
            self.choices[symbol] = tuple(Rule(*rule[:3], rule.seen / total) for rule in rules)

    @classmethod
    def from_trees(cls, trees: Iterable[Tree]) -> Self:
        """Estimate a grammar by relative frequency. Different roots go under a new start symbol."""
        counts: Counter[tuple[str, Right]] = Counter()
        roots: Counter[str] = Counter()
        for tree in trees:
            roots[tree[0]] += 1
            stack = [tree]
            while stack:
                label, children = stack.pop()
                right = [c if isinstance(c, str) else Symbol(c[0]) for c in children]
                counts[label, tuple(right)] += 1
                stack += [child for child in reversed(children) if not isinstance(child, str)]
        if len(roots) == 1:
            return cls(next(iter(roots)), counts)
        start = unused_name("ROOT", {left for left, _ in counts})
        counts.update({(start, (Symbol(root),)): seen for root, seen in roots.items()})
        return cls(start, counts)

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        """Load a grammar from its stored `state`."""
        counts = {
            (left, tuple(item if isinstance(item, str) else Symbol(*item) for item in right)): seen
            for left, right, seen in state["rules"]
        }
        return cls(state["start"], counts)

    def state(self) -> dict[str, Any]:
        """JSON, in which a word is a string and a symbol is a list of its name."""
        rules = [
            [left, [item if isinstance(item, str) else [item.name] for item in right], seen]
            for left, right, seen, _ in self.rules
        ]
        return {"start": self.start, "rules": rules}

    @property
    def rules(self) -> list[Rule]:
        """All the rules, grouped by their left side."""
        return [rule for rules in self.choices.values() for rule in rules]

    def pruned(self, minimum: float) -> Grammar:
        """Without the rules seen fewer than `minimum` times, nor those that needed them.

        Where that would leave no text, the minimum falls to the highest that leaves one.
        """
        rules = self.rules
        rarest = cheapest(rules, lambda rule, below: max([1 / rule.seen, *below]))[self.start][0]
        kept = (rule for rule in rules if rule.seen >= minimum or 1 / rule.seen <= rarest)
        return Grammar(self.start, {(rule.left, rule.right): rule.seen for rule in kept})

    def derive(
        self, choose: Choice, context: DerivationContext | None = None, limit: int = EXPANSIONS
    ) -> list[str]:
        """The words of a leftmost derivation. After `limit` choices it takes a shortest way out."""
        words: list[str] = []
        stack: list[_Node | str] = [self._shortcut if context is None else self._every_step]
        while stack:
            node = stack.pop()
            if isinstance(node, str):
                words.append(node)
                continue
            distribution = node.distribution
            if context is not None:
                distribution = context.distribution(node.symbol) or distribution
            limit -= 1
            if limit < 0:
                distribution = self.closing(node.symbol, distribution)
            index = choose(distribution)
            if context is not None:
                context.chosen(node.rules[index], index)
            opening, rest = node.expansions[index]
            words += opening
            stack += rest
        return words

    def closing(self, symbol: str, among: Distribution | None = None) -> Distribution:
        """The distribution over the rules that begin a smallest derivation, weighted by `among`."""
        closing = self._closing[symbol]
        if among is None:
            return closing
        weights = [
            w if closes else 0 for w, closes in zip(among.weights, closing.weights, strict=True)
        ]
        return Distribution(weights) if any(weights) else closing

    @cached_property
    def _closing(self) -> dict[str, Distribution]:
        sizes = {symbol: size for symbol, (size, _) in cheapest(self.rules, _size).items()}

        def closes(rule: Rule) -> bool:
            return _size(rule, [sizes[name] for name in rule.symbols]) == sizes[rule.left]

        return {
            symbol: Distribution([rule.probability if closes(rule) else 0.0 for rule in rules])
            for symbol, rules in self.choices.items()
        }

    @cached_property
    def _every_step(self) -> _Node:
        return self._link(skip=())

    @cached_property
    def _shortcut(self) -> _Node:
        # With no context to tell, a symbol with one rule need not be visited. Most are such.
        return self._link(skip={name for name, rules in self.choices.items() if len(rules) == 1})

    def _link(self, skip: Collection[str]) -> _Node:
        nodes = {
            symbol: _Node(symbol, rules)
            for symbol, rules in self.choices.items()
            if symbol not in skip or symbol == self.start
        }
        for node in nodes.values():
            for rule in node.rules:
                opening: list[str] = []
                rest: list[_Node | str] = []
                stack = list(reversed(rule.right))
                while stack:
                    item = stack.pop()
                    if isinstance(item, str):
                        (rest or opening).append(item)
                    elif item.name in nodes:
                        rest.append(nodes[item.name])
                    else:
                        stack += reversed(self.choices[item.name][0].right)
                node.expansions.append((opening, rest[::-1]))
        return nodes[self.start]


class _Node:
    """A symbol compiled for `derive`: each rule's opening words, and the rest in stack order."""

    __slots__ = ("distribution", "expansions", "rules", "symbol")

    def __init__(self, symbol: str, rules: Sequence[Rule]) -> None:
        self.symbol = symbol
        self.rules = rules
        self.distribution = Distribution([rule.probability for rule in rules])
        self.expansions: list[tuple[list[str], list[_Node | str]]] = []


def unused_name(name: str, taken: Collection[str]) -> str:
    """The name, with underscores added until it is not taken."""
    while name in taken:
        name += "_"
    return name


def cheapest(
    rules: Sequence[Rule], cost: Callable[[Rule, list[float]], float]
) -> dict[str, tuple[float, Rule]]:
    """The cost and first rule of each symbol's cheapest derivation, if it has one (Knuth 1977).

    `cost` takes a rule and the costs of the symbols on its right, and is no less than any of them.
    """
    below = [rule.symbols for rule in rules]
    waiting = [len(symbols) for symbols in below]
    users = defaultdict(list)
    for index, symbols in enumerate(below):
        for symbol in symbols:
            users[symbol].append(index)
    ready = sorted((cost(rule, []), index) for index, rule in enumerate(rules) if not below[index])
    best: dict[str, tuple[float, Rule]] = {}
    while ready:
        total, index = heapq.heappop(ready)
        rule = rules[index]
        if rule.left in best:
            continue
        best[rule.left] = total, rule
        for user in users[rule.left]:
            waiting[user] -= 1
            if not waiting[user] and rules[user].left not in best:
                costs = [best[symbol][0] for symbol in below[user]]
                heapq.heappush(ready, (cost(rules[user], costs), user))
    return best


def _size(rule: Rule, below: list[float]) -> float:
    return 1 + sum(below)


def _live(start: str, rules: Sequence[Rule]) -> dict[str, list[Rule]]:
    """The rules that take part in some whole derivation, by their left side."""
    ending = cheapest(rules, _size)
    usable = defaultdict(list)
    for rule in rules:
        if all(symbol in ending for symbol in rule.symbols):
            usable[rule.left].append(rule)
    live = {start: usable[start]} if start in ending else {}
    queue = list(live)
    for symbol in queue:
        for rule in live[symbol]:
            for name in rule.symbols:
                if name not in live:
                    live[name] = usable[name]
                    queue.append(name)
    return live
