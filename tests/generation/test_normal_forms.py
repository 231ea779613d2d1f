import csv
from itertools import product
from random import Random

import nltk
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from potka.services.errors import InputError
from potka.services.generation.grammars import normal_forms
from potka.services.generation.grammars.bigrams import bigram_grammar
from potka.services.generation.grammars.decoders import roulette
from potka.services.generation.grammars.grammar import Grammar, Symbol
from potka.services.generation.grammars.normal_forms import chomsky, export, greibach
from potka.services.generation.grammars.trees import merge_tags

FORMS = ["plain", "chomsky", "greibach"]

ITEMS = st.sampled_from(["a", "b", Symbol("S"), Symbol("A"), Symbol("B")])
COUNTS = st.dictionaries(
    st.tuples(st.sampled_from("SAB"), st.lists(ITEMS, max_size=4).map(tuple)),
    st.integers(1, 4),
    min_size=3,
    max_size=7,
)


def chances(pcfg, longest):
    """The probability of each text up to a length, by expanding until nothing changes."""
    known = {rule.lhs(): {} for rule in pcfg.productions()}
    for _ in range(300):
        before, known = known, {symbol: {} for symbol in known}
        for rule in pcfg.productions():
            texts = {(): rule.prob()}
            for item in rule.rhs():
                ends = {(item,): 1} if isinstance(item, str) else before[item]
                starts, texts = texts, {}
                for (start, p), (end, q) in product(starts.items(), ends.items()):
                    if len(start + end) <= longest:
                        texts[start + end] = texts.get(start + end, 0) + p * q
            for text, p in texts.items():
                known[rule.lhs()][text] = known[rule.lhs()].get(text, 0) + p
        if all(abs(p - before[s].get(t, 0)) < 1e-9 * p for s in known for t, p in known[s].items()):
            return known[pcfg.start()]
    return None


def surely_ends(grammar):
    """Each generation of symbols is smaller than the last, as in any grammar read off trees."""
    children = [
        [sum(r.probability * r.symbols.count(name) for r in rules) for name in grammar.choices]
        for rules in grammar.choices.values()
    ]
    return max(abs(np.linalg.eigvals(children))) < 0.99


def read(grammar, form):
    pcfg = nltk.PCFG.fromstring(export(grammar, form))
    for rule in pcfg.productions():
        shape = "".join("w" if isinstance(item, str) else "s" for item in rule.rhs())
        if form != "plain" and not shape:
            assert rule.lhs() == pcfg.start()
            assert all(pcfg.start() not in other.rhs() for other in pcfg.productions())
        elif form != "plain":
            assert shape in ("w", "ss") if form == "chomsky" else shape.rstrip("s") == "w"
    return pcfg


@pytest.mark.parametrize("form", FORMS[1:])
@given(COUNTS, st.sampled_from([(), ("a",)]))
def test_every_text_keeps_its_probability(form, counts, way_out):
    ends = {("S", (Symbol("A"), "b")): 1, ("A", way_out): 3, ("B", ("b",)): 2}
    grammar = Grammar("S", ends | counts)
    expected = chances(read(grammar, "plain"), 4)
    found = chances(read(grammar, form), 4)
    assume(expected is not None and found is not None)
    assert found.keys() == expected.keys()
    assert found == pytest.approx(expected, rel=1e-5) or not surely_ends(grammar)


@pytest.mark.parametrize("form", FORMS)
def test_any_words_and_symbols_survive(form):
    words = ["W'LY", '"', "čćžšđ", "|", "[0.5]", "#", "\\", "->", "S", "a b"]
    labels = [",", ".", "_", "PRP$", "-LRB-", "", "a b", "%start", "Č²", "S_rest"]
    tree = ("S", tuple((label, (word,)) for label, word in zip(labels, words, strict=True)))
    assert chances(read(Grammar.from_trees([tree]), form), 10) == {tuple(words): 1}


def test_what_nltk_cannot_quote_is_escaped():
    grammar = Grammar.from_trees([("S", ("5'6\"", "a\nb"))])
    assert chances(read(grammar, "plain"), 2) == {("5'6&quot;", "a&#10;b"): 1}


@pytest.mark.parametrize("form", FORMS)
def test_tiny_probabilities_and_the_empty_text(form):
    grammar = Grammar("S", {("S", ("a",)): 1, ("S", ()): 1e7 - 1})
    assert chances(read(grammar, form), 1) == pytest.approx({("a",): 1e-7, (): 1 - 1e-7})
    assert chances(read(Grammar("S", {("S", ()): 1}), form), 1) == {(): 1}


@pytest.mark.parametrize("normal", [chomsky, greibach])
def test_what_is_exponential_in_textbooks_stays_small(normal):
    optional = {("S", (Symbol("A"),) * 30): 1, ("A", ()): 1, ("A", ("a",)): 1}
    assert len(normal(Grammar("S", optional)).rules) < 2000
    ladder = {(f"A{n}", (Symbol(f"A{n + 1}"), word)): 1 for n in range(30) for word in "ab"}
    assert len(normal(Grammar("A0", ladder | {("A30", ("c",)): 1})).rules) < 100


def test_too_large_a_form_is_refused(monkeypatch):
    monkeypatch.setattr(normal_forms, "MOST_RULES", 3)
    with pytest.raises(InputError, match="Export it plain"):
        export(Grammar.from_trees([("S", tuple("abcdef"))]), "chomsky")


@pytest.mark.parametrize("form", FORMS[1:])
def test_grammars_of_real_forecasts_stay_small_and_keep_their_texts(corpora, form):
    with (corpora / "sumtime-wind/texts.csv").open(encoding="utf-8") as file:
        texts = [row["text"].split() for row in csv.DictReader(file)]
    merged = Grammar.from_trees(merge_tags(texts))
    for grammar in merged, bigram_grammar(texts):
        assert export(grammar, form).count("\n") < 12 * len(grammar.rules)
    normal, choose = normal_forms.NORMAL_FORMS[form](merged), roulette(Random(0))
    assert {tuple(normal.derive(choose)) for _ in range(20_000)} == set(map(tuple, texts))
