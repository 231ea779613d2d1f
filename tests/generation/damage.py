"""Ways to make a true text false. They know the words of the texts, and nothing of Potka."""

import re

OPPOSITES = {"north": "south", "south": "north", "east": "west", "west": "east"}
NEGATIONS = [
    (r"\b(is|was|are) not\b", r"\1"),
    (r"\b(is|was|are)\b(?! not|n't)", r"\1 not"),
    (r"\bhas\b(?! not?\b)", "does not have"),
    (r"\b(defeated|beat)\b", "did not defeat"),
    (r"(^|\. )(Snow|Rain|Showers|Sunny|Clear|Cloudy)\b", lambda m: f"{m[1]}No {m[2].lower()}"),
    (r"\bwith (gusts)\b", r"with no \1"),
    (r"\b[Jj]e\b", "není"),
    (r"\bvoitti\b", "ei voittanut"),
]
CLAIMS = {
    "en": [
        "It is waterproof.",
        "It costs 5 dollars.",
        "Flooding is expected in Denver.",
        "The crowd was furious.",
        "It won an award in 1987.",
        "Hail may damage roofs.",
    ],
    "cs": ["Mají tam zahrádku.", "Parkování stojí 45 korun.", "Vaří tam Pohlreich."],
    "fi": ["Yleisöä oli 4512.", "Tuomari loukkaantui.", "Selänne teki hattutempun."],
}
HAZARD = re.compile(r"thunder|snow|freezing|gust|wind chill|flurries", re.IGNORECASE)
SIDES = [("home", "visitor"), ("home", "guest"), ("home", "away")]


def number(text, rows, **context):
    found = list(re.finditer(r"(?<![\w.,])\d+(?![\w]|[.,]\d)", text))
    if found:
        one = context["rng"].choice(found)
        other = int(one[0]) + context["rng"].randint(7, 15)
        return f"{text[: one.start()]}{other}{text[one.end() :]}"
    return None


def name(text, rows, **context):
    cells = [(c, v) for c, v in rows[0].items() if len(v) > 3 and v[0].isalpha() and v in text]
    if cells:
        column, value = context["rng"].choice(cells)
        others = sorted({own[0][column] for own in context["tables"]} - {"", *rows[0].values()})
        return text.replace(value, context["rng"].choice(others)) if others else None
    return None


def winner(text, rows, **context):
    for one, other in ((rows[0].get(a), rows[0].get(b)) for a, b in SIDES):
        if one and other and one in text and other in text:
            swapped = {one: other, other: one}
            pattern = f"{re.escape(one)}|{re.escape(other)}"
            return re.sub(pattern, lambda found, swapped=swapped: swapped[found[0]], text)
    return None


def direction(text, rows, **context):
    if "direction" not in rows[0]:
        return None
    return re.sub("(?i)north|south|east|west", lambda found: OPPOSITES[found[0].lower()], text)


def negation(text, rows, **context):
    changed = [re.sub(old, new, text, count=1) for old, new in NEGATIONS if re.search(old, text)]
    return context["rng"].choice(changed) if changed else None


def added_claim(text, rows, **context):
    claim = context["rng"].choice(CLAIMS[context["language"]])
    return f"{text.rstrip('.')}. {claim.lower() if text.islower() else claim}"


def dropped_hazard(text, rows, **context):
    sentences = re.split(r"(?<=\.) ", text)
    return " ".join(one for one in sentences if not HAZARD.search(one))


KINDS = [number, name, winner, direction, negation, added_claim, dropped_hazard]
UNSEEN = {negation, added_claim}
"""The outside checkers match words, so they cannot confirm that these make a text false."""
