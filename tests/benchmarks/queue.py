"""A whole `potka rank` job with one worker, beside the Python API in one process."""

import json
import resource
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, process_time

import psutil

from potka import load

from ..deployment import Deployment
from .inputs import news, recombined, write_corpus
from .row import Row

ROUNDS = 2
TEXTS = 2000
WARM_UP = 200


def through_the_queue(potka, corpus):
    command = potka.start(f"rank {corpus} --model editor --format json")
    out, err = command.communicate()
    assert command.returncode == 0, err
    return [row["score"] for row in sorted(json.loads(out), key=lambda row: int(row["id"]))]


def spent(potka):
    """CPU seconds so far of the commands, worker, scheduler, PostgreSQL, Redis and supervisor."""
    total = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    for process in (potka.supervisor, *potka.supervisor.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):  # Its parent counts it now.
            total += sum(process.cpu_times()[:4])
    return total


def compare(data: Path) -> list[Row]:
    texts = recombined(data, WARM_UP + ROUNDS * TEXTS, seed=0)
    batches = [texts[:WARM_UP], *(texts[WARM_UP + turn :: ROUNDS] for turn in range(ROUNDS))]
    servers = Deployment.private(POTKA_CONCURRENCY=1, PYTHONDONTWRITEBYTECODE="")
    with TemporaryDirectory() as folder, servers as potka:
        for name, batch in {"news": news(data, "train"), **dict(enumerate(batches))}.items():
            path = write_corpus(Path(folder, f"{name}.jsonl"), batch)
            potka(f"corpus add texts-{name} --lang hr --parser lexical", path)
        potka("train texts-news --name editor")
        potka("model export editor", exported := Path(folder, "editor.potka"))
        ranker = load(exported)

        # Taking turns spreads the machine's noise evenly. The first turn is not counted.
        turns = []
        for number, batch in enumerate(batches):
            before, start = spent(potka), perf_counter()
            found = through_the_queue(potka, f"texts-{number}")
            ours = spent(potka) - before, perf_counter() - start
            before, start = process_time(), perf_counter()
            expected = [result.score for result in ranker.score(batch)]
            turns.append((*ours, process_time() - before, perf_counter() - start))
            assert found == expected

    cpu, wall, peer_cpu, peer_wall = map(sum, zip(*turns[1:], strict=True))
    work, peer = (
        f"{ROUNDS} jobs of {TEXTS:,} texts, one worker",
        "potka.load, in one process, storing nothing",
    )
    return [
        Row(f"{work}: CPU time of all processes", peer, cpu, peer_cpu, "the same scores"),
        Row(f"{work}: wall time", peer, wall, peer_wall, "the same scores"),
    ]
