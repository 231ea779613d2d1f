"""Stanza's tokeniser, tagger, lemmatiser and dependency parser. This module imports torch."""

import os
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from threading import Lock
from typing import Any

import stanza
import torch

from ..errors import SetupError
from .layout import MAX_CHUNK_CHARACTERS, MAX_SENTENCE_TOKENS, chunks, sentence_slices
from .parse import Parse, ParserSpec, Sentence
from .stanza_files import Models
from .stanza_speed import accelerate, inference

LONGEST_WORD = 100
"""The networks read only this much of a word, since they pad a batch to its longest word."""

BATCH_SIZE = 256
"""The most paragraphs or sentences in one call of Stanza."""

_Words = tuple[str, ...]

# A child that is forked after a parse would wait for ever for its parent's threads.
os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


def open_pipeline(models: Models, device: str, **options: Any) -> Any:
    """Load a Stanza pipeline from files on disk, with no downloads."""
    try:
        torch.zeros(1, device=device)
    except (AssertionError, ImportError, RuntimeError) as error:
        raise SetupError(
            f"torch {torch.__version__} cannot use the device {device!r}. Install a build of torch "
            "for it (https://pytorch.org/get-started), or start the worker with --device cpu."
        ) from error
    try:
        return stanza.Pipeline(
            models.language,
            dir=str(models.folder),
            package=models.package,
            processors=list(models.processors),
            download_method=None,
            device=device,
            logging_level="ERROR",
            **options,
        )
    except MemoryError:
        raise
    except Exception as error:  # What torch raises for a damaged file depends on the damage.
        raise SetupError(
            f"Stanza {stanza.__version__} cannot load the models in {models.path('')}: {error}\n"
            "Replace them with models for this version, or delete them to have them downloaded."
        ) from error


def document(sentences: Sequence[Sequence[str]]) -> Any:
    """A Stanza document of sentences that are already split into words."""
    return stanza.Document(
        [
            [{"id": (i,), "text": word[:LONGEST_WORD]} for i, word in enumerate(words, 1)]
            for words in sentences
        ]
    )


class StanzaParser:
    """Parses with Stanza, batching sentences by length across texts."""

    def __init__(self, models: Models, spec: ParserSpec, device: str) -> None:
        self.pipeline = open_pipeline(
            models,
            device,
            tokenize_no_ssplit=spec.sentence_per_line,
            # Its windows over a longer paragraph would depend on the rest of the batch.
            tokenize_max_seqlen=MAX_CHUNK_CHARACTERS + 1,
            pos_batch_size=250,
            pos_batch_maximum_tokens=2000,
            lemma_batch_size=250,
            # Stanza loses lemmas if one call has more new words than this.
            lemma_store_results_size=BATCH_SIZE * MAX_SENTENCE_TOKENS,
            depparse_batch_size=1000,
            # One subject and one object to a verb. It is Stanza's default, which a checkpoint
            # overrides with the setting of its training run.
            depparse_resolve_head_constraints=True,
        )
        if device == "cpu":
            accelerate(self.pipeline, spec.precision)
        self._sentence_per_line = spec.sentence_per_line
        self._lock = Lock()  # A pipeline keeps state between calls.

    def __call__(self, texts: Sequence[str]) -> list[Parse]:
        parts = [
            (text_index, chunk)
            for text_index, text in enumerate(texts)
            for chunk in chunks(text, self._sentence_per_line)
        ]
        tokenised = self._in_batches(self._tokenise, parts)
        # Sorting by length reduces padding, and a repeated sentence is parsed only once.
        distinct = sorted({forms for _, _, forms in tokenised}, key=lambda s: (len(s), s))
        analyses = dict(zip(distinct, self._in_batches(self._analyse, distinct), strict=True))
        parses: list[list[Sentence]] = [[] for _ in texts]
        for text_index, text, forms in tokenised:
            parses[text_index].append(Sentence(text, forms, *analyses[forms]))
        return list(parses)

    def _in_batches[In, Out](
        self, step: Callable[[Sequence[In]], Iterator[Out]], items: Sequence[In]
    ) -> list[Out]:
        """Apply `step` in batches, since Stanza takes kilobytes of memory for each word."""
        results: list[Out] = []
        for start in range(0, len(items), BATCH_SIZE):
            with self._lock, inference():
                results += step(items[start : start + BATCH_SIZE])
        return results

    def _tokenise(self, parts: Sequence[tuple[int, str]]) -> Iterator[tuple[int, str, _Words]]:
        """Each sentence: the index of its text, the sentence as written, and its words."""
        source = "\n\n".join(chunk for _, chunk in parts)
        ends = list(accumulate(len(chunk) + 2 for _, chunk in parts))
        for sentence in self.pipeline(source, processors="tokenize").sentences:
            text_index, _ = parts[bisect_right(ends, sentence.tokens[0].start_char)]
            tokens = [token for token in sentence.tokens for _ in token.words]
            # By offsets, since Stanza rewrites some tokens and turns a long one into <UNK>.
            forms = tuple(
                word.text if len(token.words) > 1 else source[token.start_char : token.end_char]
                for token, word in zip(tokens, sentence.words, strict=True)
            )
            for piece in sentence_slices(forms):
                text = source[tokens[piece.start].start_char : tokens[piece.stop - 1].end_char]
                yield text_index, text, forms[piece]

    def _analyse(
        self, sentences: Sequence[_Words]
    ) -> Iterator[tuple[_Words, _Words, tuple[int, ...], _Words]]:
        for parsed in self.pipeline(document(sentences), processors="pos,lemma,depparse").sentences:
            words = parsed.words
            yield (
                tuple(word.lemma or word.text for word in words),
                tuple(word.upos or "X" for word in words),
                tuple(int(word.head) for word in words),
                tuple(word.deprel or "dep" for word in words),
            )
