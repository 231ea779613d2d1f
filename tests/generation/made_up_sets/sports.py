"""The tests of content for the sets about games: leaders, halves and croatian."""

import re

from .faults import (
    FALSE,
    GARBLED,
    OMITTED,
    foreign_values,
    missing_cells,
    stray_names,
    stray_numbers,
)
from .matching import mask, mentions, numbers, value_pattern, words
from .wording import decline, points_noun, with_preposition

LEADER_WORDS = r"\bled\b|team-high|top scor|\bmost\b|leading"
RUNNER_UP_WORDS = r"added|followed|ahead of|second|runner-up|next"
LEADERS_CLAUSE_BREAK = r"[.;,] | (?=ahead of|followed by|while|and |beating|over )|(?=\bbehind\b)"

HALVES_CLAUSE_BREAK = r"(?<=\.) |\(|,? (?=after |having |despite |but )|, (?=and )"
OUTCOME_WORDS = [
    ("final", -1, r"\blost\b|(?:were|was) (?:beaten|defeated)|\bfell\b"),
    ("final", 0, r"\bdrew\b|\bdraw\b|\btied\b"),
    ("final", 1, r"\bbeat\b|\bwon\b|(?<!were )(?<!was )defeated"),
    ("half-time", 1, r"\bled\b|leading|ahead"),
    ("half-time", -1, r"trail|behind"),
    (None, 0, r"\blevel\b"),
]
"""Which score a wording is about (None for that of its clause), and the sign of the margin."""

GOVERNED_CASES = {
    "protivnik": {"protiv": "genitive", "s": "instrumental", "sa": "instrumental", "": "locative"},
    "grad": {"u": "locative", "iz": "genitive", "": "nominative"},
}
"""By column, the case of a name after each preposition. The empty key stands for any other word."""


def leaders(rows, text, vocabulary):
    """The top two players must be named, each with the right points and in the right role."""
    points = {row["player"]: float(row["points"]) for row in rows}
    ranking = sorted(points, key=points.get, reverse=True)
    found = {name: re.search(value_pattern(name), text, re.IGNORECASE) for name in points}
    named = sorted((name for name in points if found[name]), key=lambda name: found[name].span())
    amounts = [number for number in dict.fromkeys(numbers(text)) if number in points.values()]
    for name in ranking[:2]:
        if name not in named or points[name] not in amounts:
            yield OMITTED, f"{name}, {points[name]:g}"
    if amounts != [points[name] for name in named if points[name] in amounts]:
        yield FALSE, "an amount is given to the wrong name"
    if any(numbers(text).count(amount) > 1 for amount in amounts):
        yield GARBLED, "an amount is given twice"

    for clause in re.split(LEADERS_CLAUSE_BREAK, text):
        players = [name for name in points if mentions(clause, name)]
        if len(players) == 1 and re.search(RUNNER_UP_WORDS, clause, re.IGNORECASE):
            rank = ranking.index(players[0])
            if rank == 0 or (rank > 1 and not set(ranking[:rank]) <= set(named)):
                yield FALSE, f"{players[0]} was not the runner-up"
        elif players and re.search(LEADER_WORDS, clause, re.IGNORECASE):
            first = min(players, key=lambda name: clause.lower().find(name.lower()))
            if first != ranking[0]:
                yield FALSE, f"{players[0]} did not come first"

    margin = points[ranking[0]] - points[ranking[1]]
    yield from stray_numbers(rows, text, [margin, sum(points.values())])
    yield from foreign_values(rows, text, vocabulary, "team", "player")
    yield from stray_names(rows, text, vocabulary)
    yield from missing_cells(rows[0], text, "team")
    if numbers(text) and "point" not in text:
        yield GARBLED, "a number without 'points'"


