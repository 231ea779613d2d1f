"""Facts: expressions over a table's columns, such as `max(speed)` or `'red' in colours`.

The syntax is a closed subset of Python's. `ast` parses it, and nothing is ever executed. A column
whose name is no identifier goes in backticks.
"""

import ast
import keyword
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any
from unicodedata import is_normalized

from pydantic_core import CoreSchema, core_schema

from ...errors import InputError
from .functions import AGGREGATES, ARITIES, DISCOURSE, ROW_FUNCTIONS

MAX_LENGTH = 2000
"""The most characters in an expression. This also bounds how deeply it can nest."""

COLUMN, CONSTANT = "column", "constant"

_OPERATORS: dict[type[ast.AST], str] = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.And: "and", ast.Or: "or",
    ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=",
    ast.In: "in", ast.NotIn: "not in",
}  # fmt: skip
_QUOTED = re.compile(r"""('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")|`((?:[^`]|``)+)`""")


@dataclass(frozen=True, eq=False)
class Fact:
    """A node of a parsed expression. Equal text gives the same object, so it hashes by identity."""

    text: str
    operator: str
    """A function's name, an operator's symbol, COLUMN or CONSTANT."""
    operands: tuple[Fact, ...] = ()
    value: Any = None
    """A column's name, or a constant."""
    columns: tuple[str, ...] = field(init=False)
    by_row: bool = field(init=False)
    """Whether its value depends on the row that a clause is about."""
    by_discourse: bool = field(init=False)
    """Whether its value depends on what the text has said so far."""

    def __post_init__(self) -> None:
        named = [self.value] if self.operator == COLUMN else []
        named += [column for operand in self.operands for column in operand.columns]
        whole = self.operator in (*AGGREGATES, "said") or self.is_membership
        by_row = self.operator in (COLUMN, "change", *ROW_FUNCTIONS) or (
            not whole and any(operand.by_row for operand in self.operands)
        )
        by_discourse = self.operator in DISCOURSE or any(o.by_discourse for o in self.operands)
        vars(self).update(
            columns=tuple(dict.fromkeys(named)), by_row=by_row, by_discourse=by_discourse
        )

    def __repr__(self) -> str:
        return self.text

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: Any) -> CoreSchema:
        """Store a fact as its text."""
        as_text = core_schema.to_string_ser_schema(when_used="always")
        return core_schema.no_info_plain_validator_function(parse, serialization=as_text)

    @property
    def is_membership(self) -> bool:
        """Whether it asks if any row of a column has a value: `'red' in colours`."""
        return self.operator in ("in", "not in") and self.operands[1].operator != CONSTANT

    @property
    def is_about_time(self) -> bool:
        """Whether it asks when a row is, other than at the start or the end of the series."""
        is_time = self.subject.operator in ("hour", "weekday", "position")
        return is_time and self.by_row and self.operator != "=="

    @property
    def picks_row(self) -> bool:
        """Whether it singles a row out by its rank, as `speed == max(speed)` does."""
        ranks = {operand.operator for operand in self.operands} & {"max", "min", "rank"}
        return self.operator == "==" and self.by_row and bool(ranks)

    @property
    def is_step(self) -> bool:
        """Whether it compares a row with the one before or after it."""
        return any(operand.operator in ("step", "next") for operand in self.operands)

    @property
    def picked(self) -> Fact:
        """The column, for a fact such as `max(speed)` that gives one of its cells. Otherwise the
        fact."""
        is_pick = self.operator in ("min", "max", "first", "last")
        return self.operands[0] if is_pick and self.operands[0].operator == COLUMN else self

    @property
    def is_inexact(self) -> bool:
        """Whether its value may have endless decimals."""
        is_ratio = self.operator in ("/", "mean") or any(o.is_inexact for o in self.operands)
        return is_ratio and self.operator != "round"

    @cached_property
    def subject(self) -> Fact:
        """The fact that a condition is about: `max(speed)` in `34 <= max(speed)`."""
        if self.operator in ("not", "and", "given", "within", *_OPERATORS.values()):
            variables = [operand for operand in self.operands if operand.operator != CONSTANT]
            if self.operator not in "+-*/" and len({v.subject for v in variables}) == 1:
                return variables[0].subject
        return self


def conjuncts(*facts: Fact) -> tuple[Fact, ...]:
    """The distinct conditions that `and` joins in some facts."""
    parts = (conjuncts(*fact.operands) if fact.operator == "and" else [fact] for fact in facts)
    return tuple(dict.fromkeys(part for inner in parts for part in inner))


def conjunction(facts: Iterable[Fact]) -> str:
    """The expression that joins some conditions with `and`."""
    return " and ".join(f"({f})" if f.operator == "or" else f.text for f in conjuncts(*facts))


def renamed(fact: Fact, names: Mapping[str, str]) -> Fact:
    """The fact with other names for its columns."""
    value = names[fact.value] if fact.operator == COLUMN else fact.value
    return _node(fact.operator, tuple(renamed(operand, names) for operand in fact.operands), value)


