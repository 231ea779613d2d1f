"""These fail when a new Stanza or torch breaks the fast path, or quietly stops using it."""

import gc

import numpy as np
import pytest
import stanza
import torch
from hypothesis import given
from hypothesis import strategies as st
from stanza.models.common.biaffine import PairwiseBilinear
from stanza.models.common.chuliu_edmonds import chuliu_edmonds_one_root
from torch import nn
from torch.nn.utils.rnn import pack_sequence

from potka.services.parsing import parsers, stanza_speed

ENGLISH = [
    "The ferry didn't sail on Monday. Its captain blamed the wind, which had torn a mooring loose.",
    "Passengers were given rooms in the town's only hotel. They can't leave before Friday.",
]


def plain_words(folder, language, texts):
    pipeline = stanza.Pipeline(
        language,
        dir=str(folder),
        processors="tokenize,pos,lemma,depparse",
        download_method=None,
        device="cpu",
        logging_level="ERROR",
        depparse_resolve_head_constraints=True,
    )
    words = (word for text in texts for word in pipeline(text).iter_words())
    return [(word.text, word.lemma, word.upos, word.head, word.deprel) for word in words]


def our_words(folder, language, texts, precision):
    parse = parsers.load(parsers.resolve("stanza", language, str(folder), precision=precision))
    return [
        word
        for sentences in parse(texts)
        for s in sentences
        for word in zip(s.forms, s.lemmas, s.tags, s.heads, s.relations, strict=True)
    ]


@pytest.mark.parametrize("models", ["stanza_models", "official_shape"])
def test_words_are_those_of_plain_stanza(models, news, request):
    folder = request.getfixturevalue(models)
    texts = [" ".join(text.splitlines()[1:5]) for text in news[:8]]
    expected = plain_words(folder, "hr", texts)
    assert len({word[2:] for word in expected}) > 50
    for precision, floor in (("fp32", 0.999), ("bf16", 0.97)):
        found = our_words(folder, "hr", texts, precision)
        same = sum(a == b for a, b in zip(found, expected, strict=True))
        assert same / len(expected) >= floor


def test_english_words_are_those_of_plain_stanza(stanza_models):
    expected = plain_words(stanza_models, "en", ENGLISH)
    assert our_words(stanza_models, "en", ENGLISH, "fp32") == expected


def test_no_slow_path_is_left(parser, monkeypatch):
    def slow(*args, **kwargs):
        raise AssertionError("a slow path ran")

    parse = parser("hr", precision="fp32")
    for name in ("pos", "depparse"):
        for layer in parse.pipeline.processors[name].trainer.model.modules():
            if isinstance(layer, nn.LSTM):
                monkeypatch.setattr(layer.forward, "_plain", slow)
            elif isinstance(layer, nn.Linear | nn.Bilinear | PairwiseBilinear):
                assert "forward" in vars(layer)
            elif hasattr(layer, "charlstm"):
                assert isinstance(layer.forward, stanza_speed._CachedCharacterModel)
    decode = parse.pipeline.processors["depparse"].trainer.model.decode_graph_predictions
    for function in (decode, decode.__globals__["resolve_head_constraint_violations"]):
        assert function.__globals__["chuliu_edmonds_one_root"] is stanza_speed._best_tree
        assert "chuliu_edmonds_one_root" in function.__code__.co_names
    assert parse(["Trajekt jutros nije isplovio."])[0][0].heads.count(0) == 1
    assert gc.isenabled()


@given(st.integers(2, 12), st.integers(0, 1000))
def test_the_best_tree_is_stanzas(size, seed):
    scores = np.log(np.random.default_rng(seed).dirichlet(np.ones(size), size))
    np.fill_diagonal(scores, -np.inf)
    assert stanza_speed._best_tree(scores).tolist() == chuliu_edmonds_one_root(scores).tolist()


@pytest.mark.parametrize("precision", parsers.PRECISIONS)
def test_onednn_is_used_where_torch_has_it(precision):
    has = torch.backends.mkldnn.is_available()
    if has and precision == "bf16":
        has = torch.ops.mkldnn._is_mkldnn_bf16_supported()
    dtype = torch.bfloat16 if precision == "bf16" else torch.float32
    assert stanza_speed._has_onednn(dtype) == has


def test_a_torch_without_the_private_calls_still_multiplies(monkeypatch):
    monkeypatch.setattr(stanza_speed, "_has_onednn", stanza_speed._has_onednn.__wrapped__)
    monkeypatch.setattr(torch.ops.mkldnn, "_linear_pointwise", None)
    layer, row = nn.Linear(5, 3), torch.randn(2, 5)
    torch.testing.assert_close(stanza_speed._fast_forward(layer, torch.float32)(row), layer(row))


@pytest.fixture(params=[True, False], ids=["oneDNN", "portable"])
def faster(request, monkeypatch):
    if not request.param:
        monkeypatch.setattr(stanza_speed, "_has_onednn", lambda dtype: False)
    torch.manual_seed(0)
    with torch.inference_mode():
        yield stanza_speed._fast_forward


@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 1e-5), (torch.bfloat16, 0.05)])
def test_each_layer_keeps_its_meaning(faster, dtype, tolerance):
    pairwise = PairwiseBilinear(5, 6, 3)
    for parameter in pairwise.parameters():
        parameter.normal_(std=0.2)
    sequences = pack_sequence([torch.randn(n, 5) for n in (7, 4, 4, 1)])
    state = (torch.randn(4, 4, 6), torch.randn(4, 4, 6))
    cases = [
        (nn.Linear(5, 3), [torch.randn(5)]),
        (nn.Linear(5, 1, bias=False), [torch.randn(2, 5, 4).mT]),
        (nn.Bilinear(5, 6, 3), [torch.randn(4, 5), torch.randn(4, 6)]),
        (pairwise, [torch.randn(9, 40, 5), torch.randn(9, 30, 6)]),
        (nn.LSTM(5, 6), [sequences]),
        (nn.LSTM(5, 6), [torch.randn(3, 2, 5)]),
        (nn.LSTM(5, 6, num_layers=2, bidirectional=True), [sequences, state]),
    ]
    for layer, inputs in cases:
        found = faster(layer, dtype)(*inputs)
        torch.testing.assert_close(found, layer(*inputs), atol=tolerance, rtol=0)


def test_forgetting_spellings_changes_nothing(parser, news, monkeypatch):
    parse = parser("hr", precision="fp32")
    expected = parse(news[:1])
    monkeypatch.setattr(stanza_speed, "REMEMBERED_WORDS", 0)
    assert parse(news[:1]) == expected
