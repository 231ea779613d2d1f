"""Trees from tags alone, by merging the most frequent adjacent pair (Chen and Tseng 2006)."""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count

from .grammar import Symbol, Tree, unused_name

TagPair = tuple[Symbol | str, Symbol | str]


def merge_tags(texts: Sequence[Sequence[Tree | str]]) -> list[Tree]:
    """A tree for each text, under S. A token is `(tag, (word,))`, or a word that is its own tag.

    The most frequent pair becomes P0, the next P1, until no pair repeats. Of equally frequent
    pairs the first met wins.
    """
    taken = {label for text in texts for token in text for label in _labels(token)}
    chain = _LinkedTexts(texts)
    names = (unused_name(f"P{number}", taken) for number in count())
    queue = sorted((chain.rank(pair), pair) for pair in chain.repeated(list(chain.positions)))
    while queue:
        # A pair's rank only ever worsens, so it is enough to check the one that comes up.
        rank, pair = heapq.heappop(queue)
        changed = [pair]
        if chain.repeated(changed) and rank == chain.rank(pair):
            changed = chain.merge(pair, next(names))
        for other in chain.repeated(changed):
            heapq.heappush(queue, (chain.rank(other), other))
    start = unused_name("S", taken)
    return [(start, rest) for rest in chain.texts()]


def words_of(tree: Tree) -> list[str]:
    """The words of a tree, from left to right."""
    return [node for node in _walk(tree) if isinstance(node, str)]


def _labels(tree: Tree | str) -> list[str]:
    return [node[0] for node in _walk(tree) if not isinstance(node, str)]


def _walk(tree: Tree | str) -> Iterator[Tree | str]:
    stack = [tree]
    while stack:
        yield (node := stack.pop())
        if not isinstance(node, str):
            stack += reversed(node[1])


class _LinkedTexts:
    """All texts as one linked list, indexed by tag pair so that a merge touches only its uses."""

    def __init__(self, texts: Sequence[Sequence[Tree | str]]) -> None:
        self._nodes: list[Tree | str] = [""]
        self._tags: list[Symbol | str | None] = [None]
        for text in texts:
            self._nodes += [*text, ""]
            self._tags += [*(t if isinstance(t, str) else Symbol(t[0]) for t in text), None]
        self._next = list(range(1, len(self._tags) + 1))
        self._previous = list(range(-1, len(self._tags) - 1))
        self.positions: defaultdict[TagPair, set[int]] = defaultdict(set)
        for index in range(len(self._tags) - 1):
            if pair := self._pair(index):
                self.positions[pair].add(index)

    def repeated(self, pairs: Sequence[TagPair]) -> list[TagPair]:
        """Those of the pairs that occur at least twice."""
        return [p for p in pairs if len(self.positions[p]) > 1 and len(self._apart(p)) > 1]

    def rank(self, pair: TagPair) -> tuple[int, int, int]:
        """The pair's sort key: the most frequent first, and then the earliest."""
        starts = self._apart(pair)
        # A stale rank may tie with a fresh one, and pairs cannot be compared.
        return -len(starts), starts[0], id(self.positions[pair])

    def merge(self, pair: TagPair, name: str) -> list[TagPair]:
        """Replace each use of a pair with a new node, and return the pairs that this makes."""
        made: dict[TagPair, None] = {}
        for left in self._apart(pair):
            before, right = self._previous[left], self._next[left]
            for index in before, left, right:
                if old := self._pair(index):
                    self.positions[old].remove(index)
            self._nodes[left] = name, (self._nodes[left], self._nodes[right])
            self._tags[left] = Symbol(name)
            self._next[left] = after = self._next[right]
            self._previous[after] = left
            for index in before, left:
                if new := self._pair(index):
                    self.positions[new].add(index)
                    made[new] = None
        return list(made)

    def texts(self) -> Iterator[tuple[Tree | str, ...]]:
        """The top-level nodes of each text."""
        text: list[Tree | str] = []
        index = 0
        while (index := self._next[index]) < len(self._tags):
            if self._tags[index] is None:
                yield tuple(text)
                text = []
            else:
                text.append(self._nodes[index])

    def _pair(self, index: int) -> TagPair | None:
        if (left := self._tags[index]) is None or (right := self._tags[self._next[index]]) is None:
            return None
        return left, right

    def _apart(self, pair: TagPair) -> list[int]:
        """Where the pair stands, in order, with no overlap: `a a a` holds `a a` once."""
        starts = sorted(self.positions[pair])
        if pair[0] != pair[1]:
            return starts
        apart = starts[:1]
        for index in starts[1:]:
            if index != self._next[apart[-1]]:
                apart.append(index)
        return apart
