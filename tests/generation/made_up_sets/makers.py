"""Writes the made-up sets. Each maker draws one item, and a test item may have unseen values."""

from datetime import date, timedelta
from random import Random

from .files import Item, write_split
from .wording import QUARTERS, decline, is_wet, points_noun, wind_word, with_preposition


def names(rng, is_test, seen, unseen):
    """The names to draw from. A third of the test draws take those that training never shows."""
    return (unseen if is_test and rng.random() < 1 / 3 else seen).split()


def leaders(rng, is_test):
    """A table of six players, and a text on the top scorer and the runner-up."""
    teams = "Otters Comets Herons Badgers Rockets Foxes", "Lynxes Pelicans Stags"
    given_names = "Ben Dan Finn Gus Ivo Kai Leo Max Ned Otto", "Abe Cyrus Emil Hugo Jude Rex"
    surnames = (
        "Ashgrove Birchall Corvane Dunmoor Elmsby Farwick Gorsley Hartmoor",
        "Inchbold Jessamy Kelbrook Larkmoor Mossgate Northam",
    )
    team = rng.choice(names(rng, is_test, *teams))
    parts = [rng.sample(names(rng, is_test, *pool), 6) for pool in (given_names, surnames)]
    players = map(" ".join, zip(*parts, strict=True))
    scores = list(zip(rng.sample(range(2, 52 if is_test else 40), 6), players, strict=True))
    (most, leader), (next_most, runner_up) = sorted(scores, reverse=True)[:2]
    openings = [
        f"{leader} led the {team} with {most} points",
        f"{leader} scored a team-high {most} points for the {team}",
        f"The top scorer for the {team} was {leader} with {most} points",
    ]
    endings = [
        f", and {runner_up} added {next_most}.",
        f". {runner_up} followed with {next_most} points.",
        f", ahead of {runner_up} with {next_most}.",
    ]
    rows = [{"team": team, "player": player, "points": points} for points, player in scores]
    return Item(rows, [rng.choice(openings) + rng.choice(endings)])


def halves(rng, is_test):
    """A match's final and half-time scores, told from the side of either team."""
    towns = (
        "Ashby Brindle Carwick Dunholt Eastmere Fenby Garth Holloway Ickford Jarrow",
        "Kelby Lindmoor Marwick Norcott Oakmere",
    )
    teams = rng.sample(names(rng, is_test, *towns), 2)
    final = [rng.randrange(8 if is_test and rng.random() < 0.3 else 5) for _ in teams]
    half = [rng.randint(0, goals) for goals in final]
    columns = "home", "away", "home_goals", "away_goals", "home_half", "away_half"
    row = dict(zip(columns, [*teams, *final, *half], strict=True))
    if final[0] < final[1] and rng.random() < 0.5:
        teams, final, half = teams[::-1], final[::-1], half[::-1]
    (team, rival), score, half_score = teams, "{}-{}".format(*final), "{}-{}".format(*half)
    if final[0] == final[1]:
        results = [f"{team} drew {score} with {rival}", f"{team} and {rival} drew {score}"]
    elif final[0] > final[1]:
        results = [
            f"{team} beat {rival} {score}",
            f"{team} won {score} against {rival}",
            f"{team} defeated {rival} {score}",
        ]
    else:
        results = [f"{team} lost {score} to {rival}", f"{team} were beaten {score} by {rival}"]
    if half[0] == half[1]:
        state = f"It was level at {half_score}"
    else:
        state = f"{team} {'led' if half[0] > half[1] else 'trailed'} {half_score}"
    endings = [
        f" ({half_score} at half-time).",
        f". {state} at half-time.",
        f". {state} at the break.",
    ]
    return Item([row], [rng.choice(results) + rng.choice(endings)])


