"""Word shapes and suffixes, which say much of a word's grammar in any language.

The parser's tags are not used, because it tags a broken sentence as if it were whole.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..arrays import Bools
from ..hashing import Keys, combine
from ..tables import Vocabulary
from ..tokens import CACHED_WORDS, Tokens, flag, hash_affix

PREFIX = 4
COMMON_WORDS = 150
"""This many of the commonest words keep their form. The others are replaced by their class."""


class Surface(NamedTuple):
    """A key for each token. In the last three, a common word keeps its form."""

    is_word: Bools
    shape: Keys
    """A capital, a small letter, a digit, or the punctuation itself."""
    ending: Keys
    by_shape: Keys
    by_ending: Keys
    by_inflection: Keys
    """By its ending together with that of its lemma."""


def surface(tokens: Tokens, common: Vocabulary) -> Surface:
    """The surface features of each token."""
    is_word, shape, ending, long_ending, _ = tokens.forms.encode(_surface_keys)
    lemma_ending = tokens.lemmas.encode(_surface_keys)[2]
    inflection = np.where(tokens.lemma == tokens.form, long_ending, combine(lemma_ending, ending))
    is_common = common.find(tokens.form) < len(common)
    classes = (np.where(is_common, tokens.form, keys) for keys in (shape, ending, inflection))
    return Surface(is_word.astype(bool), shape, ending, *classes)


def lemma_prefixes(tokens: Tokens) -> Keys:
    """The first letters of each lemma, which words derived from each other share."""
    prefixes: Keys = tokens.lemmas.encode(_surface_keys)[4]
    return prefixes


@lru_cache(maxsize=CACHED_WORDS)
def _surface_keys(word: str) -> bytes:
    first, folded = word[:1], word.casefold()
    shape = "A" if first.isupper() else "a" if first.isalpha() else "0" if first.isdigit() else word
    keys = map(hash_affix, (shape, shape + folded[-2:], shape + folded[-3:], folded[:PREFIX]))
    return flag(first.isalnum()) + b"".join(keys)
