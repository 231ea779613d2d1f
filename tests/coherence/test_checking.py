"""The damage here is done to raw text, by other code than makes the copies for training."""

import random
import unicodedata
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from potka.services.coherence import genre
from potka.services.coherence.checking.damage import damage
from potka.services.coherence.checking.kinds import KINDS
from potka.services.coherence.checking.logistic import (
    DetectorExample,
    Hyperparameters,
    fit_detector,
)
from potka.services.coherence.passage import LONGEST
from potka.services.coherence.ranker import Ranker
from potka.services.errors import InputError
from potka.services.models.modelfile import pack, unpack
from potka.services.parsing.spans import spans

from .texts import damaged, figures, lexical, lines, odd_parses, parsed


def findings(ranker, sentences, top=None):
    return ranker.findings("\n".join(sentences), parsed(sentences, "hr"), top)


@pytest.mark.parametrize(
    ("fault", "kind"),
    [("intruder", "off topic"), ("splice", "a new topic starts"), ("repeat", "repeats")],
)
def test_a_fault_lowers_the_score_and_is_named_in_its_sentence(full, unseen, fault, kind):
    texts, rng = [lines(text) for text in unseen], random.Random(0)
    lower, named = [], []
    for at, text in enumerate(texts):
        copy, place = damaged(fault, text, texts[at - 1], rng)
        lower.append(full.score(parsed(copy, "hr")).score < full.score(unseen[at].parse).score)
        [top] = findings(full, copy, top=1)
        named.append((top.sentence, top.kind) == (place + 1, kind))
    # Twelve short texts show little. `test_corpora.py` has the floors, on real ones.
    assert np.mean(lower) > 0.6 and np.mean(named) > 0.2, (lower, named)


def test_of_two_equal_sentences_the_second_is_blamed_and_their_link_is_the_weakest(full, unseen):
    text = lines(unseen[0])
    text.insert(3, text[2])
    [found] = [finding for finding in findings(full, text) if finding.kind == "repeats"]
    assert (found.sentence, found.related) == (4, "sentence 3")
    assert found.message == "This repeats sentence 3."
    assert np.argmin(full.score(parsed(text, "hr")).links) == 2


def test_most_good_texts_have_no_findings(full, unseen):
    assert np.mean([bool(findings(full, lines(text))) for text in unseen]) < 0.5


@pytest.mark.parametrize(
    ("sentence", "kind"),
    [
        (
            "Gradsko vijeće u srijedu je donijelo odluku o gradnji nove škole koja će se u",
            "cut off",
        ),
        ("Vijeće je donijelo odluku o odluku o odluku o odluku o odluku o školi.", "garbled"),
    ],
)
def test_one_sentence_is_checked_too(full, sentence, kind):
    assert [finding.kind for finding in findings(full, [sentence])] == [kind]


def test_top_gives_the_likeliest_however_unlikely(full, unseen):
    text = lines(unseen[1])
    every = findings(full, text, top=1000)
    assert [finding.sentence for finding in every] == list(range(1, len(text) + 1))
    two = sorted(every, key=lambda finding: finding.probability)[-2:]
    assert findings(full, text, top=2) == sorted(two)
    assert findings(full, []) == []


@settings(max_examples=25)
@given(parse=odd_parses, length=st.integers(1, 7))
def test_any_text_gets_a_fault_with_a_probability_for_each_sentence(full, parse, length):
    faults = full.check(parse[:length])
    assert len(faults) == len(parse[:length])
    for place, fault in enumerate(faults):
        assert fault.kind in KINDS and 0 <= fault.probability <= 1
        assert fault.related is None or (
            fault.related != place and 0 <= fault.related < len(faults)
        )


def test_a_very_long_text_is_checked_in_parts_that_keep_their_numbers(full, articles):
    parse = [sentence for text in articles for sentence in text.parse][: LONGEST + 20]
    parse.insert(LONGEST, parse[LONGEST - 5])
    faults = full.check(parse)
    assert len(faults) == len(parse) > LONGEST
    assert (faults[LONGEST].kind, faults[LONGEST].related) == ("repeats", LONGEST - 5)


