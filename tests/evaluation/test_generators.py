import csv
from math import log2
from random import Random

import numpy as np
import pytest
import sacrebleu
from nltk import edit_distance
from nltk.translate.chrf_score import sentence_chrf
from nltk.translate.nist_score import corpus_nist
from rouge_score.rouge_scorer import RougeScorer
from scipy.stats import pearsonr

from potka.services.evaluation.generators import metric_stats, promotion_metric
from potka.services.evaluation.intervals import estimate
from potka.services.generation.settings import STATUSES
from potka.services.models.base import Settings

WORDS = ["SW", "10-14", "backing", "veering", "later,", "by", "noon.", "Gusts", "30", "soon"]


def outcome(id, text, references, **more):
    return {
        "id": str(id),
        "cluster": 1,
        "text": text,
        "references": references,
        "ratings": [],
        "status": "ok" if text else "none",
        "reference_contradictions": [[] for _ in references],
    } | more


def sample(most_references, words=WORDS):
    """Texts and references that are noisy copies of one another."""
    rng = Random(0)
    outcomes = []
    for number in range(40):
        base = rng.choices(words, k=rng.randint(7, 14))
        text, *references = (
            " ".join(
                w if rng.random() < 0.8 else rng.choice(words) for w in base[: -rng.randint(1, 4)]
            )
            for _ in range(1 + rng.randint(1, most_references))
        )
        ratings = [rng.randint(1, 5) for _ in references]
        outcomes.append(outcome(number, text, references, cluster=1 + number % 3, ratings=ratings))
    return outcomes


def stats(outcomes, measure, subset="all"):
    (found,) = (t for t in metric_stats(outcomes) if (t.measure, t.subset) == (measure, subset))
    return found


def value(outcomes, measure, subset="all"):
    return estimate(stats(outcomes, measure, subset)).value


def by_sacrebleu(metric, outcomes):
    most = max(len(one["references"]) for one in outcomes)
    padded = [one["references"] + [None] * (most - len(one["references"])) for one in outcomes]
    texts = [one["text"] or "" for one in outcomes]
    return metric.corpus_score(texts, list(zip(*padded, strict=True))).score


@pytest.mark.parametrize(("measure", "kind"), [("bleu", sacrebleu.BLEU), ("chrf", sacrebleu.CHRF)])
def test_scores_and_signatures_are_sacrebleus_overall_and_by_cluster(measure, kind):
    outcomes, metric = sample(4), kind(lowercase=True)
    outcomes[1]["text"] = None
    second = [one for one in outcomes if one["cluster"] == 2]
    assert value(outcomes, measure, "cluster 2") == pytest.approx(by_sacrebleu(metric, second))
    assert value(outcomes, measure) == pytest.approx(by_sacrebleu(metric, outcomes))
    theirs = str(metric.get_signature()).replace("version", "sacrebleu")
    assert stats(outcomes, measure).signature == theirs


