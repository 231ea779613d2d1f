"""Croatian: "s" and "sa", compass points, and the declension of names."""

import re
from collections.abc import Sequence
from typing import ClassVar

from .base import ENGLISH_POINTS, Language

_NUMERALS = "tri četiri pet šest sedam osam devet deset jedanaest dvanaest"
_MONTHS = """siječanj/siječnja veljača/veljače ožujak/ožujka travanj/travnja svibanj/svibnja
    lipanj/lipnja srpanj/srpnja kolovoz/kolovoza rujan/rujna listopad/listopada
    studeni/studenog/studenoga prosinac/prosinca"""
_CONNECTIVES = "a bit biti će ćemo i iz je na od pa potom s se su te u za zatim"
_LONG_BEFORE = {"s": re.compile(r"(?i)[sšzž]|[^aeiou\W\d][sšzž]"), "k": re.compile(r"(?i)[kgh]")}
_PALATAL = re.compile(r"(?:[cčćđjšž]|dž)$")
_CONSONANT = "[bcčćdđfghjklmnprsštvzž]"

# Endings of the nominative, genitive, dative and locative, accusative and instrumental. The
# accusative of a masculine is given twice: for a thing, and for a living being.
_FEMININE = ("a", "e", "i", "u", "u", "om")
_MASCULINE = ("", "a", "u", "", "a", "om")
_PARADIGMS = {
    "(?<=[sčš]k)a": ("a", "e", "oj", "u", "u", "om"),  # Makarska
    "(?<=[sčš]k)i": ("i", "og", "om", "i", "og", "im"),  # Imotski
    "(?<=v)ci": ("ci", "aca", "cima", "ce", "ce", "cima"),  # Vinkovci
    "(?<=[oe]v)[ae]c": ("{}", "ca", "cu", "{}", "ca", "cem"),  # Karlovac, Čakovec
    "(?<=...)ost": ("ost", "osti", "osti", "ost", "ost", "ošću"),  # Mladost
    "a": _FEMININE,
    "o": ("o", "a", "u", "o", "a", "om"),
    f"(?<={_CONSONANT})": _MASCULINE,
}
_ADJECTIVES = {
    "a": ("a", "e", "oj", "u", "u", "om"),
    "i": ("i", "og", "om", "i", "og", "im"),
    "o": ("o", "og", "om", "o", "o", "im"),
}
_ADJECTIVE = re.compile(r"(?i)(?:.+[sčš]k|nov|star|velik|mal|donj|gornj|svet|dug|bijel|crn)[aio]")
_MAY_LOSE_A_VOWEL = re.compile(rf".*[aeiou].*{_CONSONANT}(?:a[ck]|(?<!v)ar|e[ck]|anj|alj)")
"""Names that may have a fleeting vowel, which the dictionary decides: Zadra, but Mostara."""
_MAY_SOFTEN = re.compile(r".*[aeiouljnr][kgh]a")
"""Names that may undergo sibilarisation, which the dictionary decides: Rijeci, but Krki."""
_SOFT = {"k": "c", "g": "z", "h": "s"}
_DATIVE = 2


class Croatian(Language):
    """Rules for Croatian."""

    points = tuple(point.translate(str.maketrans("NESW", "SIJZ")) for point in ENGLISH_POINTS)
    cardinal_points = ("sjever", "istok", "jug", "zapad")
    numerals: ClassVar = {0: "nula", **dict(enumerate(_NUMERALS.split(), 3))}
    hours: ClassVar = {
        "jutros": (3, 11), "prijepodne": (8, 12), "poslijepodne": (12, 18), "predvečer": (16, 20),
        "ujutro": (3, 11), "podne": (11, 13), "popodne": (12, 18), "noću": (21, 5),
        "ponoć": (23, 1), "večeras": (17, 23), "navečer": (17, 23), "noćas": (21, 5),
    }  # fmt: skip
    halves = ("rano", "kasno")
    month_forms = tuple(forms.split("/") for forms in _MONTHS.split())
    calm_winds = ("tišina",)
    headers: ClassVar = {
        "text": "tekst", "content": "sadržaj prognoza opis", "group": "grupa skupina",
        "rating": "ocjena", "time": "vrijeme termin datum sat", "step": "korak",
        "year": "godina", "quarter": "kvartal tromjesečje", "month": "mjesec", "week": "tjedan",
        "day": "dan", "hour": "sat", "minute": "minuta", "second": "sekunda",
        "period": "sezona razdoblje", "date": "datum", "clock": "termin", "direction": "smjer",
        "label": "oznaka", "code": "šifra", "total": "ukupno prosjek",
    }  # fmt: skip
    variable_winds = ("promjenjiv", "promjenljiv")
    connectives = frozenset(_CONNECTIVES.split())
    sequences = frozenset({"zatim", "potom", "kasnije", "poslije", "inače"})
    negations = frozenset({"ne", "ni", "nije", "nisu", "nema", "neće", "bez", "niti", "nikad"})
    joins: ClassVar = {"s": "sa", "k": "ka"}
    bounds: ClassVar = {
        **dict.fromkeys(["do _", "manje od _", "ispod _", "_ ili manje"], True),
        **dict.fromkeys(["više od _", "iznad _", "preko _", "_ ili više"], False),
    }
    declines = True

    def join(self, word: str, following: str) -> str:
        return self.joins[word] if _LONG_BEFORE[word].match(following) else word

    def declension(self, name: str) -> Sequence[str] | None:
        *modifiers, head = name.split(" ")
        if not all(word.isalpha() and not word.isupper() for word in (*modifiers, head)):
            return None
        forms = self._noun(head)
        if modifiers and forms and all(map(_ADJECTIVE.fullmatch, modifiers)):
            adjectives = [[word[:-1] + end for end in _ADJECTIVES[word[-1]]] for word in modifiers]
            cases = zip(*adjectives, forms, strict=True)
            return [" ".join(words) if all(words) else "" for words in cases]
        return None if modifiers else forms

    def _noun(self, word: str) -> list[str] | None:
        for ending, endings in _PARADIGMS.items():
            if found := re.search(f"{ending}$", word):
                stem = word[: found.start()]
                forms = [stem + end.format(found[0]) for end in endings]
                if endings is _MASCULINE:
                    return self._masculine(word)
                # Names in -ška decline as adjectives (Baškoj) or as nouns (Gradiški).
                if word.endswith("ška"):
                    forms[_DATIVE] = self._attested(stem + "oj", stem + "i")
                if endings is _FEMININE and _MAY_SOFTEN.fullmatch(word):
                    forms[_DATIVE] = self._attested(stem[:-1] + _SOFT[stem[-1]] + "i", stem + "i")
                return forms
        return None

    def _masculine(self, word: str) -> list[str] | None:
        stem = word
        if _MAY_LOSE_A_VOWEL.fullmatch(word):
            shorter = re.sub(r"[ae](?=[^aeiou]+$)", "", word)
            stem = self._attested(shorter + "u", word + "u")[:-1]
        if not stem:
            return None
        # After an e, a short word keeps -om: Beč gives Bečom, but Poreč gives Porečem.
        soft = _PALATAL.search(stem) and not re.fullmatch(r"[^aeiou]+e[^aeiou]+", stem)
        forms = [stem + end if end else word for end in _MASCULINE]
        return [*forms[:-1], stem + "em"] if soft else forms

    def _attested(self, *forms: str) -> str:
        """The first of the forms that the dictionary has, or else the empty string."""
        return next((form for form in forms if not self.dictionary.is_unknown(form)), "")
