import random
import re

from scipy.stats import spearmanr

from potka.services.coherence.ranker import Ranker
from potka.services.models.kinds import RANKER
from potka.services.parsing import parsers
from potka.services.parsing.parse import ParsedText

from ..made_up import stories


def test_cross_validation_finds_nothing_in_ratings_that_mean_nothing():
    parse = parsers.load(parsers.resolve("lexical", "en"))
    parses = parse([story["text"] for story in stories(80, shuffled=True)])
    texts = [ParsedText(str(n), parsed, str(n // 2), n % 2) for n, parsed in enumerate(parses)]
    note = Ranker.fit(texts, RANKER.presets["full"].but(from_ratings=True)).notes[0]
    assert float(re.search(r"([\d.]+)% of pairs", note)[1]) < 70


def test_where_only_length_matters_a_ranker_from_thirty_ratings_is_the_length_baseline(articles):
    rng = random.Random(0)
    cut = [text.parse[: rng.randrange(2, len(text.parse))] for text in articles]
    texts = [
        ParsedText(str(n), parse, None, len(parse) + rng.gauss(0, 1)) for n, parse in enumerate(cut)
    ]
    asked = RANKER.presets["full"].but(from_ratings=True)
    ranker, length = (Ranker.fit(texts[:30], s) for s in (asked, RANKER.baselines(asked)["length"]))
    assert "goes by length alone" in ranker.notes[1]
    ours, theirs = ([s.score for s in model.apply(texts[30:])] for model in (ranker, length))
    assert spearmanr(ours, theirs).statistic > 0.99
