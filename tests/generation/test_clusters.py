import json
from collections import Counter
from dataclasses import replace
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import load, save
from scipy.cluster.hierarchy import dendrogram, fcluster, is_valid_linkage
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics import adjusted_rand_score

from potka.services.errors import InputError
from potka.services.generation.clustering.clusters import Clustering
from potka.services.generation.clustering.meta_features import MetaFeatures
from potka.services.generation.clustering.profiles import LEAVES, Profiles
from potka.services.generation.clustering.settings import CLASSIC, ClusterSettings
from potka.services.models.base import State
from potka.services.readers.diagnostics import Diagnostics
from potka.services.readers.items import VARIABLE, Column, Series
from potka.services.readers.series.dataset import read_series
from potka.services.readers.settings import SeriesOptions

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

WIND = (
    Column("step", "step"),
    Column("direction", "direction"),
    Column("speed", "number"),
    Column("site", "category", attribute=True),
)

MIXED = (Column("wind", "direction"), Column("heat", "number"), Column("sky", "category"))
ROWS = st.tuples(
    st.sampled_from([None, 0.0, 337.5, 180.0, VARIABLE]),
    st.sampled_from([None, -3.5, 0.0, 0.1, 1e9]),
    st.sampled_from([None, "clear", "kiša"]),
)
TABLES = st.lists(
    st.tuples(
        st.lists(ROWS, min_size=1, max_size=4), st.lists(st.text("ab ", max_size=4), max_size=2)
    ),
    min_size=1,
    max_size=12,
).map(lambda all: [Series("", MIXED, tuple(rows), tuple(texts)) for rows, texts in all])
SETTINGS = st.builds(
    ClusterSettings,
    distance=st.sampled_from(["hamming", "numeric"]),
    linkage=st.sampled_from(["single", "complete"]),
    count=st.none() | st.integers(1, 5),
    height=st.none() | st.floats(0, 3),
)


def wind(speeds, directions=None, site="Split", text=None):
    pairs = zip(directions or [0.0] * len(speeds), speeds, strict=True)
    rows = tuple((float(step), *pair, site) for step, pair in enumerate(pairs))
    return Series("", WIND, rows, (text,) if text else ())


def three_shapes(texts=(None, None, None), each=40):
    """Rising, falling and level, in turn, with noise."""
    rng = Random(0)
    return [
        wind([20 + slope * step + rng.gauss(0, 0.5) for step in range(6)], text=text)
        for _ in range(each)
        for slope, text in zip([3, -3, 0], texts, strict=True)
    ]


@pytest.mark.parametrize(
    ("speeds", "directions", "description"),
    [
        ([1, 1, 1, 2], [0, 0, 90, 90], "speed stable"),
        ([1, 1, 2, 2], [VARIABLE, 0, VARIABLE, VARIABLE], "direction stable"),
        ([1, 2, 3, 3, 2], [0, 10, 20, 30, 40], "speed trend"),
        ([3, 2, 1, 1, 1], [0, 0, 0, 0, 0], "direction stable, speed stable, speed trend"),
        ([1, 2, 2, 1], [0, 0, 90, 90], "nothing stable, no trend"),
        ([1, None, None, None, 5], [None, None, None, 0, 0], "nothing stable, no trend"),
    ],
)
def test_meta_features(speeds, directions, description):
    clustering = Clustering.fit([wind(speeds, directions)], CLASSIC)
    assert clustering.clusters() == [(1, 1, description)]


def test_the_wind_forecasts_have_thirteen_shapes(corpora):
    _, read = read_series([corpora / "sumtime-wind/data.csv"], [], SeriesOptions(), Diagnostics())
    series = list(read)
    clustering = Clustering.fit(series, CLASSIC)
    assert MetaFeatures.fit(series).points(series).shape == (892, 7)
    assert len(clustering.leaves()) == len(clustering.clusters()) == 13


@given(TABLES, SETTINGS)
def test_any_table_is_clustered_and_saved(series, settings):
    fitted = Clustering.fit(series, settings)
    state = fitted.state()
    values = json.loads(json.dumps(state.values, allow_nan=False))
    again = Clustering.from_state(State(values, load(save(dict(state.arrays)))), settings)
    numbers = fitted.assign(series)
    assert numbers == [again.assign([one])[0] for one in series]
    assert (again.clusters(), again.merges()) == (fitted.clusters(), fitted.merges())
    sizes = Counter(numbers)
    assert [c[:2] for c in fitted.clusters()] == list(enumerate(sorted(sizes.values())[::-1], 1))
    assert [c.size for c in fitted.clusters()] == [sizes[n] for n in sorted(sizes)]
    assert len(sizes) <= (settings.count or len(series))
    assert len(fitted.merges()) == len(fitted.leaves()) - 1


