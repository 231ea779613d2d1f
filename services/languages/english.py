"""English: "a" and "an", ordinals, and the names of compass points."""

import re
from typing import ClassVar

from .base import Language

_VOWEL_SOUND = re.compile(
    r"""(?x)
    (?: 8 | 1[18] (?: \d\d | (?:,\d{3})* ) (?!\d)           # an 8, an 11, an 1850, an 18,000
      | [AEFHILMNORSX] (?! [a-z] | [AEIOU][A-Z]{2} )        # an RPG, but a NATO
      | (?i: [aefhilmnorsx] (?![a-z]) | [fhlmnrsx] [b-df-hj-np-tv-xz]{1,3} \b | xb )
      | (?i: hour | honest | honou?r | heir )
      | (?i: (?! onc?e\b | eu | ew | uni(?![dmn]) | u[bcfhjkrstv][aeiou] | uk | us\b | u[sv]b?\b
                 | u\b ) [aeiouáéíóú] )
    )"""
)
_NUMERALS = "zero one two three four five six seven eight nine ten eleven twelve"
_CONNECTIVES = """a and are as at be becoming by for in is it its of on that the then to was were
    which will with"""
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"


class English(Language):
    """Rules for English."""

    cardinal_points = ("north", "east", "south", "west")
    numerals: ClassVar = dict(enumerate(_NUMERALS.split()))
    ordinals: ClassVar = dict(enumerate(_ORDINALS.split(), 1))
    hours: ClassVar = {
        "dawn": (4, 7), "daybreak": (4, 7), "morning": (3, 11), "midday": (11, 13),
        "afternoon": (12, 18), "dusk": (16, 21), "evening": (16, 23), "tonight": (20, 5),
        "overnight": (0, 5),
    }  # fmt: skip
    halves = ("early", "late")
    calm_winds = ("calm", "c")
    variable_winds = ("variable", "var", "vrb", "vrbl")
    connectives = frozenset(_CONNECTIVES.split())
    sequences = frozenset({"then", "later", "afterwards", "otherwise"})
    negations = frozenset({"no", "not", "non", "nor", "never", "neither", "without", "'t", "’t"})
    inflects_names = False
    joins: ClassVar = {"a": "an"}
    bounds: ClassVar = {
        **dict.fromkeys(["_ or less", "less than _", "up to _", "under _", "below _"], True),
        **dict.fromkeys(["_ or more", "more than _", "at least _", "over _", "above _"], False),
    }

    def join(self, word: str, following: str) -> str:
        return self.joins[word] if _VOWEL_SOUND.match(following) else word

    def ordinal_suffix(self, number: int) -> str:
        suffixes = {"one": "st", "two": "nd", "few": "rd"}
        return suffixes.get(self._locale.ordinal_form(number), "th")

    def point_names(self, separator: str) -> tuple[str, ...]:
        words = dict(zip("NESW", self.cardinal_points, strict=True))
        return tuple(
            separator.join("".join(map(words.__getitem__, part)) for part in parts if part)
            for parts in ((point[:-2], point[-2:]) for point in self.points)
        )
