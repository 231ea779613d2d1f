"""The tokens of a batch of texts as flat arrays of keys, so that no feature loops over words."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import chain, count
from typing import Any

import numpy as np
import regex
from numpy.typing import NDArray

from ..parsing.parse import Sentence
from .arrays import Bools, Floats, Ints
from .grid import NOUNS
from .hashing import Keys, combine, hash_text
from .postings import Postings
from .tables import Table

CONTENT = NOUNS | {"VERB", "ADJ", "NUM"}
STEM, ENDING = 5, 2
"""Letters at a word's start and end, which stand in for morphology in any language."""
CACHED_WORDS = 1 << 17

_QUOTE = regex.compile(r"(?!['’]$)[\p{Quotation_Mark}`]+")
"""Quotation marks, but not a lone apostrophe."""

Encoder = Callable[[str], bytes]
"""From a string to a fixed number of keys, packed."""


class TokenColumn:
    """A string for each token, dictionary-encoded so that each distinct one is hashed once."""

    def __init__(self, sentences: Iterable[Sequence[str]], tokens: int) -> None:
        self._ids: defaultdict[str, int] = defaultdict(count().__next__)
        ids = map(self._ids.__getitem__, chain.from_iterable(sentences))
        self._codes = np.fromiter(ids, np.intp, tokens)
        self._encoded: dict[Encoder, Keys] = {}

    def encode(self, encoder: Encoder) -> Keys:
        """A row for each key that the encoder gives, with a column for each token."""
        if encoder not in self._encoded:
            keys = np.frombuffer(b"".join(map(encoder, self._ids)), np.uint64)
            self._encoded[encoder] = keys.reshape(len(self._ids), -1).T.take(self._codes, axis=1)
        return self._encoded[encoder]


