"""The grid and its features for a document and 20 permutations, beside TRUNAJOD's entity grid.

The peer is not among the development packages. It needs only spaCy, and no model:

    pip install spacy && pip install --no-deps TRUNAJOD==0.1.1
"""

from pathlib import Path
from time import process_time

import numpy as np
from spacy.tokens import Doc
from spacy.vocab import Vocab
from TRUNAJOD.entity_grid import EntityGrid, ordered_transitions

from potka.services.coherence.grid import build_grid
from potka.services.coherence.orders import shuffles
from potka.services.coherence.settings import GridSettings
from potka.services.coherence.transitions import probabilities

from ..coherence.texts import read
from .row import Row

CORPORA = ("en-accidents", "en-earthquakes", "hr-news")
RELABELLED = {
    **dict.fromkeys(["nsubjpass", "nsubj:pass", "dative"], "obj"),
    **dict.fromkeys(["pobj", "csubj", "csubjpass"], "obl"),
}
"""Where the peer reads a label otherwise. It also groups by form, and counts pronouns."""


def as_spacy(parse, vocab):
    tokens = []
    for sentence in parse:
        root = len(tokens)
        tokens += [
            (lemma.casefold(), "X" if tag == "PRON" else tag, RELABELLED.get(label, label), root)
            for lemma, tag, label in zip(
                sentence.lemmas, sentence.tags, sentence.relations, strict=True
            )
        ]
    words, tags, labels, heads = map(list, zip(*tokens, strict=True))
    return Doc(vocab, words, pos=tags, deps=labels, heads=heads)


def ours(parse, rng, settings):
    given = np.arange(len(parse))
    orders = np.vstack([given, shuffles(given, 20, rng)])
    return orders, probabilities(build_grid(parse, settings), orders[None], settings)[0]


def features(grid):
    names = (run.lower().replace("-", "n") for run in ordered_transitions)
    return [getattr(grid, f"get_{name}_transitions")() for name in names]


def compare(data: Path) -> list[Row]:
    texts = (read(data / "corpora" / name / "train.conllu", name[:2]) for name in CORPORA)
    parses = [text.parse for corpus in texts for text in corpus if len(text.parse) > 1]
    classic, peers = GridSettings(), GridSettings(salience=None, lengths=(2,))
    rng, vocab = np.random.default_rng(0), Vocab()

    start = process_time()
    described = [ours(parse, rng, classic) for parse in parses]
    our_time, peer_time = process_time() - start, 0.0

    for parse, (orders, _) in zip(parses, described, strict=True):
        # The peer is handed each permutation as a document, untimed.
        documents = [as_spacy([parse[index] for index in order], vocab) for order in orders]
        start = process_time()
        grids = [EntityGrid(document) for document in documents]
        peer_time += process_time() - start
        expected = probabilities(build_grid(parse, peers), orders[None], peers)[0]
        assert np.allclose([features(grid) for grid in grids], expected)
    return [
        Row(
            f"grid and features, {len(parses)} documents with 20 permutations each",
            "TRUNAJOD EntityGrid",
            our_time,
            peer_time,
            "its 16 features are the same; Potka is timed on 160",
        )
    ]
