"""Feature hashing: words, and combinations of words, as 64-bit keys.

Stored models hold these keys, so the functions here must never change.
"""

import hashlib

import numpy as np
from numpy.typing import NDArray

from .arrays import Ints

Keys = NDArray[np.uint64]
"""Hashes of words or of combinations of them. They are the same in every process."""

_MIX = np.uint64(0x9E3779B97F4A7C15)
_SALTS = np.arange(32, dtype=np.uint64) * _MIX


def hash_text(text: str) -> bytes:
    """The eight bytes of a string's key."""
    return hashlib.blake2b(text.encode(), digest_size=8).digest()


def combine(first: Keys, second: Keys) -> Keys:
    """A key for each ordered pair."""
    return (first ^ (first >> np.uint64(29))) * _MIX + second


def stack_keys(*templates: Keys, rows: Ints | None = None) -> Keys:
    """A column for each feature template, salted so that a word's keys differ between columns.

    `rows` selects some of the rows.
    """
    if rows is not None:
        templates = tuple(keys.take(rows) for keys in templates)
    stacked: Keys = np.add(np.array(templates).T, _SALTS[: len(templates)], order="C")
    return stacked
