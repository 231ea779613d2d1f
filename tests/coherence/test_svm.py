import numpy as np
import pytest
from sklearn.svm import LinearSVC

from potka.services.coherence.features import CachedFeatures
from potka.services.coherence.kernels import Kernel
from potka.services.coherence.ranker import Ranker
from potka.services.coherence.scorer import Preferences, fit_scorer
from potka.services.coherence.settings import CLASSIC
from potka.services.coherence.svm import fit_svm, regularisation_path


def peers_weights(differences, cost):
    """A classifier needs two classes, so every other pair is turned round."""
    signs = np.resize([1, -1], len(differences))
    peer = LinearSVC(C=cost, fit_intercept=False, dual=False, tol=1e-10, max_iter=10_000)
    return peer.fit(differences * signs[:, None], signs).coef_[0]


def test_each_c_gives_the_weights_of_linear_svc():
    differences = np.random.default_rng(0).normal(0.2, 1, (300, 12))
    used, costs = np.arange(300) % 3 > 0, [0.001, 0.1, 10]
    for cost, weights in zip(costs, regularisation_path(differences, costs, used), strict=True):
        assert weights == pytest.approx(peers_weights(differences[used], cost), abs=1e-5)


def test_classic_is_linear_svc_on_originals_less_shuffles(articles, monkeypatch):
    pairs, rows = [], CachedFeatures.order_rows

    def recorded(cache, orders):
        found = rows(cache, orders)
        pairs.extend(found[0, 0] - found[0, 1:])
        return found

    monkeypatch.setattr(CachedFeatures, "order_rows", recorded)
    ranker = Ranker.fit(articles, CLASSIC)
    assert len(pairs) == 20 * len(articles)
    expected = peers_weights(np.array(pairs), ranker.cost)
    assert [w.weight for w in ranker.weights()] == pytest.approx(expected, abs=1e-3)


def test_c_is_chosen_on_held_out_pairs():
    rng = np.random.default_rng(0)
    folds, noise = np.arange(200) % 5, rng.normal(size=200)
    # Only a large C finds the small difference between two nearly equal features.
    subtle = np.column_stack([noise + 0.01, noise - 0.01])
    assert (subtle @ fit_svm(subtle, folds, non_negative=False).weights > 0).all()
    # And noise, which a large C would learn by heart, is not taken for skill.
    assert fit_svm(rng.normal(size=(200, 150)), folds, non_negative=False).right.mean() < 0.6


@pytest.mark.parametrize(
    ("kernel", "least", "most"), [("linear", 0.3, 0.7), ("rbf", 0.9, 1), ("poly", 0.9, 1)]
)
def test_a_kernel_learns_what_no_line_can(kernel, least, most):
    rows = np.random.default_rng(0).normal(size=(200, 2))
    by_distance = (rows**2).sum(axis=1).argsort()
    better, worse = by_distance[:100], by_distance[100:]
    preferences = Preferences(rows, better, worse, np.ones(100), np.arange(100) % 5)
    scorer, _ = fit_scorer(preferences, [slice(0, 2)], CLASSIC.but(kernel=kernel))
    assert least <= (scorer(rows[better]) > scorer(rows[worse])).mean() <= most


@pytest.mark.parametrize("name", ["rbf", "poly"])
def test_a_kernels_gradients_are_its_derivatives(name):
    rows = np.random.default_rng(0).normal(size=(20, 3))
    kernel, step = Kernel.fit(name, rows, np.array([1, 2, 3]), 0), 1e-6 * np.eye(3)
    numeric = (kernel(rows[0] + step) - kernel(rows[0] - step)).T / 2e-6
    assert kernel.gradients(rows[0]) == pytest.approx(numeric, abs=1e-6)
