"""Reading directions that are written as English points, Croatian points or degrees."""

import re
from collections.abc import Iterable

from ...languages import LANGUAGES
from ...languages.compass import POINT, POINTS, turn
from ..diagnostics import ReadError, quoted
from ..items import VARIABLE, Compass
from ..strings import Cell
from .numbers import parse_number

_DEGREES: dict[Compass, dict[str, float]] = {
    compass: {name: index * POINT for index, name in enumerate(POINTS[compass])}
    for compass in ("en", "hr")
}
_WORDS: dict[Compass, dict[str, str]] = {
    compass: dict(
        zip(map(str.upper, LANGUAGES[compass].cardinal_points), POINTS[compass][::4], strict=True)
    )
    for compass in _DEGREES
}
_WORD = {compass: re.compile(rf"({'|'.join(words)})O?[\s-]*") for compass, words in _WORDS.items()}
_VARIABLE = {word.upper() for language in LANGUAGES.values() for word in language.variable_winds}
_CALM = {word.upper() for language in LANGUAGES.values() for word in language.calm_winds}
_RANGE = re.compile(r"\s*[-–/]\s*")
_LANGUAGES = {"en": "an English", "hr": "a Croatian"}


def names_no_point(cell: Cell) -> bool:
    """Whether a cell says that the wind is variable or calm, which fits every compass."""
    return isinstance(cell, str) and (cell.upper() in _VARIABLE or cell.upper() in _CALM)


def points(cell: Cell, compass: Compass) -> list[float]:
    """The degrees of a point, or of both ends of a range such as SW-W. Empty if it is neither."""
    name = _WORD[compass].sub(lambda word: _WORDS[compass][word[1]], str(cell).upper())
    ends = _RANGE.split(name)
    if len(ends) > 2 or not all(end in _DEGREES[compass] for end in ends):
        return []
    return [_DEGREES[compass][end] for end in ends]


def compasses(cells: Iterable[Cell]) -> list[Compass]:
    """The compass that reads the most cells; both if they tie, as on a column of nothing but S."""
    cells = list(cells)
    read = {compass: sum(bool(points(cell, compass)) for cell in cells) for compass in _DEGREES}
    return [compass for compass, count in read.items() if count == max(read.values())]


def read_direction(cell: Cell, compass: Compass | None) -> float | str | None:
    """A direction in degrees, or `VARIABLE`, or None for calm. A range gives its middle."""
    if names_no_point(cell):
        return VARIABLE if str(cell).upper() in _VARIABLE else None
    if compass in _DEGREES:
        if not (ends := points(cell, compass)):
            raise ReadError(f"{quoted(cell)} is not {_LANGUAGES[compass]} compass point")
        return (ends[0] + turn(ends[0], ends[-1]) / 2) % 360
    number = parse_number(cell)
    degrees = [] if number is None else [d for d in number.values.values() if 0 <= d <= 360]
    if not degrees:
        raise ReadError(f"{quoted(cell)} is not a direction from 0 to 360 degrees")
    return degrees[0] % 360
