"""The rulebook: the templates and forms that a generator may use, and what it must state."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Annotated, NamedTuple, Self

from pydantic import PlainSerializer

from ..languages import Language
from .analysis.facts import parse
from .columns.base import FAR, Form
from .lexicon import END, RANGE, START, WORDS, Phrase, phrase_of, slot_symbol
from .tokens import STOPS

LINK = "…"
"""In a template, stands for the clause before it or after it in the sentence."""

_PART = re.compile(
    r"\{\{|\}\}|\{((?:`[^`]*`|'[^']*'|[^{}:`'])+)(?::([^{}]*))?\}|[^{}]+|.", re.DOTALL
)

SymbolPairs = Annotated[frozenset[tuple[str, str]], PlainSerializer(sorted)]


class Slot(NamedTuple):
    """A gap in a template, for the value of an expression."""

    expression: str
    style: str = ""
    """WORDS, RANGE, or the name of a grammatical case."""

    def __str__(self) -> str:
        return slot_symbol(self.expression, self.style)

    @property
    def symbol(self) -> str:
        """The slot's symbol in the lexicon's phrases, which leaves out the grammatical case."""
        return slot_symbol(self.expression, self.style if self.style in (WORDS, RANGE) else "")


@dataclass(frozen=True)
class Template:
    """A sentence with slots, or one clause of a sentence that tells a chain of changes."""

    text: str
    """Such as "Low {temperature}." or "…, easing {speed:range}."."""
    when: tuple[str, ...] = ()
    """Its conditions, apart from those that the lexicon gives its words."""
    count: float = 1
    in_order: bool = True
    """Whether it must be about a later row than what was said before on its columns."""
    required: bool = False
    """Whether house rules say that a text must have it where it applies."""

    @property
    def opens(self) -> bool:
        """Whether it starts a sentence."""
        return not self.text.startswith(LINK)

    @property
    def closes(self) -> bool:
        """Whether a sentence may end with it."""
        return not self.text.endswith(LINK)

    @property
    def stop(self) -> str:
        """The mark that ends a sentence after it."""
        return self.text[-1] if self.text[-1] in STOPS else "."

    @cached_property
    def parts(self) -> tuple[str | Slot, ...]:
        """Words and slots, without the links and the final stop."""
        body = self.text.removeprefix(LINK).removesuffix(LINK).removesuffix(self.stop).rstrip()
        parts: list[str | Slot] = []
        for found in _PART.finditer(body):
            if found[1]:
                parts.append(Slot(parse(found[1]).text, (found[2] or "").strip()))
            else:
                words = found[0][0] if found[0] in ("{{", "}}") else found[0]
                parts.append(
                    f"{parts.pop()}{words}" if parts and isinstance(parts[-1], str) else words
                )
        return tuple(parts)

    def with_parts(self, parts: Iterable[str | Slot]) -> Self:
        """A copy with other words and slots."""
        body = "".join(str(part) if isinstance(part, Slot) else escaped(part) for part in parts)
        end = self.stop if self.closes else LINK
        return replace(self, text=("" if self.opens else LINK) + body + end)

    def reworded(self, change: Callable[[str], str]) -> Self:
        """A copy with a function applied to each run of its words."""
        return self.with_parts(
            part.replace(part.strip(), change(part.strip())) if isinstance(part, str) else part
            for part in self.parts
        )

    def symbols(self, language: Language) -> Phrase:
        """Its words and slots as symbols, with START and END if it opens or closes a sentence."""
        inner = [
            symbol
            for part in self.parts
            for symbol in ([part.symbol] if isinstance(part, Slot) else phrase_of(part, language))
        ]
        if self.opens:
            inner.insert(0, START)
        if self.closes:
            inner.append(END)
        return tuple(inner)


class Obligation(NamedTuple):
    """A rule that a text must state a fact, at each row where the conditions hold."""

    fact: str
    when: tuple[str, ...] = ()
    slack: float = FAR
    """How far the nearest statement may be from the value. By default any statement will do."""
    in_words: bool = False
    """Whether it needs a word, such as "frost", even where a number is given."""
    if_stated: bool = False
    """Whether it binds only a text that gives the column at all."""
    in_order: bool = False
    """Whether only the statements before and after a row count for it."""
    is_timely: bool = False
    """Whether a statement with a time counts only for the rows of that time."""
    twin: str = ""
    """The other end of a range. Where the low equals the high, one figure gives both."""
    share: float = 1
    """The share of the writers' texts that meet it."""
    is_required: bool = False
    """Whether house rules ask for it. A statement about any row where it applies then meets it."""
    told_by: tuple[str, ...] = ()
    """If it is required, the meanings of the words that meet it."""


class Option(NamedTuple):
    """A form that can fill a slot, with its count. A term is a form whose pattern has no gap."""

    form: Form
    seen: float


@dataclass
class Rulebook:
    """Everything that a generator may say, and what it must."""

    templates: list[Template]
    obligations: list[Obligation] = field(default_factory=list)
    house: list[Template] = field(default_factory=list)
    """The house's own sentences, which are written wherever they apply."""
    options: dict[str, list[Option]] = field(default_factory=dict)
    """The forms that can fill each slot."""
    joints: dict[str, list[str]] = field(default_factory=dict)
    """For each clause ending (`patterns.joint`), the clause openings (`lead`) seen after it."""
    order: SymbolPairs = frozenset()
    """Pairs of columns. A text takes up the first before the second, if it can."""
    subjects: tuple[str, ...] = ()
    """The columns that name what a text is about. A later sentence may name it again."""
    attested: SymbolPairs = frozenset()
    """The pairs of a term and a neighbouring symbol that writers used. No others are written."""
    avoided: SymbolPairs = frozenset()
    """The pairs of a label and a neighbour that writers avoid, such as "a likely"."""
    allowed: tuple[str, ...] = ()
    """Words that a text may have, beside those of the templates."""
    capitals: bool = True
    """Whether sentences open with a capital."""
    stop_space: str = ""
    """What comes before a stop. Tokenised texts have a space there."""
    final_stop: bool = True
    """Whether a text ends with a stop."""


def escaped(words: str) -> str:
    """Words with braces and links escaped, for the text of a template."""
    return words.replace("{", "{{").replace("}", "}}").replace(LINK, "...")