def name(column: str) -> str:
    """A column's name as it is written in an expression, in backticks if need be."""
    # Python's parser would change a name that is not in this normal form.
    if is_normalized("NFKC", column) and column.isidentifier() and not keyword.iskeyword(column):
        return column
    return f"`{column.replace('`', '``')}`"


def constant(value: Any) -> str:
    """A number, a text or a tuple of them as it is written in an expression."""
    if isinstance(value, tuple):
        return f"({', '.join(map(constant, value))}{',' if len(value) == 1 else ''})"
    return repr(value) if isinstance(value, str) else f"{value + 0.0:.12g}"


@lru_cache(maxsize=1 << 16)
def parse(text: str) -> Fact:
    """The fact that an expression names. Raises InputError if it is not in the language."""
    if len(text) > MAX_LENGTH:
        raise InputError(f"An expression may have at most {MAX_LENGTH:,} characters.")
    quoted: dict[str, str] = {}

    def hide(found: re.Match[str]) -> str:
        if found[1]:
            return found[1]
        placeholder = f"_column_{len(quoted)}_"
        quoted[placeholder] = found[2].replace("``", "`")
        return placeholder

    try:
        return _convert(ast.parse(_QUOTED.sub(hide, text).strip(), mode="eval").body, quoted)
    except SyntaxError, ValueError, OverflowError, RecursionError, MemoryError:
        raise InputError(
            f"{text!r} is not an expression. Compare with ==, join with a lower-case "
            "`and`, put text in 'quotes', and put a "
            "column whose name has spaces in `backticks`."
        ) from None


def _convert(node: ast.expr, quoted: dict[str, str]) -> Fact:
    def operands(*nodes: ast.expr) -> tuple[Fact, ...]:
        return tuple(_convert(child, quoted) for child in nodes)

    match node:
        case ast.Name(id=column):
            return _node(COLUMN, value=quoted.get(column, column))
        case ast.Constant() | ast.Tuple() | ast.List() | ast.UnaryOp(ast.USub(), ast.Constant()):
            return _node(CONSTANT, value=_literal(ast.literal_eval(node)))
        case ast.UnaryOp(ast.USub(), operand):
            return _node("-", (_node(CONSTANT, value=0.0), *operands(operand)))
        case ast.UnaryOp(ast.Not(), operand):
            return _node("not", operands(operand))
        case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
            return _node(_OPERATORS[type(op)], operands(left, right))
        case ast.BoolOp(op, values):
            return _node(_OPERATORS[type(op)], operands(*values))
        case ast.Compare(left, ops, rights) if all(type(op) in _OPERATORS for op in ops):
            sides = operands(left, *rights)
            links = [_node(_OPERATORS[type(op)], sides[n : n + 2]) for n, op in enumerate(ops)]
            return links[0] if len(links) == 1 else _node("and", tuple(links))
        case ast.Call(ast.Name(id=function), arguments, []):
            return _call(function, operands(*arguments))
    raise SyntaxError


def _literal(value: Any) -> Any:
    if isinstance(value, tuple | list):
        return tuple(map(_literal, value))
    if isinstance(value, bool) or not isinstance(value, int | float | str):
        raise ValueError
    return value if isinstance(value, str) else float(value)


def _call(function: str, operands: tuple[Fact, ...]) -> Fact:
    if function not in ARITIES:
        raise InputError(f"There is no function {function}(). Use {', '.join(sorted(ARITIES))}.")
    if len(operands) not in ARITIES[function]:
        counts = " or ".join(map(str, ARITIES[function]))
        raise InputError(f"{function}() takes {counts} arguments, not {len(operands)}.")
    if function in DISCOURSE and any(operand.operator != COLUMN for operand in operands):
        raise InputError(f"{function}() takes a column.")
    if function in (*AGGREGATES, *ROW_FUNCTIONS) and any(o.by_discourse for o in operands):
        raise InputError(f"{function}() cannot take change() or said().")
    return _node(function, operands)


_NODES: dict[str, Fact] = {}


def _node(operator: str, operands: tuple[Fact, ...] = (), value: Any = None) -> Fact:
    if operator in (COLUMN, CONSTANT):
        text = name(value) if operator == COLUMN else constant(value)
    elif operator in ARITIES:
        text = f"{operator}({', '.join(operand.text for operand in operands)})"
    else:
        parts = [_bracketed(operand, operator, index) for index, operand in enumerate(operands)]
        text = f"not {parts[0]}" if operator == "not" else f" {operator} ".join(parts)
    return _NODES.setdefault(text, Fact(text, operator, operands, value))


def _bracketed(operand: Fact, operator: str, index: int) -> str:
    inner, outer = _precedence(operand.operator), _precedence(operator)
    binds = inner > outer or (inner == outer and not index and operator in "+-*/")
    return operand.text if binds else f"({operand.text})"


def _precedence(operator: str) -> int:
    levels = {"or": 0, "and": 1, "not": 2, "+": 4, "-": 4, "*": 5, "/": 5}
    return levels.get(operator, 3 if operator in _OPERATORS.values() else 6)
