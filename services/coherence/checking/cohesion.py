"""Evidence of topic: a sentence's similarity to those before it, after it, and all the rest."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from ..arrays import Arrays, Floats, Ints, fill_diagonals, gather_pairs, normalise, stack_columns
from ..batch import Batch
from ..folds import Folds
from ..passage import LONGEST, Passage
from ..sparse_models import count_matrix, fit_idf, lsa_vectors, stacked_rows
from ..tables import Table, frequent_keys
from .bisection import bisection
from .copies import COPY_SENTENCES
from .evidence import Extractor
from .recurrence import Recurrence, learn_recurrence
from .surface import lemma_prefixes

WINDOW = 12
"""Sentences on each side that a sentence is compared with."""
SPACES = {"segments": 5, "texts": LONGEST}
"""Latent semantic spaces, each with the length in sentences of its training documents."""
DIMENSIONS = 64
WORDS = 20_000


@dataclass(frozen=True)
class Similarities:
    """The similarities between the sentences of a batch, and the evidence drawn from them."""

    batch: Batch
    similarity: Floats
    """By text, view, sentence and sentence."""
    recurrence: Recurrence
    longest: float
    """The longest text that the detectors were trained on. Lengths are clipped to it."""

    @cached_property
    def in_context(self) -> Floats:
        """Evidence that depends on where a sentence stands, together with `position_free`."""
        count = self.batch.sentences
        position = np.arange(count)
        sides, neighbours, spanning = self._windows()
        directed, crossing_ratio = self.recurrence.directed()
        gaps = stack_columns(spanning, crossing_ratio)
        mean = directed.mean(axis=1, keepdims=True)
        padded = np.concatenate([mean, directed, mean], axis=1)
        return stack_columns(
            sides,
            neighbours,
            self.position_free,
            directed,
            padded[:, :-2],
            padded[:, 2:],
            gaps[:, :-1],
            gaps[:, 1:],
            gaps.take(np.maximum(position - 1, 0), axis=1),
            gaps.min(axis=1, keepdims=True),
            position == 0,
            position == count - 1,
            self._log_length(position + 1),
            self._log_length(count - position),
        )

    @cached_property
    def position_free(self) -> Floats:
        """Evidence that no order changes: a sentence's measures, raw and standardised."""
        measures, mean = self._measures, self._means[:, None]
        variance: Floats = measures.var(axis=1, keepdims=True) + (0.1 * mean) ** 2 + 1e-4
        standardised = (measures - mean) / np.sqrt(variance)
        rows = stack_columns(measures, standardised, self._log_length(self.batch.sentences))
        return self.batch.in_text_order(rows)

    def of_unrelated_sentences(self) -> Floats:
        """Evidence about the whole text: the means of its sentences' measures."""
        count, length = self.batch.sentences, self._log_length(self.batch.sentences)
        # Each sentence's two best matches are left out: a word that only passes to a neighbour
        # does not make a topic.
        rest: Floats = np.sort(self.similarity, axis=3)[..., : max(count - 2, 2)].sum(axis=3)
        means = stack_columns(self._means, rest.mean(axis=2) / max(count - 2, 2), ndim=2)
        return stack_columns(means, means * length, length, ndim=2)[:, None]

    def of_two_topics(self) -> Floats:
        """Evidence about the whole text, from the best way to cut its sentences in two."""
        cut = bisection(self.similarity, self.recurrence)
        length = self._log_length(self.batch.sentences)
        return stack_columns(cut, cut[:, :2] * length, length, self._means, ndim=2)[:, None]

    @cached_property
    def _measures(self) -> Floats:
        """By text and sentence: mean and greatest similarity, recurrence, and length."""
        similarity, tokens = self.similarity, self.batch.tokens
        return stack_columns(
            similarity.sum(axis=3).mT / max(self.batch.sentences - 1, 1),
            similarity.max(axis=2).mT,
            self.recurrence.undirected(),
            tokens.by_text(np.log(tokens.lengths)),
        )

    @cached_property
    def _means(self) -> Floats:
        means: Floats = self._measures.mean(axis=1)
        return means

    def _log_length(self, sentences: Ints | int) -> Floats:
        clipped: Floats = np.minimum(sentences, self.longest)
        logs: Floats = np.log(clipped)
        return logs

    def _windows(self) -> tuple[Floats, Floats, Floats]:
        """Similarities within `WINDOW`, smoothed towards the text's mean.

        They are each position's to either side, that of its two neighbours to each other, and by
        gap, the log mean of the pairs that span it.
        """
        order, (texts, views, count, _) = self.batch.order, self.similarity.shape
        prior = self._means[:, None, :views]
        others, weights = _window_weights(count)
        by_view = self.similarity.transpose(0, 2, 3, 1)
        pairs = gather_pairs(by_view, order[..., None], order.take(others, axis=1))
        sums: Floats = weights @ pairs
        totals: Floats = weights.sum(axis=2, keepdims=True)
        sides = (sums + 0.1 * prior[:, None]) / (totals + 0.1)
        neighbours = prior.repeat(count, axis=1)
        text = np.arange(texts)[:, None]
        neighbours[:, 1:-1] = by_view[text, order[:, :-2], order[:, 2:]]
        # A pair spans each gap from its first sentence on, and none from its second on.
        spanning: Floats = np.cumsum(sums[:, :, 3::2] - sums[:, :, 2::2], axis=1)
        spans: Floats = np.cumsum(totals[:, 3::2] - totals[:, 2::2], axis=0)
        means = ((spanning + 0.5 * prior[:, None]) / (spans + 0.5)).reshape(texts, count, -1)
        gaps: Floats = np.maximum(np.concatenate([means[:, -1:], means], axis=1), 0)
        return sides.reshape(texts, count, -1), neighbours, np.log(gaps + 0.01)


