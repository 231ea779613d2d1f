"""Damaged copies of a good text, each with one fault at a known position.

Every kind is made in several ways, so that a detector learns the fault and not one recipe for it.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ...parsing.parse import Parse, Sentence
from .kinds import CUT_OFF, GARBLED, NEW_TOPIC, OFF_TOPIC, OUT_OF_PLACE, REPEATS, UNRELATED

FEWEST_WORDS = 5
"""The shortest sentence that is garbled, cut or repeated. A shorter one gives no evidence."""
SHORTEST_MOVE = 2
SHORTEST_SPLICE = 4
"""The fewest sentences in a text that can have two topics."""
STOPS = frozenset(".!?。।")

_Token = tuple[Sentence, int]
"""A token, by its sentence and index."""


class Damaged(NamedTuple):
    """A text with one fault put in."""

    parse: Parse
    position: int | None
    """Of the sentence at fault. None if all are."""


def damage(kind: str, text: Parse, others: Sequence[Parse], rng: Generator) -> Damaged | None:
    """A copy with one fault, or None if the text is too short or there is none to borrow from."""
    if kind in (OFF_TOPIC, NEW_TOPIC, UNRELATED) and not others:
        return None
    return _RECIPES[kind](text, others, rng)


def excerpt(text: Parse, rng: Generator) -> Parse:
    """Two or more sentences in a row, most often a few and from the start."""
    count = int(np.exp(rng.uniform(np.log(2), np.log(len(text) + 1))))
    start = 0 if rng.random() < 0.7 else int(rng.integers(len(text) - count + 1))
    return text[start : start + count]


def scrambled(sentence: Sentence, rng: Generator) -> Sentence:
    """The sentence with all but its first and last words in a random order."""
    words = _words(sentence)
    words[1:-1] = _shuffled(words[1:-1], rng)
    return _joined(words)


def _shortened(sentence: Sentence, rng: Generator, mark: bool) -> Sentence:
    """The sentence's first words, with or without the mark that ended it."""
    words = _words(sentence)
    count = max(round(rng.uniform(0.2, 0.85) * len(words)), FEWEST_WORDS - 1 if mark else 1)
    *kept, last = words[:count]
    while len(last) > 1 and not last[-1][0].forms[last[-1][1]][0].isalnum():
        last = last[:-1]
    stops = [(s, index) for s, index in words[-1][1:] if s.forms[index] in STOPS]
    return _joined([*kept, last + stops[:1] if mark else last])


def _is_long(sentence: Sentence) -> bool:
    return len(sentence.forms) >= FEWEST_WORDS and len(_words(sentence)) >= FEWEST_WORDS


def _intruder(text: Parse, others: Sequence[Parse], rng: Generator) -> Damaged | None:
    other = _choice(others, rng)
    if (source := _long_sentence(other, rng, first=1)) is None:
        return None
    position = int(rng.integers(len(text) + 1))
    # It replaces a sentence half of the time, so that the text's length tells nothing.
    return Damaged(
        [*text[:position], other[source], *text[position + int(rng.integers(2)) :]], position
    )


def _splice(text: Parse, others: Sequence[Parse], rng: Generator) -> Damaged | None:
    other = _choice(others, rng)
    if len(text) < SHORTEST_SPLICE:
        return None
    position = int(np.clip(round(len(text) * rng.beta(3, 3)), 2, len(text) - 2))
    count = len(text) - position
    start = int(rng.integers(max(len(other) - count, 0) + 1))
    return Damaged([*text[:position], *other[start : start + count]], position)


def _patchwork(text: Parse, others: Sequence[Parse], rng: Generator) -> Damaged:
    """Sentences of different texts. Half of the time, each takes up a word of the one before."""
    sources = np.resize(rng.permutation(len(others)), len(text)).tolist()
    parse = [
        others[source][min(index, len(others[source]) - 1)] for index, source in enumerate(sources)
    ]
    if rng.random() < 0.5:
        for index in range(1, len(parse)):
            taken = max(_shuffled(_words(parse[index - 1]), rng)[:3], key=_letters)
            words = _words(parse[index])
            words.insert(int(rng.integers(len(words))), taken)
            parse[index] = _joined(words)
    return Damaged(parse, None)