class Tokens:
    """The tokens of texts that have the same number of sentences.

    `lengths`, `starts` and `ends` have a value for each sentence, and the other arrays one for each
    token. Words are case-folded, and `shape` keeps their case.
    """

    def __init__(self, sentences: Sequence[Sentence], texts: int = 1) -> None:
        self._sentences = sentences
        self.batch_shape = texts, len(sentences) // texts
        self.lengths: Ints = np.array([len(sentence.forms) for sentence in sentences])
        self.starts: Ints = self.lengths.cumsum() - self.lengths
        self.ends: Ints = self.starts + self.lengths - 1
        self.sentence: Ints = np.arange(len(sentences)).repeat(self.lengths)
        total = len(self.sentence)
        self.from_start: Ints = np.arange(total) - self.starts[self.sentence]
        self.to_end: Ints = self.lengths[self.sentence] - 1 - self.from_start

        self.forms = TokenColumn((sentence.forms for sentence in sentences), total)
        self.lemmas = TokenColumn((sentence.lemmas for sentence in sentences), total)
        self.form, self.stem, self.ending, self.shape, self.is_quote = self.forms.encode(_word_keys)
        self.lemma = self.lemmas.encode(_word_keys)[0]
        self.tag, noun, content = TokenColumn((s.tags for s in sentences), total).encode(_tag_keys)
        self.is_noun, self.is_content = noun.astype(bool), content.astype(bool)

    def __len__(self) -> int:
        return len(self.sentence)

    @cached_property
    def relation(self) -> Keys:
        """The dependency relation. It is 0 throughout a text that has none."""
        has_relations = self.by_text(np.array([bool(s.relations) for s in self._sentences]))
        if not has_relations.any():
            return np.zeros(len(self), np.uint64)
        labels = (s.relations or [""] * len(s.forms) for s in self._sentences)
        keys: Keys = TokenColumn(labels, len(self)).encode(_tag_keys)[0]
        keys[~has_relations.any(axis=1)[self.text]] = 0
        return keys

    @cached_property
    def head(self) -> Ints:
        """The index of each token's head. A root, or a token with no tree, is its own head."""
        if not any(sentence.heads for sentence in self._sentences):
            return np.arange(len(self))
        heads = chain.from_iterable(s.heads or [0] * len(s.forms) for s in self._sentences)
        head = np.fromiter(heads, np.intp, len(self))
        within: Ints = np.where(head, head - 1, self.from_start)
        return within + self.starts[self.sentence]

    @cached_property
    def text(self) -> Ints:
        """The index of each token's text."""
        return self.sentence // self.batch_shape[1]

    @cached_property
    def delexicalised(self) -> Keys:
        """Function words as they are, and only the tag and shape of content words."""
        return np.where(self.is_content, combine(self.tag, self.shape), self.form)

    @cached_property
    def length_bin(self) -> Keys:
        """By sentence, its length on a coarse logarithmic scale."""
        return np.array(1.5 * np.log2(self.lengths), np.uint64)

    @cached_property
    def offset_bin(self) -> Keys:
        """The token's distance from the start of its sentence, on a logarithmic scale."""
        return np.array(np.log2(1 + self.from_start), np.uint64)

    @cached_property
    def unfinished(self) -> Bools:
        """By sentence, whether it ends with no punctuation."""
        return np.array([sentence.text[-1:].isalnum() for sentence in self._sentences])

    @cached_property
    def stems(self) -> Postings:
        return self.postings(self.stem)

    @cached_property
    def lemma_unigrams(self) -> Postings:
        return self.postings(self.lemma)

    @cached_property
    def content_stems(self) -> Postings:
        return self.stems.restricted(self.is_content)

    @cached_property
    def content_lemmas(self) -> Postings:
        return self.lemma_unigrams.restricted(self.is_content)

    @cached_property
    def lemma_bigrams(self) -> Postings:
        return self.postings(self.bigrams(self.lemma))

    def postings(self, keys: Keys) -> Postings:
        """An inverted index of a key for each token."""
        return Postings.build(keys, self.sentence, self.batch_shape)

    def before(self, keys: Keys) -> Keys:
        """The previous token's key, or 0 at the start of a sentence."""
        shifted = np.concatenate([keys[-1:], keys[:-1]])
        shifted[self.starts] = 0
        return shifted

    def after(self, keys: Keys) -> Keys:
        """The next token's key, or 0 at the end of a sentence."""
        shifted = np.concatenate([keys[1:], keys[:1]])
        shifted[self.ends] = 0
        return shifted

    def bigrams(self, keys: Keys) -> Keys:
        """The key of the bigram that each token ends."""
        return combine(self.before(keys), keys)

    def by_text(self, values: NDArray[Any]) -> NDArray[Any]:
        """A value for each sentence, reshaped to be by text and sentence."""
        return values.reshape(*self.batch_shape, *values.shape[1:])

    def pool(self, ufunc: np.ufunc, values: NDArray[Any]) -> NDArray[Any]:
        """By text and sentence, the values of its tokens reduced by `ufunc`."""
        return self.by_text(ufunc.reduceat(values, self.starts))

    def embed(self, table: Table, keys: Keys, weights: Floats | None = None) -> Floats:
        """By text and sentence, the weighted sum of the table's rows for its tokens' keys."""
        return self.by_text(table.sum_rows(keys, weights, self.starts))


@lru_cache(maxsize=CACHED_WORDS)
def _word_keys(word: str) -> bytes:
    folded = word.casefold()
    if word[:1].isdigit():
        shape = "0" * min(len(word), 5)
    elif word.isupper() and len(word) > 1:
        shape = "AA"
    else:
        shape = "A" if word[:1].isupper() else "a"
    affixes = map(hash_affix, (folded[:STEM], folded[-ENDING:], shape))
    return hash_text(folded) + b"".join(affixes) + flag(bool(_QUOTE.fullmatch(word)))


@lru_cache(maxsize=1024)
def _tag_keys(tag: str) -> bytes:
    return hash_text(tag) + flag(tag in NOUNS) + flag(tag in CONTENT)


hash_affix = lru_cache(maxsize=1 << 15)(hash_text)
"""`hash_text` for short strings that many words share."""


@lru_cache(maxsize=2)
def flag(value: bool) -> bytes:
    """A truth value, packed like a key."""
    return np.uint64(value).tobytes()
