"""Inducing a PCFG and drawing 100,000 texts, beside NLTK's `induce_pcfg` and a plain sampler."""

import csv
import re
from collections import Counter
from itertools import accumulate
from math import isclose
from pathlib import Path
from random import Random
from time import process_time

import nltk
from scipy.stats import chi2_contingency

from potka.services.generation.grammars.decoders import roulette
from potka.services.generation.grammars.grammar import Grammar
from potka.services.generation.grammars.trees import merge_tags

from .row import Row

TEXTS = 100_000
TAGS = {"NUMBER": r"[\d-]+", "DIRECTION": r"[NESW-]+('LY)?"}


def tagged(word):
    return next(((tag, (word,)) for tag in TAGS if re.fullmatch(TAGS[tag], word)), word)


def as_nltk(tree):
    return tree if isinstance(tree, str) else nltk.Tree(tree[0], list(map(as_nltk, tree[1])))


def ours(trees):
    grammar = Grammar.from_trees(trees)
    choose = roulette(Random(0))
    return grammar, [" ".join(grammar.derive(choose)) for _ in range(TEXTS)]


def theirs(trees, summed):
    productions = [rule for tree in trees for rule in tree.productions()]
    grammar = nltk.induce_pcfg(nltk.Nonterminal("S"), productions)
    weights = {}
    for rule in grammar.productions():
        weights.setdefault(rule.lhs(), []).append(rule.prob())
    sums = {symbol: list(accumulate(values)) for symbol, values in weights.items()}
    rng = Random(1)

    def draw(symbol):
        rules = grammar.productions(lhs=symbol)
        if summed:
            (rule,) = rng.choices(rules, cum_weights=sums[symbol])
        else:
            (rule,) = rng.choices(rules, weights[symbol])
        words = []
        for item in rule.rhs():
            words += draw(item) if isinstance(item, nltk.Nonterminal) else [item]
        return words

    return grammar, [" ".join(draw(grammar.start())) for _ in range(TEXTS)]


def compare(data: Path) -> list[Row]:
    with (data / "corpora/sumtime-wind/texts.csv").open(encoding="utf-8") as file:
        trees = merge_tags([list(map(tagged, row["text"].split())) for row in csv.DictReader(file)])
    return [
        beside(trees, "NLTK induce_pcfg and a plain sampler", summed=False),
        beside(trees, "the same, with its weights summed beforehand", summed=True),
    ]


def beside(trees, peer, summed):
    nltk_trees = list(map(as_nltk, trees))

    start = process_time()
    grammar, our_texts = ours(trees)
    middle = process_time()
    pcfg, their_texts = theirs(nltk_trees, summed)
    end = process_time()

    probabilities = {str(nltk.Production(p.lhs(), p.rhs())): p.prob() for p in pcfg.productions()}
    assert len(probabilities) == len(grammar.rules)
    for left, right, _, probability in grammar.rules:
        items = [item if isinstance(item, str) else nltk.Nonterminal(item.name) for item in right]
        assert isclose(
            probabilities[str(nltk.Production(nltk.Nonterminal(left), items))], probability
        )
    a, b = (Counter(text.count(" ") for text in texts) for texts in (our_texts, their_texts))
    assert chi2_contingency([[a[length], b[length]] for length in a | b]).pvalue > 0.001
    agreed = f"the same {len(probabilities):,} probabilities, and the same spread of lengths"
    return Row(
        f"induce a PCFG and draw {TEXTS:,} texts", peer, middle - start, end - middle, agreed
    )
