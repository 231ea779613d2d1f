"""What makes scores compare across texts: one unit at any length, and a price for faults.

Reordering a text cannot show how much a repeated or a foreign sentence should cost. So good texts
are damaged in those ways, and a second, tiny SVM weighs the faults against the order's score.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ..parsing.parse import Parse, Sentence
from .arrays import Bools, Floats
from .features import Description, Features
from .orders import shuffles
from .passage import Passage
from .scorer import Scorer
from .svm import fit_svm

EXCERPT = range(2, 9)
"""Sentences. In a long text, one bad sentence would be lost in the noise."""
FRAGMENT = 5
SHUFFLES = 3
RIVALS = 5
"""Other texts whose damaged versions a good one is set against."""
ENDS = np.geomspace(1, 64, 13)
"""The values of `Features.ends` that are tried."""


class Specimen(NamedTuple):
    """The features of a good text, and then of any worse versions of it."""

    rows: Floats
    links: int


def damaged(text: Passage, strangers: Sequence[Passage], features: Features) -> Specimen:
    """The text's opening: as it is, with faults, and shuffled."""
    settings = features.settings
    rng = text.rng(settings.seed, 2)
    excerpt = [text.sentences[at] for at in text.order[: rng.choice(EXCERPT)]]
    whole, *faulty = (
        Description(Passage(parse, settings.grid), features)
        for parse in (excerpt, *_with_faults(excerpt, strangers, rng))
    )
    shuffled = whole.rows(shuffles(whole.passage.wording, SHUFFLES, rng))
    rows = np.vstack([whole.row, *(description.row for description in faulty), shuffled])
    return Specimen(rows, len(excerpt) - 1)


def calibrate(
    scorer: Scorer, features: Features, texts: Sequence[Specimen], damage: Sequence[Specimen]
) -> tuple[Scorer, Features]:
    """So that a good order scores about 1, whatever the length, and faults cost their due."""
    # A kernel was fitted to features of one size, and would misjudge them at another.
    ends = features.ends if scorer.kernel else _fairest_ends(scorer, features, [*texts, *damage])
    fair = Features(features.learned, features.settings, ends)
    good, bad = (
        [rows * fair.scale(links) / features.scale(links) for rows, links in specimens]
        for specimens in (texts, damage)
    )
    unit = float(abs(scorer(np.array([rows[0] for rows in good]))).mean())
    scorer = scorer.times(1 / (unit or 1))
    if bad:
        # Whole texts and their shuffles take part too, so that faults do not drown out order.
        both = [rows for pair in zip(good, bad, strict=False) for rows in pair]
        scorer = scorer.plus(_prices(scorer, ~features.relative, both))
    return scorer, fair


def _fairest_ends(scorer: Scorer, features: Features, specimens: Sequence[Specimen]) -> float:
    """The worth of a text's ends under which short and long texts score most nearly alike."""
    links = np.array([specimen.links for specimen in specimens])
    good = np.array([specimen.rows[0] for specimen in specimens])
    totals = scorer(good) * (links + features.ends)
    lengths = np.log(links) - np.log(links).mean()
    if not np.ptp(links):
        return features.ends
    scores = totals / (links + ENDS[:, None])
    return float(ENDS[np.argmin(abs(scores @ lengths) / (abs(scores).sum(axis=1) + 1e-12))])


def _prices(scorer: Scorer, faults: Bools, damage: Sequence[Floats]) -> Floats:
    """Weights for the faults. One that varies much among good texts comes out cheap."""
    texts = [np.column_stack([scorer(rows), -rows[:, faults]]) for rows in damage]
    differences = np.concatenate(
        [
            texts[(at + step + 1) % len(texts)][0] - text[1:]
            for at, text in enumerate(texts)
            for step in range(RIVALS)
        ]
    )
    spread = differences.std(axis=0) + 1e-9
    halves = 2 * np.arange(len(differences)) // len(differences)
    order, *prices = fit_svm(differences / spread, halves, cautious=True).weights / spread
    weights = np.zeros(len(faults))
    if order > 0:
        weights[faults] = -np.array(prices) / order
    return weights


def _with_faults(excerpt: Parse, strangers: Sequence[Passage], rng: Generator) -> list[Parse]:
    """Of other texts' sentences; and with a repeat, half of one, a loop and a fragment put in."""
    others = (strangers[at] for at in rng.integers(len(strangers), size=len(excerpt)).tolist())
    patchwork = [other.sentences[other.order[at % len(other)]] for at, other in enumerate(others)]
    place = int(rng.integers(1, len(excerpt)))
    own, earlier = excerpt[place], excerpt[int(rng.integers(place))]
    own_half, earlier_half = slice(len(own.forms) // 2), slice(len(earlier.forms) // 2, None)
    replacements = (
        earlier,
        _spliced((own, own_half), (earlier, earlier_half)),
        _spliced((own, own_half), (own, own_half), (own, slice(None))),
        _spliced((own, slice(int(rng.integers(1, FRAGMENT)))), (own, slice(-1, None))),
    )
    return [patchwork, *([*excerpt[:place], s, *excerpt[place + 1 :]] for s in replacements)]


def _spliced(*pieces: tuple[Sentence, slice]) -> Sentence:
    """The pieces as one sentence. The words keep their relations, though there is no tree."""
    forms, lemmas, tags, relations = (
        [token for sentence, piece in pieces for token in getattr(sentence, column)[piece]]
        for column in ("forms", "lemmas", "tags", "relations")
    )
    if len(relations) < len(forms):
        relations = []
    return Sentence(" ".join(forms), forms, lemmas, tags, [0] * len(relations), relations)
