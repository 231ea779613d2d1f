import json
import math
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from potka.services.coherence.passage import LONGEST, split_long
from potka.services.coherence.ranker import Ranker
from potka.services.coherence.settings import (
    CLASSIC,
    GROUPS,
    OPTIONAL,
    PRESETS,
    GridSettings,
    baselines,
)
from potka.services.errors import InputError
from potka.services.models.base import State
from potka.services.models.modelfile import pack, unpack
from potka.services.parsing.parse import ParsedText

from ..made_up import stories
from .texts import figures, lexical, odd_parses

FULL = PRESETS["full"]


@pytest.fixture(scope="module")
def every_group(articles):
    return Ranker.fit(articles[:5], FULL.but(groups=(*GROUPS, *OPTIONAL), folds=2))


def reloaded(ranker):
    return Ranker.from_state(unpack(pack(ranker.state())), ranker.settings)


def scores(ranker, texts):
    return [found.score for found in ranker.apply(texts)]


@settings(max_examples=25)
@given(parse=odd_parses, random=st.randoms())
def test_two_orders_of_the_same_sentences_share_one_baseline(ranker, parse, random):
    order = random.sample(range(len(parse)), len(parse))
    own = ranker.score([parse[at] for at in order]).score
    assert own == pytest.approx(ranker.bind(parse)(np.array([order]))[0], abs=1e-9)


@settings(max_examples=25)
@given(parse=odd_parses)
def test_any_text_gets_a_finite_score_that_its_features_sum_to(ranker, parse):
    score, reason, links, features = ranker.score(parse)
    assert reason is None and len(links) == len(parse) - 1
    assert all(map(math.isfinite, [score, *links]))
    assert features @ [weight.weight for weight in ranker.weights()] == pytest.approx(score)


def test_a_score_depends_only_on_the_text_and_the_model(ranker, unseen):
    alone = [scores(ranker, [replace(text, id="x", group="g", rating=1)])[0] for text in unseen]
    assert scores(ranker, unseen[::-1]) == alone[::-1]


@settings(max_examples=10)
@given(parses=st.lists(odd_parses, min_size=2, max_size=8))
def test_each_text_of_a_batch_gets_exactly_what_it_gets_alone(every_group, unseen, parses):
    parses += [text.parse[: len(parses[0])] for text in unseen[:3]] + [[], parses[0][:1]]
    for parse, (score, faults) in zip(parses, every_group.score_and_check(parses), strict=True):
        alone = every_group.score(parse)
        assert (score[:3], score.features.tolist()) == (alone[:3], alone.features.tolist())
        assert faults == every_group.check(parse)


def test_rounding_in_the_model_moves_a_score_only_a_little(full, articles):
    state = full.state()
    nudged = {
        name: np.nextafter(array, np.inf) if array.dtype.kind == "f" else array
        for name, array in state.arrays.items()
    }
    other = Ranker.from_state(State(state.values, nudged), full.settings)
    texts = [ParsedText("", text.parse[1:end]) for text in articles for end in range(5, 10)]
    assert scores(other, texts) == pytest.approx(scores(full, texts), abs=1e-4)


def test_a_stored_ranker_scores_exactly_as_it_did(ranker, unseen):
    assert scores(reloaded(ranker), unseen) == scores(ranker, unseen)
    assert reloaded(ranker).notes == ranker.notes


def test_a_ranker_with_other_features_is_refused(classic):
    state = classic.state()
    other = State({**state.values, "features": state.values["features"][1:]}, state.arrays)
    with pytest.raises(InputError, match="Train the ranker again"):
        Ranker.from_state(other, CLASSIC)


@pytest.mark.parametrize("preset", PRESETS)
def test_the_seed_decides_the_state_and_the_texts_order_does_not(articles, preset):
    def state(texts, seed):
        return pack(Ranker.fit(texts, PRESETS[preset].but(seed=seed)).state())

    few = articles[:8]
    assert state(few, 1) == state(few[::-1], 1) != state(few, 2)


@pytest.mark.parametrize(("sentences", "reason"), [(0, "no sentences"), (1, "one sentence")])
def test_too_short_a_text_gets_a_reason_and_no_number(ranker, unseen, sentences, reason):
    short = ParsedText("short", unseen[0].parse[:sentences])
    [found], [outcome] = ranker.apply([short]), ranker.measure([short])
    assert found.score is None and reason in found.reason
    assert outcome["score"] is None and "shuffle" not in outcome


@pytest.mark.parametrize("times", [2, 3, 10])
def test_a_text_that_repeats_one_sentence_scores_below_all_good_text(full, unseen, times):
    repeats = [ParsedText("", [text.parse[0]] * times) for text in unseen]
    assert max(scores(full, repeats)) < min(scores(full, unseen))


@pytest.mark.parametrize("fault", ["repeat", "loop", "patchwork", "shuffle", "cut off"])
def test_damage_lowers_a_score(full, unseen, fault):
    def looping(sentence):
        columns = {name: getattr(sentence, name) for name in ("forms", "lemmas", "tags")}
        return replace(sentence, **{name: [*c[:5] * 4, *c] for name, c in columns.items()})

    def cut_off(sentence):
        columns = {name: getattr(sentence, name)[:4] for name in ("forms", "lemmas", "tags")}
        return replace(sentence, text=" ".join(columns["forms"]).rstrip(",. "), **columns)

    def damaged(parse, others):
        return {
            "repeat": [*parse[:2], parse[1], *parse[2:]],
            "loop": [*parse[:2], looping(parse[2]), *parse[3:]],
            "patchwork": [other.parse[at] for at, other in enumerate(others[:5])],
            "cut off": [*parse[:-1], cut_off(parse[-1])],
            "shuffle": [*parse[3::2], *parse[:3], *parse[4::2]],
        }[fault]

    worse = [
        ParsedText("", damaged(text.parse, [*unseen, *unseen][at:]))
        for at, text in enumerate(unseen)
    ]
    assert np.less(scores(full, worse), scores(full, unseen)).mean() >= 0.8


