"""Raw text to a score and findings, beside TextDescriptives' coherence on `en_core_web_sm`.

The peer has no release for this Python, so it runs in an environment of its own, whose interpreter
`make benchmark` names in POTKA_BENCH_TEXTDESCRIPTIVES.
"""

import json
import os
import subprocess
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from time import process_time

import potka

from ..deployment import Deployment
from .inputs import read_texts, write_corpus
from .row import Row

WARM_UP = 10
PEER_SCRIPT = Path(__file__).with_name("textdescriptives_peer.py")
PEERS = {
    "TextDescriptives' coherence, en_core_web_sm": [],
    "the same, with only the components that it needs": [
        "tagger", "attribute_ruler", "lemmatizer", "ner",
    ],
}  # fmt: skip
"""The components of spaCy's pipeline that each peer leaves out."""


def train(texts):
    """A ranker with the default settings and the lexical parser, as `potka.load` gives it."""
    with TemporaryDirectory() as folder, Deployment.private() as deployment:
        corpus, exported = Path(folder, "news.jsonl"), Path(folder, "editor.potka")
        deployment("corpus add news --lang en --parser lexical", write_corpus(corpus, texts))
        deployment("train news --name editor")
        deployment("model export editor", exported)
        return potka.load(exported)


def run_peer(excluded, warm_up, texts):
    """The peer's CPU seconds after its warm-up, and its scores."""
    command = [os.environ["POTKA_BENCH_TEXTDESCRIPTIVES"], "-I", "-W", "ignore", PEER_SCRIPT]
    request = json.dumps({"excluded": excluded, "warm_up": warm_up, "texts": texts})
    reply = subprocess.run(command, input=request, stdout=subprocess.PIPE, text=True, check=True)
    return json.loads(reply.stdout)


def shuffled(text, rng):
    paragraphs = text.splitlines()
    return "\n".join(rng.sample(paragraphs, len(paragraphs)))


def wins(scores):
    """How many of the originals, which come first, score above their shuffled copies."""
    half = len(scores) // 2
    return sum(a > b for a, b in zip(scores[:half], scores[half:], strict=True))


def compare(data: Path) -> list[Row]:
    training = read_texts(data / "corpora/en-guardian/train.jsonl")
    originals, rng = read_texts(data / "corpora/en-guardian/test.jsonl")[:60], Random(0)
    texts = originals + [shuffled(text, rng) for text in originals]
    ranker = train(training)
    ranker.score_and_check(training[:WARM_UP])

    start = process_time()
    scores = [result.score for result, _ in ranker.score_and_check(texts)]
    seconds = process_time() - start

    rows = []
    work = f"raw text to score and findings, {len(texts)} news articles"
    for peer, excluded in PEERS.items():
        peer_seconds, peer_scores = run_peer(excluded, training[:WARM_UP], texts)
        agreement = (
            f"different measures, so not compared; of {len(originals)} articles, {wins(scores)} "
            f"beat a copy with shuffled paragraphs, and {wins(peer_scores)} with the peer"
        )
        rows.append(Row(work, peer, seconds, peer_seconds, agreement))
    return rows
