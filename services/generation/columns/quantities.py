"""The types that texts state in digits: numbers, and times of day."""

from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import floor
from statistics import quantiles
from typing import Any, Literal

import numpy as np

from ..analysis.functions import nearest, round_off
from ..sampling import sampled
from ..tokens import spell
from .base import FAR, Form, Stated, ValueType, pattern_of
from .number_format import NumberFormat
from .zones import Zones

SMALL = 12
"""Whole numbers up to this may be written in words, so each is a feature of its own."""

TimePart = Literal["hour", "weekday", "month", "year"]


@dataclass(kw_only=True)
class Quantity(ValueType):
    """A value that texts give in digits, with their unit, rounding and typical error."""

    notation: NumberFormat = field(default_factory=NumberFormat)
    scale: float = 1
    shift: float = 0
    """With `scale`, the conversion from the data's unit to that of the texts."""
    decimals: int = 0
    """The number of decimals that texts give."""
    grouped: bool = True
    """False where texts set no thousands apart in this quantity, as in years."""
    scaled: bool = False
    """Whether texts give it with scale words."""
    centred: tuple[int, ...] = (0,)
    """The widths at which writers centre a range on the value, and do not round its ends."""
    bias: float = 0
    """How far above the data the texts run. This and the fields below are in the data's unit."""
    scatter: float = 0
    """The typical error of a mention, after the bias is removed."""
    spread: float = 1
    """The standard deviation of the values."""
    cuts: tuple[float, ...] = (0, 0)
    """The lowest value, the deciles and the highest."""

    @property
    def unit(self) -> float:
        """The unit of the last digit in the texts, converted to the data's unit."""
        return float(10.0**-self.decimals / self.scale)

    @property
    def reach(self) -> float:
        return max(3 * self.scatter, self.tolerance)

    @property
    def standard_unit(self) -> float:
        return self.spread / 5

    def measure(self, values: Sequence[Any]) -> None:
        """Set `spread` and `cuts` from the training values."""
        numbers = [value for value in values if isinstance(value, float)] or [0.0]
        sample = sampled(numbers, 20_000)
        deciles = quantiles([*sample, sample[0]], n=10, method="inclusive")
        lowest = min(numbers)
        inner = sorted({cut for q in deciles if (cut := float(f"{q:.4g}")) > lowest})
        self.cuts = (lowest, *inner, max(numbers))
        self.spread = (float(np.std(sample)) if self.cuts[0] < self.cuts[-1] else 0) or 1.0

    def in_data_unit(self, number: float) -> float:
        """Convert a number from the texts' unit to the data's."""
        return number if abs(number) == FAR else round_off((number - self.shift) / self.scale)

    def miss(self, stated: Stated, value: Any) -> float:
        if isinstance(stated, str) or not isinstance(value, float):
            return FAR
        return max(stated[0] - value - self.bias, value + self.bias - stated[1], 0)

    def centre(self, stated: Stated) -> float:
        low, high = map(float, stated)
        if low == -FAR:
            low = min(self.cuts[0], high)
        if high == FAR:
            high = max(self.cuts[-1], low)
        return (low + high) / 2

    def features(self, value: Any) -> list[str]:
        cuts = self.cuts[1:-1]
        reached = bisect(cuts, value)
        written = round((value * self.scale + self.shift) * 10**self.decimals)
        return [
            f"at least {cuts[reached - 1]:g}" if reached else "among the lowest",
            f"a number ending in {written % 10}",
            *([f"{value:g}"] if abs(value) <= SMALL and value.is_integer() else []),
        ]

    def form(self, tokens: Sequence[str], stated: Stated, value: Any) -> Form | None:
        if FAR in (-float(stated[0]), stated[1]):
            return Form(spell(tokens), fixed=stated)
        numerals = self.notation.numerals(tokens, self.language)
        first = numerals[0]
        if first.variant == "words" and stated == (0, 0):
            return Form(spell(tokens).lower(), fixed=stated)  # "Zero" does not imply "one".
        digits = next((t.strip(" -−") for t in tokens if t[-1].isdecimal()), "")
        if first.variant == "clock":
            return Form("{}:{}", padding=digits.index(":")) if len(tokens) == 1 else None
        decimals = first.decimals if first.exponent else first.decimals or min(self.decimals, 0)
        ends = [round(numeral.value * 10 ** (decimals - first.exponent)) for numeral in numerals]
        width = ends[-1] - ends[0]
        whole = digits.partition(self.notation.mark)[0]
        return Form(
            pattern_of(tokens, numerals),
            offsets=(0, width)[: len(numerals)],
            digit=None if width in self.centred or first.variant else ends[0] % 10,
            decimals=decimals,
            padding=len(whole) if whole.startswith("0") and len(whole) > 1 else 0,
            exponent=first.exponent,
            variant=first.variant,
        )

    def default_forms(self) -> list[Form]:
        exponents = sorted(set(self.language.scale_exponents.values())) if self.scaled else []
        scaled = [Form("{}", decimals=1, exponent=exponent) for exponent in exponents]
        return [Form("{}", decimals=0 if self.scaled else self.decimals), *scaled]

    def spell(self, form: Form, value: Any) -> tuple[str, Stated] | None:
        if form.pattern == "{}:{}":
            hours, minutes = divmod(round(value * 60), 60)
            return f"{str(hours).zfill(form.padding)}:{minutes:02}", (value, value)
        number = ((value + self.bias) * self.scale + self.shift) / 10**form.exponent
        ideal = number * 10**form.decimals - form.offsets[-1] / 2
        if form.digit is None:
            first = nearest(ideal)
        else:
            first = nearest((ideal - form.digit) / 10) * 10 + form.digit
        ends = [(first + offset) / 10**form.decimals for offset in form.offsets]
        words = [self._numeral(form, end) for end in ends]
        below_zero = ends[0] < 0 <= min(self.cuts[0] * self.scale + self.shift, number)
        if below_zero or None in words:
            return None
        # "3.4 billion" stands for all that rounds to it.
        margin = 0.5 * 10.0**-form.decimals if form.exponent else 0
        low, high = (end * 10**form.exponent for end in (ends[0] - margin, ends[-1] + margin))
        return form.pattern.format(*words), (self.in_data_unit(low), self.in_data_unit(high))

    def _numeral(self, form: Form, number: float) -> str | None:
        language = self.language
        if form.variant.endswith("words"):
            table = language.numerals if form.variant == "words" else language.ordinals
            return table.get(int(number)) if number.is_integer() else None
        digits = self.notation.write(number, form.decimals, form.padding, self.grouped)
        if form.variant == "ordinal":
            return digits + (language.ordinal_suffix(int(number)) or "")
        if not form.exponent:
            return digits
        word = language.scale_word(form.exponent, abs(number))
        outgrown = abs(number) >= 1000 and language.scale_word(form.exponent + 3, 1.0)
        return f"{digits} {word}" if word and abs(number) >= 1 and not outgrown else None


@dataclass(kw_only=True)
class Number(Quantity):
    """A measured or computed number."""

    kind: Literal["number"] = "number"


@dataclass(kw_only=True)
class Clock(Quantity):
    """A time or a step. For a time, the value is the part that tells a series' rows apart."""

    kind: Literal["clock"] = "clock"
    period: TimePart | None = None
    hours: tuple[int, ...] = ()
    """The hours of the training rows. A neighbouring hour counts as one of them."""
    zones: Zones | None = None

    def features(self, value: Any) -> list[str]:
        whole = floor(value)
        near = (hour for shift in (0, 1, -1) if (hour := (whole + shift) % 24) in self.hours)
        return [f"{self.period or 'number'} {next(near, whole)}"]
