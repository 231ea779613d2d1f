"""A grammar in Chomsky or Greibach normal form, and as text that NLTK reads.

Every step keeps the language, and the probability of each text too. (A grammar that loses
probability to endless derivations, as none read off trees does, may have it shared out again.)
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from decimal import Decimal
from itertools import count, product
from math import prod
from typing import Literal

from ...errors import InputError
from .grammar import Grammar, Right, Symbol, cheapest

NormalForm = Literal["plain", "chomsky", "greibach"]
Weighted = Iterable[tuple[str, Right, float]]

MOST_RULES = 1_000_000
ROUNDS = 10_000


def export(grammar: Grammar, form: NormalForm) -> str:
    """The grammar as text for `nltk.PCFG.fromstring`. In a normal form, only a new start symbol has
    an empty rule.

    NLTK has no escapes, so symbols are renamed where they must be. A line break in a word is
    written `&#10;`, and a double quote in a word that has both kinds `&quot;`.
    """
    grammar = NORMAL_FORMS[form](grammar)
    names = _Names(filter(_is_plain, grammar.choices))
    spelling = {s: s if _is_plain(s) else names.new(_plain(s)).name for s in grammar.choices}
    lines = []
    for rule in grammar.rules:
        right = (spelling[i.name] if isinstance(i, Symbol) else _quoted(i) for i in rule.right)
        # NLTK reads no exponent.
        probability = f"[{Decimal(repr(rule.probability)):f}]"
        lines.append(" ".join([spelling[rule.left], "->", *right, probability]) + "\n")
    return "".join(lines)


def chomsky(grammar: Grammar) -> Grammar:
    """The grammar in Chomsky normal form: every rule gives one word or two symbols."""
    return _normal(grammar, lambda g: _lifted(_split(g, lambda item: True), keep_first=False))


def greibach(grammar: Grammar) -> Grammar:
    """The grammar in Greibach normal form: every rule gives a word, and then only symbols."""
    return _normal(grammar, lambda g: _lifted(_word_first(_left_corners(g)), keep_first=True))


NORMAL_FORMS: dict[str, Callable[[Grammar], Grammar]] = {
    "plain": lambda grammar: grammar,
    "chomsky": chomsky,
    "greibach": greibach,
}


class _Names:
    def __init__(self, taken: Iterable[str]) -> None:
        self._taken = set(taken)
        self._numbers: defaultdict[str, Iterator[int]] = defaultdict(lambda: count(2))

    def new(self, hint: str) -> Symbol:
        name = hint
        while name in self._taken:
            name = f"{hint}_{next(self._numbers[hint])}"
        self._taken.add(name)
        return Symbol(name)


def _grammar(start: str, rules: Weighted) -> Grammar:
    weights: defaultdict[tuple[str, Right], float] = defaultdict(float)
    for left, right, weight in rules:
        weights[left, right] += weight
        if len(weights) > MOST_RULES:
            raise InputError(
                f"In this form the grammar would have over {MOST_RULES:,} rules. "
                "Export it plain, or induce it again with its rare rules pruned."
            )
    return Grammar(start, weights)


def _normal(grammar: Grammar, reshape: Callable[[Grammar], Grammar]) -> Grammar:
    """Remove empty and unit rules, apply `reshape`, and restore the empty text if there was one."""
    if not any(isinstance(item, str) for rule in grammar.rules for item in rule.right):
        return Grammar(grammar.start, {(grammar.start, ()): 1})
    # A rule with k symbols that may vanish becomes 2^k rules, so k is kept to two.
    vanishing = {Symbol(name) for name in _empty_chances(grammar)}
    grammar = _split(grammar, vanishing.__contains__)
    empty = _empty_chances(grammar)
    shaped = reshape(_without_units(_grammar(grammar.start, _nonempty(grammar, empty))))
    if not (chance := empty.get(grammar.start)):
        return shaped
    start = _Names(shaped.choices).new(shaped.start).name
    firsts = ((start, r.right, r.probability * (1 - chance)) for r in shaped.choices[shaped.start])
    others = ((rule.left, rule.right, rule.probability) for rule in shaped.rules)
    return _grammar(start, [(start, (), chance), *firsts, *others])


def _empty_chances(grammar: Grammar) -> dict[str, float]:
    """The probability that a symbol derives no word at all, for each that can."""
    wordless = [rule for rule in grammar.rules if len(rule.symbols) == len(rule.right)]
    chances = dict.fromkeys(cheapest(wordless, lambda rule, below: 1 + sum(below)), 0.0)
    rules = [rule for rule in wordless if all(name in chances for name in rule.symbols)]
    for _ in range(ROUNDS):
        before, chances = chances, dict.fromkeys(chances, 0.0)
        for rule in rules:
            chances[rule.left] += rule.probability * prod(before[name] for name in rule.symbols)
        if chances == before:
            break
    return chances


def _nonempty(grammar: Grammar, empty: Mapping[str, float]) -> Weighted:
    def fates(item: Symbol | str) -> list[tuple[Right, float]]:
        chance = empty.get(item.name) if isinstance(item, Symbol) else None
        return [((item,), 1 - chance), ((), chance)] if chance else [((item,), 1)]

    for rule in grammar.rules:
        for fate in product(*map(fates, rule.right)):
            if right := tuple(item for kept, _ in fate for item in kept):
                yield rule.left, right, rule.probability * prod(chance for _, chance in fate)


def _without_units(grammar: Grammar) -> Grammar:
    """The grammar without unit rules. Each symbol takes over the rules of those that it leads
    to."""

    def is_unit(right: Right) -> bool:
        return len(right) == 1 and isinstance(right[0], Symbol)

    chains = _chains(grammar, is_unit)
    rules = (
        (symbol, rule.right, weight * rule.probability)
        for symbol in grammar.choices
        for other, weight in [(symbol, 1.0), *chains[symbol].items()]
        for rule in grammar.choices[other]
        if not is_unit(rule.right)
    )
    return _grammar(grammar.start, rules)


def _chains(grammar: Grammar, follows: Callable[[Right], bool]) -> dict[str, dict[str, float]]:
    """From each symbol to each other, the summed weight of all ways down by first symbols.

    Only rules that `follows` accepts are taken. This is Kleene's algorithm, on the entries that
    are not zero.
    """
    down: dict[str, dict[str, float]] = {symbol: defaultdict(float) for symbol in grammar.choices}
    up: dict[str, dict[str, None]] = {symbol: {} for symbol in grammar.choices}
    for rule in grammar.rules:
        if follows(rule.right):
            down[rule.left][rule.symbols[0]] += rule.probability
            up[rule.symbols[0]][rule.left] = None
    for middle in grammar.choices:
        onward = dict(down[middle])
        loops = 1 / (1 - onward.get(middle, 0))
        for top in list(up[middle]):
            reach = down[top][middle] * loops
            for bottom, weight in onward.items():
                down[top][bottom] += reach * weight
                up[bottom][top] = None
    return down


def _split(grammar: Grammar, counted: Callable[[Symbol | str], bool]) -> Grammar:
    """The grammar with at most two counted items in a rule. Equal tails share their new symbols."""
    names = _Names(grammar.choices)
    tails: dict[Right, Symbol] = {}
    rules = []
    for left, right, _, probability in grammar.rules:
        for cut in reversed([index for index, item in enumerate(right) if counted(item)][1:-1]):
            tail = right[cut:]
            if tail not in tails:
                tails[tail] = names.new(f"{left}_rest")
                rules.append((tails[tail].name, tail, 1.0))
            right = (*right[:cut], tails[tail])
        rules.append((left, right, probability))
    return _grammar(grammar.start, rules)


def _lifted(grammar: Grammar, keep_first: bool) -> Grammar:
    """The grammar with a symbol for each word in a longer rule, except a first one if it is
    kept."""
    names = _Names(grammar.choices)
    symbols: dict[str, Symbol] = {}

    def lift(item: Symbol | str) -> Symbol:
        if isinstance(item, str) and item not in symbols:
            symbols[item] = names.new(f"W_{item}")
        return symbols[item] if isinstance(item, str) else item

    rules = []
    for left, right, _, probability in grammar.rules:
        kept = 1 if keep_first or len(right) == 1 else 0
        rules.append((left, (*right[:kept], *map(lift, right[kept:])), probability))
    return _grammar(grammar.start, [*rules, *((s.name, (word,), 1) for word, s in symbols.items())])


def _left_corners(grammar: Grammar) -> Grammar:
    """Each symbol's rules begin with a word. A new symbol A/B is what remains of an A after a B.

    Substituting first symbols, as textbooks do, grows exponentially; this (Rosenkrantz 1967) is
    polynomial, and needs no separate cure for left recursion.
    """
    chains = _chains(grammar, lambda right: isinstance(right[0], Symbol))
    names = _Names(grammar.choices)
    later = (i.name for rule in grammar.rules for i in rule.right[1:] if isinstance(i, Symbol))

    def rules_for(goal: str) -> Weighted:
        remains = {corner: names.new(f"{goal}/{corner}") for corner in chains[goal]}
        onward: list[tuple[str, Right, float]] = [(goal, (), 1)]
        onward += [(corner, (remains[corner],), w) for corner, w in chains[goal].items()]
        for symbol, then, weight in onward:
            for _, (first, *rest), _, probability in grammar.choices[symbol]:
                if isinstance(first, str):
                    yield goal, (first, *rest, *then), weight * probability
                else:
                    yield remains[first.name].name, (*rest, *then), weight * probability

    goals = dict.fromkeys([grammar.start, *later])
    return _grammar(grammar.start, (rule for goal in goals for rule in rules_for(goal)))


def _word_first(grammar: Grammar) -> Grammar:
    """Substitute each rule's first symbol. After `_left_corners`, once is enough."""

    def rules() -> Weighted:
        for left, (first, *rest), _, probability in grammar.rules:
            if isinstance(first, str):
                yield left, (first, *rest), probability
            else:
                for rule in grammar.choices[first.name]:
                    yield left, (*rule.right, *rest), probability * rule.probability

    return _grammar(grammar.start, rules())


def _plain(name: str) -> str:
    return "".join(c if c.isalpha() or c in "0123456789/" else "_" for c in name) or "_"


def _is_plain(name: str) -> bool:
    return name == _plain(name)


def _quoted(word: str) -> str:
    word = word.replace("\n", "&#10;")
    if '"' in word and "'" not in word:
        return f"'{word}'"
    return '"' + word.replace('"', "&quot;") + '"'
