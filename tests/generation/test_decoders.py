import json
from collections import Counter
from itertools import pairwise
from random import Random

import nltk
import pytest
from hypothesis import given
from hypothesis import strategies as st

from potka.services.generation.grammars.bigrams import bigram_grammar
from potka.services.generation.grammars.decoders import (
    DECODERS,
    TextModel,
    roulette,
    uniform,
)
from potka.services.generation.grammars.grammar import EXPANSIONS, Distribution, Grammar, Symbol
from potka.services.generation.grammars.normal_forms import export
from potka.services.generation.grammars.trees import merge_tags

S, A, B = map(Symbol, "SAB")
WAYS_OUT = {("S", (A, B)): 1, ("A", ("a",)): 1, ("B", ("b",)): 1}
GRAMMARS = st.dictionaries(
    st.tuples(
        st.sampled_from("SAB"),
        st.lists(st.sampled_from(["a", "b", S, A, B]), min_size=1, max_size=3).map(tuple),
    ),
    st.integers(1, 1000),
    max_size=8,
).map(lambda counts: Grammar("S", WAYS_OUT | counts))

TEXTS = [text.split() for text in ["W 10 later SW 16", "W 10 later NW 8", "SW 16", "W 10", "W 10"]]


def greedy_text(grammar):
    return TextModel(grammar, grammar).decode("greedy", Random(0)).words


def viterbi_text(grammar):
    return TextModel(grammar, grammar).decode("viterbi", Random(0)).words


@pytest.mark.parametrize("decoder", DECODERS)
@given(GRAMMARS)
def test_every_decoder_ends_on_any_grammar(decoder, grammar):
    words = TextModel(grammar, grammar).decode(decoder, Random(0)).words
    assert 0 < len(words) < 10 * EXPANSIONS


@pytest.mark.parametrize("decoder", DECODERS)
def test_the_same_seed_gives_the_same_texts_after_saving(decoder):
    language = TextModel.from_trees(merge_tags(TEXTS))
    again = TextModel.from_state(json.loads(json.dumps(language.state())))
    for seed in range(10):
        assert again.decode(decoder, Random(seed)) == language.decode(decoder, Random(seed))


@given(GRAMMARS, st.integers(0, 30))
def test_a_derivation_cut_short_is_still_in_the_language(grammar, seed):
    words = grammar.derive(roulette(Random(seed)), limit=2)
    pcfg = nltk.PCFG.fromstring(export(grammar, "plain"))
    assert nltk.ViterbiParser(pcfg).parse_one(words)


def test_greedy_takes_the_likeliest_rule_and_viterbi_the_likeliest_whole():
    spread = {("A", (word,)): 1 for word in "wxyz"}
    grammar = Grammar("S", {("S", (A,)): 6, ("S", ("calm",)): 4} | spread)
    assert (greedy_text(grammar), viterbi_text(grammar)) == (["w"], ["calm"])


def test_greedy_departs_only_where_it_would_repeat_for_ever():
    counts = {("S", (A, "and", A)): 9, ("S", ("no",)): 1, ("A", (A, "again")): 9, ("A", ("up",)): 1}
    assert " ".join(greedy_text(Grammar("S", counts))) == "up again and up again"


@given(GRAMMARS)
def test_no_text_has_a_likelier_parse_than_viterbis(grammar):
    parser = nltk.ViterbiParser(nltk.PCFG.fromstring(export(grammar, "plain")))
    best = parser.parse_one(viterbi_text(grammar)).prob()
    for seed in range(5):
        other = grammar.derive(roulette(Random(seed)), limit=2)
        assert parser.parse_one(other).prob() <= best * (1 + 1e-9)


@pytest.mark.parametrize(
    ("choice", "expected"), [(roulette, {1: 3600, 3: 400}), (uniform, {1: 2000, 3: 2000})]
)
def test_draws_never_take_an_impossible_rule(choice, expected):
    choose, distribution = choice(Random(0)), Distribution([0, 9, 0, 1, 0])
    assert Counter(choose(distribution) for _ in range(4000)) == pytest.approx(expected, abs=100)


def test_bigram_probabilities_are_nltks():
    pairs = (pair for text in TEXTS for pair in pairwise([None, *text, None]))
    theirs = nltk.ConditionalFreqDist(pairs)
    rules = bigram_grammar(TEXTS).rules
    assert len(rules) == sum(map(len, theirs.values()))
    for rule in rules:
        before = rule.left.partition(" ")[2] or None
        assert rule.probability == theirs[before].freq(rule.right[0] if rule.right else None)


def test_the_bigram_decoder_joins_pieces_of_different_texts():
    language = TextModel.from_trees(merge_tags([list("axb"), list("cxd")]))
    drawn = {"".join(language.decode("bigram", Random(seed)).words) for seed in range(50)}
    assert drawn == {"axb", "axd", "cxb", "cxd"}
