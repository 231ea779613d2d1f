"""Reading the ratings of texts, and detecting gap codes among them."""

from array import array
from collections.abc import Iterable
from typing import Any

from ..errors import InputError
from .cells import is_gap
from .diagnostics import ReadError, counted
from .series.gaps import code_test, is_usual_code
from .series.numbers import read_number
from .settings import Decimal
from .strings import as_cell

LARGEST_SCALE = 100
"""Ratings above this, such as counts of votes, are not checked, since 999 may be real."""


def read_ratings(value: Any, count: int, decimal: Decimal | None) -> list[float | None]:
    """A rating for each of a row's texts, from a list of as many or from one for all."""
    if isinstance(value, str) and value.startswith("[") and value.endswith("]"):
        value = value[1:-1].split(",")
    cells = list(map(as_cell, value)) if isinstance(value, list) else [as_cell(value)] * count
    if len(cells) != count:
        raise ReadError(f"has {counted(len(cells), 'rating')} for {counted(count, 'text')}")
    try:
        return [None if is_gap(cell) else read_number(cell, decimal) for cell in cells]
    except ReadError as error:
        raise ReadError(f"the rating {error}") from None


class RatingCheck:
    """Finds a usual gap code, such as -99, that lies far off the scale of the other ratings."""

    def __init__(self) -> None:
        self._others = array("d")
        self._codes: dict[float, str] = {}
        """The possible gap codes, each with the location of its first occurrence."""

    def add(self, ratings: Iterable[float | None], origin: str) -> None:
        for rating in ratings:
            if rating is not None and is_usual_code(rating):
                self._codes.setdefault(rating, origin)
            elif rating is not None:
                self._others.append(rating)

    def refuse_gap_codes(self) -> None:
        if not self._codes or not self._others or max(map(abs, self._others)) > LARGEST_SCALE:
            return
        for code in filter(code_test(lambda: self._others), self._codes):
            raise InputError(
                f"{self._codes[code]}: the rating {code:g} seems to stand for a gap, as the others "
                f"run from {min(self._others):g} to {max(self._others):g}. Leave such cells empty."
            )