def halves(rows, text, vocabulary):
    """The result and both scores must be given, from the side of the team that is the subject."""
    (row,) = rows
    yield from missing_cells(row, text, "home", "away")
    yield from foreign_values(rows, text, vocabulary, "home", "away")
    yield from stray_names(rows, text, vocabulary)
    yield from stray_numbers(rows, text)

    side, said, final_was_reversed = "home", set(), False
    for clause in re.split(HALVES_CLAUSE_BREAK, text):
        period = _period_of(clause)
        named = [name for name in ("home", "away") if row[name] in clause]
        if named:
            side = min(named, key=lambda name: clause.find(row[name]))
        sides = (side, "away" if side == "home" else "home")
        scores = {
            "final": tuple(int(row[f"{name}_goals"]) for name in sides),
            "half-time": tuple(int(row[f"{name}_half"]) for name in sides),
        }
        for index, found in enumerate(re.finditer(r"(\d+) ?[-–:] ?(\d+)", clause)):
            kind = period if index == 0 else "half-time"
            stated, score = (int(found[1]), int(found[2])), scores[kind]
            said.add(kind)
            if kind == "final":
                final_was_reversed = stated != score
            if kind == "final" or re.search(r"\bled\b|leading|trail|behind|ahead", clause):
                # A losing side's score may be given either way round: "lost 1-3" or "lost 3-1".
                fits = stated == score or (stated == score[::-1] and score[0] < score[1])
            else:
                fits = stated == (score[::-1] if final_was_reversed else score)
            if not fits:
                yield FALSE, f"{kind} score {found[0]}"
        for kind, sign, pattern in OUTCOME_WORDS:
            if found := re.search(pattern, clause):
                if (kind or period) == "final":
                    said.add("result")
                scored, conceded = scores[kind or period]
                if max(-1, min(scored - conceded, 1)) != sign:
                    yield FALSE, f"{row[side]}: '{found[0]}'"
    for kind in sorted({"final", "half-time", "result"} - said):
        yield OMITTED, kind


def _period_of(clause):
    """Whether a clause is about the final score or the half-time score."""
    names_result = re.search(r"\b(beat|won|lost|drew|defeated|beaten)\b", clause)
    if re.search(r"half|break|interval|\)", clause) and not names_result:
        return "half-time"
    return "final"


def croatian(rows, text, vocabulary):
    """Every cell must be given, and the words must agree in number, gender and case."""
    (row,) = rows
    yield from missing_cells(row, text, "igrac")
    yield from stray_numbers(rows, text)
    points = int(row["kosevi"])
    if points not in numbers(text):
        yield OMITTED, "kosevi"
    elif not re.search(rf"\b{points} {points_noun(points)}\b", text):
        yield GARBLED, f"expected '{points} {points_noun(points)}'"

    rest = mask(text, [row["igrac"]])
    participles = re.findall(r"\b[a-zčćđšž]+(?:[aie]o|[aiegks]la)\b", rest)
    if not participles:
        yield GARBLED, "no verb"
    if any(verb.endswith("la") != (row["spol"] == "Ž") for verb in participles):
        yield GARBLED, "the gender of the verb"
    auxiliaries = len(re.findall(r"\bje\b", text))
    miscounted = participles and not 1 <= auxiliaries <= len(participles)
    if miscounted or re.search(r"(?:^|[.:] )je\b", text, re.IGNORECASE):
        yield GARBLED, "'je' is missing, doubled or first"

    prepositions = {word for cases in GOVERNED_CASES.values() for word in cases if word}
    for column, cases in GOVERNED_CASES.items():
        name = row[column]
        matches = list(re.finditer(rf"(?:\b(\w+) )?\b({name.removesuffix('a')}\w{{0,3}})\b", rest))
        if not matches:
            yield OMITTED, f"{column}: {name}"
        for found in matches:
            before, form = (found[1] or "").lower(), found[2]
            has_other_role = before in prepositions and before not in cases
            if has_other_role or form != decline(name)[cases.get(before, cases[""])]:
                yield GARBLED, f"case: '{found[0]}'"
            elif before in ("s", "sa") and before != with_preposition(name):
                yield GARBLED, f"s/sa: '{found[0]}'"
            rest = rest.replace(form, "§")

    all_names = set(words(" ".join(vocabulary.values("igrac"))))
    for name in vocabulary.values(*GOVERNED_CASES):
        all_names.update(decline(name).values())
    for word in sorted(all_names & set(words(rest))):
        yield FALSE, f"{word} is not in the data"
    yield from stray_names([{"igrac": row["igrac"]}], rest, vocabulary)