class Cohesion(Extractor[Similarities]):
    """Similarity in five views: stems, lemma prefixes, function words and two LSA spaces."""

    @classmethod
    def learn(cls, folds: Folds, seed: int) -> list[Arrays]:
        stems = [passage.tokens.stem for passage in folds.passages]
        recurrences = learn_recurrence(folds, fit_idf(stems))
        longest = min(np.quantile([len(p) for p in folds.passages], 0.9), COPY_SENTENCES)
        learned: list[Arrays] = []
        for used, recurrence in zip(folds.training_sets(), recurrences, strict=True):
            arrays = {
                **fit_idf([stems[index] for index in used]).named("rarity"),
                **recurrence.named("recurrence"),
            }
            passages = [folds.passages[index] for index in used]
            for name, segment in SPACES.items():
                arrays |= _fit_space(passages, segment, seed).named(name)
            learned.append(arrays | {"longest": np.array([longest], np.float64)})
        return learned

    def read(self, batch: Batch) -> Similarities:
        tokens, table, is_content = batch.tokens, self.tables["rarity"], batch.tokens.is_content
        idf = table.lookup(tokens.stem).astype(np.float64)
        root_idf, prefixes = np.sqrt(idf), tokens.postings(lemma_prefixes(tokens))
        views = [
            np.sqrt(tokens.stems.cosines(idf)),
            np.sqrt(prefixes.cosines(np.where(is_content, idf * root_idf, 0))),
            tokens.lemma_unigrams.cosines(np.where(is_content, 0, root_idf)),
        ]
        for name in SPACES:
            vectors = normalise(
                tokens.embed(self.tables[name], tokens.stem, is_content.astype(float))
            )
            views.append(vectors @ vectors.mT)
            fill_diagonals(views[-1], 0)
        recurrence = Recurrence.of(batch, self.tables["recurrence"], idf, float(table.values[-1]))
        longest = float(self.learned["longest"][0])
        return Similarities(batch, np.stack(views, axis=1), recurrence, longest)


@lru_cache(maxsize=128)
def _window_weights(count: int) -> tuple[Ints, Floats]:
    """By position, the positions in its window, and six rows of weights for them.

    The rows are for the side before and the side after in turn, of three kinds: the neighbour
    alone, inverse distance, and uniform. Positions outside the text have no weight.
    """
    reach = min(WINDOW, count)
    offsets = np.r_[-reach:0, 1 : reach + 1]
    others = np.arange(count)[:, None] + offsets
    kernels = (abs(offsets) == 1, 1 / abs(offsets), 1.0)
    rows = np.array([np.where(offsets * side > 0, k, 0) for k in kernels for side in (-1, 1)])
    is_inside = (others >= 0) & (others < count)
    return others % count, np.where(is_inside[:, None], rows, 0)


def _fit_space(passages: Sequence[Passage], segment: int, seed: int) -> Table:
    """LSA vectors of content stems, with each run of `segment` sentences as a document."""
    keys = np.concatenate([p.tokens.stem[p.tokens.is_content] for p in passages])
    positions = (p.positions[p.tokens.sentence[p.tokens.is_content]] for p in passages)
    rows = stacked_rows([position // segment for position in positions])
    vocabulary = frequent_keys(keys, WORDS)
    if not len(vocabulary):
        return Table(vocabulary, np.zeros((1, 1)))
    return Table(vocabulary, lsa_vectors(count_matrix(vocabulary, keys, rows), DIMENSIONS, seed))
