"""A pretrained causal language model's log probabilities for a text, token by token."""

from collections.abc import Sequence
from functools import lru_cache
from importlib.util import find_spec
from itertools import accumulate, batched, chain, pairwise
from typing import NamedTuple

import numpy as np
lazy import torch
lazy from transformers import AutoModelForCausalLM, AutoTokenizer
lazy from transformers.utils.logging import disable_progress_bar

from ..config import Config
from ..errors import SetupError
from .arrays import Bools, Floats

WINDOW, CONTEXT = 512, 128
"""Tokens that are read at once, and how many of them a later window takes over from the last."""
BATCH = 6
"""Sentences of like length that are read together. One alone leaves the processor idle."""
REMEMBERED_SENTENCES = 20_000

Ids = tuple[int, ...]


class Predicted(NamedTuple):
    """The log probabilities of a sentence's tokens, after the text before it and on its own."""

    in_context: Floats
    alone: Floats
    is_new: Bools
    """False where the text has had this token after the same one before."""


class CausalModel:
    """A model from Hugging Face's `transformers`, with a cache of the sentences it has read."""

    def __init__(self, name: str) -> None:
        if not find_spec("transformers"):
            raise SetupError("A language model needs: pip install transformers")
        disable_progress_bar()
        self._device = Config().device
        try:
            self._tokenizer = AutoTokenizer.from_pretrained(name)
            self._model = AutoModelForCausalLM.from_pretrained(name).to(self._device).eval()
        except (OSError, ValueError, RuntimeError, AssertionError) as error:
            raise SetupError(
                f"The language model {name!r} could not be loaded on {self._device}. Name a causal "
                f"model on the Hugging Face hub, or a folder that holds one. The cause: {error}"
            ) from error
        marks = (self._tokenizer.bos_token_id, self._tokenizer.eos_token_id, 0)
        self._start = next(mark for mark in marks if mark is not None)
        self._window = min(WINDOW, getattr(self._model.config, "max_position_embeddings", WINDOW))
        self._alone: dict[Ids, Floats] = {}

    def read(self, sentences: Sequence[str]) -> list[Predicted]:
        spaced = [sentences[0], *(f" {sentence}" for sentence in sentences[1:])]
        encoded = self._tokenizer(spaced, add_special_tokens=False, verbose=False)["input_ids"]
        ids = [tuple(tokens) or (self._start,) for tokens in encoded]
        whole = tuple(chain.from_iterable(ids))
        [in_context] = self._log_probabilities([whole])
        self._read_alone(ids)
        first: dict[tuple[int, int], int] = {}
        pairs = enumerate(pairwise((self._start, *whole)))
        is_new = np.array([first.setdefault(pair, index) == index for index, pair in pairs])
        spans = (slice(*ends) for ends in pairwise(accumulate(map(len, ids), initial=0)))
        return [
            Predicted(in_context[span], self._alone[sentence], is_new[span])
            for sentence, span in zip(ids, spans, strict=True)
        ]

    def _read_alone(self, sentences: Sequence[Ids]) -> None:
        if len(self._alone) > REMEMBERED_SENTENCES:
            self._alone.clear()
        lacking = sorted(set(sentences) - self._alone.keys(), key=lambda ids: (len(ids), ids))
        for batch in batched(lacking, BATCH, strict=False):
            self._alone.update(zip(batch, self._log_probabilities(batch), strict=True))

    def _log_probabilities(self, texts: Sequence[Ids]) -> list[Floats]:
        # Padding needs no mask, since no token sees what comes after it.
        longest = max(map(len, texts))
        padded = [[self._start, *ids, *[self._start] * (longest - len(ids))] for ids in texts]
        tokens, parts, done = torch.tensor(padded, device=self._device), [], 0
        while done < longest:
            start = max(done - min(CONTEXT, self._window // 2), 0)
            window = tokens[:, start : start + self._window + 1]
            with torch.inference_mode():
                logits = self._model(window[:, :-1], use_cache=False).logits[:, done - start :]
                targets = window[:, done - start + 1 :, None]
                parts.append(logits.float().log_softmax(dim=2).gather(2, targets)[..., 0].cpu())
            done += targets.shape[1]
        found = torch.cat(parts, dim=1).double().numpy()
        return [row[: len(ids)] for row, ids in zip(found, texts, strict=True)]


@lru_cache(maxsize=1)
def causal_model(name: str) -> CausalModel:
    return CausalModel(name)