def test_bleu_is_sacrebleus_on_real_texts(corpora):
    texts = {}
    with (corpora / "e2e/test-texts.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            texts.setdefault(row["id"], []).append(row["text"])
    outcomes = [outcome(id, own[0], own[1:]) for id, own in list(texts.items())[:60] if own[1:]]
    expected = by_sacrebleu(sacrebleu.BLEU(lowercase=True), outcomes)
    assert value(outcomes, "bleu") == pytest.approx(expected)


def test_nist_is_nltks_with_one_reference():
    # With several, NLTK departs from the definition: it takes the best and does not pool them.
    outcomes = sample(1, words=list("abcdefgh"))
    outcomes[0]["references"][0] += " a b" * 30
    texts = [one["text"].split() for one in outcomes]
    references = [[one["references"][0].split()] for one in outcomes]
    assert value(outcomes, "nist") == pytest.approx(corpus_nist(references, texts, 5))


def test_nist_pools_references_and_halves_a_text_of_two_thirds_their_mean_length():
    outcomes = [outcome(1, "a d", ["a b", "a d c c"])]
    unigrams, bigrams = (log2(6 / 2) + log2(6 / 1)) / 2, log2(2 / 1) / 1
    assert value(outcomes, "nist") == pytest.approx((unigrams + bigrams) / 2)


@pytest.mark.parametrize("theirs", ["rouge1", "rouge2", "rougeL"])
def test_rouge_is_googles(theirs):
    outcomes, scorer = sample(3), RougeScorer([theirs])
    each = [scorer.score_multi(one["references"], one["text"])[theirs].fmeasure for one in outcomes]
    assert value(outcomes, f"rouge-{theirs[-1].lower()}") == pytest.approx(100 * np.mean(each))


def test_rouge_tells_croatian_letters_apart():
    assert value([outcome(1, "Kuća čeka", ["kuća šeka"])], "rouge-1") == 50


def test_levenshtein_is_nltks():
    outcomes = sample(2)[:10]
    each = [
        max(
            1
            - edit_distance(one["text"].lower(), other.lower()) / max(len(one["text"]), len(other))
            for other in one["references"]
        )
        for one in outcomes
    ]
    assert value(outcomes, "levenshtein") == pytest.approx(100 * np.mean(each))


def test_a_missing_text_is_a_null_that_scores_nothing():
    text = "wind from the south all day"
    outcomes = [outcome(1, text, [text]), outcome(2, None, [text], cluster=2)]
    for measure in "rouge-l", "levenshtein":
        assert value(outcomes, measure) == 50
    for one in metric_stats(outcomes):
        if one.measure not in ("faithful references", *STATUSES):
            assert one.nulls == (one.subset != "cluster 1")
            assert one.subset != "cluster 2" or estimate(one).value == 0


def test_the_share_of_each_status_and_of_faithful_references():
    outcomes = [
        outcome(1, "a", ["b", "c", "d"], reference_contradictions=[["x", "y"], [], []]),
        outcome(2, "a", ["b"], status="false"),
        outcome(3, "a", []),
        outcome(4, "a", []),
    ]
    assert [value(outcomes, status) for status in STATUSES] == [75, 0, 0, 0, 25]
    assert value(outcomes, "faithful references") == 75
    assert (stats(outcomes, "bleu").units, stats(outcomes, "bleu").nulls) == (["1", "2"], 2)


def test_without_references_only_statuses_are_measured():
    outcomes = [outcome(1, "a", [], cluster=None)]
    assert [(t.measure, t.subset) for t in metric_stats(outcomes)] == [(s, "all") for s in STATUSES]
    assert estimate(promotion_metric(outcomes, Settings())).value is None
    assert {estimate(one).value for one in metric_stats([])} == {None}


def test_correlation_is_scipys_over_rated_texts_that_have_others():
    outcomes = sample(4)
    next(one for one in outcomes if len(one["references"]) > 2)["ratings"][0] = None
    bleu = sacrebleu.BLEU(lowercase=True, effective_order=True)
    pairs = [
        (bleu.sentence_score(own[place], own[:place] + own[place + 1 :]).score, rating)
        for one in outcomes
        for own in [one["references"]]
        for place, rating in enumerate(one["ratings"])
        if rating is not None and len(own) > 1
    ]
    found = estimate(stats(outcomes, "pearson bleu"))
    assert found.value == pytest.approx(pearsonr(*zip(*pairs, strict=True)).statistic)
    assert found.low < found.value < found.high
    assert found.nulls == sum(len(one["references"]) == 1 for one in outcomes) > 0


def test_no_correlation_from_lone_texts_or_equal_ratings():
    lone = estimate(stats(sample(1), "pearson nist"))
    assert (lone.value, lone.nulls) == (None, 40)
    equal = [one | {"ratings": [0.1] * len(one["ratings"])} for one in sample(3)]
    assert value(equal, "pearson chrf") is None


def test_merit_is_each_texts_chrf_and_falls_with_a_contradiction():
    text, reference = "SW 10-14 backing later", "sw 10-14 veering soon"
    outcomes = [
        outcome(1, text, [reference]),
        outcome(2, text, [reference], status="false"),
        outcome(3, None, [reference]),
    ]
    chrf = sentence_chrf(reference, text.lower(), beta=2)
    found = promotion_metric(outcomes, Settings())
    assert found.counts == pytest.approx(np.array([[chrf, 1], [chrf / 2, 1], [0, 1]]), abs=1e-3)
    assert (found.units, found.nulls) == (["1", "2", "3"], 1)
