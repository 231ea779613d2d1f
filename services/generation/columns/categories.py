"""The type of categories (names, labels, yes and no) and of lists of them."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, ClassVar, Literal

from ...readers.items import members
from ..tokens import fold, is_word, spell, tokenize
from .base import FAR, Form, Span, Stated, ValueType, after_ending, pattern_of
from .inflection import Case, inflect, may_be_inflected

LETTER_CASES: dict[str, Callable[[str], str]] = {
    "kept": str,
    "lower": str.lower,
    "upper": str.upper,
}
MAX_SMALL_CATEGORY = 6
"""The most values of a small category, such as yes and no, as opposed to names."""
MAX_KNOWN_VALUES = 200
"""How many of a column's values are stored, so that a false one is noticed in a text."""


@dataclass(kw_only=True)
class Category(ValueType):
    """A category or a list. A mention of a list states the members that it gives, joined by
    commas."""

    kind: Literal["category"] = "category"
    listed: bool = False
    """Whether a cell is a list, and its values are tuples."""
    known: tuple[str, ...] = ()
    codes: tuple[str, ...] = ()
    """The `shape` of the values that texts never spell out, though they do the column's others."""
    letter_case: str = "kept"
    compass: bool = False
    """Whether most values are ranges of compass points, which take endings as points do."""
    cases: dict[str, Case] = field(default_factory=dict)
    """The grammatical cases that texts put its values in, by name."""
    aliases: dict[str, str] = field(default_factory=dict)
    """The value of each alternative spelling that house rules give."""

    graded: ClassVar[bool] = False

    @property
    def is_small(self) -> bool:
        """Whether it has a few values, such as yes and no, rather than names."""
        return not self.listed and len(self.known) <= MAX_SMALL_CATEGORY

    def overlaps(self, other: Category) -> bool:
        """Whether the other holds mostly the same names, as home and away sides do."""
        return 2 * len({*self.known} & {*other.known}) > len(self.known)

    def find(self, tokens: Sequence[str], values: Sequence[Any]) -> Iterator[Span]:
        given = [value for value in dict.fromkeys(values) if value is not None]
        inflects = self.language.inflects_names and not self.compass
        if self.listed:
            yield from self._runs(tokens, [member for value in given for member in value], True)
            return
        yield from self._labels(tokens, given, known=True, inflected=inflects)
        for span in self._labels(tokens, list(self.aliases), False, False) if self.aliases else ():
            yield span._replace(stated=self.aliases[str(span.stated)])
        for value in given:
            if len(parts := members(value)) > 1:
                for run in self._runs(tokens, parts, known=False):
                    is_whole = {*members(str(run.stated))} == {*parts}
                    yield run._replace(stated=value) if is_whole else run

    def miss(self, stated: Stated, value: Any) -> float:
        if stated == value or value is None:
            return 0 if stated == value else FAR
        parts = value if self.listed else members(value)
        return 0 if set(members(str(stated))) <= set(parts) else FAR

    def features(self, value: Any) -> list[str]:
        size = f"a list of {min(len(value if self.listed else members(value)), 3)}"
        return [size] if self.listed else [value, f"{len(value)} letters" if self.compass else size]

    def form(self, tokens: Sequence[str], stated: Stated, value: Any) -> Form | None:
        if self.compass:
            return Form("{}" + spell(tokens[len(_spelling(str(stated))) :]))
        parts = members(str(stated))
        holes = sorted(self._labels(tokens, parts, known=False, inflected=False))
        if set(parts) != set(value if self.listed else members(value)):
            return Form("{}", partial=True) if not self.listed and len(parts) == 1 else None
        if len(parts) == 1 or len(holes) != len(parts):
            return Form("{}")
        separators = pattern_of(tokens, holes).split("{}")[1:-1]
        if not self.listed and set(separators) == {", "}:
            return Form("{}")
        return Form("{}".join(["", *separators[:-1][:1], separators[-1], ""]))

    def default_forms(self) -> list[Form]:
        middle, last = self.language.list_separators
        lists = [Form(f"{{}}{last}{{}}"), Form(f"{{}}{middle}{{}}{last}{{}}")]
        return [Form("{}"), *lists] if self.listed else [Form("{}")]

    def spell(self, form: Form, value: Any) -> tuple[str, Stated] | None:
        holes = form.pattern.count("{}")
        parts = value if self.listed else members(value) if holes > 1 else (value,)
        parts = members(value)[:1] if form.partial else parts
        if min(len(parts), 3) != holes or not (
            form.variant or set(self.codes).isdisjoint(map(shape, parts))
        ):
            return None
        words = []
        for part in parts:
            word = inflect(part, self.cases[form.variant], self.language) if form.variant else part
            if word is None:
                return None
            words.append(LETTER_CASES[self.letter_case](word))
        if holes == 3:
            words[1:-1] = [form.pattern.split("{}")[1].join(words[1:-1])]
        return form.pattern.format(*words), ", ".join(value) if self.listed else value

    def _labels(
        self, tokens: Sequence[str], labels: Sequence[str], known: bool, inflected: bool
    ) -> Iterator[Span]:
        """The mentions of some labels, and of the column's `known` ones if that is asked for."""
        words = tuple(map(fold, tokens))
        index = _by_first_letters(tuple(labels))
        for start, word in enumerate(words):
            for label in index.get(word[:2], ()):
                if end := _match(tokens, words, start, label, inflected):
                    yield Span(start, after_ending(tokens, end) if self.compass else end, label)
            for label in self._known.get(word[:2], ()) if known else ():
                if label not in labels and (end := _match(tokens, words, start, label, False)):
                    yield Span(start, after_ending(tokens, end) if self.compass else end, label)

    def _runs(self, tokens: Sequence[str], labels: Sequence[str], known: bool) -> Iterator[Span]:
        """The runs of list members that follow one another, each as one span."""
        found = sorted(self._labels(tokens, labels, known, False), key=lambda s: (s.start, -s.end))
        run: Span | None = None
        for span in found:
            if run and span.start < run.end:
                continue
            gap = spell(tokens[run.end : span.start]).casefold() if run else ""
            if run and gap.strip(",;/& ") in ("", *self.language.conjunctions):
                run = Span(run.start, span.end, f"{run.stated}, {span.stated}")
                continue
            if run:
                yield run
            run = span
        if run:
            yield run

    @cached_property
    def _known(self) -> dict[str, list[str]]:
        return _by_first_letters(self.known)


