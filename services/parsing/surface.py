"""A sentence's surface tokens, recovered by aligning its words with its text.

A parse stores syntactic words, such as "de" and "el". The text has their multiword token, "del".
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import accumulate, pairwise
from typing import NamedTuple

import regex

from .parse import Sentence

# Between two letters of a script that puts spaces between words, or before the "'s" of "Ana's".
_INSIDE_TOKEN = regex.compile(
    r"""
    (?<=(?P<letter>[[\p{L}\p{M}]--[\p{lb=ID}\p{lb=CJ}\p{lb=NS}\p{lb=SA}]])) (?&letter)
    | (?<=[\w.]) ['’] (?&letter)
    """,
    regex.VERBOSE | regex.V1,
)


class Token(NamedTuple):
    """A surface token, which spans the words `first` to `last`, from 1 and inclusive."""

    first: int
    last: int
    form: str
    space_after: bool


def tokens(sentence: Sentence) -> Iterator[Token]:
    """The surface tokens in order. A word that cannot be aligned with the text is its own token."""
    text, forms = sentence.text, sentence.forms
    for (start, left), (end, right) in pairwise(_token_borders(sentence)):
        written = text[left:right].strip()
        space_after = right == len(text) or text[right] == " "
        if end - start > 1 and written and " " not in written:
            yield Token(start + 1, end, written, space_after)
        else:
            for n in range(start + 1, end + 1):
                yield Token(n, n, forms[n - 1], space_after or n < end)


def _token_borders(sentence: Sentence) -> list[tuple[int, int]]:
    """The borders of tokens, each as a count of words and the offset in the text after them."""
    text, forms = sentence.text, [form.replace(" ", "") for form in sentence.forms]
    ends = [0, *(index for index, character in enumerate(text, 1) if character != " ")]
    borders = list(accumulate(map(len, forms), initial=0))
    cuts = [(0, 0)]
    for in_words, in_text, size in _matches("".join(forms), text.replace(" ", "")):
        for count in range(bisect_left(borders, in_words), bisect_right(borders, in_words + size)):
            offset = ends[in_text + borders[count] - in_words]
            is_new = cuts[-1][0] < count < len(forms) and cuts[-1][1] < offset < len(text)
            if is_new and not _is_inside_token(sentence, count, offset):
                cuts.append((count, offset))
    return [*cuts, (len(forms), len(text))]


def _matches(words: str, text: str) -> list[tuple[int, int, int]]:
    """The blocks that two strings share, each as its start in both and its length."""
    if words == text:
        return [(0, 0, len(text))]
    return list(SequenceMatcher(None, words, text, autojunk=False).get_matching_blocks())


def _is_inside_token(sentence: Sentence, count: int, offset: int) -> bool:
    """Whether the word after the first `count` is in the same token as the one before it."""
    text = sentence.text
    is_possessive = text[offset] in "'’" and sentence.tags[count] == "PART"  # The students' union
    is_clitic = sentence.tags[count] != "PUNCT" and _INSIDE_TOKEN.match(text, offset)
    return is_possessive or bool(is_clitic)
