"""The tests of content for the other sets: lists, dates, earnings and house."""

import re
from datetime import date

from .faults import (
    FALSE,
    GARBLED,
    OMITTED,
    foreign_values,
    missing_cells,
    stray_names,
    stray_numbers,
    wrong_claims,
)
from .matching import mask, mentions, numbers, sentences, values_of
from .wording import QUARTERS, WIND_WORDS, is_wet, wind_word

MONTHS = [f"{date(2000, month, 1):%B}".lower() for month in range(1, 13)]
SHORT_MONTHS = [month[:3] for month in MONTHS]
WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_MONTH = "|".join(MONTHS + SHORT_MONTHS)
DATE = re.compile(
    rf"\b(?:(?P<weekday>{'|'.join(WEEKDAYS)}),? (?:the )?)?"
    rf"(?:(?P<day>\d\d?)(?:st|nd|rd|th)? (?:of )?(?P<month>{_MONTH})\b"
    rf"|(?P<us_month>{_MONTH})\.? (?P<us_day>\d\d?)(?:st|nd|rd|th)?\b)"
    r"(?:,? (?P<year>\d{4}))?",
    re.IGNORECASE,
)
DATE_CUES = {
    "opening_date": r"open|\bfrom\b|start|begin",
    "closing_date": r"clos|\bto\b|until|\bend|through",
}
"""By column, the words that introduce its date."""

AMOUNT = re.compile(
    r"(?<![\w.])(?P<sign>-?)(?P<symbol>\$?)(?P<digits>\d[\d,]*(?:\.(?P<decimals>\d+))?)(?<!,)"
    r" ?(?P<unit>%|percent|per cent|[mb]illion|bn\b|m\b)?(?P<dollars> dollars)?"
)
SCALES = {"million": 1e6, "m": 1e6, "billion": 1e9, "bn": 1e9, None: 1}
DIRECTION_WORDS = {
    "up": r"\b(rose|grew|up|increased?|more|higher|climbed|gain\w*|rise)\b",
    "down": r"\b(fell|dropped|down|decreased?|less|lower|declined?|drop|fall)\b",
}

PEAK = "(?:up to|reaching|peaking at)"


def lists(rows, text, vocabulary):
    """Each colour must be given once, in a well-formed list, with the product and its price."""
    (row,) = rows
    colours = values_of(rows, ["colours"], "[,;]")
    yield from foreign_values(rows, text, vocabulary, "colours", separator="[,;]")
    for colour in colours:
        if not mentions(text, colour):
            yield OMITTED, f"colours: {colour}"
    masked = mask(text, colours, "§")
    if masked.count("§") > len(colours):
        yield GARBLED, "a member of the list is repeated"
    if re.search(r"§ §|§; §|§, §(?!,? (?:§|and (?:\w+ )?§|or §))|§ and § and §", masked):
        yield GARBLED, "a list that is not joined with commas and one 'and'"

    yield from missing_cells(row, text, "product")
    yield from foreign_values(rows, text, vocabulary, "product")
    yield from stray_names(rows, text, vocabulary)
    yield from stray_numbers(rows, text, [len(colours)])
    if float(row["price"]) not in numbers(text):
        yield OMITTED, "price"
    elif not re.search(r"\$\d|\d dollars", text):
        yield GARBLED, "a price without its currency"


def dates(rows, text, vocabulary):
    """Both dates must be written out, each after a word that gives it the right role."""
    (row,) = rows
    days = {column: date.fromisoformat(row[column]) for column in DATE_CUES}
    said, start = set(), 0
    for found in DATE.finditer(text):
        fitting = [column for column, day in days.items() if _states_date(found, day)]
        cues = [
            (cue.end(), column)
            for column, pattern in DATE_CUES.items()
            for cue in re.finditer(pattern, text[start : found.start()], re.IGNORECASE)
        ]
        if not fitting or (cues and max(cues)[1] not in fitting):
            yield FALSE, f"the date {found[0]}"
        said.update(fitting)
        start = found.end()
    for column, day in days.items():
        if row[column] in text:
            yield GARBLED, f"{row[column]} is not written out"
        elif column not in said or str(day.year) not in text:
            yield OMITTED, column

    true_names = {MONTHS[day.month - 1] for day in days.values()}
    true_names |= {WEEKDAYS[day.weekday()] for day in days.values()}
    for name in re.findall(rf"\b(?:{'|'.join(MONTHS + WEEKDAYS).title()})\b", DATE.sub("", text)):
        if name.lower() not in true_names:
            yield FALSE, f"{name} is not in the data"
    yield from missing_cells(row, text, "exhibition")
    yield from foreign_values(rows, text, vocabulary, "exhibition")
    yield from stray_names(rows, text, vocabulary, MONTHS + SHORT_MONTHS + WEEKDAYS)
    yield from stray_numbers(rows, text)


