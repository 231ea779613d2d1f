"""Training `classic` on 1,000 documents, beside `LinearSVC` on pairs under `GridSearchCV`."""

from pathlib import Path
from random import Random
from time import process_time

import numpy as np
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.svm import LinearSVC

from potka.services.coherence.grid import build_grid
from potka.services.coherence.orders import shuffles
from potka.services.coherence.ranker import Ranker
from potka.services.coherence.settings import CLASSIC
from potka.services.coherence.svm import cost_grid
from potka.services.coherence.transitions import probabilities
from potka.services.parsing.parse import ParsedText

from ..coherence.texts import read
from .row import Row

DOCUMENTS = 1_000
SENTENCES = range(6, 16)


def excerpts(texts):
    """The public corpora are small, so the documents are runs of their sentences."""
    runs = [
        text.parse[start : start + length]
        for text in texts
        for length in SENTENCES
        for start in range(len(text.parse) - length + 1)
    ]
    return [ParsedText(str(n), run) for n, run in enumerate(Random(0).sample(runs, DOCUMENTS))]


def differences(texts):
    """By text, its features less those of each of its shuffles."""
    rng = np.random.default_rng(0)
    for text in texts:
        given = np.arange(len(text.parse))
        orders = np.vstack([given, shuffles(given, CLASSIC.shuffles, rng)])
        rows = probabilities(build_grid(text.parse, CLASSIC.grid), orders[None], CLASSIC.grid)[0]
        yield rows[0] - rows[1:]


def compare(data: Path) -> list[Row]:
    folder = data / "corpora/hr-news"
    train, test = (excerpts(read(folder / f"{part}.conllu", "hr")) for part in ("train", "test"))
    # The peer is handed its pairs, untimed. Potka's time includes making them.
    pairs = np.vstack(list(differences(train)))
    signs, documents = np.resize([1, -1], len(pairs)), np.arange(len(pairs)) // CLASSIC.shuffles
    peer = GridSearchCV(
        LinearSVC(fit_intercept=False), {"C": cost_grid(pairs)}, cv=GroupKFold(CLASSIC.folds)
    )

    start = process_time()
    ranker = Ranker.fit(train, CLASSIC)
    middle = process_time()
    peer.fit(pairs * signs[:, None], signs, groups=documents)
    end = process_time()

    unseen = np.vstack(list(differences(test)))
    ours, peers = (ranker.scorer(unseen) > 0).mean(), (peer.decision_function(unseen) > 0).mean()
    assert abs(ours - peers) < 0.01, (ours, peers)
    return [
        Row(
            f"train classic with the search for C, {DOCUMENTS:,} documents",
            "scikit-learn LinearSVC under GridSearchCV",
            middle - start,
            end - middle,
            f"{ours:.1%} of unseen pairs right, and the peer {peers:.1%}",
        )
    ]
