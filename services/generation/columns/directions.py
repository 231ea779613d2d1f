"""The type of compass directions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from ...languages.compass import POINT, POINTS, arc, turn
from ...readers.items import VARIABLE
from ..tokens import DASHES, fold, tokenize
from .base import FAR, Form, Span, Stated, ValueType, after_ending, pattern_of


@dataclass(kw_only=True)
class Direction(ValueType):
    """A compass direction, whose value is in degrees or is the word for a variable wind."""

    kind: Literal["direction"] = "direction"
    names: tuple[str, ...] = POINTS["en"]
    """The sixteen points as the texts spell them, whatever the data does."""
    stride: int = 1
    """The step between the points that texts use: 2 if they use only eight."""
    variable: str | None = None
    """The texts' word for a variable direction."""

    @property
    def reach(self) -> float:
        return 2 * POINT

    @property
    def standard_unit(self) -> float:
        return POINT

    def find(self, tokens: Sequence[str], values: Sequence[Any]) -> Iterator[Span]:
        for index, token in enumerate(tokens):
            if self.variable and fold(token) == fold(self.variable):
                yield Span(index, index + 1, VARIABLE)
        points = list(self._points(tokens))
        while points:
            start, end, first = points.pop(0)
            end, last = after_ending(tokens, end), first
            if points and points[0][0] == end + 1 and fold(tokens[end]) in DASHES:
                _, end, last = points.pop(0)
                end = after_ending(tokens, end)
            yield Span(start, end, arc(first * POINT, last * POINT))

    def miss(self, stated: Stated, value: Any) -> float:
        if isinstance(stated, str) or not isinstance(value, float):
            return 0 if stated == value else FAR
        low, high = stated
        return max(0, abs(turn((low + high) / 2, value)) - (high - low) / 2)

    def features(self, value: Any) -> list[str]:
        if isinstance(value, str):
            return [value]
        point = round(value / POINT) % 16
        return [POINTS["en"][point], f"{point % 4} points past a cardinal one"]

    def form(self, tokens: Sequence[str], stated: Stated, value: Any) -> Form | None:
        if isinstance(stated, str) or not isinstance(value, float):
            return Form("{}") if stated == value else None
        points = list(self._points(tokens))
        offsets = ((point - self._nearest(value) + 8) % 16 - 8 for _, _, point in points)
        return Form(pattern_of(tokens, points), offsets=tuple(offsets))

    def spell(self, form: Form, value: Any) -> tuple[str, Stated] | None:
        if isinstance(value, str):
            return (self.variable, value) if self.variable and form == Form("{}") else None
        points = [(self._nearest(value) + offset) % 16 for offset in form.offsets]
        words = form.pattern.format(*(self.names[point] for point in points))
        return words, arc(points[0] * POINT, points[-1] * POINT)

    def show(self, value: Any) -> str:
        return (
            self.names[round(value / POINT) % 16] if isinstance(value, float) else value or "empty"
        )

    def _nearest(self, value: float) -> int:
        return round(value / POINT / self.stride) * self.stride

    def _points(self, tokens: Sequence[str]) -> Iterator[tuple[int, int, int]]:
        """The start, end and point of each name. Names in words may have any letter case."""
        words = [fold(token) if len(self.names[0]) > 1 else token.strip() for token in tokens]
        start = 0
        while start < len(words):
            spellings = self._spellings.get(words[start], ())
            found = [(s, p) for s, p in spellings if words[start : start + len(s)] == s]
            if found:
                yield start, start + len(found[0][0]), found[0][1]
            start += len(found[0][0]) if found else 1

    @cached_property
    def _spellings(self) -> dict[str, list[tuple[list[str], int]]]:
        """The tokens and the point of each name, by its first token, the longest first."""
        index: dict[str, list[tuple[list[str], int]]] = {}
        for name in sorted(self.names, key=len, reverse=True):
            words = [fold(t) if len(self.names[0]) > 1 else t.strip() for t in tokenize(name)]
            index.setdefault(words[0], []).append((words, self.names.index(name)))
        return index
