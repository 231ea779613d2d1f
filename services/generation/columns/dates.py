"""The type of calendar dates. Its values are ISO dates, and its forms are the writers' patterns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, ClassVar, Literal

from ..analysis.dates import date_fields, find_dates
from .base import FAR, Form, Span, Stated, ValueType


@dataclass(kw_only=True)
class Date(ValueType):
    """A calendar date. A mention states the parts that it gives, as in "day=7 month=2"."""

    kind: Literal["date"] = "date"

    graded: ClassVar[bool] = False

    def find(self, tokens: Sequence[str], values: Sequence[Any]) -> Iterator[Span]:
        for written in find_dates(tokens, self.language):
            yield Span(written.start, written.end, _stated(written.parts))

    def miss(self, stated: Stated, value: Any) -> float:
        if not isinstance(stated, str) or not isinstance(value, str):
            return FAR
        return 0 if set(stated.split()) <= set(_stated(self._parts(value)).split()) else FAR

    def features(self, value: Any) -> list[str]:
        return ["a day of one digit" if value[-2] == "0" else "a day of two digits"]

    def form(self, tokens: Sequence[str], stated: Stated, value: Any) -> Form | None:
        dates = find_dates(tokens, self.language)
        return next(
            (Form(written.pattern) for written in dates if _stated(written.parts) == stated), None
        )

    def default_forms(self) -> list[Form]:
        return [Form(self.language.date_pattern)]

    def spell(self, form: Form, value: Any) -> tuple[str, Stated]:
        parts = {part: n for part, n in self._parts(value).items() if f"{{{part}" in form.pattern}
        fields = date_fields(date.fromisoformat(value), self.language)
        return form.pattern.format(**fields), _stated(parts)

    def _parts(self, value: str) -> dict[str, int]:
        day = date.fromisoformat(value)
        return {"day": day.day, "month": day.month, "year": day.year, "weekday": day.weekday()}


def _stated(parts: dict[str, int]) -> str:
    return " ".join(f"{part}={number}" for part, number in sorted(parts.items()))
