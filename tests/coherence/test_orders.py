from collections import Counter
from itertools import pairwise
from math import factorial, prod

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import kendalltau

from potka.services.coherence.orders import kendall_distance, moves, references, shuffles, swaps

wordings = st.lists(st.integers(0, 9), min_size=2, max_size=6).map(np.array)


@given(wordings)
def test_shuffles_are_as_many_as_exist_and_all_read_differently(wording):
    readings = {tuple(wording[order]) for order in shuffles(wording, 20, np.random.default_rng(0))}
    exist = factorial(len(wording)) // prod(map(factorial, Counter(wording).values()))
    assert len(readings) == min(20, exist - 1)
    assert tuple(wording) not in readings


def test_a_long_text_of_nearly_one_sentence_still_gets_its_shuffles():
    assert len(shuffles(np.array([0] * 7 + [1]), 20, np.random.default_rng(0))) == 7


def test_pinned_sentences_stay_and_blocks_move_whole():
    orders = shuffles(np.arange(10), 20, np.random.default_rng(0), block=3, pinned=1)
    assert len(orders) == 5
    for order in orders:
        assert order[0] == 0
        assert sorted(order[1:].reshape(3, 3).tolist()) == [[1, 2, 3], [4, 5, 6], [7, 8, 9]]


def test_equal_neighbours_are_not_swapped():
    assert swaps(np.array([0, 0, 1, 2])).tolist() == [[0, 2, 1, 3], [0, 1, 3, 2]]


@given(st.integers(0, 5), st.integers(0, 5), st.integers(1, 3))
def test_a_move_takes_a_run_out_and_puts_it_back(source, target, span):
    rest = [at for at in range(8) if not source <= at < source + span]
    expected = [*rest[:target], *range(source, source + span), *rest[target:]]
    assert moves(8, np.array([source]), np.array([target]), span).tolist() == [expected]


@given(st.permutations(range(7)))
def test_the_kendall_distance_is_kendalls_distance(order):
    tau = kendalltau(order, range(7)).statistic
    assert kendall_distance(np.array([order]))[0] == pytest.approx((1 - tau) / 2)


@pytest.mark.parametrize("sentences", [2, 3, 5, 8, 11, 12])
def test_references_favour_no_place_and_no_neighbour(sentences):
    orders = references(sentences).tolist()
    places = Counter(cell for order in orders for cell in enumerate(order))
    links = Counter(link for order in orders for link in pairwise(order))
    assert (len(places), len(set(places.values()))) == (sentences**2, 1)
    assert (len(links), len(set(links.values()))) == (sentences * (sentences - 1), 1)
