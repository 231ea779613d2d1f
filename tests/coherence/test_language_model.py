import numpy as np
import pytest

from potka.services.coherence import causal_model as causal
from potka.services.coherence.ranker import Ranker
from potka.services.coherence.settings import PRESETS
from potka.services.errors import SetupError
from potka.services.models.base import State
from potka.services.models.modelfile import pack, unpack
from potka.services.parsing.parse import ParsedText

from .texts import parsed

pytestmark = pytest.mark.usefixtures("corpora")

GPT2 = "openai-community/gpt2"
ASKED = PRESETS["full"].but(language_model=GPT2)
TEXTS = [
    ["The ferry stayed in the port today.", "A storm had closed the port at dawn."],
    ["The council met on Monday evening.", "It voted to build a new school."],
]
"""Model-written."""


def test_log_probabilities_are_those_of_the_library_whatever_the_batch_or_window(monkeypatch):
    import torch

    model = causal.causal_model(GPT2)
    ids = torch.tensor([[50256, *model._tokenizer(" ".join(TEXTS[0]))["input_ids"]]])
    theirs = -model._model(ids, labels=ids).loss.item()
    first, second = model.read(TEXTS[0])
    assert np.append(first.in_context, second.in_context).mean() == pytest.approx(theirs, abs=1e-3)
    assert first.alone == pytest.approx(first.in_context, abs=1e-3)
    monkeypatch.setattr(model, "_window", 10)
    windowed = model.read(TEXTS[0])
    assert windowed[0].in_context == pytest.approx(first.in_context, abs=1e-3)
    assert len(windowed[1].in_context) == len(second.in_context)


def test_it_counts_in_the_score_and_the_check_and_may_not_change(tmp_path):
    fitted = Ranker.fit([ParsedText(text[0], parsed(text, "en")) for text in TEXTS], ASKED)
    state = unpack(pack(fitted.state()))
    ranker = Ranker.from_state(state, ASKED)
    good, salad = (
        parsed(["The team won the match.", second], "en")
        for second in ("Its fans sang all night.", "Night its all sang fans.")
    )
    own = [weight.weight * (weight.group == "language_model") for weight in ranker.weights()]
    assert ranker.score(good).features @ own > ranker.score(salad).features @ own + 1
    assert "garbled" in ranker.checker.learned and len(ranker.check(salad)) == 2
    probe = {"language_model.probe": state.arrays["language_model.probe"] - 1}
    with pytest.raises(SetupError, match="not the one"):
        Ranker.from_state(State(state.values, {**state.arrays, **probe}), ASKED).score(good)
    with pytest.raises(SetupError, match="could not be loaded"):
        causal.CausalModel(str(tmp_path))
