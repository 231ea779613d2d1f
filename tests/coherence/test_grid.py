from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from potka.services.coherence.grid import build_grid
from potka.services.coherence.settings import NO_LINKS, GridSettings
from potka.services.coherence.transitions import (
    probabilities,
    transition_features,
    transition_names,
)
from potka.services.parsing.parse import Mention

from .texts import from_grid, grids, sentence

THESIS = [
    "XXXSXX----------------",
    "-----OOXOXXSXX--------",
    "-----X--------SOXS----",
    "---X--------------SXXX",
]
"""The worked example of Šlosel (2015)."""


def features(parse, **changes):
    settings = GridSettings(**changes)
    values = transition_features(build_grid(parse, settings), settings)[0]
    return dict(zip(transition_names(settings), values.tolist(), strict=True))


def drawn(parse, **changes):
    grid = build_grid(parse, GridSettings(**changes))
    return dict(zip(grid.entities, grid.columns(), strict=True))


def test_the_worked_examples_grid():
    grid = build_grid(from_grid(THESIS), GridSettings())
    assert grid.columns() == ["".join(column) for column in zip(*THESIS, strict=True)]
    assert (np.flatnonzero(grid.salient) + 1).tolist() == [4, 6]


def test_the_worked_examples_probabilities():
    found = features(from_grid(THESIS), lengths=(2,))
    counts = {"S-": 3, "O-": 3, "X-": 10, "-S": 4, "-O": 3, "-X": 9, "--": 28}
    assert {name: value for name, value in found.items() if value} == {
        **{f"not salient {run}": count / 60 for run, count in counts.items()},
        **{f"salient {run}": 1 / 6 for run in ("S-", "OX", "XO", "X-", "-X", "--")},
    }
    assert features(from_grid(THESIS), salience=None, lengths=(4,))["XOX-"] == 1 / 22


def test_the_160_features_stand_in_the_published_order():
    names = transition_names(GridSettings())
    assert len(names) == 160
    assert names[:5] == [f"not salient {run}" for run in ("SS", "SO", "SX", "S-", "OS")]
    assert [names[at] for at in (16, 79, 80, 96, 159)] == [
        "not salient SSS",
        "not salient ---",
        "salient SS",
        "salient SSS",
        "salient ---",
    ]


@given(
    grids,
    st.sampled_from([None, 2, 3]),
    st.sets(st.integers(1, 4), min_size=1),
    st.booleans(),
    st.randoms(),
)
def test_any_order_has_the_probabilities_of_the_definition(rows, salience, lengths, roles, random):
    settings = GridSettings(salience=salience, lengths=tuple(lengths), roles=roles)
    order = random.sample(range(len(rows)), len(rows))
    runs, totals = Counter(), Counter()
    for cells in zip(*(rows[at] for at in order), strict=True):
        column = "".join(cell if roles or cell == "-" else "X" for cell in cells)
        mentions = len(column) - column.count("-")
        kind = "" if not salience else "salient " if mentions >= salience else "not salient "
        for length in lengths if mentions else ():
            for start in range(len(column) - length + 1):
                runs[kind, column[start : start + length]] += 1
                totals[kind, length] += 1
    expected = {kind + run: count / totals[kind, len(run)] for (kind, run), count in runs.items()}

    [[found]] = probabilities(build_grid(from_grid(rows), settings), np.array([[order]]), settings)
    assert {n: p for n, p in zip(transition_names(settings), found, strict=True) if p} == expected


@pytest.mark.parametrize(
    ("role", "relations"),
    [
        ("S", "nsubj nsubj:outer"),
        ("O", "obj iobj nsubj:pass dobj dative nsubjpass"),
        ("X", "obl appos nmod:poss pobj root"),
    ],
)
def test_relations_give_roles(role, relations):
    for relation in relations.split():
        assert drawn([sentence(f"cat/NOUN/{relation}/0")]) == {"cat": role}


def test_nouns_are_grouped_by_folded_lemma_and_the_strongest_role_wins():
    parse = [
        sentence("Cat/PROPN/obl/0 it/PRON/nsubj/0 cat/NOUN/nsubj/0 CAT/NOUN/obj/0"),
        sentence("dog/NOUN/obl/0 dog/NOUN/obj/0 ran/VERB/root/0"),
    ]
    assert drawn(parse) == {"cat": "S-", "dog": "-O"}


@pytest.mark.parametrize(("threshold", "salient"), [(2, [True, True]), (3, [True, False])])
def test_salience_counts_mentions_and_not_sentences(threshold, salient):
    parse = [sentence("a/NOUN/obl/0 " * 3 + "b/NOUN/obl/0"), sentence("b/NOUN/obl/0")]
    assert build_grid(parse, GridSettings(salience=threshold)).salient.tolist() == salient


def test_head_roles_reach_into_names_and_phrases():
    parse = [
        sentence("Ana/PROPN/nsubj/4 Horvat/PROPN/flat:name/1 chef/NOUN/appos/2 ran/VERB/root/0")
    ]
    assert drawn(parse) == {"ana": "S", "horvat": "X", "chef": "X"}
    assert drawn(parse, head_roles=True) == {"ana": "S", "horvat": "S", "chef": "S"}
    cycle = [sentence("a/NOUN/conj/2 b/NOUN/conj/1")]
    assert drawn(cycle, head_roles=True) == {"a": "X", "b": "X"}


def test_coreference_joins_a_pronoun_to_its_noun():
    first = sentence("the/DET/det/2 cat/NOUN/nsubj/3 ran/VERB/root/0")
    second = sentence("feed/VERB/root/0 it/PRON/obj/1")
    parse = [
        replace(first, mentions=[Mention("7", 1, 2)]),
        replace(second, mentions=[Mention("7", 2, 2)]),
    ]
    assert drawn(parse) == {"cat": "S-"}
    assert drawn(parse, grouping="coreference") == {"cat": "SO"}


def test_with_no_links_a_grid_knows_only_how_many_nouns_each_sentence_has():
    assert build_grid(from_grid(["SO", "S-"]), NO_LINKS).columns() == ["X-", "X-", "-X"]
