"""The entity grid: which entities each sentence mentions, and in what role."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..parsing.parse import Parse, Sentence
from .settings import GridSettings

ABSENT, OTHER, OBJECT, SUBJECT = range(4)
SYMBOLS = "-XOS"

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
    """Kept as its filled cells, since nearly all of a long text's grid is empty."""

    sentences: int
    entities: Sequence[str]
    """In order of first mention."""
    salient: NDArray[np.bool_]
    sentence: NDArray[np.intp]
    entity: NDArray[np.intp]
    role: NDArray[np.intp]
    """With `sentence` and `entity`, a value for each filled cell."""

    @cached_property
    def cells(self) -> NDArray[np.uint8]:
        """Roles, by sentence and entity."""
        cells = np.zeros((self.sentences, len(self.entities)), np.uint8)
        cells[self.sentence, self.entity] = self.role
        return cells

    def columns(self) -> list[str]:
        """A string of S, O, X and - for each entity."""
        symbols = bytes.maketrans(bytes(range(len(SYMBOLS))), SYMBOLS.encode())
        return [column.tobytes().translate(symbols).decode() for column in self.cells.T]


class _Mentions(NamedTuple):
    """Those of one sentence."""

    entities: list[str]
    names: list[str]
    tokens: list[int]
    """Those that bear their roles."""


def build_grid(parse: Parse, settings: GridSettings) -> Grid:
    find = _coreferent_mentions if settings.grouping == "coreference" else _nouns
    keys, names, counts, roles = [], [], [], []
    for sentence in parse:
        found = find(sentence)
        keys += found.entities
        names += found.names
        counts.append(len(found.tokens))
        roles += _roles(sentence, found.tokens, settings)
    # An entity goes by the number of its first mention, and so does a cell.
    first = np.arange(len(keys)) if settings.grouping == "none" else _firsts(keys)
    is_first = first == np.arange(len(keys))
    row, entity = np.arange(len(parse)).repeat(counts), (is_first.cumsum() - 1)[first]
    role = np.zeros(len(keys), np.intp)
    np.maximum.at(role, _firsts((row * len(keys) + entity).tolist()), np.array(roles, np.intp))
    filled = role.nonzero()
    return Grid(
        sentences=len(parse),
        entities=list(compress(names, is_first.tolist())),
        salient=np.bincount(entity) >= (settings.salience or np.inf),
        sentence=row[filled],
        entity=entity[filled],
        role=role[filled],
    )


def _firsts(keys: Sequence[Hashable]) -> NDArray[np.intp]:
    """For each key, the index at which it first occurs."""
    seen: dict[Hashable, int] = {}
    return np.fromiter(
        map(seen.setdefault, keys, range(len(keys)), strict=True), np.intp, len(keys)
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