@pytest.mark.parametrize("linkage", ["single", "complete"])
def test_numeric_clusters_are_scikit_learns(linkage):
    series = three_shapes(each=15)
    ours = Clustering.fit(series, ClusterSettings(linkage=linkage, count=7)).assign(series)
    theirs = AgglomerativeClustering(7, linkage=linkage).fit(Profiles.fit(series).points(series))
    assert adjusted_rand_score(ours, theirs.labels_) == 1


@given(TABLES, st.integers(0, 2))
def test_clustering_distinct_vectors_is_clustering_the_series(series, height):
    series = series * 2
    settings = ClusterSettings(distance="hamming", linkage="single", height=height)
    theirs = AgglomerativeClustering(
        None, metric="manhattan", linkage="single", distance_threshold=height + 0.5
    ).fit(MetaFeatures.fit(series).points(series))
    ours = Clustering.fit(series, settings).assign(series)
    assert adjusted_rand_score(ours, theirs.labels_) == 1


def test_the_merges_draw_a_dendrogram_that_agrees_with_the_clusters():
    clustering = Clustering.fit(three_shapes(each=100), ClusterSettings(height=1.5))
    merges, leaves = np.array(clustering.merges()), clustering.leaves()
    assert is_valid_linkage(merges)
    assert len(dendrogram(merges, no_plot=True)["leaves"]) == len(leaves) <= LEAVES
    cut = fcluster(merges, 1.5, "distance")
    assert adjusted_rand_score(cut, [leaf.cluster for leaf in leaves]) == 1


def test_without_texts_the_count_is_that_of_the_shapes():
    series = three_shapes()
    clustering = Clustering.fit(series, ClusterSettings())
    assert adjusted_rand_score(clustering.assign(series), [0, 1, 2] * 40) == 1
    rising, falling = clustering.assign([wind([30, 40, 50, 60, 70]), wind([20, 10, 2])])
    assert "rising" in clustering.clusters()[rising - 1].description
    assert "falling" in clustering.clusters()[falling - 1].description


@pytest.mark.parametrize(
    ("texts", "count"), [(("rising", "easing", "steady"), 3), (("wind 5", "wind 7", "wind 9"), 1)]
)
def test_with_texts_only_shapes_that_are_worded_differently_count(texts, count):
    clustering = Clustering.fit(three_shapes(texts), ClusterSettings())
    assert len(clustering.clusters()) == count
    assert "texts" in clustering.notes[0]


def test_directions_are_compared_around_the_circle():
    series = [wind([5, 5], [degrees] * 2) for degrees in (350.0, 10.0, 170.0, 190.0)]
    a, b, c, d = Clustering.fit(series, ClusterSettings(count=2)).assign(series)
    assert a == b != c == d


@pytest.mark.parametrize("settings", [CLASSIC, ClusterSettings(count=3)])
def test_attributes_and_the_order_of_columns_do_not_matter(settings):
    series = three_shapes()
    clustering = Clustering.fit(series, settings)
    moved = [
        replace(one, columns=WIND[::-1], rows=tuple(("Vis", *row[2::-1]) for row in one.rows))
        for one in series
    ]
    assert clustering.assign(moved) == clustering.assign(series)


def test_an_unseen_shape_goes_to_the_nearest_cluster():
    calm, turning = wind([5, 5, 5, 5]), wind([1, 2, 3, 4], [0, 10, 20, 30])
    clustering = Clustering.fit([calm, calm, turning], CLASSIC)
    assert clustering.assign([wind([1, 2, 3, 4]), wind([1, 1, 2, 2])]) == [2, 1]


def test_records_are_told_apart_by_what_they_give():
    rows = [(0.0, 3.0, None), (90.0, 4.0, None), (None, None, "clear")]
    clustering = Clustering.fit([Series("", MIXED, (row,)) for row in rows], CLASSIC)
    assert clustering.clusters() == [(1, 2, "wind given, heat given"), (2, 1, "sky given")]


@pytest.mark.parametrize("settings", [CLASSIC, ClusterSettings()])
def test_a_table_with_nothing_to_measure_is_one_cluster(settings):
    series = [Series("", WIND[::3], ((1.0, site), (2.0, site))) for site in ("Split", "Vis")]
    clustering = Clustering.fit(series, settings)
    assert clustering.assign(series) == [1, 1]
    assert clustering.notes


def test_no_series_is_an_error():
    with pytest.raises(InputError, match="no series"):
        Clustering.fit([], CLASSIC)
