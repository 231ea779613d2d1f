"""The base class of value types, and the forms in which values are written."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

from ... import languages
from ..analysis.facts import Fact, parse

FAR = 1e15
"""A stand-in for infinity, which JSON lacks: the open end of a bound, or an unlimited miss."""

Stated = tuple[float, float] | str
"""What words state: an interval (of a direction, clockwise), or a category."""


class Span(NamedTuple):
    """Tokens that spell a value."""

    start: int
    end: int
    stated: Stated


class Form(NamedTuple):
    """A way to write values of a type. It holds no value, so it also suits unseen ones."""

    pattern: str
    """A format string, with {} for the value, each end of a range or each member of a list."""
    fixed: Stated | None = None
    """What the pattern states if it is words alone, such as "8 or less"."""
    offsets: tuple[int, ...] = (0,)
    """How many units each {} lies above the first number, or points clockwise of the direction."""
    digit: int | None = None
    """The last digit of the first number, where writers prefer round ones to the nearest."""
    decimals: int = 0
    """The number of decimals, which is negative for rounding to tens and hundreds."""
    padding: int = 0
    exponent: int = 0
    """The power of ten of the scale word after a number: 6 for "million"."""
    partial: bool = False
    """Whether it gives only the first part of a cell such as "Leeds, England"."""
    variant: str = ""
    """For a number, "words", "ordinal" or "ordinal words". For a category, its case's name."""

    def __str__(self) -> str:
        """Its name in a grammar, such as "x-x+4, x ends in 8"."""
        if self.fixed is not None or "{}" not in self.pattern:
            return self.pattern
        ends = [f"x{offset:+}" if offset else "x" for offset in self.offsets]
        details = {
            self.pattern.format(*ends, "y", "z"): True,
            f"x ends in {self.digit}": self.digit is not None,
            f"to {10.0**-self.decimals:g}": self.decimals,
            f"{self.padding} digits": self.padding,
            f"in units of 1e{self.exponent}": self.exponent,
            "first part": self.partial,
            self.variant: self.variant,
        }
        return ", ".join(detail for detail, applies in details.items() if applies)


@dataclass(kw_only=True)
class ValueType(ABC):
    """A fact that a slot can hold, with what was learned of how texts give it."""

    name: str
    """A column's name, or the expression of a fact that is computed from columns."""
    expression: str
    language_code: str = "en"
    attribute: bool = False
    """Whether it is the same in every row of a series."""
    literal: bool = False
    """Whether texts spell its values out, rather than use words for them or never state them."""
    tolerance: float = 0
    """How far a statement may miss the data and be true, in the data's unit."""

    leeway: tuple[float, float] = (0, 0)
    """How far below and above a person's number the data may lie, if that exceeds the tolerance."""

    graded: ClassVar[bool] = True
    """Whether its values lie on a scale, so that terms for them can fill the same slot."""

    @cached_property
    def fact(self) -> Fact:
        """The parsed expression."""
        return parse(self.expression)

    @cached_property
    def key(self) -> str:
        """What a text has covered once it gives this fact: its column, or else its expression."""
        return self.fact.columns[0] if len(self.fact.columns) == 1 else self.expression

    @cached_property
    def language(self) -> languages.Language:
        """The language of the texts."""
        return languages.get(self.language_code)

    @property
    def reach(self) -> float:
        """How far a mention may miss a cell and still be aligned with it."""
        return self.tolerance

    @property
    def standard_unit(self) -> float:
        """The unit of standardised differences: about the least change that is worth a mention."""
        return 1

    def find(self, tokens: Sequence[str], values: Sequence[Any]) -> Iterator[Span]:
        """The spans that may spell a value of this type. `values` are those of the text's
        series."""
        return iter(())

    @abstractmethod
    def miss(self, stated: Stated, value: Any) -> float:
        """How far the value lies outside what was stated."""

    def true(self, stated: Stated, value: Any) -> bool:
        """Whether the value is within the tolerance of what was stated."""
        return self.miss(stated, value) <= self.tolerance * (1 + 1e-9) + 1e-9

    def with_leeway(self, stated: Stated) -> Stated:
        """What was stated, widened by the writers' leeway."""
        if isinstance(stated, str):
            return stated
        below, above = (max(side - self.tolerance, 0) for side in self.leeway)
        return stated[0] - below, stated[1] + above

    def passes(self, stated: Stated, value: Any) -> bool:
        """Whether the value is within the writers' leeway of what was stated."""
        return self.true(self.with_leeway(stated), value)

    def centre(self, stated: Stated) -> float | str:
        """The middle of a stated interval, or the stated category."""
        return stated if isinstance(stated, str) else (stated[0] + stated[1]) / 2

    def features(self, value: Any) -> list[str]:
        """The classes that a value is in, for the choices that depend on it."""
        return [str(value)]

    @abstractmethod
    def form(self, tokens: Sequence[str], stated: Stated, value: Any) -> Form | None:
        """The form in which these tokens give the value, or None if it does not generalise."""

    def default_forms(self) -> list[Form]:
        """The forms for values that no learned form suits, the plainest first."""
        return [Form("{}")]

    @abstractmethod
    def spell(self, form: Form, value: Any) -> tuple[str, Stated] | None:
        """The words and what they state, or None if the form cannot give such a value."""

    def say(self, form: Form, value: Any) -> tuple[str, Stated] | None:
        """Like `spell`, but it also takes a missing value or a fixed form."""
        if value is None:
            return None
        return self.spell(form, value) if form.fixed is None else (form.pattern, form.fixed)

    def show(self, value: Any) -> str:
        """The value as it is written in messages."""
        return shown(value)


def shown(value: Any) -> str:
    """Any value as it is written in messages."""
    if isinstance(value, float):
        return f"{value:.12g}"
    return ", ".join(value) if isinstance(value, tuple) else str(value or "empty")


def pattern_of(tokens: Sequence[str], holes: Iterable[Sequence[Any]]) -> str:
    """The tokens as a format string, with {} for each hole. A hole is (start, end, ...)."""
    parts = [token.replace("{", "{{").replace("}", "}}") for token in tokens]
    for start, end, *_ in holes:
        space = " " if tokens[start].startswith(" ") else ""
        parts[start:end] = [space + "{}", *[""] * (end - start - 1)]
    return "".join(parts).strip()


def after_ending(tokens: Sequence[str], index: int) -> int:
    """The index after an ending such as the 'ly of W'ly, if one stands at `index`."""
    is_ending = index < len(tokens) and tokens[index][0] in "'’" and len(tokens[index]) > 2
    return index + 1 if is_ending else index
