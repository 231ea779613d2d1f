"""Tokenisation. A token keeps the space before it, so that joining tokens gives the text back."""

import re
from collections.abc import Sequence
from functools import lru_cache

_TOKEN = re.compile(
    r"""\ ?(?:
        (?:[01]?\d|2[0-4])(?::[0-5]\d)+(?!\d)    # a time, unlike the score 3:1
      | (?:(?<![\w%°)])[-−])?\d+(?:[.,]\d+)*    # a dash is a minus unless it follows a value
      | (?i:(?<!\w)(?:[cdjlmnst]|\w*qu)['’](?=[aeiouyhàâéèêîô]))    # an elided word, as in d'ouest
      | (?:(?<=\w)['’])?[^\W\d_]+               # a word, or an ending such as 's
      | \S
    )""",
    re.VERBOSE,
)
DASHES = frozenset("-–—")
STOPS = frozenset(".!?")
VOWELS = frozenset("aeiou")
PAUSES = frozenset(",;") | STOPS


def tokenize(text: str) -> list[str]:
    """Split a text into words, numbers, times and marks."""
    return _TOKEN.findall(" " + " ".join(text.split()))


def offsets(text: str, tokens: Sequence[str]) -> list[tuple[int, int]]:
    """The start and end of each token in its text."""
    found, end = [], 0
    for token in map(str.strip, tokens):
        start = text.index(token, end)
        end = start + len(token)
        found.append((start, end))
    return found


def spell(tokens: Sequence[str]) -> str:
    """Join tokens into a text."""
    return "".join(tokens).strip()


@lru_cache(maxsize=1 << 16)
def fold(token: str) -> str:
    """A token in lower case, without its space."""
    return token.strip().casefold()


@lru_cache(maxsize=1 << 16)
def stem(token: str) -> str:
    """A word without its final vowel. This pools jak, jaka and jaku with no dictionary."""
    word = fold(token)
    return word[:-1] if len(word) > 3 and word[-1] in VOWELS else word


def ending(word: str) -> str:
    """A word's final vowel, such as "-a", or "-" for any consonant. It approximates agreement."""
    return f"-{word[-1]}" if word[-1] in VOWELS else "-"


def is_word(token: str) -> bool:
    """Whether a token is a word or a number, and not a mark."""
    return token[-1].isalnum()


def ends_sentence(tokens: Sequence[str], index: int) -> bool:
    """Whether the token at an index is a stop that ends a sentence."""
    if tokens[index].strip() not in STOPS:
        return False
    if index + 1 == len(tokens):
        return True
    following = tokens[index + 1]
    # Where sentences open with capitals, a stop before anything else ends an abbreviation.
    return following[0] == " " and (following[1].isupper() or not tokens[0][1].isupper())


def capitalise(text: str) -> str:
    """The text with its first letter in upper case."""
    return text[:1].upper() + text[1:]