def _repeat(text: Parse, others: Sequence[Parse], rng: Generator) -> Damaged | None:
    """Repeat a sentence: verbatim, with words dropped or replaced, or with another opening."""
    if (source := _long_sentence(text, rng)) is None:
        return None
    first, *inner, last = _words(text[source])
    spare = _words(_choice(text, rng))
    variant = rng.integers(4)
    if variant == 1:
        inner = [word for word in inner if rng.random() > 0.25]
    elif variant == 2:
        inner = [word if rng.random() > 0.15 else _choice(spare, rng) for word in inner]
    elif variant == 3:
        first, *inner = spare[: 1 + len(inner) // 4] + inner[len(inner) // 4 :]
    position = min(source + int(rng.geometric(0.2)), len(text))
    return Damaged([*text[:position], _joined([first, *inner, last]), *text[position:]], position)


def _garble(text: Parse, others: Sequence[Parse], rng: Generator) -> Damaged | None:
    """Scramble all of a sentence or a stretch of it, or repeat one of its phrases in a loop."""
    if (position := _long_sentence(text, rng)) is None:
        return None
    words, variant = _words(text[position]), rng.integers(6)
    start = int(rng.integers(1, len(words) // 2 + 1))
    if variant == 0:
        stretch = slice(start, start + len(words) // 2 + 1)
        words[stretch] = _shuffled(words[stretch], rng)
    elif variant == 1:
        words[start:start] = words[start : start + rng.integers(1, 5)] * int(rng.integers(2, 5))
    garbled = _joined(words) if variant < 2 else scrambled(text[position], rng)
    return _replaced(text, position, garbled)


def _cut(text: Parse, others: Sequence[Parse], rng: Generator) -> Damaged | None:
    """Shorten a sentence, mostly keeping its full stop, or else truncate the text inside it."""
    if (position := _long_sentence(text, rng)) is None:
        return None
    if rng.random() < 0.15:
        return _replaced(
            text[: position + 1], position, _shortened(text[position], rng, mark=False)
        )
    return _replaced(text, position, _shortened(text[position], rng, mark=rng.random() < 0.9))


def _move(text: Parse, others: Sequence[Parse], rng: Generator) -> Damaged | None:
    if len(text) <= SHORTEST_MOVE + 1:
        return None
    source = int(rng.integers(1, len(text)))
    targets = [index for index in range(len(text)) if abs(index - source) >= SHORTEST_MOVE]
    parse, position = list(text), _choice(targets, rng)
    parse.insert(position, parse.pop(source))
    return Damaged(parse, position)


_RECIPES: dict[str, Callable[[Parse, Sequence[Parse], Generator], Damaged | None]] = {
    OFF_TOPIC: _intruder,
    NEW_TOPIC: _splice,
    UNRELATED: _patchwork,
    REPEATS: _repeat,
    GARBLED: _garble,
    CUT_OFF: _cut,
    OUT_OF_PLACE: _move,
}


def _replaced(text: Parse, position: int, sentence: Sentence) -> Damaged | None:
    if list(sentence.forms) == list(text[position].forms):
        return None
    return Damaged([*text[:position], sentence, *text[position + 1 :]], position)


def _long_sentence(text: Parse, rng: Generator, first: int = 0) -> int | None:
    positions: list[int] = rng.permutation(np.arange(first, len(text))).tolist()
    return next((index for index in positions if _is_long(text[index])), None)


def _words(sentence: Sentence) -> list[list[_Token]]:
    """The whitespace-separated words. A mark that stands alone goes with the word before it."""
    words: list[list[_Token]] = []
    spaces = _spaces(sentence)
    for index, (form, space, after) in enumerate(
        zip(sentence.forms, spaces, [*spaces[1:], " "], strict=True)
    ):
        # In a script without spaces, each token is a word.
        follows_word = index > 0 and sentence.forms[index - 1][-1].isalnum()
        opens = (space or follows_word) if form[0].isalnum() else (space and not after)
        if opens or not words:
            words.append([])
        words[-1].append((sentence, index))
    return words


def _joined(words: Sequence[Sequence[_Token]]) -> Sentence:
    """The words as one sentence. They keep their relations, though there is no tree."""
    tokens = [token for word in words for token in word]
    sources = {id(sentence): sentence for sentence, _ in tokens}
    spaces = {key: _spaces(sentence) for key, sentence in sources.items()}
    forms = [sentence.forms[index] for sentence, index in tokens]
    lemmas = [sentence.lemmas[index] for sentence, index in tokens]
    tags = [sentence.tags[index] for sentence, index in tokens]
    relations = [sentence.relations[index] for sentence, index in tokens if sentence.relations]
    if len(relations) < len(forms):
        relations = []
    text = "".join(spaces[id(s)][index] + s.forms[index] for s, index in tokens).lstrip()
    return Sentence(text, forms, lemmas, tags, [0] * len(relations), relations)


def _spaces(sentence: Sentence) -> list[str]:
    """The space, if any, before each token. Without it a detector could learn from spacing."""
    spaces, end = [], 0
    for form in sentence.forms:
        is_attached = end > 0 and sentence.text.startswith(form, end)
        spaces.append("" if is_attached else " ")
        if (start := sentence.text.find(form, end)) >= 0:
            end = start + len(form)
    return spaces


def _letters(word: Sequence[_Token]) -> int:
    return sum(len(sentence.forms[index]) for sentence, index in word)


def _choice[T](choices: Sequence[T], rng: Generator) -> T:
    return choices[int(rng.integers(len(choices)))]


def _shuffled[T](values: Sequence[T], rng: Generator) -> list[T]:
    return [values[index] for index in rng.permutation(len(values)).tolist()]
