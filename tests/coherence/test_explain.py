from itertools import permutations

import numpy as np
import pytest

from potka.services.coherence.explain import explain, reorder
from potka.services.coherence.passage import LONGEST
from potka.services.coherence.ranker import Ranker
from potka.services.coherence.settings import PRESETS
from potka.services.errors import InputError

from ..made_up import stories
from .texts import lexical


@pytest.fixture(scope="module")
def storyteller():
    return Ranker.fit(lexical(stories(20)), PRESETS["full"])


def test_contributions_come_largest_first_and_sum_to_the_score(ranker, unseen):
    why = explain(ranker, unseen[0].parse)
    amounts = [amount for _, amount in why.contributions]
    assert sum(amounts) == pytest.approx(why.score)
    assert amounts == sorted(amounts, key=abs, reverse=True)


def test_the_weakest_link_is_where_two_texts_are_joined(storyteller):
    first, second = lexical(stories(2, start=100))
    links = explain(storyteller, [*first.parse[:4], *second.parse[4:]]).links
    assert np.argmin(links) == 3


def test_reordering_restores_a_story(storyteller):
    [story] = lexical(stories(1, start=100))
    shuffled = [story.parse[at] for at in (4, 0, 6, 2, 5, 1, 3)]
    assert [shuffled[at] for at in reorder(storyteller, shuffled)] == story.parse
    assert reorder(storyteller, story.parse) == list(range(7))


def test_reordering_finds_the_best_order_of_most_short_texts_and_harms_none(ranker, unseen):
    best = 0
    for parse in (text.parse[4::-1] for text in unseen):
        scorer = ranker.bind(parse)
        [found] = scorer(np.array([reorder(ranker, parse)]))
        assert found >= scorer.score - 1e-9
        best += found >= scorer(np.array(list(permutations(range(5))))).max() - 1e-9
    assert best >= 0.8 * len(unseen)


def test_one_sentence_is_explained_without_a_score(full, unseen):
    why = explain(full, unseen[0].parse[:1])
    assert (why.score, why.links, why.contributions) == (None, [], [])
    assert reorder(full, unseen[0].parse[:1]) == [0]


def test_too_long_a_text_is_not_reordered(full, unseen):
    with pytest.raises(InputError, match="sections"):
        reorder(full, unseen[0].parse * LONGEST)
