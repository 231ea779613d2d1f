"""Checks a wind forecast against its rows. It is written for SumTime, and uses none of Potka.

A row is a dict of the table's own strings: time, direction, speed, gust10 and gust50.
"""

import re
from itertools import pairwise

POINTS = re.findall(r"\w+", "N NNE NE ENE E ESE SE SSE S SSW SW WSW W WNW NW NNW")
KNOTS = 2
WIDEST = 6
"""In knots, of the ranges that the forecasters use."""
TURN = 3
"""In points. A text must tell of a wind that is so far from the directions that it gives."""

_POINT = r"(?:[NESW]{1,3})(?:'LY)?"
VALUES = re.compile(
    rf"(?:\b(?P<direction>{_POINT}(?:-{_POINT})?|VARIABLE)\b(?!'))? ?"
    r"(?:(?P<low>\d+)-(?P<high>\d+)|LESS THAN (?P<under>\d+)|(?P<most>\d+) OR LESS|(?P<one>\d+))?"
    r"(?:,? (?:WITH )?GUSTS (?:TO )?(?P<gust>\d+)(?:-(?P<top>\d+))?)?"
)
HOURS = {
    "LATE AFTERNOON": (15, 18),
    "AFTERNOON": (12, 15, 18),
    "MIDDAY": (12,),
    "LATE EVENING": (21, 0),
    "THIS EVENING": (18, 21, 0),
    "EVENING": (18, 21),
    "AFTER MIDNIGHT": (0, 3),
    "MIDNIGHT": (0,),
    "OVERNIGHT": (0, 3),
    "TONIGHT": (21, 0, 3),
    "NIGHT": (21, 0, 3),
    "EARLY HOURS": (0, 3),
    "MORNING": (3, 6, 9),
}
"""The forecasters' evening runs up to midnight, if it is "late" or "this" one."""
PLACES = {"END OF PERIOD": (1, 1), "LATER": (0.5, 1), "SOON": (0.01, 0.5)}
"""The shares of the way through the series that they may mean."""
SPEED_VERBS = {"INCREASING": 1, "RISING": 1, "FRESHENING": 1}
SPEED_VERBS |= {"EASING": -1, "DECREASING": -1, "FALLING": -1}
TURNS = {"VEERING": 1, "BACKING": -1}
NEUTRAL = """THEN AND BECOMING GRADUALLY SLOWLY STEADILY QUICKLY BY IN THE THIS TO FOR A TIME MID
    EARLY LATE PERIOD END OF AROUND DURING BEFORE AFTER HOURS VERY"""
KNOWN = {*NEUTRAL.split(), *" ".join([*HOURS, *PLACES, *SPEED_VERBS, *TURNS]).split()}
LEAD = re.compile(rf"[,.]|\b(?:THEN|AND|BECOMING|SOON|\w+LY|{'|'.join([*SPEED_VERBS, *TURNS])})\b")


def faults(text, rows):
    """Empty if each segment can be given a row, in order, of which all that it says is true."""
    segments = list(_segments(text))
    found = [
        f"nothing in the data says {word}"
        for _, words in segments
        for word in re.findall(r"\w+", words)
        if word not in KNOWN
    ]
    if not segments or not _fits(segments, rows, [], {}):
        found.append("no rows bear it out")
    ranges = [speeds for values, _ in segments if (speeds := _speeds(values))]
    if any(high - low > WIDEST for low, high in ranges if low):
        found.append("a range is too wide")
    if max((high for _, high in ranges), default=0) < max(_knots(r) for r in rows) - KNOTS:
        found.append("the peak is missing")
    stated = [point for values, _ in segments for point in _points(values)]
    blowing = (POINTS.index(row["direction"]) for row in rows if row["direction"] in POINTS)
    if not all(_is_told(point, stated) for point in blowing):
        found.append("a turn is missing")
    return found


