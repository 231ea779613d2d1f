"""Parsed texts for the tests: drawn from a grid, made of words, or read from files."""

from functools import cache

from hypothesis import strategies as st

from potka.services.evaluation.rankers import metric_stats
from potka.services.parsing import parsers
from potka.services.parsing.documents import parse_documents
from potka.services.parsing.parse import ParsedText, Sentence
from potka.services.readers.diagnostics import Diagnostics
from potka.services.readers.documents.corpus import read_documents
from potka.services.readers.items import Document
from potka.services.readers.settings import DocumentOptions

RELATIONS = {"S": "nsubj", "O": "obj", "X": "obl"}


def sentence(written):
    """Tokens as form/TAG/relation/head. The form is the lemma too."""
    forms, tags, relations, heads = zip(*(t.split("/") for t in written.split()), strict=True)
    return Sentence(" ".join(forms), forms, forms, tags, list(map(int, heads)), relations)


def from_grid(rows):
    """A parse that has this grid, given as a string of S, O, X and - for each sentence."""
    return [
        sentence(
            f"says{number}/VERB/root/0 "
            + " ".join(f"e{n}/NOUN/{RELATIONS[r]}/1" for n, r in enumerate(row) if r != "-")
        )
        for number, row in enumerate(rows)
    ]


def lexical(rows, language="en"):
    rows = list(rows)
    documents = [Document(row["id"], row["text"]) for row in rows]
    parses = parse_documents(parsers.resolve("lexical", language), documents)
    return [
        ParsedText(row["id"], parsed.parse, row.get("group"), row.get("rating"))
        for row, parsed in zip(rows, parses, strict=True)
    ]


@cache
def read(path, language):
    documents = list(read_documents([path], DocumentOptions(), Diagnostics(), language))
    spec = parsers.resolve("conllu" if documents[0].annotation else "lexical", language)
    parses = parse_documents(spec, documents)
    return [
        ParsedText(d.id, p.parse, d.group, d.rating) for d, p in zip(documents, parses, strict=True)
    ]


def lines(text):
    return [sentence.text for sentence in text.parse]


def parsed(sentences, language):
    return parsers.load(parsers.resolve("lexical", language, None, True))(["\n".join(sentences)])[0]


def damaged(fault, text, other, rng):
    """A copy of a text's sentences with one fault, and its place."""
    at = rng.randrange(2, len(text) - 1)
    words = text[at].split()
    new = {
        "intruder": [rng.choice(other[1:]), *text[at:]],
        "splice": other[-max(len(text) - at, 3) :],
        "repeat": [text[rng.randrange(1, at)], *text[at:]],
        "scramble": [
            " ".join(rng.sample(words[:-1], len(words) - 1) + words[-1:]),
            *text[at + 1 :],
        ],
        "cut": [" ".join(words[: 2 * len(words) // 3]).rstrip(",") + ".", *text[at + 1 :]],
    }
    return text[:at] + new[fault], at


def figures(outcomes):
    overall = (stats for stats in metric_stats(outcomes) if stats.subset == "all")
    return {stats.measure: stats.value(stats.counts.sum(axis=0)) for stats in overall}


grids = st.integers(1, 6).flatmap(
    lambda width: st.lists(st.text("SOX--", min_size=width, max_size=width), min_size=1, max_size=7)
)

_tokens = st.sampled_from(
    [
        *("grad/NOUN/nsubj/0", "Zagreb/PROPN/obj/1", "vlada/NOUN/conj/1", "je/AUX/aux/1"),
        *("gradi/VERB/root/0", "2024/NUM/nummod/1", "./PUNCT/punct/1", '"/PUNCT/punct/1'),
    ]
)
_sentences = st.lists(_tokens, min_size=1, max_size=6).map(" ".join).map(sentence)
odd_parses = st.lists(_sentences, min_size=2, max_size=7)
"""With repeated, tiny and nounless sentences, and heads that form no tree."""
