"""Headings, bylines, captions and lists around the running text."""

import pytest

from potka.services.coherence.explain import reorder
from potka.services.coherence.ranker import Ranker
from potka.services.coherence.settings import PRESETS

from .texts import lexical, lines

FRONT = "Nova škola u naselju\n\nPiše: Uredništvo Vijesti\n\n9. siječnja 2027.\n\n"
CAPTION = "\n\nFoto: arhiva grada\n\n"


def parse(text):
    return lexical([{"id": "", "text": text}], "hr")[0].parse


def paragraph(text):
    return " ".join(lines(text))


def kinds(ranker, text):
    return [finding.kind for finding in ranker.findings(text, parse(text))]


def dressed(sentences):
    return FRONT + " ".join(sentences[:3]) + CAPTION + " ".join(sentences[3:])


def test_only_the_running_text_counts_and_sentences_keep_their_numbers(full, unseen):
    sentences = [*lines(unseen[0]), lines(unseen[0])[1]]
    bare, text = full.score(parse(" ".join(sentences))), dressed(sentences)
    scored = full.score(parse(text))
    assert scored.score == pytest.approx(bare.score)
    assert scored.links == pytest.approx(
        [*[None] * 3, *bare.links[:2], None, None, *bare.links[3:]]
    )
    [repeat] = [found for found in full.findings(text, parse(text)) if found.kind == "repeats"]
    assert (repeat.sentence, repeat.related) == (len(sentences) + 4, "sentence 5")
    assert text[repeat.start : repeat.end] == sentences[1]


def test_classic_reads_every_sentence(classic, unseen):
    sentences = parse(dressed(lines(unseen[0])))
    links = classic.score(sentences).links
    assert len(links) == len(sentences) - 1 and None not in links


def test_a_ranker_learns_nothing_from_headlines(articles):
    settings = PRESETS["classic"].but(running_text=True)
    bare = lexical(({"id": t.id, "text": paragraph(t)} for t in articles[:12]), "hr")
    with_front = lexical(({"id": t.id, "text": FRONT + paragraph(t)} for t in articles[:12]), "hr")
    assert Ranker.fit(with_front, settings).weights() == Ranker.fit(bare, settings).weights()


def test_a_heading_excuses_a_change_of_topic(full, unseen):
    pairs = [(paragraph(unseen[at - 1]), paragraph(text)) for at, text in enumerate(unseen)]
    plain, headed = ([gap.join(pair) for pair in pairs] for gap in ("\n\n", "\n\nDrugi dio\n\n"))
    alarms = [sum("a new topic starts" in kinds(full, t) for t in some) for some in (plain, headed)]
    assert alarms[0] > len(pairs) / 2 and alarms[1] == 0
    for without, with_heading in zip(plain, headed, strict=True):
        assert full.score(parse(without)).score < full.score(parse(with_heading)).score


def test_a_paragraph_that_stops_with_no_mark_is_cut_off(full, unseen):
    sentences = lines(unseen[0])
    text = f"{' '.join(sentences[:3])} Radove će platiti grad i\n\n{' '.join(sentences[3:])}"
    assert "cut off" in kinds(full, text)


def test_list_items_need_no_full_stop(full, unseen):
    items = [f"- {sentence}" for sentence in lines(unseen[0])]
    closed, bare = "\n".join(items), "\n".join(item.removesuffix(".") for item in items)
    assert full.score(parse(bare)).score == pytest.approx(full.score(parse(closed)).score)
    assert kinds(full, bare) == kinds(full, closed)


def test_a_headline_over_one_sentence_gets_no_score(full, unseen):
    scored = full.score(parse(FRONT + lines(unseen[0])[0]))
    assert scored.score is None and "one sentence of running text" in scored.reason


def test_reordering_leaves_the_other_blocks_in_place(full, unseen):
    order = reorder(full, parse(dressed(lines(unseen[0])[::-1])))
    assert order != sorted(order) == list(range(len(order)))
    assert [order[place] for place in (0, 1, 2, 6)] == [0, 1, 2, 6]