def test_scores_compare_across_texts_and_lengths(full, unseen):
    good = [ParsedText("", text.parse[:count]) for text in unseen for count in (3, 5, None)]
    bad = [ParsedText("", text.parse[::-1]) for text in good]
    assert np.greater.outer(scores(full, good), scores(full, bad)).mean() > 0.9


def test_a_very_long_text_is_scored_in_parts_in_little_memory(full, articles):
    parse = [sentence for text in articles for sentence in text.parse] * 4
    parts = split_long(parse)
    assert max(map(len, parts)) <= LONGEST < len(parse) / 3
    assert [parse[0], *(sentence for part in parts for sentence in part[1:])] == parse
    tracemalloc.start()
    found = full.score(parse)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert math.isfinite(found.score) and len(found.links) == len(parse) - 1
    assert peak < 100e6


def test_many_texts_of_very_long_sentences_are_scored_in_little_memory(full, articles):
    def stretched(sentence):
        columns = {name: getattr(sentence, name) for name in ("forms", "lemmas", "tags")}
        return replace(sentence, **{name: ([*c] * 250)[:250] for name, c in columns.items()})

    parses = [[stretched(sentence) for sentence in text.parse[:5]] for text in articles] * 4
    tracemalloc.start()
    results = full.score_all(parses)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert all(math.isfinite(result.score) for result in results) and peak < 60e6


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize(("count", "sentences"), [(2, 7), (20, 2), (20, 3)])
def test_a_tiny_corpus_trains(preset, count, sentences):
    texts = [replace(text, parse=text.parse[:sentences]) for text in lexical(stories(count + 20))]
    outcomes = Ranker.fit(texts[:count], PRESETS[preset]).measure(texts[count:])
    json.dumps(outcomes, allow_nan=False)
    assert preset == "classic" or figures(outcomes)["shuffle"] > 85


def test_notes_give_the_accuracy_and_what_was_left_out(articles):
    odd = [ParsedText("one", articles[0].parse[:1]), ParsedText("same", articles[0].parse[:1] * 3)]
    notes = " ".join(Ranker.fit([*articles[:10], *odd], CLASSIC).notes)
    assert "% of shuffles" in notes
    assert "Left out 2 of 12 documents" in notes
    assert "only 10 documents" in notes


def test_a_corpus_with_nothing_to_learn_is_refused(articles):
    with pytest.raises(InputError, match="one sentence"):
        Ranker.fit([replace(text, parse=text.parse[:1]) for text in articles], FULL)
    with pytest.raises(InputError, match="no coreference"):
        Ranker.fit(articles, CLASSIC.but(grid=GridSettings(grouping="coreference")))
    with pytest.raises(InputError, match="differ in `rating`"):
        Ranker.fit([replace(text, rating=3) for text in articles], FULL.but(from_ratings=True))


@pytest.mark.parametrize("grouped", [True, False])
def test_ratings_can_teach_the_opposite_of_good_order(grouped):
    texts = lexical(
        story | {"id": f"{story['id']}-{r}", "group": story["id"] if grouped else None, "rating": r}
        for r in (1, 5)
        for story in stories(40, shuffled=r == 5)
    )
    test = [text for text in texts if int(text.id.split("-")[1]) >= 30]
    asked = FULL.but(from_ratings=True, tests=())
    ranker = reloaded(Ranker.fit([text for text in texts if text not in test], asked))
    assert figures(ranker.measure(test))["pairs"] >= 90
    assert "% of pairs" in ranker.notes[0]
    for text, score in zip(test[:4], ranker.apply(test), strict=False):
        assert score.features.tolist() == ranker.score(text.parse).features.tolist()


@pytest.mark.parametrize(("preset", "kernel"), [("classic", "rbf"), ("full", "poly")])
def test_a_kernel_ranks_and_is_stored_but_shows_no_weights(preset, kernel):
    texts = lexical(stories(16))
    asked = PRESETS[preset].but(kernel=kernel, shuffles=6, tests=("shuffle",))
    ranker = Ranker.fit(texts[:10], asked)
    assert figures(ranker.measure(texts[10:]))["shuffle"] > 90
    assert scores(reloaded(ranker), texts) == scores(ranker, texts)
    assert {weight.weight for weight in ranker.weights()} == {None}


def test_every_baseline_meets_the_same_shuffles_and_length_ties_them_all(articles, unseen):
    outcomes = {
        name: Ranker.fit(articles[:12], settings).measure(unseen)
        for name, settings in baselines(FULL.but(tests=("shuffle",))).items()
    }
    assert list(outcomes) == ["length", "classic", "no links", "LSA", "graph", "Centering", "HMM"]
    assert {tuple(outcome["shuffle"]) for outcome in outcomes.pop("length")} == {(0, 20, 20)}
    assert all(0 < figures(measured)["shuffle"] <= 100 for measured in outcomes.values())


def test_groups_can_be_switched_off(articles):
    ranker = Ranker.fit(articles[:6], FULL.but(without=("transitions", "graph", "faults")))
    used = {weight.group for weight in ranker.weights()}
    assert used == set(FULL.active_groups) - {"transitions", "graph", "faults"}
    with pytest.raises(InputError, match="no feature group"):
        FULL.changed({"without": ["nonsense"]})
    with pytest.raises(InputError, match="leave at least one"):
        CLASSIC.changed({"without": ["transitions"]})