def shape(label: str) -> str:
    """A label with 0 in place of each number."""
    return re.sub(r"\d+", "0", label)


def _match(
    tokens: Sequence[str], words: Sequence[str], start: int, label: str, inflected: bool
) -> int:
    """The end of the label if it stands at `start`, or else 0. Its hyphens are optional."""
    spelling = _spelling(label)
    end = start + len(spelling)
    if words[start:end] != spelling:
        end = start
        for expected in (word for word in spelling if word != "-"):
            if start < end < len(words) and words[end] == "-":
                end += 1
            if end == len(words):
                return 0
            if words[end] != expected and not (
                inflected and may_be_inflected(words[end], expected)
            ):
                return 0
            end += 1
    # An abbreviation takes its ending after a colon or a hyphen: TPS:n, HNK-a.
    mark, ending = [*tokens[end : end + 2], "", ""][:2]
    attached = mark == ":" or (mark == "-" and label[-1].isupper() and len(ending) <= 3)
    return end + 2 if inflected and attached and ending.isalpha() and ending.islower() else end


@lru_cache(maxsize=1 << 14)
def _spelling(label: str) -> tuple[str, ...]:
    return tuple(map(fold, tokenize(label)))


@lru_cache(maxsize=1 << 12)
def _by_first_letters(labels: tuple[str, ...]) -> dict[str, list[str]]:
    index: dict[str, list[str]] = {}
    for label in labels:
        if any(map(is_word, _spelling(label))):
            index.setdefault(_spelling(label)[0][:2], []).append(label)
    return index
