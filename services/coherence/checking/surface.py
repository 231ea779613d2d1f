"""The look of each word, which says much of its grammar in any language.

A parser's tags are not used: it tags a broken sentence as if it were whole.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..arrays import Bools
from ..tables import Vocabulary
from ..tokens import Keys, Tokens, combine, key

ROOT = 4
COMMON_WORDS = 150
"""So many of the commonest words stand for themselves. The others stand for their class."""


class Surface(NamedTuple):
    """A key for each token. In the last three, a common word stands for itself."""

    is_word: Bools
    shape: Keys
    """A capital, a small letter, a digit, or the very mark."""
    ending: Keys
    coarse: Keys
    by_ending: Keys
    by_inflection: Keys
    """By its ending together with that of its lemma."""


def surface(tokens: Tokens, common: Vocabulary) -> Surface:
    is_word, shape, ending, long_ending = tokens.read(_look, lambda sentence: sentence.forms)
    lemma_ending = tokens.read(_look, lambda sentence: sentence.lemmas)[2]
    inflection = np.where(tokens.lemma == tokens.form, long_ending, combine(lemma_ending, ending))
    is_common = common.find(tokens.form) < len(common)
    classes = np.where(is_common, tokens.form, [shape, ending, inflection])
    return Surface(is_word.astype(bool), shape, ending, *classes)


def roots_of(tokens: Tokens) -> Keys:
    """The first letters of each lemma, which words derived from each other share."""
    roots: Keys = tokens.read(_root, lambda sentence: sentence.lemmas)[0]
    return roots


@lru_cache(maxsize=1 << 17)
def _root(lemma: str) -> bytes:
    return key(lemma.casefold()[:ROOT])


@lru_cache(maxsize=1 << 17)
def _look(word: str) -> bytes:
    first, folded = word[:1], word.casefold()
    shape = "A" if first.isupper() else "a" if first.isalpha() else "0" if first.isdigit() else word
    keys = map(key, (shape, shape + folded[-2:], shape + folded[-3:]))
    return np.uint64(first.isalnum()).tobytes() + b"".join(keys)
