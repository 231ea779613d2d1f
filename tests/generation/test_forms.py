"""Values in the forms of their language, for values that training never had."""

import pytest

from potka.services import languages
from potka.services.generation.generator import Generator
from potka.services.generation.settings import PRESETS
from potka.services.readers.items import Column, Series

from .tables import made, numbers

TOWNS = {"Split": "Splitu", "Pula": "Puli", "Sisak": "Sisku", "Rijeka": "Rijeci", "Vis": "Visu"}
TOWNS |= {"Knin": "Kninu", "Požega": "Požegi", "Omiš": "Omišu"}


def score(rng):
    town, points = rng.choice(list(TOWNS)), rng.randrange(1, 30)
    noun = "bod" if points in (1, 21) else "boda" if points in (2, 3, 4, 22, 23, 24) else "bodova"
    columns = [Column("grad", "category"), *numbers("bodovi")]
    return columns, [(town, points)], f"Ekipa je u {TOWNS[town]} osvojila {points} {noun}."


def sale(rng):
    colours = rng.sample(["red", "blue", "green", "black", "white"], rng.randint(1, 3))
    hours, day, takings = rng.randrange(2, 8), rng.randrange(1, 29), rng.randrange(11, 999)
    listed = " or ".join(filter(None, [", ".join(colours[:-1]), colours[-1]]))
    columns = [Column("colours", "list"), Column("day", "time"), *numbers("hours", "takings")]
    row = (", ".join(colours), f"2021-02-{day:02}", hours, takings * 10**5)
    text = f"It comes in {listed}, with a {hours} hour battery. "
    return columns, [row], f"{text}On {day} February 2021 it took ${takings / 10:.1f} million."


def written(table, language, *rows):
    series = made(table, 120)
    generator = Generator.fit(series, PRESETS["full"].but(language=language))
    drafts = generator.apply([Series("new", series[0].columns, (row,)) for row in rows])
    return [draft.text for draft in drafts]


def test_croatian_names_are_declined_and_nouns_agree_with_their_numbers():
    rows = ("Poreč", 31.0), ("Čakovec", 33.0), ("Velika Gorica", 111.0)
    assert written(score, "hr", *rows) == [
        "Ekipa je u Poreču osvojila 31 bod.",
        "Ekipa je u Čakovcu osvojila 33 boda.",
        "Ekipa je u Velikoj Gorici osvojila 111 bodova.",
    ]


def test_lists_articles_dates_and_scale_words_follow_the_writers():
    assert written(sale, "en", ("teal, pink, grey, gold", "2023-11-05", 11.0, 120_300_000.0)) == [
        "It comes in teal, pink, grey or gold, with an 11 hour battery. "
        "On 5 November 2023 it took $120.3 million."
    ]


@pytest.mark.parametrize(
    ("code", "word", "following", "expected"),
    [
        ("en", "a", "hour", "an "),
        ("en", "an", "European tour", "a "),
        ("en", "a", "18 knot wind", "an "),
        ("hr", "s", "Zadrom", "sa "),
        ("hr", "sa", "Lavinom", "s "),
        ("fr", "du", "ouest", "de l'"),
    ],
)
def test_a_join_depends_on_the_next_word(code, word, following, expected):
    language = languages.get(code)
    assert language.joined(language.short_joins.get(word, word), following, like=word) == expected