def _is_told(point, stated):
    """Whether it is near a stated point, or on the way from one to the next."""
    is_passed = any(
        _turn(start, point) * _turn(point, end) > 0
        and _turn(start, point) + _turn(point, end) in (_turn(start, end), 8)
        for start, end in pairwise(stated)
    )
    return is_passed or any(abs(_turn(own, point)) < TURN for own in stated)


def _segments(text):
    """Each run of values, with the words around it that belong to it."""
    runs = [run for run in VALUES.finditer(text) if run[0].strip()]
    edges = [0, *(edge for run in runs for edge in run.span()), len(text)]
    lead, *gaps = [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    for run, gap in zip(runs, gaps, strict=True):
        verb = LEAD.search(gap.replace("EARLY", "early"))
        cut = 0 if run is runs[0] else verb.start() if verb else len(gap)
        cut = len(gap) if run is runs[-1] else cut
        yield run, f"{lead} {gap[:cut]}"
        lead = gap[cut:]


def _fits(segments, rows, taken, last):
    """`last` has the row and the value at which direction and speed were last stated."""
    if len(taken) == len(segments):
        return True
    values, words = segments[len(taken)]
    for place in range(taken[-1], len(rows)) if taken else [0]:
        row, now = rows[place], dict(last)
        if points := _points(values):
            now["direction"] = row, points[0] + _turn(points[0], points[-1]) / 2
        if speeds := _speeds(values):
            now["speed"] = row, sum(speeds) / 2
        if (
            _true(values, row)
            and _timely(words, row, place / max(len(rows) - 1, 1))
            and _verbs_agree(words, row, last, now)
            and _fits(segments, rows, [*taken, place], now)
        ):
            return True
    return False


def _true(values, row):
    if values["direction"] == "VARIABLE" and row["direction"] in POINTS:
        return False
    if points := _points(values):
        width = _turn(points[0], points[-1])
        if row["direction"] not in POINTS:
            return False
        if abs(_turn(points[0] + width / 2, POINTS.index(row["direction"]))) > abs(width) / 2 + 1:
            return False
    if (speeds := _speeds(values)) and not speeds[0] - KNOTS <= _knots(row) <= speeds[1] + KNOTS:
        return False
    low, high = sorted([float(row["gust10"]), float(row["gust50"])])
    return all(low - KNOTS <= int(g) <= high + KNOTS for g in (values["gust"], values["top"]) if g)


def _timely(words, row, share):
    for phrase, hours in HOURS.items():
        if re.search(rf"\b{phrase}\b", words):
            if int(row["time"][11:13]) not in hours:
                return False
            words = words.replace(phrase, "")
    return all(low <= share <= high for phrase, (low, high) in PLACES.items() if phrase in words)


def _verbs_agree(words, row, last, now):
    """With the data, and with the values that the text gives."""
    for verb, sign in (SPEED_VERBS | TURNS).items():
        if verb not in re.findall(r"\w+", words):
            continue
        column = "direction" if verb in TURNS else "speed"
        if column not in last:
            return False
        (before, old), (_, new) = last[column], now[column]
        if column == "speed":
            moved, said = _knots(row) - _knots(before), new - old
        elif not {before["direction"], row["direction"]} <= {*POINTS}:
            return False
        else:
            moved = _turn(POINTS.index(before["direction"]), POINTS.index(row["direction"]))
            said = _turn(old, new)
        if sign * moved <= 0 or sign * said < 0:
            return False
    return True


def _points(values):
    names = (values["direction"] or "").replace("'LY", "").split("-")
    return [POINTS.index(name) for name in names if name in POINTS]


def _speeds(values):
    if bound := values["under"] or values["most"]:
        return 0, int(bound)
    if values["one"]:
        return int(values["one"]), int(values["one"])
    return (int(values["low"]), int(values["high"])) if values["low"] else None


def _turn(start, end):
    return (end - start + 8) % 16 - 8


def _knots(row):
    return float(row["speed"])
