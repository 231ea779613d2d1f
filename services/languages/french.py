"""French: elision, and the names of compass points."""

import re
from typing import ClassVar

from .base import ENGLISH_POINTS, Language

_VOWEL = re.compile(r"(?i)(?!onze)[aeiouàâéèêîô]|heure|homme|hiver|humid")


class French(Language):
    """Rules for French."""

    points = tuple(point.replace("W", "O") for point in ENGLISH_POINTS)
    cardinal_points = ("nord", "est", "sud", "ouest")
    variable_winds = ("variable", "variables")
    numerals: ClassVar = {0: "zéro"}
    sequences = frozenset({"puis", "ensuite", "sinon"})
    negations = frozenset({"ne", "pas", "non", "ni", "sans", "jamais", "aucun", "aucune"})
    inflects_names = False
    joins: ClassVar = {"de": "d'", "du": "de l'", "que": "qu'"}
    bounds: ClassVar = {
        **dict.fromkeys(["jusqu'à _", "moins de _", "_ ou moins"], True),
        **dict.fromkeys(["plus de _", "_ ou plus"], False),
    }

    def join(self, word: str, following: str) -> str:
        return self.joins[word] if _VOWEL.match(following) else word

    def point_names(self, separator: str) -> tuple[str, ...]:
        words = dict(zip("NESO", self.cardinal_points, strict=True))
        return tuple("-".join(map(words.__getitem__, point)) for point in self.points)
