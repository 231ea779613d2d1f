"""BLEU, NIST, ROUGE, chrF and edit similarity, each as a function of counts that can be summed."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import sacrebleu
from rapidfuzz.distance import LCSseq, Levenshtein
from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF
from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a

from .intervals import Floats, percent
from .nist import ORDER, ngrams, nist, nist_counts

Texts = Sequence[str]


@dataclass(frozen=True)
class TextMetric:
    """A metric of the similarity of texts to their references."""

    name: str
    signature: str
    rows: Callable[[Texts, Sequence[Texts]], Sequence[Sequence[float]]]
    """Computes a row of counts for each text, from the texts and the references of each."""
    value: Callable[[Floats], float] = percent
    """Computes the corpus-level score from a sum of rows."""
    sentence_value: Callable[[Floats], float] | None = None
    """Computes one text's score from its row, if that differs from `value`."""

    def counts(self, texts: Texts, references: Sequence[Texts]) -> Floats:
        """The rows of counts, as an array."""
        return np.array(self.rows(texts, references) if texts else [], np.float64)

    def each(self, texts: Texts, references: Sequence[Texts]) -> Floats:
        """The score of each text on its own."""
        return np.array(
            [(self.sentence_value or self.value)(row) for row in self.counts(texts, references)]
        )


def _sacrebleu(name: str, options: str, metric: Any, sentence_value: Any) -> TextMetric:
    # sacreBLEU's public API hides the counts. Its own bootstrap test uses these two methods.
    def rows(texts: Texts, references: Sequence[Texts]) -> list[Sequence[float]]:
        return [
            metric._extract_corpus_statistics(
                [text], [[reference] for reference in text_references]
            )[0]
            for text, text_references in zip(texts, references, strict=True)
        ]

    def value(metric: Any, sums: Floats) -> float:
        return float(metric._compute_score_from_stats(sums.tolist()).score)

    signature = f"case:lc|{options}|sacrebleu:{sacrebleu.__version__}"
    return TextMetric(name, signature, rows, partial(value, metric), partial(value, sentence_value))


def _nist_rows(texts: Texts, references: Sequence[Texts]) -> list[list[float]]:
    tokenize = Tokenizer13a()

    def words(strings: Texts) -> list[list[str]]:
        return [tokenize(text.lower()).split() for text in strings]

    return nist_counts(words(texts), [words(text_references) for text_references in references])


def _best_match(
    name: str, options: str, prepare: Callable[[str], Any], similarity: Callable[[Any, Any], float]
) -> TextMetric:
    """A metric that is the mean similarity of each text to its nearest reference."""

    def rows(texts: Texts, references: Sequence[Texts]) -> list[list[float]]:
        return [
            [max(similarity(text, prepare(reference)) for reference in text_references), 1]
            for text, text_references in zip(map(prepare, texts), references, strict=True)
        ]

    return TextMetric(name, f"case:lc|{options}|ref:best|mean:texts", rows)


def _words(text: str) -> list[str]:
    """Tokenise as the rouge-score package does, but keep the non-ASCII letters that it drops."""
    return re.findall(r"[^\W_]+", text.lower())


def _f1(shared: int, first: int, second: int) -> float:
    return 2 * shared / (first + second) if shared else 0.0


def _rouge(order: int) -> TextMetric:
    return _best_match(
        f"rouge-{order}",
        "tok:words|f:1",
        lambda text: ngrams(_words(text), order),
        lambda a, b: _f1((a & b).total(), a.total(), b.total()),
    )


CHRF_METRIC = _sacrebleu("chrf", "eff:yes|nc:6|nw:0|space:no", *[CHRF(lowercase=True)] * 2)

TEXT_METRICS = [
    _sacrebleu(
        "bleu",
        "eff:no|tok:13a|smooth:exp",
        BLEU(lowercase=True),
        BLEU(lowercase=True, effective_order=True),
    ),
    TextMetric(
        "nist",
        f"case:lc|tok:13a|n:{ORDER}|info:all references",
        _nist_rows,
        lambda sums: nist(sums.tolist()),
    ),
    _rouge(1),
    _rouge(2),
    _best_match(
        "rouge-l",
        "tok:words|f:1",
        _words,
        lambda a, b: _f1(LCSseq.similarity(a, b), len(a), len(b)),
    ),
    CHRF_METRIC,
    _best_match(
        "levenshtein", "tok:char|norm:longer", str.lower, Levenshtein.normalized_similarity
    ),
]
