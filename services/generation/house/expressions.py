"""Parses and type-checks a person's conditions and sentences against the columns of a table."""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches

from ...errors import InputError
from ...readers.diagnostics import quoted_list
from ...readers.items import Column
from ..analysis.facts import COLUMN, CONSTANT, Fact, conjuncts, parse, renamed
from ..analysis.functions import AGGREGATES
from ..lexicon import RANGE, WORDS
from ..rulebook import LINK, Slot, Template
from ..tokens import STOPS

NUMBER, TEXT, TIME, TRUTH, LIST = "a number", "text", "a time", "a condition", "a list"
ANY = "a direction"
"""The kind of a direction, which is degrees or a word such as VRB."""

_KINDS = {"number": NUMBER, "step": NUMBER, "time": TIME, "direction": ANY}
_SIGNATURES: dict[tuple[str, ...], tuple[str | None, str | None]] = {
    ("+", "-", "*", "/", "abs", "round", "sum", "mean", "median", "spread", "rank"): (
        NUMBER,
        NUMBER,
    ),
    ("hour", "weekday", "day", "month", "year"): (TIME, NUMBER),
    ("weekday_name", "month_name"): (TIME, TEXT),
    ("and", "or", "not", "any", "all"): (TRUTH, TRUTH),
    ("within",): (NUMBER, TRUTH),
    ("plural",): (NUMBER, TEXT),
    ("point", "date"): (None, TEXT),
    ("count", "step", "change", "position"): (None, NUMBER),
    ("given", "said"): (None, TRUTH),
    ("min", "max", "first", "last", "next"): (None, None),
}
"""The kinds that operators take and give. None takes any kind and gives it back. Others compare."""


class Expressions:
    """Reads expressions over a table's columns. Each method raises InputError for a mistake."""

    def __init__(self, columns: Sequence[Column]) -> None:
        self._columns = {column.name.casefold(): column for column in columns}

    def column(self, name: str) -> Column:
        """The column with a name, in any letter case."""
        if column := self._columns.get(name.casefold()):
            return column
        names = [column.name for column in self._columns.values()]
        close = "".join(f" Did you mean {match}?" for match in get_close_matches(name, names, n=1))
        raise InputError(
            f"there is no column {name!r}.{close} The columns are {quoted_list(names)}. "
            "A value that is text goes in 'quotes'."
        )

    def conditions(self, text: str | None) -> tuple[Fact, ...]:
        """The conditions that `and` joins in a text."""
        if text is None:
            return ()
        fact = self.fact(text)
        if (kind := self._kind(fact)) != TRUTH:
            raise InputError(f"{fact} is {kind}, not a condition. Compare it, or ask given(...).")
        return conjuncts(fact)

    def template(self, text: str) -> Template:
        """The template of a text, with a final stop and with each slot in its canonical
        spelling."""
        written = Template(text if text[-1] in (*STOPS, LINK) else f"{text}.")
        bare = text.replace("{{", "").replace("}}", "")
        if bare.count("{") != bare.count("}") or "{}" in bare:
            raise InputError(
                "a slot is an expression in braces, as in {max(speed)}. Double a brace to write it."
            )
        if not written.parts:
            raise InputError("the sentence is empty.")
        return written.with_parts(
            self._slot(part) if isinstance(part, Slot) else part for part in written.parts
        )

    def _slot(self, slot: Slot) -> Slot:
        fact = self.fact(slot.expression)
        kind = self._kind(fact)
        if kind == TRUTH or fact.by_discourse or not fact.columns:
            raise InputError(f"{{{fact}}} is no value of the table, so it cannot fill a slot.")
        if slot.style not in ("", WORDS, RANGE) and not (kind == TEXT and "_" in slot.style):
            raise InputError(
                f"there is no style {slot.style!r}. Use {{{fact}}} or {{{fact}:words}}."
            )
        return Slot(fact.text, slot.style)

    def fact(self, text: str) -> Fact:
        """The fact of an expression, with its columns spelled as the table has them."""
        fact = parse(text)
        return renamed(fact, {name: self.column(name).name for name in fact.columns})

    def _kind(self, fact: Fact) -> str:
        if fact.operator == COLUMN:
            return _KINDS.get(self.column(fact.value).kind, TEXT)
        if fact.operator == CONSTANT:
            return {float: NUMBER, str: TEXT}.get(type(fact.value), LIST)
        kinds = [self._kind(operand) for operand in fact.operands]
        signature = next((s for names, s in _SIGNATURES.items() if fact.operator in names), None)
        if signature is None:
            sides = list(self._sides(fact, kinds))
            if {NUMBER, TRUTH, TIME} & {*sides} and len({*sides} - {ANY}) > 1:
                hint = " Use a part of the time, as in hour(time) >= 12." if TIME in sides else ""
                raise InputError(f"{fact} compares {' with '.join(sides)}.{hint}")
            return TRUTH
        takes, gives = signature
        for index, (operand, kind) in enumerate(zip(fact.operands, kinds, strict=True)):
            # The second argument of an aggregate is a condition on the rows.
            wanted = TRUTH if index and fact.operator in AGGREGATES else takes
            if wanted and kind != wanted and (kind, wanted) != (ANY, NUMBER):
                raise InputError(f"in {fact}, {operand} is {kind}, where {wanted} is needed.")
        return gives or kinds[0]

    def _sides(self, fact: Fact, kinds: Sequence[str]) -> Iterator[str]:
        """The kinds on the sides of a comparison. A list has the kinds of its members."""
        for operand, kind in zip(fact.operands, kinds, strict=True):
            if kind == LIST:
                yield from {NUMBER if isinstance(v, float) else TEXT: 0 for v in operand.value}
            else:
                yield kind