def lists(rng, is_test):
    """A product with a cell of several colours, which the text joins with commas and "and"."""
    brands = "Alder Brook Cove Dune Ember Fjord Glen Harbour", "Isle Juno Knoll"
    product = rng.choice(names(rng, is_test, *brands))
    product += " " + rng.choice(["shirt", "jacket", "scarf", "cap"])
    seen = "red blue green black white grey navy pink yellow"
    palette = names(rng, is_test, seen, f"{seen} teal maroon beige purple ochre khaki")
    colours = rng.sample(palette, rng.randint(1, 5 if is_test else 4))
    listed = f"{', '.join(colours[:-1])} and {colours[-1]}" if len(colours) > 1 else colours[0]
    price = rng.randint(9, 140 if is_test else 90)
    openings = [
        f"The {product} comes in {listed}",
        f"The {product} is available in {listed}",
        f"We sell the {product} in {listed}",
    ]
    endings = [f". It costs ${price}.", f". The price is ${price}.", f", at ${price}."]
    row = {"product": product, "colours": ", ".join(colours), "price": price}
    return Item([row], [rng.choice(openings) + rng.choice(endings)])


def dates(rng, is_test):
    """An exhibition with two ISO dates, which the text writes out."""
    adjectives = "Amber Quiet Northern Paper Hidden Salt", "Copper Distant Woven"
    title = rng.choice(names(rng, is_test, *adjectives))
    title += " " + rng.choice(["Rivers", "Gardens", "Cities", "Faces"])
    opening = date(2019, 1, 1) + timedelta(rng.randrange(3000 if is_test else 1800))
    closing = opening + timedelta(rng.randint(10, 200))
    style = rng.choice(["{0.day} {0:%B %Y}", "{0:%B} {0.day}, {0:%Y}", "{0:%A} {0.day} {0:%B %Y}"])
    opens, closes = style.format(opening), style.format(closing)
    texts = [
        f"{title} opens on {opens} and closes on {closes}.",
        f"The exhibition {title} runs from {opens} to {closes}.",
        f"{title} opens on {opens}. It can be seen until {closes}.",
    ]
    row = {"exhibition": title, "opening_date": opening, "closing_date": closing}
    return Item([row], [rng.choice(texts)])


def earnings(rng, is_test):
    """Two revenues. The text scales them, and gives a change that no cell holds."""

    def money(dollars):
        if dollars >= 1e9:
            return f"${dollars / 1e9:.2f} billion"
        return f"${dollars / 1e6:.1f} million"

    firms = "Altrona Brevix Corvell Dantary Elmaris Fennox Galdera", "Hestrum Ivolta Jorvane"
    firm = rng.choice(names(rng, is_test, *firms))
    firm += " " + rng.choice(["Corp", "Group", "Holdings"])
    before = int(round(10 ** rng.uniform(8, 10.6 if is_test else 10), -4))
    growth = rng.choice([1, 1, -1]) * rng.uniform(0.02, 0.4 if is_test else 0.25)
    now = int(round(before * (1 + growth), -4))
    quarter = rng.randint(1, 4)
    change = f"{abs(now / before - 1) * 100:.1f}" + rng.choice(["%", "%", " percent"])
    if now > before:
        verb, way, more, noun = rng.choice(["rose", "grew"]), "up", "more", "an increase"
    else:
        verb, way, more, noun = rng.choice(["fell", "dropped"]), "down", "less", "a decrease"
    ordinal, difference = QUARTERS[quarter - 1], money(abs(now - before))
    openings = [
        f"{firm} said {ordinal}-quarter revenue {verb} {change} to {money(now)}",
        f"Revenue at {firm} {verb} {change} to {money(now)} in the {ordinal} quarter",
        f"{firm} reported revenue of {money(now)} for the {ordinal} quarter, {way} {change}",
    ]
    endings = [
        f". That is {difference} {more} than a year earlier.",
        f", {noun} of {difference} from a year earlier.",
    ]
    row = {"company": firm, "quarter": f"Q{quarter}", "revenue": now, "revenue_year_ago": before}
    return Item([row], [rng.choice(openings) + rng.choice(endings)])


