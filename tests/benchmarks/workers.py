"""Parsing with two worker processes, beside one. It takes wall time, so it needs two idle cores."""

from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from ..deployment import Deployment
from .inputs import news, write_corpus
from .row import Row

WARM_UP = 30
"""Texts for enough tasks that each process loads the models."""

PARSES = "SELECT md5(forms || lemmas || tags || heads || relations) FROM store.parses ORDER BY 1"


def run(processes, models, corpora):
    with Deployment.private(POTKA_CONCURRENCY=processes) as potka:
        for path in corpora:
            potka(f"corpus add {path.stem} --lang hr --parser-model", models, path)
            start = perf_counter()
            potka("parse", path.stem)
        return perf_counter() - start, potka.owner(PARSES)


def compare(data: Path) -> list[Row]:
    models = data / "stanza/models"
    texts = news(data, "train")
    with TemporaryDirectory() as folder:
        corpora = [
            write_corpus(Path(folder, "first.jsonl"), texts[:WARM_UP]),
            write_corpus(Path(folder, "timed.jsonl"), texts[WARM_UP:]),
        ]
        (seconds, ours), (peer_seconds, theirs) = (run(count, models, corpora) for count in (2, 1))
    assert ours == theirs
    work = f"two workers parsing {len(texts) - WARM_UP} texts, small Stanza models: wall time"
    return [Row(work, "one worker", seconds, peer_seconds, f"the same {len(ours)} parses")]
