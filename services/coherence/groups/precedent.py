"""A memory-based model of order: did similar training sentences follow each other?

It learns the routine of reports, notices and other texts that are written to a pattern.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate

import numpy as np
lazy from scipy.sparse import csr_array

from ..arrays import Arrays, Floats, chunks
from ..batch import Batch
from ..hashing import Keys, stack_keys
from ..passage import Passage
from ..settings import RankerSettings
from ..sparse_models import count_matrix, normalise_sparse, stacked_rows
from ..tables import Table, frequent_keys
from ..tokens import Tokens
from .base import FeatureFunction, FeatureGroup, Pairwise

STORED_SENTENCES = 4000
"""Training sentences that are kept. Each sentence that is scored is compared with all of them."""
WINDOW = 4
"""The greatest distance, in sentences, at which one sentence follows another "soon"."""
MOST_DOCUMENT_FREQUENCY = 0.1
"""Keys in more than this share of the sentences are dropped: they say little and match slowly."""
SMOOTHING = 0.2
"""Added to the norm of a sentence's similarities, so that weak matches count for less."""
SENTENCES_AT_ONCE = 64
"""Their similarities to the stored sentences stay in the processor's cache."""


class Group(FeatureGroup):
    names = (
        "like sentences came next",
        "very like sentences came next",
        "like sentences came soon",
        "like sentences came in this order",
        "like sentences came nearby",
    )

    @classmethod
    def learn(cls, passages: Sequence[Passage], settings: RankerSettings) -> Arrays:
        totals = accumulate(WINDOW + len(passage) for passage in passages)
        passages = passages[: sum(total <= STORED_SENTENCES for total in totals)]
        keys = np.concatenate([_keys(passage.tokens) for passage in passages])
        vocabulary = frequent_keys(keys, least=1)
        # Empty rows separate the texts, so that no text's start follows another's end.
        rows = stacked_rows([WINDOW + p.positions[p.tokens.sentence] for p in passages])
        present = count_matrix(vocabulary, keys, rows[:, None]).sign()
        shares = (present.sum(axis=0) + 1) / (sum(map(len, passages)) + 2)
        idf = np.where(shares < MOST_DOCUMENT_FREQUENCY, -np.log(shares), 0)
        index = normalise_sparse(present * idf).tocsc()
        index.eliminate_zeros()
        return {
            **Table(vocabulary, idf).named("rarity"),
            "starts": index.indptr.astype(np.int32),
            "sentences": index.indices.astype(np.int32),
            "weights": index.data.astype(np.float32),
            "rows": np.array(index.shape[:1]),
        }

    def prepare(self, batch: Batch) -> FeatureFunction:
        queries, sentences = self._queries(batch.tokens), batch.sentences
        parts = []
        for rows in chunks(queries.shape[0], max(SENTENCES_AT_ONCE // sentences, 1) * sentences):
            cosines = self._cosines(queries, rows).reshape(-1, sentences, self._index.shape[1])
            parts.append([*_follows(cosines, SMOOTHING), *_follows(cosines**2, SMOOTHING**2)])
        directly, soon, very_directly, very_soon = np.concatenate(parts, axis=1, dtype=np.float64)
        ever = very_directly + very_soon
        counts = np.sqrt([directly, very_directly, soon])
        return Pairwise([*counts, (ever - ever.mT) / (ever + ever.mT + 0.05)], [counts[-1]])

    @cached_property
    def _index(self) -> csr_array:
        """The inverted index: by key and stored sentence, the TF-IDF weight."""
        weights, sentences, starts = map(self.learned.get, ("weights", "sentences", "starts"))
        shape = len(self.tables["rarity"].values), int(self.learned["rows"][0])
        return csr_array((weights, sentences, starts), shape)

    def _queries(self, tokens: Tokens) -> csr_array:
        """The sentences as unit vectors of IDF."""
        (vocabulary, idf), count = self.tables["rarity"], len(tokens.starts)
        keys = vocabulary.find(_keys(tokens))
        cells = (tokens.sentence[:, None] << 32 | keys)[idf.take(keys) > 0]
        cells.sort()
        cells = cells[np.diff(cells, prepend=-1) > 0]
        sentence, key = cells >> 32, cells & 0xFFFFFFFF
        weights = idf[key]
        weights /= np.sqrt(np.bincount(sentence, weights**2) + 1e-12)[sentence]
        starts = sentence.searchsorted(np.arange(count + 1))
        return csr_array((weights, key, starts), (count, len(idf)))

    def _cosines(self, queries: csr_array, rows: slice) -> Floats:
        """The dense product of some queries with the index.

        It gathers the keys' postings and lets `toarray` add them up, which is several times faster
        than a sparse product whose result is nearly dense.
        """
        starts = queries.indptr[rows.start : rows.stop + 1]
        entries = slice(starts[0], starts[-1])
        postings = self._index[queries.indices[entries]]
        postings.data *= queries.data[entries].repeat(np.diff(postings.indptr))
        matches = postings.data, postings.indices, postings.indptr[starts - starts[0]]
        cosines: Floats = csr_array(matches, (len(starts) - 1, postings.shape[1])).toarray()
        return cosines


def _follows(similarities: Floats, smoothing: float) -> tuple[Floats, Floats]:
    """At [text, i, j], how often a match of j came directly after a match of i, and soon after."""
    soon = np.zeros_like(similarities)
    for gap in range(2, WINDOW + 1):
        soon[..., :-gap] += similarities[..., gap:]
    norms: Floats = np.sqrt(np.vecdot(similarities, similarities)) + smoothing
    scale = norms[:, :, None] * norms[:, None]
    return similarities[..., :-1] @ similarities[..., 1:].mT / scale, similarities @ soon.mT / scale


def _keys(tokens: Tokens) -> Keys:
    return stack_keys(tokens.lemma, tokens.stem, tokens.bigrams(tokens.stem))
