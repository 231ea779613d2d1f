"""The sixteen points of the compass. S is south in English and north (sjever) in Croatian."""

from functools import lru_cache

from . import LANGUAGES

POINT = 22.5
"""The degrees between adjacent points."""

POINTS = {code: LANGUAGES[code].points for code in ("en", "hr")}
"""Names clockwise from north, by the languages in which data may spell them."""


def turn(start: float, end: float) -> float:
    """The shorter turn from one direction to another, in degrees; clockwise is positive."""
    return (end - start + 180) % 360 - 180


def arc(first: float, second: float) -> tuple[float, float]:
    """The start and end, clockwise, of the shorter arc between two directions."""
    angle = turn(first, second)
    return (first, first + angle) if angle >= 0 else (second, second - angle)


@lru_cache(maxsize=1 << 12)
def bearing(label: str, points: tuple[str, ...]) -> float | None:
    """The middle of a label such as SW or S-SW, in degrees. None if it is no such label."""
    ends = label.upper().split("-")
    if not all(end in points for end in ends):
        return None
    first, last = (points.index(end) * POINT for end in (ends[0], ends[-1]))
    return sum(arc(first, last)) / 2
