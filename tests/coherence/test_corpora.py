"""Guards on public data. The figures themselves are in docs/results-coherence.md."""

import random

import numpy as np
import pytest

from potka.services.coherence.ranker import Ranker
from potka.services.coherence.settings import CLASSIC, PRESETS, GridSettings
from potka.services.errors import SetupError
from potka.services.models.base import State
from potka.services.models.modelfile import pack, unpack
from potka.services.parsing.parse import ParsedText

from .texts import damaged, figures, lines, parsed, read

FULL = PRESETS["full"]
ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def measured(corpora, corpus, settings):
    train, test = (
        read(corpora / corpus / f"{part}.conllu", corpus[:2]) for part in ("train", "test")
    )
    return figures(Ranker.fit(train, settings).measure(test))


@pytest.mark.parametrize(
    ("corpus", "independent"), [("en-accidents", 91.0), ("en-earthquakes", 89.7), ("hr-news", 96.4)]
)
def test_classic_matches_an_independent_implementation(corpora, corpus, independent):
    found = measured(corpora, corpus, CLASSIC.but(tests=("shuffle",)))
    assert found["shuffle"] == pytest.approx(independent, abs=3)


def test_full_keeps_its_floors(corpora):
    floors = {"shuffle": 98.5, "first pinned": 96.5, "swap": 72, "insertion": 46}
    found = measured(corpora, "en-accidents", FULL.but(tests=tuple(floors)))
    assert all(found[test] >= floor for test, floor in floors.items()), found


def test_faults_in_real_news_are_found_and_good_news_is_left_alone(corpora):
    train, test = (read(corpora / "hr-news" / f"{part}.conllu", "hr") for part in ("train", "test"))
    ranker = Ranker.fit([ParsedText(t.id, parsed(lines(t)[:25], "hr")) for t in train[:50]], FULL)
    texts, rng = [lines(text)[:20] for text in test if len(text.parse) > 9][:40], random.Random(0)
    good = ranker.score_and_check([parsed(text, "hr") for text in texts])
    assert np.mean([any(f.is_reported for f in faults) for _, faults in good]) <= 0.25
    floors = {"intruder": 0.4, "splice": 0.4, "repeat": 0.8, "scramble": 0.5, "cut": 0.15}
    for fault, floor in floors.items():
        copies = [damaged(fault, text, texts[at - 1], rng) for at, text in enumerate(texts)]
        results = ranker.score_and_check([parsed(copy, "hr") for copy, _ in copies])
        lower, located = [], []
        for (_, position), (score, faults), (original, _) in zip(
            copies, results, good, strict=True
        ):
            lower.append(score.score < original.score)
            located.append(np.argmax([f.probability for f in faults]) == position)
        assert np.mean(lower) >= 0.7 and np.mean(located) >= floor, (fault, lower, located)


def test_articles_teach_full_to_rank_summaries_of_other_articles_as_people_do(corpora):
    articles, summaries = (
        read(corpora / "en-summeval" / f"{name}.jsonl", "en") for name in ("articles", "summaries")
    )
    seen = {article.id for article in articles[:50]}
    others = [summary for summary in summaries if summary.group not in seen]
    found = figures(Ranker.fit(articles[:50], FULL.but(tests=())).measure(others))
    assert found["spearman"] >= 0.28 and found["pairs of equal length"] >= 61


def test_entities_by_coreference_order_real_news(corpora):
    texts = read(corpora / "en-gum" / "news.conllu", "en")
    grid = GridSettings(grouping="coreference")
    ranker = Ranker.fit(texts[:12], CLASSIC.but(grid=grid, tests=("shuffle",)))
    assert figures(ranker.measure(texts[12:]))["shuffle"] > 85
    assert "flatters" in ranker.notes[-1]


@pytest.mark.usefixtures("corpora")
def test_an_encoder_alone_orders_croatian_news(articles, tmp_path):
    asked = FULL.but(groups=(), encoder=ENCODER, tests=("shuffle",))
    ranker = Ranker.fit(articles[:12], asked)
    assert {weight.group for weight in ranker.weights()} == {"encoder"}
    outcomes = ranker.measure(articles[16:22])
    assert figures(outcomes)["shuffle"] > 75
    stored = Ranker.from_state(unpack(pack(ranker.state())), asked)
    assert np.isclose(stored.score(articles[16].parse).score, outcomes[0]["score"])
    state = ranker.state()
    other = State(state.values, {**state.arrays, "encoder.probe": -state.arrays["encoder.probe"]})
    with pytest.raises(SetupError, match="not the one"):
        Ranker.from_state(other, asked).score(articles[16].parse)
    with pytest.raises(SetupError, match="could not be loaded"):
        Ranker.fit(articles[:2], asked.but(encoder=str(tmp_path)))
