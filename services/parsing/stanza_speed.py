"""Faster CPU inference for Stanza. Only this module uses private parts of Stanza and torch.

Stanza's code still runs, but the layers that multiply matrices get an equivalent `forward`, with
fp32 inputs and outputs. It uses oneDNN on weights that are packed once, whereas torch would pack
them at each call or use a slower library.
"""

import gc
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from types import FunctionType
from typing import Any

import torch
from stanza.models.common.biaffine import PairwiseBilinear
from stanza.models.common.char_model import CharacterLanguageModel, CharacterModel
from stanza.models.common.chuliu_edmonds import chuliu_edmonds, chuliu_edmonds_one_root
from stanza.models.depparse.head_constraints import resolve_head_constraint_violations
from stanza.models.depparse.model import GraphParser
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence, pack_sequence, pad_packed_sequence

_Forward = Callable[..., Any]

REMEMBERED_WORDS = 30_000
TYPICAL_ROWS = 64
PAIRWISE_ROWS = 128
"""Words scored at once. Each takes 64 kB in the relation scorer, and these fit the CPU cache."""


def accelerate(pipeline: Any, precision: str) -> None:
    """Speed up a CPU pipeline in place. `precision` applies to the tagger and the parser."""
    # oneDNN and torch each keep a kernel for the last 1,024 shapes, which is 700 MB and no faster.
    for variable in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(variable, "128")
    dtype = torch.bfloat16 if precision == "bf16" else torch.float32
    tokeniser, tagger, parser = (
        pipeline.processors[name].trainer.model for name in ("tokenize", "pos", "depparse")
    )
    for layer in tokeniser.children():
        if type(layer) is nn.LSTM:
            layer.forward = partial(_run_unpacked, layer.forward)
    # One module list visits a character language model once, even if both share it.
    # A transformer is left as it is.
    for path, layer in nn.ModuleList([tagger, parser]).named_modules():
        if type(layer) is CharacterLanguageModel:
            layer.decoder = nn.Identity()  # Its prediction of the next character is unused.
        elif "bert" not in path and (forward := _fast_forward(layer, dtype)):
            layer.forward = forward
    parser.decode_graph_predictions = _with_best_tree(
        GraphParser.decode_graph_predictions,
        resolve_head_constraint_violations=_with_best_tree(resolve_head_constraint_violations),
    )


@contextmanager
def inference() -> Iterator[None]:
    """Turn off gradients, and garbage collection, which would rescan Stanza's many objects."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        with torch.inference_mode():
            yield
    finally:
        if collecting:
            gc.enable()


def _fast_forward(layer: Any, dtype: torch.dtype) -> _Forward | None:
    """A faster replacement for a layer's `forward`, or None if there is none."""
    kind = type(layer)
    if kind is nn.Linear:
        return _dense(layer.weight, layer.bias, dtype)
    if kind is nn.LSTM and layer.bias and not layer.proj_size:
        return _Lstm(layer, dtype)
    if kind is nn.Bilinear:
        return partial(_bilinear, _dense(layer.weight.mT.flatten(0, 1), None, dtype), layer.bias)
    if kind is PairwiseBilinear:
        weight = layer.weight.permute(2, 1, 0).flatten(0, 1)
        return partial(_pairwise, _dense(weight, None, dtype), layer.bias)
    if kind is CharacterModel and not layer.pad:
        return _CachedCharacterModel(layer)
    return None


def _dense(weight: Tensor, bias: Tensor | None, dtype: torch.dtype) -> _Forward:
    """`x @ weight.T + bias`. With oneDNN, a row's result does not depend on the other rows."""
    weight = weight.detach().to(dtype).contiguous()
    bias = None if bias is None else bias.detach().to(dtype)
    if _has_onednn(dtype):
        return _onednn(weight, bias)
    # A corpus keeps its precision on every host: round alike, and multiply in fp32.
    weight, bias = weight.float(), None if bias is None else bias.float()
    return lambda x: nn.functional.linear(x.to(dtype).float(), weight, bias).to(dtype).float()


def _onednn(weight: Tensor, bias: Tensor | None) -> _Forward:
    onednn, dtype = torch.ops.mkldnn, weight.dtype
    packed = onednn._reorder_linear_weight(weight, TYPICAL_ROWS)
    return lambda x: onednn._linear_pointwise(x.to(dtype), packed, bias, "none", [], "").float()


@cache
def _has_onednn(dtype: torch.dtype) -> bool:
    """Whether oneDNN's private operators work with this processor and this build of torch."""
    weight = torch.arange(6, dtype=dtype).view(2, 3)
    try:
        return bool(_onednn(weight, weight[1, 1:].clone())(torch.ones(1, 3)).tolist() == [[7, 17]])
    except AttributeError, RuntimeError, TypeError:
        return False


def _bilinear(dense: _Forward, bias: Tensor, left: Tensor, right: Tensor) -> Tensor:
    products = dense(left).unflatten(-1, (-1, right.shape[-1]))
    return (products @ right.unsqueeze(-1)).squeeze(-1) + bias


