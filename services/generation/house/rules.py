"""The format of a rules file. It is TOML, and nothing in it is ever executed."""

import pathlib
import re
import tomllib
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property, lru_cache
from typing import Annotated, Any

from pydantic import Field, StringConstraints, ValidationError

from ...errors import InputError
from ...models.base import Settings
from .phrases import Phrases, Replacer

CHARACTERS = 4_000_000
"""The most characters in a rules file."""

Path = tuple[str | int, ...]
"""The keys and indices that lead to a value in the file."""
Words = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=2000, pattern=r"^[^\x00]*$"),
]
Count = Annotated[float, Field(gt=0, le=1e9)]


class RuleError(InputError):
    """A mistake in a rules file, with the path of the value that has it."""

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(cause)
        self.path = path


class WordRule(Settings):
    """A `[[words]]` table: a phrase and the condition that it means."""

    say: Words
    when: Words
    count: Count | None = None


class SentenceRule(Settings):
    """A `[[sentences]]` table: a template and its condition."""

    text: Words
    when: Words | None = None
    required: bool = False
    count: Count | None = None

    @property
    def is_own(self) -> bool:
        """Whether it is written wherever it applies. One with a count is drawn by that weight."""
        return self.required or self.count is None


class OwedRule(Settings):
    """An `[[owed]]` table: an obligation, as a printed rulebook has it."""

    fact: Words
    when: Words | None = None
    within: Annotated[float, Field(ge=0)] | None = None
    in_words: bool = False
    if_stated: bool = False
    in_order: bool = False
    is_timely: bool = False
    twin: str = ""
    share: Annotated[float, Field(ge=0, le=1)] = 1


class ColumnRules(Settings):
    """A `[columns.NAME]` table."""

    valid: tuple[float, float]


class HouseRules(Settings):
    """A whole rules file."""

    complete: bool = False
    """Whether the file has all the sentences and obligations, so that none is learned beside."""
    ban: tuple[Words, ...] = ()
    allow: tuple[Words, ...] = ()
    require: tuple[Words, ...] = ()
    replace: dict[Words, Words] = Field(default={})
    columns: dict[str, ColumnRules] = Field(default={})
    forms: dict[Words, tuple[Words, ...]] = Field(default={})
    words: tuple[WordRule, ...] = ()
    sentences: tuple[SentenceRule, ...] = ()
    owed: tuple[OwedRule, ...] = ()

    @cached_property
    def banned(self) -> Phrases:
        """The phrases of `ban`."""
        return Phrases(self.ban)

    @cached_property
    def allowed(self) -> Phrases:
        """The phrases of `allow`."""
        return Phrases(self.allow)

    @cached_property
    def replaced(self) -> Replacer:
        """The replacer of `[replace]`."""
        return Replacer(self.replace)


_TABLES: dict[str, type[Settings]] = {
    "words": WordRule,
    "sentences": SentenceRule,
    "owed": OwedRule,
    "columns": ColumnRules,
}


def source_of(file: pathlib.Path) -> str:
    """The text of a rules file. Raises InputError if it is too long or not UTF-8."""
    try:
        with file.open(encoding="utf-8-sig") as stream:
            source = stream.read(CHARACTERS + 1)
    except UnicodeError:
        raise InputError(f"{file} is not UTF-8 text, which TOML must be. Save it so.") from None
    if len(source) > CHARACTERS:
        raise InputError(f"{file} has more than {CHARACTERS:,} characters, which is the limit.")
    return source


@lru_cache(maxsize=4)
def read(source: str | None, name: str = "the rules") -> HouseRules:
    """Parse and validate the text of a rules file. `name` is used in messages."""
    try:
        values = tomllib.loads(source or "")
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        found = re.fullmatch(r"(.*) \(at (?:line (\d+).*|end of document)\)", str(error))
        cause, line = found.groups() if found else ("It is nested too deeply", 1)
        line = line or len((source or "").splitlines())
        hint = 'Use straight "quotes", lower-case true, and [[double brackets]] for each sentence.'
        raise InputError(f"In {name}, line {line}: not valid TOML ({cause}). {hint}") from None
    with located(source, name):
        try:
            return HouseRules.model_validate(values)
        except ValidationError as error:
            raise _rule_error(error) from None


@contextmanager
def located(source: str | None, name: str = "the rules") -> Iterator[None]:
    """Turn a `RuleError` into an InputError with the number of its line."""
    try:
        yield
    except RuleError as rule_error:
        line = line_of(source or "", rule_error.path)
        raise InputError(f"In {name}, line {line}: {rule_error}") from None


@contextmanager
def at(*path: str | int) -> Iterator[None]:
    """Turn an InputError into a `RuleError` at this path in the file."""
    try:
        yield
    except RuleError:
        raise
    except InputError as error:
        raise RuleError(path, str(error)) from None


def line_of(source: str, path: Path) -> int:
    """The line of a value, found by parsing prefixes of the file, since `tomllib` keeps no
    positions."""
    lines, whole = source.split("\n"), tomllib.loads(source)
    while not _has(whole, path):
        path = path[:-1]

    def is_reached(count: int) -> bool:
        for end in range(count, len(lines) + 1):
            for closing in ("", "]"):
                with suppress(tomllib.TOMLDecodeError):
                    return _has(tomllib.loads("\n".join([*lines[:end], closing])), path)
        return True

    return max(bisect_left(range(len(lines)), True, key=is_reached), 1)


def _has(value: Any, path: Sequence[str | int]) -> bool:
    try:
        for key in path:
            value = value[key]
    except LookupError, TypeError:
        return False
    return True


def _rule_error(error: ValidationError) -> RuleError:
    # A misspelled key is also a missing one, and the spelling is the cause.
    first = min(error.errors(), key=lambda detail: detail["type"] != "extra_forbidden")
    path = first["loc"]
    key = next(part for part in reversed(path) if isinstance(part, str) and part != "[key]")
    if first["type"] == "extra_forbidden":
        known = (_TABLES[str(path[0])] if path[1:] else HouseRules).model_fields
        cause = f"there is no key {key!r} here. Use {', '.join(known)}."
        if key in HouseRules.model_fields:
            cause += f" Put {key} above the first [table]."
    elif path[0] in ("replace", "forms") and key in HouseRules.model_fields and path[1:]:
        cause = f"put {key} above the first [table]."
    elif path[0] == "columns" and len(path) == 2:
        cause = f"write [columns.{key}], and under it valid = [lowest, highest]."
    elif first["type"] == "missing":
        cause = f"{key} is missing." if path[-1] == key else f"{key} takes two numbers: [0, 150]."
    elif first["type"] == "tuple_type":
        cause = f"{key} takes a list, in [brackets]."
        if key in ("words", "sentences", "owed"):
            cause = f"each entry opens with [[{key}]], in double brackets."
    else:
        cause = f"{key}: {first['msg'][0].lower()}{first['msg'][1:]}."
    return RuleError(path, cause)
