"""Damaged copies of a good text, each with one fault in a known place.

Every kind is made in several ways, so that a detector learns the fault and not one recipe for it.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ...parsing.parse import Parse, Sentence
from .kinds import CUT_OFF, GARBLED, NEW_TOPIC, OFF_TOPIC, OUT_OF_PLACE, REPEATS, UNRELATED

FEWEST_WORDS = 5
"""In a sentence that is garbled, cut or repeated. Less leaves no trace to learn from."""
SHORTEST_MOVE = 2
SHORTEST_SPLICE = 4
"""Sentences in a text that can have two topics."""
STOPS = frozenset(".!?。।")

_Piece = tuple[Sentence, int]
"""A token, by its sentence and index."""


class Damaged(NamedTuple):
    parse: Parse
    place: int | None
    """Of the sentence at fault. None if all are."""


def damage(kind: str, text: Parse, others: Sequence[Parse], rng: Generator) -> Damaged | None:
    """None if the text is too short for this kind, or there is no other text to borrow from."""
    if kind in (OFF_TOPIC, NEW_TOPIC, UNRELATED) and not others:
        return None
    return _RECIPES[kind](text, others, rng)


def excerpt(text: Parse, rng: Generator) -> Parse:
    """Two or more sentences in a row, most often a few and from the start."""
    count = int(np.exp(rng.uniform(np.log(2), np.log(len(text) + 1))))
    start = 0 if rng.random() < 0.7 else int(rng.integers(len(text) - count + 1))
    return text[start : start + count]


def scrambled(sentence: Sentence, rng: Generator) -> Sentence:
    """With all but its first and last words in a random order."""
    words = _words(sentence)
    words[1:-1] = _shuffled(words[1:-1], rng)
    return _joined(words)


def _shortened(sentence: Sentence, rng: Generator, mark: bool) -> Sentence:
    """Its first words, with or without the mark that ended it."""
    words = _words(sentence)
    count = max(round(rng.uniform(0.2, 0.85) * len(words)), FEWEST_WORDS - 1 if mark else 1)
    *kept, last = words[:count]
    while len(last) > 1 and not last[-1][0].forms[last[-1][1]][0].isalnum():
        last = last[:-1]
    stops = [(s, at) for s, at in words[-1][1:] if s.forms[at] in STOPS]
    return _joined([*kept, last + stops[:1] * mark])


def _is_long(sentence: Sentence) -> bool:
    return len(sentence.forms) >= FEWEST_WORDS and len(_words(sentence)) >= FEWEST_WORDS


def _intruder(text: Parse, others: Sequence[Parse], rng: Generator) -> Damaged | None:
    other = _one(others, rng)
    if (source := _long_sentence(other, rng, first=1)) is None:
        return None
    place = int(rng.integers(len(text) + 1))
    # It takes a sentence's place half of the time, so that the text's length tells nothing.
    return Damaged([*text[:place], other[source], *text[place + int(rng.integers(2)) :]], place)


def _splice(text: Parse, others: Sequence[Parse], rng: Generator) -> Damaged | None:
    other = _one(others, rng)
    if len(text) < SHORTEST_SPLICE:
        return None
    place = int(np.clip(round(len(text) * rng.beta(3, 3)), 2, len(text) - 2))
    count = len(text) - place
    start = int(rng.integers(max(len(other) - count, 0) + 1))
    return Damaged([*text[:place], *other[start : start + count]], place)


def _patchwork(text: Parse, others: Sequence[Parse], rng: Generator) -> Damaged:
    """Sentences of different texts. Half of the time, each takes up a word of the one before."""
    sources = np.resize(rng.permutation(len(others)), len(text)).tolist()
    parse = [others[source][min(at, len(others[source]) - 1)] for at, source in enumerate(sources)]
    if rng.random() < 0.5:
        for at in range(1, len(parse)):
            taken = max(_shuffled(_words(parse[at - 1]), rng)[:3], key=_letters)
            words = _words(parse[at])
            words.insert(int(rng.integers(len(words))), taken)
            parse[at] = _joined(words)
    return Damaged(parse, None)


def _repeat(text: Parse, others: Sequence[Parse], rng: Generator) -> Damaged | None:
    """Word for word, with words left out, or with its opening or some words from elsewhere."""
    if (source := _long_sentence(text, rng)) is None:
        return None
    first, *inner, last = _words(text[source])
    spare = _words(_one(text, rng))
    way = rng.integers(4)
    if way == 1:
        inner = [word for word in inner if rng.random() > 0.25]
    elif way == 2:
        inner = [word if rng.random() > 0.15 else _one(spare, rng) for word in inner]
    elif way == 3:
        first, *inner = spare[: 1 + len(inner) // 4] + inner[len(inner) // 4 :]
    place = min(source + int(rng.geometric(0.2)), len(text))
    return Damaged([*text[:place], _joined([first, *inner, last]), *text[place:]], place)


def _garble(text: Parse, others: Sequence[Parse], rng: Generator) -> Damaged | None:
    """With its words scrambled, all or a stretch of them, or with a phrase in a loop."""
    if (place := _long_sentence(text, rng)) is None:
        return None
    words, way = _words(text[place]), rng.integers(6)
    start = int(rng.integers(1, len(words) // 2 + 1))
    if way == 0:
        stretch = slice(start, start + len(words) // 2 + 1)
        words[stretch] = _shuffled(words[stretch], rng)
    elif way == 1:
        words[start:start] = words[start : start + rng.integers(1, 5)] * int(rng.integers(2, 5))
    garbled = _joined(words) if way < 2 else scrambled(text[place], rng)
    return _replaced(text, place, garbled)


def _cut(text: Parse, others: Sequence[Parse], rng: Generator) -> Damaged | None:
    """In the text with its full stop, or as at a length limit: the text ends there, with none."""
    if (place := _long_sentence(text, rng)) is None:
        return None
    if rng.random() < 0.15:
        return _replaced(text[: place + 1], place, _shortened(text[place], rng, mark=False))
    return _replaced(text, place, _shortened(text[place], rng, mark=rng.random() < 0.9))


def _move(text: Parse, others: Sequence[Parse], rng: Generator) -> Damaged | None:
    if len(text) <= SHORTEST_MOVE + 1:
        return None
    source = int(rng.integers(1, len(text)))
    targets = [at for at in range(len(text)) if abs(at - source) >= SHORTEST_MOVE]
    parse, place = list(text), _one(targets, rng)
    parse.insert(place, parse.pop(source))
    return Damaged(parse, place)


_RECIPES: dict[str, Callable[[Parse, Sequence[Parse], Generator], Damaged | None]] = {
    OFF_TOPIC: _intruder,
    NEW_TOPIC: _splice,
    UNRELATED: _patchwork,
    REPEATS: _repeat,
    GARBLED: _garble,
    CUT_OFF: _cut,
    OUT_OF_PLACE: _move,
}


def _replaced(text: Parse, place: int, sentence: Sentence) -> Damaged | None:
    if list(sentence.forms) == list(text[place].forms):
        return None
    return Damaged([*text[:place], sentence, *text[place + 1 :]], place)


def _long_sentence(text: Parse, rng: Generator, first: int = 0) -> int | None:
    places: list[int] = rng.permutation(np.arange(first, len(text))).tolist()
    return next((at for at in places if _is_long(text[at])), None)


def _words(sentence: Sentence) -> list[list[_Piece]]:
    """What stands between spaces. A mark that stands alone goes with the word before it."""
    words: list[list[_Piece]] = []
    spaces = _spaces(sentence)
    for at, (form, space, after) in enumerate(
        zip(sentence.forms, spaces, [*spaces[1:], " "], strict=True)
    ):
        # In a script without spaces, each token is a word.
        follows_word = at > 0 and sentence.forms[at - 1][-1].isalnum()
        opens = (space or follows_word) if form[0].isalnum() else (space and not after)
        if opens or not words:
            words.append([])
        words[-1].append((sentence, at))
    return words


def _joined(words: Sequence[Sequence[_Piece]]) -> Sentence:
    """The words as one sentence. They keep their relations, though there is no tree."""
    pieces = [piece for word in words for piece in word]
    sources = {id(sentence): sentence for sentence, _ in pieces}
    spaces = {key: _spaces(sentence) for key, sentence in sources.items()}
    forms = [sentence.forms[at] for sentence, at in pieces]
    lemmas = [sentence.lemmas[at] for sentence, at in pieces]
    tags = [sentence.tags[at] for sentence, at in pieces]
    relations = [sentence.relations[at] for sentence, at in pieces if sentence.relations]
    if len(relations) < len(forms):
        relations = []
    text = "".join(spaces[id(s)][at] + s.forms[at] for s, at in pieces).lstrip()
    return Sentence(text, forms, lemmas, tags, [0] * len(relations), relations)


def _spaces(sentence: Sentence) -> list[str]:
    """What stands before each token: nothing or a space. Odd spacing would give a copy away."""
    spaces, end = [], 0
    for form in sentence.forms:
        is_attached = end > 0 and sentence.text.startswith(form, end)
        spaces.append("" if is_attached else " ")
        if (start := sentence.text.find(form, end)) >= 0:
            end = start + len(form)
    return spaces


def _letters(word: Sequence[_Piece]) -> int:
    return sum(len(sentence.forms[at]) for sentence, at in word)


def _one[T](choices: Sequence[T], rng: Generator) -> T:
    return choices[int(rng.integers(len(choices)))]


def _shuffled[T](values: Sequence[T], rng: Generator) -> list[T]:
    return [values[at] for at in rng.permutation(len(values)).tolist()]
