"""The beam search over drafts, and the lexicon's matching of phrases."""

from random import Random

import pytest

from potka.services.generation.lexicon import Entry, Lexicon
from potka.services.generation.planning.choice_model import ChoiceModel
from potka.services.generation.planning.compiled import CompiledRulebook
from potka.services.generation.planning.context import DecodingContext
from potka.services.generation.planning.drafts import DraftScorer
from potka.services.generation.planning.realisation import realise
from potka.services.generation.planning.search import BeamSearch

from .tables import made, river
from .test_generator import fitted


def test_the_beam_keeps_all_the_probability_and_holds_only_true_drafts():
    generator = fitted(river)
    aligner, rulebook = generator.checker.aligner, generator.checker.rulebook
    compiled, model = CompiledRulebook(rulebook, aligner), ChoiceModel(generator.writer.weights)
    for series in made(river, 20, start=900):
        context = DecodingContext(compiled, aligner.table(series), cluster=1)
        found = list(BeamSearch(DraftScorer(context, model, sharp=True, orderly=True)).drafts())
        assert sum(share for _, share in found) == pytest.approx(1)
        for draft, _ in found:
            text = realise(draft.clauses, rulebook, aligner.language)
            assert not generator.contradictions_in(series, text)


@pytest.mark.parametrize("seed", range(20))
def test_the_entries_that_apply_are_those_that_no_longer_match_contains(seed):
    rng = Random(seed)
    phrases = {tuple(rng.choices("abc", k=rng.randint(1, 4))) for _ in range(12)}
    symbols, lexicon = tuple(rng.choices("abc", k=30)), Lexicon()
    for phrase in sorted(phrases):
        lexicon.conditions(symbols)  # A cached answer must not outlive a new entry.
        lexicon.add(Entry(phrase, ()))
    spans = [(a, b) for a in range(30) for b in range(a + 1, 31) if symbols[a:b] in phrases]
    longest = [(a, b) for a, b in spans if sum(c <= a and b <= d for c, d in spans) == 1]
    assert [match[:2] for match in lexicon.conditions(symbols)] == longest