def _pairwise(dense: _Forward, bias: Tensor, left: Tensor, right: Tensor) -> Tensor:
    words, width = left.shape[1], right.shape[2]
    batch_size = max(1, PAIRWISE_ROWS // words)
    scores = [
        dense(rows).view(len(rows), -1, width) @ columns.mT
        for rows, columns in zip(left.split(batch_size), right.split(batch_size), strict=True)
    ]
    return (torch.cat(scores).unflatten(1, (words, -1)).mT + bias).contiguous()


class _CachedCharacterModel:
    """Caches a character model's vector for each word, and runs the model only on new words."""

    def __init__(self, layer: CharacterModel) -> None:
        self._plain = layer.forward
        self._vectors: dict[tuple[int, ...], Tensor] = {}

    def __call__(
        self, chars: Tensor, mask: Tensor, order: list[int], sizes: list[int], lengths: list[int]
    ) -> PackedSequence:
        if len(self._vectors) > REMEMBERED_WORDS:
            self._vectors.clear()
        words = [tuple(word[:n]) for word, n in zip(chars.tolist(), lengths, strict=True)]
        new = {word: row for row, word in enumerate(words) if word not in self._vectors}
        if rows := list(new.values()):
            as_is, kept = list(range(len(rows))), [lengths[row] for row in rows]
            vectors = self._plain(chars[rows], mask[rows], as_is, [len(rows)], kept).data
            self._vectors.update(zip(new, vectors, strict=True))
        in_order = [self._vectors[word] for _, word in sorted(zip(order, words, strict=True))]
        return pack_sequence(torch.stack(in_order).split(sizes))


def _run_unpacked(forward: _Forward, inputs: PackedSequence) -> tuple[PackedSequence, None]:
    """Run an LSTM on each sequence separately, which is faster for a few long sequences."""
    padded, lengths = pad_packed_sequence(inputs, batch_first=True)
    outputs = [forward(row[None, :n])[0][0] for row, n in zip(padded, lengths, strict=True)]
    return pack_sequence(outputs), None


def _best_tree(scores: Any) -> Any:
    """The maximum spanning tree with one root.

    Stanza's search for a single root is slow, so it runs only if the best tree has several.
    """
    heads = scores.argmax(axis=1)
    heads[0] = 0
    ancestors = heads
    for _ in range(len(heads).bit_length()):
        ancestors = ancestors[ancestors]
    if ancestors.any():  # The best heads form a cycle.
        heads = chuliu_edmonds(scores.astype(float))
    return heads if (heads[1:] == 0).sum() == 1 else chuliu_edmonds_one_root(scores)


def _with_best_tree(function: _Forward, **others: _Forward) -> _Forward:
    """A copy of a Stanza function that calls `_best_tree`. The original is left unchanged."""
    others["chuliu_edmonds_one_root"] = _best_tree
    return FunctionType(
        function.__code__, function.__globals__ | others, None, function.__defaults__
    )


class _Lstm:
    """An LSTM over packed sequences, for which torch has no fast kernel."""

    def __init__(self, layer: nn.LSTM, dtype: torch.dtype) -> None:
        self._plain = layer.forward
        self._size = layer.hidden_size
        self._directions = 2 if layer.bidirectional else 1
        # tanh(x) = 2 sigmoid(2x) - 1, so one quick pass of sigmoid serves all four gates.
        scale = torch.tensor([1, 1, 2, 1]).repeat_interleave(self._size)
        self._cells = [
            (
                _dense(w_in * scale[:, None], (b_in + b_hidden) * scale, dtype),
                _dense(w_hidden * scale[:, None], None, dtype),
            )
            for w_in, w_hidden, b_in, b_hidden in layer.all_weights
        ]

    def __call__(self, inputs: Any, hx: tuple[Tensor, Tensor] | None = None) -> Any:
        if not isinstance(inputs, PackedSequence) or inputs.sorted_indices is not None:
            return self._plain(inputs, hx)
        sizes = inputs.batch_sizes.tolist()
        zeros = torch.zeros(len(self._cells), sizes[0], self._size)
        hidden, cell = (state.clone() for state in hx or (zeros, zeros))
        data = inputs.data
        for first in range(0, len(self._cells), self._directions):
            cells = range(first, first + self._directions)
            data = torch.cat([self._run(i, data, sizes, hidden[i], cell[i]) for i in cells], 1)
        return PackedSequence(data, inputs.batch_sizes), (hidden, cell)

    def _run(
        self, index: int, data: Tensor, sizes: list[int], hidden: Tensor, cell: Tensor
    ) -> Tensor:
        """One direction of one layer. It leaves the final states in `hidden` and `cell`."""
        from_input, from_hidden = self._cells[index]
        output = torch.empty(len(data), self._size)
        steps = list(zip(from_input(data).split(sizes), output.split(sizes), strict=True))
        for gates, out in reversed(steps) if index % self._directions else steps:
            h, c = hidden[: len(out)], cell[: len(out)]
            input_gate, forget_gate, candidate, output_gate = (
                gates.add_(from_hidden(h)).sigmoid_().chunk(4, 1)
            )
            c.mul_(forget_gate).addcmul_(input_gate, candidate, value=2).sub_(input_gate)
            h.copy_(torch.mul(output_gate, c.tanh(), out=out))
        return output
