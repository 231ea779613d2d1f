"""Raw text to scores with the lexical parser, beside the same with Potka's Stanza parser."""

from pathlib import Path
from time import process_time

from potka.services.coherence.ranker import Ranker
from potka.services.models.kinds import RANKER
from potka.services.parsing import parsers
from potka.services.parsing.parse import Text

from .inputs import news, stanza_models
from .row import Row

LEARNED = 30
SCORED = 40


def run(spec, training, texts):
    """The time to score texts that the parser has not met, and whether each beats its reverse."""
    parse = parsers.load(spec)
    examples = [Text(str(number), parsed) for number, parsed in enumerate(parse(training))]
    ranker = Ranker.fit(examples, RANKER.presets["full"])
    start = process_time()
    parses = parse(texts)
    scores = [ranker.score(parsed).score for parsed in parses]
    seconds = process_time() - start
    backwards = [ranker.score(parsed[::-1]).score for parsed in parses]
    return seconds, [a > b for a, b in zip(scores, backwards, strict=True)]


def compare(data: Path) -> list[Row]:
    folder, size = stanza_models(data)
    texts = news(data, "train")[:LEARNED], news(data, "test")[:SCORED]
    seconds, ours = run(parsers.resolve("lexical", "hr"), *texts)
    peer_seconds, theirs = run(parsers.resolve("stanza", "hr", folder), *texts)
    same = sum(a == b for a, b in zip(ours, theirs, strict=True))
    assert same >= 0.9 * SCORED, f"the rankers agree on only {same} of {SCORED} texts"
    agreement = f"the same choice between a text and its reverse for {same} of {SCORED}"
    work = "raw text to scores, lexical parser"
    return [Row(work, f"the same with Stanza, {size}", seconds, peer_seconds, agreement)]
