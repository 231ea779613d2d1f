import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import linkage

from potka.services.coherence.ranker import Weight
from potka.services.coherence.settings import GridSettings
from potka.services.generation.clustering.clusters import Leaf
from potka.services.models.findings import Finding
from potka.services.parsing.parse import Sentence
from potka.services.readers.items import Column, Series
from potka.services.report.dendrogram import BRANCHES, dendrogram
from potka.services.report.excerpts import ENTITIES, SENTENCES, ScoredDocument, excerpt
from potka.services.report.measures import Evaluation, Measurement, panels
from potka.services.report.page import ModelInfo, number
from potka.services.report.plots import STRIPS, column_ranges, plot
from potka.services.report.ranker import RankerReport, Ranking

ABOUT = ModelInfo("editor@1", "ranker", {}, [])
COLUMNS = (
    Column("time", "time"),
    Column("wind", "direction", compass="hr"),
    Column("speed", "number"),
    Column("sky", "category"),
    Column("site", "category", attribute=True),
)


def finding(sentence, probability=0.5):
    return Finding(sentence, 0, 1, "garbled", probability, None, "It seems <i>garbled</i>.")


def document(links, nouns=3, findings=None):
    """Each sentence has the noun `thread`, and others of its own."""
    words = [["thread", *(f"n{s}x{n}" for n in range(nouns))] for s in range(len(links) + 1)]
    parse = [Sentence(" ".join(own), own, own, ["NOUN"] * len(own)) for own in words]
    return ScoredDocument("a", -1.0, parse, links, [0.5], findings)


def ranker_page(scores, weights=(1.0,), weakest=()):
    ranking = Ranking("drafts", False, scores, 0, [], weakest)
    named = [Weight("group", f"feature {n}", weight) for n, weight in enumerate(weights)]
    return RankerReport(ABOUT, None, named, GridSettings(), ranking).html()


def test_an_excerpt_of_a_long_document_is_around_its_likeliest_finding():
    found = [finding(7), finding(302, 0.9), finding(304)]
    entities, more, lines = excerpt(document([1.0] * 500, findings=found), GridSettings())
    assert (len(lines), len(entities), more) == (SENTENCES, ENTITIES, 31 - ENTITIES)
    assert [line.number for line in lines if line.finding] == [302, 304]
    assert entities[0] == "thread" and all(line.roles.count("X") >= 2 for line in lines)


def test_a_text_with_no_findings_is_shown_at_its_weakest_link_and_nothing_is_marked():
    links = [1.0] * 500
    links[300] = -2.0
    lines = excerpt(document(links, findings=[]), GridSettings()).lines
    assert 302 in [line.number for line in lines] and not any(line.finding for line in lines)


def test_a_document_leads_with_its_findings_and_they_stay_text():
    page = ranker_page([1.0], weakest=[document([0.1] * 9, findings=[finding(2)])])
    assert page.index("Sentence 2.") < page.index("thread n0x0")
    assert page.count('class="found"') == 1 and "<i>" not in page


def test_a_page_stays_small_however_much_was_ranked():
    scores = np.random.default_rng(0).normal(size=100_000).tolist()
    page = ranker_page(scores, weakest=[document([0.1] * 3000, nouns=300)] * 6)
    assert len(page) < 100_000
    assert sum(int(n.replace(",", "")) for n in re.findall(r'"([\d,]+) from', page)) == 100_000
    assert len(ranker_page([1.0], weights=[0.1] * 50_000)) < 200_000


@pytest.mark.parametrize("scores", [[0.0], [2.5] * 9, [1.0, 1.0 + 1e-15], [-1e9, 1e-9]])
def test_scores_with_little_or_huge_spread_are_drawn(scores):
    page = ranker_page(scores)
    assert 'class="filled"' in page and not re.search(r"\b(nan|inf)\b", page)


def test_a_page_says_what_is_missing():
    page = ranker_page([], weights=[None])
    assert "--on CORPUS" in page and "potka evaluate" in page and "linear kernel" in page


def test_bars_share_an_axis_and_the_model_comes_first():
    figures = [
        Measurement("own", "reorder tau", 0.25, 0.0, 0.5, 9),
        Measurement("worse", "reorder tau", -0.5, -1.0, 0.0, 9),
        Measurement("better", "reorder tau", 0.5, None, None, 1),
    ]
    (panel,) = panels(Evaluation("", figures, []))
    assert [(bar.figure.system, bar.span, bar.interval) for bar in panel.bars] == [
        ("own", (50, 62.5), (50, 75)),
        ("better", (50, 75), None),
        ("worse", (25, 50), (0, 50)),
    ]


@given(st.lists(st.integers(0, 20), min_size=2, max_size=80))
def test_a_dendrogram_keeps_every_series(points):
    merges = [(int(a), int(b), h) for a, b, h, _ in linkage([[x] for x in points], "average")]
    leaves = [Leaf(1 + n % 3, n + 1, "") for n in range(len(points))]
    tree = dendrogram(leaves, merges)
    assert len(tree.branches) == len(tree.forks) + 1 == min(len(points), BRANCHES)
    assert sum(branch.size for branch in tree.branches) == sum(leaf.size for leaf in leaves)


def test_a_dendrogram_may_be_one_leaf_or_a_long_chain():
    assert dendrogram([Leaf(1, 7, "flat")], []).branches == [([1], 7, "flat", 1)]
    chain = [(4999 + n if n else 0, n + 1, float(n)) for n in range(4999)]
    assert dendrogram([Leaf(1, 1, "")] * 5000, chain).branches[0].leaves == 5001 - BRANCHES


def test_a_series_is_plotted_with_its_gaps():
    rows = (
        ("2026-01-04T06:00", 45.0, 0.0, "rain", "Pag"),
        ("2026-01-04T12:00", "VRB", None, "rain", "Pag"),
        ("2026-01-04T18:00", None, 10.0, "sun", "Pag"),
    )
    series = [Series("a", COLUMNS, rows)]
    (wind, speed, sky), clock, facts = plot(series, column_ranges(series))
    assert [mark[:2] for mark in wind.marks] == [("SI", 45), ("VRB", None), ("", None)]
    assert speed.line == "M0.0 100h0M100.0 0h0"
    assert [(mark.text, mark.span) for mark in sky.marks] == [("rain", 2), ("sun", 1)]
    assert (clock, facts) == (["06:00", "12:00", "18:00"], [("site", "Pag")])


def test_a_cluster_shows_its_median_whatever_the_lengths():
    def rising(length, top):
        values = np.linspace(0, top, length).tolist()
        return Series("a", COLUMNS[2:3], tuple((value,) for value in values))

    series = [rising(3, 10), rising(5, 20), rising(901, 90)]
    (speed,) = plot(series, column_ranges(series)).strips
    assert [speed.marks[n].text for n in (0, 2, 4)] == ["0", "10", "20"] and len(speed.faint) == 3


def test_of_a_wide_table_the_stated_columns_are_shown_and_a_record_is_listed():
    columns = tuple(Column(f"c{n}", "number") for n in range(300))
    strips = plot([Series("a", columns, ((1.0,) * 300,) * 2)], {}, ["c200"]).strips
    assert len(strips) == STRIPS and strips[0].name == "c200"
    assert plot([Series("a", columns[:1], ((-1.5,),))], {}) == ([], [], [("c0", "−1.5")])


def test_numbers_are_short_but_whole():
    assert [number(x) for x in (1013.2, 123456.0, 0.30000000004, -0.0)] == [
        "1013.2",
        "123456",
        "0.3",
        "0",
    ]
    assert number(-0.001, 2) == "0.00"