def croatian(rng, is_test):
    """A player's points, in a Croatian sentence that must agree in number, gender and case."""
    surnames = "Vrbanjek Lozarčić Tisovnik Javorčan Klenarić Brezinjak", "Grabrovčan Jasenjak"
    towns = (
        "Zagreb Split Osijek Pula Šibenik Varaždin Kutina Bjelovar Virovitica Pazin Petrinja Omiš",
        "Dubrovnik Koprivnica Poreč Trogir Krapina Slatina",
    )
    clubs = (
        "Sokol Jadran Galeb Zvijezda Munja Strijela Vihor Bura Hrast Iskra Delfin Lavina",
        "Meteor Kometa Jastreb Oluja Sidran Zora",
    )
    if rng.random() < 0.5:
        sex, given_names, verbs = "Ž", "Ana Ivana Petra Maja Lucija", "postigla ubacila zabila"
    else:
        sex, given_names, verbs = "M", "Marko Ivan Luka Petar Josip", "postigao ubacio zabio"
    player = f"{rng.choice(given_names.split())} {rng.choice(names(rng, is_test, *surnames))}"
    town, club = (rng.choice(names(rng, is_test, *pool)) for pool in (towns, clubs))
    points = rng.randint(1, 45 if is_test else 34)
    score, verb = f"{points} {points_noun(points)}", rng.choice(verbs.split())
    in_town, of_town = decline(town)["locative"], decline(town)["genitive"]
    against = f"protiv {decline(club)['genitive']}"
    with_club = f"{with_preposition(club)} {decline(club)['instrumental']}"
    texts = [
        f"{player} {verb} je {score} {against} u {in_town}.",
        f"{player} {verb} je {score} u susretu {with_club} u {in_town}.",
        f"U {in_town} je {player} {verb} {score} {against}.",
        f"Vijest iz {of_town}: {player} {verb} je {score} {against}.",
    ]
    row = {"igrac": player, "spol": sex, "kosevi": points, "protivnik": club, "grad": town}
    return Item([row], [rng.choice(texts)])


def house(rng, is_test):
    """A day's weather, worded by fixed thresholds. Storms are rare in training, but not in test."""
    speed = rng.gammavariate(3, 9 if is_test else 6)
    mean_temperature, chance_of_rain = rng.gauss(7, 7), rng.choice([0, 0.15, 0.6])
    rows = []
    for hour, warming in zip(range(0, 24, 3), (-2, -3, -3, 0, 3, 4, 2, 0), strict=True):
        speed = min(max(speed + rng.gauss(0, 2), 1), 70)
        rain = round(rng.expovariate(0.7), 1) if rng.random() < chance_of_rain else 0
        temperature = round(mean_temperature + warming + rng.gauss(0, 1))
        rows.append(
            {
                "time": f"{hour:02}:00",
                "speed": round(speed),
                "rain": rain,
                "temperature": temperature,
            }
        )
    top, low = max(row["speed"] for row in rows), min(row["temperature"] for row in rows)
    wind = wind_word(top).capitalize() + (" winds" if top < 34 else "")
    sentences = [
        f"{wind}, {rng.choice(['up to', 'reaching', 'peaking at'])} {top} knots.",
        rng.choice(["Rain.", "Rain at times."] if is_wet(rows) else ["Dry.", "Staying dry."]),
        rng.choice([f"Low {low}.", f"Low of {low} degrees.", f"Minimum temperature {low}."]),
    ]
    if low < 0:
        sentences.append(rng.choice(["Frost.", "Frost expected."]))
    return Item(rows, [" ".join(sentences)])


MAKERS = {
    maker.__name__: maker for maker in (leaders, halves, lists, house, earnings, dates, croatian)
}


def write_set(name, folder):
    """Write a set's four files into a folder. The set's name is its seed."""
    rng = Random(name)
    sizes = {"train": 600, "test": 200} if name == "house" else {"train": 500, "test": 120}
    for split, size in sizes.items():
        write_split(folder, split, [MAKERS[name](rng, split == "test") for _ in range(size)])
