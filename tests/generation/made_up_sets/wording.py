"""The rules of wording that the made-up writers follow, and that the checkers hold drafts to."""

WIND_WORDS = {"light": 0, "moderate": 11, "strong": 22, "gale": 34, "severe gale": 41, "storm": 48}
"""The speed in knots from which each word applies."""
QUARTERS = ("first", "second", "third", "fourth")


def wind_word(knots):
    return [word for word, lowest in WIND_WORDS.items() if knots >= lowest][-1]


def is_wet(rows):
    """Whether more than 1 mm of rain falls in all, with a margin for floating-point sums."""
    return sum(float(row["rain"]) for row in rows) > 1.001


def points_noun(count):
    """The Croatian word for points, in the form that this number takes."""
    if not 11 <= count % 100 <= 14:
        if count % 10 == 1:
            return "koš"
        if 2 <= count % 10 <= 4:
            return "koša"
    return "koševa"


def decline(name):
    """The cases of a regular Croatian name: feminine in -a, or masculine in a consonant."""
    if name.endswith("a"):
        stem, endings = name[:-1], ("a", "e", "i", "u", "om")
    else:
        stem, endings = name, ("", "a", "u", "", "em" if name[-1] in "čćšžj" else "om")
    cases = ("nominative", "genitive", "locative", "accusative", "instrumental")
    return {case: stem + ending for case, ending in zip(cases, endings, strict=True)}


def with_preposition(name):
    """The Croatian word for "with", which is "sa" before a sibilant."""
    return "sa" if name[0] in "SZŠŽ" else "s"