def test_a_stored_ranker_finds_what_it_did(full, unseen):
    stored = Ranker.from_state(unpack(pack(full.state())), full.settings)
    assert stored.check(unseen[0].parse) == full.check(unseen[0].parse)


def test_classic_cannot_check(classic, unseen):
    with pytest.raises(InputError, match="Train it again"):
        classic.check(unseen[0].parse)


def test_an_evaluation_measures_damage_and_alarms(full, unseen):
    # Each text gets one copy of each kind, and twelve texts alone leave 4 points to chance.
    parts = (slice(None), slice(1, None), slice(-1))
    texts = [replace(text, parse=text.parse[part]) for part in parts for text in unseen]
    ranker = Ranker.from_state(full.state(), full.settings.but(tests=("damage",)))
    found = figures(ranker.measure(texts))
    assert found["lower"] > 80 and found["located"] > found["alarms"]


@given(parse=odd_parses, other=odd_parses, kind=st.sampled_from(KINDS), seed=st.integers(0, 99))
def test_a_damaged_copy_is_a_well_formed_text(parse, other, kind, seed):
    if copy := damage(kind, parse, [other], np.random.default_rng(seed)):
        assert copy.position is None or 0 <= copy.position < len(copy.parse)
        for sentence in copy.parse:
            assert len(sentence.forms) == len(sentence.lemmas) == len(sentence.tags) > 0


def test_without_noise_the_detector_is_scikit_learns_logistic_regression():
    from sklearn.linear_model import LogisticRegression

    rng = np.random.default_rng(0)
    rows = rng.normal(size=(400, 3))
    rows = (rows - rows.mean(axis=0)) / rows.std(axis=0)
    is_fault = rows @ [2, -1, 0] + rng.logistic(size=400) > 1
    examples = [
        DetectorExample(r[None], 0 if f else None, 1, 0)
        for r, f in zip(rows, is_fault, strict=True)
    ]
    theirs = LogisticRegression(alpha=2).fit(rows, is_fault)
    intercept = theirs.intercept_[0] - np.log(is_fault.sum() / (~is_fault).sum())
    ours = fit_detector(examples, Hyperparameters(2, noise=0))
    assert ours == pytest.approx([*theirs.coef_[0], intercept], abs=0.02)


@given(
    gaps=st.lists(st.sampled_from([" ", "\n", " \t ", "\r\n", " \u200b", "\xa0"]), min_size=9),
    form=st.sampled_from(["NFC", "NFD"]),
)
def test_a_span_is_its_sentence_however_the_text_is_spaced(gaps, form):
    words = ["Čamac", "je", "otišao.", "Luka", "je", "prazna.", "Luka", "je", "prazna."]
    written = [unicodedata.normalize(form, word) for word in words]
    text = "".join(gap + word for gap, word in zip(gaps, written, strict=False))
    [document] = lexical([{"id": "", "text": " ".join(words)}], "hr")
    found = [
        text[start:end].replace("\u200b", "").split() for start, end in spans(text, document.parse)
    ]
    assert found == [written[:3], written[3:6], written[6:]]


def test_a_corpus_is_unlike_another_genre_and_like_its_own_other_half(articles, examples):
    texts = [" ".join(lines(text)) for text in articles]
    forecasts = (examples / "vrijeme-prognoze.csv").read_text(encoding="utf-8").splitlines()
    assert genre.distance(texts[::2], texts[1::2]) < genre.UNLIKE < genre.distance(texts, forecasts)


def test_a_short_whole_sentence_and_a_subheading_are_not_cut_off(full, unseen):
    text = lines(unseen[0])
    found = findings(full, [*text[:3], "Radionice za djecu", *text[3:], "Kvar je otklonjen."])
    assert "cut off" not in [finding.kind for finding in found]


def test_an_address_on_a_line_of_its_own_is_too_short_to_damage():
    parse = parsed(["https://www.example.org/a/b/c/d", "ime.prezime@posta.example.org"], "hr")
    for kind in ("repeats", "garbled", "cut off"):
        assert damage(kind, parse, [], np.random.default_rng(0)) is None
