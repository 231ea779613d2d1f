"""Seeded, model-written tables with texts that are true of them, about things other than wind."""

from datetime import date, timedelta
from math import sin
from random import Random

from potka.services.readers.items import Column, Series

TIME = Column("time", "time")
HOURS = {"06:00": "", "10:00": "late morning", "14:00": "afternoon", "18:00": "evening"}
OUTLOOK_HOURS = ["06:00", "10:00", "14:00", "18:00", "22:00"]
CLUBS = ["Rovers", "Albion", "Wanderers", "Harriers", "Port Vale", "Athletic", "Town", "Villa"]
DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday"]


def made(table, count, start=0):
    """`table` gives the columns, the rows and the text of one series."""
    found = []
    for number in range(start, start + count):
        columns, rows, text = table(Random(number))
        cells = [[float(c) if isinstance(c, int) else c for c in row] for row in rows]
        found.append(Series(str(number), tuple(columns), tuple(map(tuple, cells)), (text,)))
    return found


def numbers(*names):
    return [Column(name, "number") for name in names]


def river(rng):
    """The level moves once, or not at all. Writers now and then add what the table lacks."""
    first, when = rng.randrange(100, 400), rng.randrange(1, len(HOURS))
    last = first + rng.choice([-1, -1, 0, 1, 1]) * rng.randrange(30, 80)
    rows = [(hour, first if row < when else last) for row, hour in enumerate(HOURS)]
    verb = rng.choice(["rising", "climbing"] if last > first else ["falling", "dropping"])
    change = f", {verb} to {last} cm by {HOURS[rows[when][0]]}" * (last != first)
    aside = " under ice" * (rng.random() < 0.3)
    return [TIME, *numbers("level")], rows, f"The river stands at {first} cm{aside}{change}."


def frost(rng):
    """German, with decimal commas, negative numbers, and a column that is often empty."""
    dawn = rng.randrange(-120, 120) / 10
    noon = round(dawn + rng.choice([-1, 1, 1]) * rng.randrange(15, 80) / 10, 1)
    snow = rng.choice([None, rng.randrange(1, 40)])
    rows = [("06:00", dawn, snow), ("09:00", round((dawn + noon) / 2, 1), snow)]
    verb = "steigend" if noon > dawn else "fallend"
    text = f"Früh {dawn:.1f} Grad; bis Mittag {verb} auf {noon:.1f} Grad".replace(".", ",")
    text = text.replace(";", ",") + (f". Es liegen {snow} cm Schnee." if snow else ".")
    return [TIME, *numbers("temperatur", "schnee")], [*rows, ("12:00", noon, snow)], text


def shares(rng):
    """A week of prices, with thousands set apart. A high inside the week is named with its day."""
    monday = date(2025, 1, 6) + timedelta(weeks=rng.randrange(100))
    prices = [rng.randrange(90_000, 160_000) / 100]
    for _ in DAYS[1:]:
        prices.append(round(prices[-1] + rng.choice([-1, 1]) * rng.uniform(5, 60), 2))
    firm, top = rng.choice(["Acme", "Borealis", "Corvid Ltd"]), prices.index(max(prices))
    rows = [(f"{monday + timedelta(day)}T00:00", firm, price) for day, price in enumerate(prices)]
    text = f"{firm} opened the week at ${prices[0]:,.2f}"
    if 0 < top < 4:
        text += f", peaked at ${prices[top]:,.2f} on {DAYS[top]}"
    verb = "rose" if top == 4 else "fell"
    columns = [TIME, Column("firm", "category", attribute=True), *numbers("price")]
    return columns, rows, f"{text} and {verb} to ${prices[-1]:,.2f} by Friday."


def match(rng):
    """A record in which the verb depends on how two columns compare."""
    (home, away), crowd = rng.sample(CLUBS, 2), rng.randrange(2000, 40_000)
    scored, conceded = rng.randrange(6), rng.randrange(5)
    verb = "beat" if scored > conceded else "lost to" if scored < conceded else "drew with"
    result = f"{home} {verb} {away} {scored}-{conceded}"
    if scored < conceded and rng.random() < 0.5:
        result = f"{away} beat {home} {conceded}-{scored}"
    ending = rng.choice([f" in front of {crowd:,} fans.", f". The crowd was {crowd:,}."])
    columns = [Column("home", "category"), Column("away", "category")]
    columns += numbers("scored", "conceded", "crowd")
    return columns, [(home, away, scored, conceded, crowd)], result + ending


def load(rng):
    """Five hundred steps, of which the text gives the first, the highest and the last."""
    base, height, top = rng.randrange(200, 600), rng.randrange(100, 400), rng.randrange(80, 420)
    loads = [
        round(base + height * max(1 - abs(step - top) / 70, 0) + 9 * sin(step / 9))
        for step in range(500)
    ]
    text = f"Load starts at {loads[0]} MW, peaks at {max(loads)} MW and ends at {loads[-1]} MW."
    return [Column("step", "step"), *numbers("load")], list(enumerate(loads)), text


def outlook(rng):
    """The sky and the rain in words, and the day's low and high, whenever they come."""
    base, swing = rng.gauss(14, 7), rng.uniform(3, 6)
    shape = rng.choice([(-1, 0, 1, 0.3, -0.5), (-0.6, 1, 0.5, 0, -1), (1, 0.5, 0, -1, -0.5)])
    degrees = [round(base + swing * share) for share in shape]
    spells = {"Dry": (), "No rain": (), "{}rain at dawn": (0,), "{}rain in the evening": (3, 4)}
    spell, wet = rng.choice([*spells.items(), ("{}rain all day", range(5))])
    force, most = rng.choice([("light ", 1), ("", 3), ("heavy ", 9)])
    rain = [round(most * rng.uniform(0.6, 1), 1) if row in wet else 0 for row in range(5)]
    low, high = min(degrees), max(degrees)
    warmth = rng.choice([f"A high of {high} and a low of {low}", f"From {low} to {high} degrees"])
    rows = zip(OUTLOOK_HOURS, degrees, rain, strict=True)
    text = f"{spell.format(force).capitalize()}. {warmth}."
    return [TIME, *numbers("temperature", "rain")], list(rows), text


def sensors(rng):
    """Fifty columns, of which the text speaks of two."""
    rows = [(hour, *(rng.randrange(10, 99) for _ in range(49))) for hour in HOURS]
    (_, pressure, flow, *_), last = rows[0], rows[-1][1]
    verb = "rising to" if last > pressure else "falling to" if last < pressure else "staying at"
    text = f"Pressure is {pressure} bar, {verb} {last} bar by evening. Flow starts at {flow} l/s."
    return [TIME, *numbers("pressure", "flow", *(f"probe {n}" for n in range(47)))], rows, text
