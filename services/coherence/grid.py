"""The entity grid: which entities each sentence mentions, and in what role."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import compress, count, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..parsing.parse import Parse, Sentence
from .arrays import Bools, Ints, chunks
from .settings import GridSettings

ABSENT, OTHER, OBJECT, SUBJECT = range(4)
SYMBOLS = "-XOS"
_TO_SYMBOLS = bytes.maketrans(bytes(range(len(SYMBOLS))), SYMBOLS.encode())

NOUNS = frozenset({"NOUN", "PROPN"})

# Universal Dependencies' labels, then those of spaCy's English models.
_ROLES = {
    "nsubj": SUBJECT,
    **dict.fromkeys(["obj", "iobj", "nsubj:pass"], OBJECT),
    **dict.fromkeys(["dobj", "dative", "nsubjpass"], OBJECT),
}
_INSIDE_PHRASE = frozenset({"flat", "compound", "appos", "conj"})


@dataclass(frozen=True)
class Grid:
    """The grid of one text, or those of several texts of one length side by side.

    It is stored as its filled cells, since nearly all of a long text's grid is empty.
    """

    texts: int
    sentences: int
    """In each text."""
    entities: Sequence[str]
    """Text by text, in order of first mention."""
    text: Ints
    """By entity."""
    salient: Bools
    """By entity."""
    sentence: Ints
    """By filled cell, like `entity` and `role`. Sentences are numbered through all the texts."""
    entity: Ints
    role: Ints

    @cached_property
    def roles(self) -> NDArray[np.uint8]:
        """The dense grid, by entity and sentence of its text."""
        roles = np.zeros((len(self.entities), self.sentences), np.uint8)
        roles[self.entity, self.sentence % self.sentences] = self.role
        return roles

    @cached_property
    def salience_class(self) -> Ints:
        """By entity, the index of its class: 1 if it is salient, and otherwise 0."""
        return self.salient.astype(np.intp)

    def columns(self) -> list[str]:
        """A string of S, O, X and - for each entity."""
        written = self.roles.tobytes().translate(_TO_SYMBOLS).decode()
        return [written[part] for part in chunks(len(written), max(self.sentences, 1))]

    def spans(self) -> list[slice]:
        """Each text's range among the entities."""
        edges = self.text.searchsorted(np.arange(self.texts + 1)).tolist()
        return [slice(start, end) for start, end in pairwise(edges)]


class _Mentions(NamedTuple):
    """The mentions of entities in one sentence."""

    entities: list[str]
    names: list[str]
    tokens: list[int]
    """The token that bears each mention's role."""


def build_grid(parse: Parse, settings: GridSettings) -> Grid:
    """The entity grid of one text."""
    return build_grids([parse], settings)


def build_grids(parses: Sequence[Parse], settings: GridSettings) -> Grid:
    """The entity grids of texts that have the same number of sentences."""
    find = _coreferent_mentions if settings.grouping == "coreference" else _nouns
    names: list[str] = []
    first_mentions: list[int] = []
    counts, roles = [], []
    for parse in parses:
        seen: dict[str, int] = {}
        for sentence in parse:
            mentions = find(sentence)
            numbers = count(len(names))
            first_mentions += map(seen.setdefault, mentions.entities, numbers, strict=False)
            names += mentions.names
            counts.append(len(mentions.tokens))
            roles += _roles(sentence, mentions.tokens, settings)
    mention = np.arange(len(names))
    first = mention if settings.grouping == "none" else np.array(first_mentions, np.intp)
    is_first = first == mention
    row, entity = np.arange(len(counts)).repeat(counts), (is_first.cumsum() - 1)[first]
    # A cell goes by its first mention, and takes the strongest role among all its mentions.
    _, cell_first, cell = np.unique(row * len(names) + entity, True, True)
    role = np.zeros(len(names), np.intp)
    np.maximum.at(role, cell_first[cell], np.array(roles, np.intp))
    filled = role.nonzero()
    return Grid(
        texts=len(parses),
        sentences=len(parses[0]),
        entities=list(compress(names, is_first.tolist())),
        text=row[is_first] // max(len(parses[0]), 1),
        salient=np.bincount(entity) >= (settings.salience or np.inf),
        sentence=row[filled],
        entity=entity[filled],
        role=role[filled],
    )


def _nouns(sentence: Sentence) -> _Mentions:
    tokens = [token for token, tag in enumerate(sentence.tags) if tag in NOUNS]
    lemmas = [sentence.lemmas[token].casefold() for token in tokens]
    return _Mentions(lemmas, lemmas, tokens)


def _coreferent_mentions(sentence: Sentence) -> _Mentions:
    found = _Mentions([], [], [])
    for entity, start, end in sorted(sentence.mentions, key=lambda mention: mention.start):
        span = range(start - 1, end)
        tops = (t for t in span if sentence.heads and not start <= sentence.heads[t] <= end)
        token = next(tops, span[-1])
        found.entities.append(entity)
        found.names.append(sentence.lemmas[token].casefold())
        found.tokens.append(token)
    return found


def _roles(sentence: Sentence, tokens: list[int], settings: GridSettings) -> list[int]:
    if not (settings.roles and sentence.relations):
        return [OTHER] * len(tokens)
    if settings.head_roles:
        tokens = [_phrase_head(sentence, token) for token in tokens]
    return [_role(sentence.relations[token]) for token in tokens]


@lru_cache(maxsize=1024)
def _role(relation: str) -> int:
    return _ROLES.get(relation) or _ROLES.get(relation.partition(":")[0], OTHER)


def _phrase_head(sentence: Sentence, token: int) -> int:
    # Bounded, because the heads in a user's file may form a cycle.
    for _ in sentence.heads:
        relation = sentence.relations[token].partition(":")[0]
        if relation not in _INSIDE_PHRASE or not sentence.heads[token]:
            break
        token = sentence.heads[token] - 1
    return token