def _states_date(found, day):
    """Whether every part of a match of DATE agrees with a day."""
    return (
        (found["month"] or found["us_month"])[:3].lower() == SHORT_MONTHS[day.month - 1]
        and int(found["day"] or found["us_day"]) == day.day
        and int(found["year"] or day.year) == day.year
        and (not found["weekday"] or found["weekday"].lower() == WEEKDAYS[day.weekday()])
    )


def earnings(rows, text, vocabulary):
    """The revenue, its change and the difference must be right to the last digit written."""
    (row,) = rows
    yield from missing_cells(row, text, "company")
    yield from foreign_values(rows, text, vocabulary, "company")
    yield from stray_names(rows, text, vocabulary)

    now, before = float(row["revenue"]), float(row["revenue_year_ago"])
    amounts = {"revenue": now, "last year's revenue": before, "difference": abs(now - before)}
    text, said = text.lower(), set()
    for found in AMOUNT.finditer(text):
        value = float(found["digits"].replace(",", ""))
        rounding = 0.51 / 10 ** len(found["decimals"] or "")
        if found["unit"] not in SCALES:
            said.add("percentage")
            if abs(value - amounts["difference"] / before * 100) > rounding:
                yield FALSE, f"the change is not {found[0]}"
            continue
        scale = SCALES[found["unit"]]
        fitting = {
            name
            for name, amount in amounts.items()
            if abs(value - amount / scale) <= rounding and abs(value * scale / amount - 1) < 0.05
        }
        said |= fitting
        role = _role_of_amount(text[: found.start()], text[found.end() :])
        has_currency = found["symbol"] or found["dollars"]
        if not fitting or (role and role not in fitting):
            yield FALSE, f"{found[0].strip()} is not the {role or 'amount of anything'}"
        elif not has_currency or (value >= 1000 and scale == 1) or found["sign"]:
            yield GARBLED, f"{found[0].strip()} lacks its currency or its scale, or has a sign"

    yield from wrong_claims("direction", DIRECTION_WORDS, "up" if now > before else "down", text)
    quarters = {f"Q{n}": rf"\bq{n}\b|{word}[- ]quarter" for n, word in enumerate(QUARTERS, 1)}
    yield from wrong_claims("quarter", quarters, row["quarter"], text)
    for kind in sorted({"revenue", "percentage", "difference"} - said):
        yield OMITTED, kind


def _role_of_amount(before, after):
    """What the words around an amount say that it is, if they say."""
    is_change = re.search(r"(?:(?:crease|gain|drop|rise|fall) of|\bby|\bup|down) $", before)
    if is_change or re.match(r" ?(more|less|higher|lower)", after):
        return "difference"
    if re.search(r"(?:\bto|revenue of) $", before):
        return "revenue"
    return "last year's revenue" if before.endswith("from ") else None


def house(rows, text, vocabulary):
    """The words for wind, rain and frost must follow their thresholds, with the two extremes."""
    lowered = re.sub(r"minus |−", "-", text.lower()).replace("zero", "0")
    top = max(int(row["speed"]) for row in rows)
    low = min(int(row["temperature"]) for row in rows)
    total_rain = sum(float(row["rain"]) for row in rows)

    winds = {word: rf"(?<!severe )\b{word}\b(?! rain| frost)" for word in WIND_WORDS}
    yield from wrong_claims("wind", winds, wind_word(top), lowered)
    rain = {"rain": r"(?<!no )\brain|\bwet\b", "dry": r"\bdry\b|no rain"}
    yield from wrong_claims("rain", rain, "rain" if is_wet(rows) else "dry", lowered)
    frost = {"frost": r"(?<!no )frost"}
    yield from wrong_claims("frost", frost, "frost" if low < 0 else None, lowered)
    yield from stray_numbers(rows, text, [round(total_rain, 1), round(total_rain)])
    yield from stray_names(rows, text, vocabulary)

    for label, value, pattern in (
        ("top speed", top, rf"{PEAK} (\d+)|(?<!from )(?<!between )\b(\d+) knots"),
        ("low", low, r"(?:low|minimum|down to)[a-z ]* (-?\d+)"),
    ):
        said = {int(found[found.lastindex]) for found in re.finditer(pattern, lowered)}
        if said - {value}:
            yield FALSE, f"the {label} is {value}"
        elif not said:
            yield OMITTED, label
    lone_unit = any("knots" in part and not numbers(part) for part in sentences(lowered))
    if lone_unit or re.search(rf"{PEAK} \d+\b(?! knots)", lowered):
        yield GARBLED, "a speed and its unit are apart"
